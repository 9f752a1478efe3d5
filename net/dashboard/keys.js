// The keyboard's shortcuts. Everything that they do can also be reached with Tab.
/** @import { Go } from './address.js' */
/** @import { Conversation } from './conversation.js' */
/** @import { Pages } from './pages.js' */
/** @import { Roll } from './roll.js' */
import { NO_PANEL } from './address.js';
import { byId } from './dom.js';

/** @typedef {{roll: Roll, pages: Pages, conversation: Conversation}} Parts */

const PAGE_ROWS = 10;
const MOVES = new Map([
  ['ArrowDown', 1],
  ['ArrowUp', -1],
  ['PageDown', PAGE_ROWS],
  ['PageUp', -PAGE_ROWS],
  ['End', Infinity],
  ['Home', -Infinity],
]);
const PAGE_KEYS = new Map([
  ['a', ''],
  ['s', 'search'],
  ['u', 'usage'],
]);

/** @param {KeyboardEvent} event @param {Parts} parts @param {Go} go */
function actionFor({ key, target }, { roll, pages, conversation }, go) {
  const { id, localName } = /** @type {Element} */ (target);
  const onRoll = !pages.current;
  /** @param {number} by */
  const move = (by) => () => {
    if (onRoll) roll.focus();
    (pages.current ?? roll).move(by);
  };
  if (id === 'search' || id === 'words') {
    return key === 'Enter' || key === 'ArrowDown' ? move(-Infinity) : undefined;
  }
  if (key === 'Escape') return () => go(NO_PANEL);
  if (id === 'moment' || id === 'token' || localName === 'select') return undefined;
  if (key === '/') return () => (onRoll ? byId('search').focus() : pages.turnTo('search'));
  const page = PAGE_KEYS.get(key);
  if (page !== undefined) return () => pages.turnTo(page);
  if (key === 'l') return () => go({ as_of: '' });
  if (key === 'c') {
    if (byId('detail').checkVisibility()) return () => go({ tab: 'conversation' });
    return onRoll ? () => roll.openCurrent('conversation') : undefined;
  }
  if (key === 'n' || key === 'p') return () => conversation.step(key === 'n');
  if (key === 'm' || key === 'M') return () => conversation.stepMatch(key === 'm');
  if (key === 'j' || key === 'k') return move(key === 'j' ? 1 : -1);
  const inList = /** @type {Element} */ (target).closest('#roll, #hits, #bars');
  if (!inList && !(onRoll && localName === 'body')) return undefined;
  if (key === 'Enter' && onRoll) return () => roll.openCurrent();
  if (id === 'bars' && key === 'ArrowLeft') return move(-1);
  if (id === 'bars' && key === 'ArrowRight') return move(1);
  const by = MOVES.get(key);
  return by ? move(by) : undefined;
}

/** @param {Parts} parts @param {Go} go */
export function listenForKeys(parts, go) {
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = actionFor(event, parts, go);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
