// Times and numbers for people, in the browser's zone and language.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** @param {Intl.DateTimeFormatOptions} parts */
const formatter = (parts) =>
  new Intl.DateTimeFormat(undefined, { hourCycle: 'h23', ...parts }).format;

export const formatDay = formatter({ month: 'short', day: 'numeric' });
export const formatDate = formatter({ dateStyle: 'medium' });
export const formatMinute = formatter({ hour: '2-digit', minute: '2-digit' });
export const formatWeekday = formatter({ weekday: 'short', hour: '2-digit', minute: '2-digit' });
export const formatSecond = formatter({ timeStyle: 'medium' });
export const formatWhen = formatter({ dateStyle: 'medium', timeStyle: 'short' });
export const formatMoment = formatter({ dateStyle: 'medium', timeStyle: 'medium' });
export const formatCount = new Intl.NumberFormat().format;
export const formatShort = new Intl.NumberFormat(undefined, {
  notation: 'compact',
  maximumSignificantDigits: 3,
}).format;

/** @param {number} ms */
export function formatAge(ms) {
  if (ms < MINUTE_MS) return `${Math.max(0, Math.floor(ms / 1000))}s`;
  if (ms < HOUR_MS) return `${Math.floor(ms / MINUTE_MS)}m`;
  if (ms < 2 * DAY_MS) return `${Math.floor(ms / HOUR_MS)}h`;
  return `${Math.floor(ms / DAY_MS)}d`;
}

/** What to add to a Unix time to get the local wall clock. @param {number} time */
export const zoneOffsetMs = (time) => -new Date(time).getTimezoneOffset() * MINUTE_MS;

/** `process_gone` as "process gone". @param {string} code */
export const inWords = (code) => code.replaceAll('_', ' ');

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {(string | false | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(' · ');
