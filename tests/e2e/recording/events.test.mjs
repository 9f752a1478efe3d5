// Emitting events, and reading the log back.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { TIMESTAMP, assertFields, seqsOf } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';

/** Appends seqs 2 to 7, each in a millisecond of its own, and resolves to the two ids. */
async function writeHistory(api) {
  const apart = (write) => sleep(3).then(write);
  const { instance_id: odin } = await apart(() => api.register());
  const { instance_id: thor } = await apart(() => api.register({ project: 'thor' }));
  await apart(() => api.emit(odin, 'epic_started', { epic: 'parser' }));
  await apart(() => api.heartbeat(thor));
  await apart(() => api.emit(thor, 'test_failed', { name: 'needle' }));
  await apart(() => api.close(odin));
  return { odin, thor };
}

test('an emitted event comes back as one line of NDJSON', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id } = await api.register();
  const data = { text: 'two\nlines, "quoted" ☃', ratio: 42.5, list: [1, true, { deep: [] }] };
  const { seq } = await api.emit(instance_id, 'epic_started', data);

  const reply = await api.get('/v1/events', { after: seq - 1 });
  assert.match(reply.headers['content-type'], /ndjson/);
  assert.match(reply.text, /^\{"seq":3,"time":"[^\n]+\}\n$/);
  const event = JSON.parse(reply.text);
  assert.match(event.time, TIMESTAMP);
  assertFields(event, { type: 'epic_started', instance_id, data });
  assertFields(await api.instance(instance_id), { last_heartbeat: event.time });
});

test('queries select by position, time, instance, project, type and text', async (t) => {
  const { api } = await withDaemon(t);
  const { odin } = await writeHistory(api);
  const timeOf = Object.fromEntries((await api.events()).map(({ seq, time }) => [seq, time]));

  const cases = {
    'everything': [{}, [1, 2, 3, 4, 5, 6, 7]],
    'after and before exclude': [{ after: 2, before: 5 }, [3, 4]],
    'since includes, until excludes': [{ since: timeOf[3], until: timeOf[6] }, [3, 4, 5]],
    'an instance': [{ instance_id: odin }, [2, 4, 7]],
    'an instance, backwards': [{ instance_id: odin, order: 'desc', before: 7 }, [4, 2]],
    'a project': [{ project: 'THOR' }, [3, 5, 6]],
    'types': [{ event_type: 'test_failed,epic_started' }, [4, 6]],
    'all but types': [{ exclude_event_type: 'log_started,instance_registered' }, [4, 5, 6, 7]],
    'text': [{ contains: 'needle' }, [6]],
    'the first two': [{ limit: 2 }, [1, 2]],
    'the last two': [{ limit: 2, order: 'desc' }, [7, 6]],
    'the limit counts matches': [{ project: 'thor', limit: 2 }, [3, 5]],
    'nothing after the end': [{ after: 7 }, []],
  };
  for (const [name, [query, expected]] of Object.entries(cases)) {
    await t.test(name, async () => assert.deepEqual(seqsOf(await api.events(query)), expected));
  }
});

test('a time may be written in many ways', async (t) => {
  const { api } = await withDaemon(t);
  const past = ['90s', '1h30m', '7d', 'yesterday', 'yesterday 14:00', '1700000000', '2020-01-02',
    '2020-01-02 03:04', '2020-01-02T03:04:05+02:00'];
  for (const time of past) {
    assert.deepEqual(seqsOf(await api.events({ since: time })), [1], `since ${time}`);
    assert.deepEqual(seqsOf(await api.events({ until: time })), [], `until ${time}`);
  }
});

test('a time without a zone is in the zone of tz', async (t) => {
  const { api } = await withDaemon(t);
  const [{ time }] = await api.events();
  const since = new Date(Date.parse(time) + 3_600_000).toISOString().slice(0, 16);

  assert.deepEqual(seqsOf(await api.events({ since })), []);
  assert.deepEqual(seqsOf(await api.events({ since, tz: 'Asia/Tokyo' })), [1]);
});

test('a long log streams whole, without gaps, and is the same after a restart', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const writeMany = async () => {
    for (let i = 0; i < 40; i++) await api.emit(id, 'note', { filler: 'x'.repeat(1000) });
  };
  await Promise.all(Array.from({ length: 30 }, writeMany));

  const events = await api.events();
  const times = events.map((event) => event.time);
  assert.deepEqual(seqsOf(events), Array.from({ length: 1202 }, (_, i) => i + 1));
  assert.deepEqual(times, [...times].sort());
  assert.deepEqual(seqsOf(await api.events({ order: 'desc' })), seqsOf(events).reverse());

  const { text } = await api.get('/v1/events');
  await daemon.stop();
  const restarted = await startDaemon(box);
  assert.ok((await restarted.api.get('/v1/events')).text.startsWith(text));
});
