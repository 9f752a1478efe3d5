// Heartbeats: from many connections, from one, and during a replay.
import path from 'node:path';

import { Daemon } from '../daemon.mjs';
import { startEtcd, startPostgres, startRedis } from '../peers.mjs';
import { tool } from '../processes.mjs';
import { percentile, pluck } from '../report.mjs';

export const CONNECTIONS = 64;
export const WARM_UP_SECONDS = 0.3;

/** @param {import('../bench.mjs').Bench} bench */
export async function heartbeats(bench) {
  const { report, sizes } = bench;
  const home = await bench.filledHome();
  const servers = {
    rollcall: await Daemon.start(home),
    Redis: await startRedis(bench, home),
    PostgreSQL: await startPostgres(bench, home),
    etcd: await startEtcd(bench, home),
  };
  const loads = {};
  for (const [name, server] of Object.entries(servers)) {
    if (server.version) report.versions[name] = server.version;
    await server.load(CONNECTIONS, WARM_UP_SECONDS);
    loads[name] = () => server.load(CONNECTIONS, sizes.seconds);
  }

  const chart = `Synced heartbeats a second, ${CONNECTIONS} connections`;
  const [rate, p99] = [{}, {}];
  for (const [name, samples] of Object.entries(await bench.alternate(loads))) {
    const bar = { chart, label: name, ours: name === 'rollcall' };
    rate[name] = report.figure(`Heartbeats, ${name}`, '/s', pluck(samples, 'rate'), bar);
    p99[name] = report.figure(`Heartbeat p99, ${name}`, 'ms', pluck(samples, 'p99'));
  }
  for (const [peer, atLeast] of Object.entries({ Redis: 1.1, PostgreSQL: 4, etcd: 4 })) {
    report.target(`Heartbeats against ${peer}`, rate.rollcall / rate[peer], '×', { atLeast });
  }
  report.target('Heartbeat p99', p99.rollcall, 'ms', { atMost: 20 });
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
