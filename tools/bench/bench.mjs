// What every part is given: sizes, scratch folders, filled homes, rounds and the report.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Daemon } from './daemon.mjs';
import { stopChildren, tool } from './processes.mjs';
import { Report } from './report.mjs';

const FULL = {
  seconds: 2, idleSeconds: 30, instances: 10_000, hookRuns: 200, pythonRuns: 20, queries: 15,
  hosts: 50, transcriptMegabytes: 500, transcripts: 20_000, workEvents: 1_500_000,
  events: { small: 100_000, medium: 2_000_000, large: 10_000_000 },
};
const QUICK = {
  seconds: 0.5, idleSeconds: 1, instances: 10_000, hookRuns: 10, pythonRuns: 2, queries: 3,
  hosts: 2, transcriptMegabytes: 10, transcripts: 500, workEvents: 200_000,
  events: { small: 70_000, medium: 100_000, large: 300_000 },
};
const TMPFS = 0x01021994;

/**
 * @typedef {object} Home
 * @property {string} folder
 * @property {string} [idsFile] One instance id a line. The first is the busiest instance's.
 * @property {string[]} [ids]
 * @property {number} [events] How many it was filled with.
 * @property {number} [start] The time of the first of them, in Unix milliseconds.
 * @property {number} [end] And of the last.
 */

/** @param {string} folder */
export function checkScratch(folder) {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder`);
  }
  if (fs.statfsSync(folder).type === TMPFS) {
    throw new Error(`${folder} is in memory, where a sync costs nothing. Give --scratch`);
  }
}

export class Bench {
  report = new Report();
  #shared = new Map();

  /** @param {{quick: boolean, rounds: number, scratch: string}} options */
  constructor({ quick, rounds, scratch }) {
    this.quick = quick;
    this.rounds = rounds;
    this.sizes = quick ? QUICK : FULL;
    this.scratch = fs.mkdtempSync(path.resolve(scratch, 'rollcall-bench-'));
  }

  /** A part that fails is reported, and the others still run. */
  async runPart(name, part) {
    const began = Date.now();
    this.report.begin(name);
    await part(this).catch((error) => this.report.fail(error));
    await stopChildren();
    console.log(`  (${Math.round((Date.now() - began) / 1000)} s)`);
  }

  folder(name) {
    return fs.mkdtempSync(path.join(this.scratch, `${name}-`));
  }

  removeScratch() {
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** @returns {Home} */
  emptyHome() {
    return { folder: this.folder('home') };
  }

  /** @returns {Promise<Home>} By default it holds only the instances' registrations. */
  async filledHome(events = this.sizes.instances, instances = this.sizes.instances) {
    const { folder } = this.emptyHome();
    const idsFile = `${folder}.ids`;
    const { start, end } = await tool('fill', { home: folder, instances, events, ids: idsFile });
    const ids = fs.readFileSync(idsFile, 'utf8').trim().split('\n');
    return { folder, idsFile, ids, events, start: Date.parse(start), end: Date.parse(end) };
  }

  /**
   * A home that is filled once for all parts, with the snapshots that a daemon would have left.
   * @param {'small' | 'medium' | 'large'} size
   * @returns {Promise<Home>}
   */
  async sharedHome(size) {
    if (!this.#shared.has(size)) {
      const home = await this.filledHome(this.sizes.events[size]);
      const daemon = await Daemon.start(home);
      await sleep(1000); // It begins on them at its first tick.
      await daemon.child.settle();
      await daemon.stop();
      this.#shared.set(size, home);
    }
    return this.#shared.get(size);
  }

  /**
   * Takes each measurement in turn, round after round, so that a slow minute hits all alike.
   * @template T
   * @param {Record<string, () => Promise<T>>} measurements
   * @returns {Promise<Record<string, T[]>>}
   */
  async alternate(measurements) {
    const samples = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
    for (let round = 0; round < this.rounds; round++) {
      for (const [name, measure] of Object.entries(measurements)) {
        samples[name].push(await measure());
      }
    }
    return samples;
  }

  /** One measurement, once for each round. */
  async repeat(measure) {
    return (await this.alternate({ measure })).measure;
  }
}
