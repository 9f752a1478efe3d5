// What harnesses and models need of the MCP server, beyond what the official clients check.
import assert from 'node:assert/strict';
import test from 'node:test';
import { MODERN_META, initializeParams, startBridge } from '../support/bridge.mjs';
import { assertFields, idsOf, typesOf } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

const PAGE_CHARACTERS = 10_000;

async function withBridge(t) {
  const world = await withDaemon(t);
  return { ...world, bridge: startBridge(world.box, ['--no-presence']) };
}

test('initialize agrees on each revision that has a handshake, without a session', async (t) => {
  const { api } = await withDaemon(t);
  const known = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];
  for (const asked of [...known, '2026-07-28', '1999-01-01']) {
    const params = initializeParams(asked);
    const request = { jsonrpc: '2.0', id: 0, method: 'initialize', params };
    const { body, headers } = await api.post('/mcp', request);
    assert.equal(body.result.protocolVersion, known.includes(asked) ? asked : known.at(-1));
    assert.equal(headers['mcp-session-id'], undefined);
  }
});

test('over HTTP a notification gets 202, broken JSON 400, and GET 405', async (t) => {
  const { api } = await withDaemon(t);
  const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };
  assertFields(await api.post('/mcp', notification), { status: 202, text: '' });
  const broken = await api.post('/mcp', '{"jsonrpc":');
  assert.deepEqual([broken.status, broken.body.error.code], [400, -32700]);
  assertFields(await api.get('/mcp'), { status: 405 });
});

test('the bridge answers bad messages with errors, and carries on', async (t) => {
  const { bridge } = await withBridge(t);
  bridge.sendLine('not JSON');
  bridge.send({ method: 'notifications/unheard-of' });

  const errorOf = async (method, params) => (await bridge.request(method, params)).error.code;
  assert.equal(await errorOf('dance'), -32601);
  assert.equal(await errorOf('tools/call', { name: 'dance' }), -32602);
  assert.equal(await errorOf('resources/read', { uri: 'rollcall://nothing' }), -32002);
  for (const id of [0, 'text']) assert.deepEqual((await bridge.request('ping', {}, id)).result, {});
  const unaddressed = bridge.messages.filter((message) => !('id' in message));
  assert.deepEqual(unaddressed.map((message) => message.error.code), [-32700]);
});

test('tools are described in the plain form that every harness accepts', async (t) => {
  const { bridge } = await withBridge(t);
  const { result } = await bridge.request('tools/list', { _meta: MODERN_META });
  assert.equal(result.resultType, 'complete');
  assert.ok(result.tools.length > 0);

  for (const { name, description, inputSchema, annotations } of result.tools) {
    assert.match(name, /^mcp_meta_[a-z_]{1,32}$/);
    assert.match(description, /\w/, name);
    assert.doesNotMatch(JSON.stringify(inputSchema), /"(\$ref|oneOf|anyOf|allOf)"|"type":\[/, name);
    // Codex runs a tool unattended only if it is marked as harmless.
    assert.ok(annotations.readOnlyHint || annotations.destructiveHint === false, name);
    assert.equal(annotations.openWorldHint, false, name);
  }
  assert.deepEqual((await bridge.request('prompts/list')).result.prompts, []);
});

test("Gemini's own argument is ignored, and any other unknown one is refused", async (t) => {
  const { bridge } = await withBridge(t);
  assertFields(await bridge.tool('list_instances', { wait_for_previous: true }), { instances: [] });
  const refused = await bridge.tryTool('list_instances', { colour: 'red' });
  assert.equal(refused.isError, true);
  assert.match(refused.content[0].text, /colour/);
});

test('several matches are a normal result', async (t) => {
  const { api, bridge } = await withBridge(t);
  const both = [await api.register(), await api.register()];
  const { matches } = await bridge.tool('get_instance_details', { instance_id: 'odin' });
  assert.deepEqual(idsOf(matches).sort(), idsOf(both).sort());
});

test('events leave out heartbeats unless asked', async (t) => {
  const { api, bridge } = await withBridge(t);
  const { instance_id } = await api.register();
  await api.heartbeat(instance_id);

  const usual = await bridge.tool('query_events', { instance_id });
  assert.deepEqual([typesOf(usual.events), usual.has_more], [['instance_registered'], false]);
  const asked = await bridge.tool('query_events', { event_type: 'instance_heartbeat' });
  assert.deepEqual(typesOf(asked.events), ['instance_heartbeat']);
});

test('a long list comes in small pages that miss nothing', async (t) => {
  const { api, bridge } = await withBridge(t);
  const all = await Promise.all(Array.from({ length: 100 }, () => api.register()));

  const seen = [];
  let cursor;
  do {
    const page = await bridge.tool('list_instances', { limit: 100, cursor });
    assert.ok(JSON.stringify(page).length < PAGE_CHARACTERS);
    seen.push(...page.instances);
    cursor = page.next_cursor;
  } while (cursor && seen.length <= all.length);
  assert.deepEqual(idsOf(seen).sort(), idsOf(all).sort());
});

test('replies stay small even when one event or instance is larger than a page', async (t) => {
  const { api, bridge } = await withBridge(t);
  const large = { text: 'x'.repeat(3 * PAGE_CHARACTERS) };
  const { instance_id } = await api.register({ initial_context: large });
  for (let i = 0; i < 30; i++) await api.emit(instance_id, 'note', { text: 'x'.repeat(1000) });

  const events = await bridge.tool('query_events', { instance_id, order: 'asc' });
  const details = await bridge.tool('get_instance_details', { instance_id });
  assert.ok(events.has_more && events.events.length > 0);
  assert.ok(JSON.stringify(events).length < PAGE_CHARACTERS, 'events');
  assert.ok(JSON.stringify(details).length < PAGE_CHARACTERS, 'details');
});

test('the bridge offers every tool and argument of HTTP, in few bytes', async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = startBridge(box);
  const { instructions } = await bridge.initialize();
  const { tools } = (await bridge.request('tools/list')).result;
  const full = await api.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const outline = ({ name, inputSchema }) =>
    [name, Object.entries(inputSchema.properties).map(([key, one]) => [key, one.type, one.enum])];
  assert.deepEqual(tools.map(outline), full.body.result.tools.map(outline));
  const read = tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  const { length } = JSON.stringify([instructions, read]);
  assert.ok(length < 4500, `a model would read ${length} bytes`);
});
