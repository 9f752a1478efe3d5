// Figures and targets, printed as they come and kept for output.mjs.

export function percentile(numbers, percent) {
  return [...numbers].sort((a, b) => a - b)[Math.floor((numbers.length * percent) / 100)];
}

export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const pluck = (samples, key) => samples.map((sample) => sample[key]);

export const format = (number) => number.toLocaleString('en-US', { maximumSignificantDigits: 3 });

export function expect(what, got, expected) {
  if (got !== expected) throw new Error(`${what}: expected ${expected}, got ${got}`);
}

/**
 * What the load generator sends.
 * @typedef {object} Work
 * @property {'heartbeats' | 'reports' | 'batches'} work
 * @property {number} each How many events a request has.
 * @property {number} [requests] How many it prepares. It stops when they run out.
 * @property {string} [folder] Where the projects' repositories are.
 */

/** @type {Work} */
export const HEARTBEATS = { work: 'heartbeats', each: 1 };

/**
 * Runs `write`, and checks that the store grew by as many writes as were acknowledged. To reports
 * the daemon may add what it observes.
 * @template {{count: number}} T
 * @param {{size: () => Promise<number>}} store
 * @param {() => Promise<T>} write
 * @param {Work} [work]
 */
export async function counted(store, write, { work, each } = HEARTBEATS) {
  const before = await store.size();
  const result = await write();
  const [grown, written] = [(await store.size()) - before, result.count * each];
  expect('Writes stored', work === 'reports' ? Math.min(grown, written) : grown, written);
  return result;
}

export class Report {
  figures = [];
  targets = [];
  failures = [];
  /** @type {Record<string, string>} */
  versions = {};
  #part = '';

  begin(part) {
    this.#part = part;
    console.log(`\n${part}`);
  }

  /**
   * Records one sample for each round, and returns their median.
   * @param {string} name
   * @param {string} unit
   * @param {number[]} samples
   * @param {{chart: string, label: string, ours: boolean}} [bar] Its place in the chart.
   */
  figure(name, unit, samples, bar) {
    const [middle, min, max] = [median(samples), Math.min(...samples), Math.max(...samples)];
    if (!Number.isFinite(middle)) throw new Error(`${name} was not measured`);
    this.figures.push({ part: this.#part, name, unit, median: middle, min, max, samples, bar });
    const spread = samples.length > 1 ? ` (${format(min)} to ${format(max)})` : '';
    console.log(`          ${name}: ${format(middle)} ${unit}${spread}`);
    return middle;
  }

  /** @param {{atLeast?: number, atMost?: number, or?: {text: string, met: boolean}}} bound */
  target(name, value, unit, { atLeast, atMost, or }) {
    const isFloor = atLeast !== undefined;
    const met = (isFloor ? value >= atLeast : value <= atMost) || Boolean(or?.met);
    const limit = isFloor ? `at least ${atLeast}` : `at most ${atMost}`;
    const goal = `${limit} ${unit}${or ? `, or ${or.text}` : ''}`;
    this.targets.push({ part: this.#part, name, value, unit, goal, met });
    console.log(`  ${met ? 'met   ' : 'MISSED'}  ${name}: ${format(value)} ${unit}; ${goal}`);
  }

  /** A figure that is its own target. */
  bounded(name, unit, samples, bound) {
    this.target(name, this.figure(name, unit, samples), unit, bound);
  }

  fail(error) {
    this.failures.push({ part: this.#part, error: error.message });
    console.log(`  FAILED  ${error.stack}`);
  }
}
