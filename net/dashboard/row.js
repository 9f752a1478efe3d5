// The two kinds of row in the list: a group's heading, and an agent.
/** @import { Agent, Period } from './types.js' */
/** @import { Group } from './fleet.js' */
/** @import { Lane } from './lanes.js' */
import { element, setText } from './dom.js';
import { WAITING_GROUP } from './fleet.js';
import { dotted, formatAge, formatCount, inWords } from './format.js';
import { createLane, drawLane } from './lane_view.js';
import { spansOf } from './spans.js';

/** Where the daemon writes a checkpoint by itself. */
const CONTEXT_HIGH_PERCENT = 80;

export class HeadingRow {
  #title = element('bdi', 'title');
  #count = element('span', 'count');
  element = element('div', 'heading', this.#title, this.#count);

  /** @param {Group} group */
  show({ key, title, agents }) {
    this.element.setAttribute('aria-hidden', 'true'); // Each agent's id names its project.
    this.element.classList.toggle('urgent', key === WAITING_GROUP);
    setText(this.#title, title);
    setText(this.#count, formatCount(agents.length));
  }
}

/** @param {Agent} agent @param {Lane | undefined} lane @param {number} moment */
function sinceWhen({ instance, phase }, lane, moment) {
  const last = Date.parse(instance.closed_at ?? instance.last_heartbeat);
  const seen = `${formatAge(moment - last)} ago`;
  if (phase === 'closed') return seen;
  const spans = lane ? spansOf(lane.steps, instance.state, moment) : [];
  const current = spans.findLast((span) => span.start <= moment);
  const isKnown = current?.phase === phase && (lane?.whole || current !== spans[0]);
  if (!isKnown || phase === 'stale' || phase === 'active') return `seen ${seen}`;
  return `for ${formatAge(moment - current.start)}`;
}

/** @param {Agent} agent @param {Lane | undefined} lane @param {number} moment */
function latestNews({ instance }, lane, moment) {
  const news = lane?.steps.findLast((step) => step.news && step.time <= moment)?.news;
  const reason = instance.close_reason ?? inWords(instance.stale_reason ?? '');
  return dotted(instance.conflict && 'runs on two hosts', reason, news);
}

export class AgentRow {
  #id = element('span', 'id');
  #where = element('span', 'minor');
  #epic = element('span', 'epic');
  #news = element('span', 'minor');
  #phase = element('span', 'phase');
  #since = element('span', 'minor');
  #meter = element('span', 'meter');
  #percent = element('span', 'percent');
  #lane = createLane();
  element = element(
    'div',
    'agent',
    element('div', 'who', this.#id, this.#where),
    element('div', 'work', this.#epic, this.#news),
    element('div', 'state', this.#phase, this.#since),
    element('div', 'context', this.#meter, this.#percent),
    element('div', 'lane', this.#lane),
  );

  /**
   * @param {Agent} agent @param {Lane | undefined} lane @param {Period} period
   * @param {boolean} namesHost
   */
  show(agent, lane, period, namesHost) {
    const { instance_id, identity, harness, git, host, parent_id } = agent.instance;
    const { current_epic = '', context_percent } = agent.instance;
    this.element.dataset.phase = agent.phase;
    setText(this.#id, instance_id);
    setText(
      this.#where,
      dotted(identity, parent_id && 'sub-agent', harness?.name, git?.branch, namesHost && host),
    );
    setText(this.#epic, current_epic);
    setText(this.#news, latestNews(agent, lane, period.moment));
    setText(this.#phase, agent.phase);
    setText(this.#since, sinceWhen(agent, lane, period.moment));
    setText(this.#percent, `${context_percent}%`);
    this.#meter.style.setProperty('--full', `${context_percent}%`);
    this.#meter.classList.toggle('high', context_percent >= CONTEXT_HIGH_PERCENT);
    drawLane(this.#lane, agent, lane, period);
  }
}
