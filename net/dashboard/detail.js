// One agent in full: its facts, its resume command, its events and its brief.
/** @import { Agent, Brief, Host, Instance } from './types.js' */
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { formatCost } from './amounts.js';
import { NO_ANSWER, Refusal, getJson } from './api.js';
import { briefBlocks } from './brief.js';
import { copyButton } from './copy.js';
import { byId, definitions, element, series, setChildren, setText } from './dom.js';
import { EventList } from './event_list.js';
import { endingOf, hasStopped, phaseOf, standingOf } from './fleet.js';
import { formatAge, formatMoment, formatShort, inWords } from './format.js';
import { getHistory } from './history.js';
import { stampOf } from './lanes.js';

const PAGE_EVENTS = 100;
const MAX_EVENTS = 1000;
const RETRY_MS = 3000;

/** @param {Instance} instance */
function facts(instance) {
  const { git, harness, process, alive, terminal, title, last_prompt, usage } = instance;
  const phase = phaseOf(instance);
  const standing = standingOf(instance);
  const state = element('span', 'phase', series(inWords(standing), endingOf(instance)) ?? '');
  state.dataset.phase = standing;
  const life = alive !== undefined && (alive ? 'running' : 'gone');
  const tmux = terminal?.tmux;
  return definitions([
    ['Id', instance.instance_id],
    ['State', state],
    [phase === 'waiting' ? 'Asks' : 'Doing', instance.doing],
    ['Was doing', instance.doing ? undefined : instance.was_doing],
    ['Failure', instance.failure],
    ['Last prompt', last_prompt === title ? undefined : last_prompt],
    ['Last reply', instance.last_reply],
    ['Which ends', instance.reply_end === instance.last_reply ? undefined : instance.reply_end],
    ['Cost so far', usage && `${formatCost(usage)}, for ${formatShort(usage.total)} tokens`],
    ['Project', instance.project],
    ['Epic', instance.current_epic],
    ['Context', instance.context_reported ? `${instance.context_percent}%` : undefined],
    ['Identity', instance.identity],
    ['Harness', series(harness?.name, instance.model)],
    ['Folder', harness?.cwd],
    ['Git', series(git?.branch, git?.commit?.slice(0, 10))],
    ['Host', series(instance.host, process && `pid ${process.pid}`, life)],
    ['Terminal', series(terminal?.tty, tmux && 'tmux', tmux?.session, tmux?.pane)],
    ['Parent', instance.parent_id],
    ['Follows', instance.previous_id],
    ['Tags', series(...instance.tags)],
    ['Source', instance.imported ? 'Imported from its transcript' : undefined],
    ['Started', formatMoment(Date.parse(instance.created_at))],
    ['Last seen', formatMoment(Date.parse(instance.last_heartbeat))],
  ]);
}

/**
 * The command that brings it back, and what to know before running it.
 * @param {Brief} brief @param {Host | undefined} remote The other host that has it.
 */
function wayBack({ instance, resume_command = '', sandbox_command = '', warnings }, remote) {
  /** @param {string} text */
  const aside = (text) => element('p', 'aside', text);
  if (sandbox_command) {
    return { command: sandbox_command, notes: [aside('It ran in a sandbox. Run this inside that.')] };
  }
  if (remote?.status === 'silent') {
    const note = `${remote.host} is silent. Run this here to take the agent over, from its brief.`;
    return { command: `rollcall resume ${instance.instance_id} --exec`, notes: [aside(note)] };
  }
  const notes = warnings.map(({ message }) => element('p', 'warning', message));
  if (!hasStopped(phaseOf(instance))) {
    notes.push(aside('It is still running. The command is for when it has ended.'));
  }
  if (remote) notes.push(aside(`Run it on ${remote.host}.`));
  return { command: resume_command, notes };
}

/** @param {Brief} brief @param {View} view */
function showBrief(brief, view) {
  const caveat = element(
    'p',
    'warning',
    'The brief tells how things stand now, not at that moment.',
  );
  setChildren(byId('brief'), [...(view.as_of ? [caveat] : []), ...briefBlocks(brief.brief)]);
}

export class Detail {
  #events = new EventList();
  /** The id and the host of the agent shown. */
  #key = '';
  /** Chosen once, so that the tab does not change under its reader. */
  #defaultTab = '';
  /** As it is copied: the page spells out some characters. */
  #command = '';
  #limit = PAGE_EVENTS;
  /** What the panel was last fetched for. */
  #fetched = '';
  #busy = false;
  #changed;

  /** @param {() => void} changed Should call `show` again. @param {Go} go */
  constructor(changed, go) {
    this.#changed = changed;
    byId('command').after(copyButton(() => this.#command));
    byId('show-events').addEventListener('click', () => go({ tab: 'events' }));
    byId('show-brief').addEventListener('click', () => go({ tab: 'brief' }));
    byId('show-conversation').addEventListener('click', () => go({ tab: 'conversation' }));
    byId('older').addEventListener('click', () => {
      this.#limit = Math.min(MAX_EVENTS, this.#limit + PAGE_EVENTS);
      changed();
    });
  }

  /** The next agent shown is opened afresh, even if it is the same. */
  forget() {
    this.#key = '';
  }

  /** @param {View} view @param {Feed} feed @param {Agent | undefined} agent If it is listed. */
  show(view, feed, agent) {
    const host = agent?.remote ?? view.agent_host;
    const key = `${view.agent}@${host}`;
    if (key !== this.#key) {
      this.#key = key;
      this.#limit = PAGE_EVENTS;
      this.#fetched = '';
      this.#defaultTab = '';
      this.#clear();
    }
    if (agent) this.#showFacts(agent.instance);
    const onBrief = (view.tab || this.#defaultTab) === 'brief';
    byId('show-events').ariaPressed = String(!onBrief);
    byId('show-brief').ariaPressed = String(onBrief);
    byId('history').hidden = onBrief;
    byId('brief').hidden = !onBrief;

    const remote = feed.hosts.find((one) => !one.self && one.host === host);
    // Its warnings say how long it has been silent.
    const { status, last_heartbeat = '' } = agent?.instance ?? {};
    const silence = status !== 'active' && formatAge(feed.now() - Date.parse(last_heartbeat));
    const news = [agent && stampOf(agent), silence, remote?.status, feed.returns];
    const wanted = JSON.stringify([key, view.as_of, news, this.#limit]);
    if (feed.link === 'away' && !this.#fetched) this.#showProblem(NO_ANSWER);
    if (feed.link !== 'connected' || this.#busy || wanted === this.#fetched) return;
    this.#fetched = wanted;
    this.#busy = true;
    this.#fetch({ ...view, agent_host: host }, key, remote, feed.hosts[0].host).finally(() => {
      this.#busy = false;
      this.#changed();
    });
  }

  #clear() {
    this.#events.show([]);
    this.#showWayBack({ command: '', notes: [] });
    for (const id of ['facts', 'brief']) setChildren(byId(id), []);
    for (const id of ['older', 'rest', 'detail-problem']) byId(id).hidden = true;
  }

  /** @param {Instance} instance */
  #showFacts(instance) {
    this.#defaultTab ||= hasStopped(phaseOf(instance)) ? 'brief' : 'events';
    setChildren(byId('facts'), facts(instance));
  }

  /** @param {{command: string, notes: Element[]}} way */
  #showWayBack({ command, notes }) {
    this.#command = command;
    byId('resume').hidden = !command;
    setText(byId('command'), command);
    setChildren(byId('warnings'), notes);
  }

  /**
   * @param {View} view @param {string} key
   * @param {Host | undefined} remote @param {string} ownHost
   */
  async #fetch(view, key, remote, ownHost) {
    const { agent, agent_host: host, as_of } = view;
    const path = `/v1/instances/${encodeURIComponent(agent)}`;
    const limit = this.#limit;
    // as_of includes its moment, and until does not.
    const until = as_of && new Date(Date.parse(as_of) + 1).toISOString();
    const which = { instance_id: agent, until, limit, exclude_event_type: 'instance_heartbeat' };
    try {
      const { instance } = await getJson(path, { host, as_of });
      // What is imported later is last in the log, and would push out what is really the newest.
      const exclude_imported = !instance.imported;
      const [brief, { events, more }] = await Promise.all([
        getJson(`${path}/brief`, { host }),
        getHistory(host || ownHost, { ...which, exclude_imported }),
      ]);
      if (key !== this.#key) return;
      this.#showFacts(instance);
      this.#showWayBack(wayBack(brief, remote));
      showBrief(brief, view);
      this.#events.show(events);
      const canGoOn = events.length === limit && limit < MAX_EVENTS;
      byId('older').hidden = !canGoOn;
      byId('rest').hidden = canGoOn || !more;
      byId('detail-problem').hidden = true;
    } catch (error) {
      if (key === this.#key) this.#fail(error, view);
    }
  }

  /** @param {unknown} error @param {View} view */
  #fail(error, view) {
    let problem = NO_ANSWER;
    if (error instanceof Refusal) {
      const isTooEarly = error.status === 404 && view.as_of;
      problem = isTooEarly ? 'This agent was not on the roll at that moment.' : error.message;
      this.#clear();
    }
    if (!(error instanceof Refusal) || error.status >= 500) {
      setTimeout(() => (this.#fetched = ''), RETRY_MS);
    }
    this.#showProblem(problem);
  }

  /** @param {string} problem */
  #showProblem(problem) {
    setText(byId('detail-problem'), problem);
    byId('detail-problem').hidden = false;
  }
}
