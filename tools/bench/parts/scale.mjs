// Queries: whether they slow down as the log grows, and how long a list takes.
import { Daemon } from '../daemon.mjs';
import { expect, format, median, pluck } from '../report.mjs';

const WINDOW_MS = 5 * 60_000;
const START = 'Start to ready';
const AS_OF = '`as_of`';

const iso = (ms) => new Date(ms).toISOString();
const lineCount = (text) => text.split('\n').length - 1;

/** Each takes a home and a place in its log from 0 to 1, and gives a target and a reply's check. */
const QUERIES = {
  'A five-minute window': (home, place) => {
    const since = home.start + place * (home.end - home.start - WINDOW_MS);
    const target = `/v1/events?since=${iso(since)}&until=${iso(since + WINDOW_MS)}`;
    return [target, (text) => Math.abs(lineCount(text) - 12_000) < 5];
  },
  "One instance's last 100 events": (home) => [
    `/v1/events?instance_id=${home.ids[0]}&order=desc&limit=100`,
    (text) => lineCount(text) === 100,
  ],
  'A proof': (home, place) => [
    `/v1/log/proof/inclusion?seq=${Math.ceil(place * home.events)}&size=${home.events}`,
    (text) => JSON.parse(text).hashes.length > 0,
  ],
};

const asOf = (home, place) => [
  `/v1/instances?limit=100&as_of=${iso(home.start + place * (home.end - home.start))}`,
  (text) => JSON.parse(text).instances.length === 100,
];

/** The times of `count` queries, spread over the log so that no cache holds the answers. */
async function timeQueries(daemon, query, count) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const [target, isRight] = query(daemon.home, (index + 0.1 + 0.8 * Math.random()) / count);
    const { text, ms } = await daemon.request(target);
    expect(`A right reply to ${target}`, isRight(text), true);
    times.push(ms);
  }
  return times;
}

async function startAndQuery(home, count) {
  const daemon = await Daemon.start(home);
  const times = { [START]: daemon.startMs };
  await daemon.child.settle();
  for (const [name, query] of Object.entries(QUERIES)) {
    times[name] = median(await timeQueries(daemon, query, count));
  }
  // Its cost depends on how far back the last snapshot is, so the slowest is what counts.
  times[AS_OF] = Math.max(...(await timeQueries(daemon, asOf, Math.ceil(count / 3))));
  await daemon.stop();
  return times;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function scale(bench) {
  const { report, sizes } = bench;
  const homes = { small: await bench.sharedHome('small'), large: await bench.sharedHome('large') };
  const samples = await bench.alternate({
    small: () => startAndQuery(homes.small, sizes.queries),
    large: () => startAndQuery(homes.large, sizes.queries),
  });
  const at = (name, size) => `${name} at ${format(homes[size].events)} events`;
  const figure = (name, size) => report.figure(at(name, size), 'ms', pluck(samples[size], name));

  for (const name of [START, ...Object.keys(QUERIES)]) {
    const [small, large] = [figure(name, 'small'), figure(name, 'large')];
    const bound = { atMost: 2, or: { text: 'under 10 ms', met: large < 10 } };
    const title = `${at(name, 'large')} against ${format(homes.small.events)}`;
    report.target(title, large / small, '×', bound);
    if (name === START) report.target(at(name, 'large'), large, 'ms', { atMost: 1000 });
  }
  figure(AS_OF, 'small');
  report.target(at(AS_OF, 'large'), figure(AS_OF, 'large'), 'ms', { atMost: 1000 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function listing(bench) {
  const { instances, queries } = bench.sizes;
  const daemon = await Daemon.start(await bench.sharedHome('small'));
  for (const [limit, atMost] of [[100, 5], [instances, 50]]) {
    const list = () => [
      `/v1/instances?limit=${limit}`,
      (text) => JSON.parse(text).instances.length === limit,
    ];
    const samples = await bench.repeat(() => timeQueries(daemon, list, queries).then(median));
    const name = `Listing ${format(limit)} of ${format(instances)} instances`;
    bench.report.bounded(name, 'ms', samples, { atMost });
  }
}
