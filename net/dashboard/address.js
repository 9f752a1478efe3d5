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
export const NO_PANEL = { agent: '', agent_host: '', panel: '' };
/** @type {Partial<View>} */
export const NO_FILTERS = { q: '', project: '', state: '', host: '' };

let pendingWrite = 0;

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

/** Opening a panel is a step that Back undoes; other changes are not. @param {View} view */
export function writeAddress(view, { isStep = false } = {}) {
  const changed = NAMES.filter((name) => view[name] !== DEFAULTS[name]);
  const search = String(new URLSearchParams(changed.map((name) => [name, view[name]])));
  const address = search ? `/?${search}` : '/';
  clearTimeout(pendingWrite);
  if (isStep) history.pushState(null, '', address);
  else pendingWrite = setTimeout(() => history.replaceState(null, '', address), WRITE_DELAY_MS);
}
