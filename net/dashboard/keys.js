// The keyboard's shortcuts. Everything that they do can also be reached with Tab.
/** @import { Go } from './address.js' */
/** @import { Roll } from './roll.js' */
import { NO_PANEL } from './address.js';
import { byId } from './dom.js';

const PAGE_ROWS = 10;
const MOVES = new Map([
  ['ArrowDown', 1],
  ['ArrowUp', -1],
  ['PageDown', PAGE_ROWS],
  ['PageUp', -PAGE_ROWS],
  ['End', Infinity],
  ['Home', -Infinity],
]);

/** @param {KeyboardEvent} event @param {Roll} roll @param {Go} go */
function actionFor({ key, target }, roll, go) {
  const { id, localName } = /** @type {Element} */ (target);
  /** @param {number} by */
  const move = (by) => () => {
    roll.focus();
    roll.move(by);
  };
  if (id === 'search') return key === 'Enter' || key === 'ArrowDown' ? move(-Infinity) : undefined;
  if (key === 'Escape') return () => go(NO_PANEL);
  if (id === 'moment' || id === 'token' || localName === 'select') return undefined;
  if (key === '/') return () => byId('search').focus();
  if (key === 'l') return () => go({ as_of: '' });
  if (key === 'j' || key === 'k') return move(key === 'j' ? 1 : -1);
  if (id !== 'roll' && localName !== 'body') return undefined;
  if (key === 'Enter') return () => roll.openCurrent();
  const by = MOVES.get(key);
  return by ? move(by) : undefined;
}

/** @param {Roll} roll @param {Go} go */
export function listenForKeys(roll, go) {
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = actionFor(event, roll, go);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
