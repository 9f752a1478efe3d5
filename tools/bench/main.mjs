// The benchmark's driver. tools/bench/run installs and builds what it needs, then runs this.
import { parseArgs } from 'node:util';

import { Bench, checkScratch } from './bench.mjs';
import { writeResults } from './output.mjs';
import { bridge, hook } from './parts/clients.mjs';
import { costs } from './parts/costs.mjs';
import { crowd } from './parts/crowd.mjs';
import { erasing } from './parts/erasing.mjs';
import { fleet, following } from './parts/fleet.mjs';
import { unseen } from './parts/unseen.mjs';
import { idle, memory } from './parts/footprint.mjs';
import { longTranscript, questions, transcripts } from './parts/history.mjs';
import { imported, missed } from './parts/store.mjs';
import { disk, reading } from './parts/reading.mjs';
import { listing, scale } from './parts/scale.mjs';
import { batches, contention, health, heartbeats, reports, single } from './parts/writing.mjs';
import { killChildren } from './processes.mjs';

/**
 * The parts, in the order they run. A new one is a function in parts/ and a name here. Those that
 * write to the shared homes come after those that only read them.
 * @type {Record<string, (bench: Bench) => Promise<void>>}
 */
const PARTS = {
  reports, heartbeats, batches, health, single, costs, hook, bridge, idle, unseen, crowd, fleet,
  following, transcripts, long: longTranscript, missed, imported, questions, erasing, disk, reading,
  listing, scale, contention, memory,
};

const USAGE = `usage: tools/bench/run [--only NAME,...] [--rounds N] [--quick] [--scratch DIR]
  --only     some of: ${Object.keys(PARTS).join(', ')}
  --rounds   how often each measurement is taken (default 3)
  --quick    a smoke test: small logs and one short round, whose figures mean nothing
  --scratch  a folder on the disk to be measured (default /var/tmp)`;

function readOptions() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
  try {
    const { values } = parseArgs({
      options: {
        only: { ...text, multiple: true }, rounds: text, scratch: text, quick: flag,
        help: { ...flag, short: 'h' }, 'check-usage': flag,
      },
    });
    const only = values.only?.flatMap((names) => names.split(',')) ?? Object.keys(PARTS);
    const unknown = only.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown !== undefined) throw new Error(`There is no part named "${unknown}"`);
    const rounds = Number(values.rounds ?? (values.quick ? 1 : 3));
    if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes 1 or more');
    const scratch = values.scratch ?? '/var/tmp';
    checkScratch(scratch);
    return { quick: false, ...values, only, rounds, scratch };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
if (options.help) console.log(USAGE);
if (options.help || options['check-usage']) process.exit(0);

const bench = new Bench(options);
process.on('exit', () => {
  killChildren();
  bench.removeScratch();
});
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

for (const name of Object.keys(PARTS).filter((part) => options.only.includes(part))) {
  await bench.runPart(name, PARTS[name]);
}
writeResults(bench, ['tools/bench/run', ...process.argv.slice(2)].join(' '));
// A missed target is a result. Only a part that could not be measured is a failure.
process.exit(bench.report.failures.length > 0 ? 1 : 0);
