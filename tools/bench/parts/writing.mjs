// Writes: reports, heartbeats and batches beside Redis; from one connection; during a replay.
import fs from 'node:fs';
import path from 'node:path';

import { Daemon } from '../daemon.mjs';
import { startRedis } from '../peers.mjs';
import { run, tool } from '../processes.mjs';
import { HEARTBEATS, percentile, pluck } from '../report.mjs';

export const CONNECTIONS = 64;
export const WARM_UP_SECONDS = 0.3;

/**
 * A question to the history is answered only once the index has every event before it.
 * @param {Daemon} daemon
 */
async function timeUntilIndexed(daemon) {
  const began = performance.now();
  await daemon.client(['usage']).output();
  return performance.now() - began;
}

/**
 * Gives both servers the same work in turns, and holds rollcall's rate against Redis's.
 * @param {import('../bench.mjs').Bench} bench
 * @param {{name: string, connections: number, work: import('../report.mjs').Work, atLeast: number}} race
 */
async function compare(bench, { name, connections, work, atLeast }) {
  const { report, sizes } = bench;
  const home = await bench.filledHome();
  const servers = { rollcall: await Daemon.start(home), Redis: await startRedis(bench, home) };
  report.versions.Redis = servers.Redis.version;
  const loads = {};
  for (const [side, server] of Object.entries(servers)) {
    await server.load(connections, WARM_UP_SECONDS, { ...work, requests: work.requests / 10 | 0 });
    loads[side] = async () => {
      await servers.rollcall.child.settle(); // Or its background work would run in Redis's turn.
      const before = server.child.cpuSeconds();
      const { count, rate, p99 } = await server.load(connections, sizes.seconds, work);
      const microseconds = ((server.child.cpuSeconds() - before) * 1e6) / (count * work.each);
      const indexMs = side === 'rollcall' ? await timeUntilIndexed(servers.rollcall) : undefined;
      return { rate: rate * work.each, p99, microseconds, indexMs };
    };
  }

  const chart = `${name}: synced events a second, from ${connections} connections`;
  const samples = await bench.alternate(loads);
  const rate = {};
  for (const side of Object.keys(servers)) {
    const bar = { chart, label: side, ours: side === 'rollcall' };
    rate[side] = report.figure(`${name}, ${side}`, 'events/s', pluck(samples[side], 'rate'), bar);
  }
  report.figure(`${name}, until the index has caught up`, 'ms', pluck(samples.rollcall, 'indexMs'));
  for (const side of Object.keys(servers)) {
    report.figure(`${name}, processor time of ${side}`, 'µs an event', pluck(samples[side], 'microseconds'));
  }
  report.target(`${name} against Redis`, rate.rollcall / rate.Redis, '×', { atLeast });
  report.bounded(`${name}, p99`, 'ms', pluck(samples.rollcall, 'p99'), { atMost: 20 });
  report.bounded(`${name}, peak memory`, 'MB', [servers.rollcall.child.megabytes('VmHWM')], { atMost: 150 });
}

/** Real repositories, so that the daemon looks at them after each command. */
async function makeRepositories(bench) {
  const folder = bench.folder('projects');
  for (let project = 0; project < 20; project++) {
    const root = path.join(folder, `project-${project}`);
    await run('git', ['init', '--quiet', root]);
    for (let file = 0; file < 200; file++) fs.writeFileSync(path.join(root, `${file}.ts`), '');
  }
  return folder;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function reports(bench) {
  const work = { work: 'reports', each: 1, requests: 100_000 * bench.sizes.seconds, folder: await makeRepositories(bench) };
  await compare(bench, { name: 'Reports', connections: CONNECTIONS, work, atLeast: 0.6 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function heartbeats(bench) {
  await compare(bench, { name: 'Heartbeats', connections: CONNECTIONS, work: HEARTBEATS, atLeast: 0.9 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function batches(bench) {
  const work = { work: 'batches', each: 500, requests: 400 * bench.sizes.seconds, folder: '/home/dev/src' };
  await compare(bench, { name: 'Batches of 500', connections: 4, work, atLeast: 1 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function single(bench) {
  const { report } = bench;
  const seconds = bench.sizes.seconds / 2;
  const daemon = await Daemon.start(await bench.filledHome());
  const file = path.join(bench.folder('append'), 'file');
  const samples = await bench.alternate({
    bare: () => tool('append', { file, seconds }),
    ours: () => daemon.load(1, seconds),
  });
  const bare = report.figure('Bare append with fdatasync', 'ms', pluck(samples.bare, 'p50'));
  const ours = report.figure('Heartbeat on one connection', 'ms', pluck(samples.ours, 'p50'));
  report.target('One connection against the bare append', ours / bare, '×', { atMost: 2.5 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function contention(bench) {
  const { report } = bench;
  const { seconds } = bench.sizes;
  const daemon = await Daemon.start(await bench.sharedHome('medium'));
  await daemon.load(CONNECTIONS, WARM_UP_SECONDS);
  const samples = await bench.alternate({
    alone: () => daemon.load(CONNECTIONS, seconds),
    both: () => Promise.all([daemon.load(CONNECTIONS, seconds), daemon.replay(seconds)]),
  });
  const [writes, reads] = [0, 1].map((side) => pluck(pluck(samples.both, side), 'rate'));
  const alone = report.figure('Heartbeats with no replay', '/s', pluck(samples.alone, 'rate'));
  const during = report.figure('Heartbeats during a replay', '/s', writes);
  report.figure('That replay', 'events/s', reads);
  report.target('Writes during a replay against normal', during / alone, '×', { atLeast: 0.5 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function health(bench) {
  const daemon = await Daemon.start(await bench.filledHome());
  const samples = await bench.repeat(async () => {
    let loaded = true;
    const load = daemon.load(CONNECTIONS, bench.sizes.seconds).finally(() => (loaded = false));
    const times = [];
    while (loaded) times.push((await daemon.request('/v1/health')).ms);
    await load;
    return percentile(times, 95);
  });
  bench.report.bounded('Health p95 under that load', 'ms', samples, { atMost: 250 });
}
