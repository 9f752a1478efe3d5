// How each conversation ended, and what `resume --all` makes of it.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { crash, startAgent } from '../support/agents.mjs';
import { assertFields, idsOf, typesOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed } from '../support/history.mjs';
import { newSession, newWindow, withTerminals } from '../support/terminals.mjs';

async function choice(box, ...flags) {
  const { instances, left_out } = await cliJson(box, ['resume', '--all', ...flags]);
  const reasons = Object.fromEntries(left_out.map((one) => [one.instance_id, one.reason]));
  return { taken: idsOf(instances.map(({ instance }) => instance)).sort(), reasons };
}

test('only those that went with their terminal, or were killed, are lost', async (t) => {
  const { box, api, tmux, type, openAgent, until } = await withTerminals(t);
  const lost = await openAgent(newSession('work'), 'claude');
  const [quit, closed, killed] = [
    await openAgent(newWindow('work', 'quit'), 'gemini'),
    await openAgent(newWindow('work', 'closed'), 'claude'),
    await openAgent(newWindow('work', 'killed'), 'claude'),
  ];
  const oneShot = await openAgent(newWindow('work', 'once'), 'claude -p "say hi"');
  const open = await startAgent(box);
  await type(quit.pane, 'quit');
  await tmux('kill-window', '-t', closed.pane);
  process.kill(killed.pid, 'SIGKILL');
  await until(quit.id, { ending: 'quit' });
  await until(closed.id, { ending: 'quit' });
  await until(killed.id, { ending: 'killed', status: 'stale' });
  await until(oneShot.id, { ending: 'finished', status: 'closed' });
  assertFields(await api.instance(lost.id), { ending: undefined, alive: true });

  await tmux('kill-server');
  assert.deepEqual(await choice(box), {
    taken: [lost.id, killed.id].sort(),
    reasons: {
      [quit.id]: 'quit',
      [closed.id]: 'quit',
      [oneShot.id]: 'finished',
      [open.id]: 'still_open',
    },
  });
  await until(lost.id, { ending: 'terminal_lost', alive: false });
  const table = await cliText(box, ['ls']);
  assert.match(table, new RegExp(`${lost.id} +lost .* its terminal was lost`));
  assert.match(table, /2 lost, 1 idle; 3 closed/);
  const { stderr } = await cli(box, ['resume', '--all']);
  assert.ok(stderr.includes(`Left out (still open): ${open.id}`), stderr);

  await cliText(box, ['close', lost.id]);
  assert.deepEqual((await choice(box)).taken, [killed.id]);
});

test('a terminal that is not tmux is lost with its owner, while the daemon is away', async (t) => {
  const { box, daemon, takeStarts, instanceOf } = await withTerminals(t);
  const emulator = box.spawn('script', ['-qc', 'claude; true', '/dev/null']);
  const [{ pid }] = await takeStarts(1);
  const { instance_id: id, terminal } = await instanceOf(pid);
  assert.deepEqual(Object.keys(terminal), ['tty']);
  await daemon.kill();
  process.kill(pid, 'SIGKILL');
  await emulator.kill();

  const { api } = await startDaemon(box);
  assert.deepEqual((await choice(box)).taken, [id]);
  await eventually(async () => assertFields(await api.instance(id), { ending: 'terminal_lost' }));
});

test('each comes back in its place, with its flags, and then has a shell', async (t) => {
  const { box, api, tmux, type, openAgent, takeStarts, until, untilPlaced } =
    await withTerminals(t);
  const [thor, account] = [box.folder('thor'), box.folder('account')];
  const name = "it's #(touch ran) #S;";
  const flags = `--model opus --add-dir ../thor --dangerously-skip-permissions`;
  const left = await openAgent(newSession('work'), `claude 'Fix the bug' ${flags}`);
  await tmux('split-window', '-h', '-l', '30', '-t', left.pane, 'sh');
  const corner = await openAgent(['split-window', '-t', 'work:0.1'], 'gemini -m flash', thor);
  const alone = await openAgent(newSession('work2'), `CLAUDE_CONFIG_DIR=${account} claude`);
  await tmux('move-window', '-s', alone.pane, '-t', 'work2:4');
  await tmux('rename-window', '-t', alone.pane, name.replaceAll('#', '##').replace(';', '\\;'));
  await untilPlaced(alone.id, { session: 'work2', window: 4, window_name: name });
  await untilPlaced(corner.id, { position: 2 });
  const { layout } = (await api.instance(corner.id)).terminal.tmux;
  await untilPlaced(left.id, { layout });
  const format = '#S #I #W #P #{pane_left},#{pane_top} #{pane_width}x#{pane_height}';
  const panes = () => tmux('list-panes', '-a', '-F', format);
  const before = await panes();
  assert.doesNotMatch(JSON.stringify(await api.events()), /Fix the bug/);

  for (const round of [1, 2]) {
    await tmux('kill-server');
    const env = { CLAUDE_CONFIG_DIR: box.root };
    const { code, stderr } = await cli(box, ['resume', '--all', '--tmux'], { env });
    assert.equal(code, 0, stderr);
    assert.match(stderr, new RegExp(`${left.id}: .*--dangerously-skip-permissions`));
    const starts = await takeStarts(3);
    const startOf = ({ pid }) => starts.find(({ args }) => args[1] === String(pid));
    assertFields(startOf(left), { cwd: box.cwd, account: '' });
    assert.deepEqual(startOf(left).args.slice(2), flags.replace('../thor', thor).split(' '));
    assertFields(startOf(corner), { cwd: thor, args: ['--resume', `${corner.pid}`, '-m', 'flash'] });
    assertFields(startOf(alone), { account });
    assert.equal(await panes(), before);
    for (const { id } of [left, corner, alone]) await until(id, { state: 'idle', alive: true });
    await untilPlaced(left.id, { position: 0, session: 'work' });
    assert.deepEqual((await choice(box, '--tmux')).taken, []);
    await eventually(() => {
      const told = readFileSync(join(box.root, `told-${left.pid}`), 'utf8');
      assert.equal(told.split('Its terminal was lost').length - 1, round);
    });
  }
  assert.equal((await api.list()).total_count, 3);

  await type('work2:4', 'quit');
  await until(alone.id, { ending: 'quit' });
  await type('work2:4', 'echo $((6 * 7)) $PWD');
  const screen = () => tmux('capture-pane', '-p', '-t', 'work2:4');
  await eventually(async () => assert.ok((await screen()).includes(`42 ${box.cwd}`)));
});

test('a harness that fails to start leaves its agent lost', async (t) => {
  const { box, tmux, openAgent, takeStarts, until, untilPlaced } = await withTerminals(t);
  const { id } = await openAgent(newSession('work'), 'claude --model opus');
  await untilPlaced(id, { session: 'work' });
  await tmux('kill-server');
  writeFileSync(join(box.root, 'broken'), '');
  await cli(box, ['resume', '--all', '--tmux']);
  await takeStarts(1);
  await until(id, { ending: 'terminal_lost' });

  rmSync(join(box.root, 'broken'));
  assert.deepEqual((await choice(box, '--tmux')).taken, [id]);
  assert.deepEqual((await takeStarts(1))[0].args.slice(2), ['--model', 'opus']);
  await until(id, { ending: undefined, state: 'idle' });
});

test('a secret among the flags is neither stored nor repeated', async (t) => {
  const { api, openAgent } = await withTerminals(t);
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const line = `claude --allowedTools 'Bash(curl ${secret})' --model opus --settings '{"a":1}'`;
  const { id } = await openAgent(newSession('work'), `ANTHROPIC_API_KEY=dummy ${line}`);
  assertFields(await api.instance(id), { launch: { args: ['--model', 'opus'], env: {} } });
});

test('only its present process can end a conversation, and no event is dropped', async (t) => {
  const { box, api } = await withDaemon(t);
  const first = await startAgent(box);
  const second = await startAgent(box, { session: first.session, source: 'resume' });
  await first.hook('SessionEnd', { reason: 'prompt_input_exit' });
  assertFields(await api.instance(first.id), { status: 'active', alive: true });

  await second.hook('SessionEnd', { reason: 'prompt_input_exit' });
  const after = await api.lastSeq();
  await second.hook('Stop');
  assert.deepEqual(typesOf(await api.events({ after })), ['turn_ended']);
  assertFields(await api.instance(first.id), { status: 'closed', ending: 'quit' });
});

test('the goodbye of a harness that could not reopen it leaves it lost', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await crash(api, agent);
  const end = { session_id: agent.session, hook_event_name: 'SessionEnd', reason: 'other' };
  await cliText(box, ['hook', '--harness', 'claude'], { input: JSON.stringify(end) });
  assertFields(await api.instance(agent.id), { status: 'stale', ending: 'killed' });
});

// The test's own process is the server that runs the hooks of every conversation.
function codexServer(box) {
  return async (session_id, hook_event_name, fields) => {
    const input = JSON.stringify({ session_id, cwd: box.cwd, hook_event_name, ...fields });
    return cliText(box, ['hook', '--harness', 'codex'], { input });
  };
}

test('Codex is known by its client, whatever its server says and however late', async (t) => {
  const { box, api, tmux, type, startIn, instanceOf, takeStarts, until, untilPlaced } =
    await withTerminals(t, ['--stale-after', '1s']);
  const hook = codexServer(box);
  async function open(where, session, flags) {
    const { pane } = await startIn(where, `codex ${flags}`);
    await hook(session, 'SessionStart', { source: 'startup' });
    const { instance_id: id, terminal, launch } = await instanceOf(session);
    assert.deepEqual([terminal.tmux.pane, launch.args], [pane, flags.split(' ')]);
    return { pane, id };
  }
  const idle = await open(newSession('work'), 'one', '-s read-only');
  const quit = await open(newWindow('work', 'second'), 'two', '-m mini');
  await type(quit.pane, 'quit');
  await until(quit.id, { ending: 'quit', status: 'closed' });
  await until(idle.id, { status: 'stale', state: 'idle', alive: true });
  assert.match(await cliText(box, ['ls']), new RegExp(`${idle.id} +idle`));
  assert.deepEqual((await choice(box)).reasons[idle.id], 'still_open');

  await untilPlaced(idle.id, { session: 'work' });
  await tmux('kill-server');
  await until(idle.id, { ending: 'terminal_lost' });
  await hook('one', 'Stop');
  assertFields(await api.instance(idle.id), { ending: 'terminal_lost', status: 'stale' });
  assert.deepEqual((await choice(box, '--tmux')).taken, [idle.id]);
  assert.deepEqual((await takeStarts(1))[0].args, ['resume', 'one', '-s', 'read-only']);
  await hook('one', 'SessionEnd', { reason: 'other' });
  assertFields(await api.instance(idle.id), { ending: undefined, alive: true });
  assert.match(await hook('one', 'UserPromptSubmit', { prompt: 'Go on' }), /terminal was lost/);
  await hook('one', 'SessionEnd', { reason: 'other' });
  assertFields(await api.instance(idle.id), { ending: undefined, alive: true });

  await tmux('kill-server');
  await until(idle.id, { ending: 'terminal_lost' });
  const byHand = await startIn(newSession('work'), 'codex resume one');
  assertFailed(await cli(box, ['resume', idle.id]), /still running/);
  await type(byHand.pane, 'quit');
  await eventually(async () => assert.deepEqual((await choice(box, '--tmux')).taken, [idle.id]));
  await takeStarts(1);
  await type((await api.instance(idle.id)).terminal.tmux.pane, 'quit');
  await until(idle.id, { ending: 'quit' });
});

test('a hand-off to Codex keeps the id, and its next conversation has another', async (t) => {
  const { box, api, takeStarts, instanceOf } = await withTerminals(t);
  const hook = codexServer(box);
  const agent = await startAgent(box);
  await agent.hook('UserPromptSubmit', { prompt: 'Fix the login page' });
  await agent.hook('UserPromptSubmit', { prompt: 'Now the tests' });
  await crash(api, agent);
  await cliText(box, ['resume', agent.id, '--harness', 'codex', '--tmux']);
  const [{ args }] = await takeStarts(1);

  assert.match(await hook('one', 'SessionStart', { source: 'startup' }), /Fix the login page/);
  assert.equal(await hook('one', 'UserPromptSubmit', { prompt: args[0] }), '');
  assert.deepEqual(idsOf((await api.list()).instances), [agent.id]);
  assert.match(await cliText(box, ['brief', agent.id]), /latest prompt\n> Now the tests/);

  await hook('two', 'SessionStart', { source: 'startup' });
  assert.notEqual((await instanceOf('two')).instance_id, agent.id);
  assertFields(await api.instance(agent.id), { status: 'closed', ending: 'quit' });
});
