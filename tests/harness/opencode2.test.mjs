// OpenCode 2 runs the conversations of every terminal in one service, which outlives them all.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, idsOf } from '../e2e/support/checks.mjs';
import { rollcall } from '../e2e/support/programs.mjs';
import { wake } from '../e2e/support/wakes.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { KILLED, TERMINAL_LOST, follow, killTmux } from './interactive/resume.mjs';
import { resumeAll, untilPlaced } from './interactive/resume.mjs';
import { KEYS, Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { TOOL_SETS } from './tool-sets.mjs';

const options = { skip: obstacle };
const { shell, mcp, delegate } = TOOL_SETS.opencode2;
const checkpoint = mcp('mcp_meta_create_checkpoint', { summary: 'Half' });
const untilThere = (path) => shell(`until [ -e ${path} ]; do sleep 0.1; done`);

async function openDesk(t) {
  const desk = await Desk.open(t);
  await desk.install('opencode2');
  return desk;
}

const start = async (desk, place, launch) => Agent.start(desk, await Pane.open(desk, place), 'opencode', launch);
const services = (desk) => desk.processes().filter(({ words }) => words.includes('--service'));

test('the terminals of one service are told apart, and come back as they were', options, async (t) => {
  const desk = await openDesk(t);
  const roles = [
    { windowName: 'first', args: ['--auto'], env: { ROLLCALL_AGENT_IDENTITY: '@ada' } },
    { windowName: 'second', args: [] },
    { windowName: 'third', args: [], cwd: desk.worktrees[1] },
    { windowName: 'private', args: ['--standalone'] },
  ];
  const team = [];
  for (const role of roles) team.push(Object.assign(await start(desk, role, role), { role }));
  for (const agent of team.toReversed()) await agent.ask('A task', [checkpoint]);
  const [first, second] = team;
  assert.equal(services(desk).length, 1);

  for (const agent of team) {
    await untilPlaced(agent);
    await agent.untilEvent('checkpoint_created');
    const { identity, launch } = await agent.instance();
    assert.deepEqual([identity, launch.args], [agent.role.env?.ROLLCALL_AGENT_IDENTITY, agent.role.args]);
  }

  async function bringBack(lost, ending) {
    assert.deepEqual((await resumeAll(desk, '--tmux')).taken, lost.map(({ id }) => id).sort());
    for (const agent of lost) {
      await follow(desk, agent);
      assertFields(agent.terminal, { windowName: agent.role.windowName });
      await untilPlaced(agent);
      const after = agent.prompts.at(-1);
      for (const prompt of ['Go on', 'And further']) await agent.ask(prompt);
      const briefs = agent.briefs({ after });
      assert.equal(briefs.length, 1, briefs.join('\n'));
      assert.match(briefs[0], ending);
    }
    assert.deepEqual(idsOf(await desk.instances()).sort(), team.map(({ id }) => id).sort());
  }

  await t.test('after tmux kill-server', async () => {
    await killTmux(desk, team);
    await bringBack(team, TERMINAL_LOST);
  });

  await t.test('after SIGKILL to everything', async () => {
    await desk.kill(() => true);
    await bringBack(team, new RegExp(`${KILLED.source}|${TERMINAL_LOST.source}`));
  });

  await t.test('a restart of the service ends none, and each is then quit or killed alone', async () => {
    await desk.output('opencode', 'service', 'restart');
    await second.quit();
    await second.untilFields({ ending: 'quit' });
    await first.ask('Still there?');
    const { process: client } = await first.instance();
    await desk.kill(({ pid }) => pid === client.pid);
    await first.untilFields({ ending: 'killed' });
    for (const agent of team.slice(2)) assertFields(await agent.instance(), { alive: true, ending: undefined });
  });
});

test('a turn goes on while its terminal is lost, and is found waiting', options, async (t) => {
  const desk = await openDesk(t);
  const agent = await start(desk);
  const gate = join(desk.root, 'gate');
  const steps = [untilThere(gate), checkpoint, shell('touch migrated')];
  await agent.submit('Migrate', steps);
  await agent.untilEvent('tool_started');
  await killTmux(desk, [agent]);
  await agent.untilFields({ ending: 'terminal_lost' });
  writeFileSync(gate, '');
  await until(async () => assert.equal((await desk.api.events({ event_type: 'input_requested' })).length, 1));

  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [agent.id]);
  await agent.untilFields({ state: 'waiting', alive: true });
  agent.terminal = (await Pane.list(desk))[0];
  await agent.terminal.untilShown(/Allow once/);
  await agent.terminal.send(KEYS.enter);
  await agent.untilFields({ state: 'idle', alive: true });
});

test('a tab at work stays open beside a new one, and is left once it is idle', options, async (t) => {
  const desk = await openDesk(t);
  const first = await start(desk);
  const gate = join(desk.root, 'gate');
  await first.submit('Migrate', [untilThere(gate)]);
  await first.untilEvent('tool_started');
  await first.terminal.submit('/new');
  await first.terminal.untilShown(/Ask anything/);
  const second = new Agent(desk, first.terminal, 'opencode');
  await second.ask('Meanwhile');
  assertFields(await first.instance(), { status: 'active', state: 'working' });

  writeFileSync(gate, '');
  await first.untilFields({ state: 'idle' });
  await second.ask('Go on');
  await first.untilFields({ status: 'closed', ending: 'quit' });
  await untilPlaced(second);
});

test('a message reaches the model once, whether it is at work or must be woken', options, async (t) => {
  const desk = await openDesk(t);
  await start(desk); // The service has this one's environment, with no address.
  const env = { ROLLCALL_INSTANCE_ADDRESS_TYPE: 'tmuxSession', ROLLCALL_INSTANCE_ADDRESS: 'side' };
  const agent = await start(desk, { session: 'side' }, { env });
  const timesTold = (text) => JSON.stringify(agent.lastRequest()).split(text).length - 1;
  const gate = join(desk.root, 'gate');
  await agent.submit('Migrate', [untilThere(gate)]);
  await agent.untilEvent('tool_started');
  assert.equal(await wake(desk.api, agent.id, { message: 'The first message' }), 'not_idle');
  writeFileSync(gate, '');
  const { seq } = await agent.untilEvent('turn_ended');
  assert.equal(timesTold('The first message'), 1);

  assert.equal(await wake(desk.api, agent.id, { message: 'The second message' }), 'immediate');
  await agent.untilEvent('turn_ended', seq);
  assert.deepEqual([timesTold('The first message'), timesTold('The second message')], [1, 1]);
});

test('a sub-agent, a name, a compaction and a fork', options, async (t) => {
  const desk = await openDesk(t);
  const agent = await start(desk);
  // A summary is refused without such a heading, and the model answers as it last did.
  await agent.ask('Speed up search', [delegate(desk.script('Look', [checkpoint])), { say: '## Objective' }]);
  const child = (await desk.instances()).find(({ parent_id }) => parent_id);
  assertFields(child, { parent_id: agent.id, status: 'closed', tags: ['general'] });
  assertFields((await desk.api.events({ event_type: 'checkpoint_created' }))[0], { instance_id: child.instance_id });

  await agent.terminal.submit('/rename Search speed');
  await agent.untilFields({ title: 'Search speed' });
  await agent.terminal.submit('/compact');
  assertFields((await agent.untilEvent('context_compacted')).data, { trigger: 'manual' });
  await agent.ask('Go on');
  assert.match(agent.briefs().join(), /Speed up search/);

  await agent.terminal.submit('/fork');
  await agent.terminal.untilShown(/Full session/);
  await agent.terminal.send(KEYS.enter);
  await agent.terminal.untilShown(/fork #1/);
  const fork = new Agent(desk, agent.terminal, 'opencode');
  await fork.ask('Another way');
  assertFields(await fork.instance(), { previous_id: agent.id });
});

test('`run` and `mini` are found without a plugin, and an attached file is left out', options, async (t) => {
  const desk = await openDesk(t);
  const terminal = await start(desk); // Its service has its pane.
  const pane = await Pane.open(desk);
  writeFileSync(join(desk.cwd, 'plan.txt'), 'private words');
  await pane.run('opencode run --file plan.txt Read');
  await until(async () => assert.deepEqual((await desk.instances()).map(({ ending }) => ending), ['finished']));
  assert.match(JSON.stringify(desk.requests()), /private words/);
  assertFields((await desk.api.events({ event_type: 'prompt_submitted' }))[0].data, { prompt: 'Read' });

  await pane.run(`opencode mini --model ${TOOL_SETS.opencode2.model}`);
  await pane.untilShown(/Ask anything/);
  const mini = new Agent(desk, pane, 'opencode');
  await mini.submit('A task');
  await mini.untilEvent('turn_ended');
  await terminal.quit();
  await killTmux(desk, [mini]);
  await mini.untilFields({ ending: 'terminal_lost' });
  assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [mini.id]);
  await follow(desk, mini);
  await mini.ask('Go on');
});

for (const name of ['opencode', 'opencode2']) {
  test(`${name} works in silence once rollcall is gone`, options, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(name);
    for (const file of ['plugins/rollcall/hook.js', 'opencode.json']) {
      const path = join(desk.userHome, '.config/opencode', file);
      writeFileSync(path, readFileSync(path, 'utf8').replace(rollcall, '/gone/rollcall'));
    }

    const agent = await start(desk);
    await agent.terminal.submit(desk.script('A task', [TOOL_SETS[name].shell('ls'), { say: 'All is well.' }]));
    assert.doesNotMatch(await agent.terminal.untilShown(/All is well/), /plugin|MCP|ENOENT|gone/i);
    await agent.quit();
    assert.deepEqual(await desk.instances(), []);
  });
}
