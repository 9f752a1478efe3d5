// The tables under the chart: what each project, conversation and model used.
/** @import { Amount, Usage, UsageRow } from './types.js' */
/** @import { View } from './address.js' */
/** @import { Measure } from './amounts.js' */
/** @import { Chart } from './chart.js' */
import { toConversation } from './address.js';
import { formatCost, largestFirst, sum } from './amounts.js';
import { byId, element, link, prose, setChildren } from './dom.js';
import { formatCount, formatShort } from './format.js';

/** @typedef {Record<'project' | 'instance' | 'model', Usage>} Shares */

const MAX_ROWS = 12;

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
  const lines = rows.slice(0, MAX_ROWS).map((row) => line(name(row), row));
  const rest = rows.slice(MAX_ROWS);
  const more = element('span', 'aside', `${formatCount(rest.length)} more`);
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
