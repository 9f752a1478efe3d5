// Real payloads and records of an incident, played again in a sandbox.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseLines } from './api.mjs';
import { cliJson } from './cli.mjs';
import { feedHook } from './hook-calls.mjs';
import { repository } from './programs.mjs';

/** Its rows, moved into the sandbox. */
export function sample(box, name) {
  const text = readFileSync(join(repository, 'tests/e2e/auditing/samples', `${name}.jsonl`), 'utf8');
  return parseLines(text.replaceAll('/home/dev/odin', box.cwd).replaceAll('/home/dev', box.userHome));
}

export async function play(box, harness, payloads, flags = []) {
  for (const payload of payloads) await feedHook(box, JSON.stringify(payload), ['--harness', harness, ...flags]);
}

export const audit = (box, ...args) => cliJson(box, ['audit', ...args]);

/** What a line of an audit is about. */
export const subjectOf = (line) => line.command ?? line.arguments ?? line.url ?? line.query ?? line.files?.[0];
