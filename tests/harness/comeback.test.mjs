// Eight real agents in terminals are lost in several ways, and one command brings them back.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import test from 'node:test';
import { assertFields, idsOf } from '../e2e/support/checks.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { KILLED, TERMINAL_LOST, follow, killTmux } from './interactive/resume.mjs';
import { resumeAll, untilPlaced } from './interactive/resume.mjs';
import { Emulator, Pane } from './interactive/terminals.mjs';
import { modelOf } from './requests.mjs';

/**
 * `typed` are its flags where rollcall keeps them otherwise, and `command` is one that it is in the
 * middle of when it is lost. The two Codexes share a folder and a server, so that their hooks have
 * the same parent and environment.
 */
function castOf(desk) {
  const [main, fix] = desk.worktrees;
  const sonnet = ['--model', 'claude-sonnet-4-6', '--allowedTools', 'Bash'];
  return [
    {
      harness: 'claude',
      place: { session: 'work', windowName: 'api', cwd: main },
      args: [...sonnet, '--add-dir', desk.docs],
      typed: [...sonnet, '--add-dir', '../docs'],
      command: 'sleep 3001',
    },
    {
      harness: 'codex',
      place: { session: 'work', windowName: 'pair', cwd: main },
      args: ['-m', 'gpt-6.2-sol', '-s', 'read-only', '-a', 'never'],
    },
    {
      harness: 'gemini',
      place: { session: 'work', windowName: 'pair', cwd: fix },
      args: ['--model', 'gemini-2.5-pro', '--approval-mode', 'auto_edit'],
    },
    {
      harness: 'claude',
      place: { session: 'side', windowName: 'other account', cwd: fix },
      args: ['--model', 'claude-opus-4-6', '--permission-mode', 'acceptEdits'],
      env: { CLAUDE_CONFIG_DIR: desk.folder('second-account') },
    },
    {
      harness: 'codex',
      place: { session: 'side', windowName: 'review', cwd: main },
      args: ['-m', 'gpt-6.1-terra', '-s', 'workspace-write', '-a', 'on-request'],
    },
    {
      harness: 'gemini',
      place: { session: 'side', windowName: 'tests', cwd: main },
      args: ['--model', 'gemini-2.5-flash', '--approval-mode', 'yolo'],
      command: 'sleep 3002',
    },
    {
      harness: 'copilot',
      place: { session: 'more', windowName: 'docs', cwd: fix },
      args: ['--model', 'claude-opus-4.5', '--allow-tool', 'shell(sleep:*)'],
      env: { COPILOT_MODEL: 'claude-sonnet-4.5' },
      command: 'sleep 3003',
    },
    {
      harness: 'opencode',
      place: { session: 'more', windowName: 'port', cwd: main },
      args: ['--model', 'anthropic/claude-opus-4-5', '--auto'],
      command: 'sleep 3004',
    },
  ];
}

/** Starts the cast, one after the other, each in the terminal that `open` gives for its place. */
async function startTeam(desk, open) {
  const cast = castOf(desk);
  for (const name of new Set(cast.map(({ harness }) => harness))) await desk.install(name);
  for (const { harness, env } of cast) if (env) await desk.install(harness, env);

  const team = [];
  for (const role of cast) {
    const { harness, place, args, typed = args, env } = role;
    const agent = await Agent.start(desk, await open(place), harness, { args: typed, env });
    await agent.ask(`The task of agent ${team.length + 1}`);
    team.push(Object.assign(agent, { role }));
  }
  return team;
}

/** A window for each place, split if the one before has the same name. */
function tmuxOpener(desk) {
  let last;
  return async (place) => {
    const shared = last?.windowName === place.windowName;
    return (last = await (shared ? last.split(place.cwd) : Pane.open(desk, place)));
  };
}

async function beginCommands(team) {
  for (const agent of team) {
    if (agent.role.command) await agent.begin('Run the long job', agent.role.command);
  }
}

/** Runs the one command, which must start the eight and no other, and once only. */
async function bringBack(t, desk, team) {
  const start = performance.now();
  const seconds = () => ((performance.now() - start) / 1000).toFixed(1);
  const { taken, reasons } = await resumeAll(desk, '--tmux');
  t.diagnostic(`resume --all --tmux returned after ${seconds()} s`);
  assert.deepEqual(taken, team.map(({ id }) => id).sort(), JSON.stringify({ taken, reasons }));
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [], 'while they start');

  for (const agent of team) await follow(desk, agent);
  t.diagnostic(`all eight were ready for a prompt after ${seconds()} s`);
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [], 'once they have started');
  assert.equal((await Pane.list(desk)).length, team.length);
  for (const agent of team) await assertLaunchedAsBefore(agent);
  return reasons;
}

async function assertLaunchedAsBefore(agent) {
  const { harness, place, args, env = {} } = agent.role;
  assertFields(agent.terminal, { cwd: place.cwd });
  const isHarness = ({ words }) => words.slice(0, 2).some((word) => basename(word) === harness);
  const line = agent.terminal.processes().find(isHarness).words.join(' ');
  assert.ok(line.includes(args.join(' ')), `${args.join(' ')} is not in: ${line}`);
  assertFields((await agent.instance()).launch, { args, env });
}

function assertInTheirPlaces(team) {
  const panes = team.map(({ terminal }) => terminal);
  const placeOf = ({ session, windowName }) => `${session}:${windowName}`;
  assert.deepEqual(panes.map(placeOf), team.map(({ role }) => placeOf(role.place)));
  const [left, right] = panes.filter(({ windowName }) => windowName === 'pair');
  assert.equal(left.window, right.window);
  assert.ok(Number(left.left) < Number(right.left), 'the split is not side by side as it was');
}

/** Prompts each twice. `Agent.ask` sees to it that each has kept its id. */
async function assertBriefedOnce(team, ending) {
  const check = async (agent) => {
    const { harness, args, command } = agent.role;
    const after = agent.prompts.at(-1);
    for (const prompt of ['Go on', 'And further']) {
      await agent.ask(prompt);
      const briefs = agent.briefs({ after });
      const got = `${harness} ${agent.id}, after "${prompt}", has ${briefs.length}: ${briefs}`;
      assert.equal(briefs.length, 1, got);

      const [opening, ...sections] = briefs[0].split('\n## ');
      assert.match(opening, ending);
      const running = sections.find((section) => section.startsWith('Running when it stopped'));
      assert.ok(command ? running?.includes(command) : !running, got);
      assert.ok(!briefs[0].includes(agent.prompts[0]), `it repeats the task: ${got}`);
    }
    assert.equal(modelOf(agent.lastRequest()), basename(args[1]));
    await agent.untilFields({ status: 'active', state: 'idle', alive: true, ending: undefined });
  };
  for (const { reason } of await Promise.allSettled(team.map(check))) if (reason) throw reason;
}

async function assertRollIs(desk, agents) {
  assert.deepEqual(idsOf(await desk.instances()).sort(), agents.map(({ id }) => id).sort());
}

/** Runs subtests that build on each other, and so skips those after one that fails. */
function stagesOf(t) {
  let skip = false;
  return (name, action) =>
    t.test(name, { skip }, async (stage) => {
      skip = 'an earlier stage failed';
      await action(stage);
      skip = false;
    });
}

test('eight agents in tmux come back as they were', { skip: obstacle }, async (t) => {
  const desk = await Desk.open(t);
  const team = await startTeam(desk, tmuxOpener(desk));
  const [quit, closed] = [
    await Agent.start(desk, await Pane.open(desk, { windowName: 'quit' }), 'codex'),
    await Agent.start(desk, await Pane.open(desk, { windowName: 'closed' }), 'claude'),
  ];
  for (const agent of [quit, closed]) await agent.ask('A task that is over');
  const all = [...team, quit, closed];
  const stage = stagesOf(t);

  await stage('after tmux kill-server, without the quit and the closed', async (t) => {
    await beginCommands(team);
    await quit.quit();
    await closed.terminal.close();
    for (const agent of [quit, closed]) await agent.untilFields({ ending: 'quit' });
    await team[0].terminal.renameWindow((team[0].role.place.windowName = 'api v2'));

    await killTmux(desk, team);
    const reasons = await bringBack(t, desk, team);
    for (const { id } of [quit, closed]) assert.match(reasons[id] ?? 'not named', /quit/);
    assertInTheirPlaces(team);
    await assertBriefedOnce(team, TERMINAL_LOST);
    await assertRollIs(desk, all);
  });

  await stage('twice, with no prompt between', async (t) => {
    await beginCommands(team);
    for (let round = 0; round < 2; round++) {
      await killTmux(desk, team);
      await bringBack(t, desk, team);
      assertInTheirPlaces(team);
    }
    await assertBriefedOnce(team, TERMINAL_LOST);
    await assertRollIs(desk, all);
  });

  await stage("after SIGKILL to everything, the daemon and Codex's server too", async (t) => {
    await beginCommands(team);
    for (const agent of team) await untilPlaced(agent);
    await desk.kill(() => true);
    await bringBack(t, desk, team);
    assertInTheirPlaces(team);
    await assertBriefedOnce(team, new RegExp(`${KILLED.source}|${TERMINAL_LOST.source}`));
    await assertRollIs(desk, all);
  });

  await stage('and each that is then quit leaves a shell in its folder', async () => {
    for (const agent of team) {
      await agent.quit();
      await agent.terminal.run('echo "in $PWD."');
      await agent.terminal.untilShown(new RegExp(`in ${agent.role.place.cwd}\\.`));
      await agent.untilFields({ ending: 'quit' });
    }
    await desk.output('tmux', 'kill-server');
    assert.deepEqual((await resumeAll(desk)).taken, []);
  });
});

test('eight agents from terminals that are not tmux come back', { skip: obstacle }, async (t) => {
  const desk = await Desk.open(t);
  const team = await startTeam(desk, (place) => new Emulator(desk, place));
  const quit = await Agent.start(desk, new Emulator(desk), 'codex');
  await quit.ask('A task that is over');
  await quit.quit();
  await quit.untilFields({ ending: 'quit' });
  await beginCommands(team);

  const terminals = await Promise.all(team.map(async (agent) => (await agent.instance()).terminal));
  for (const terminal of terminals) assert.deepEqual(Object.keys(terminal ?? {}), ['tty']);
  assert.equal(new Set(terminals.map(({ tty }) => tty)).size, team.length);

  await Promise.all([...team, quit].map(({ terminal }) => terminal.close()));
  await bringBack(t, desk, team);
  for (const { id, terminal } of team) {
    assertFields(terminal, { session: 'rollcall', windowName: id });
  }
  await assertBriefedOnce(team, TERMINAL_LOST);
  await assertRollIs(desk, [...team, quit]);
});
