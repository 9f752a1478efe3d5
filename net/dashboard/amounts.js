// Tokens and their cost, as numbers and in words. A price that is unknown is never zero. No I/O.
/** @import { Amount } from './types.js' */

/** @typedef {'cost' | 'tokens'} Measure */

/** @param {Intl.NumberFormatOptions} options */
const dollars = (options) =>
  new Intl.NumberFormat(undefined, {
    style: 'currency',
    currency: 'USD',
    currencyDisplay: 'narrowSymbol',
    ...options,
  }).format;

const exactly = dollars({});
export const formatRoundCost = dollars({ maximumSignificantDigits: 3 });

/** @param {number} usd */
const formatDollars = (usd) => (usd > 0 && usd < 0.005 ? `< ${exactly(0.01)}` : exactly(usd));

/** @param {{cost_usd?: number, known_cost_usd?: number}} amount */
export function formatCost({ cost_usd, known_cost_usd }) {
  if (cost_usd !== undefined) return formatDollars(cost_usd);
  return known_cost_usd ? `${formatDollars(known_cost_usd)} + unknown` : 'unknown';
}

/** Of a cost, only the part that is known. @param {Amount} amount @param {Measure} measure */
export const sizeOf = ({ total, cost_usd, known_cost_usd }, measure) =>
  measure === 'tokens' ? total : (cost_usd ?? known_cost_usd ?? 0);

/** @param {Amount[]} amounts @returns {Amount} */
export function sum(amounts) {
  /** @param {(amount: Amount) => number} part */
  const add = (part) => amounts.reduce((total, amount) => total + part(amount), 0);
  const isPriced = amounts.every(({ cost_usd }) => cost_usd !== undefined);
  return {
    input: add(({ input }) => input),
    cache_read: add(({ cache_read }) => cache_read),
    cache_write: add(({ cache_write }) => cache_write),
    output: add(({ output }) => output),
    total: add(({ total }) => total),
    [isPriced ? 'cost_usd' : 'known_cost_usd']: add((amount) => sizeOf(amount, 'cost')),
  };
}

/**
 * Tokens without a price are ranked as if they cost what the others do.
 * @template {Amount} Row @param {Row[]} rows @param {Measure} measure
 */
export function largestFirst(rows, measure) {
  const priced = sum(rows.filter(({ cost_usd }) => cost_usd !== undefined));
  const perToken = priced.total > 0 ? sizeOf(priced, measure) / priced.total : 1;
  /** @param {Amount} row */
  const weight = (row) =>
    Math.max(sizeOf(row, measure), row.cost_usd === undefined ? row.total * perToken : 0);
  return rows.toSorted((a, b) => weight(b) - weight(a) || b.total - a.total);
}
