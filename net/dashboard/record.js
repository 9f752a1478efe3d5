// Fetches all the events of one agent, and later only what has been added.
/** @import { Instance, LogEvent } from './types.js' */
import { getEvents, getJson, unlessUnknown } from './api.js';
import { takenFrom } from './history.js';

/** @typedef {LogEvent & {place: string}} Placed `place` is its seq, and the host if another's. */

const PAGE_EVENTS = 5000;
const MAX_EVENTS = 100_000;
const UNTOLD = 'instance_heartbeat,instance_registered,instance_linked,instance_archived';

export class AgentRecord {
  /** @type {Placed[]} */
  events = [];
  isCut = false;
  /** @type {AgentRecord[]} Its sub-agents. Their events are read on demand. */
  children = [];
  /** @type {Map<string, number>} How far each host's log has been read. */
  #readTo;

  /** @param {Instance} instance @param {string} host The one whose log has it. */
  constructor(instance, host) {
    this.instance = instance;
    this.host = host;
    this.#readTo = new Map([[host.toLowerCase(), 0]]);
  }

  /** @param {string} id @param {string[]} hosts Where to look, in this order. */
  static async find(id, [host, ...others]) {
    const asking = getJson(`/v1/instances/${encodeURIComponent(id)}`, { host });
    const reply = await (others.length > 0 ? asking.catch(unlessUnknown) : asking);
    /** @type {AgentRecord} */
    const found = reply ? new AgentRecord(reply.instance, host) : await this.find(id, others);
    return found;
  }

  /** Reads on, in the logs that its takeovers lead to as well. */
  async read() {
    const whose = { instance_id: this.instance.instance_id, exclude_event_type: UNTOLD };
    for (const host of this.#readTo.keys()) {
      const suffix = host === this.host.toLowerCase() ? '' : `@${host}`;
      for (let more = true; more && !this.isCut;) {
        const query = { ...whose, host, after: this.#readTo.get(host), limit: PAGE_EVENTS };
        const page = await getEvents(query).catch(unlessUnknown);
        for (const event of page?.events ?? []) this.#add(event, host, suffix);
        more = page?.more ?? false;
        this.isCut = more && this.events.length >= MAX_EVENTS;
      }
    }
  }

  /** @param {LogEvent} event @param {string} host @param {string} suffix */
  #add(event, host, suffix) {
    if (event.seq <= (this.#readTo.get(host) ?? 0)) return; // Two reads may overlap.
    this.#readTo.set(host, event.seq);
    this.events.push({ ...event, place: event.seq + suffix });
    const earlier = takenFrom(event).toLowerCase();
    if (earlier && !this.#readTo.has(earlier)) this.#readTo.set(earlier, 0);
  }

  async findChildren() {
    const query = { parent_id: this.instance.instance_id, host: this.host };
    /** @type {{instances: Instance[]}} */
    const { instances } = await getJson('/v1/instances', query);
    for (const instance of instances) if (instance.agent_id) this.#child(instance);
  }

  /** Reads the sub-agent whose event is there, even if it is in no list. @param {string} place */
  async reach(place) {
    if (!/^[1-9]\d{0,14}$/.test(place) || this.has(place)) return;
    const { events } = await getEvents({ host: this.host, after: Number(place) - 1, limit: 1 });
    const id = events[0]?.instance_id;
    if (!id || id === this.instance.instance_id) return;
    const { instance } = await AgentRecord.find(id, [this.host]);
    if (instance.agent_id) await this.#child(instance).read();
  }

  /** @param {string} place @returns {boolean} */
  has(place) {
    const isOwn = this.events.some((event) => event.place === place);
    return isOwn || this.children.some((child) => child.has(place));
  }

  /** @param {Instance} instance */
  #child(instance) {
    const known = this.children.find((one) => one.instance.instance_id === instance.instance_id);
    const child = known ?? new AgentRecord(instance, this.host);
    if (!known) this.children.push(child);
    return child;
  }
}
