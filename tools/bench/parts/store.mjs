// A store of many conversations: the look for those that hooks missed, and what they cost once imported.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Daemon } from '../daemon.mjs';
import { expect, format, pluck } from '../report.mjs';

const SESSION = 'aaaaaaaa-1111-4111-8111-111111111111';
const SAMPLE = new URL(`../../../tests/e2e/history/transcripts/claude/projects/-home-dev-odin/${SESSION}.jsonl`, import.meta.url);
const minutesAgo = (/** @type {number} */ minutes) => new Date(Date.now() - minutes * 60_000);

/**
 * Copies of a real conversation, in files that changed five minutes ago.
 * @param {string} account
 * @param {number} count
 */
function fillStore(account, count) {
  const sample = fs.readFileSync(SAMPLE, 'utf8');
  for (let i = 0; i < count; i++) {
    const session = SESSION.replace(/^\w+/, String(i).padStart(8, '0'));
    const file = path.join(account, `projects/p${i % 100}/${session}.jsonl`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, sample.replaceAll(SESSION, session).replaceAll('"msg_', `"msg_${i}_`));
    fs.utimesSync(file, minutesAgo(5), minutesAgo(5));
  }
}

/**
 * Each look is a whole `doctor`.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function missed(bench) {
  const { report, sizes } = bench;
  const env = { CLAUDE_CONFIG_DIR: bench.folder('claude'), HOME: bench.folder('user') };
  fillStore(env.CLAUDE_CONFIG_DIR, sizes.transcripts);

  const looks = await bench.repeat(async () => {
    const daemon = await Daemon.start(bench.emptyHome());
    await daemon.client(['setup', 'claude'], env).output();
    const look = async () => {
      const began = performance.now();
      const { findings } = JSON.parse(await daemon.client(['doctor', '--json'], env).output());
      expect("The store's version", findings.find(({ check }) => check === 'claude').version, '2.1.358');
      return performance.now() - began;
    };
    const older = await look();
    // With the setup dated before the files' times, it is as if the store had been restored.
    const setups = path.join(daemon.home.folder, 'setups');
    const note = path.join(setups, fs.readdirSync(setups)[0]);
    fs.writeFileSync(note, JSON.stringify({ ...JSON.parse(fs.readFileSync(note, 'utf8')), since: minutesAgo(10) }));
    const [first, again] = [await look(), await look()];
    await daemon.stop();
    return { older, first, again };
  });
  const count = format(sizes.transcripts);
  report.bounded(`\`doctor\` with ${count} transcripts from before \`setup\``, 'ms', pluck(looks, 'older'), { atMost: 1000 });
  report.bounded(`With ${count} that have all just changed`, 'ms', pluck(looks, 'first'), { atMost: 1000 });
  report.bounded('And again', 'ms', pluck(looks, 'again'), { atMost: 1000 });
}

/** @param {import('../bench.mjs').Bench} bench */
export async function imported(bench) {
  const { report, sizes } = bench;
  const env = { CLAUDE_CONFIG_DIR: bench.folder('claude'), HOME: bench.folder('user') };
  fillStore(env.CLAUDE_CONFIG_DIR, sizes.transcripts);
  const home = bench.emptyHome();
  const importer = await Daemon.start(home);
  const { conversations } = JSON.parse(await importer.client(['import', '--json'], env).output());
  expect('Conversations imported', conversations, sizes.transcripts);
  await importer.client(['usage']).output(); // Waits for the index.
  await importer.stop();

  const daemon = await Daemon.start(home, { flags: [] });
  const { child } = daemon;
  await child.settle();
  const before = child.threadSeconds();
  await sleep(sizes.idleSeconds * 1000);
  const percent = (100 * (child.threadSeconds() - before)) / sizes.idleSeconds;
  const name = `Idle daemon with ${format(sizes.transcripts)} imported conversations`;
  report.bounded(name, '% of a core', [percent], { atMost: 0.5 });
  report.bounded('Its memory', 'MB', [child.megabytes()], { atMost: 50 });
  const time = (/** @type {string[]} */ args) => async () => {
    const began = performance.now();
    await daemon.client(args).output();
    return performance.now() - began;
  };
  const { count, plain } = await bench.alternate({ count: time(['ls', '--count']), plain: time(['ls']) });
  report.bounded('`ls --count` there', 'ms', count, { atMost: 10 });
  report.figure('`ls` there', 'ms', plain);
}
