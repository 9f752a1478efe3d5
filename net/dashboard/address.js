// What is being looked at. It lives in the address, so reloading, Back and bookmarks all work.

/** A value is left out of the address while it is as here. */
const DEFAULTS = {
  page: '',
  q: '',
  project: '',
  state: '',
  host: '',
  span: '1h',
  as_of: '',
  words: '',
  harness: '',
  since: '',
  days: '30',
  measure: '',
  day: '',
  agent: '',
  agent_host: '',
  tab: '',
  at: '',
  panel: '',
};

/** @typedef {typeof DEFAULTS} View */
/** @typedef {(changes: Partial<View>) => void} Go */

const NAMES = /** @type {(keyof View)[]} */ (Object.keys(DEFAULTS));
// Browsers refuse a page that changes its address many times a second, as a dragged slider would.
const WRITE_DELAY_MS = 150;

/** @type {Partial<View>} */
export const NO_PANEL = { agent: '', agent_host: '', tab: '', at: '', panel: '' };
/** @type {Partial<View>} */
export const NO_FILTERS = { q: '', project: '', state: '', host: '' };

/** @param {string} page @returns {Partial<View>} */
export const toPage = (page) => ({ ...NO_PANEL, page, as_of: '' });

/** @param {string} agent @returns {Partial<View>} */
export function toConversation(agent, agent_host = '', at = '') {
  return { ...NO_PANEL, agent, agent_host, tab: 'conversation', at };
}

/** The state of an entry in the tab's history that was made by opening a panel. */
const PANEL_STEP = 'panel';

let pendingWrite = 0;
/** The address that `pendingWrite` is to write, or ''. */
let unwritten = '';
let isSteppingBack = false;

/** @param {URLSearchParams} given */
const hasPanel = (given) => given.has('agent') || given.has('panel');

function catchUp() {
  if (unwritten) history.replaceState(history.state, '', unwritten);
  unwritten = '';
}

/** The entry that is left gets its last change first. @param {string} address */
function stepTo(address, state = '') {
  catchUp();
  history.pushState(state, '', address);
}

/** @returns {View} */
export function readAddress() {
  unwritten = '';
  const given = new URLSearchParams(location.search);
  const view = { ...DEFAULTS };
  for (const name of NAMES) view[name] = given.get(name) ?? DEFAULTS[name];
  const moment = new Date(view.as_of);
  view.as_of = moment.getTime() >= 0 ? moment.toISOString() : '';
  return view;
}

/**
 * Turning to a page and opening a panel are steps that Back undoes, and closing the panel takes
 * its step back. Other changes are no steps.
 * @param {View} view
 */
export function writeAddress(view) {
  clearTimeout(pendingWrite);
  if (isSteppingBack) return;
  const changed = NAMES.filter((name) => view[name] !== DEFAULTS[name]);
  const wanted = new URLSearchParams(changed.map((name) => [name, view[name]]));
  const address = changed.length > 0 ? `/?${wanted}` : '/';
  const present = new URLSearchParams(location.search);
  if (wanted.get('page') !== present.get('page')) {
    stepTo(address);
  } else if (hasPanel(wanted) && !hasPanel(present)) {
    stepTo(address, PANEL_STEP);
  } else if (!hasPanel(wanted) && history.state === PANEL_STEP) {
    unwritten = '';
    isSteppingBack = true;
    history.back();
  } else {
    unwritten = address;
    pendingWrite = setTimeout(catchUp, WRITE_DELAY_MS);
  }
}

/**
 * The view after a move through the tab's history. The page's own step back changes nothing, so
 * that filters set beside an open panel outlast it.
 * @param {View} view
 */
export function viewAfterMove(view) {
  if (!isSteppingBack) return readAddress();
  isSteppingBack = false;
  writeAddress(view);
  return view;
}
