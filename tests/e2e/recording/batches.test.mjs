// POST /v1/events: many events, all or none.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAppendsNothing, assertRefused, typesOf } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { range } from '../support/history.mjs';
import { Sandbox } from '../support/sandbox.mjs';

test('a batch is appended in order, beside others, and once however often it is sent', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id } = await api.register();
  const batchOf = (name) => ({
    request_id: name,
    events: range(1, 1000).map((n) => ({ instance_id, event_type: n === 7 ? 'epic_completed' : name, event_data: { n } })),
  });
  const replies = await Promise.all(['one', 'two', 'one'].map((name) => api.post('/v1/events', batchOf(name))));
  assert.deepEqual(replies.map(({ status }) => status), [201, 201, 201]);
  const { first_seq, seq } = replies[0].body;
  const stored = await api.events({ after: first_seq - 1, before: seq + 1 });
  assert.deepEqual(stored.map(({ data }) => data.n ?? data.trigger), [...range(1, 7), 'epic_completed', ...range(8, 1000)]);

  await daemon.kill();
  const again = (await startDaemon(box)).api;
  await assertAppendsNothing(again, async () => {
    assert.deepEqual([replies[2].body, (await again.post('/v1/events', batchOf('one'))).body], [{ first_seq, seq }, { first_seq, seq }]);
    assertRefused(await again.post('/v1/events', { ...batchOf('two'), request_id: 'one' }), 'request_conflict');
  });
});

test('one bad event refuses them all, and is named', async (t) => {
  const { daemon, api } = await withDaemon(t);
  const good = { instance_id: (await api.register()).instance_id, event_type: 'note' };
  const closed = await api.close((await api.register()).instance_id);
  await assertAppendsNothing(api, async () => {
    for (const [bad, code] of [
      [{ instance_id: closed.instance_id }, 'instance_closed'],
      [{ instance_id: 'odin' }, 'not_found'],
      [{ event_type: 'log_erased' }, 'invalid_argument'],
      [{ event_type: null }, 'invalid_argument'],
      [{ extra: 1 }, 'invalid_argument'],
      [{ event_data: { text: 'x'.repeat(70_000) } }, 'too_large'],
    ]) {
      const reply = await api.post('/v1/events', { events: [good, good, { ...good, ...bad }] });
      assertRefused(reply, code, 'Item 3');
      assert.equal(reply.body.index, 2);
    }
    for (const events of [undefined, [], Array(1001).fill(good), ['note']]) {
      assertRefused(await api.post('/v1/events', { events }), 'invalid_argument', 'events');
    }
    assertRefused(await daemon.reader.post('/v1/events', { events: [good] }), 'forbidden');
  });
});

test('its events are scrubbed and folded as single ones are', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('record_prompts = false');
  const { api } = await startDaemon(box);
  const { instance_id } = await api.register();
  const events = [
    { instance_id, event_type: 'prompt_submitted', event_data: { prompt: 'Private', chars: 7 } },
    { instance_id: instance_id.toUpperCase(), event_type: 'tool_started', event_data: { command: 'make PASSWORD=hunter2hunter2' } },
  ];
  await api.post('/v1/events', { events });
  const stored = await api.events({ instance_id, after: 2 });
  assert.deepEqual(typesOf(stored), ['prompt_submitted', 'tool_started']);
  assert.deepEqual(stored[0].data, { chars: 7 });
  assert.equal((await api.instance(instance_id)).doing, 'make PASSWORD=[REDACTED]');
});
