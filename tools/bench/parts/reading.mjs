// The whole log: how fast it is read, and how much room it takes.
import fs from 'node:fs';
import path from 'node:path';

import { Daemon } from '../daemon.mjs';
import { sum, tool } from '../processes.mjs';
import { expect, pluck } from '../report.mjs';

const SHARES_OF_BARE_SCAN = { 'Replay over HTTP': 0.5, Rebuild: 0.25, Verify: 0.2 };
const BARE = 'Bare RocksDB scan';

/** Events a second for each way of reading. Rebuild and verify are timed as whole processes. */
async function readEveryWay(home) {
  const bare = await tool('scan', { home: home.folder });
  const daemon = await Daemon.start(home, { flags: ['--rebuild', '--stale-after', '24h'] });
  await daemon.child.settle();
  const size = await daemon.size();
  const replay = await daemon.replay();
  expect('Events replayed', replay.count, size);
  const began = performance.now();
  await daemon.client(['verify']).output();
  const verifyMs = performance.now() - began;
  await daemon.stop();
  return {
    [BARE]: bare.rate,
    'Replay over HTTP': replay.rate,
    Rebuild: (bare.count * 1000) / daemon.startMs,
    Verify: (size * 1000) / verifyMs,
  };
}

/** @param {import('../bench.mjs').Bench} bench */
export async function reading(bench) {
  const { report } = bench;
  const home = await bench.sharedHome('medium');
  const samples = await bench.repeat(() => readEveryWay(home));
  const chart = `Events read a second, from a log of ${home.events.toLocaleString('en-US')}`;
  const rate = (label) =>
    report.figure(label, 'events/s', pluck(samples, label), { chart, label, ours: label !== BARE });
  const bare = rate(BARE);
  for (const [name, atLeast] of Object.entries(SHARES_OF_BARE_SCAN)) {
    report.target(`${name} against the bare scan`, rate(name) / bare, '×', { atLeast });
  }
}

function bytesIn(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return sum(files.map((file) => fs.statSync(file).size));
}

/** @param {import('../bench.mjs').Bench} bench */
export async function disk(bench) {
  const { report } = bench;
  const { folder, events } = await bench.sharedHome('medium');
  const perEvent = (...parts) => [bytesIn(path.join(...parts)) / events];
  // On a copy, so that the other parts read a log as the daemon leaves it.
  const copy = bench.folder('compacted');
  fs.cpSync(path.join(folder, 'log'), path.join(copy, 'log'), { recursive: true });
  await tool('compact', { home: copy });
  report.figure('Disk for a heartbeat, as written', 'bytes', perEvent(folder, 'log'));
  report.bounded('Disk for a heartbeat, compacted', 'bytes', perEvent(copy), { atMost: 60 });
  fs.rmSync(copy, { recursive: true });
}
