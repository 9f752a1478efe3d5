// Starting and stopping the daemon, by hand and through the command line.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { ageless, assertFields, idsOf, typesOf } from '../support/checks.mjs';
import { REGISTER, cli, cliJson, cliText } from '../support/cli.mjs';
import { connect, startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { openTail } from '../support/tail.mjs';
import { openWire } from '../support/wire.mjs';

const assertNoDaemon = (box) => eventually(() => assert.deepEqual(box.daemonPids(), []));

test('a second daemon on one home gives up, and leaves the first alone', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const { code, stderr } = await box.run(rollcalld, []);

  assert.ok(code > 0);
  assert.ok(stderr.includes(String(daemon.child.pid)), stderr);
  assert.equal(box.read('lock'), String(daemon.child.pid));
  assert.equal(box.read('endpoint'), daemon.endpoint);
  assertFields(await daemon.socket.register(), { seq: 2 });
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} stops the daemon cleanly, and the next one carries on`, async (t) => {
    const { box, daemon, api } = await withDaemon(t);
    await api.register();
    const before = await api.list();
    await openWire(box, daemon); // An idle connection must not delay the stop.
    await daemon.stop(signal);
    assert.equal(daemon.child.stdout, '');

    const next = await startDaemon(box);
    const history = ['log_started', 'instance_registered', 'log_stopped', 'log_started'];
    assert.deepEqual(typesOf(await next.api.events()), history);
    assert.deepEqual(ageless(await next.api.list()), ageless(before));
    assertFields(next, { token: daemon.token, readToken: daemon.readToken });
  });
}

test('the lock is freed only once the database is closed', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id } = await api.register();
  // A reply that nobody reads keeps its hold on the log to the very end.
  await openTail(box, daemon, { after: 0 });
  for (let i = 0; i < 20; i++) await api.emit(instance_id, 'note', { text: 'so on '.repeat(10_000) });

  const files = `/proc/${daemon.child.pid}/fd`;
  const successor = box.run('flock', [join(box.home, 'lock'), 'ls', '-l', files, box.home]);
  await daemon.stop();
  const { stdout } = await successor;
  assert.match(stdout, /head-mark/);
  assert.doesNotMatch(stdout, /\/log\//);
});

test('a home too long for a socket address works', async (t) => {
  const box = new Sandbox(t);
  box.home = join(box.root, 'long-'.repeat(40));
  const { instance_id } = await cliJson(box, [...REGISTER, '--home', box.home]);

  assert.deepEqual(idsOf((await connect(box).api.list()).instances), [instance_id]);
  await cliText(box, ['stop', '--home', box.home]);
  await assertNoDaemon(box);
});

test("a command starts the daemon, without the caller's secrets", async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['ls'], { env: { ANTHROPIC_API_KEY: 'dummy' } });

  const pid = Number(box.read('lock'));
  assert.deepEqual(box.daemonPids(), [pid]);
  assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), /ANTHROPIC_API_KEY/);
});

test('a command starts the daemon again after a crash', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id } = await api.register();
  await daemon.kill();
  assert.deepEqual(idsOf((await cliJson(box, ['ls'])).instances), [instance_id]);
});

test('a command says why the daemon would not start', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('stale_aftr = "1s"');
  const { code, stderr } = await cli(box, ['ls']);
  assert.equal(code, 1);
  assert.match(stderr, /stale_aftr/);
});

test('twenty racing clients get one daemon', async (t) => {
  const box = new Sandbox(t);
  const replies = await Promise.all(Array.from({ length: 20 }, () => cliJson(box, REGISTER)));

  await eventually(() => assert.deepEqual(box.daemonPids(), [Number(box.read('lock'))]));
  const { api } = connect(box);
  assert.deepEqual(idsOf((await api.list()).instances).sort(), idsOf(replies).sort());
  assert.equal((await api.events({ event_type: 'log_started' })).length, 1);
});

test('start and stop may be repeated', async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['start']);
  const pids = box.daemonPids();
  await cliText(box, ['start']);
  assert.equal(pids.length, 1);
  assert.deepEqual(box.daemonPids(), pids);

  await cliText(box, ['stop']);
  await cliText(box, ['stop']);
  await assertNoDaemon(box);
});

test('stop suspends the automatic start, until start', async (t) => {
  const { box } = await withDaemon(t);
  await cliText(box, ['stop']);

  const { code, stderr } = await cli(box, ['ls']);
  assert.equal(code, 1);
  assert.match(stderr, /rollcall start/);
  await assertNoDaemon(box);
  await cliText(box, ['start']);
  assertFields(await cliJson(box, ['ls']), { total_count: 0 });
});

test('a launch by hand also ends the suspension', async (t) => {
  const { box } = await withDaemon(t);
  await cliText(box, ['stop']);
  await (await startDaemon(box)).stop();
  assertFields(await cliJson(box, ['ls']), { total_count: 0 });
});

test('restart keeps the flags, the port and the tokens', async (t) => {
  const { box, daemon, api } = await withDaemon(t, ['--host-name', 'asgard']);
  const { endpoint, token, readToken } = daemon;

  // Twice, since the second restart has only what the first one passed on.
  for (let round = 0; round < 2; round++) {
    const pid = box.read('lock');
    await cliText(box, ['restart']);
    assert.notEqual(box.read('lock'), pid);
    assertFields(connect(box), { endpoint, token, readToken });
    assertFields(await api.register(), { host: 'asgard' });
  }
});

test('a restart that was interrupted does not keep the daemon away', async (t) => {
  const { box, daemon } = await withDaemon(t);
  await daemon.stop();
  writeFileSync(join(box.home, 'stopped'), `restarting ${daemon.child.pid}`);
  await cliText(box, REGISTER);
});
