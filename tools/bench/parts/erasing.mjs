// What a day's ageing and the erasure of one name cost, in a long log and in one a tenth as long.
import fs from 'node:fs';
import path from 'node:path';

import { Daemon } from '../daemon.mjs';
import { run } from '../processes.mjs';
import { expect, format, pluck } from '../report.mjs';
import { timed, workedHome } from './history.mjs';

const STEADY_SECONDS = 660; // Ageing waits ten minutes after a start.

/** A stopped home whose first hundredth of `workEvents` is to age, at the pace of the long one. */
async function homeToAge(bench, events) {
  const daemon = await workedHome(bench, events, (90 * events) / bench.sizes.workEvents);
  const after = bench.sizes.workEvents / 100;
  const { time } = JSON.parse((await daemon.request(`/v1/events?after=${after}&limit=1`)).text);
  const { text } = await daemon.request('/v1/events?contains=git+show&limit=1');
  await daemon.stop();
  return { folder: daemon.home.folder, keptFrom: Date.parse(time), name: /(?<=git show )\w+/.exec(text)[0] };
}

async function copyOf(bench, { folder }) {
  const home = bench.emptyHome();
  await run('cp', ['--archive', `${folder}/.`, home.folder]);
  await run('sync', ['--file-system', home.folder]);
  return home;
}

async function countErased(daemon) {
  const { text } = await daemon.request('/v1/events?event_type=log_erased');
  return text.split('\n').slice(0, -1).reduce((count, line) => count + JSON.parse(line).data.lines.length, 0);
}

/** `meanwhile` is called again and again until the ageing is over. */
async function age(bench, original, meanwhile = async () => {}) {
  const home = await copyOf(bench, original);
  const keptFor = Math.round((Date.now() - original.keptFrom) / 1000) + STEADY_SECONDS;
  fs.writeFileSync(path.join(home.folder, 'config.toml'), `keep_words_for = "${keptFor}s"\n`);
  // Both clocks are moved on, as by a sleep.
  const offset = `${home.folder}.clock`;
  fs.writeFileSync(offset, '+0');
  const LD_PRELOAD = (await run('faketime', ['-m', 'now', 'printenv', 'LD_PRELOAD'])).trim();
  const env = { LD_PRELOAD, FAKETIME_TIMESTAMP_FILE: offset, FAKETIME_CACHE_DURATION: '1' };
  const daemon = await Daemon.start(home, { env });
  await daemon.client(['usage']).output();
  await daemon.child.settle();

  const before = daemon.child.cpuSeconds();
  fs.writeFileSync(offset, `+${STEADY_SECONDS}`);
  await daemon.child.until('done with ageing', async () => {
    await meanwhile(daemon);
    return fs.existsSync(path.join(home.folder, 'aged'));
  });
  await daemon.child.settle();
  const seconds = daemon.child.cpuSeconds() - before;
  const erased = await countErased(daemon);
  await daemon.stop();
  fs.rmSync(home.folder, { recursive: true });
  return { seconds, erased };
}

async function eraseName(bench, original) {
  const home = await copyOf(bench, original);
  const daemon = await Daemon.start(home);
  await daemon.child.settle();
  const { ms, text } = await timed(() => daemon.client(['erase', '--contains', original.name, '--yes', '--json']).output());
  expect('Whether events were erased', JSON.parse(text).erased > 0, true);
  await daemon.stop();
  fs.rmSync(home.folder, { recursive: true });
  return ms / 1000;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function erasing(bench) {
  const { report, sizes } = bench;
  const counts = [sizes.workEvents / 10, sizes.workEvents];
  const homes = [await homeToAge(bench, counts[0]), await homeToAge(bench, counts[1])];
  const aged = await bench.alternate({ 0: () => age(bench, homes[0]), 1: () => age(bench, homes[1]) });
  const [small, large] = counts.map((count, side) => {
    const what = `Ageing the first ${format(sizes.workEvents / 100)} of ${format(count)} events`;
    report.figure(`${what}, those with words`, 'events', pluck(aged[side], 'erased'));
    return report.figure(`${what}, processor time`, 's', pluck(aged[side], 'seconds'));
  });
  report.target(`Processor time of that ageing at ${format(counts[1])} events`, large, 's', { atMost: 3 });
  report.target(`That against ${format(counts[0])} events`, large / small, '×', { atMost: 2 });

  const searches = [];
  await age(bench, homes[1], async (daemon) => {
    searches.push(await daemon.request('/v1/search?q=retry+invoice').catch(() => ({ refused: true })));
  });
  const answered = searches.filter(({ refused }) => !refused);
  report.target(`Of ${searches.length} searches meanwhile, those refused`, searches.length - answered.length, 'searches', { atMost: 0 });
  report.figure('The slowest of them', 'ms', [Math.max(...pluck(answered, 'ms'))]);

  const seconds = await bench.repeat(() => eraseName(bench, homes[1]));
  report.bounded(`Erasing one name from the start of ${format(counts[1])} events`, 's', seconds, { atMost: 3 });
}
