// How real agents in terminals end, and single ones that come back or change harness.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, idsOf } from '../e2e/support/checks.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { TERMINAL_LOST, follow, killTmux, resumeAll } from './interactive/resume.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { inputsOf } from './requests.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

const options = { skip: obstacle };
const TASK = 'Migrate the accounts table';

async function deskWith(t, names, settings) {
  const desk = await Desk.open(t, settings);
  for (const name of names) await desk.install(name);
  return desk;
}

/** Starts a harness in a new window, and gives it its task. */
async function atWork(desk, name, launch) {
  const agent = await Agent.start(desk, await Pane.open(desk), TOOL_SETS[name].harness, launch);
  await agent.ask(TASK);
  return agent;
}

async function loseAndResume(desk, agent) {
  await killTmux(desk, [agent]);
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [agent.id]);
  await follow(desk, agent);
}

function editHooks(file, edit) {
  const settings = JSON.parse(readFileSync(file, 'utf8'));
  edit(settings.hooks);
  writeFileSync(file, JSON.stringify(settings));
}

for (const name of USUAL_SETS) {
  test(`${name} is quit by its command, and by closing its window`, options, async (t) => {
    const desk = await deskWith(t, [name]);
    const quit = await atWork(desk, name);
    const closed = await atWork(desk, name);

    await quit.quit();
    await quit.untilFields({ ending: 'quit' });
    assertFields(await closed.instance(), { ending: undefined, alive: true });
    await closed.terminal.close();
    await closed.untilFields({ ending: 'quit' });

    await desk.output('tmux', 'kill-server');
    assert.deepEqual((await resumeAll(desk)).taken, []);
  });
}

test('claude -p is finished, with or without an end hook, and not offered', options, async (t) => {
  const desk = await deskWith(t, ['claude']);
  const pane = await Pane.open(desk);
  const runUntilEndings = async (expected) => {
    await pane.run("claude -p 'Say hi'");
    await until(async () => {
      assert.deepEqual((await desk.instances()).map(({ ending }) => ending), expected);
    });
  };
  await runUntilEndings(['finished']);
  editHooks(join(desk.userHome, '.claude/settings.json'), (hooks) => delete hooks.SessionEnd);
  await runUntilEndings(['finished', 'finished']);

  await desk.output('tmux', 'kill-server');
  assert.deepEqual((await resumeAll(desk)).taken, []);
});

test('a Codex that is idle past stale_after is alive, and left alone', options, async (t) => {
  const desk = await deskWith(t, ['codex'], { config: 'stale_after = "3s"\n' });
  const codex = await atWork(desk, 'codex');
  // Once this is stale, Codex has been silent for longer still.
  const { instance_id: clock } = await desk.api.register();
  await until(async () => assertFields(await desk.api.instance(clock), { status: 'stale' }));
  await desk.api.close(clock);

  assertFields(await codex.instance(), { alive: true, state: 'idle', ending: undefined });
  const row = (await cliText(desk, ['ls'])).split('\n').find((line) => line.includes(codex.id));
  assert.match(row, /^\S+ +(idle|done) /);
  assert.doesNotMatch(row, /stale|lost/);
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, []);
  assert.equal((await Pane.list(desk)).length, 1);
});

test('a Codex that is resumed before its late SessionEnd stays open', options, async (t) => {
  const desk = await deskWith(t, ['codex']);
  const marker = join(desk.root, 'ended');
  editHooks(join(desk.userHome, '.codex/hooks.json'), ({ SessionEnd: [{ hooks: [hook] }] }) => {
    hook.command += `; touch ${marker}`;
  });
  const codex = await atWork(desk, 'codex');
  // Codex's server ends the lost conversation after a minute, or else as it is reopened.
  await killTmux(desk, [codex]);
  assert.ok(!existsSync(marker), 'SessionEnd was not late');
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [codex.id]);
  await follow(desk, codex);

  await until(() => assert.ok(existsSync(marker), 'SessionEnd never came'));
  assertFields(await codex.instance(), { alive: true, ending: undefined, close_reason: undefined });
  assert.deepEqual((await resumeAll(desk)).taken, []);
  await codex.ask('Go on');
  assert.equal(codex.briefs().length, 1);
});

test('a Codex under CODEX_HOME comes back, and is quit with no prompt', options, async (t) => {
  const desk = await Desk.open(t);
  const env = { CODEX_HOME: desk.folder('second-account') };
  await desk.install('codex', env);
  const codex = await atWork(desk, 'codex', { env });
  assertFields((await codex.instance()).launch, { env });

  await loseAndResume(desk, codex);
  await codex.terminal.untilShown(new RegExp(`› ${TASK}`));
  await codex.quit();
  await codex.untilFields({ ending: 'quit' });
  await desk.output('tmux', 'kill-server');
  assert.deepEqual((await resumeAll(desk)).taken, []);
});

test('a Claude Code that was brought back goes on after Ctrl-Z', options, async (t) => {
  const desk = await deskWith(t, ['claude']);
  const claude = await atWork(desk, 'claude');
  await loseAndResume(desk, claude);
  await claude.terminal.send('\x1a');
  await claude.ask('Are you there?');
});

test('a Gemini that is lost before any prompt comes back under its id', options, async (t) => {
  const desk = await deskWith(t, ['gemini']);
  const gemini = await Agent.start(desk, await Pane.open(desk), 'gemini');
  gemini.id = await until(async () => (await desk.instances())[0].instance_id);

  await loseAndResume(desk, gemini);
  await gemini.ask(TASK);
  assert.deepEqual(idsOf(await desk.instances()), [gemini.id]);
});

const HAND_OFFS = [
  ...USUAL_SETS.filter((name) => name !== 'claude').map((name) => ['claude', name]),
  ...['copilot', 'opencode', 'opencode2'].map((name) => [name, 'claude']),
];

for (const [first, name] of HAND_OFFS) {
  test(`${name} takes over from ${first} with no help from the model`, options, async (t) => {
    const desk = await deskWith(t, [first, name]);
    const { harness } = TOOL_SETS[name];
    // Opened once for the person to trust its hooks. With no prompt it stays off the roll.
    if (name === 'codex') await (await Agent.start(desk, await Pane.open(desk), name)).quit();
    const agent = await atWork(desk, first, { args: PROFILES[TOOL_SETS[first].harness].trusting });
    await agent.begin('Run the long job', 'sleep 3000');
    await killTmux(desk, [agent]);

    const after = await desk.api.lastSeq();
    const requestsBefore = desk.requests().length;
    await cliText(desk, ['resume', agent.id, '--harness', harness, '--tmux']);
    agent.harness = harness;
    await follow(desk, agent);
    await agent.untilEvent('turn_ended', after); // The command has a prompt of its own.
    await agent.ask('Go on');

    assert.deepEqual(idsOf(await desk.instances()), [agent.id]);
    assertFields((await agent.untilFields({ alive: true })).harness, { name: harness });
    const briefs = agent.briefs();
    assert.equal(briefs.length, 1, briefs.join('\n'));
    assert.match(briefs[0], TERMINAL_LOST);
    assert.match(briefs[0], /## Running when it stopped\n.*sleep 3000/);
    assert.ok(briefs[0].includes(TASK), briefs[0]);

    // The lost harness may have got one more request out as it died.
    const requests = desk.requests().slice(requestsBefore).map(({ body }) => inputsOf(body).map(({ text }) => text));
    const told = requests.find((texts) => !texts.includes(agent.prompts[0])).join('\n');
    assert.ok(told.includes('# Brief of'), `the first request after the hand-off had no brief:\n${told}`);
  });
}
