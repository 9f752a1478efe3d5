// Fetches the timelines of the rows in view.
/** @import { Agent, Period, Timeline } from './types.js' */
import { Refusal, getJson } from './api.js';

/** @typedef {Timeline & {stamp: string, since: number}} Lane With what it was fetched for. */

const MAX_LANES = 200;
const MAX_REQUESTS = 2;
const RETRY_MS = 3000;

/** Changes with every event that changes a lane. @param {Agent} agent */
export const stampOf = ({ instance: { last_heartbeat, last_progress, state_since }, standing }) =>
  [last_heartbeat, last_progress, state_since, standing].join();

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
   * @param {string} asOf The moment that the list is of, unless it is live.
   */
  want(agents, { start, end }, now, asOf) {
    // Far in the past, reading back from the newest event would never get there.
    const until = now - end > end - start ? new Date(end).toISOString() : '';
    if (until !== this.#until) this.forget();
    this.#until = until;
    const lacking = agents.filter((agent) => !this.get(agent));
    for (const agent of [...lacking, ...agents]) {
      if (this.#busy.size === MAX_REQUESTS) return;
      if (this.#busy.has(agent.key) || this.#failed.has(agent.key)) continue;
      const lane = this.get(agent);
      if (lane?.stamp !== stampOf(agent) + asOf || lane.since > start) {
        this.#fetch(agent, start, asOf);
      }
    }
  }

  /** @param {Agent} agent @param {number} since @param {string} asOf */
  async #fetch(agent, since, asOf) {
    const { key, instance, remote } = agent;
    const lanes = this.#lanes; // If they are forgotten meanwhile, so is this answer.
    this.#busy.add(key);
    try {
      const timeline = await getJson(`/v1/instances/${instance.instance_id}/timeline`, {
        host: remote,
        since: new Date(since).toISOString(),
        until: this.#until,
        news_as_of: asOf,
      });
      lanes.delete(key);
      lanes.set(key, { ...timeline, stamp: stampOf(agent) + asOf, since });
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
}
