// A conversation and a timeline, as the daemon serves them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { apart, range } from '../support/history.mjs';

async function get(api, id, view, query = {}) {
  const { status, body, text } = await api.get(`/v1/instances/${id}/${view}`, query);
  assert.equal(status, 200, text);
  return body;
}

test("a timeline's phases are those that the daemon gives for each moment", async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '1s']);
  const { instance_id: id } = await api.register();
  const types = ['prompt_submitted', 'input_requested', 'note', 'tool_started', 'turn_ended'];
  for (const type of [...types, 'tool_finished']) await apart(() => api.emit(id, type));
  const [push, read] = [{ tool: 'Bash', command: 'git push' }, { tool: 'Read' }];
  await apart(() => api.emit(id, 'tool_started', push));
  await apart(() => api.emit(id, 'input_requested', push));
  await apart(() => api.emit(id, 'tool_started', read));
  await apart(() => api.emit(id, 'tool_finished', read));
  await apart(() => api.emit(id, 'tool_finished', { ...push, ok: false, denied: true }));
  await apart(() => api.heartbeat(id, { state: 'waiting' }));
  await eventually(async () => assert.equal((await api.instance(id)).status, 'stale'));
  await apart(() => api.emit(id, 'turn_ended', { observed: true }));
  await apart(() => api.heartbeat(id));
  await apart(() => api.close(id));
  await apart(() => api.post('/v1/resume', { instance_id_hint: id }));
  assert.ok((await api.events()).some(({ type }) => type === 'instance_resumed'));

  const hooked = await startAgent(box);
  const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'one' };
  await apart(() => hooked.hook('UserPromptSubmit', { prompt: 'Build it' }));
  for (const name of ['PreToolUse', 'Stop', 'PostToolUse']) {
    await apart(() => hooked.hook(name, call));
  }
  await apart(() => hooked.hook('SessionEnd', { reason: 'prompt_input_exit' }));
  await apart(() => hooked.hook('PostToolUse', { ...call, tool_use_id: 'late' }));
  assert.equal((await api.events()).at(-1).type, 'tool_finished');

  for (const instance_id of [id, hooked.id]) {
    const { spans, whole } = await get(api, instance_id, 'timeline');
    assert.ok(whole);
    for (const { seq, time, type } of await api.events({ instance_id })) {
      const { shown_as } = await api.instance(instance_id, { as_of: time });
      assert.equal(spans.findLast(({ start }) => start <= time).phase, shown_as, `${seq} ${type}`);
      const later = await get(api, instance_id, 'timeline', { since: time });
      assert.equal(later.spans.findLast(({ start }) => start <= time).phase, shown_as);
    }
  }
});

test('a timeline of a window has its marks, and the news as of a moment', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  for (const turn of range(1, 4)) {
    await apart(() => api.emit(id, 'prompt_submitted', { prompt: `Step ${turn}` }));
    await apart(() => api.emit(id, 'turn_ended'));
  }
  const prompts = await api.events({ event_type: 'prompt_submitted' });
  const since = prompts[2].time;
  const timeline = await get(api, id, 'timeline', { since, news_as_of: since });
  assert.deepEqual(timeline.spans.map(({ phase }) => phase), ['idle', 'working', 'idle', 'working', 'idle']);
  assert.deepEqual(timeline.marks, prompts.slice(2).map(({ time }) => ({ kind: 'prompt', time })));
  assert.deepEqual([timeline.news, timeline.whole], [prompts[2], false]);
  const before = await get(api, id, 'timeline', { until: prompts[1].time });
  assert.deepEqual(before.spans.map(({ phase }) => phase), ['active', 'working', 'idle']);
});

test('long work is cut into pages, and then only what changes is given', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  await api.emit(id, 'prompt_submitted', { prompt: 'Build it' });
  await api.emit(id, 'tool_started', { tool: 'Bash', command: 'make', call_id: 'one' });
  const padding = 'some words '.repeat(5000);
  for (const n of range(1, 90)) await api.emit(id, 'note', { n, padding });

  const one = await get(api, id, 'conversation');
  assert.deepEqual([one.first, one.has_more], [{ passage: 0, step: 0 }, true]);
  const two = await get(api, id, 'conversation', { cursor: one.cursor });
  assert.deepEqual([two.first, two.has_more], [{ passage: 1, step: one.passages[1].steps.length }, false]);
  const notes = [...one.passages[1].steps.slice(1), ...two.passages[0].steps];
  assert.deepEqual(notes.map(({ event }) => event.data.n), range(1, 90));

  const same = await get(api, id, 'conversation', { cursor: two.cursor });
  assert.deepEqual([same.first, same.passages], [undefined, []]);
  await api.emit(id, 'tool_finished', { call_id: 'one', ok: false });
  const { first, passages } = await get(api, id, 'conversation', { cursor: same.cursor });
  const [{ event, outcome, places }] = passages[0].steps;
  assert.deepEqual(first, { passage: 1, step: 0 });
  assert.deepEqual([event.data.command, outcome, places.length], ['make', 'failed', 2]);

  const refused = await api.get(`/v1/instances/${id}/conversation`, { cursor: 'nonsense' });
  assert.deepEqual([refused.status, refused.body.field], [400, 'cursor']);
});
