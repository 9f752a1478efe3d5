// Fetches the passages of one agent's conversation, and later only what has changed.
/** @import { ConversationPage, Instance, Passage } from './types.js' */
import { getEvents, getJson, unlessUnknown } from './api.js';

/** @param {string} id */
const pathOf = (id) => `/v1/instances/${encodeURIComponent(id)}`;

export class AgentRecord {
  /** @type {Passage[]} */
  passages = [];
  /** Goes up whenever the passages change. */
  revision = 0;
  isCut = false;
  lacksSubAgents = false;
  /** @type {Map<string, AgentRecord>} Its sub-agents, by id. They are followed once read. */
  #children = new Map();
  #cursor = '';
  /** @type {Promise<void> | undefined} */
  #reading;

  /**
   * @param {string} id @param {string} host The one whose log has it.
   * @param {Instance} [instance] Not for a sub-agent that is read inside its parent.
   */
  constructor(id, host, instance) {
    this.id = id;
    this.host = host;
    this.instance = instance;
  }

  /**
   * @param {string} id @param {string[]} hosts Where to look, in this order.
   * @returns {Promise<AgentRecord>}
   */
  static async find(id, [host, ...others]) {
    const asking = getJson(pathOf(id), { host });
    const reply = await (others.length > 0 ? asking.catch(unlessUnknown) : asking);
    if (!reply) return this.find(id, others);
    return new AgentRecord(reply.instance.instance_id, host, reply.instance);
  }

  get isSubAgent() {
    return !this.instance || Boolean(this.instance.agent_id);
  }

  /** Callers share a read that is under way. */
  read() {
    return (this.#reading ??= this.#readPages().finally(() => (this.#reading = undefined)));
  }

  async #readPages() {
    for (let more = true; more;) {
      const query = { host: this.host, cursor: this.#cursor };
      /** @type {ConversationPage} */
      const page = await getJson(`${pathOf(this.id)}/conversation`, query);
      this.#take(page);
      more = page.has_more;
    }
    for (const child of this.#children.values()) {
      const before = child.revision;
      if (before > 0) await child.read();
      if (child.revision !== before) this.revision += 1;
    }
  }

  /** @param {ConversationPage} page */
  #take({ first, passages, cursor, truncated = false, lacks_subagents = false }) {
    this.#cursor = cursor;
    this.isCut = truncated;
    this.lacksSubAgents = lacks_subagents;
    if (!first) return;
    const kept = this.passages[first.passage]?.steps.slice(0, first.step) ?? [];
    if (passages[0]) passages[0].steps = kept.concat(passages[0].steps);
    this.passages = this.passages.slice(0, first.passage).concat(passages);
    this.revision += 1;
  }

  /** Reads the sub-agent whose event is there. @param {string} place */
  async reach(place) {
    if (!/^[1-9]\d{0,14}$/.test(place) || this.has(place)) return;
    const { events } = await getEvents({ host: this.host, after: Number(place) - 1, limit: 1 });
    const id = events[0]?.instance_id;
    const found = this.passages.find(({ subagent }) => subagent && subagent.instance_id === id);
    if (found?.subagent) await this.child(found.subagent).read();
  }

  /** @param {string[]} ids Any that is not a sub-agent's is passed over. */
  async readSubAgents(ids) {
    for (const { subagent } of this.passages) {
      if (subagent && ids.includes(subagent.instance_id)) await this.child(subagent).read();
    }
  }

  /** @param {string} place @returns {boolean} */
  has(place) {
    const steps = this.passages.flatMap((passage) => passage.steps);
    const isOwn = steps.some(({ places }) => places.includes(place));
    return isOwn || [...this.#children.values()].some((child) => child.has(place));
  }

  /** @param {{instance_id: string, host: string}} subagent */
  child({ instance_id, host }) {
    const child = this.#children.get(instance_id) ?? new AgentRecord(instance_id, host);
    this.#children.set(instance_id, child);
    return child;
  }
}
