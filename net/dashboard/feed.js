// Keeps a copy of the daemon's answers fresh: hosts, health, limits and the list of instances.
/** @import { Agent, Health, Host, Instance, Limit } from './types.js' */
import { Refusal, getJson, logGrowth } from './api.js';
import { agentsOf } from './fleet.js';

const MAX_INSTANCES = 20_000;
/** Health and followed hosts change without an event in this log, so they are polled. */
const POLL_MS = 2500;
/** A daemon that takes longer over a trivial answer is shown as away, until the answer comes. */
const SILENCE_MS = 2000;
const SLOW_POLL_MS = 15_000;
const RETRY_MS = 1000;

/** The daemon's agents come first: the longer the list, the less often it is asked for. */
const restMs = (/** @type {number} */ count) => 250 + count / 4;

export class Feed {
  /** @type {'connecting' | 'connected' | 'away' | 'locked'} */
  link = 'connecting';
  /** Why the daemon would not give the list, or ''. */
  refusal = '';
  /** @type {Agent[]} */
  agents = [];
  /** How many the daemon has that were not loaded. */
  omitted = 0;
  /** The `as_of` that `agents` answers. */
  asOf = '';
  /** @type {Host[]} */
  hosts = [];
  /** @type {Health | undefined} */
  health;
  /** @type {Limit[]} */
  limits = [];
  /** Whether words have been erased since the page was loaded. */
  hasErased = false;
  /** How many tokens were pasted, and how many of those the daemon has refused. */
  tokensPasted = 0;
  tokensRefused = 0;
  /** When the daemon last answered, by its clock; 0 if it never has. */
  heardAt = 0;
  /** How often the daemon has come back. Each time, its log may be a restored one. */
  returns = 0;

  #query = { host: 'all', as_of: '' };
  #listed = '';
  /** @type {Map<string, number>} Each host's `erased_seq` when it was first heard of. */
  #erasedSeqs = new Map();
  #wasCutOff = false;
  #clockOffsetMs = 0;
  #hurried = false;
  #awaitsGrowth = false;
  #interrupt = () => {};
  /** @type {AbortController | undefined} */
  #tail;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    document.addEventListener('visibilitychange', () => this.hurry());
  }

  /** The daemon's clock, which over `ssh -L` is not the browser's. It stands while that is away. */
  now() {
    return (this.link === 'away' && this.heardAt) || Date.now() + this.#clockOffsetMs;
  }

  /** @param {string} host @param {string} asOf */
  ask(host, asOf) {
    const query = { host: host || 'all', as_of: asOf };
    if (query.host !== this.#query.host || query.as_of !== this.#query.as_of) this.hurry();
    this.#query = query;
  }

  hurry() {
    this.#hurried = true;
    this.#interrupt();
  }

  async run() {
    for (;;) {
      this.#hurried = false;
      await this.#refresh();
      this.#changed();
      await this.#waitForNews();
    }
  }

  async #refresh() {
    // A long list may well be slow, so a frozen daemon is told by a probe beside it.
    const probing = setInterval(() => {
      if (this.link !== 'away') this.#promptly('/livez').catch(() => {});
    }, POLL_MS);
    const { tokensPasted } = this;
    try {
      this.hosts = (await this.#promptly('/v1/hosts')).hosts;
      this.#noteErasures();
      this.heardAt = Date.parse(this.hosts[0].last_seen ?? '');
      this.#clockOffsetMs = this.heardAt - Date.now();
      await Promise.all([this.#fetchHealth(), this.#fetchList()]);
      this.link = 'connected';
      this.refusal = '';
      if (this.#wasCutOff) this.returns++;
      this.#wasCutOff = false;
    } catch (error) {
      this.#listed = '';
      this.#wasCutOff ||= !(error instanceof Refusal) || error.status === 401;
      this.refusal = error instanceof Refusal ? error.message : '';
      if (!(error instanceof Refusal)) this.link = 'away';
      else this.link = error.status === 401 ? 'locked' : 'connected';
      if (this.link === 'locked') this.tokensRefused = tokensPasted;
    }
    clearInterval(probing);
  }

  #noteErasures() {
    for (const { host, erased_seq = 0 } of this.hosts) {
      if (!this.#erasedSeqs.has(host)) this.#erasedSeqs.set(host, erased_seq);
      this.hasErased ||= erased_seq > 0 && erased_seq !== this.#erasedSeqs.get(host);
    }
  }

  /** @param {string} path */
  #promptly(path) {
    const late = setTimeout(() => {
      this.link = 'away';
      this.#changed();
    }, SILENCE_MS);
    return getJson(path).finally(() => clearTimeout(late));
  }

  async #fetchHealth() {
    this.health = await getJson('/v1/health').catch(() => undefined);
  }

  async #fetchList() {
    const query = { ...this.#query, limit: MAX_INSTANCES };
    const isPast = Date.parse(query.as_of) < this.heardAt;
    const heads = this.hosts.map((host) => [host.status, isPast || host.verified_size]);
    const signature = JSON.stringify([query, heads]);
    if (signature === this.#listed) return;

    const { instances, total_count, next_cursor } = await getJson('/v1/instances', query);
    this.limits = (await getJson('/v1/limits', { host: query.host })).limits;
    // The list is cut by project name, which must not hide an agent that is waiting.
    const open = await Promise.all(
      (next_cursor ? ['active', 'stale'] : []).map((status) =>
        getJson('/v1/instances', { ...query, status }),
      ),
    );
    /** @type {Instance[]} */
    const loaded = instances.concat(...open.map((reply) => reply.instances));
    const distinct = new Set(loaded.map(({ instance_id, host }) => `${instance_id}@${host}`));
    this.agents = agentsOf(loaded, this.hosts);
    this.omitted = next_cursor ? Math.max(0, total_count - distinct.size) : 0;
    this.asOf = query.as_of;
    this.#listed = signature;
  }

  async #waitForNews() {
    // A browser allows a site six connections over all its tabs, so hidden ones hold none.
    if (document.hidden) this.#tail?.abort();
    if (document.hidden || this.link === 'locked') return this.#pause(SLOW_POLL_MS);
    if (this.link === 'away' || this.refusal) return this.#pause(RETRY_MS);
    await this.#pause(restMs(this.agents.length));
    this.#openTail();
    return this.#pause(POLL_MS, { orGrowth: true });
  }

  /** One tail serves until it ends. If it fails, the refresh that follows finds out why. */
  #openTail() {
    if (this.#tail) return;
    this.#tail = new AbortController();
    const ended = () => {
      this.#tail = undefined;
      if (this.#awaitsGrowth) this.#interrupt();
    };
    logGrowth(this.hosts[0].verified_size, this.#tail.signal).then(ended, ended);
  }

  /** @param {number} ms @returns {Promise<void>} */
  #pause(ms, { orGrowth = false } = {}) {
    this.#awaitsGrowth = orGrowth;
    return new Promise((resolve) => {
      this.#interrupt = resolve;
      setTimeout(resolve, this.#hurried ? 0 : ms);
    });
  }
}
