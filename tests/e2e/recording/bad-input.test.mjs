// Bad input gets an error that names the field, appends nothing, and leaves the daemon serving.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAppendsNothing, assertRefused } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

const KiB = 1024;
const PAST_A_LIMIT = ['invalid_argument', 'too_large'];
const REGISTRATION = { project: 'odin', instance_type: 'PS' };

const nested = (depth) => '{"a":'.repeat(depth) + '1' + '}'.repeat(depth);
const brief = (value) => JSON.stringify(value)?.slice(0, 40) ?? 'missing';

function refuses(t, api, name, send, codes, field) {
  return t.test(name, () =>
    assertAppendsNothing(api, async () => assertRefused(await send(), codes, field)),
  );
}

/** Tries each value of each field in an otherwise valid request. */
async function refusesValues(t, api, send, valuesByField, codes = 'invalid_argument') {
  for (const [field, values] of Object.entries(valuesByField)) {
    for (const value of values) {
      const name = `${field} ${brief(value)}`;
      await refuses(t, api, name, () => send({ [field]: value }), codes, field);
    }
  }
}

test('a body that is not one JSON object', async (t) => {
  const { api } = await withDaemon(t);
  const bodies = {
    'cut short': '{"project":"odin",',
    'a form': 'project=odin&instance_type=PS',
    'an array': '[]',
    'a number': '42',
    'trailing text': `${JSON.stringify(REGISTRATION)} more`,
    'not UTF-8': Buffer.from('{"project":"\xff","instance_type":"PS"}', 'latin1'),
  };
  for (const [name, body] of Object.entries(bodies)) {
    await refuses(t, api, name, () => api.post('/v1/instances', body), 'invalid_argument');
  }
  const repeated = () => api.post('/v1/instances', '{"project":"a","project":"b"}');
  await refuses(t, api, 'a repeated field', repeated, 'invalid_argument', 'project');
});

test('register', async (t) => {
  const { api } = await withDaemon(t);
  const send = (fields) => api.post('/v1/instances', { ...REGISTRATION, ...fields });
  await refusesValues(t, api, send, {
    project: [undefined, null, '', '   ', ['odin'], { name: 'odin' }],
    instance_type: [undefined, 'XX', 7],
    initial_context: ['prose', [1]],
    tags: [7, [{}]],
    process: [{ pid: 'mine' }, { pid: -1 }],
    address: [{ type: 'pigeon', value: 'loft' }],
    colour: ['red'],
  });
  const tooLong = { project: ['p'.repeat(65)], request_id: ['r'.repeat(129)] };
  await refusesValues(t, api, send, tooLong, PAST_A_LIMIT);
  const orphan = () => send({ parent_id: 'odin-PS-000000' });
  await refuses(t, api, 'an unknown parent', orphan, ['not_found', 'invalid_argument']);
});

test('heartbeat', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const send = (fields) => api.post(`/v1/instances/${id}/heartbeat`, fields);
  await refusesValues(t, api, send, {
    context_percent: [101, -1, 1e300, 'half', 'NaN', true, [42]],
    current_epic: [{}],
    state: ['asleep'],
    request_id: ['heartbeats-take-none'],
  });
  await refusesValues(t, api, send, { current_epic: ['e'.repeat(257)] }, PAST_A_LIMIT);
});

test('emit', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const path = `/v1/instances/${id}/events`;
  const send = (fields) => api.post(path, { event_type: 'note', ...fields });
  const reserved = ['instance_closed', 'checkpoint_created', 'wake_up', 'log_started'];
  await refusesValues(t, api, send, {
    event_type: [undefined, '', 'Upper', '1st', 'a-b', 'a'.repeat(65), ...reserved],
    event_data: ['prose', [1], 7],
  });
  await refusesValues(t, api, send, { event_data: [{ a: 'x'.repeat(64 * KiB) }] }, PAST_A_LIMIT);

  const huge = () => api.post(path, '{"event_type":"note"}'.padEnd(1024 * KiB + 1));
  await refuses(t, api, 'a body over 1 MiB', huge, 'too_large');
  for (const depth of [65, 100_000]) {
    const deep = () => api.post(path, `{"event_type":"note","event_data":${nested(depth - 1)}}`);
    await refuses(t, api, `nesting ${depth}`, deep, PAST_A_LIMIT);
  }
  const hidden = () => send({ event_data: nested(100) });
  await refuses(t, api, 'nesting 100 inside a string', hidden, PAST_A_LIMIT);
});

test('what is just within the limits is accepted, and can be read back', async (t) => {
  const { api } = await withDaemon(t);
  const longest = { project: 'p'.repeat(64), request_id: 'r'.repeat(128) };
  const { instance_id: id } = await api.register(longest);
  await api.heartbeat(id, { current_epic: 'e'.repeat(256) });
  await api.heartbeat(id, '{}'.padEnd(1024 * KiB));
  await api.emit(id, 'a'.repeat(64), { a: 'x'.repeat(64 * KiB - '{"a":""}'.length) });
  await api.emit(id, 'deep', JSON.parse(nested(63)));
  assert.equal((await api.events({ instance_id: id })).length, 5);
});

test('queries', async (t) => {
  const { api } = await withDaemon(t);
  await refusesValues(t, api, (query) => api.get('/v1/instances', query), {
    status: ['asleep'],
    active_only: ['perhaps'],
    limit: [-1, 'many'],
    cursor: ['made-up'],
    colour: ['red'],
  });
  await refusesValues(t, api, (query) => api.get('/v1/events', query), {
    since: ['03/04/2026', 'soon', '2026-02-30'],
    after: [-1, 'x'],
    order: ['sideways'],
  });
  const onMars = () => api.get('/v1/events', { since: 'today', tz: 'Mars/Olympus' });
  await refuses(t, api, 'an unknown zone', onMars, 'invalid_argument', 'tz');
  const twice = () => api.get('/v1/instances?project=a&project=b');
  await refuses(t, api, 'a repeated parameter', twice, 'invalid_argument', 'project');
  const badEscape = () => api.get('/v1/instances?project=%zz');
  await refuses(t, api, 'a broken escape', badEscape, 'invalid_argument');
  const notUtf8 = () => api.get('/v1/instances/%ff');
  await refuses(t, api, 'an id that is not UTF-8', notUtf8, ['invalid_argument', 'not_found']);
});

test('writes to the wrong instance', async (t) => {
  const { api } = await withDaemon(t);
  const { instance_id: open } = await api.register();
  const { instance_id: closed } = await api.register();
  await api.close(closed);

  const bodies = { heartbeat: {}, events: { event_type: 'note' }, close: {} };
  for (const [route, body] of Object.entries(bodies)) {
    const to = (id) => () => api.post(`/v1/instances/${id}/${route}`, body);
    await refuses(t, api, `${route}, unknown`, to('thor-PS-000000'), 'not_found');
    await refuses(t, api, `${route}, by prefix`, to(open.slice(0, -1)), 'not_found');
    if (route === 'close') continue;
    await refuses(t, api, `${route}, closed`, to(closed), 'instance_closed');
  }
});

test('the wrong route or method', async (t) => {
  const { api } = await withDaemon(t);
  await refuses(t, api, 'route', () => api.get('/v1/nothing'), 'not_found');
  await refuses(t, api, 'method', () => api.request('DELETE', '/v1/events'), 'method_not_allowed');
});
