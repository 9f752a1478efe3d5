// Work that can wait never takes the space that writes need, and says when it is held up.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, range } from '../support/history.mjs';
import { noSmallDisk as skip, withSmallDisk } from '../support/small-disk.mjs';
import { ClaudeTranscript, runImport, titlesFound } from '../support/transcripts.mjs';

/** Enough for writes, and for nothing else. */
function leaveLittleRoom(filler, megabytes = 19) {
  const { bavail, bsize } = statfsSync(dirname(filler));
  writeFileSync(filler, Buffer.alloc(bavail * bsize - (megabytes << 20)));
}

const untilReason = (api, reason) =>
  eventually(async () => assert.equal((await api.get('/v1/health')).body.reason, reason));

async function withWords(t) {
  const small = await withSmallDisk(t, 40);
  const { instance_id: id } = await small.api.register();
  await small.api.emit(id, 'prompt_submitted', { prompt: 'Ask Quixwold' });
  return { ...small, id };
}

test('an erasure, an import and a backup that lack room are refused beforehand', { skip }, async (t) => {
  const { box, api, id, filler } = await withWords(t);
  new ClaudeTranscript(box).turn('Mend the uploader');
  const backup = join(dirname(filler), 'backup');
  const commands = [['erase', '--contains', 'Quixwold', '--yes'], ['import'], ['backup', backup]];
  leaveLittleRoom(filler);
  const before = await api.lastSeq();
  for (const command of commands) assertFailed(await cli(box, command), /needs \d+ MB of free disk, and there is \d+ MB/);
  assert.equal(await api.lastSeq(), before);
  assert.deepEqual(readdirSync(backup), []);

  assert.deepEqual(await titlesFound(box, 'Quixwold'), ['Ask Quixwold']);
  await api.heartbeat(id);
  await untilReason(api, 'ok');
  rmSync(filler);
  for (const command of commands) await cliText(box, command);
});

test('an import and its index stop before writes would', { skip }, async (t) => {
  const { box, api, id, filler } = await withWords(t);
  const manyWords = () => randomBytes(1500).toString('base64').replace(/[^a-z]/g, ' ');
  for (const _ of range(1, 10)) {
    const transcript = new ClaudeTranscript(box);
    for (const _ of range(1, 100)) transcript.turn(manyWords(), manyWords());
  }
  leaveLittleRoom(filler, 27);
  let isImporting = true;
  const importing = cli(box, ['import'], { patienceMs: 120_000 }).finally(() => (isImporting = false));
  while (isImporting) await api.heartbeat(id);
  await importing;
  await cli(box, ['search', 'Quixwold']);
  const { bavail, bsize } = statfsSync(dirname(filler));
  assert.ok(bavail * bsize > 16 << 20);
  await api.heartbeat(id);
});

test('an erasure that loses its room says so, and goes on by itself', { skip }, async (t) => {
  const { box, daemon, api, filler, inside, home } = await withWords(t);
  await titlesFound(box, 'Quixwold');
  // It holds the erasure up until the room is gone.
  const reader = box.spawn(inside[0], [...inside.slice(1), 'python3', '-c', `import sqlite3, sys
index = sqlite3.connect(sys.argv[1], isolation_level=None)
index.execute("BEGIN"); index.execute("SELECT * FROM position").fetchall()
print("reading", flush=True); sys.stdin.read()`, join(home, 'index/history.sqlite')]);
  await eventually(() => assert.match(reader.stdout, /reading/));
  const erasing = cli(box, ['erase', '--contains', 'Quixwold', '--yes']);
  await eventually(async () => assert.equal((await api.events({ event_type: 'log_erased' })).length, 1));
  leaveLittleRoom(filler);
  await reader.kill('SIGKILL');

  assertFailed(await erasing, /has begun.*needs \d+ MB of free disk/);
  await untilReason(api, 'erasure_needs_room');
  assertFailed(await cli(box, ['erase', '--contains', 'Quixwold', '--dry-run']), /not finished.*free disk/);
  for (const command of [['search', 'ask'], ['usage']]) await cliJson(box, command);
  await api.register();
  assert.match(daemon.child.stderr, /An erasure is held up.*free disk/);

  rmSync(filler);
  await untilReason(api, 'ok');
  assert.ok(!existsSync(join(box.home, 'log/UNPURGED')));
});

test('an index that does not fit stops short', { skip }, async (t) => {
  const { box, daemon, filler, id, start } = await withWords(t);
  const events = range(1, 500).map(() => ({ instance_id: id, event_type: 'prompt_submitted', event_data: { prompt: randomBytes(20).toString('hex') } }));
  for (let i = 0; i < 5; i++) assert.ok((await daemon.api.post('/v1/events', { events })).status < 300);
  await daemon.stop();
  rmSync(join(box.home, 'index'), { recursive: true, force: true });
  leaveLittleRoom(filler);

  const { api } = await start();
  await untilReason(api, 'index_needs_room');
  const file = join(box.home, 'index/history.sqlite');
  const { ino } = statSync(file);
  assertFailed(await cli(box, ['search', 'Quixwold']), /history index needs \d+ MB of free disk/);
  await api.register();
  assert.equal(statSync(file).ino, ino);

  rmSync(filler);
  await untilReason(api, 'ok');
  assert.deepEqual(await titlesFound(box, 'Quixwold'), ['Ask Quixwold']);
  assert.equal((await runImport(box)).events, 0);
});
