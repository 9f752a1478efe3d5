// Listing instances, and finding one.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertFields, assertRefused, idsOf } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

/** Times have milliseconds, so events on either side of this differ in theirs. */
const nextMillisecond = () => sleep(3);

test('an empty list has its counts and no cursor', async (t) => {
  const { api } = await withDaemon(t);
  const counts = { total_count: 0, active_count: 0, stale_count: 0, closed_count: 0 };
  assert.deepEqual(await api.list(), { instances: [], ...counts });
});

test('the list goes by project, then newest heartbeat first', async (t) => {
  const { api } = await withDaemon(t);
  const instances = [];
  for (const project of ['thor', 'odin', 'odin', 'odin', 'baldr']) {
    instances.push(await api.register({ project }));
    await nextMillisecond();
  }
  const [thor, first, second, third, baldr] = idsOf(instances);
  await api.heartbeat(first);

  assert.deepEqual(idsOf((await api.list()).instances), [baldr, first, third, second, thor]);
});

test('filters select, and the counts follow them', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: lead } = await api.register({ project: 'Odin', tags: ['lead', 'api'] });
  const { instance_id: child } = await api.register({ parent_id: lead, tags: ['api'] });
  const { instance_id: closed } = await api.register({ project: 'Ægir' });
  await api.close(closed);

  const cases = [
    [{ project: 'ODIN' }, [lead, child]],
    [{ project: 'ægir' }, [closed]],
    [{ project: 'od' }, []],
    [{ active_only: true }, [lead, child]],
    [{ active_only: false }, [lead, child, closed]],
    [{ status: 'closed' }, [closed]],
    [{ status: 'stale' }, []],
    [{ tag: 'api' }, [lead, child]],
    [{ tag: 'lead', project: 'odin' }, [lead]],
    [{ parent_id: lead }, [child]],
  ];
  for (const [query, expected] of cases) {
    await t.test(JSON.stringify(query), async () => {
      const list = await api.list(query);
      assert.deepEqual(idsOf(list.instances).sort(), expected.sort());
      assert.equal(list.total_count, expected.length);
    });
  }
  assertFields(await api.list(), { active_count: 2, stale_count: 0, closed_count: 1 });
});

test('pages add up to the whole list, and each counts all matches', async (t) => {
  const { api } = await withDaemon(t);
  await Promise.all(Array.from({ length: 25 }, (_, i) => api.register({ project: `p${i % 3}` })));

  const pages = [await api.list({ limit: 10 })];
  while (pages.at(-1).next_cursor && pages.length < 10) {
    pages.push(await api.list({ limit: 10, cursor: pages.at(-1).next_cursor }));
  }
  assert.deepEqual(pages.map((page) => page.instances.length), [10, 10, 5]);
  assert.deepEqual(pages.map((page) => page.total_count), [25, 25, 25]);
  const whole = await api.list({ limit: 25 });
  assert.deepEqual(pages.flatMap((page) => idsOf(page.instances)), idsOf(whole.instances));
  assert.equal(whole.next_cursor, undefined);
});

test('details are found by id, prefix or hash, in any letter case', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const hash = id.slice(-6);

  const spellings = [id, id.toLowerCase(), id.toUpperCase(), id.slice(0, -2), 'odin'];
  for (const text of [...spellings, hash, hash.toUpperCase(), hash.slice(0, 3)]) {
    assert.equal((await api.instance(text)).instance_id, id, text);
  }
});

test('several matches are ambiguous, until a project settles it', async (t) => {
  const { api } = await withDaemon(t);
  const both = [await api.register(), await api.register({ project: 'odin-web' })];
  const reply = await api.get('/v1/instances/odin');

  assertRefused(reply, 'ambiguous');
  assert.equal(reply.body.message, 'Multiple matches found. Specify full ID or project.');
  assert.deepEqual(idsOf(reply.body.matches).sort(), idsOf(both).sort());
  const settled = await api.instance('odin', { project: 'odin-web' });
  assert.equal(settled.instance_id, both[1].instance_id);
});

test('an exact id wins over a longer one that starts with it', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  await api.register({ project: id });
  assert.equal((await api.instance(id)).instance_id, id);
});

test('no match says what was searched for', async (t) => {
  const { api } = await withDaemon(t);
  const reply = await api.get('/v1/instances/nobody');

  assertRefused(reply, 'not_found');
  assertFields(reply.body, { error: 'Instance not found', searched_for: 'nobody' });
});
