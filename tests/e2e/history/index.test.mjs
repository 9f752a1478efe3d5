// The index only saves time: whatever happens to it, the answers are the log's.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { seqsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, range } from '../support/history.mjs';
import { ClaudeTranscript, runImport } from '../support/transcripts.mjs';

const START = Date.parse('2026-03-02T09:00:00Z');

/** About 7,000 events. */
function writeHistory(box) {
  for (const n of range(1, 30)) {
    const cwd = `/work/${['odin', 'Thor', 'loki'][Math.floor(n / 11)]}`;
    const transcript = new ClaudeTranscript(box, { cwd, time: START + n * 1_000_000, session: `s${n}` });
    for (const turn of range(1, 10)) {
      transcript.prompt(`Task ${n}, Größe${n * turn}`);
      for (const call of range(1, 10)) transcript.call('Edit', { file_path: `${cwd}/src/f${n * call}.ts` });
      transcript.reply('Done.');
    }
  }
}

/** Without what differs from log to log. */
async function answers(box) {
  const asked = [
    ['search', 'größe12'], ['usage', '--by', 'project'], ['blame', '/work/odin/src/f12.ts'], ['recap', '--since', '2026-03-01', '--until', '2026-03-09'],
  ];
  const replies = [];
  for (const args of asked) replies.push(await cliJson(box, args));
  return JSON.stringify(replies, (key, value) => (['seq', 'instance_id', 'resume'].includes(key) ? undefined : value));
}

test('deleting, cutting or damaging the index, or a kill during an import, changes no answer', async (t) => {
  const { box, daemon } = await withDaemon(t);
  writeHistory(box);
  const { events } = await runImport(box);
  const whole = await answers(box);
  assert.match(whole, /Task 12.*"total":363000.*Task 6/);

  const file = join(box.home, 'index/history.sqlite');
  const flip = () => {
    const bytes = readFileSync(file);
    for (let at = 8192 + 8000; at < bytes.length; at += 8192) bytes[at] ^= 1;
    writeFileSync(file, bytes);
  };
  rmSync(join(box.home, 'index'), { recursive: true });
  assert.equal(await answers(box), whole);
  await daemon.stop();
  for (const harm of [flip, () => truncateSync(file, 100_000), () => writeFileSync(file, 'junk'), () => rmSync(file)]) {
    harm();
    const again = await startDaemon(box);
    assert.equal(await answers(box), whole, String(harm));
    assert.equal((await runImport(box)).events, 0);
    await again.stop();
  }

  for (const after of [50, 3000]) {
    rmSync(box.home, { recursive: true });
    const doomed = await startDaemon(box);
    const importing = cli(box, ['import']);
    while ((await doomed.api.lastSeq()) < after);
    await doomed.kill();
    await importing;
    await runImport(box);
    assert.equal(await answers(box), whole);
    const lines = (await cliText(box, ['log', '--json'])).split('\n');
    assert.equal(lines.filter((line) => line.includes('+imported')).length, events);
    await cliText(box, ['stop']);
  }
});

test('an index that is locked is kept, and health says so', async (t) => {
  const { box, api } = await withDaemon(t);
  writeHistory(box);
  await runImport(box);
  const whole = await answers(box);
  const file = join(box.home, 'index/history.sqlite');
  const { size } = statSync(file);
  const locker = box.spawn('python3', ['-c', `import sqlite3, sys
index = sqlite3.connect(sys.argv[1], isolation_level=None); index.execute("BEGIN IMMEDIATE")
print("locked", flush=True); sys.stdin.read()`, file]);
  await eventually(() => assert.match(locker.stdout, /locked/));
  await api.register();
  assertFailed(await cli(box, ['search', 'task']), /index .* cannot be used: database is locked/);
  assert.equal((await api.get('/v1/health')).body.reason, 'index_failed');
  assert.ok(statSync(file).size >= size);

  await locker.kill('SIGKILL');
  await eventually(async () => assert.equal((await api.get('/v1/health')).body.reason, 'ok'));
  assert.equal(await answers(box), whole);
});

test('filters give what a scan gives', async (t) => {
  const { box, api } = await withDaemon(t);
  writeHistory(box);
  await runImport(box);
  const { instance_id: id } = await api.register({ project: 'thor' });
  await api.emit(id, 'note', { text: 'GRÖßE12 late' });
  const all = await api.events();
  const thors = all.filter(({ data }) => /^thor$/i.test(data.project)).map(({ instance_id }) => instance_id);
  const has = (text) => (event) => JSON.stringify(event.data).toLowerCase().includes(text);
  const cases = [
    [{ contains: 'Größe12' }, has('größe12')],
    [{ contains: 'ask 17, gr' }, has('ask 17, gr')],
    [{ contains: 'nowhere' }, () => false],
    [{ file: 'f120.ts' }, has('/f120.ts')],
    [{ project: 'THOR' }, (event) => thors.includes(event.instance_id)],
    [{ event_type: 'note,instance_registered' }, ({ type }) => type === 'note' || type === 'instance_registered'],
    [{ exclude_imported: true }, ({ request_hash }) => !request_hash?.endsWith('+imported')],
  ];
  for (const [filter, wanted] of cases) {
    const seqs = seqsOf(all.filter(wanted));
    assert.deepEqual(seqsOf(await api.events(filter)), seqs, JSON.stringify(filter));
    const window = { ...filter, after: 1000, before: 6000, order: 'desc', limit: 300 };
    assert.deepEqual(seqsOf(await api.events(window)), seqs.filter((seq) => seq > 1000 && seq < 6000).reverse().slice(0, 300));
  }
});
