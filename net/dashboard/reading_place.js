// Where the reader is in a conversation. It outlasts a reload, and belongs to this tab.
import { byId } from './dom.js';

/**
 * @typedef {object} Place
 * @property {string} address The conversation, and the place in it that was last gone to.
 * @property {string} key The first passage in view.
 * @property {number} offset How far that is below the panel's top.
 * @property {string[]} unfolded
 */

const STORED_AS = 'reading-place';

const passages = () => /** @type {HTMLElement[]} */ ([...byId('passages').children]);
/** @param {Element} one */
const offsetOf = (one) =>
  one.getBoundingClientRect().top - byId('panel').getBoundingClientRect().top;

export const headerPx = () => byId('panel').firstElementChild?.clientHeight ?? 0;

/** @param {Element} one */
function isInView(one) {
  const top = offsetOf(one);
  return top >= headerPx() && top < byId('panel').clientHeight;
}

/** @param {string} address */
export function savePlace(address) {
  const first = passages().find((one) => offsetOf(one) + one.offsetHeight > headerPx());
  if (!first) return;
  const unfolded = passages()
    .filter((one) => one.hasAttribute('open'))
    .map((one) => one.dataset.key);
  const place = { address, key: first.dataset.key, offset: offsetOf(first), unfolded };
  sessionStorage.setItem(STORED_AS, JSON.stringify(place));
}

export const forgetPlace = () => sessionStorage.removeItem(STORED_AS);

/** @param {string} address @returns {Place | undefined} */
export function savedPlace(address) {
  const place = JSON.parse(sessionStorage.getItem(STORED_AS) ?? 'null');
  return place?.address === address ? place : undefined;
}

/** @param {Place} place */
export function returnTo({ key, offset }) {
  const first = passages().find((one) => one.dataset.key === key);
  if (first) byId('panel').scrollTop += offsetOf(first) - offset;
}

/** Tab goes on from what is in view, and not from the top. @param {KeyboardEvent} event */
export function tabIntoView(event) {
  const from = /** @type {Element} */ (event.target);
  const isLeftBehind = byId('conversation').contains(from) && !isInView(from);
  const isEntering = from.id === 'show-details' && !event.shiftKey;
  if (event.key !== 'Tab' || !(isLeftBehind || isEntering)) return;
  event.preventDefault();
  const stops = [...byId('conversation').querySelectorAll('button, summary')];
  const next = stops.find((one) => one.checkVisibility() && isInView(one)) ?? byId('panel');
  /** @type {HTMLElement} */ (next).focus({ preventScroll: true });
}
