// An agent's events, newest first. Each opens to the event as it is stored.
/** @import { LogEvent } from './types.js' */
import { isFailure, labelOf, summaryOf, timeOf, wordsOf } from './describe.js';
import { arrange, byId, element, prose } from './dom.js';
import { formatDay, formatSecond } from './format.js';

/** Its label has the colour of its mark on a timeline. @param {LogEvent} event */
function labelClass(event) {
  if (isFailure(event)) return 'label failure';
  if (event.type === 'checkpoint_created') return 'label checkpoint';
  return event.type === 'prompt_submitted' ? 'label prompt' : 'label';
}

/** @param {LogEvent} event @param {number} [maxChars] If given, its lines are kept. */
export function eventItem(event, maxChars) {
  const words = maxChars ? wordsOf(event).slice(0, maxChars).trim() : summaryOf(event);
  const summary = element(
    'summary',
    '',
    element('time', '', formatSecond(timeOf(event))),
    element('span', labelClass(event), labelOf(event)),
    prose('span', words.includes('\n') ? 'said lines' : 'said', words),
  );
  const details = element('details', '', summary);
  const fill = () => details.append(element('pre', '', JSON.stringify(event, null, 2)));
  details.addEventListener('toggle', fill, { once: true });
  return element('li', '', details);
}

export class EventList {
  /** @type {Map<string, HTMLElement>} Kept between calls, so that what is open stays open. */
  #items = new Map();

  /** @param {LogEvent[]} events */
  show(events) {
    const items = new Map();
    for (const event of events.toSorted((a, b) => timeOf(b) - timeOf(a))) {
      const day = formatDay(timeOf(event));
      const key = `${event.seq} ${event.time}`;
      if (!items.has(day)) items.set(day, this.#items.get(day) ?? element('li', 'day', day));
      items.set(key, this.#items.get(key) ?? eventItem(event));
    }
    this.#items = items;
    arrange(byId('events'), [...items.values()]);
  }
}
