// Which page is showing: the list of agents, search or usage.
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { toPage } from './address.js';
import { byId, inputById } from './dom.js';
import { SearchPage } from './search.js';
import { UsagePage } from './usage.js';

export class Pages {
  /** @type {SearchPage | UsagePage | undefined} None while the list is showing. */
  current;
  #buttons = [...byId('pages').querySelectorAll('button')];
  /** @type {Map<string, SearchPage | UsagePage>} */
  #pages = new Map();
  #go;

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#go = go;
    this.#pages.set('search', new SearchPage(changed, go));
    this.#pages.set('usage', new UsagePage(changed, go));
    for (const one of this.#buttons) one.addEventListener('click', () => this.turnTo(one.value));
  }

  /** At once, so that what is typed next lands in the field. @param {string} name */
  turnTo(name) {
    this.#go(toPage(name));
    this.#reveal(name);
    if (name !== 'search') return;
    byId('words').focus();
    inputById('words').select();
  }

  /** @param {View} view @param {Feed} feed */
  show(view, feed) {
    this.#reveal(feed.link !== 'locked' && this.#pages.has(view.page) ? view.page : '');
    this.current?.show(view, feed);
  }

  /** @param {string} name */
  #reveal(name) {
    const page = this.#pages.get(name);
    if (page !== this.current && page instanceof SearchPage) page.refresh();
    this.current = page;
    byId('fleet').hidden = name !== '';
    for (const other of this.#pages.keys()) byId(`${other}-page`).hidden = other !== name;
    for (const one of this.#buttons) one.ariaCurrent = one.value === name ? 'page' : null;
  }
}
