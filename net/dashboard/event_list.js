// An agent's events, newest first. Each opens to the event as it is stored.
/** @import { LogEvent } from './types.js' */
import { labelOf, summaryOf } from './describe.js';
import { arrange, byId, element, prose } from './dom.js';
import { formatDay, formatSecond } from './format.js';
import { markOf } from './spans.js';

/** @param {LogEvent} event */
function eventItem(event) {
  const summary = element(
    'summary',
    '',
    element('time', '', formatSecond(Date.parse(event.time))),
    element('span', `label ${markOf(event) ?? ''}`, labelOf(event)),
    prose('span', 'said', summaryOf(event)),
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
    for (const event of events) {
      const day = formatDay(Date.parse(event.time));
      const key = `${event.seq} ${event.time}`;
      if (!items.has(day)) items.set(day, this.#items.get(day) ?? element('li', 'day', day));
      items.set(key, this.#items.get(key) ?? eventItem(event));
    }
    this.#items = items;
    arrange(byId('events'), [...items.values()]);
  }
}
