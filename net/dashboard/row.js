// An agent's row in the list.
/** @import { Agent, Period } from './types.js' */
/** @import { Lane } from './lanes.js' */
import { formatCost } from './amounts.js';
import { labelOf, summaryOf } from './describe.js';
import { element, prose, setText } from './dom.js';
import { doingOf, titleOf } from './fleet.js';
import { formatAge, inWords } from './format.js';
import { createLane, drawLane } from './lane_view.js';

/** Where the daemon writes a checkpoint by itself. */
const CONTEXT_HIGH_PERCENT = 80;
const CONFLICT = { label: 'conflict', text: 'runs on two hosts' };

/** The time that `rollcall ls` counts from, and the words around its age. @param {Agent} agent */
function sinceWhen({ instance, phase }) {
  const { last_heartbeat, closed_at, state_since = last_heartbeat, last_progress = '' } = instance;
  const isAtRest = instance.needs_you || phase === 'waiting' || phase === 'idle';
  if (isAtRest) return { time: state_since, before: 'for ' };
  if (phase === 'closed') return { time: closed_at ?? last_heartbeat, after: ' ago' };
  if (phase !== 'working') return { time: last_heartbeat, before: 'seen ', after: ' ago' };
  const time = last_progress > state_since ? last_progress : state_since;
  return { time, before: 'progress ', after: ' ago' };
}

/**
 * Its latest event, unless the row says that already.
 * @param {Agent} agent @param {Lane | undefined} lane @param {number} moment
 */
function newsOf({ instance, phase }, lane, moment) {
  const event = lane?.news;
  if (!event || Date.parse(event.time) > moment) return undefined;
  const isDoing =
    (instance.doing || instance.was_doing) && ['tool_started', 'input_requested'].includes(event.type);
  const isPrompt = event.type === 'prompt_submitted';
  const isTold = instance.last_prompt === instance.title || phase === 'working';
  const text = isDoing || (isPrompt && isTold) ? '' : summaryOf(event);
  return text ? { label: labelOf(event), text } : undefined;
}

/** A line of users' text, after a word that says what it is. */
class Labelled {
  #label = element('span', 'label');
  #text = prose('span', 'text');

  /** @param {string} className */
  constructor(className) {
    this.element = element('div', `line ${className}`, this.#label, this.#text);
  }

  show({ label, text } = { label: '', text: '' }) {
    setText(this.#label, label && text && `${label}:`);
    setText(this.#text, text);
  }
}

export class AgentRow {
  #title = prose('span', 'title');
  #stem = element('span', 'stem');
  #hash = element('span', 'hash');
  #project = prose('span', 'project');
  #identity = prose('span', 'branch');
  #harness = prose('span', 'harness');
  #branch = prose('span', 'branch');
  #host = prose('span', 'host');
  #doing = new Labelled('doing');
  #news = new Labelled('news minor');
  #phase = element('span', 'phase');
  #since = element('span', 'since minor');
  #meter = element('span', 'meter');
  #percent = element('span', 'percent');
  #cost = element('span', 'cost minor');
  #lane = createLane();
  element = element(
    'div',
    'agent',
    element(
      'div',
      'who',
      element('div', 'line', this.#title),
      element(
        'div',
        'line minor',
        element('span', 'id', this.#stem, this.#hash),
        this.#project,
        this.#identity,
        this.#harness,
        this.#branch,
        this.#host,
      ),
    ),
    element('div', 'work', this.#doing.element, this.#news.element),
    element('div', 'state', this.#phase, this.#since),
    element('div', 'context', this.#meter, this.#percent, this.#cost),
    element('div', 'lane', this.#lane),
  );

  /**
   * @param {Agent} agent @param {Lane | undefined} lane @param {Period} period
   * @param {boolean} namesHost
   */
  show(agent, lane, period, namesHost) {
    const { instance_id, identity = '', harness, git, host, agent_id, conflict } = agent.instance;
    const { context_percent, context_reported, project, usage, needs_you } = agent.instance;
    this.element.dataset.phase = agent.standing;
    this.element.classList.toggle('needs-you', Boolean(needs_you));
    this.element.classList.toggle('sub', Boolean(agent_id));
    setText(this.#title, titleOf(agent.instance));
    const cut = instance_id.lastIndexOf('-');
    setText(this.#stem, instance_id.slice(0, cut));
    setText(this.#hash, instance_id.slice(cut));
    // An id has only the letters from a to z.
    setText(this.#project, /[^ -~]/.test(project) ? project : '');
    setText(this.#identity, identity);
    setText(this.#harness, agent_id ? 'sub-agent' : (harness?.name ?? ''));
    setText(this.#branch, git?.branch ?? '');
    setText(this.#host, namesHost ? host : '');
    this.#doing.show(conflict ? CONFLICT : doingOf(agent.instance));
    this.#news.show(newsOf(agent, lane, period.moment));
    setText(this.#phase, inWords(agent.standing));
    const { time, before = '', after = '' } = sinceWhen(agent);
    setText(this.#since, formatAge(period.moment - Date.parse(time)));
    Object.assign(this.#since.dataset, { before, after });
    setText(this.#percent, context_reported ? `${context_percent}%` : '');
    setText(this.#cost, usage ? formatCost(usage) : '');
    this.#meter.hidden = !context_reported;
    this.#meter.style.setProperty('--full', `${context_percent}%`);
    this.#meter.classList.toggle('high', context_percent >= CONTEXT_HIGH_PERCENT);
    drawLane(this.#lane, agent, lane, period);
  }
}
