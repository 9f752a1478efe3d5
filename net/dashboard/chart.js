// The chart of usage: a bar for each day, stacked by project.
/** @import { UsageRow } from './types.js' */
/** @import { Measure } from './amounts.js' */
import { formatCost, formatRoundCost, largestFirst, sizeOf, sum } from './amounts.js';
import { byId, element, setChildren } from './dom.js';
import { dotted, formatDate, formatDay, formatShort } from './format.js';

/** Further projects share a grey. */
const COLOURS = 7;
const MAX_GRID_LINES = 4;
const MAX_DATES = 5;

/** Its start, in the browser's zone. @param {string} day As in 2026-03-02. */
export const startOf = (day) => new Date(`${day}T00:00`);

/**
 * @param {UsageRow[]} rows @param {(row: UsageRow) => string} keyOf
 * @returns {Map<string, UsageRow[]>}
 */
function grouped(rows, keyOf) {
  const groups = new Map(rows.map((row) => [keyOf(row), /** @type {UsageRow[]} */ ([])]));
  for (const row of rows) groups.get(keyOf(row))?.push(row);
  return groups;
}

/** The least round step that reaches `top` within the grid's lines. @param {number} top */
function gridStep(top) {
  const unit = 10 ** Math.floor(Math.log10(top / MAX_GRID_LINES));
  return unit * ([1, 2, 5].find((times) => times * unit * MAX_GRID_LINES >= top) ?? 10);
}

/** @param {number} part */
const percent = (part) => `${(100 * part).toFixed(2)}%`;

export class Chart {
  #byDay;
  /** The projects that have a colour, in lower case and the largest first. */
  #coloured;
  #days;
  #measure;

  /** @param {UsageRow[]} rows @param {string[]} days @param {Measure} measure */
  constructor(rows, days, measure) {
    this.#days = days;
    this.#measure = measure;
    this.#byDay = grouped(rows, ({ key }) => key);
    const byProject = grouped(rows, ({ project = '' }) => project.toLowerCase());
    const totals = [...byProject].map(([name, own]) => ({ name, ...sum(own) }));
    this.#coloured = largestFirst(totals, measure)
      .slice(0, COLOURS)
      .map(({ name }) => name);
  }

  /** The class that gives a project its colour. */
  colourOf(project = '') {
    return `colour-${this.#coloured.indexOf(project.toLowerCase()) + 1}`;
  }

  /** The day's projects, the largest first. @param {string} day */
  rowsOf(day) {
    return largestFirst(this.#byDay.get(day) ?? [], this.#measure);
  }

  /** @param {string} day */
  describe(day) {
    const amount = sum(this.rowsOf(day));
    const used = dotted(formatCost(amount), `${formatShort(amount.total)} tokens`);
    return dotted(formatDate(startOf(day)), amount.total > 0 ? used : 'nothing used');
  }

  draw() {
    const sizes = this.#days.map((day) => sizeOf(sum(this.rowsOf(day)), this.#measure));
    const top = Math.max(...sizes);
    const step = gridStep(top || 1);
    const lines = Math.max(1, Math.ceil(top / step));
    const format = this.#measure === 'cost' ? formatRoundCost : formatShort;
    const labels = Array.from({ length: top > 0 ? lines + 1 : 0 }, (_, i) => format(i * step));
    setChildren(
      byId('scale'),
      labels.map((label) => element('span', '', label)),
    );
    byId('bars').style.setProperty('--lines', String(lines));
    byId('bars').replaceChildren(...this.#days.map((day) => this.#bar(day, lines * step)));
    setChildren(byId('dates'), this.#dates());
  }

  /** @param {string} day @param {number} top */
  #bar(day, top) {
    const rows = this.rowsOf(day);
    const byColour = grouped(rows, ({ project }) => this.colourOf(project));
    const slices = [...this.#coloured.map((name) => this.colourOf(name)), 'colour-0']
      .filter((colour) => byColour.has(colour))
      .map((colour) => {
        const slice = element('span', colour);
        slice.style.height = percent(sizeOf(sum(byColour.get(colour) ?? []), this.#measure) / top);
        return slice;
      });
    if (this.#measure === 'cost' && sum(rows).cost_usd === undefined) {
      slices.push(element('span', 'unpriced'));
    }
    const bar = element('div', 'bar', ...slices);
    bar.dataset.day = day;
    return Object.assign(bar, { id: `day-${day}`, role: 'option', ariaLabel: this.describe(day) });
  }

  #dates() {
    const count = this.#days.length;
    const every = Math.ceil(count / MAX_DATES);
    return this.#days.flatMap((day, index) => {
      if (index % every !== Math.floor(every / 2)) return [];
      const label = element('span', '', formatDay(startOf(day)));
      label.style.left = percent((index + 0.5) / count);
      return [label];
    });
  }
}
