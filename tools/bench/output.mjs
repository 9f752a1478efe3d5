// Writes the results as JSON, as Markdown and as a chart.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { chart } from './chart.mjs';
import { BUILD } from './processes.mjs';
import { format } from './report.mjs';

function hardware(folder) {
  const mount = execFileSync('findmnt', ['-no', 'FSTYPE', '--target', folder]).toString();
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0].model}, shared by client and server`,
    `${Math.round(os.totalmem() / 2 ** 30)} GiB of memory`,
    mount.trim(),
    `Linux ${os.release()}`,
  ].join('; ');
}

function table(header, rows) {
  const alignment = header.map((_, column) => (column === 1 ? '--:' : '---'));
  return [header, alignment, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function markdown({ command, rounds, quick, machine, versions, targets, figures, failures }) {
  const peers = Object.entries(versions).map((pair) => pair.join(' ')).join(', ');
  const targetRow = ({ name, value, unit, goal, met }) =>
    [name, `${format(value)} ${unit}`, goal, met ? 'yes' : '**no**'];
  const figureRow = ({ name, median, unit, min, max }) =>
    [name, `${format(median)} ${unit}`, min < max ? `${format(min)} to ${format(max)}` : ''];
  const paragraphs = [
    quick && '**A smoke test: these figures mean nothing.**',
    ...failures.map(({ part, error }) => `**${part} failed:** ${error}`),
    `From \`${command}\`, as medians. Rounds: ${rounds}.\nHardware: ${machine}.`,
    peers && `Peers: ${peers}.`,
    figures.some(({ bar }) => bar) && '![Throughput, as in the tables below](performance.svg)',
    table(['Work', 'Result', 'Target', 'Met'], targets.map(targetRow)),
    table(['Measurement', 'Median', 'Spread'], figures.map(figureRow)),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** @param {import('./bench.mjs').Bench} bench */
export function writeResults({ report, rounds, quick, sizes, scratch }, command) {
  const results = { command, rounds, quick, sizes, machine: hardware(scratch), ...report };
  const folder = path.join(BUILD, quick ? 'bench-quick' : 'bench');
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'results.json'), `${JSON.stringify(results, null, 2)}\n`);
  fs.writeFileSync(path.join(folder, 'results.md'), markdown(results));
  fs.writeFileSync(path.join(folder, 'performance.svg'), chart(report.figures));

  const met = report.targets.filter((target) => target.met).length;
  console.log(`\n${met} of ${report.targets.length} targets met. The results are in ${folder}`);
  if (quick) console.log('That was a smoke test: its figures mean nothing.');
  for (const { part } of report.failures) console.log(`The part "${part}" failed.`);
}
