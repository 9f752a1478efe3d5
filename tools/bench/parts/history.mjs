// Importing beside ccusage, and questions to a long history. All are timed as whole commands.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { Daemon } from '../daemon.mjs';
import { BUILD, run, sum, tool } from '../processes.mjs';
import { expect, format, median, pluck } from '../report.mjs';

const CCUSAGE = '20.0.24';
const MAKER = fileURLToPath(new URL('../make_transcripts.py', import.meta.url));

/** @param {() => Promise<string>} command */
export async function timed(command) {
  const began = performance.now();
  const text = await command();
  return { ms: performance.now() - began, text };
}

/** Its own program, without the Node script that starts it. */
async function installCcusage() {
  const prefix = path.join(BUILD, 'ccusage');
  const words = ['install', '--prefix', prefix, '--no-audit', '--ignore-scripts', `ccusage@${CCUSAGE}`];
  await run('npm', words, { env: process.env });
  const file = path.join(prefix, `node_modules/@ccusage/ccusage-linux-${process.arch}/bin/ccusage`);
  fs.chmodSync(file, 0o755);
  return file;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function transcripts(bench) {
  const { report, sizes } = bench;
  const env = { CLAUDE_CONFIG_DIR: bench.folder('claude'), HOME: bench.folder('user') };
  const { tokens } = JSON.parse(await run('python3', [MAKER, env.CLAUDE_CONFIG_DIR, sizes.transcriptMegabytes]));
  await run('sync', ['--file-system', env.HOME]);
  const ccusage = await installCcusage();
  report.versions.ccusage = CCUSAGE;

  const { theirs, ours } = await bench.alternate({
    async theirs() {
      const { ms, text } = await timed(() => run(ccusage, ['claude', 'daily', '--json', '--offline'], { env }));
      expect("ccusage's tokens", JSON.parse(text).totals.totalTokens, tokens);
      return ms;
    },
    async ours() {
      const daemon = await Daemon.start(bench.emptyHome());
      const ask = (command) => timed(() => daemon.client([command, '--json'], env).output());
      const first = await ask('import');
      const [usage, again] = [await ask('usage'), await ask('import')];
      expect('Tokens', JSON.parse(usage.text).total.total, tokens);
      expect('Events imported again', JSON.parse(again.text).events, 0);
      const megabytes = daemon.child.megabytes('VmHWM');
      await daemon.stop();
      return { first: first.ms, usage: usage.ms, again: again.ms, megabytes };
    },
  });
  const peer = report.figure(`ccusage's report on ${sizes.transcriptMegabytes} MB`, 'ms', theirs);
  const first = report.figure('The first `import`', 'ms', pluck(ours, 'first'));
  const usage = report.figure('`usage` after it', 'ms', pluck(ours, 'usage'));
  report.target("The first `import` against ccusage's report", first / peer, '×', { atMost: 3 });
  report.target('Speed of `usage` against ccusage', peer / usage, '×', { atLeast: 30 });
  report.bounded('An `import` with nothing new', 'ms', pluck(ours, 'again'), { atMost: 300 });
  report.bounded('Daemon memory in an import', 'MB', pluck(ours, 'megabytes'), { atMost: 200 });
}

/**
 * One conversation that went on for months.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function longTranscript(bench) {
  const { report, sizes } = bench;
  const env = { CLAUDE_CONFIG_DIR: bench.folder('claude'), HOME: bench.folder('user') };
  const megabytes = 2 * sizes.transcriptMegabytes;
  const { tokens } = JSON.parse(await run('python3', [MAKER, env.CLAUDE_CONFIG_DIR, megabytes, 'one']));
  const daemon = await Daemon.start(bench.emptyHome());
  const ask = (command) => timed(() => daemon.client([command, '--json'], env).output());
  const first = await ask('import');
  expect('Tokens', JSON.parse((await ask('usage')).text).total.total, tokens);
  const [file] = fs.readdirSync(env.CLAUDE_CONFIG_DIR, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  fs.appendFileSync(path.join(env.CLAUDE_CONFIG_DIR, file), '\n');
  const again = await ask('import');
  expect('Events imported again', JSON.parse(again.text).events, 0);
  report.figure(`Importing one transcript of ${format(megabytes)} MB`, 's', [first.ms / 1000]);
  report.figure('Holding it against the log once it has changed', 's', [again.ms / 1000]);
  report.bounded('Daemon memory in those', 'MB', [daemon.child.megabytes('VmHWM')], { atMost: 200 });
  await daemon.stop();
  fs.rmSync(env.CLAUDE_CONFIG_DIR, { recursive: true });
}

const bytesIn = (folder) => sum(fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size));

/** Some days of work, indexed, with what is old archived. */
export async function workedHome(bench, events, days = 90) {
  const home = bench.emptyHome();
  await tool('work', { home: home.folder, events, days });
  const daemon = await Daemon.start(home);
  const { ms } = await timed(() => daemon.client(['usage']).output());
  for (let size = 0; size !== (size = await daemon.size()); ) await daemon.child.settle();
  return Object.assign(daemon, { indexMs: ms });
}

/** Each has a small answer, which must have this in it. */
async function questionsFor(daemon) {
  const { text } = await daemon.request('/v1/events?contains=git+show&limit=1');
  const [hash] = /(?<=git show )\w+/.exec(text);
  const [{ instance_id }] = JSON.parse((await daemon.request('/v1/search?q=retry')).text).results;
  return {
    '`search` for common words': [['search', 'retry', 'invoice'], 'rollcall read'],
    '`search` for a rare one': [['search', hash], hash],
    '`read`': [['read', instance_id], 'Prompt 1'],
    '`usage`': [['usage'], 'COST'],
    '`blame`': [['blame', '/home/dev/src/project-0/src/user/cache.py'], 'asked:'],
    '`log --contains`': [['log', '--contains', hash, '--json'], hash],
  };
}

/** @param {import('../bench.mjs').Bench} bench */
export async function questions(bench) {
  const { report, sizes } = bench;
  const counts = [sizes.workEvents / 10, sizes.workEvents];
  const daemons = [await workedHome(bench, counts[0]), await workedHome(bench, counts[1])];
  const asked = [await questionsFor(daemons[0]), await questionsFor(daemons[1])];
  for (const name of Object.keys(asked[0])) {
    const time = (side) => async () => {
      const [words, wanted] = asked[side][name];
      const times = [];
      while (times.length < sizes.queries) {
        const { ms, text } = await timed(() => daemons[side].client(words).output());
        expect(`An answer to ${name}`, text.includes(wanted), true);
        times.push(ms);
      }
      return median(times);
    };
    const samples = await bench.alternate({ 0: time(0), 1: time(1) });
    const [small, large] = counts.map((count, side) => report.figure(`${name} at ${format(count)} events`, 'ms', samples[side]));
    report.target(`${name} at ${format(counts[1])} events`, large, 'ms', { atMost: 100 });
    report.target(`That against ${format(counts[0])} events`, large / small, '×', { atMost: 2 });
  }
  await auditOfADay(bench, daemons[1]);
  await blameInLongHistory(bench, daemons[1]);
  await briefsUnderLoad(bench, daemons[1]);
  report.figure(`Indexing ${format(counts[1])} events anew`, 's', [daemons[1].indexMs / 1000]);
  await daemons[1].stop();
  const [index, log] = ['index', 'log'].map((name) => bytesIn(path.join(daemons[1].home.folder, name)));
  report.figure('Disk for an event of real work', 'bytes', [log / counts[1]]);
  report.target('The index against the log', index / log, '×', { atMost: 2 });
}

async function auditOfADay({ report, sizes }, daemon) {
  const times = [];
  for (let day = 1; day <= sizes.queries; day++) {
    const window = ['--since', `${day % 80 + 1}d`, '--until', `${day % 80}d`];
    const { ms, text } = await timed(() => daemon.client(['audit', ...window]).output());
    expect('Agents in an audit', / ran claude in /.test(text), true);
    times.push(ms);
  }
  report.bounded(`\`audit\` of a day at ${format(sizes.workEvents)} events`, 'ms', times, { atMost: 1000 });
}

/** The file is as old as the repository, so the whole history is worth a look. */
async function blameInLongHistory(bench, daemon) {
  const { report, sizes } = bench;
  const [folder, count] = [bench.folder('repository'), Math.round(sizes.workEvents / 15)];
  const commit = (n) => {
    const name = n === 0 ? 'src/oldest.py' : `src/part-${n % 40}/file-${n % 1000}.py`;
    const head = `commit refs/heads/main\ncommitter bench <bench@example.invalid> ${1.6e9 + n * 600} +0000`;
    return `${head}\ndata <<END\nChange ${n}\nEND\nM 644 inline ${name}\ndata <<END\nvalue = ${n}\nEND\n\n`;
  };
  const script = path.join(bench.folder('commits'), 'script');
  fs.writeFileSync(script, Array.from({ length: count }, (_, n) => commit(n)).join(''));
  await run('sh', ['-ec', 'cd "$0"; git init -qb main; git fast-import --quiet < "$1"; git reset -q --hard', folder, script]);
  const asked = { 'a file': [path.join(folder, 'src/oldest.py')], 'a commit': ['HEAD', '--folder', folder] };
  for (const [name, words] of Object.entries(asked)) {
    const times = [];
    while (times.length < sizes.queries) {
      const { ms, text } = await timed(() => daemon.client(['blame', ...words]).output());
      expect(`An answer about ${name}`, text.startsWith('No agent is known'), true);
      times.push(ms);
    }
    report.bounded(`\`blame\` of ${name} among ${format(count)} commits`, 'ms', times, { atMost: 100 });
  }
}

/** Start hooks of conversations that come back, beside four full scans and an import. */
async function briefsUnderLoad(bench, daemon) {
  const { report, sizes } = bench;
  const [cwd, account] = [bench.folder('project'), bench.folder('claude')];
  await run('python3', [MAKER, account, sizes.transcriptMegabytes / 5]);
  const hook = (fields) => {
    const child = daemon.client(['hook', '--harness', 'claude']);
    child.process.stdin.end(JSON.stringify({ session_id: 'returning', cwd, ...fields }));
    return child.output();
  };
  await hook({ hook_event_name: 'UserPromptSubmit', prompt: 'Mend the uploader' });

  let loaded = true;
  const keepRunning = async (words) => {
    while (loaded) await daemon.client(words, { CLAUDE_CONFIG_DIR: account }).output();
  };
  // No filter can skip ahead for two letters, and a dry run reads every transcript each time.
  const [scan, fold] = [['log', '--contains', 'zq'], ['activity', '--since', '100d']];
  const load = Promise.all([scan, scan, fold, fold, ['import', '--dry-run']].map(keepRunning));
  const real = daemon.client(['import'], { CLAUDE_CONFIG_DIR: account }).output();
  const hooks = [];
  while (hooks.length < 100) hooks.push(await timed(() => hook({ hook_event_name: 'SessionStart', source: 'resume' })));
  loaded = false;
  await Promise.all([load, real]);
  const briefed = hooks.filter(({ text }) => text.includes('# Brief of')).length;
  report.target('Start hooks that get their brief beside four scans and an import', briefed, 'of 100', { atLeast: 100 });
  report.bounded('The slowest of them', 'ms', [Math.max(...pluck(hooks, 'ms'))], { atMost: 250 });
}
