// Wakes that go to a webhook, or to a command from config.toml.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, assertRefused } from '../support/checks.mjs';
import { isRunning } from '../support/child.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { isArchive, rollcall, rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { numberIn } from '../support/tmux.mjs';
import { PHRASE, envelope, hookedAgent, startReceiver, takeMessages } from '../support/wakes.mjs';
import { tryWake, wake, wakeSandbox, webhook, withWakes } from '../support/wakes.mjs';

const PATIENT = 'wake.timeout = "60s"\n';
// The resolver takes this for 127.0.0.1, and rollcall for a host that is not on loopback.
const NAMED_HOST = '127.1';

async function addressed(api, address) {
  return (await api.register({ address })).instance_id;
}

async function failures(api) {
  return (await api.events({ event_type: 'wake_failed' })).map(({ data }) => data.reason);
}

async function selfSigned(box, name, subjects) {
  const [key, cert] = ['key', 'pem'].map((ending) => join(box.home, `${name}.${ending}`));
  const { code, stderr } = await box.run('openssl', [
    ...['req', '-x509', '-newkey', 'ed25519', '-nodes', '-subj', `/CN=${name}`],
    ...['-addext', `subjectAltName=${subjects}`, '-keyout', key, '-out', cert],
  ]);
  assert.equal(code, 0, stderr);
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

test('a webhook gets its own wakes as JSON, once each, whatever the agent is doing', async (t) => {
  const { box, api } = await withWakes(t, PATIENT);
  const [own, other] = [await startReceiver(box), await startReceiver(box)];
  const id = await addressed(api, webhook(`${own.url}wake?for=me`));
  await addressed(api, webhook(other.url));
  await api.heartbeat(id, { state: 'waiting' });

  const { body: reply } = await tryWake(api, id, { request_id: 'once' });
  assertFields(reply, { delivery: 'immediate', reason: undefined });
  assert.deepEqual((await tryWake(api, id, { request_id: 'once' })).body, reply);
  const body = { instance_id: id, seq: reply.seq, state: 'waiting', message: 'Merge it' };
  assertFields(own.requests[0], { method: 'POST', url: '/wake?for=me', body });
  assertFields(own.requests[0].headers, { 'content-type': 'application/json' });

  const messages = ['a', 'b', 'c', 'd', 'e', 'f'];
  await Promise.all(messages.map((message) => wake(api, id, { message })));
  await wake(api, id, { policy: 'next_turn' });
  assert.deepEqual(own.requests.slice(1).map(({ body }) => body.message).sort(), messages);
  assert.equal(other.connections, 0);
});

test('a webhook is called directly and as written, and only its status is awaited', async (t) => {
  const box = wakeSandbox(t, PATIENT);
  const proxy = await startReceiver(box);
  const endless = await startReceiver(box, (reply) => reply.writeHead(202).write('and so on'));
  const { api } = await startDaemon(box, [], { env: { http_proxy: proxy.url } });
  const id = await addressed(api, webhook(`${endless.url}a/../b?c=%7e#d`));
  assert.equal(await wake(api, id), 'immediate');
  assertFields(endless.requests[0], { url: '/a/../b?c=%7e' });
  const headers = ['connection', 'content-length', 'content-type', 'host', 'user-agent'];
  assert.deepEqual(Object.keys(endless.requests[0].headers).sort(), headers);
  assert.equal(proxy.connections, 0);
});

test('a webhook that fails or redirects is recorded, and the message waits', async (t) => {
  const { box, api } = await withWakes(t, PATIENT);
  const elsewhere = await startReceiver(box);
  const cases = [
    ['http_error', (reply) => reply.writeHead(500).end()],
    ['redirected', (reply) => reply.writeHead(307, { location: elsewhere.url }).end()],
    ['connection_lost', (reply) => reply.destroy()],
    ['http_error', (reply) => reply.socket.end('This is not HTTP at all')],
  ];
  for (const [reason, answer] of cases) {
    const id = await addressed(api, webhook((await startReceiver(box, answer)).url));
    assert.equal(await wake(api, id), reason);
    assert.deepEqual(await takeMessages(api, id), ['Merge it']);
  }
  assert.equal(elsewhere.connections, 0);
  const id = await addressed(api, webhook(elsewhere.url));
  elsewhere.close();
  assert.equal(await wake(api, id), 'unreachable');
  assert.deepEqual(await failures(api), [...cases.map(([reason]) => reason), 'unreachable']);
});

test('a webhook that hangs holds up neither writes nor the wakes of others', async (t) => {
  const { box, api } = await withWakes(t, PATIENT);
  const hanging = await startReceiver(box, () => {});
  const stuck = await addressed(api, webhook(hanging.url));
  const waiting = Array.from({ length: 16 }, () => wake(api, stuck));
  await eventually(() => assert.equal(hanging.requests.length, 16));
  assert.equal(await wake(api, stuck), 'too_many_wakes');

  const healthy = await addressed(api, webhook((await startReceiver(box)).url));
  assert.equal(await wake(api, healthy), 'immediate');
  assert.deepEqual(await failures(api), []);
  hanging.close();
  assert.deepEqual(new Set(await Promise.all(waiting)), new Set(['connection_lost']));
});

test('a webhook that hangs runs into the timeout, and lets the daemon stop cleanly', async (t) => {
  const { box, daemon, api } = await withWakes(t, 'wake.timeout = "1s"');
  const hanging = await startReceiver(box, () => {});
  const id = await addressed(api, webhook(hanging.url));
  assert.equal(await wake(api, id), 'timeout');
  assert.deepEqual(await failures(api), ['timeout']);

  const last = tryWake(api, id).catch(() => {});
  await eventually(() => assert.equal(hanging.connections, 2));
  await Promise.all([daemon.stop(), last]);
  const { api: later } = await startDaemon(box);
  assertFields((await later.events({ event_type: 'log_started' }))[1].data, { clean: true });
  assert.deepEqual(await takeMessages(later, id), ['Merge it', 'Merge it']);
});

test('a host that is not allowed is refused, with no connection to it', async (t) => {
  const { box, api } = await withWakes(t);
  const receiver = await startReceiver(box);
  const url = `https://${NAMED_HOST}:${receiver.port}/`;
  const fields = { project: 'odin', instance_type: 'PS', address: webhook(url) };
  assertRefused(await api.post('/v1/instances', fields), 'invalid_argument', 'wake.allowed_hosts');

  // The hook reads the new settings; the daemon goes by those that it started with.
  for (const toml of ['', `wake.allowed_hosts = ["${NAMED_HOST}"]`]) {
    box.writeConfig(toml);
    const { pid } = box.spawn('sleep', ['600']);
    const { id, stderr } = await hookedAgent(box, api, pid, envelope('webhookUrl', url));
    assert.match(stderr, /^[^\n]*cannot be woken[^\n]*\n$/);
    assertFields((await tryWake(api, id)).body, { code: 'no_address' });
  }
  assert.equal(receiver.connections, 0);
});

test('TLS is verified, by issuer and by name', async (t) => {
  const box = wakeSandbox(t, `${PATIENT}wake.allowed_hosts = ["${NAMED_HOST}"]
    wake.ca_file = "ours.pem"`);
  const ours = await selfSigned(box, 'ours', `DNS:${NAMED_HOST},IP:127.0.0.1`);
  const strangers = await selfSigned(box, 'strangers', `DNS:${NAMED_HOST},IP:127.0.0.1`);
  const trusted = await startReceiver(box, undefined, ours);
  const untrusted = await startReceiver(box, undefined, strangers);
  const daemon = await startDaemon(box);
  const outcome = async (api, url) => wake(api, await addressed(api, webhook(url)));

  assert.equal(await outcome(daemon.api, `https://${NAMED_HOST}:${trusted.port}/`), 'immediate');
  assert.equal(await outcome(daemon.api, trusted.url), 'immediate');
  assert.equal(await outcome(daemon.api, `https://localhost:${trusted.port}/`), 'tls_failed');
  assert.equal(await outcome(daemon.api, untrusted.url), 'tls_failed');
  await daemon.stop();
  box.writeConfig(PATIENT);
  assert.equal(await outcome((await startDaemon(box)).api, trusted.url), 'tls_failed');
  assert.deepEqual([trusted.requests.length, untrusted.requests.length], [2, 0]);
});

test("SSL_CERT_FILE names the system's certificates, which wake.ca_file replaces", async (t) => {
  const box = wakeSandbox(t, PATIENT);
  const receiver = await startReceiver(box, undefined, await selfSigned(box, 'ours', 'IP:127.0.0.1'));
  const plain = await startReceiver(box);
  await selfSigned(box, 'other', 'IP:127.0.0.1');
  for (const [setting, url, outcome] of [
    ['', receiver.url, 'immediate'],
    ['', plain.url.replace('http:', 'https:'), 'tls_failed'],
    ['wake.ca_file = "other.pem"', receiver.url, 'tls_failed'],
    ['wake.ca_file = "missing.pem"', receiver.url, 'tls_failed'],
  ]) {
    box.writeConfig(PATIENT + setting);
    const env = { SSL_CERT_FILE: join(box.home, 'ours.pem') };
    const { api, stop } = await startDaemon(box, [], { env });
    assert.equal(await wake(api, await addressed(api, webhook(url))), outcome, setting);
    await stop();
  }
});

test('the client, which starts for every hook, does not load libcurl', async (t) => {
  const real = (program) => (isArchive ? program.replace(/bin(?=\/\w+$)/, 'libexec') : program);
  const loads = async (program) => (await new Sandbox(t).run('ldd', [real(program)])).stdout;
  assert.match(await loads(rollcalld), /libcurl/);
  assert.doesNotMatch(await loads(rollcall), /libcurl/);
});

test('a configured command gets the address on its input, and never the message', async (t) => {
  const toml = `${PATIENT}wake.adapters = [
    {name = "editor", command = ["sh", "-c", "cat >notice; env >variables"]},
    {name = "bell", command = ["true"], needs_idle = false}]`;
  const { box, api } = await withWakes(t, toml, { SOME_API_KEY: 'private' });
  const folder = join(box.root, 'a $(touch made) b');
  const { pid } = box.spawn('sh', ['-c', 'read line', '-', `--user-data-dir=${folder}`]);
  const env = { ...envelope('userDataDir', folder, 'editor'), ROLLCALL_APP_NAME: 'Code' };
  const agent = await hookedAgent(box, api, pid, env);

  const { body: reply } = await tryWake(api, agent.id);
  assertFields(reply, { delivery: 'immediate' });
  assert.deepEqual(JSON.parse(readFileSync(join(box.cwd, 'notice'))), {
    ...{ instance_id: agent.id, seq: reply.seq, state: 'idle', phrase: PHRASE, pid },
    address: { type: 'userDataDir', value: folder, adapter: 'editor', app_name: 'Code' },
  });
  assert.doesNotMatch(readFileSync(join(box.cwd, 'variables'), 'utf8'), /private/);
  assert.ok(!existsSync(join(box.cwd, 'made')));

  await api.heartbeat(agent.id, { state: 'waiting' });
  assert.equal(await wake(api, agent.id), 'not_idle');
  await api.heartbeat(agent.id, { address: { type: 'pid', value: pid, adapter: 'bell' } });
  assert.equal(await wake(api, agent.id), 'immediate');
});

test('a command that fails, is missing or hangs is recorded, and not left running', async (t) => {
  const { box, api } = await withWakes(t, `wake.timeout = "2s"
    wake.adapters = [
      {name = "command_failed", needs_idle = false, command = ["false"]},
      {name = "command_missing", needs_idle = false, command = ["./no-such-program"]},
      {name = "timeout", needs_idle = false, command = ["sh", "-c", "echo $$ >pid; exec sleep 60"]},
    ]`);
  const reasons = ['command_failed', 'command_missing', 'timeout'];
  for (const adapter of reasons) {
    const id = await addressed(api, { type: 'tmuxSession', value: 'work', adapter });
    assert.equal(await wake(api, id), adapter);
  }
  assert.deepEqual(await failures(api), reasons);
  assert.ok(!isRunning(await numberIn(join(box.cwd, 'pid'))));
});
