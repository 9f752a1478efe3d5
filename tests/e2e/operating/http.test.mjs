// HTTP/1.1 as real clients speak it, and as broken ones do.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertAppendsNothing } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { openWire } from '../support/wire.mjs';

const REGISTER = 'POST /v1/instances';
const BODY = JSON.stringify({ project: 'odin', instance_type: 'PS' });
const LENGTH = `Content-Length: ${BODY.length}`;

const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;

async function withWire(t) {
  const { box, daemon, api } = await withDaemon(t);
  return { api, wire: await openWire(box, daemon) };
}

test('a body is JSON whatever its Content-Type', async (t) => {
  const { api } = await withDaemon(t);
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  assert.equal((await api.request('POST', '/v1/instances', { body: BODY, headers })).status, 201);
});

test('a POST with neither body nor length has the body {}', async (t) => {
  const { api, wire } = await withWire(t);
  wire.sendHead(`POST /v1/instances/${(await api.register()).instance_id}/heartbeat`);
  assert.deepEqual(await wire.statuses(1), [200]);
});

test('Expect: 100-continue is answered before the body is sent', async (t) => {
  const { wire } = await withWire(t);
  wire.sendHead(REGISTER, LENGTH, 'Expect: 100-continue');
  assert.deepEqual(await wire.statuses(1), [100]);
  wire.send(BODY);
  assert.deepEqual(await wire.statuses(2), [100, 201]);
});

test('a body announced as too large is refused without being asked for', async (t) => {
  const { wire } = await withWire(t);
  wire.sendHead(REGISTER, 'Content-Length: 2000000', 'Expect: 100-continue');
  assert.deepEqual(await wire.statuses(1), [413]);
});

test('a chunked body is read', async (t) => {
  const { wire } = await withWire(t);
  wire.sendHead(REGISTER, 'Transfer-Encoding: chunked');
  for (const part of [BODY.slice(0, 5), BODY.slice(5), '']) wire.send(chunk(part));
  assert.deepEqual(await wire.statuses(1), [201]);
});

test('a chunked body has the same limit', async (t) => {
  const { api, wire } = await withWire(t);
  await assertAppendsNothing(api, async () => {
    wire.sendHead(REGISTER, 'Transfer-Encoding: chunked');
    wire.send(chunk(BODY) + chunk(' '.repeat(64 * 1024)).repeat(16) + chunk(''));
    assert.deepEqual(await wire.statuses(1), [413]);
  });
});

test('pipelined requests are answered in order', async (t) => {
  const { wire } = await withWire(t);
  wire.socket.cork();
  wire.sendHead('GET /v1/instances/odin');
  wire.sendHead(REGISTER, LENGTH);
  wire.send(BODY);
  wire.sendHead('GET /v1/events');
  wire.sendHead('GET /v1/instances?limit=many');
  wire.sendHead('GET /v1/instances/odin');
  wire.socket.uncork();
  assert.deepEqual(await wire.statuses(5), [404, 201, 200, 400, 200]);
});

test('what is not HTTP gets 400', async (t) => {
  const { wire } = await withWire(t);
  wire.send('hello, is anybody there?\r\n\r\n');
  assert.deepEqual(await wire.statuses(1), [400]);
});

test('half-sent requests append nothing and hold nobody up', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const inHead = await openWire(box, daemon);
  const inBody = await openWire(box, daemon);
  inHead.send(`${REGISTER} HTTP/1.1\r\nHost: local`);
  // What did arrive is a valid registration, which makes acting on it tempting.
  inBody.sendHead(REGISTER, `Content-Length: ${BODY.length + 1}`);
  inBody.send(BODY);

  assert.equal((await api.register()).seq, 2);
  await assertAppendsNothing(api, async () => {
    for (const { socket } of [inHead, inBody]) {
      socket.end();
      await eventually(() => assert.ok(socket.closed, 'the daemon kept the connection'));
    }
  });
});

test('a target in absolute form is served, and its host is the one that counts', async (t) => {
  const { wire } = await withWire(t);
  wire.sendHead('GET HTTP://localhost:1/v1/instances?limit=1');
  wire.sendHead('GET http://example.invalid/v1/instances');
  assert.deepEqual(await wire.statuses(2), [200, 403]);
});
