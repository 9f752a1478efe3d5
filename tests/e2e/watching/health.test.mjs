// /v1/health, `rollcall status` and `rollcall doctor` tell one story, whatever goes wrong.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { wrongClock } from '../support/clock.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { contentsOf } from '../support/history.mjs';
import { startNats } from '../support/nats.mjs';
import { rollcall, rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { noSmallDisk, withSmallDisk } from '../support/small-disk.mjs';

const verdicts = ({ state, reason, components }) =>
  [[state, reason], ...components.map((one) => [one.key, one.mode, one.state, one.reason])];
const componentOf = (report, key) => report.components.find((one) => one.key === key);

/** Waits for the verdict, and resolves to the doctor's report. Without `api` the daemon is away. */
async function assertViewsAgree(box, api, state, reason) {
  return eventually(async () => {
    const runs = await Promise.all(['status', 'doctor'].map((name) => cli(box, [name, '--json'])));
    const [status, doctor] = runs.map(({ stdout }) => JSON.parse(stdout));
    assertFields(status, { schema_version: 1, state, reason });
    assert.deepEqual(verdicts(doctor), verdicts(status));
    if (api) assert.deepEqual(verdicts((await api.get('/v1/health')).body), verdicts(status));
    assert.deepEqual(runs.map(({ code }) => code), state === 'healthy' ? [0, 0] : [1, 1]);
    return doctor;
  });
}

async function findingOf(box, check) {
  const { findings } = JSON.parse((await cli(box, ['doctor', '--json'])).stdout);
  return findings.find((finding) => finding.check === check);
}

test('a new daemon is healthy at once, and what is off degrades nothing', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const { body } = await daemon.reader.get('/v1/health');
  assertFields(body, { state: 'healthy', reason: 'ok' });
  assert.equal(body.components.length, 13);
  for (const one of body.components.filter(({ mode }) => mode === 'enabled')) {
    assertFields(one, { state: 'healthy', provenance: 'observed' });
  }
  for (const key of ['fleet', 'stamps', 'swarm']) assert.equal(componentOf(body, key).mode, 'disabled');
  assert.equal((await daemon.anonymous.get('/v1/health')).status, 401);
  await assertViewsAgree(box, daemon.reader, 'healthy', 'ok');
  assert.match(await cliText(box, ['status']), /^rollcall is healthy\n[^]*^fleet +disabled$/m);
});

test('a full disk', { skip: noSmallDisk }, async (t) => {
  const { box, api, filler } = await withSmallDisk(t);
  assert.throws(() => writeFileSync(filler, Buffer.alloc(25 << 20)), { code: 'ENOSPC' });
  // A small write may still fit in the log's last block.
  const register = () => api.post('/v1/instances', { project: 'a', instance_type: 'PS' });
  await eventually(async () => assert.equal((await register()).status, 503));
  assert.match((await assertViewsAgree(box, api, 'unavailable', 'disk_full')).fix, /Free some/);
  assert.deepEqual([(await api.get('/livez')).status, (await api.get('/readyz')).status], [200, 503]);
  rmSync(filler);
  await assertViewsAgree(box, api, 'healthy', 'ok');
});

test('a dead NATS', async (t) => {
  const box = new Sandbox(t);
  const nats = await startNats(box);
  const { api } = await startDaemon(box, ['--nats', nats.url, '--host-name', 'east']);
  await assertViewsAgree(box, api, 'healthy', 'ok');
  await nats.kill();
  await api.register();
  await assertViewsAgree(box, api, 'degraded', 'nats_unreachable');
  assert.equal((await api.get('/readyz')).status, 200);
  await nats.start();
  await assertViewsAgree(box, api, 'healthy', 'ok');
});

test('a clock behind the log', async (t) => {
  const box = new Sandbox(t);
  const { env } = wrongClock(box, '+2h');
  await (await startDaemon(box, [], { env })).kill();
  await assertViewsAgree(box, (await startDaemon(box)).api, 'degraded', 'clock_behind');
});

test('a writer that hangs leaves a stale probe, not a healthy one', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  // Opening a pipe that nobody reads blocks, as a hung disk would.
  await eventually(() => execFileSync('mkfifo', [join(box.home, 'head-mark.new')]));
  api.register().catch(() => {});
  const report = await assertViewsAgree(box, api, 'unknown', 'probe_stale');
  assertFields(componentOf(report, 'log'), { state: 'unknown', provenance: 'stale' });
  await daemon.kill();
});

test('a daemon that is frozen, then down; and neither command changes a file', async (t) => {
  const { box, daemon } = await withDaemon(t);
  daemon.child.process.kill('SIGSTOP');
  await assertViewsAgree(box, null, 'unavailable', 'daemon_unresponsive');
  await daemon.kill();
  const before = contentsOf(box.root);
  const report = await assertViewsAgree(box, null, 'unavailable', 'daemon_down');
  assertFields(componentOf(report, 'log'), { state: 'unknown', provenance: 'not_checked' });
  assert.deepEqual(contentsOf(box.root), before);
  assert.deepEqual(box.daemonPids(), []);
});

test('token files that others can read, or that have changed', async (t) => {
  const { box, api } = await withDaemon(t);
  chmodSync(box.home, 0o755);
  chmodSync(join(box.home, 'token'), 0o644);
  await assertViewsAgree(box, api, 'degraded', 'tokens_exposed');
  execFileSync('sh', ['-c', (await findingOf(box, 'permissions')).fix]);
  await assertViewsAgree(box, api, 'healthy', 'ok');
  rmSync(join(box.home, 'read-token'));
  await assertViewsAgree(box, api, 'degraded', 'tokens_changed');
});

test('doctor makes no home, and names a bad setting and the start that it stopped', async (t) => {
  const box = new Sandbox(t);
  assert.match((await cli(box, ['doctor'])).stdout, /rollcall start/);
  assert.ok(!existsSync(box.home));
  box.writeConfig('stale_afterr = "5m"\n');
  await cli(box, ['start']);
  for (const check of ['config', 'last_start']) {
    const { severity, message, fix } = await findingOf(box, check);
    assert.ok(severity === 'problem' && message.includes('stale_afterr') && fix, message);
  }
});

test('doctor says what hooks leave out once config.toml breaks under a daemon', async (t) => {
  const { box } = await withDaemon(t);
  box.writeConfig('record_prompts = \n');
  const { code, stdout } = await cli(box, ['doctor']);
  assert.equal(code, 1);
  assert.match(stdout, /config +problem .*config\.toml.*\n.*hooks leave out prompts/);
});

test('what permissions bar is not taken for damage', async (t) => {
  const { box, daemon } = await withDaemon(t);
  await daemon.stop();
  const withoutPrivilege = ['setpriv', '--bounding-set=-all', '--inh-caps=-all'];
  const run = (...words) => {
    const [program, ...args] = process.getuid() === 0 ? [...withoutPrivilege, ...words] : words;
    return box.run(program, args);
  };
  for (const name of ['log', 'log/CURRENT', 'signing-key']) {
    const path = join(box.home, name);
    chmodSync(path, 0);
    for (const words of [[rollcall, 'doctor'], [rollcall, 'start'], [rollcalld, 'repair']]) {
      const { code, stdout, stderr } = await run(...words);
      assert.equal(code, 1);
      assert.ok((stdout + stderr).includes(`no permission to use ${path}`), stdout + stderr);
    }
    chmodSync(path, 0o700);
  }
});

test('doctor tells a harness that is set up from one that is not, or only in part', async (t) => {
  const box = new Sandbox(t);
  mkdirSync(join(box.userHome, '.claude'));
  assertFields(await findingOf(box, 'claude'), { severity: 'advice', fix: 'rollcall setup claude' });
  await cliText(box, ['setup', 'claude']);
  assertFields(await findingOf(box, 'claude'), { severity: 'ok' });
  const file = join(box.userHome, '.claude/settings.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('--home ', '--home /old'));
  assert.match((await findingOf(box, 'claude')).message, /in part/);
});

test('a later daemon is version skew, and its new values show as unknown', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('');
  const components = [{ key: 'gpu', mode: 'enabled', state: 'warm', reason: 'new' }];
  const later = { version: '99.0.0', state: 'glowing', reason: 'new', components };
  const server = createServer((_, reply) => reply.end(JSON.stringify(later)));
  server.listen(join(box.home, 'socket'));
  box.defer(() => server.close());
  const { code, stdout } = await cli(box, ['status']);
  assert.equal(code, 1);
  assert.match(stdout, /^rollcall is unknown \(unknown\)\n[^]*^gpu +unknown +unknown$/m);
  assertFields(await findingOf(box, 'version'), { severity: 'problem', fix: 'rollcall restart' });
});
