// How the daemon reaches NATS, and that it reaches for nothing unless told to.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { eventually } from '../support/eventually.mjs';
import { Host, startFleet } from '../support/fleet.mjs';
import { assertFailed } from '../support/history.mjs';
import { newAuthority } from '../support/nats-credentials.mjs';
import { startNats } from '../support/nats.mjs';
import { repository, rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

/** Starts a host with these keys under [fleet]. */
function startHost(t, name, url, fleet = {}) {
  const lines = Object.entries(fleet).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  const host = new Host(t, name, url, { config: `[fleet]\n${lines.join('')}` });
  if (url.startsWith('tls:')) forgiveRaceInLibnats(host.box);
  return host.start();
}

// A real fault of Debian 12's libnats, whose own thread reads a TLS connection without the lock
// that writers hold. docs/fleet.md tells users. Some of its stacks end inside OpenSSL.
function forgiveRaceInLibnats(box) {
  const races = 'race:natsThread_Create\nrace:libssl.so\nrace:OSSL_PARAM_set_octet_string\n';
  const file = join(box.root, 'tsan.supp'); // The sanitizer reads only the last that is named.
  writeFileSync(file, readFileSync(join(repository, 'tests/tsan.supp')) + races);
  box.env.TSAN_OPTIONS = `${box.env.TSAN_OPTIONS ?? ''} suppressions='${file}'`;
}

async function assertShutOut(host, reason) {
  await eventually(async () => assert.match((await host.row()).problem_detail, reason));
  assertFields(await host.row(), { status: 'not_shipping', shipped_size: 0 });
  await host.api.register();
}

/** A self-signed certificate for `localhost`. */
async function newCertificate(box, name) {
  const [cert, key] = ['pem', 'key'].map((ending) => join(box.root, `${name}.${ending}`));
  const { code, stderr } = await box.run('openssl', [
    'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2',
    '-subj', `/CN=${name}`, '-addext', 'subjectAltName=DNS:localhost', '-out', cert, '-keyout', key,
  ]);
  assert.equal(code, 0, stderr);
  return { cert, key };
}

/** The far ports of a daemon's internet sockets, other than those on its own port. */
function outwardPorts({ child: { pid }, address }) {
  const linkOf = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return ''; // Closed meanwhile.
    }
  };
  const open = readdirSync(`/proc/${pid}/fd`).map(linkOf);
  const portOf = (end) => parseInt(end.split(':')[1], 16);
  return readdirSync(`/proc/${pid}/net`)
    .filter((table) => /^(tcp|udp)6?$/.test(table))
    .flatMap((table) => readFileSync(`/proc/${pid}/net/${table}`, 'utf8').split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => open.includes(`socket:[${row[9]}]`) && portOf(row[1]) !== address.port)
    .map((row) => portOf(row[2]));
}

test('without --nats a daemon has no outward connection, though it once had', async (t) => {
  const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch'], { config: '[fleet]\n' });
  await ash.untilLevelWith(birch);
  assert.deepEqual(outwardPorts(ash.daemon), [nats.port, nats.port]);
  await ash.daemon.stop();
  const shipped = await ash.stream(nats).messages();

  await ash.start(['--host-name', 'ash', '--stale-after', '1s']);
  await ash.api.register();
  const seen = [];
  await eventually(async () => {
    seen.push(...outwardPorts(ash.daemon));
    assertFields(await ash.row('birch'), { status: 'silent' });
  });
  assert.deepEqual(seen, []);
  assertFields(await ash.row(), { status: 'local' });
  await ash.daemon.stop();
  assert.deepEqual(await ash.stream(nats).messages(), shipped);
});

test('TLS checks the server\'s certificate and name, and shows the client\'s', async (t) => {
  const box = new Sandbox(t);
  const [server, client] = [await newCertificate(box, 'server'), await newCertificate(box, 'client')];
  const nats = await startNats(box, `tls {
    cert_file: "${server.cert}", key_file: "${server.key}", ca_file: "${client.cert}"
    verify: true, timeout: 20
  }`);
  const url = `tls://localhost:${nats.port}`;
  const identity = { cert_file: client.cert, key_file: client.key };
  const fleet = { ca_file: server.cert, ...identity };
  const ash = await startHost(t, 'ash', url, fleet);
  await (await startHost(t, 'birch', url, fleet)).untilLevelWith(ash);

  await assertShutOut(await startHost(t, 'no-ca', url, identity), /fleet\.ca_file/);
  await assertShutOut(await startHost(t, 'wrong-name', `tls://127.0.0.1:${nats.port}`, fleet), /name in the/);
  await assertShutOut(await startHost(t, 'no-cert', url, { ca_file: server.cert }), /cannot connect/);
});

test('a tls:// URL never falls back to plain text', async (t) => {
  const { nats } = await startFleet(t, []);
  await assertShutOut(await startHost(t, 'ash', `tls://localhost:${nats.port}`), /cannot connect/);
});

test('a credentials file lets a host in, and no other does', async (t) => {
  const box = new Sandbox(t);
  const { settings, credentials } = newAuthority();
  const nats = await startNats(box, settings);
  const [ours, foreign] = ['ours', 'foreign'].map((name) => join(box.root, `${name}.creds`));
  writeFileSync(ours, credentials);
  writeFileSync(foreign, newAuthority().credentials);

  const ash = await startHost(t, 'ash', nats.url, { credentials_file: ours });
  await (await startHost(t, 'birch', nats.url, { credentials_file: ours })).untilLevelWith(ash);
  await assertShutOut(await startHost(t, 'elm', nats.url, { credentials_file: foreign }), /credentials_file/);
  await assertShutOut(await startHost(t, 'oak', nats.url), /credentials_file/);
});

test('a password in the URL works, and is never shown', async (t) => {
  const nats = await startNats(new Sandbox(t), 'authorization { user: fleet, password: hunter2 }');
  const urlWith = (password) => nats.url.replace('//', `//fleet:${password}@`);
  await (await startHost(t, 'ash', urlWith('hunter2'))).untilShipped();
  const elm = await startHost(t, 'elm', urlWith('hunter3'));
  await assertShutOut(elm, /cannot connect/);
  const shown = [(await elm.api.get('/v1/hosts')).text, (await elm.api.get('/v1/events')).text];
  assert.doesNotMatch(shown.join() + elm.daemon.child.stderr, /hunter/);
});

test('a password may be percent-encoded', async (t) => {
  const nats = await startNats(new Sandbox(t), 'authorization { user: fleet, password: "a@b/c,d" }');
  await (await startHost(t, 'ash', nats.url.replace('//', '//fleet:a%40b%2Fc%2Cd@'))).untilShipped();
});

test('an account that wants a limit on every stream is named', async (t) => {
  const account = 'jetstream { max_bytes_required: true }, users: [{user: fleet, password: x}]';
  const nats = await startNats(new Sandbox(t), `accounts { strict { ${account} } }`);
  await assertShutOut(await startHost(t, 'ash', nats.url.replace('//', '//fleet:x@')), /max_bytes_required/);
});

test('settings that cannot work are named', async (t) => {
  const { nats } = await startFleet(t, []);
  await assertShutOut(await startHost(t, 'ash', nats.url, { replicas: 3 }), /fleet\.replicas/);

  const box = new Sandbox(t);
  for (const [url, setting, reason] of [
    [nats.url.replace('nats:', 'http:'), '', /nats:\/\/ or tls:\/\//],
    [nats.url, 'replicas = 9', /replicas/],
    [nats.url, 'credentials_file = "missing"', /credentials_file/],
    [nats.url, 'ca_file = "missing"', /ca_file/],
    [nats.url, 'key_file = "alone"', /cert_file/],
  ]) {
    box.writeConfig(`[fleet]\n${setting}\n`);
    assertFailed(await box.run(rollcalld, ['--home', box.home, '--nats', url]), reason);
  }
});
