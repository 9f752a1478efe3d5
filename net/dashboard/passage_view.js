// Draws a conversation's passages. Work and sub-agents are folded, and filled only when opened.
/** @import { Passage, Step, SubAgent } from './types.js' */
/** @import { AgentRecord } from './record.js' */
import { NO_ANSWER } from './api.js';
import { isFailure, pathsOf, summaryOf, textOf, wordsOf } from './describe.js';
import { arrange, element, link, prose, setText } from './dom.js';
import { eventItem } from './event_list.js';
import { dotted, formatCount, formatDate, formatMinute, plural } from './format.js';
import { markdownBlocks } from './markdown.js';

/**
 * @typedef {object} Drawn
 * @property {HTMLElement} element
 * @property {(passage: Passage) => void} [update]
 * @property {(place: string) => HTMLElement | undefined} [reveal] Unfolds it to a place in it.
 * @property {() => void} [unfold]
 */

const STEP_CHARS = 4000;

/** @param {Passage} passage */
export const keyOf = ({ subagent, steps }) => subagent?.instance_id ?? steps[0].places[0];

/** @param {Passage} passage @param {string} who @param {Element[]} body */
function speech(passage, who, ...body) {
  const key = keyOf(passage);
  const heading = element(
    'header',
    '',
    element('b', '', who),
    link({ at: key }, formatMinute(Date.parse(passage.time))),
  );
  const kind = passage.kind === 'said' ? 'interim' : passage.kind;
  const made = element('section', kind, heading, ...body);
  made.dataset.place = key;
  return { element: made };
}

/** @param {Passage} passage @param {string} asker */
function prompt(passage, asker) {
  const { data } = passage.steps[0].event;
  const body = textOf(data.prompt)
    ? prose('p', 'text', textOf(data.prompt))
    : element('p', 'aside', 'Its words were not recorded.');
  return speech(passage, data.automatic === true ? 'Automatic prompt' : asker, body);
}

/** @param {Passage} passage */
function reply(passage) {
  const { outcome = 'completed' } = passage.steps[0].event.data;
  const body = element('div', 'text markdown', ...markdownBlocks(passage.markdown ?? []));
  const who = passage.kind === 'said' ? 'While working' : 'Reply';
  return speech(passage, dotted(who, outcome !== 'completed' && textOf(outcome)), body);
}

/** @param {Passage} passage @param {string} who */
const exchange = (passage, who) =>
  speech(passage, who, prose('p', 'text', wordsOf(passage.steps[0].event)));

/** @param {Step[]} steps */
function workSummary(steps) {
  const events = steps.map(({ event }) => event);
  const calls = events.filter(({ type }) => type.startsWith('tool_'));
  const files = new Set(events.flatMap(({ data }) => pathsOf(data))).size;
  const failures = events.filter(isFailure).length;
  const isUsage = events.every(({ type }) => type === 'instance_usage');
  const other = isUsage ? 'Tokens' : plural(steps.length, 'event');
  const count = calls.length > 0 ? plural(calls.length, 'tool call') : other;
  return {
    count: dotted(count, files > 0 && plural(files, 'file')),
    failed: failures > 0 ? `${formatCount(failures)} failed` : '',
    gist: (calls.length > 0 ? calls : events)
      .slice(0, 8)
      .map((event) => summaryOf(event, 60))
      .join(' · '),
  };
}

/** @returns {Drawn} */
function work() {
  const parts = { count: element('span'), failed: element('span', 'failed'), gist: prose() };
  const list = element('ol', 'events');
  const fold = element('details', 'fold', element('summary', '', ...Object.values(parts)), list);
  /** @type {Step[]} */
  let steps = [];
  /** @type {Map<string, HTMLElement>} */
  const items = new Map();
  /** @param {Step} step */
  function itemOf({ event, places }) {
    const item = items.get(places.join()) ?? eventItem(event, STEP_CHARS);
    items.set(places.join(), item);
    return item;
  }
  const fill = () => fold.hasAttribute('open') && arrange(list, steps.map(itemOf));
  fold.addEventListener('toggle', fill);
  function unfold() {
    fold.toggleAttribute('open', true);
    fill();
  }
  return {
    element: fold,
    unfold,
    update(passage) {
      steps = passage.steps;
      const { count, failed, gist } = workSummary(steps);
      setText(parts.count, count);
      setText(parts.failed, failed);
      setText(parts.gist, gist);
      fill();
    },
    reveal(place) {
      const step = steps.find(({ places }) => places.includes(place));
      if (!step) return undefined;
      unfold();
      return itemOf(step);
    },
  };
}

/** @param {SubAgent} subagent @param {AgentRecord} record Its own. @returns {Drawn} */
function subAgent({ title, tags, instance_id }, record) {
  const name = prose('span', '', title || tags.join(' ') || instance_id);
  const body = element('div', 'passages');
  const inner = new PassageList(body);
  const summary = element('summary', '', element('span', '', 'Sub-agent'), name);
  const fold = element('details', 'fold child', summary, body);
  fold.addEventListener('toggle', () => {
    if (!fold.hasAttribute('open')) return;
    record.read().then(
      () => inner.show(record),
      () => arrange(body, [element('p', 'warning', NO_ANSWER)]),
    );
  });
  function unfold() {
    fold.toggleAttribute('open', true);
    inner.show(record);
  }
  return {
    element: fold,
    unfold,
    update: () => fold.hasAttribute('open') && inner.show(record),
    reveal(place) {
      if (!record.has(place)) return undefined;
      unfold();
      return inner.reveal(place);
    },
  };
}

/** @param {Passage} passage @param {AgentRecord} record @returns {Drawn} */
function draw(passage, record) {
  if (passage.subagent) return subAgent(passage.subagent, record.child(passage.subagent));
  if (passage.kind === 'work') return work();
  if (passage.kind === 'prompt') return prompt(passage, record.isSubAgent ? 'Task' : 'Prompt');
  if (passage.kind === 'reply' || passage.kind === 'said') return reply(passage);
  if (passage.kind === 'question') return exchange(passage, 'Question');
  if (passage.kind === 'answer') return exchange(passage, 'Answer');
  return { element: element('ol', 'events remark', eventItem(passage.steps[0].event, STEP_CHARS)) };
}

export class PassageList {
  /** @type {Map<string, Drawn>} Kept between calls, so that what is open stays open. */
  #drawn = new Map();
  #box;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
  }

  /** @param {AgentRecord} record */
  show(record) {
    /** @type {Map<string, Drawn>} */
    const drawn = new Map();
    for (const passage of record.passages) {
      const day = formatDate(Date.parse(passage.time));
      drawn.set(
        day,
        drawn.get(day) ?? this.#drawn.get(day) ?? { element: element('h3', 'day', day) },
      );
      const one = this.#drawn.get(keyOf(passage)) ?? draw(passage, record);
      one.update?.(passage);
      drawn.set(keyOf(passage), one);
    }
    for (const [key, one] of drawn) one.element.dataset.key = key;
    this.#drawn = drawn;
    arrange(
      this.#box,
      [...drawn.values()].map((one) => one.element),
    );
  }

  /** @param {string[]} keys */
  unfold(keys) {
    for (const key of keys) this.#drawn.get(key)?.unfold?.();
  }

  /** @param {string} place */
  reveal(place) {
    for (const [key, one] of this.#drawn) {
      const found = one.reveal ? one.reveal(place) : key === place && one.element;
      if (found) return found;
    }
    return undefined;
  }
}
