// A retried write happens once.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAppendsNothing, assertFields, assertRefused } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';

const REGISTRATION = { project: 'odin', instance_type: 'PS' };

/** Each gives a path, a body, and a change that makes it another request. */
const WRITES = {
  register: () => ['/v1/instances', REGISTRATION, { project: 'thor' }],
  emit: (id) => [`/v1/instances/${id}/events`, { event_type: 'note' }, { event_data: { n: 1 } }],
  close: (id) => [`/v1/instances/${id}/close`, { reason: 'done' }, { reason: 'bored' }],
};

for (const [name, describeWrite] of Object.entries(WRITES)) {
  test(`${name}: a retry gets the first answer, also after a crash`, async (t) => {
    const { box, daemon, api } = await withDaemon(t);
    const [path, fields, change] = describeWrite((await api.register()).instance_id);
    const body = { ...fields, request_id: 'first-try' };
    const { seq, instance_id } = (await api.post(path, body)).body;
    assert.match((await api.get('/v1/events', { after: seq - 1 })).text, /"first-try"/);

    const retry = (client) =>
      assertAppendsNothing(client, async () => {
        assertFields((await client.post(path, body)).body, { seq, instance_id });
        assertRefused(await client.post(path, { ...body, ...change }), 'request_conflict');
      });
    await retry(api);
    await daemon.kill();
    await retry((await startDaemon(box)).api);
  });
}

test('retries that arrive together register one instance', async (t) => {
  const { api } = await withDaemon(t);
  const tries = Array.from({ length: 32 }, () => api.register({ request_id: 'same' }));
  const replies = await Promise.all(tries);

  assert.equal(new Set(replies.map((reply) => `${reply.instance_id} ${reply.seq}`)).size, 1);
  assert.equal((await api.list()).total_count, 1);
});

test('the order of the fields does not make another request', async (t) => {
  const { api } = await withDaemon(t);
  const first = await api.post('/v1/instances', { request_id: 'r', ...REGISTRATION });
  const retry = await api.post('/v1/instances', {
    instance_type: 'PS',
    project: 'odin',
    request_id: 'r',
  });
  assertFields(retry.body, { seq: 2, instance_id: first.body.instance_id });
});

test('a retry still succeeds once the instance has closed', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const emit = () => api.post(`/v1/instances/${id}/events`, { event_type: 'a', request_id: 'r' });
  await emit();
  await api.close(id);
  assertFields((await emit()).body, { seq: 3 });
});

test('a refused request does not use up its id', async (t) => {
  const { api } = await withDaemon(t);
  const refused = await api.post('/v1/instances/odin-PS-000000/close', { request_id: 'r' });
  assertRefused(refused, 'not_found');
  assertFields(await api.register({ request_id: 'r' }), { seq: 2 });
});
