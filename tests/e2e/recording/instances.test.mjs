// Registering, heartbeating and closing over HTTP.
import assert from 'node:assert/strict';
import test from 'node:test';
import { TIMESTAMP, assertAppendsNothing, assertFields, typesOf } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

test('register answers with a new, active instance and the seq of its event', async (t) => {
  const { api } = await withDaemon(t);
  const instance = await api.register();

  assert.match(instance.instance_id, /^odin-PS-[0-9a-f]{6}$/);
  assert.match(instance.created_at, TIMESTAMP);
  assertFields(instance, {
    project: 'odin',
    type: 'PS',
    status: 'active',
    last_heartbeat: instance.created_at,
    context_percent: 0,
    tags: [],
    current_epic: undefined,
    closed_at: undefined,
    alive: undefined,
    seq: 2,
  });
  const [started, registered] = await api.events();
  assertFields(started, { seq: 1, type: 'log_started', instance_id: undefined });
  assertFields(registered, {
    seq: 2,
    time: instance.created_at,
    type: 'instance_registered',
    instance_id: instance.instance_id,
  });
});

test('register keeps what the caller says about itself', async (t) => {
  const { api } = await withDaemon(t);
  const parent = await api.register({ instance_type: 'MS' });
  const given = {
    parent_id: parent.instance_id,
    tags: ['backend', 'urgent'],
    initial_context: { goal: 'ship', ratio: 42.5, steps: [1, { done: true }] },
    harness: { name: 'claude', session_id: 's-1', cwd: '/src/odin', transcript_path: '/t.jsonl' },
    process: { pid: process.pid },
    git: { repo: '/src/odin', worktree: '/src/odin', branch: 'main', commit: 'abc123' },
  };
  const { instance_id } = await api.register({ ...given, identity: 'Reviewer' });

  assert.match(parent.instance_id, /^odin-MS-/);
  assertFields(await api.instance(instance_id), { ...given, identity: '@reviewer', alive: true });
});

test('a project is kept as typed, and its slug starts the id', async (t) => {
  const { api } = await withDaemon(t);
  const slugs = {
    '  Odin  ': 'odin',
    'My App_v2.0': 'my-app-v2-0',
    '--edge--': 'edge',
    'café au lait': 'caf-au-lait',
    '日本語': 'project',
    ['ß'.repeat(64)]: 's'.repeat(64),
    ['ж'.repeat(64)]: 'project',
  };
  for (const [project, slug] of Object.entries(slugs)) {
    const instance = await api.register({ project });
    assert.equal(instance.project, project.trim());
    assert.match(instance.instance_id, new RegExp(`^${slug}-PS-[0-9a-f]{6}$`));
  }
});

test('a git remote loses its credentials', async (t) => {
  const { api } = await withDaemon(t);
  const remote = 'https://me:dummy-password@git.invalid/odin.git';
  const { git } = await api.register({ git: { repo: '/src/odin', remote } });

  assert.equal(git.remote, 'https://git.invalid/odin.git');
  assert.doesNotMatch((await api.get('/v1/events')).text, /dummy-password/);
});

test("an address's value never enters the log", async (t) => {
  const { api } = await withDaemon(t);
  const instance = await api.register({ address: { type: 'tmuxSession', value: 'private' } });

  assert.equal(instance.address_type, 'tmuxSession');
  assert.doesNotMatch((await api.get('/v1/events')).text, /private/);
});

test('a heartbeat changes what it names and keeps the rest', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const reported = { context_percent: 42, current_epic: '003', state: 'working' };

  assertFields(await api.heartbeat(id, reported), { ...reported, stale: false, seq: 3 });
  assertFields(await api.heartbeat(id), { ...reported, status: 'active', seq: 4 });
  const last = await api.heartbeat(id, { context_percent: 0, current_epic: null });
  assertFields(last, { ...reported, context_percent: 0 });
  const [event] = await api.events({ after: last.seq - 1 });
  assertFields(event, { type: 'instance_heartbeat', time: last.last_heartbeat });
});

test('values are read by their declared type', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register({ tags: '["a"]', initial_context: '{"n":1}' });
  assertFields(await api.instance(id), { tags: ['a'], initial_context: { n: 1 } });

  for (const [sent, kept] of [['42', 42], [41.6, 42], [41.4, 41], [100, 100]]) {
    assertFields(await api.heartbeat(id, { context_percent: sent }), { context_percent: kept });
  }
});

test('a lone surrogate becomes U+FFFD', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const body = String.raw`{"current_epic":"\ud83d \ud83d\ude00 \\ud83d"}`;
  assert.equal((await api.heartbeat(id, body)).current_epic, '\ufffd 😀 \\ud83d');
});

test('closing twice is fine and appends once', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const closed = await api.close(id, { reason: 'finished' });

  assertFields(closed, { status: 'closed', close_reason: 'finished', seq: 3 });
  assert.match(closed.closed_at, TIMESTAMP);
  await assertAppendsNothing(api, async () => {
    const again = await api.close(id, { reason: 'other' });
    assertFields(again, { close_reason: 'finished', closed_at: closed.closed_at });
  });
});

test('closes that arrive together append once', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id } = await api.register();
  await Promise.all(Array.from({ length: 32 }, () => api.close(instance_id)));

  const events = await api.events({ instance_id });
  assert.deepEqual(typesOf(events), ['instance_registered', 'instance_closed']);
});

test('the Unix socket serves the same API without a token', async (t) => {
  const { api, daemon } = await withDaemon(t);
  const { instance_id: id } = await daemon.socket.register();
  await daemon.socket.heartbeat(id, { context_percent: 7 });

  assertFields(await api.instance(id), { context_percent: 7 });
  assert.deepEqual(await daemon.socket.events(), await api.events());
});
