// Thousands of open connections and hundreds of live tails, half of which never read.
import { once } from 'node:events';
import http from 'node:http';

import { Daemon } from '../daemon.mjs';
import { NO_GROWTH } from './footprint.mjs';
import { CONNECTIONS } from './writing.mjs';

const [OPEN_CONNECTIONS, TAILS, AT_ONCE] = [2000, 200, 100];

/** Each gives the status of its reply, and leaves its connection open. */
async function visit(daemon, agent) {
  const reply = await daemon.open(`/v1/instances/${daemon.home.ids[0]}`, { agent });
  await once(reply.resume(), 'end');
  return reply.statusCode;
}

async function tail(daemon, agent, reads) {
  const headers = { accept: 'text/event-stream' };
  const reply = await daemon.open('/v1/events?since=now', { agent, headers });
  reply.on('error', () => {}); // The daemon may drop a tail that does not keep up.
  if (reads) reply.resume();
  return reply.statusCode;
}

/** The status of each, or the message of its error. */
async function inGroups(count, ask) {
  const outcomes = [];
  for (let first = 0; first < count; first += AT_ONCE) {
    const group = Array.from({ length: AT_ONCE }, (_, index) => ask(first + index));
    outcomes.push(...(await Promise.all(group.map((one) => one.catch((error) => error.message)))));
  }
  return outcomes;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function crowd(bench) {
  const { report } = bench;
  const { seconds } = bench.sizes;
  const daemon = await Daemon.start(await bench.filledHome());
  const agents = Array.from(
    { length: OPEN_CONNECTIONS + TAILS },
    () => new http.Agent({ keepAlive: true }),
  );
  try {
    const visitAll = () => inGroups(OPEN_CONNECTIONS, (index) => visit(daemon, agents[index]));
    const outcomes = [
      ...(await visitAll()),
      ...(await inGroups(TAILS, (index) => tail(daemon, agents.at(-1 - index), index % 2 === 0))),
    ];
    const rates = [];
    const round = () =>
      daemon.child.peakMegabytesDuring(async () => {
        rates.push((await daemon.load(CONNECTIONS, seconds)).rate);
        outcomes.push(...(await visitAll()));
      });
    // The first rounds fill the write buffers, the caches and the sockets of the stalled tails.
    const warm = Math.max(...(await bench.repeat(round)));
    const peaks = await bench.repeat(round);

    const wrong = outcomes.filter((outcome) => outcome !== 200 && outcome !== 503);
    const refused = outcomes.filter((outcome) => outcome === 503);
    report.figure('Heartbeats beside 2,000 connections and 200 tails', '/s', rates);
    report.figure('Daemon memory in that crowd', 'MB', peaks);
    report.figure('Refused with 503 in that crowd', 'requests', [refused.length]);
    report.target('In a crowd, not served or refused', wrong.length, 'requests', { atMost: 0 });
    report.target('In a crowd, growth of memory', Math.max(...peaks) / warm, '×', NO_GROWTH);
  } finally {
    for (const agent of agents) agent.destroy();
  }
  await daemon.stop();
}
