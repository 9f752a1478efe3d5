// Who may use the TCP port: tokens, Host and Origin.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { TOOL_PREFIX } from '../support/bridge.mjs';
import { assertAppendsNothing, assertRefused } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';

const REGISTRATION = { project: 'odin', instance_type: 'PS' };

const register = (api, headers) =>
  api.request('POST', '/v1/instances', { body: REGISTRATION, headers });

test('only the probes answer without a token', async (t) => {
  const { anonymous } = (await withDaemon(t)).daemon;
  for (const path of ['/livez', '/readyz']) {
    assert.equal((await anonymous.get(path)).status, 200, path);
  }
  for (const path of ['/v1/instances', '/v1/instances/odin', '/v1/events', '/openapi.json']) {
    assertRefused(await anonymous.get(path), 'unauthorized');
  }
  assert.equal((await anonymous.post('/mcp', {})).status, 401);
});

test('a missing or wrong token writes nothing', async (t) => {
  const { api, daemon } = await withDaemon(t);
  const { anonymous, token } = daemon;
  const wrong = ['Bearer', `Bearer ${token}0`, `Bearer ${token.slice(0, -1)}`, `Basic ${token}`];
  await assertAppendsNothing(api, async () => {
    assertRefused(await register(anonymous), 'unauthorized');
    for (const authorization of wrong) {
      assertRefused(await register(anonymous, { authorization }), 'unauthorized');
    }
  });
});

test('the read token reads, and is forbidden to write', async (t) => {
  const { api, daemon } = await withDaemon(t);
  const { reader } = daemon;
  const { instance_id: id } = await api.register();

  assert.equal((await reader.list()).total_count, 1);
  assert.equal((await reader.instance(id)).instance_id, id);
  assert.deepEqual(await reader.events(), await api.events());
  await assertAppendsNothing(api, async () => {
    assertRefused(await register(reader), 'forbidden');
    assertRefused(await reader.post('/v1/reports', {}), 'forbidden');
    for (const route of ['heartbeat', 'close']) {
      assertRefused(await reader.post(`/v1/instances/${id}/${route}`), 'forbidden');
    }
    const note = { event_type: 'note' };
    assertRefused(await reader.post(`/v1/instances/${id}/events`, note), 'forbidden');
  });
});

test('the read token cannot write through MCP either', async (t) => {
  const { api, daemon } = await withDaemon(t);
  const params = { name: `${TOOL_PREFIX}register_instance`, arguments: REGISTRATION };
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  await assertAppendsNothing(api, async () => {
    assert.match((await daemon.reader.post('/mcp', call)).text, /forbidden/);
  });
});

test('a foreign Host or Origin is forbidden, even with the token', async (t) => {
  const { api } = await withDaemon(t);
  const names = ['other.invalid', 'localhost.other.invalid', '127.0.0.1.other.invalid:80'];
  await assertAppendsNothing(api, async () => {
    for (const name of names) {
      assertRefused(await register(api, { host: name }), 'forbidden', 'Host');
      assertRefused(await register(api, { origin: `http://${name}` }), 'forbidden', 'Origin');
    }
    assertRefused(await register(api, { origin: 'null' }), 'forbidden', 'Origin');
  });
});

test('loopback names pass with any port, so that a tunnel works', async (t) => {
  const { api } = await withDaemon(t);
  for (const host of ['localhost', 'LOCALHOST:9000', '127.0.0.1:9000', '[::1]:9000']) {
    assert.equal((await register(api, { host, origin: `http://${host}` })).status, 201, host);
  }
});

test('the home and the tokens are private, and no token is logged', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const modeOf = (name) => statSync(join(box.home, name)).mode & 0o777;

  assert.deepEqual(['.', 'token', 'read-token'].map(modeOf), [0o700, 0o600, 0o600]);
  assert.notEqual(daemon.token, daemon.readToken);
  await daemon.stop();
  for (const token of [daemon.token, daemon.readToken]) {
    assert.ok(!daemon.child.stderr.includes(token));
  }
});
