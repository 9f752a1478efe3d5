// Checkpoints: the agent's own, and the three automatic kinds.
import assert from 'node:assert/strict';
import test from 'node:test';
import { checkpoint, startAgent } from '../support/agents.mjs';
import { assertAppendsNothing, assertFields, assertRefused, typesOf } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';

const checkpoints = (api) => api.events({ event_type: 'checkpoint_created' });
const summaries = async (api) => (await checkpoints(api)).map(({ data }) => data.summary);

test("an agent's checkpoint is stored as given, over HTTP and by the command", async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id } = await api.register();
  const fields = { summary: 'Schema done', next_steps: ['Move, then test'], work_state: { n: 1 } };
  const { seq } = await checkpoint(api, instance_id, fields);
  await cliText(box, [
    ...['checkpoint', instance_id, '--summary', 'Schema done'],
    ...['--next-steps', 'Move, then test', '--work-state', '{"n":1}'],
  ]);

  const [first, second] = await checkpoints(api);
  assertFields(first, { seq, instance_id, data: { trigger: 'agent', ...fields } });
  assert.deepEqual(second.data, first.data);
});

test('a checkpoint needs a summary and an open instance, and is safe to retry', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const path = `/v1/instances/${id}/checkpoints`;
  const fields = { summary: 'Once', request_id: 'once' };
  const { seq } = await checkpoint(api, id, fields);
  await assertAppendsNothing(api, async () => {
    assertFields(await checkpoint(api, id, fields), { seq });
    assertRefused(await api.post(path, { next_steps: ['Test'] }), 'invalid_argument', 'summary');
  });
  await api.close(id);
  assertRefused(await api.post(path, { summary: 'Late' }), 'instance_closed');
});

test('reaching 80% of the context makes one checkpoint a crossing, restart or not', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const { instance_id: id } = await daemon.api.register();
  async function report(api, ...percents) {
    for (const context_percent of percents) await api.heartbeat(id, { context_percent });
  }
  await report(daemon.api, 79, 80, 80, undefined, 95);
  assert.deepEqual(await summaries(daemon.api), ['Context reached 80%']);

  await daemon.stop();
  const { api } = await startDaemon(box);
  await report(api, 96, 20, 90, 100);
  assert.deepEqual(await summaries(api), ['Context reached 80%', 'Context reached 90%']);
  assertFields((await checkpoints(api))[0].data, { trigger: 'context_threshold' });
});

test('the status line crosses 80% too', async (t) => {
  const { box, api } = await withDaemon(t);
  const { id, session, cwd, child } = await startAgent(box);
  for (const used_percentage of [50, 83.2, 85]) {
    const input = JSON.stringify({ session_id: session, cwd, context_window: { used_percentage } });
    await cliText(box, ['statusline'], { input, env: { CLAUDE_PID: String(child.pid) } });
  }
  assert.deepEqual(await summaries(api), ['Context reached 83%']);
  assertFields((await checkpoints(api))[0], { instance_id: id });
});

test('a checkpoint comes before compaction', async (t) => {
  const { box, api } = await withDaemon(t);
  const { hook } = await startAgent(box);
  const after = await api.lastSeq();
  await hook('PreCompact', { trigger: 'auto' });
  await hook('PostCompact', { trigger: 'auto' });

  const events = await api.events({ after });
  assert.deepEqual(typesOf(events), ['instance_linked', 'checkpoint_created', 'context_compacted']);
  assert.deepEqual(events[0].data, { owed_brief: 'full' });
  assertFields(events[1].data, { trigger: 'compaction' });
});

test('a checkpoint follows epic_completed, once, and no other milestone', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id, seq: after } = await api.register();
  await api.emit(id, 'epic_started');
  const completed = { event_type: 'epic_completed', request_id: 'done' };
  for (let i = 0; i < 2; i++) await api.post(`/v1/instances/${id}/events`, completed);

  const events = await api.events({ after });
  assert.deepEqual(typesOf(events), ['epic_started', 'epic_completed', 'checkpoint_created']);
  assertFields(events[2].data, { trigger: 'epic_completed' });
});
