// One agent in full: its facts, its resume command, its events and its brief.
/** @import { Brief, Instance } from './types.js' */
/** @import { Go, View } from './address.js' */
import { Refusal, getEvents, getJson } from './api.js';
import { briefBlocks } from './brief.js';
import { byId, definitions, element, setChildren, setText } from './dom.js';
import { EventList } from './event_list.js';
import { keyOf, phaseOf } from './fleet.js';
import { dotted, formatMoment, inWords } from './format.js';

const PAGE_EVENTS = 100;
const MAX_EVENTS = 1000;
const COPIED_MS = 2000;
const RETRY_MS = 3000;

/** @param {Instance} instance */
function facts(instance) {
  const { git, harness, process, alive } = instance;
  const reason = instance.close_reason ?? inWords(instance.stale_reason ?? '');
  const phase = phaseOf(instance.status, instance.state);
  const state = element('span', 'phase', dotted(phase, reason));
  state.dataset.phase = phase;
  const life = alive !== undefined && (alive ? 'running' : 'gone');
  return definitions([
    ['State', state],
    ['Project', instance.project],
    ['Epic', instance.current_epic],
    ['Context', `${instance.context_percent}%`],
    ['Identity', instance.identity],
    ['Harness', harness?.name],
    ['Folder', harness?.cwd],
    ['Git', dotted(git?.branch, git?.commit?.slice(0, 10))],
    ['Host', dotted(instance.host, process && `pid ${process.pid}`, life)],
    ['Parent', instance.parent_id],
    ['Follows', instance.previous_id],
    ['Tags', instance.tags.join(', ')],
    ['Started', formatMoment(Date.parse(instance.created_at))],
    ['Last seen', formatMoment(Date.parse(instance.last_heartbeat))],
  ]);
}

async function copyCommand() {
  try {
    await navigator.clipboard.writeText(byId('command').textContent ?? '');
    setText(byId('copy'), 'Copied');
  } catch {
    getSelection()?.selectAllChildren(byId('command'));
    setText(byId('copy'), 'Press Ctrl+C');
  }
  setTimeout(() => setText(byId('copy'), 'Copy'), COPIED_MS);
}

/** @param {Brief | undefined} brief @param {View} view */
function showBrief(brief, view) {
  const notes = (brief?.warnings ?? []).map(({ message }) => element('p', 'warning', message));
  if (brief?.instance.status === 'active') {
    notes.push(element('p', 'aside', 'It is still running. The command is for when it has ended.'));
  }
  if (view.agent_host) notes.push(element('p', 'aside', `Run it on ${view.agent_host}.`));
  byId('resume').hidden = !brief?.resume_command;
  setText(byId('command'), brief?.resume_command ?? '');
  setChildren(byId('warnings'), notes);
  const caveat = element(
    'p',
    'warning',
    'The brief tells how things stand now, not at that moment.',
  );
  setChildren(byId('brief'), [...(view.as_of ? [caveat] : []), ...briefBlocks(brief?.brief ?? '')]);
}

export class Detail {
  #events = new EventList();
  #key = '';
  #limit = PAGE_EVENTS;
  /** What the panel was last fetched for. */
  #fetched = '';
  #busy = false;
  #changed;

  /** @param {() => void} changed Should call `show` again. @param {Go} go */
  constructor(changed, go) {
    this.#changed = changed;
    byId('copy').addEventListener('click', copyCommand);
    byId('show-events').addEventListener('click', () => go({ tab: '' }));
    byId('show-brief').addEventListener('click', () => go({ tab: 'brief' }));
    byId('older').addEventListener('click', () => {
      this.#limit = Math.min(MAX_EVENTS, this.#limit + PAGE_EVENTS);
      changed();
    });
  }

  /** @param {View} view @param {string} stamp Changes when there may be news of the agent. */
  show(view, stamp) {
    const onBrief = view.tab === 'brief';
    byId('show-events').ariaPressed = String(!onBrief);
    byId('show-brief').ariaPressed = String(onBrief);
    byId('history').hidden = onBrief;
    byId('brief').hidden = !onBrief;

    const key = keyOf(view.agent, view.agent_host);
    if (key !== this.#key) {
      this.#key = key;
      this.#limit = PAGE_EVENTS;
      this.#fetched = '';
      this.#clear(view);
    }
    const wanted = JSON.stringify([key, view.as_of, stamp, this.#limit]);
    if (this.#busy || wanted === this.#fetched) return;
    this.#fetched = wanted;
    this.#busy = true;
    this.#fetch(view, key).finally(() => {
      this.#busy = false;
      this.#changed();
    });
  }

  /** @param {View} view */
  #clear(view) {
    this.#events.show([]);
    setChildren(byId('facts'), []);
    showBrief(undefined, view);
    for (const id of ['older', 'rest', 'detail-problem']) byId(id).hidden = true;
  }

  /** @param {View} view @param {string} key */
  async #fetch(view, key) {
    const { agent, agent_host: host, as_of } = view;
    const path = `/v1/instances/${encodeURIComponent(agent)}`;
    const limit = this.#limit;
    // as_of includes its moment, and until does not.
    const until = as_of && new Date(Date.parse(as_of) + 1).toISOString();
    const which = { instance_id: agent, host, until, exclude_event_type: 'instance_heartbeat' };
    try {
      const [{ instance }, brief, { events, more }] = await Promise.all([
        getJson(path, { host, as_of }),
        getJson(`${path}/brief`, { host }),
        getEvents({ ...which, order: 'desc', limit }),
      ]);
      if (key !== this.#key) return;
      setChildren(byId('facts'), facts(instance));
      showBrief(brief, view);
      this.#events.show(events);
      const canGoOn = events.length === limit && limit < MAX_EVENTS;
      byId('older').hidden = !canGoOn;
      byId('rest').hidden = canGoOn || !more;
      byId('detail-problem').hidden = true;
    } catch (error) {
      if (key === this.#key) this.#showProblem(error, view);
    }
  }

  /** @param {unknown} error @param {View} view */
  #showProblem(error, view) {
    let problem = 'The daemon did not answer.';
    if (error instanceof Refusal) {
      const isTooEarly = error.status === 404 && view.as_of;
      problem = isTooEarly ? 'This agent was not on the roll at that moment.' : error.message;
      this.#clear(view);
    }
    if (!(error instanceof Refusal) || error.status >= 500) {
      setTimeout(() => (this.#fetched = ''), RETRY_MS);
    }
    setText(byId('detail-problem'), problem);
    byId('detail-problem').hidden = false;
  }
}
