// Erasing and withholding keep every proof, and neither can be used to hide an edit.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { parseLines } from '../support/api.mjs';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { assertFailed, keyOf, saveHead, writeMorning } from '../support/history.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';

const BASE64_HASH = /[A-Za-z0-9+/]{43,}=/g; // It may spell anything.
const leafOf = (line) => createHash('sha256').update('\x00').update(line).digest('base64');

async function withMorning(t) {
  const { box, daemon, api } = await withDaemon(t);
  const morning = await writeMorning(api);
  const key = await keyOf(box);
  async function exported(...args) {
    const dir = mkdtempSync(join(box.root, 'export-'));
    await cliText(box, ['export', ...args, '--out', dir]);
    return dir;
  }
  /** `edit` gets `{lines, proof}` of a copy, with each line as an object, and changes them. */
  function verifyEdited(dir, edit) {
    const copy = mkdtempSync(join(box.root, 'edited-'));
    cpSync(dir, copy, { recursive: true });
    const lines = parseLines(readFileSync(join(copy, 'events.ndjson'), 'utf8'));
    const proof = JSON.parse(readFileSync(join(copy, 'proof.json'), 'utf8'));
    edit({ lines, proof });
    writeFileSync(join(copy, 'events.ndjson'), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    writeFileSync(join(copy, 'proof.json'), `${JSON.stringify(proof, null, 1)}\n`);
    return cli(box, ['verify', copy, '--key', key]);
  }
  const erase = (...args) => cliJson(box, ['erase', ...args, '--yes']);
  const verify = (dir, ...args) => cliJson(box, ['verify', dir, '--key', key, ...args]);
  return { box, daemon, api, ...morning, key, exported, verifyEdited, erase, verify };
}

test('heads and exports from before still verify, and verify reports the erasure', async (t) => {
  const { box, key, timeOf, exported, erase, verify } = await withMorning(t);
  const old = await exported();
  const head = await saveHead(box);
  const { seq } = await erase('--contains', 'login', '--reason', 'asked to');

  assertFields(await verify(old), { verified: true, erasures: undefined });
  const { erased, erasures: [erasure], gap_count } = await cliJson(box, ['verify', '--head', head]);
  assert.deepEqual([erased, gap_count], [3, 0]);
  assertFields(erasure, { seq, events: 3, reason: 'asked to' });
  assertFields(await verify(await exported('--head', head), '--head', head), { erased: 3 });
  // Both edges are erased, and their log_erased is outside the window.
  const narrow = await exported('--since', timeOf[6], '--until', timeOf[7]);
  assertFields(await verify(narrow), { events: 1, erased: 2, erasures: [erasure] });
  assert.match(await cliText(box, ['verify', narrow, '--key', key]), /only where such a line stood[^]*asked to/);
});

test('forged, altered, moved and unbound erased lines are refused by name', async (t) => {
  const { timeOf, exported, verifyEdited, erase } = await withMorning(t);
  const { seq: by } = await erase('--contains', 'login');
  const dir = await exported('--until', timeOf[10]);
  const at = (lines, seq) => lines[seq - 1];
  function forge(lines, named) {
    const { request_hash, data, ...head } = at(lines, 8);
    const erased = { leaf: leafOf(JSON.stringify(at(lines, 8))), by: named };
    lines[7] = { ...head, erased, data: { ...data, command: '[ERASED]', ok: true } };
  }
  const cases = [
    [({ lines }) => forge(lines, by), /seq 8: the erased line is forged/],
    [({ lines }) => forge(lines, 9), /seq 8: the erased line is unbound/],
    [({ lines }) => (at(lines, 5).data.ok = false), /seq 5: the erased line was altered/],
    [({ lines }) => (at(lines, 4).data.prompt = 'Wipe it'), /seq 4: .* altered: it holds words/],
    [({ lines }) => lines.splice(3, 2, { ...at(lines, 5), seq: 4, time: timeOf[4] },
      { ...at(lines, 4), seq: 5, time: timeOf[5] }), /seq 4: .*moved here/],
    [({ proof }) => delete proof.erasures, /seq 4: the erased line is unbound/],
    [({ lines, proof: { erasures: [binder] } }) => {
      const before = leafOf(JSON.stringify(at(lines, 5)));
      at(lines, 5).data.ok = false;
      binder.line = binder.line.replace(before, leafOf(JSON.stringify(at(lines, 5))));
    }, /a log_erased that is not in the signed log/],
  ];
  assert.equal((await verifyEdited(dir, () => {})).code, 0);
  for (const [edit, reason] of cases) assertFailed(await verifyEdited(dir, edit), reason);
});

test('an export of one project names no other, and is as complete as any', async (t) => {
  const { box, api, odin, key, timeOf, exported, erase, verify } = await withMorning(t);
  await exported('--project', 'thor');
  await erase('--project', 'thor', '--reason', 'Thor asked');
  await erase('--seq', '4');
  const whole = await exported('--project', 'ODIN');
  // Thor's events stand at both edges.
  const narrow = await exported('--project', 'odin', '--since', timeOf[4], '--until', timeOf[9]);
  for (const dir of [whole, narrow]) {
    const text = readdirSync(dir).map((name) => readFileSync(join(dir, name), 'utf8')).join();
    assert.doesNotMatch(text.replaceAll(BASE64_HASH, ''), /(?<!au)thor/i);
  }
  assertFields(await verify(narrow), { events: 5, withheld: 2, project: 'odin', erased: 1 });
  assertFields(await verify(whole), { events: 14, withheld: 8 });
  assert.match(await cliText(box, ['verify', narrow, '--key', key]), /Nothing is proved about them/);
  const shown = parseLines(await cliText(box, ['log', '--from', whole, '--json']));
  assert.deepEqual(shown.slice(1), await api.events({ instance_id: odin }));
  const withheld = parseLines(readFileSync(join(narrow, 'events.ndjson'), 'utf8'))[2];
  assert.deepEqual(Object.keys(withheld), ['seq', 'time', 'withheld']);
  assert.match(await cliText(box, ['export', '--project', 'odn', '--out', join(box.root, 'typo')]), /No agent/);
  const warned = await cliText(box, ['export', '--project', 'thor', '--out', join(box.root, 'own')]);
  assert.match(warned, /may name others: Thor asked/);
  assert.equal((await cli(box, ['export', '--project', '', '--out', join(box.root, 'all')])).code, 2);
});

test('nobody can withhold more on the way', async (t) => {
  const { exported, verifyEdited } = await withMorning(t);
  function withhold({ lines }) {
    const { seq, time } = lines[7];
    lines[7] = { seq, time, withheld: { leaf: leafOf(JSON.stringify(lines[7])) } };
  }
  assertFailed(await verifyEdited(await exported(), withhold), /seq 8: .* no seal allows/);
  const dir = await exported('--project', 'odin');
  assertFailed(await verifyEdited(dir, withhold), /not the ones that were sealed/);
  assertFailed(await verifyEdited(dir, ({ lines }) => (lines[5].time = lines[4].time)), /were sealed/);
  assertFailed(await verifyEdited(dir, ({ proof }) => (proof.seal = 'none')), /no seal allows/);
});

test('a backup of an erased log restores, and has none of the words', async (t) => {
  const { box, api, thor, erase } = await withMorning(t);
  await api.emit(thor, 'note', { text: NAME });
  await erase('--contains', NAME);
  const backup = join(box.root, 'backup');
  await cliText(box, ['backup', backup]);
  assert.deepEqual(filesHolding(backup), []);

  const other = new Sandbox(t);
  assert.equal((await other.run(rollcalld, ['restore', backup])).code, 0);
  const restored = await startDaemon(other);
  assert.deepEqual(await restored.api.events({ limit: 12 }), await api.events());
  assertFields(await cliJson(other, ['verify']), { erased: 1 });
  assert.equal(other.read('log/FORMAT'), '2');
});

test('a repair that loses a log_erased binds its lines anew', async (t) => {
  const { box, daemon, api, thor, erase } = await withMorning(t);
  await api.emit(thor, 'note', { text: NAME });
  for (let i = 0; i < 6; i++) await api.emit(thor, 'note', { noise: [...randomBytes(10_000)] });
  await erase('--contains', NAME);
  await daemon.stop();
  assert.match((await box.run(rollcalld, ['repair'])).stdout, /sound/);

  const files = readdirSync(join(box.home, 'log')).map((name) => join(box.home, 'log', name));
  const table = files.find((file) => file.endsWith('.sst') && statSync(file).size > 100_000);
  const bytes = readFileSync(table);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(table, bytes);
  assert.match((await box.run(rollcalld, ['repair'])).stdout, /Lost from the log/);
  await startDaemon(box);
  const { erased, erasures } = await cliJson(box, ['verify']);
  assert.deepEqual([erased, erasures.map(({ reason }) => reason)], [1, ['An earlier log_erased was lost']]);
  assert.deepEqual(filesHolding(box.home), []);
  assert.match(await cliText(box, ['erase', '--seq', '4', '--yes']), /repair set aside\n.*damaged-/);
});
