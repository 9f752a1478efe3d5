// What is being looked at. It lives in the address, so reloading, Back and bookmarks all work.

/** A value is left out of the address while it is as here. */
const DEFAULTS = {
  q: '',
  project: '',
  state: '',
  host: '',
  span: '1h',
  as_of: '',
  agent: '',
  agent_host: '',
  tab: '',
  panel: '',
};

/** @typedef {typeof DEFAULTS} View */
/** @typedef {(changes: Partial<View>) => void} Go */

const NAMES = /** @type {(keyof View)[]} */ (Object.keys(DEFAULTS));
// Browsers refuse a page that changes its address many times a second, as a dragged slider would.
const WRITE_DELAY_MS = 150;

/** @type {Partial<View>} */
export const NO_PANEL = { agent: '', agent_host: '', tab: '', panel: '' };
/** @type {Partial<View>} */
export const NO_FILTERS = { q: '', project: '', state: '', host: '' };

/** The state of an entry in the tab's history that was made by opening a panel. */
const PANEL_STEP = 'panel';

let pendingWrite = 0;
let isSteppingBack = false;

/** @param {URLSearchParams} given */
const hasPanel = (given) => given.has('agent') || given.has('panel');

/** @returns {View} */
export function readAddress() {
  clearTimeout(pendingWrite);
  const given = new URLSearchParams(location.search);
  const view = { ...DEFAULTS };
  for (const name of NAMES) view[name] = given.get(name) ?? DEFAULTS[name];
  const moment = new Date(view.as_of);
  view.as_of = moment.getTime() >= 0 ? moment.toISOString() : '';
  return view;
}

/**
 * Opening a panel is a step that Back undoes, and closing it takes that step back. Other changes
 * are no steps.
 * @param {View} view
 */
export function writeAddress(view) {
  clearTimeout(pendingWrite);
  if (isSteppingBack) return;
  const changed = NAMES.filter((name) => view[name] !== DEFAULTS[name]);
  const wanted = new URLSearchParams(changed.map((name) => [name, view[name]]));
  const address = changed.length > 0 ? `/?${wanted}` : '/';
  if (hasPanel(wanted) && !hasPanel(new URLSearchParams(location.search))) {
    history.pushState(PANEL_STEP, '', address);
  } else if (!hasPanel(wanted) && history.state === PANEL_STEP) {
    isSteppingBack = true;
    history.back();
  } else {
    const write = () => history.replaceState(history.state, '', address);
    pendingWrite = setTimeout(write, WRITE_DELAY_MS);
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
