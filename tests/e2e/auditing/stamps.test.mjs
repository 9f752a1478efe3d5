// An outside authority dates the log, so that a later rewrite shows.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { copyFileSync, cpSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAuthority } from '../support/authority.mjs';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, keyOf, writeMorning } from '../support/history.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { skipWithout } from '../support/skips.mjs';

const options = { skip: skipWithout('faketime') };

async function withStamps(t, { every = '1s', fault } = {}) {
  const box = new Sandbox(t);
  const authority = Object.assign(await startAuthority(box), { fault });
  box.writeConfig(authority.settings(every));
  const daemon = await startDaemon(box);
  const exportTo = async (...flags) => {
    const out = mkdtempSync(join(box.root, 'export-'));
    await cliText(box, ['export', '--out', out, ...flags]);
    return out;
  };
  const verifying = async (out, ca = authority.ca) => ['verify', out, '--key', await keyOf(box), '--stamp-ca', ca];
  const untilStamped = (api) =>
    eventually(async () => assert.ok(existsSync(join(box.home, 'stamps', `${await api.lastSeq()}.json`))));
  return { box, authority, daemon, api: daemon.api, exportTo, verifying, untilStamped };
}

const healthOfStamps = async (api) => (await api.get('/v1/health')).body.components.find(({ key }) => key === 'stamps');

test("OpenSSL accepts an export's stamps, and only hashes were sent", options, async (t) => {
  const { box, api, authority, exportTo, verifying, untilStamped } = await withStamps(t);
  await untilStamped(api);
  await writeMorning(api);
  await untilStamped(api);
  const asked = authority.requests.length;
  await sleep(2500);
  assert.equal(authority.requests.length, asked, 'nothing has happened, so nothing is stamped');

  const out = await exportTo();
  const [line] = readFileSync(join(out, 'README.txt'), 'utf8').match(/openssl ts -verify.*/);
  assert.match((await box.run('sh', ['-c', line], { cwd: out, env: { AUTHORITY: authority.ca } })).stdout, /Verification: OK/);
  assert.equal((await box.run('python3', ['check.py', await keyOf(box)], { cwd: out })).code, 0);
  assertFields((await cliJson(box, await verifying(out))).stamped, { stamps: asked + 1, authorities: ['/CN=Stamps'], late: false });
  assert.match(await cliText(box, await verifying(out)), /fixed by 20.* longest that any waited for its stamp was \d+s \(seq \d+\)/);
  assert.ok(authority.requests.at(-1).includes(createHash('sha256').update(readFileSync(join(out, 'head'))).digest()));
  assert.ok(authority.requests.every(({ length }) => length < 72));
  assertFields(await healthOfStamps(api), { state: 'healthy' });
});

test('a stamp from another authority, of another head or of another log is refused', options, async (t) => {
  const { box, api, exportTo, verifying, untilStamped } = await withStamps(t);
  await untilStamped(api);
  const [earlier, out] = [await exportTo(), await exportTo()];
  assertFailed(await cli(box, await verifying(out, (await startAuthority(box, 'Other')).ca)), /not from an authority that was given/);
  assertFailed(await cli(box, await verifying(out, join(out, 'head'))), /no certificate/);

  const tampered = async (change, complaint) => {
    const copy = mkdtempSync(join(box.root, 'copy-'));
    cpSync(out, copy, { recursive: true });
    change((name) => join(copy, name));
    assertFailed(await cli(box, await verifying(copy)), complaint);
  };
  await tampered((at) => copyFileSync(join(earlier, 'head.tsr'), at('head.tsr')), /head\.tsr: The stamp is not of this head/);
  await tampered((at) => rmSync(at('head.tsr')), /no time stamp/);
  await tampered((at) => writeFileSync(at('head.tsr'), 'nonsense'), /not a time stamp/);
  await tampered((at) => writeFileSync(at('stamps/1.proof'), '\n'), /history was rewritten/);
  await tampered((at) => copyFileSync(at('head.tsr'), at('stamps/1.tsr')), /1\.head: The stamp is not of this head/);
});

test('a log that was written again has only late stamps', options, async (t) => {
  const { box, daemon, api, authority, exportTo, verifying, untilStamped } = await withStamps(t);
  await writeMorning(api);
  await untilStamped(api);
  await daemon.stop();
  // The owner keeps the stamps and writes another morning, though by the authority's clock it is tomorrow.
  for (const name of ['log', 'head-mark', 'snapshots', 'index']) rmSync(join(box.home, name), { recursive: true, force: true });
  box.writeConfig('');
  const forger = await startDaemon(box);
  await writeMorning(forger.api);
  await forger.stop();
  authority.offset = '+1d';
  box.writeConfig(authority.settings('1s'));
  await startDaemon(box);

  assert.ok((await cliJson(box, ['export', '--out', join(box.root, 'first')])).unfit_stamps > 0);
  const out = await exportTo();
  const { stamped } = await cliJson(box, await verifying(out));
  assert.ok(stamped.late && stamped.longest_wait_seconds >= 86_400, JSON.stringify(stamped));
  assert.match(await cliText(box, await verifying(out)), /was 24h .* LATE/);
  assert.match(await cliText(box, ['audit', '--from', ...(await verifying(out)).slice(1)]), /got their time stamp late/);
});

test('stamps outlast an erasure and a restore', options, async (t) => {
  const { box, daemon, api, authority, exportTo, verifying, untilStamped } = await withStamps(t);
  const { timeOf } = await writeMorning(api);
  await untilStamped(api);
  await cliText(box, ['erase', '--contains', 'Login page', '--yes']);
  const backup = join(box.root, 'backup');
  await cliText(box, ['backup', backup]);
  await daemon.stop();
  rmSync(box.home, { recursive: true });
  assert.equal((await box.run(rollcalld, ['restore', backup])).code, 0);
  authority.offset = '+1d';
  await startDaemon(box);
  const out = await exportTo('--since', timeOf[3], '--until', timeOf[9]);
  const { erased, stamped } = await cliJson(box, await verifying(out));
  assert.equal(erased, 1);
  assertFields(stamped, { late: false });
  assert.ok(Date.parse(stamped.fixed_by) < Date.now());
});

test('an absent authority holds up no write, shows in health, and is tried again', options, async (t) => {
  const { box, daemon, api, authority, untilStamped } = await withStamps(t, { fault: 'hang' });
  await eventually(() => assert.equal(authority.requests.length, 1));
  await writeMorning(api);
  assertFields(await healthOfStamps(api), { reason: 'not_checked' });
  const out = join(box.root, 'out');
  assert.match(await cliText(box, ['export', '--out', out]), /It has no time stamp\. The authority did not answer \(timeout\)/);
  assert.ok(!readdirSync(out).includes('head.tsr'));
  await cliText(box, ['verify', out, '--key', await keyOf(box)]);
  assertFields((await api.get('/v1/health')).body, { state: 'degraded', reason: 'stamp_failed' });

  for (const [fault, complaint] of [['refuse', /status 503/], ['repeat', /no stamp of what was sent/]]) {
    authority.fault = fault;
    assert.match((await cliJson(box, ['export', '--out', join(box.root, fault)])).stamp_failure, complaint);
  }
  authority.fault = undefined;
  await untilStamped(api);
  await eventually(async () => assertFields(await healthOfStamps(api), { state: 'healthy' }));
  await daemon.stop();
});
