// The tables under the chart: what each project, conversation and model used.
/** @import { Amount, Usage, UsageRow } from './types.js' */
/** @import { View } from './address.js' */
/** @import { Measure } from './amounts.js' */
/** @import { Chart } from './chart.js' */
import { toConversation } from './address.js';
import { formatCost, largestFirst, sum } from './amounts.js';
import { button, byId, element, link, prose, setChildren } from './dom.js';
import { formatCount, formatShort } from './format.js';

/** @typedef {Record<'project' | 'instance' | 'model', Usage>} Shares */

const FIRST_ROWS = 12;
/** @type {Map<string, number>} How many rows each table has been opened to. */
const opened = new Map();
/** @type {Map<string, () => void>} Draws each table again, from its latest rows. */
const redraws = new Map();
const MORE_ROWS = 100;

/**
 * @param {string} id @param {string} heading @param {UsageRow[]} rows
 * @param {(row: UsageRow) => (Node | string)[]} name
 */
function showTable(id, heading, rows, name) {
  /** @param {(Node | string)[]} label @param {Amount} amount */
  const line = (label, amount) =>
    element(
      'tr',
      '',
      element('td', '', element('div', 'line', ...label)),
      element('td', '', formatShort(amount.total)),
      element('td', '', formatCost(amount)),
    );
  const headings = [heading, 'Tokens', 'Cost'].map((text) => element('th', '', text));
  const count = opened.get(id) ?? FIRST_ROWS;
  const lines = rows.slice(0, count).map((row) => line(name(row), row));
  const rest = rows.slice(count);
  redraws.set(id, () => showTable(id, heading, rows, name));
  const openMore = () => {
    opened.set(id, (opened.get(id) ?? FIRST_ROWS) + MORE_ROWS);
    redraws.get(id)?.();
  };
  const more = button(`${formatCount(rest.length)} more`, openMore, 'link');
  if (rest.length > 0) lines.push(line([more], sum(rest)));
  setChildren(byId(id), [element('tr', '', ...headings), ...lines]);
}

/** @param {Shares} shares @param {Chart} chart @param {Measure} measure @param {View} view */
export function showShares({ project, instance, model }, chart, measure, view) {
  showTable('by-project', 'Project', largestFirst(project.rows, measure), ({ key }) => [
    element('span', `swatch ${chart.colourOf(key)}`),
    link({ project: view.project ? '' : key }, key),
  ]);
  showTable('by-instance', 'Conversation', largestFirst(instance.rows, measure), (row) => [
    element('span', `swatch ${chart.colourOf(row.project)}`),
    link(toConversation(row.key), row.title || row.key),
    prose('span', 'aside', view.project ? '' : (row.project ?? '')),
  ]);
  showTable('by-model', 'Model', largestFirst(model.rows, measure), ({ key }) => [
    prose('span', '', key || 'unknown'),
  ]);
}
