// Fetches the history behind the timeline: for the rows in view only, and only so much of each.
/** @import { Agent, Period } from './types.js' */
/** @import { Step } from './spans.js' */
import { Refusal, getEvents } from './api.js';
import { getHistory } from './history.js';
import { stepOf } from './spans.js';

/**
 * @typedef {object} Lane
 * @property {Step[]} steps Oldest first, with none missing in between.
 * @property {boolean} whole Whether they go back to the agent's first event.
 * @property {number} pages How many requests they took, going back.
 * @property {string} stamp The agent as it was when the newest were fetched.
 */

const PAGE_EVENTS = 500;
const PAGE = { limit: PAGE_EVENTS, exclude_imported: true };
const MAX_PAGES = 8;
const MAX_LANES = 200;
const MAX_REQUESTS = 2;
const RETRY_MS = 3000;

/** Changes with every event that changes a lane. @param {Agent} agent */
export const stampOf = ({ instance: { last_heartbeat, last_progress, state_since }, phase }) =>
  [last_heartbeat, last_progress, state_since, phase].join();

export class Lanes {
  /** @type {Map<string, Lane>} The least recently fetched first. */
  #lanes = new Map();
  /** @type {Set<string>} */
  #busy = new Set();
  /** @type {Set<string>} */
  #failed = new Set();
  #until = '';
  #changed;

  /** @param {() => void} changed Should call `want` again. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @param {Agent} agent */
  get(agent) {
    return this.#lanes.get(agent.key);
  }

  /** After the daemon was away, its log may be a restored one. */
  forget() {
    this.#lanes = new Map();
  }

  /**
   * There is no queue, so rows that were only scrolled past cost nothing.
   * @param {Agent[]} agents @param {Period} period @param {number} now
   */
  want(agents, { start, end }, now) {
    // Far in the past, reading back from the newest event would never get there.
    const until = now - end > end - start ? new Date(end).toISOString() : '';
    if (until !== this.#until) this.forget();
    this.#until = until;
    const lacking = agents.filter((agent) => !this.get(agent));
    for (const agent of [...lacking, ...agents]) {
      if (this.#busy.size === MAX_REQUESTS) return;
      if (this.#busy.has(agent.key) || this.#failed.has(agent.key)) continue;
      const lane = this.get(agent);
      if (lane?.stamp !== stampOf(agent)) this.#store(agent, this.#withNewer(agent, lane));
      else if (needsOlder(lane, start)) this.#store(agent, this.#withOlder(agent, lane));
      else if (needsInherited(lane, start)) this.#store(agent, this.#withInherited(agent, lane));
    }
  }

  /** @param {Agent} agent @param {Promise<Lane>} fetching */
  async #store({ key }, fetching) {
    const lanes = this.#lanes; // If they are forgotten meanwhile, so is this answer.
    this.#busy.add(key);
    try {
      const lane = await fetching;
      lanes.delete(key);
      lanes.set(key, lane);
      if (lanes.size > MAX_LANES) lanes.delete([...lanes.keys()][0]);
    } catch (error) {
      // The feed tells of a daemon that is away, and the lane stays as it was.
      if (error instanceof Refusal) lanes.delete(key);
      this.#failed.add(key);
      setTimeout(() => this.#failed.delete(key), RETRY_MS);
    }
    this.#busy.delete(key);
    this.#changed();
  }

  /** @param {Agent} agent @param {Lane | undefined} lane @returns {Promise<Lane>} */
  async #withNewer(agent, lane) {
    const { steps, more } = await this.#page(agent, { after: lane?.steps.at(-1)?.seq });
    const stamp = stampOf(agent);
    if (!lane || more) return { steps, whole: !more, pages: 1, stamp };
    const all = lane.steps.concat(steps);
    const kept = all.slice(-MAX_PAGES * PAGE_EVENTS);
    if (kept.length === all.length) return { ...lane, steps: all, stamp };
    return { steps: kept, whole: false, pages: MAX_PAGES, stamp };
  }

  /** @param {Agent} agent @param {Lane} lane @returns {Promise<Lane>} */
  async #withOlder(agent, lane) {
    const { steps, more } = await this.#page(agent, { before: lane.steps[0].seq });
    return { ...lane, steps: steps.concat(lane.steps), whole: !more, pages: lane.pages + 1 };
  }

  /**
   * One page from before a takeover. Its positions are another log's, so paging ends with it.
   * @param {Agent} agent @param {Lane} lane @returns {Promise<Lane>}
   */
  async #withInherited({ instance }, lane) {
    const [{ time, takenFrom = '' }] = lane.steps;
    const query = { instance_id: instance.instance_id, until: new Date(time).toISOString() };
    const { events, more } = await getHistory(takenFrom, { ...query, ...PAGE });
    const steps = events.reverse().map(stepOf);
    const last = steps.at(-1);
    if (last && last.status !== 'closed') last.status = 'stale';
    return { ...lane, steps: steps.concat(lane.steps), whole: !more, pages: MAX_PAGES };
  }

  /** @param {Agent} agent @param {{after?: number, before?: number}} bounds */
  async #page({ instance, remote }, bounds) {
    const whose = { instance_id: instance.instance_id, host: remote, until: this.#until };
    const query = { ...whose, ...bounds, ...PAGE, order: 'desc' };
    const { events, more } = await getEvents(query);
    return { steps: events.reverse().map(stepOf), more };
  }
}

/** @param {Lane} lane @param {number} start */
function needsInherited({ steps, whole, pages }, start) {
  return whole && pages < MAX_PAGES && Boolean(steps[0]?.takenFrom) && steps[0].time > start;
}

/** Until it knows what the agent was doing at `start`. @param {Lane} lane @param {number} start */
function needsOlder({ steps, whole, pages }, start) {
  return !whole && pages < MAX_PAGES && !steps.some((step) => step.state && step.time <= start);
}
