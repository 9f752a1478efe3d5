// An export proves its window complete, and no tampering passes.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, idsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { apart, assertFailed, keyOf, originOf, saveHead } from '../support/history.mjs';
import { writeMorning } from '../support/history.mjs';
import { Sandbox } from '../support/sandbox.mjs';

/** Exports seqs 4 to 8, linked to a head of size 1. */
async function withExport(t) {
  const { box, daemon, api } = await withDaemon(t);
  const head = await saveHead(box);
  const morning = await writeMorning(api);
  const window = { since: morning.timeOf[4], until: morning.timeOf[9] };
  const dir = join(box.root, 'audit');
  const bounds = ['--since', window.since, '--until', window.until];
  await cliText(box, ['export', ...bounds, '--head', head, '--out', dir]);
  const key = await keyOf(box);

  /** Verifies a copy, in which each named file has gone through its function. */
  function verifyEdited(edits, withKey = key) {
    const copy = mkdtempSync(join(box.root, 'edited-'));
    cpSync(dir, copy, { recursive: true });
    for (const [name, edit] of Object.entries(edits)) {
      writeFileSync(join(copy, name), edit(readFileSync(join(copy, name), 'latin1')), 'latin1');
    }
    return cli(box, ['verify', copy, '--key', withKey]);
  }
  return { box, daemon, api, ...morning, window, dir, key, head, verifyEdited };
}

const inLines = (edit) => ({
  'events.ndjson': (text) => edit(text.split(/(?<=\n)/)).join(''),
});
const inProof = (fields) => ({
  'proof.json': (text) => `${JSON.stringify({ ...JSON.parse(text), ...fields }, null, 1)}\n`,
});

test('an export is verified and queried elsewhere, with no daemon', async (t) => {
  const { api, odin, window, dir, key, head } = await withExport(t);
  const { text } = await api.get('/v1/events', window);
  assert.equal(readFileSync(join(dir, 'events.ndjson'), 'utf8'), text);

  const auditor = new Sandbox(t);
  assertFields(await cliJson(auditor, ['verify', dir, '--key', key, '--head', head]),
    { verified: true, sealed: true, first_seq: 4, last_seq: 8, extends_size: 1, ...window });
  assert.match(await cliText(auditor, ['verify', dir, '--key', key]), /rewrite .* not excluded/);
  assert.equal(await cliText(auditor, ['log', '--from', dir, '--json']), text);
  const activity = await cliJson(auditor, ['activity', '--from', dir, '--project', 'odin']);
  assert.deepEqual(idsOf(activity.instances), [odin]);
  const { body: live } = await api.get('/v1/activity', { ...window, project: 'odin' });
  assert.deepEqual(activity, { ...live, instances: live.instances.map(({ host, ...rest }) => rest) });
  assert.deepEqual(auditor.daemonPids(), []);
  assert.equal(existsSync(auditor.home), false);
});

test("an export's activity keeps the latest of too many instances, as the daemon's does", async (t) => {
  const { box, api } = await withDaemon(t);
  const ids = [];
  while (ids.length < 1001) ids.push((await api.register()).instance_id);
  const dir = join(box.root, 'audit');
  await cliText(box, ['export', '--since', '1h', '--out', dir]);
  const activity = await cliJson(box, ['activity', '--from', dir]);
  assert.equal(activity.truncated, true);
  assert.deepEqual(idsOf(activity.instances), ids.slice(-500).reverse());
  const { body: live } = await api.get('/v1/activity');
  assert.deepEqual(activity, { ...live, instances: live.instances.map(({ host, ...rest }) => rest) });
});

test('verify names each tampering', async (t) => {
  const { api, timeOf, verifyEdited } = await withExport(t);
  const stored = (await api.get('/v1/events')).text.split('\n');
  const shifted = (seq, ms) => new Date(Date.parse(timeOf[seq]) + ms).toISOString();
  assert.equal((await verifyEdited({ ...inLines((all) => all), ...inProof({}) })).code, 0);

  const withoutLast = inLines((all) => all.slice(0, -1));
  const cases = {
    'a changed byte':
      [{ 'events.ndjson': (text) => text.replace('npm test', 'npm best') }, /seq 8/],
    'the first line dropped': [inLines((all) => all.slice(1)), /seq 4/],
    'a middle line dropped': [inLines((all) => all.filter((_, i) => i !== 2)), /seq 6/],
    'the last line dropped': [withoutLast, /seq 8/],
    'every line dropped': [inLines(() => []), /seq 4/],
    'the last line dropped, and the proof made to fit': [
      { ...withoutLast, ...inProof({ last_seq: 7, line_after: stored[7] }) }, /seq 8.*missing/],
    'a line repeated': [inLines((all) => [all[0], ...all]), /seq 5/],
    'a real line added': [inLines((all) => [...all, `${stored[8]}\n`]), /seq 9.*added/],
    'a line moved': [inLines(([a, b, c, ...rest]) => [a, c, b, ...rest]), /seq 5/],
    'line ends converted': [{ 'events.ndjson': (text) => text.replaceAll('\n', '\r\n') }, /CRLF/],
    'an earlier start': [inProof({ since: shifted(4, -1) }), /bounds/],
    'a later end': [inProof({ until: shifted(9, 1) }), /bounds/],
    'no start': [inProof({ since: undefined }), /bounds/],
    'a wider window without its seal': [inProof({ seal: 'none', until: timeOf[10] }), /seq 9/],
    'no registrations': [inProof({ registrations: undefined }), /lacks the registration/],
  };
  for (const [name, [edits, reason]] of Object.entries(cases)) {
    await t.test(name, async () => assertFailed(await verifyEdited(edits), reason));
  }
});

test('a flipped bit anywhere in any file fails', async (t) => {
  const { dir, verifyEdited } = await withExport(t);
  const places = 20;
  for (const name of ['events.ndjson', 'head', 'proof.json', 'fingerprints']) {
    const last = readFileSync(join(dir, name)).length - 1;
    for (let place = 0; place < places; place++) {
      const at = Math.round((last * place) / (places - 1));
      const flip = (text) =>
        text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1);
      assert.equal((await verifyEdited({ [name]: flip })).code, 1, `${name}, byte ${at}`);
    }
  }
});

test('an export signed by another key fails, even under our origin', async (t) => {
  const { key, verifyEdited } = await withExport(t);
  const { box: other } = await withDaemon(t);
  const otherKey = await keyOf(other);
  assertFailed(await verifyEdited({}, otherKey), /but the key is that of/);
  const otherHead = readFileSync(await saveHead(other), 'latin1');
  const head = () => otherHead.replaceAll(originOf(otherKey), originOf(key));
  assertFailed(await verifyEdited({ head }), /not signed by this key/);
});

test('a log rewritten with the real key fails against an earlier head', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const shared = await saveHead(box);
  await daemon.stop();
  const forger = new Sandbox(t);
  cpSync(box.home, forger.home, { recursive: true });

  await (await startDaemon(box)).api.emit(id, 'command_logged', { command: 'rm -r data' });
  const [key, honest] = [await keyOf(box), await saveHead(box, 'honest.head')];
  const forged = await startDaemon(forger);
  assertFailed(await cli(forger, ['verify', '--head', honest]), /history was cut/);
  await forged.api.emit(id, 'command_logged', { command: 'ls data' });
  assertFailed(await cli(forger, ['verify', '--head', honest]), /seq 5.*changed/);
  assertFailed(await cli(forger, ['export', '--head', honest, '--out', 'linked']), /rewritten/);

  const verify = (dir, ...flags) => cli(forger, ['verify', dir, '--key', key, ...flags]);
  await cliText(forger, ['export', '--out', 'whole']);
  assert.equal((await verify('whole')).code, 0);
  assertFailed(await verify('whole', '--head', honest), /seq 5.*changed/);
  await cliText(forger, ['export', '--since', 'now', '--head', shared, '--out', 'late']);
  assert.equal((await verify('late', '--head', shared)).code, 0);
  assertFailed(await verify('late', '--head', honest), /does not link/);
});

test('verify lists the times when the daemon was away', async (t) => {
  const { box, daemon } = await withDaemon(t);
  await daemon.stop();
  await (await startDaemon(box)).kill();
  await startDaemon(box);
  await cliText(box, ['export', '--out', 'audit']);
  for (const args of [['verify'], ['verify', 'audit', '--key', await keyOf(box)]]) {
    assert.match(await cliText(box, args), /seq 2 .*stopped\n.*seq 3 .*\n.*seq 4 .*no clean stop/);
  }
});

test('a window in which the daemon was away is not called gapless', async (t) => {
  const { box, daemon } = await withDaemon(t);
  await daemon.stop();
  const now = () => new Date().toISOString();
  const window = ['--since', await apart(now), '--until', await apart(now)];
  await startDaemon(box);
  await cliText(box, ['export', ...window, '--out', 'audit']);
  const verdict = await cliText(box, ['verify', 'audit', '--key', await keyOf(box)]);
  assert.match(verdict, /log_stopped|log_started/);
});

test('heads and keys are read as editors save them', async (t) => {
  const { box, dir, key, head } = await withExport(t);
  const savings = {
    'CRLF': (text) => text.replaceAll('\n', '\r\n'),
    'a byte-order mark': (text) => `\ufeff${text}`,
    'no final newline': (text) => text.trimEnd(),
  };
  const [headFile, keyFile] = [join(box.root, 'edited.head'), join(box.root, 'edited.key')];
  for (const [name, save] of Object.entries(savings)) {
    writeFileSync(headFile, save(readFileSync(head, 'utf8')));
    writeFileSync(keyFile, save(`${key}\n`));
    await cliText(box, ['export', '--head', headFile, '--out', name]);
    for (const args of [[dir, '--key', keyFile], [name, '--key', save(`${key}\n`)], []]) {
      const verdict = await cliJson(box, ['verify', ...args, '--head', headFile]);
      assert.equal(verdict.extends_size, 1, name);
    }
  }
});
