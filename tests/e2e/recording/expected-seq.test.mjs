// Writes that are made only if nobody else has written since.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';

async function withInstance(t, flags) {
  const running = await withDaemon(t, flags);
  const { instance_id: id, current_seq } = await running.api.register();
  assert.equal(current_seq, 0);
  const write = (expected_seq, more, api = running.api) =>
    api.post(`/v1/instances/${id}/events`, { event_type: 'note', expected_seq, ...more });
  return { ...running, id, write };
}

test('of writers that expect one position, one wins and the rest learn the next', async (t) => {
  const { api, write } = await withInstance(t);
  const replies = await Promise.all(range(1, 20).map(() => write(0)));
  const [won, ...others] = replies.sort((a, b) => a.status - b.status);
  assertFields(won.body, { current_seq: won.body.seq });
  for (const { status, body } of others) assert.deepEqual([status, body.code, body.current_seq], [409, 'wrong_seq', won.body.seq]);
  assert.equal((await api.events({ event_type: 'note' })).length, 1);
  assert.equal((await write(won.body.seq)).status, 201);
});

test("only a caller's own types move it, and a retry gets its first answer", async (t) => {
  const { box, api, id, write } = await withInstance(t);
  const { body: { seq } } = await write(0, { request_id: 'once' });
  await api.heartbeat(id);
  await api.emit(id, 'tool_finished', { tool: 'Bash' });
  await api.post(`/v1/instances/${id}/checkpoints`, { summary: 'Half' });
  await cliText(box, ['emit', id, 'note', '--expected-seq', String(seq)]);
  assertFields((await write(0, { request_id: 'once' })).body, { seq });
  assert.equal((await cli(box, ['emit', id, 'note', '--expected-seq', String(seq)])).code, 1);
  for (const bad of [-1, '', ' ']) assert.equal((await write(bad)).status, 400);
});

test('show gives it, once there is one', async (t) => {
  const { box, id, write } = await withInstance(t);
  assert.doesNotMatch(await cliText(box, ['show', id]), /Current seq/);
  const { body: { seq } } = await write(0);
  assert.match(await cliText(box, ['show', id]), new RegExp(`^Current seq +${seq}$`, 'm'));
});

test('a batch is held against the position before it, and is written whole or not at all', async (t) => {
  const { api, id } = await withInstance(t);
  const send = (...expected) =>
    api.post('/v1/events', { events: expected.map((expected_seq) => ({ instance_id: id, event_type: 'note', expected_seq })) });
  const { body: { seq } } = await send(0, 0);
  assertFields((await send(seq, undefined, 0)).body, { code: 'wrong_seq', current_seq: seq, index: 2 });
  assert.equal(await api.lastSeq(), seq);
});

test('it outlasts archiving, a resume and a restart', async (t) => {
  const { box, daemon, api, id, write } = await withInstance(t, ['--archive-after', '200ms']);
  const { body: { seq } } = await write(0);
  await api.close(id);
  await eventually(async () => assert.deepEqual((await api.list()).instances, []));
  assert.equal((await api.post('/v1/resume', { instance_id_hint: id })).status, 200);
  await daemon.stop();
  assertFields((await write(0, {}, (await startDaemon(box)).api)).body, { current_seq: seq });
});
