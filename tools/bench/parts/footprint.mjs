// What the daemon takes from the machine, when idle and under load.
import { setTimeout as sleep } from 'node:timers/promises';

import { Bridge } from '../bridge.mjs';
import { Daemon } from '../daemon.mjs';
import { expect, format } from '../report.mjs';
import { CONNECTIONS } from './writing.mjs';

const BRIDGES = 50;
/** Memory rises and falls with RocksDB's write buffers, so "no growth" needs some room. */
export const NO_GROWTH = { atMost: 1.15 };

/**
 * One long round, in which every bridge reports once.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function idle(bench) {
  const { report } = bench;
  const seconds = bench.sizes.idleSeconds;
  const daemon = await Daemon.start(bench.emptyHome(), { flags: [] });
  const { child } = daemon;
  await child.settle();
  report.bounded('Daemon memory, new and idle', 'MB', [child.megabytes()], { atMost: 35 });

  for (let index = 0; index < BRIDGES; index++) await Bridge.start(daemon);
  const before = child.threadSeconds();
  await sleep(seconds * 1000);
  const percent = (100 * (child.threadSeconds() - before)) / seconds;
  const { active_count } = JSON.parse((await daemon.request('/v1/instances')).text);
  expect('Active instances', active_count, BRIDGES);
  report.bounded(`Idle daemon with ${BRIDGES} bridges`, '% of a core', [percent], { atMost: 1 });
}

/**
 * The peak under heartbeats and a replay at once. Even the smaller log fills the caches.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function memory(bench) {
  const { report } = bench;
  const { seconds, events } = bench.sizes;
  const name = (size) => `Daemon memory under load at ${format(events[size])} events`;
  const peaks = {};
  for (const size of ['medium', 'large']) {
    const daemon = await Daemon.start(await bench.sharedHome(size));
    const work = () => Promise.all([daemon.load(CONNECTIONS, seconds), daemon.replay(seconds)]);
    const samples = await bench.repeat(() => daemon.child.peakMegabytesDuring(work));
    report.figure(name(size), 'MB', samples);
    peaks[size] = Math.max(...samples);
    await daemon.stop();
  }
  report.target(`${name('large')}, peak`, peaks.large, 'MB', { atMost: 150 });
  const growth = peaks.large / peaks.medium;
  report.target(`That peak against ${format(events.medium)} events`, growth, '×', NO_GROWTH);
}
