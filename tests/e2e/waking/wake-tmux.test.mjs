// Typed wakes, in real tmux: into the right pane, and only when that is safe.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { isRunning } from '../support/child.mjs';
import { cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { numberIn, privateTmux, session, startPane } from '../support/tmux.mjs';
import { PHRASE, envelope, hookedAgent, takeMessages, wake, withWakes } from '../support/wakes.mjs';

const NUDGE = `${PHRASE}\r`;

async function withTmux(t, flags) {
  const { box, api } = await withWakes(t);
  const tmux = privateTmux(box, flags);
  const pane = (where, options) => startPane(box, tmux, where, options);
  const agentIn = ({ pid }, type, value) => hookedAgent(box, api, pid, envelope(type, value));
  return { box, api, tmux, pane, agentIn };
}

const ADDRESS_OF = {
  tmuxSession: (name) => name,
  pid: (name, pane) => pane.pid,
  userDataDir: (name, pane, folder) => `${folder}/`,
};

for (const [type, addressOf] of Object.entries(ADDRESS_OF)) {
  test(`each of two agents gets only its own wakes, by ${type}`, async (t) => {
    const { box, api, pane, agentIn } = await withTmux(t);
    async function start(name, flagFor) {
      const folder = join(box.root, name);
      const own = await pane(session(name), { args: flagFor(folder) });
      return { pane: own, agent: await agentIn(own, type, addressOf(name, own, folder)) };
    }
    const one = await start('work', (folder) => [`--user-data-dir=${folder}`]);
    const two = await start('work2', (folder) => ['--user-data-dir', folder]);

    assert.equal(await cliText(box, ['wake', one.agent.id, 'For the first']), 'Woken.\n');
    assert.deepEqual([await one.pane.typed(), await two.pane.typed()], [NUDGE, '']);
    assert.equal(await wake(api, two.agent.id, { message: 'For the second' }), 'immediate');
    assert.deepEqual([await one.pane.typed(), await two.pane.typed()], [NUDGE, NUDGE]);

    assert.match(await one.agent.hear(), /^rollcall: a message .*\nFor the first$/);
    assert.match(await two.agent.hear(), /^rollcall: a message .*\nFor the second$/);
    const [nudged] = await api.events({ instance_id: one.agent.id, event_type: 'wake_delivered' });
    assertFields(nudged.data, { via: 'tmux', message_taken: undefined });
  });
}

test("each exact name reaches the agent's pane, not the active one, on any server", async (t) => {
  const { api, tmux, pane, agentIn } = await withTmux(t, ['-L', 'other']);
  const active = await pane([...session('work'), '-n', 'main']);
  const own = await pane(['split-window', '-t', active.id]);
  const { id } = await agentIn(own, 'tmuxSession', 'work');
  const reasonFor = async (value) => {
    await api.heartbeat(id, { address: { type: 'tmuxSession', value } });
    return wake(api, id);
  };
  const names = ['work', '=work', 'work:0', 'work:main.1', own.id];
  for (const name of names) assert.equal(await reasonFor(name), 'immediate', name);
  for (const name of ['wor', 'work:ma', 'work:0.0', active.id]) {
    assert.equal(await reasonFor(name), 'not_in_that_pane', name);
  }
  await tmux('rename-session', '-t', '=work', 'work-old');
  const namesake = await pane(session('work'));
  assert.equal(await reasonFor('work'), 'not_in_that_pane');

  assert.equal(await own.typed(), NUDGE.repeat(names.length));
  assert.deepEqual([await active.typed(), await namesake.typed()], ['', '']);
});

test("an address that leads to another agent's pane, or to none, types nothing", async (t) => {
  const { box, api, pane, agentIn } = await withTmux(t);
  const flag = (name) => `--user-data-dir=${join(box.root, name)}`;
  const own = await pane(session('own'), { args: [flag('shared')] });
  const other = await pane(session('other'), { args: [flag('shared'), flag('theirs')] });
  const { id } = await agentIn(own, 'tmuxSession', 'own');
  for (const [type, value, reason] of [
    ['tmuxSession', 'other', 'not_in_that_pane'],
    ['pid', other.pid, 'not_in_that_pane'],
    ['userDataDir', join(box.root, 'theirs'), 'not_in_that_pane'],
    ['userDataDir', join(box.root, 'shared'), 'several_processes'],
    ['userDataDir', join(box.root, 'share'), 'process_not_found'],
  ]) {
    await api.heartbeat(id, { address: { type, value } });
    assert.equal(await wake(api, id), reason, `${type} ${value}`);
  }

  const outside = await agentIn(box.spawn('sleep', ['600']), 'tmuxSession', 'own');
  assert.equal(await wake(api, outside.id), 'pane_not_found');
  const unknown = await api.register({ address: { type: 'tmuxSession', value: 'own' } });
  await api.heartbeat(unknown.instance_id, { state: 'idle' });
  assert.equal(await wake(api, unknown.instance_id), 'no_process');
  assert.deepEqual([await own.typed(), await other.typed()], ['', '']);
});

test('nothing is typed at a permission prompt or during work, and the message waits', async (t) => {
  const { api, pane, agentIn } = await withTmux(t);
  const own = await pane(session('work'));
  const agent = await agentIn(own, 'tmuxSession', 'work');
  assert.equal(await wake(api, agent.id, { message: 'a', policy: 'next_turn' }), 'next_turn');
  await agent.enter('working', 'PreToolUse', { tool_name: 'Bash' });
  assert.equal(await wake(api, agent.id, { message: 'b' }), 'not_idle');
  await agent.enter('waiting', 'PermissionRequest', { tool_name: 'Bash' });
  assert.equal(await wake(api, agent.id, { message: 'c' }), 'not_idle');
  assert.equal(await own.typed(), '');
  assert.deepEqual(await takeMessages(api, agent.id), ['a', 'b', 'c']);
});

test("nothing is typed into an idle parent while its sub-agent's dialog is up", async (t) => {
  const { api, pane, agentIn } = await withTmux(t);
  const own = await pane(session('work'));
  const agent = await agentIn(own, 'tmuxSession', 'work');
  await agent.hook('PermissionRequest', { tool_name: 'Bash', agent_id: 'helper' });
  assert.equal((await api.instance(agent.id)).state, 'idle');
  assert.equal(await wake(api, agent.id), 'not_idle');
  assert.equal(await own.typed(), '');
});

test('Enter is held back if a prompt appears after the phrase', async (t) => {
  // A tmux that waits for the test before it types.
  const { box, api } = await withWakes(t, '', { PATH: `../slow:${process.env.PATH}` });
  const script = `#!/bin/sh
    case "$*" in *send-keys*) echo 1 >reached; until [ -e go ]; do sleep 0.02; done;; esac
    PATH=\${PATH#*:} exec tmux "$@"`;
  writeFileSync(join(box.folder('slow'), 'tmux'), script, { mode: 0o755 });
  const own = await startPane(box, privateTmux(box), session('work'));
  const { id } = await hookedAgent(box, api, own.pid, envelope('tmuxSession', 'work'));

  const waking = wake(api, id);
  await numberIn(join(box.cwd, 'reached'));
  assert.equal(await wake(api, id), 'wake_under_way');
  await api.heartbeat(id, { state: 'waiting' });
  writeFileSync(join(box.cwd, 'go'), '');
  assert.equal(await waking, 'not_idle');
  assert.equal(await own.typed(), PHRASE);
});

test('nothing is typed into the shell of an agent that is suspended or gone', async (t) => {
  const { box, api, tmux, pane, agentIn } = await withTmux(t);
  const wrap = (words) => ['bash', '--norc', '-i', '-c', '"$@"; exec sh', '-', ...words];
  const own = await pane(session('work'), { wrap });
  const { id } = await agentIn(own, 'tmuxSession', 'work');
  box.defer(() => isRunning(own.pid) && process.kill(own.pid, 'SIGKILL'));
  const shell = await tmux('display-message', '-p', '-t', own.id, '#{pane_pid}');

  // The shell is itself on the roll, as when a start script registers $$ and then becomes one.
  const { id: shellId } = await agentIn({ pid: shell }, 'pid', shell);
  assert.equal(await wake(api, shellId), 'not_in_foreground');

  process.kill(own.pid, 'SIGSTOP');
  await eventually(async () => {
    const command = await tmux('display-message', '-p', '-t', own.id, '#{pane_current_command}');
    assert.equal(command, 'sh');
  });
  assert.match(await wake(api, id), /^(not_in_foreground|no_presence)$/);
  if (isRunning(own.pid)) process.kill(own.pid, 'SIGKILL');
  await eventually(() => assert.ok(!isRunning(own.pid)));
  assert.equal(await wake(api, id), 'no_presence');
  assert.equal(await wake(api, shellId), 'at_a_shell');

  await tmux('send-keys', '-t', own.id, 'echo the-$((1 + 1))nd-line', 'Enter');
  await eventually(async () => {
    const screen = await tmux('capture-pane', '-p', '-J', '-t', own.id);
    assert.match(screen, /the-2nd-line/);
    assert.doesNotMatch(screen, /check messages/);
  });
});

test("a headless agent that shares another's pane and envelope is not typed at", async (t) => {
  const { box, api, pane, agentIn } = await withTmux(t);
  const script = 'sleep 600 </dev/null & echo $! >inner; exec "$@"';
  const wrap = (words) => ['sh', '-c', script, '-', ...words];
  const outer = await pane(session('work'), { wrap });
  const inner = { pid: await numberIn(join(box.cwd, 'inner')) };
  const { id } = await agentIn(inner, 'tmuxSession', 'work');
  assert.equal(await wake(api, id), 'not_in_foreground');
  assert.equal(await outer.typed(), '');
});

test('a pane in copy mode, or one that shares its keys, is left alone', async (t) => {
  const { api, tmux, pane, agentIn } = await withTmux(t);
  const own = await pane(session('work'));
  const neighbour = await pane(['split-window', '-t', own.id]);
  const { id } = await agentIn(own, 'tmuxSession', own.id);

  await tmux('copy-mode', '-t', own.id);
  assert.equal(await wake(api, id), 'pane_busy');
  await tmux('send-keys', '-t', own.id, '-X', 'cancel');
  await tmux('set-option', '-w', '-t', own.id, 'synchronize-panes', 'on');
  assert.equal(await wake(api, id), 'pane_busy');
  assert.deepEqual([await own.typed(), await neighbour.typed()], ['', '']);
});

test('a program under `rollcall run` is woken once it says that it is idle', async (t) => {
  const { box, api, pane } = await withTmux(t);
  const folder = join(box.root, 'profile');
  const variables = [
    'ROLLCALL_INSTANCE_ADDRESS_TYPE=userDataDir',
    `ROLLCALL_INSTANCE_ADDRESS=${folder}`,
  ];
  const own = await pane(session('work'), {
    args: [`--user-data-dir=${folder}`],
    wrap: (words) => ['env', ...variables, 'rollcall', 'run', '--', ...words],
  });
  const id = await eventually(async () => (await api.list()).instances[0].instance_id);
  assert.equal(await wake(api, id), 'not_idle');
  await api.heartbeat(id, { state: 'idle' });
  assert.equal(await wake(api, id), 'immediate');
  assert.equal(await own.typed(), NUDGE);
  assert.ok(!JSON.stringify(await api.events()).includes(folder));
  process.kill(own.pid);
  await eventually(async () => assertFields(await api.instance(id), { status: 'closed' }));
});
