// A day with each harness in tmux. At every step, `ls` says what the agent's screen shows.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertFields } from '../e2e/support/checks.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { Agent } from './interactive/agent.mjs';
import { installInSandbox } from './interactive/contained.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { KEYS, Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

const options = { skip: obstacle };
/** Longer than an observer takes, so that a state which does not hold is caught. */
const HOLD_MS = 2000;
/** Nobody watches these panes, so a turn that ends stays in the queue. */
const AT_REST = '(idle|done|failed)';

async function startDay(t, name, { sandboxed = false } = {}) {
  const desk = await Desk.open(t);
  const within = sandboxed ? [await installInSandbox(desk, name)] : [];
  if (!sandboxed) await desk.install(name);
  const tools = { risky: TOOL_SETS[name].shell, ...TOOL_SETS[name] };
  const profile = PROFILES[tools.harness];
  const agent = await Agent.start(desk, await Pane.open(desk), tools.harness, { args: profile.careful, within });
  const delays = [];
  t.after(() => t.diagnostic(`ls was at most ${Math.max(0, ...delays).toFixed(1)} s behind the screen`));

  const screenState = async () => {
    const screen = await agent.terminal.screen();
    return Object.keys(profile.screens).find((state) => profile.screens[state].test(screen)) ?? 'idle';
  };
  const untilRow = (id, pattern) =>
    until(async () => {
      const table = await cliText(desk, ['ls', '--all']);
      assert.match(table.split('\n').find((row) => row.startsWith(id)) ?? table, pattern);
    }, 20_000);
  /** Waits for the screen to show `state`, then for the row of `id` to, and looks again later. */
  const agree = async (state, doing = '', id = agent.id) => {
    await until(async () => assert.equal(await screenState(), state, await agent.terminal.screen()));
    const start = performance.now();
    const row = new RegExp(`^\\S+ +${state === 'idle' ? AT_REST : state} .*${doing}`);
    await untilRow(id, row);
    delays.push((performance.now() - start) / 1000);
    await sleep(HOLD_MS);
    assert.match((await cliText(desk, ['ls'])).split('\n').find((line) => line.startsWith(id)), row);
  };
  const subAgent = () =>
    until(async () => {
      const child = (await desk.instances()).find(({ parent_id }) => parent_id === agent.id);
      return child.instance_id;
    });
  return { desk, agent, tools, agree, untilRow, subAgent, press: (key) => agent.terminal.send(key) };
}

const QUESTION = 'a question is one event, with what is asked';

async function answerQuestion({ desk, agent, tools, agree, press }) {
  const { seq } = await agent.submit('Choose', [tools.question('Which database?')]);
  await agree('waiting', 'Which database');
  await sleep(5000); // Claude Code's second hook comes after six.
  const asked = await desk.api.events({ instance_id: agent.id, event_type: 'input_requested', after: seq });
  assert.equal(asked.length, 1);
  await press(KEYS.enter);
  await agree('idle');
  await until(async () => {
    assert.match(await cliText(desk, ['read', agent.id]), /Question: Which database\?\n\n> Postgres\n/);
  }, 20_000);
}

async function endInSandbox({ desk, agent, untilRow }) {
  const { usage, harness, terminal } = await agent.untilFields({ sandboxed: true, project: 'odin' });
  assert.ok(usage.cost_usd > 0, JSON.stringify(usage));
  assert.deepEqual([harness.cwd, terminal.tmux.pane], [desk.cwd, agent.terminal.id]);
  assert.match(await cliText(desk, ['blame', 'checked']), new RegExp(agent.id));
  await cliText(desk, ['jump', agent.id]);
  await agent.terminal.send(KEYS.clearLine); // Claude Code puts an interrupted prompt back.
  await agent.submit('Think again', [{ hang: true }]);
  await desk.kill(({ words }) => words[0] === 'bwrap');
  await untilRow(agent.id, /^\S+ +lost/);

  const { stdout, stderr } = await desk.run('rollcall', ['resume', '--all', '--tmux']);
  assert.equal(stdout, '');
  agent.terminal = await Pane.open(desk);
  await agent.terminal.run(`sandboxed sh -c '${/run this there: (.*)/.exec(stderr)[1].replaceAll("'", `'"'"'`)}'`);
  await Agent.find(desk, agent.terminal, agent.harness);
  await agent.ask('Carry on');
  await agent.quit();
  await untilRow(agent.id, /^\S+ +closed/);
}

const DAYS = [...USUAL_SETS.map((name) => [name, false]), ['claude', true], ['codex', true]];

for (const [name, sandboxed] of DAYS) {
  test(`a day with ${name}${sandboxed ? ' in a sandbox' : ''}`, options, async (t) => {
    const day = await startDay(t, name, { sandboxed });
    const { desk, agent, tools, agree, press } = day;
    const { risky } = tools;
    const events = (event_type) => desk.api.events({ instance_id: agent.id, event_type });

    await t.test('a turn gives its title, reply, model and context', async () => {
      await agent.ask('Move billing to Postgres', [{ say: 'We keep the old table.' }]);
      await agree('idle', 'We keep the old table');
      const instance = await agent.untilFields({ title: agent.prompts[0], context_reported: true });
      assert.ok(instance.model && instance.context_percent > 0, JSON.stringify(instance));
    });

    await t.test('a long command is approved, and then interrupted', async () => {
      await agent.submit('Migrate', [risky('touch migrated && sleep 3001')]);
      await agree('waiting', 'touch migrated');
      if (sandboxed) await cliText(desk, ['restart']);
      await press(KEYS.enter);
      await agree('working', 'touch migrated');
      await agent.interrupt();
      await agree('idle');
    });

    await t.test('a command is declined', async () => {
      await agent.submit('Drop it', [risky('touch dropped')]);
      await agree('waiting', 'touch dropped');
      await press(KEYS.escape);
      await agree('idle');
      assert.match(await cliText(desk, ['activity', agent.id]), /\(denied\) touch dropped/);
      assert.doesNotMatch(await cliText(desk, ['brief', agent.id]), /unfinished.*dropped/);
    });

    await t.test('one of two calls asks, and then fails', async () => {
      await agent.submit('Check it', [[tools.harmless, risky('touch checked; exit 7')]]);
      await agree('waiting', 'touch checked');
      await press(KEYS.enter);
      await agree('idle');
      const ended = (await events('tool_finished')).find(({ data }) => /exit 7/.test(data.command));
      assert.notEqual(ended.data.ok, true);
    });

    if (tools.question) await t.test(QUESTION, () => answerQuestion(day));

    await t.test('the API fails', async () => {
      await agent.submit('Go on', [{ fail: 400 }]);
      await agent.terminal.untilShown(/Scripted failure/);
      await agree('idle');
      if (name !== 'gemini') await day.untilRow(agent.id, /^\S+ +failed [^{]*Scripted failure/);
    });

    await t.test('it is interrupted while the model thinks', async () => {
      await agent.submit('Think', [{ hang: true }]);
      await agree('working');
      await agent.interrupt();
      await agree('idle');
    });

    if (sandboxed) await t.test('the host knows its cost, its files and its pane, and sees it end', () => endInSandbox(day));
  });
}

// Code mode has no question that waits for its answer.
test(`in codex-gpt-5.5 ${QUESTION}`, options, async (t) => {
  await answerQuestion(await startDay(t, 'codex-gpt-5.5'));
});

test("Claude Code's sub-agents, a new name and a branch", options, async (t) => {
  const { desk, agent, tools, agree, untilRow, subAgent, press } = await startDay(t, 'claude');
  const prompt = desk.script('Look at the index', [tools.risky('touch looked; sleep 3002')]);
  const input = { description: 'Index review', prompt, subagent_type: 'general-purpose', run_in_background: true };
  await agent.submit('Speed up search', [{ name: 'Agent', input }]);
  const child = await subAgent();
  await agree('waiting', 'Index review +touch looked', child);
  await sleep(5000); // Its second hook names only the parent.
  await untilRow(agent.id, /^\S+ +working/);
  await press(KEYS.enter);
  await untilRow(child, /^\S+ +working/);
  await press('\x18\x0b');
  await agent.terminal.untilShown(/again to stop/);
  await press('\x18\x0b');
  await untilRow(child, /^\S+ +closed .* stopped/);
  await agree('idle');

  await agent.terminal.submit('/rename Search speed');
  await agent.ask('Thanks');
  await agent.untilFields({ title: 'Search speed' });
  await agent.terminal.submit('/branch');
  const fork = await until(async () => (await desk.instances()).find(({ previous_id }) => previous_id === agent.id).instance_id);
  assert.match(await cliText(desk, ['brief', fork]), /task as asked\n> Speed up search/);
});

test("a Codex sub-agent's own calls are its own, and it stops", options, async (t) => {
  const { desk, agent, tools, agree, untilRow, subAgent, press } = await startDay(t, 'codex');
  const checkpoint = tools.mcp('mcp_meta_create_checkpoint', { summary: 'Half' });
  const message = desk.script('Look at the index', [checkpoint, tools.risky('touch looked; sleep 6')]);
  await agent.submit('Speed up search', [tools.delegate(message)]);
  const child = await subAgent();
  await agree('waiting', 'touch looked', child);
  assertFields((await desk.api.events({ event_type: 'checkpoint_created' }))[0], { instance_id: child });
  assert.equal((await desk.instances()).length, 2);
  await press(KEYS.enter);
  await untilRow(child, /^\S+ +working/);
  await untilRow(child, /^\S+ +closed/);
});

test("after Gemini's /resume, the bridge speaks for the conversation on the screen", options, async (t) => {
  const { desk, agent, tools } = await startDay(t, 'gemini');
  await agent.ask('The first task');
  const { harness } = await agent.instance();
  await agent.quit();
  const later = await Agent.start(desk, agent.terminal, 'gemini', { args: ['--approval-mode', 'yolo'] });
  await later.ask('The second task');
  await later.terminal.submit('/resume');
  await later.terminal.untilShown(/Chat Sessions \(2 total/);
  await later.terminal.send(KEYS.down);
  await later.terminal.untilShown(/❯ #2/);
  await sleep(500); // An Enter that comes sooner is taken for part of a paste.
  await later.terminal.send(KEYS.enter);
  await agent.untilReady();
  await agent.ask('Save it', [tools.mcp('mcp_meta_create_checkpoint', { summary: 'Half' })]);
  await agent.untilEvent('checkpoint_created');
  await later.untilFields({ status: 'closed' });
  assertFields((await agent.instance()).harness, { session_id: harness.session_id });
});
