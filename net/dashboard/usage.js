// The usage page: totals and a chart for a period, and tables for that period or one of its days.
/** @import { Usage } from './types.js' */
/** @import { Go, View } from './address.js' */
/** @import { Measure } from './amounts.js' */
/** @import { Query } from './api.js' */
/** @import { Feed } from './feed.js' */
/** @import { Shares } from './shares.js' */
import { formatCost, sizeOf } from './amounts.js';
import { Refusal, getJson } from './api.js';
import { Chart, startOf } from './chart.js';
import { byId, definitions, element, prose, setChildren, setChoices, setText } from './dom.js';
import { showHosts, showProjects } from './filters.js';
import { projectNames } from './fleet.js';
import { DAY_MS, formatDate, formatShort, zoneOffsetMs } from './format.js';
import { Inquiry } from './inquiry.js';
import { importAdvice } from './notices.js';
import { showShares } from './shares.js';

const PERIODS = ['7', '30', '90', '365'];
const REFRESH_MS = 30_000;
const READOUT_PROJECTS = 4;
/** @type {[Measure, string][]} */
const MEASURES = [
  ['cost', 'By cost'],
  ['tokens', 'By tokens'],
];
const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {string} day @param {number} by */
const dayAfter = (day, by) => new Date(Date.parse(day) + by * DAY_MS).toISOString().slice(0, 10);

/** So many days, up to today. @param {number} count @param {number} now */
function lastDays(count, now) {
  const today = new Date(now + zoneOffsetMs(now)).toISOString().slice(0, 10);
  return Array.from({ length: count }, (_, i) => dayAfter(today, i + 1 - count));
}

/** @param {View} view @param {string[]} days */
function scopeOf({ project, host }, days) {
  const until = dayAfter(days[days.length - 1], 1);
  return { project, host: host || 'all', since: days[0], until };
}

/** The daemon's own zone stands in for one that it does not know. @param {Query} query */
async function getUsage(query) {
  try {
    return await getJson('/v1/usage', { ...query, tz });
  } catch (error) {
    if (error instanceof Refusal && error.body.field === 'tz') return getJson('/v1/usage', query);
    throw error;
  }
}

/** @param {Usage} usage */
function totals({ total }) {
  const figures = definitions([
    ['Cost at list prices', formatCost(total)],
    ['Tokens', formatShort(total.total)],
    ['Input', formatShort(total.input)],
    ['Cache read', formatShort(total.cache_read)],
    ['Cache write', formatShort(total.cache_write)],
    ['Output', formatShort(total.output)],
  ]);
  return figures.flatMap((term, i) => (i % 2 ? [] : [element('div', '', term, figures[i + 1])]));
}

/** @param {Usage} usage */
function aboutPrices({ prices_dated, unpriced = [], total: { uncounted = 0 } }) {
  const unknown = uncounted > 0 ? ` Conversations whose tokens are unknown, and left out: ${uncounted}.` : '';
  const list = `Costs are list prices as of ${prices_dated}, not what you were billed.${unknown}`;
  if (unpriced.length === 0) return list;
  return `${list} No price is known for ${unpriced.join(', ')}; by cost, such days are hatched.`;
}

export class UsagePage {
  /** @type {Inquiry<Usage & {days: string[]}>} */
  #daily;
  /** @type {Inquiry<Shares>} */
  #shares;
  #chart = new Chart([], [], 'cost');
  /** @type {unknown[]} What the chart was drawn from. */
  #drawn = [];
  /** @type {string[]} */
  #days = [];
  #chosen = '';
  #hovered = '';
  #go;

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#go = go;
    this.#daily = new Inquiry(changed);
    this.#shares = new Inquiry(changed);
    /** @param {Event} event */
    const dayAt = ({ target }) =>
      /** @type {Element} */ (target).closest('.bar')?.getAttribute('data-day') ?? '';
    byId('bars').addEventListener('click', (event) => {
      go({ day: dayAt(event) === this.#chosen ? '' : dayAt(event) });
    });
    for (const type of ['pointerover', 'pointerleave']) {
      byId('bars').addEventListener(type, (event) => {
        this.#hovered = dayAt(event);
        this.#showReadout();
      });
    }
    byId('all-days').addEventListener('click', () => {
      byId('bars').focus();
      go({ day: '' });
    });
  }

  /** Chooses a later day, or an earlier one. The first move is to today. @param {number} by */
  move(by) {
    const last = this.#days.length - 1;
    const from = this.#days.indexOf(this.#chosen);
    const index = from === -1 && Number.isFinite(by) ? last : from + by;
    this.#chosen = this.#days[Math.max(0, Math.min(last, index))] ?? '';
    this.#hovered = '';
    byId('bars').focus();
    this.#go({ day: this.#chosen });
  }

  /** @param {View} view @param {Feed} feed */
  show(view, feed) {
    const period = PERIODS.includes(view.days) ? view.days : PERIODS[1];
    this.#days = lastDays(Number(period), feed.now());
    this.#chosen = this.#days.includes(view.day) ? view.day : '';
    if (feed.link === 'connected') this.#ask(view, feed);
    const usage = this.#daily.reply;
    const hasPrices = !usage?.rows.length || sizeOf(usage.total, 'cost') > 0;
    const [measure] =
      MEASURES.find(([name]) => name === view.measure) ?? MEASURES[hasPrices ? 0 : 1];
    const projects = usage?.rows.map(({ project = '' }) => project).filter(Boolean);
    setChoices(
      byId('days'),
      PERIODS.map((days) => [days, `Last ${days} days`]),
      period,
    );
    showProjects('usage-project', projectNames(feed.agents, projects), view);
    showHosts('usage-host', feed.hosts, view);
    setChoices(byId('measure'), MEASURES, measure);

    const isEmpty = !usage?.rows.length;
    const blank = isEmpty ? importAdvice('No usage was recorded in these days.') : [];
    setChildren(byId('usage-status'), this.#daily.status() ?? blank);
    byId('usage').hidden = isEmpty;
    byId('usage').ariaBusy = String(this.#daily.isBehind);
    if (isEmpty) return;
    if (this.#drawn[0] !== usage || this.#drawn[1] !== measure) {
      this.#drawn = [usage, measure];
      this.#chart = new Chart(usage.rows, usage.days, measure);
      this.#chart.draw();
      setChildren(byId('totals'), totals(usage));
      setText(byId('prices'), aboutPrices(usage));
    }
    this.#showChoice(period);
    const shares = this.#shares.reply;
    setChildren(byId('shares-status'), this.#shares.status() ?? []);
    byId('shares').hidden = !shares;
    byId('shares').ariaBusy = String(this.#shares.isBehind);
    if (shares) showShares(shares, this.#chart, measure, view);
  }

  /** @param {View} view @param {Feed} feed */
  #ask(view, feed) {
    const news = [Math.floor(feed.now() / REFRESH_MS), feed.returns];
    const days = this.#days;
    const whole = { ...scopeOf(view, days), by: 'day', split: 'project' };
    this.#daily.ask(whole, news, async () => ({ ...(await getUsage(whole)), days }));
    if (this.#daily.isBehind) return;
    const part = scopeOf(view, this.#chosen ? [this.#chosen] : days);
    this.#shares.ask(part, news, async () => ({
      project: await getUsage({ ...part, by: 'project' }),
      instance: await getUsage({ ...part, by: 'instance' }),
      model: await getUsage({ ...part, by: 'model' }),
    }));
  }

  /** @param {string} period */
  #showChoice(period) {
    const id = `day-${this.#chosen}`;
    for (const bar of byId('bars').children) bar.ariaSelected = bar.id === id ? 'true' : null;
    byId('bars').setAttribute('aria-activedescendant', this.#chosen && id);
    const day = this.#chosen && formatDate(startOf(this.#chosen));
    const [first, last] = [0, -1].map((end) => formatDate(startOf(this.#days.at(end) ?? '')));
    setText(byId('scope'), day || `Last ${period} days: ${first} to ${last}`);
    byId('all-days').hidden = !day;
    this.#showReadout();
  }

  #showReadout() {
    const day = this.#hovered || this.#chosen;
    const projects = this.#chart.rowsOf(day).map((row) => {
      const swatch = element('span', `swatch ${this.#chart.colourOf(row.project)}`);
      const size = this.#drawn[1] === 'cost' ? formatCost(row) : formatShort(row.total);
      return element('span', '', swatch, prose('span', '', row.project ?? ''), ` ${size}`);
    });
    const parts = day
      ? [element('b', '', this.#chart.describe(day)), ...projects.slice(0, READOUT_PROJECTS)]
      : [element('span', 'aside', 'Choose a day to see what it went on.')];
    setChildren(byId('readout'), parts);
  }
}
