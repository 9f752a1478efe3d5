// Boot envelopes, presence, and how a wake's message reaches its agent.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, renameSync, statSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import test from 'node:test';
import { startBridge } from '../support/bridge.mjs';
import { assertAppendsNothing, assertFields, assertRefused } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { connect, startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { privateTmux, session, startPane } from '../support/tmux.mjs';
import { envelope, hookedAgent, startReceiver, takeMessages, tryWake } from '../support/wakes.mjs';
import { wake, wakeSandbox, webhook, withWakes } from '../support/wakes.mjs';

const sleeper = (box) => box.spawn('sleep', ['600']);

async function bridgedAgent(box, env, flags) {
  const bridge = startBridge(box, flags, { env });
  await bridge.initialize();
  if (flags) await bridge.tool('register_instance', { project: 'odin', instance_type: 'PS' });
  const { instance_id: id } = await bridge.tool('heartbeat');
  return { bridge, id };
}

test('a message reaches the default instance once, through a hook, across a crash', async (t) => {
  const { box, daemon, api: before } = await withWakes(t);
  const agent = await hookedAgent(box, before, sleeper(box).pid);
  const bystander = await hookedAgent(box, before, sleeper(box).pid);
  assert.equal(await wake(before, agent.id, { message: 'Rebase "now"\n$(date)' }), 'default_route');
  await daemon.kill();

  const second = await startDaemon(box);
  await agent.hook('Stop'); // This hook cannot speak to the model.
  assert.deepEqual(await takeMessages(second.api, bystander.id), []);
  assert.match(await agent.hear(), /^rollcall: a message .*\nRebase "now"\n\$\(date\)$/);
  assert.equal((await agent.hook('UserPromptSubmit', { prompt: 'Again' })).told, '');
  await second.kill();

  const { api } = await startDaemon(box, ['--rebuild']);
  assert.deepEqual(await takeMessages(api, agent.id), []);
});

test('a message that was handed to a hook which had given up waits again', async (t) => {
  const { box, daemon, api } = await withWakes(t);
  const agent = await hookedAgent(box, api, sleeper(box).pid);
  for (const message of ['First', 'Second']) await wake(api, agent.id, { message });

  // As with a slow disk: the daemon records the report, and the hook never sees the reply.
  const moved = `${daemon.socketPath}-moved`;
  renameSync(daemon.socketPath, moved);
  const relay = createServer((hook) => hook.pipe(createConnection(moved).resume(), { end: false }));
  await new Promise((resolve) => relay.listen(daemon.socketPath, resolve));
  box.defer(() => relay.close());
  assert.equal((await agent.hook('UserPromptSubmit', { prompt: 'Hello' })).told, '');

  await eventually(async () => {
    const failures = await api.events({ event_type: 'wake_failed' });
    assert.deepEqual(failures.map(({ data }) => data.reason), ['hook_gave_up', 'hook_gave_up']);
  });
  await wake(api, agent.id, { message: 'Third' });
  await daemon.kill();
  const { api: later } = await startDaemon(box, ['--rebuild']);
  assert.deepEqual(await takeMessages(later, agent.id), ['First', 'Second', 'Third']);
  assert.deepEqual(await takeMessages(later, agent.id), []);
});

test("the bridge's own heartbeats leave a message for the agent's", async (t) => {
  const { box, api } = await withWakes(t, 'stale_after = "1s"');
  const { bridge, id } = await bridgedAgent(box);
  const { body } = await tryWake(api, id);
  await eventually(async () => {
    const beats = await api.events({ after: body.seq, event_type: 'instance_heartbeat' });
    assert.ok(beats.length >= 2);
  });
  await bridge.tool('emit_event', { event_type: 'note' });

  const { messages } = await bridge.tool('heartbeat');
  assert.deepEqual(messages.map(({ seq, message }) => [seq, message]), [[body.seq, 'Merge it']]);
  assertFields(await bridge.tool('heartbeat'), { messages: undefined });
  const delivered = await api.events({ event_type: 'wake_delivered' });
  assert.deepEqual(delivered.map(({ data }) => data), [
    { wake_seq: body.seq, via: 'heartbeat', message_taken: true },
  ]);
  const { result } = await bridge.request('tools/list');
  assert.deepEqual(result.tools.filter(({ name }) => /wake|swarm/.test(name)), []);
});

test('a faulty envelope is recorded with no route, and says so in one line', async (t) => {
  const { box, api } = await withWakes(t);
  async function assertUnroutable(id, stderr) {
    assert.match(stderr, /^[^\n]*ROLLCALL_INSTANCE_ADDRESS[^\n]*cannot be woken\.\n$/);
    assertFields(await api.instance(id), { status: 'active', address_type: undefined });
    for (const policy of ['immediate', 'next_turn']) {
      const { status, body } = await tryWake(api, id, { policy });
      assert.deepEqual([status, body.code], [409, 'no_address']);
    }
    assert.deepEqual(await takeMessages(api, id), []);
  }
  for (const env of [
    envelope('tmuxSession', undefined),
    envelope(undefined, 'work'),
    envelope('pigeon', 'loft'),
    envelope('pid', 'seven'),
    envelope('userDataDir', box.root, 'not-configured'),
  ]) {
    const { id, stderr } = await hookedAgent(box, api, sleeper(box).pid, env);
    await assertUnroutable(id, stderr);
  }
  for (const flags of [undefined, ['--no-presence']]) {
    const { bridge, id } = await bridgedAgent(box, envelope('pid', undefined), flags);
    await assertUnroutable(id, bridge.child.stderr);
  }
  const run = box.spawn('rollcall', ['run', '--', 'sh', '-c', 'echo $ROLLCALL_INSTANCE_ID; cat'], {
    env: envelope('pid', undefined),
  });
  await eventually(() => assert.ok(run.stdout && run.stderr));
  await assertUnroutable(run.stdout.trim(), run.stderr);
  run.process.stdin.end();
  assert.deepEqual(await api.events({ event_type: 'wake_requested' }), []);
});

test('a bad address or a bad wake is refused, and records nothing', async (t) => {
  const { box, daemon, api } = await withWakes(t);
  const { instance_id: id } = await api.register();
  const { instance_id: closed } = await api.close((await api.register()).instance_id);
  await assertAppendsNothing(api, async () => {
    for (const address of [
      'work',
      { type: 'pid' },
      { value: 'work' },
      { type: 'pid', value: -1 },
      { type: 'userDataDir', value: 'relative' },
      { type: 'tmuxSession', value: 'work*' },
      { type: 'tmuxSession', value: 'work', adapter: 'not-configured' },
    ]) {
      for (const [path, fields] of [
        ['/v1/instances', { project: 'odin', instance_type: 'PS' }],
        [`/v1/instances/${id}/heartbeat`],
        ['/v1/resume', { instance_id_hint: closed }],
      ]) {
        assertRefused(await api.post(path, { ...fields, address }), 'invalid_argument', 'address');
      }
    }
    assertRefused(await tryWake(api, id, { message: ' ' }), 'invalid_argument', 'message');
    assertRefused(await tryWake(api, id, { policy: 'soon' }), 'invalid_argument', 'policy');
    assertRefused(await tryWake(api, id.slice(0, -1)), 'not_found');
    assertRefused(await tryWake(api, closed), 'instance_closed');
    assertRefused(await tryWake(daemon.reader, id), 'forbidden');
    assertFields(await cli(box, ['wake', closed, 'Hello']), { code: 1, stdout: '' });
  });
});

test('waiting messages are bounded, and come in order in replies of a bounded size', async (t) => {
  const { api } = await withWakes(t);
  const { instance_id: id } = await api.register();
  const sent = Array.from({ length: 100 }, (_, index) => `${index} ${'word '.repeat(20)}end`);
  for (const message of sent) await wake(api, id, { message });
  assertFields((await tryWake(api, id)).body, { code: 'overloaded' });

  const replies = [];
  do replies.push(await takeMessages(api, id));
  while (replies.at(-1).length > 0);
  assert.deepEqual(replies.flat(), sent);
  assert.ok(replies.every((messages) => messages.join('').length <= 4000));
});

test('presence ends with its process or the daemon, and a bridge brings it back', async (t) => {
  const { box, daemon, api: before } = await withWakes(t, 'stale_after = "4s"');
  const receiver = await startReceiver(box);
  const { bridge, id: bridged } = await bridgedAgent(box, {
    NEO_HARNESS_INSTANCE_ADDRESS_TYPE: 'webhookUrl',
    NEO_HARNESS_INSTANCE_ADDRESS: receiver.url,
  });
  const { instance_id: silent } = await before.register({ address: webhook(receiver.url) });
  const child = sleeper(box);
  const fields = { address: webhook(receiver.url), process: { pid: child.pid } };
  const mortal = await before.register(fields);
  await child.kill();
  assert.equal(await wake(before, mortal.instance_id), 'no_presence');
  bridge.child.process.kill('SIGSTOP'); // Or it would start a daemon itself.
  await daemon.kill();

  const { api } = await startDaemon(box);
  assertFields(await api.instance(silent), { address_type: 'webhookUrl' });
  for (const id of [silent, bridged]) assert.equal(await wake(api, id), 'no_presence');
  assert.equal(receiver.connections, 0);
  bridge.child.process.kill('SIGCONT');
  await eventually(async () => assert.equal(await wake(api, bridged), 'immediate'));
  await bridge.end();
});

test('no address value is in any file of the home, or in any answer', async (t) => {
  const box = wakeSandbox(t, 'prometheus = true\nswarm = {targets = ["ada"], interval = "100ms"}');
  await cliText(box, ['start']);
  const { api } = connect(box);
  const tmux = privateTmux(box);
  const receiver = await startReceiver(box);
  const failing = await startReceiver(box, (reply) => reply.writeHead(500).end());
  const folder = join(box.root, 'zebra-folder');
  const { pid } = await startPane(box, tmux, session('seen'));
  const args = [`--user-data-dir=${folder}`];
  const other = await startPane(box, tmux, session('other'), { args });

  // A session's name is recorded with the agent's terminal, but not as an address spells it.
  const values = /zebra|seen:0\.0/;
  const agents = [];
  for (const [process, type, value, outcome] of [
    [pid, 'tmuxSession', 'seen:0.0', 'immediate'],
    [other.pid, 'userDataDir', folder, 'immediate'],
    [sleeper(box).pid, 'webhookUrl', `${receiver.url}zebra-path`, 'immediate'],
    [sleeper(box).pid, 'webhookUrl', `${failing.url}?zebra-query`, 'http_error'],
    [sleeper(box).pid, 'pid', 'zebra-typo'],
  ]) {
    const env = { ...envelope(type, value), ROLLCALL_AGENT_IDENTITY: 'ada' };
    const agent = await hookedAgent(box, api, process, env);
    if (outcome) assert.equal(await wake(api, agent.id), outcome);
    assert.doesNotMatch(agent.stderr, values);
    agents.push(agent);
  }
  const brief = `/v1/instances/${agents[0].id}/brief`;
  const reads = ['events', 'instances', 'swarm', 'activity', 'health', 'metrics'];
  for (const path of [...reads.map((name) => `/v1/${name}`), brief, '/metrics']) {
    const { status, text } = await api.get(path);
    assert.equal(status, 200, path);
    assert.doesNotMatch(text, values, path);
  }

  const { body: health } = await api.get('/v1/health');
  assertFields(health, { state: 'degraded', reason: 'delivery_failed' });

  // A stop writes a snapshot, and the hooks after it go to the spool.
  await cliText(box, ['stop']);
  for (const agent of agents) await agent.hook('Stop');
  const files = readdirSync(box.home, { recursive: true }).map((name) => join(box.home, name));
  const holding = (text) =>
    files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(text));
  assert.deepEqual([...holding('zebra'), ...holding('seen:0.0')], []);
  const spooled = holding('turn_ended').filter((file) => file.includes('/spool/'));
  assert.equal(spooled.length, agents.length);
  assert.match(box.read('daemon.log'), /swarm: target 1 of 1/);
  assert.doesNotMatch(box.read('daemon.log'), /\bada\b/);
});
