// Backup, restore, and what becomes of a damaged log.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, assertRefused } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, contentsOf, keyOf, originOf, saveHead } from '../support/history.mjs';
import { writeNotes } from '../support/history.mjs';
import { rollcall, rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const SIZE = 82;

/** A log of SIZE events. After "kill" they are in the write-ahead log, after "stop" in tables. */
async function withEndedLog(t, end) {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const data = { filler: randomBytes(20_000).toString('hex') };
  await writeNotes(api, id, { writers: 4, each: (SIZE - 2) / 4, data });
  const [events, key] = [await api.events(), await keyOf(box)];
  if (end === 'kill') await eventually(() => assert.equal(parseInt(box.read('head-mark')), SIZE));
  await daemon[end]();
  return { box, events, key, log: join(box.home, 'log') };
}

function largest(folder, pattern) {
  const names = readdirSync(folder).filter((name) => pattern.test(name));
  const paths = names.map((name) => join(folder, name));
  return paths.sort((a, b) => statSync(b).size - statSync(a).size)[0];
}

const halve = (path) => truncateSync(path, statSync(path).size >> 1);

function flipBit(path) {
  const bytes = readFileSync(path);
  bytes[Math.floor(bytes.length * 0.4)] ^= 1;
  writeFileSync(path, bytes);
}

async function repair(box) {
  const { code, stdout, stderr } = await box.run(rollcalld, ['repair']);
  assert.equal(code, 0, stderr);
  return stdout;
}

test('a backup taken under writes restores as a new history', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const dir = join(box.root, 'backup');
  await writeNotes(api, id, { writers: 8, each: 10 });
  let copying = true;
  const backup = cliJson(box, ['backup', dir]).finally(() => (copying = false));
  while (copying) await writeNotes(api, id, { writers: 8, each: 1 });
  const { size, head } = await backup;
  assert.ok(size >= 82);

  const fresh = new Sandbox(t);
  assert.match((await fresh.run(rollcalld, ['restore', dir])).stdout, /new origin and key/);
  const restored = await startDaemon(fresh);
  const events = await restored.api.events();
  assert.deepEqual(events.slice(0, size), await api.events({ limit: size }));
  const [old_origin, , old_root] = head.split('\n');
  assert.equal(events[size].type, 'log_restored');
  assertFields(events[size].data, { cause: 'restore', old_origin, old_root, old_size: size });
  assert.notEqual(originOf(await keyOf(fresh)), old_origin);
  assert.match(await cliText(fresh, ['verify']), /log_restored/);
  assertFailed(await cli(fresh, ['verify', '--head', await saveHead(box)]), /restored since/);
  await restored.api.heartbeat(id);

  assertFailed(await cli(box, ['backup', dir]), /not empty/);
  assertRefused(await api.post('/v1/log/backup', { dir: `${dir}2` }), 'forbidden', 'socket');
  await daemon.stop();
  assertFailed(await box.run(rollcalld, ['restore', dir]), /has a log already/);
});

test('a backup that a kill has cut short can be made again in its folder', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  // The settings are copied last, and reading a pipe that nobody writes blocks.
  const config = join(box.home, 'config.toml');
  execFileSync('mkfifo', [config]);
  const dir = join(box.root, 'backup');
  const doomed = box.spawn(rollcall, ['backup', dir]);
  await eventually(() => assert.ok(existsSync(join(dir, 'signing-key'))));
  await Promise.all([doomed.kill('SIGKILL'), daemon.kill()]);
  rmSync(config);
  assert.ok(existsSync(join(dir, 'backup-unfinished')));

  await (await startDaemon(box)).api.emit(id, 'note', { text: 'later' });
  await cliText(box, ['backup', dir]);
  assertFailed(await cli(box, ['backup', dir]), /not empty/);
  const fresh = new Sandbox(t);
  assert.equal((await fresh.run(rollcalld, ['restore', dir])).code, 0);
  assert.equal((await (await startDaemon(fresh)).api.events({ event_type: 'note' })).length, 1);
});

test('a backup is not a home, and a damaged one is not restored', async (t) => {
  const { box } = await withDaemon(t);
  const dir = join(box.root, 'backup');
  await cliText(box, ['backup', dir]);
  const before = contentsOf(join(dir, 'log'));
  assertFailed(await box.run(rollcalld, ['--home', dir]), /is a backup.*restore/);
  assert.deepEqual(contentsOf(join(dir, 'log')), before);

  rmSync(largest(join(dir, 'log'), /\.sst$/));
  const fresh = new Sandbox(t);
  assertFailed(await fresh.run(rollcalld, ['restore', dir]), /damaged/);
  assert.equal(existsSync(join(fresh.home, 'log')), false);
});

test('repair leaves a sound log alone', async (t) => {
  const { box, log, key } = await withEndedLog(t, 'kill');
  const before = contentsOf(log);
  assert.match(await repair(box), new RegExp(`sound, with ${SIZE} events`));
  assert.deepEqual(contentsOf(log), before);
  await startDaemon(box);
  assert.equal(await keyOf(box), key);
});

/** Zeros from the last page boundary but one, which lies within the last event's record. */
function zeroLastPages(path) {
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.fill(0, bytes.length - (bytes.length % 4096) - 4096));
}

test('a last write that a power cut left as zeros needs no repair', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const [events, key, head] = [await api.events(), await keyOf(box), await saveHead(box)];
  const mark = readFileSync(join(box.home, 'head-mark'));
  await api.emit(id, 'note', { filler: randomBytes(20_000).toString('hex') });
  await daemon.kill();
  writeFileSync(join(box.home, 'head-mark'), mark);
  zeroLastPages(largest(join(box.home, 'log'), /\.log$/));
  assert.match(await repair(box), new RegExp(`sound, with ${events.length} events`));

  for (const end of ['kill', 'stop', 'stop']) {
    const next = await startDaemon(box);
    const found = await next.api.events();
    assert.deepEqual(found.slice(0, events.length), events);
    assert.ok(found.every(({ data }) => !data.filler));
    await next.api.emit(id, 'note', { end });
    events.push(...(await next.api.events()).slice(events.length));
    assert.equal(await keyOf(box), key);
    await cliText(box, ['verify']);
    await cliText(box, ['verify', '--head', head]);
    await next[end]();
  }
});

// `keeps` bounds how many events a repair must save.
const DAMAGES = {
  'a cut write-ahead log': { end: 'kill', file: /\.log$/, harm: halve, keeps: [30, 50] },
  'a deleted write-ahead log': { end: 'kill', file: /\.log$/, harm: rmSync, keeps: [0, 0] },
  'a flipped bit in the write-ahead log':
    { end: 'kill', file: /\.log$/, harm: flipBit, keeps: [25, 40] },
  'a marked write that ends in zeros':
    { end: 'kill', file: /\.log$/, harm: zeroLastPages, keeps: [78, 81] },
  'a flipped bit in a table': { end: 'stop', file: /\.sst$/, harm: flipBit, keeps: [25, 40] },
  'a deleted table': { end: 'stop', file: /\.sst$/, harm: rmSync, keeps: [0, 0] },
  'a deleted MANIFEST': { end: 'stop', file: /^MANIFEST/, harm: rmSync, keeps: [83, 83] },
  'a MANIFEST deleted after a crash':
    { end: 'kill', file: /^MANIFEST/, harm: rmSync, keeps: [82, 82] },
};

for (const [name, { end, file, harm, keeps }] of Object.entries(DAMAGES)) {
  test(`${name} stops the daemon, which changes nothing`, async (t) => {
    const { box, log } = await withEndedLog(t, end);
    harm(largest(log, file));
    const damaged = contentsOf(log);
    assertFailed(await box.run(rollcalld, []), /damaged.*repair.*restore/s);
    assert.deepEqual(contentsOf(log), damaged);
  });

  test(`repair of ${name} keeps the original and says what was lost`, async (t) => {
    const { box, log, events, key } = await withEndedLog(t, end);
    const size = end === 'stop' ? SIZE + 1 : SIZE;
    harm(largest(log, file));
    const damaged = contentsOf(log);
    const report = await repair(box);
    const [, count, attic] = /Kept (\d+) events\. The damaged original is in (.*)\./.exec(report);
    const kept = Number(count);
    assert.ok(keeps[0] <= kept && kept <= keeps[1], report);
    assert.deepEqual(contentsOf(join(attic, 'log')), damaged);
    const after = await (await startDaemon(box)).api.events();
    assert.deepEqual(after.slice(0, Math.min(kept, SIZE)), events.slice(0, kept));
    await cliText(box, ['verify']);

    if (kept === size) return assert.match(report, /No event (was|is known to be) lost/);
    assert.match(report, new RegExp(`${size - kept} events, seq ${kept + 1} to ${size}`));
    assertFields(after[kept].data,
      { cause: 'repair', lost_events: size - kept, old_size: kept, old_origin: originOf(key) });
    assert.notEqual(originOf(await keyOf(box)), originOf(key));
  });
}

test('a long job shows progress on a terminal only', async (t) => {
  const { box, daemon } = await withDaemon(t);
  // A paused daemon makes the job as long as the test needs.
  daemon.child.process.kill('SIGSTOP');
  box.defer(() => daemon.child.process.kill('SIGCONT'));
  const piped = box.spawn(rollcall, ['backup', 'piped']);
  const terminal = box.spawn('script', ['-qec', 'rollcall backup shown', '/dev/null']);
  await eventually(() => assert.match(terminal.stdout, /(\rMegabytes copied.*){3}/s));
  daemon.child.process.kill('SIGCONT');

  assert.match((await terminal.ended()).stdout, /\r\x1b\[K.*Copied 1 events?/);
  const { stdout, stderr } = await piped.ended();
  assert.match(stdout, /^Copied 1 events? [^\r]*$/);
  assert.equal(stderr, '');
});
