// An agent's events across takeovers. Each host's log has only the part that happened there.
/** @import { LogEvent } from './types.js' */
/** @import { Query } from './api.js' */
import { getEvents, unlessUnknown } from './api.js';

/** The host that had the agent until this event, or ''. @param {LogEvent} event */
const takenFrom = ({ type, data }) =>
  type === 'instance_resumed' && typeof data.taken_from === 'string' ? data.taken_from : '';

/**
 * The newest events in the log of `host`, and in those that its takeovers lead to, newest first.
 * @param {string} host @param {Query & {limit: number}} query
 */
export async function getHistory(host, query) {
  const hosts = new Set([host.toLowerCase()]);
  /** @type {LogEvent[]} */
  const all = [];
  let wholeSince = '';
  for (const name of hosts) {
    const page = getEvents({ ...query, host: name, order: 'desc' });
    // A host may not be followed here.
    const { events = [], more = false } = (await page.catch(unlessUnknown)) ?? {};
    for (const earlier of events.map(takenFrom)) if (earlier) hosts.add(earlier.toLowerCase());
    all.push(...events);
    const oldest = events.at(-1)?.time ?? '';
    if (more && oldest > wholeSince) wholeSince = oldest;
  }
  all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const events = all.filter(({ time }) => time >= wholeSince).slice(0, query.limit);
  return { events, more: wholeSince !== '' || events.length < all.length };
}
