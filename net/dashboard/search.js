// The search page: a field, its filters, and one hit for each conversation.
/** @import { Hit } from './types.js' */
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { toConversation } from './address.js';
import { getJson } from './api.js';
import { copyable } from './copy.js';
import { byId, element, inputById, link, prose, series, setChildren, setChoices } from './dom.js';
import { choices, showHosts, showProjects } from './filters.js';
import { projectNames } from './fleet.js';
import { formatWhen, plural } from './format.js';
import { Inquiry } from './inquiry.js';
import { mark } from './marks.js';
import { importAdvice } from './notices.js';

/** @typedef {{results: Hit[], truncated?: boolean}} Found */

const FIRST_HITS = 20;
const MAX_HITS = 100;
const TYPING_MS = 200;
/** @type {[string, string][]} */
const PERIODS = [
  ['', 'Any time'],
  ['24h', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
];

/** @param {Hit} hit @param {Feed['hosts']} hosts */
function hitItem(hit, hosts) {
  const { instance_id, title, project, host, matched, matches = [] } = hit;
  const remote = hosts.some((one) => !one.self && one.host === host) ? host : '';
  const at = matched === 'title' ? '' : String(hit.seq);
  const when = formatWhen(Date.parse(hit.time));
  const oneShot = hit.one_shot && 'one-shot';
  const shownHost = hosts.length > 1 && host;
  const item = element(
    'li',
    'hit',
    link(toConversation(instance_id, remote, at), title || instance_id),
    element('p', 'minor', series(when, project, hit.harness, oneShot, shownHost) ?? ''),
    element(
      'p',
      `snippet in-${matched}`,
      element('span', 'where', matched),
      mark(prose('span', '', hit.snippet), matches),
    ),
    copyable(hit.resume),
  );
  item.dataset.agent = instance_id;
  return item;
}

/** @param {Found} found @param {View} view */
function tally({ results, truncated }, view) {
  if (truncated) return [element('p', '', `The ${results.length} best matches`)];
  if (results.length > 0) return [element('p', '', plural(results.length, 'conversation'))];
  const everywhere = { project: '', harness: '', since: '', host: '' };
  const isNarrowed = view.project || view.harness || view.since || view.host;
  if (!isNarrowed) return importAdvice('No conversation has these words.');
  return [element('p', '', 'Nothing passes these filters.'), link(everywhere, 'Search everywhere')];
}

export class SearchPage {
  #field = inputById('words');
  #list = byId('hits');
  /** @type {Inquiry<Found>} */
  #inquiry;
  /** @type {Found | undefined} */
  #shown;
  #words = '';
  /** The question for which more hits were asked for. */
  #extended = '';
  /** Hits do not shift under their reader, so they are fetched again only on request. */
  #repeats = 0;
  #wantsFirst = false;
  #typing = 0;
  #submit;

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#inquiry = new Inquiry(changed);
    this.#submit = () => {
      clearTimeout(this.#typing);
      this.#repeats++;
      this.#words = this.#field.value;
      go({ words: this.#words });
    };
    this.#field.addEventListener('input', () => {
      this.#wantsFirst = false;
      clearTimeout(this.#typing);
      this.#typing = setTimeout(this.#submit, TYPING_MS);
    });
    document.addEventListener('visibilitychange', () => this.refresh());
    byId('more-hits').addEventListener('click', () => {
      this.#extended = byId('more-hits').dataset.question ?? '';
      this.#titles().at(-1)?.focus();
      changed();
    });
  }

  /** For a reader who has been away. */
  refresh() {
    this.#repeats++;
  }

  /** Moves the focus through the hits. From the field, it searches first. @param {number} by */
  move(by) {
    if (document.activeElement === this.#field) {
      this.#wantsFirst = true;
      return this.#submit();
    }
    const titles = this.#titles();
    const from =
      this.#list.querySelector('.hit:focus-within') ?? this.#list.querySelector('[aria-current]');
    const index = titles.findIndex((title) => title.parentElement === from) + by;
    const title = titles[Math.max(0, Math.min(titles.length - 1, index))];
    title?.focus();
    title?.parentElement?.scrollIntoView({ block: 'nearest' });
  }

  /** @param {View} view @param {Feed} feed */
  show(view, feed) {
    if (view.words !== this.#words) this.#field.value = this.#words = view.words;
    const { project, harness, since, host } = view;
    const query = { q: view.words.trim(), project, harness, since, host };
    const question = (byId('more-hits').dataset.question = JSON.stringify(query));
    const limit = question === this.#extended ? MAX_HITS : FIRST_HITS;
    if (query.q && feed.link === 'connected') {
      const news = [limit, this.#repeats, feed.returns];
      this.#inquiry.ask(query, news, () => getJson('/v1/search', { ...query, limit }));
    }
    const found = query.q ? this.#inquiry.reply : undefined;
    const status = query.q
      ? (this.#inquiry.status() ?? (found ? tally(found, view) : []))
      : importAdvice(
          'Find a conversation by its title, or by what was asked, answered, run or changed.',
        );
    setChildren(byId('search-status'), status);
    byId('more-hits').hidden = !found?.truncated || limit === MAX_HITS;
    this.#showHits(found, view, feed);
    this.#showFilters(found?.results ?? [], view, feed);
  }

  /** @param {Found | undefined} found @param {View} view @param {Feed} feed */
  #showHits(found, view, feed) {
    const items = () => /** @type {HTMLElement[]} */ ([...this.#list.children]);
    if (found !== this.#shown) {
      this.#shown = found;
      for (const item of items()) item.ariaCurrent = null;
      setChildren(this.#list, found?.results.map((hit) => hitItem(hit, feed.hosts)) ?? []);
    }
    for (const item of items())
      item.ariaCurrent = item.dataset.agent === view.agent ? 'true' : null;
    this.#list.ariaBusy = String(this.#inquiry.isBehind);
    if (!this.#wantsFirst || this.#inquiry.isBehind || !found?.results.length) return;
    this.#wantsFirst = false;
    if (document.activeElement === this.#field) this.#titles()[0].focus();
  }

  /** @param {Hit[]} hits @param {View} view @param {Feed} feed */
  #showFilters(hits, view, { agents, hosts }) {
    const projects = hits.map(({ project }) => project);
    showProjects('search-project', projectNames(agents, projects), view);
    const harnesses = new Set(hits.map(({ harness }) => harness ?? ''));
    for (const { instance } of agents) harnesses.add(instance.harness?.name ?? '');
    const names = [...harnesses].filter(Boolean).sort();
    setChoices(byId('search-harness'), choices('All harnesses', names), view.harness);
    showHosts('search-host', hosts, view);
    setChoices(byId('since'), PERIODS, view.since);
  }

  #titles() {
    return /** @type {HTMLElement[]} */ ([...this.#list.querySelectorAll('.link')]);
  }
}
