// The strip above the list that shows how much of each plan is used.
/** @import { Limit } from './types.js' */
import { byId, element, prose, setChildren } from './dom.js';
import { HOUR_MS, formatMinute, formatWeekday, plural } from './format.js';

/** Where the daemon gives a notice. */
const NEAR_PERCENT = 90;
const DAY_MINUTES = 24 * 60;

/** @param {number} minutes */
function windowInWords(minutes) {
  if (minutes === 7 * DAY_MINUTES) return 'the week';
  if (minutes % DAY_MINUTES === 0) return plural(minutes / DAY_MINUTES, 'day');
  return minutes % 60 === 0 ? plural(minutes / 60, 'hour') : plural(minutes, 'minute');
}

/** With no more than it takes to tell it from the others. @param {Limit} limit @param {Limit[]} all */
function accountName(limit, all) {
  /** @param {'account' | 'host'} part */
  const ifItDiffers = (part) =>
    all.some((other) => other.harness === limit.harness && other[part] !== limit[part]) &&
    limit[part];
  return [limit.harness, ifItDiffers('account'), ifItDiffers('host')].filter(Boolean).join(' ');
}

/** @param {Limit} limit @param {string} name @param {number} now */
function limitItem({ used_percent, window_minutes, resets_at }, name, now) {
  const reset = Date.parse(resets_at);
  const when = (reset - now < 12 * HOUR_MS ? formatMinute : formatWeekday)(reset);
  const meter = element('span', 'meter');
  meter.style.setProperty('--full', `${used_percent}%`);
  return element(
    'li',
    used_percent >= NEAR_PERCENT ? 'near' : '',
    prose('span', 'account', name),
    meter,
    element('b', '', `${Math.floor(used_percent)}%`),
    ` of ${windowInWords(window_minutes)}, resets ${when}`,
  );
}

/** @param {Limit[]} limits @param {number} now */
export function showLimits(limits, now) {
  const current = limits.filter(({ resets_at }) => Date.parse(resets_at) > now);
  byId('limits').hidden = current.length === 0;
  setChildren(
    byId('limits'),
    current.map((limit) => limitItem(limit, accountName(limit, current), now)),
  );
}
