// The controls for time: the axis, the slider on it, the length of the timeline and the moment.
/** @import { Period } from './types.js' */
/** @import { Go, View } from './address.js' */
import { byId, element, inputById, setChildren, setChoices, setText } from './dom.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, zoneOffsetMs } from './format.js';
import { formatDay, formatMinute, formatMoment, formatSecond } from './format.js';

const SPANS = [
  { name: '15m', label: '15 min', ms: 15 * MINUTE_MS, tickMs: 3 * MINUTE_MS },
  { name: '1h', label: '1 hour', ms: HOUR_MS, tickMs: 15 * MINUTE_MS },
  { name: '6h', label: '6 hours', ms: 6 * HOUR_MS, tickMs: HOUR_MS },
  { name: '24h', label: '24 hours', ms: DAY_MS, tickMs: 6 * HOUR_MS },
  { name: '7d', label: '7 days', ms: 7 * DAY_MS, tickMs: 2 * DAY_MS },
  { name: '30d', label: '30 days', ms: 30 * DAY_MS, tickMs: 7 * DAY_MS },
];

const LABEL_PX = 60;

/** @param {View} view */
const spanOf = (view) => SPANS.find(({ name }) => name === view.span) ?? SPANS[1];

/**
 * Round local times, but none that an end would cut or the moment's own label cover.
 * @param {Period} period @param {number} tickMs
 */
function ticks({ start, end, moment, live }, tickMs) {
  const coveredMs = live ? 0 : (LABEL_PX / byId('axis').clientWidth) * (end - start);
  const offset = zoneOffsetMs(start);
  const labels = [];
  for (
    let wall = Math.ceil((start + offset) / tickMs) * tickMs;
    wall - offset < end;
    wall += tickMs
  ) {
    const time = wall - zoneOffsetMs(wall - offset);
    const percent = (100 * (time - start)) / (end - start);
    const label = element('span', '', (wall % DAY_MS === 0 ? formatDay : formatMinute)(time));
    label.style.left = `${percent.toFixed(1)}%`;
    if (percent > 4 && percent < 96 && Math.abs(time - moment) >= coveredMs) labels.push(label);
  }
  return labels;
}

export class Scrubber {
  #slider = inputById('slider');
  #moment = inputById('moment');
  /** @type {Period} */
  #period = { start: 0, end: 0, moment: 0, live: true };
  /** Whether the slider's right end stands for the present. */
  #isRecent = true;

  /** @param {Go} go */
  constructor(go) {
    /** @param {number} time */
    const goTo = (time) => go({ as_of: time >= 0 ? new Date(time).toISOString() : '' });
    this.#slider.addEventListener('input', () => {
      const { start, end } = this.#period;
      const part = this.#slider.valueAsNumber / Number(this.#slider.max);
      if (part === 1 && this.#isRecent) go({ as_of: '' });
      else goTo(Math.ceil(start + part * (end - start)));
    });
    this.#moment.addEventListener('change', () => goTo(Date.parse(this.#moment.value)));
    byId('live').addEventListener('click', () => go({ as_of: '' }));
  }

  /**
   * The timeline runs with the clock while live. In the past it stands still, so that the slider
   * has something to move along, and jumps only to take in a moment that lies outside it.
   * @param {View} view @param {number} now
   */
  follow(view, now) {
    const { ms } = spanOf(view);
    const live = !view.as_of;
    const moment = live ? now : Math.min(now, Date.parse(view.as_of));
    let end = live ? now : this.#period.end;
    if (moment < end - ms || moment > end) end = Math.min(now, moment + ms / 2);
    this.#isRecent = now - end < ms;
    this.#period = { start: end - ms, end, moment, live };
    return this.#period;
  }

  /** @param {View} view @param {boolean} connected */
  show(view, connected) {
    const { start, end, moment, live } = this.#period;
    const span = spanOf(view);
    const part = (moment - start) / (end - start);
    setChoices(
      byId('span'),
      SPANS.map(({ name, label }) => [name, label]),
      span.name,
    );
    setChildren(byId('axis'), ticks(this.#period, span.tickMs));
    this.#slider.valueAsNumber = Math.round(part * Number(this.#slider.max));
    this.#slider.ariaValueText = live ? 'now' : formatMoment(moment);
    setText(byId('thumb-time'), live ? '' : formatSecond(moment));
    if (document.activeElement !== this.#moment) {
      this.#moment.value = new Date(moment + zoneOffsetMs(moment)).toISOString().slice(0, 16);
    }
    setText(byId('live'), live ? (connected ? 'Live' : 'Offline') : 'Back to live');
    byId('fleet').dataset.time = live ? (connected ? 'live' : 'offline') : 'past';
    byId('fleet').style.setProperty('--moment', `${(100 * part).toFixed(2)}%`);
  }
}
