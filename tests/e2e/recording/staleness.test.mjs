// Instances that stop reporting, and processes that go.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertFields, idsOf, typesOf } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';

const QUICKLY = ['--stale-after', '1s'];

/** Waits for the sweeper's event, and resolves to it. */
function staleEvent(api, instance_id) {
  return eventually(async () => {
    const [event] = await api.events({ instance_id, event_type: 'instance_stale' });
    assert.ok(event, `${instance_id} never went stale`);
    return event;
  });
}

test('silence makes an instance stale, and an event of its own ends that', async (t) => {
  const { api } = await withDaemon(t, QUICKLY);
  const [beater, emitter, closed] = idsOf(await Promise.all([1, 2, 3].map(() => api.register())));
  await api.close(closed);
  const { time } = await staleEvent(api, beater);
  await staleEvent(api, emitter);

  const stale = await api.instance(beater);
  assertFields(stale, { status: 'stale', stale_reason: 'timeout' });
  assert.equal(stale.last_heartbeat, stale.created_at);
  assert.ok(Date.parse(time) - Date.parse(stale.last_heartbeat) >= 1000, 'stale too early');
  assertFields(await api.list(), { active_count: 0, stale_count: 2, closed_count: 1 });
  assertFields(await api.list({ active_only: true }), { instances: [] });

  const revived = { status: 'active', stale_reason: undefined };
  assertFields(await api.heartbeat(beater), { ...revived, stale: true });
  await api.emit(emitter, 'note');
  assertFields(await api.instance(emitter), revived);
});

test('staleness is logged once, and survives a restart', async (t) => {
  const { box, daemon, api } = await withDaemon(t, QUICKLY);
  const { instance_id } = await api.register();
  await staleEvent(api, instance_id);
  await daemon.stop();

  const next = (await startDaemon(box, QUICKLY)).api;
  assertFields(await next.instance(instance_id), { status: 'stale', stale_reason: 'timeout' });
  await staleEvent(next, (await next.register()).instance_id); // The sweeper has run again.
  const events = await next.events({ instance_id });
  assert.deepEqual(typesOf(events), ['instance_registered', 'instance_stale']);
});

test('an instance whose process has gone is stale without waiting for the timeout', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = box.spawn('sleep', ['600']);
  const doomed = await api.register({ process: { pid: agent.pid } });
  const survivor = await api.register({ process: { pid: process.pid } });
  assert.equal(doomed.alive, true);

  await agent.kill();
  await staleEvent(api, doomed.instance_id);
  const gone = { status: 'stale', stale_reason: 'process_gone', alive: false };
  assertFields(await api.instance(doomed.instance_id), gone);
  assertFields(await api.instance(survivor.instance_id), { status: 'active', alive: true });
});

test('an archived instance leaves the list, and is still found by its full id', async (t) => {
  const { api } = await withDaemon(t, [...QUICKLY, '--archive-after', '2s']);
  const { instance_id } = await api.register();
  await eventually(async () => assertFields(await api.list(), { total_count: 0 }));

  assertFields(await api.instance(instance_id), { instance_id, project: 'odin' });
  assert.equal((await api.events({ instance_id })).at(-1).type, 'instance_archived');
});
