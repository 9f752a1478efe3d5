// Which instance a call through the bridge means.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBridge } from '../support/bridge.mjs';
import { assertAppendsNothing, assertFields } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

const ODIN = { project: 'odin', instance_type: 'PS' };

async function initializedBridge(box, { client, ...options } = {}) {
  const bridge = startBridge(box, [], options);
  await bridge.initialize(client);
  return bridge;
}

test("without an instance_id, a call means the caller's own instance", async (t) => {
  const { box, api } = await withDaemon(t);
  await api.register();
  const bridge = await initializedBridge(box);
  const { instance_id } = await bridge.tool('heartbeat', { context_percent: 42 });
  const { seq } = await bridge.tool('emit_event', { event_type: 'note' });

  assertFields((await api.events({ after: seq - 1 }))[0], { instance_id, type: 'note' });
  const { instance } = await bridge.tool('get_instance_details');
  assertFields(instance, { instance_id, context_percent: 42 });
  assertFields(await bridge.tool('close_instance'), { instance_id, status: 'closed' });
});

test('the first register_instance returns the own instance, if it matches', async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = await initializedBridge(box);
  const { instance_id } = await bridge.tool('heartbeat');

  assertFields(await bridge.tool('register_instance', ODIN), { instance_id });
  assertFields(await api.list(), { total_count: 1 });
});

test('the first register_instance replaces the own instance, if it differs', async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = await initializedBridge(box);
  const former = await bridge.tool('heartbeat');
  const { instance_id } = await bridge.tool('register_instance', { ...ODIN, project: 'thor' });

  assert.match(instance_id, /^thor-PS-/);
  const replaced = { status: 'closed', close_reason: 'replaced' };
  assertFields(await api.instance(former.instance_id), replaced);
  assertFields(await bridge.tool('heartbeat'), { instance_id, parent_id: undefined });
  await bridge.end();
  assertFields(await api.instance(instance_id), { status: 'closed' });
});

test('later registrations are children, which heartbeat for themselves', async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = await initializedBridge(box);
  const own = await bridge.tool('register_instance', ODIN);
  const { instance_id, parent_id } = await bridge.tool('register_instance', ODIN);

  assert.notEqual(instance_id, own.instance_id);
  assert.equal(parent_id, own.instance_id);
  assertFields(await bridge.tool('heartbeat'), { instance_id: own.instance_id });
  assert.deepEqual(await api.events({ instance_id, event_type: 'instance_heartbeat' }), []);
  assertFields(await bridge.tool('heartbeat', { instance_id }), { instance_id });
});

test("the project is the repository's name, also in a worktree's subfolder", async (t) => {
  const { box } = await withDaemon(t);
  const worktree = join(box.root, 'side');
  const { code, stderr } = await box.run('sh', ['-ec', `
    git init --quiet
    git -c user.name=e2e -c user.email=e2e@example.invalid commit --quiet --allow-empty -m first
    git worktree add --quiet -b feature ../side`]);
  assert.equal(code, 0, stderr);

  const bridge = await initializedBridge(box, { cwd: box.folder('side/src') });
  const { project, git } = await bridge.tool('heartbeat');
  assert.equal(project, 'odin');
  assertFields(git, { repo: box.cwd, worktree, branch: 'feature' });
});

test("Claude Code's bridge knows its conversation from the environment", async (t) => {
  const { box } = await withDaemon(t);
  const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'session-1' };
  const bridge = await initializedBridge(box, { client: 'claude-code', env });
  const { harness } = await bridge.tool('heartbeat');
  assertFields(harness, { name: 'claude', session_id: 'session-1', cwd: box.cwd });
});

test("Codex's shared bridge has no presence, and resolves each call from _meta", async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = await initializedBridge(box, { client: 'codex-mcp-client' });
  await assertAppendsNothing(api, () => sleep(1500)); // Any other bridge registers in a second.

  function heartbeatOf(thread) {
    const turn = { session_id: thread, thread_id: thread, turn_id: 'turn-1' };
    const meta = { sessionId: thread, threadId: thread, 'x-codex-turn-metadata': turn };
    return bridge.tool('heartbeat', {}, meta);
  }
  const first = await heartbeatOf('thread-1');
  const second = await heartbeatOf('thread-2');

  assertFields(first.harness, { name: 'codex', session_id: 'thread-1' });
  assertFields(second.harness, { name: 'codex', session_id: 'thread-2' });
  assertFields(await heartbeatOf('thread-1'), { instance_id: first.instance_id, alive: undefined });
  assertFields(await api.list(), { total_count: 2, active_count: 2 });
});
