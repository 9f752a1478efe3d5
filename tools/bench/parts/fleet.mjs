// Shipping to one NATS server, and following: how fast they go, and what they cost.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Daemon } from '../daemon.mjs';
import { Child } from '../processes.mjs';
import { expect, pluck } from '../report.mjs';
import { CONNECTIONS, WARM_UP_SECONDS } from './writing.mjs';

/** A followed host's log. It nearly fills the copy's write buffer, which is the worst for memory. */
const HOST = { events: 80_000, instances: 20 };

async function startNats(bench) {
  const args = ['--addr', '127.0.0.1', '--port', -1, '--jetstream', '--store_dir', bench.folder('nats')];
  const child = new Child('nats-server', args, { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  await child.until('ready', () => child.stderr.includes('Server is ready'));
  bench.report.versions.NATS = /Version:\s+(\S+)/.exec(child.stderr)[1];
  return { child, url: `nats://${/client connections on (\S+)/.exec(child.stderr)[1]}` };
}

function join(nats, home, name) {
  return Daemon.start(home, { flags: ['--stale-after', '24h', '--nats', nats.url, '--host-name', name] });
}

async function shipOnlyHome(bench, events, instances) {
  const home = await bench.filledHome(events, instances);
  fs.writeFileSync(path.join(home.folder, 'config.toml'), '[fleet]\nship_only = true\n');
  return home;
}

/** Waits until a daemon's count for every host "origin…" reaches `size`. Gives the seconds it took. */
async function timeUntil(daemon, count, size, origins = 1) {
  const began = performance.now();
  await daemon.child.until('level', async () => {
    const { hosts } = JSON.parse((await daemon.request('/v1/hosts')).text);
    const level = hosts.filter((row) => row.host.startsWith('origin') && row[count] >= size);
    return level.length === origins;
  }, 20);
  return (performance.now() - began) / 1000;
}

/** A whole log goes to an empty server, and from there to an empty follower. */
async function shipBacklog(bench, home) {
  const nats = await startNats(bench);
  const origin = await join(nats, home, 'origin');
  const size = await origin.size();
  const shipped = size / (await timeUntil(origin, 'shipped_size', size));
  const follower = await join(nats, bench.emptyHome(), 'follower');
  const followed = size / (await timeUntil(follower, 'verified_size', size));
  const head = async (daemon) => (await daemon.request('/v1/log/head?host=origin')).text;
  expect('The copy\'s head', await head(follower), await head(origin));
  for (const running of [follower, origin, nats.child]) await running.stop();
  return { shipped, followed };
}

/** @param {import('../bench.mjs').Bench} bench */
export async function fleet(bench) {
  const { report, sizes } = bench;
  const backlog = await shipOnlyHome(bench, sizes.events.medium / 2);
  const rates = await bench.repeat(() => shipBacklog(bench, backlog));
  report.bounded('Shipping a backlog', 'events/s', pluck(rates, 'shipped'), { atLeast: 50_000 });
  report.figure('Following a backlog', 'events/s', pluck(rates, 'followed'));

  const nats = await startNats(bench);
  const alone = await Daemon.start(await bench.filledHome());
  const shipping = await join(nats, await bench.filledHome(), 'origin');
  // The shipper finishes before the next measurement begins, so that it does not slow that one.
  async function loadAndShip(seconds) {
    const result = await shipping.load(CONNECTIONS, seconds);
    return { ...result, behind: await timeUntil(shipping, 'shipped_size', await shipping.size()) };
  }
  await alone.load(CONNECTIONS, WARM_UP_SECONDS);
  await loadAndShip(WARM_UP_SECONDS);
  const samples = await bench.alternate({
    alone: () => alone.load(CONNECTIONS, 2 * sizes.seconds),
    shipping: () => loadAndShip(2 * sizes.seconds),
  });
  const normal = report.figure('Heartbeats with no shipping', '/s', pluck(samples.alone, 'rate'));
  const during = report.figure('Heartbeats while shipping', '/s', pluck(samples.shipping, 'rate'));
  report.figure('Shipping what was left after them', 's', pluck(samples.shipping, 'behind'));
  report.target('Writes while shipping against normal', during / normal, '×', { atLeast: 0.7 });
}

/** Every host ships one event while the follower is frozen. Gives its time to take them all in. */
async function timeOneBatchEach(origins, follower) {
  const size = (await origins[0].size()) + 1;
  follower.child.process.kill('SIGSTOP');
  await Promise.all(origins.map(async (origin) => {
    await origin.request(`/v1/instances/${origin.home.ids[0]}/heartbeat`, {});
    await timeUntil(origin, 'shipped_size', size);
  }));
  follower.child.process.kill('SIGCONT');
  return timeUntil(follower, 'verified_size', size, origins.length);
}

/**
 * What each followed host costs its follower.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function following(bench) {
  const { report, sizes } = bench;
  const nats = await startNats(bench);
  const follower = await join(nats, bench.emptyHome(), 'follower');
  const { child } = follower;
  const [megabytes, files] = [child.megabytes(), child.openFiles()];
  const origins = [];
  while (origins.length < sizes.hosts) {
    const home = await shipOnlyHome(bench, HOST.events, HOST.instances);
    origins.push(await join(nats, home, `origin-${origins.length}`));
  }
  await timeUntil(follower, 'verified_size', await origins[0].size(), sizes.hosts);

  const perHost = (name, unit, totals) =>
    report.figure(`${name}, of ${sizes.hosts}`, unit, totals.map((total) => total / sizes.hosts));
  perHost('Memory for a followed host', 'MB', [child.megabytes() - megabytes]);
  perHost('Open files for a followed host', 'files', [child.openFiles() - files]);
  const [seconds, before] = [sizes.idleSeconds / 3, child.threadSeconds()];
  await sleep(seconds * 1000);
  const percent = (100 * (child.threadSeconds() - before)) / seconds;
  perHost('Following a quiet host', '% of a core', [percent]);
  const times = await bench.repeat(() => timeOneBatchEach(origins, follower));
  perHost("Taking in one host's small batch", 'ms', times.map((time) => time * 1000));
}
