// Transcripts in a sandbox's HOME: the real samples, and Claude Code ones that are made up.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseLines } from './api.mjs';
import { cliJson } from './cli.mjs';
import { repository } from './programs.mjs';

export const SAMPLES = join(repository, 'tests/e2e/history/transcripts');
export const EXPECTED = JSON.parse(readFileSync(join(SAMPLES, 'expected.json'), 'utf8'));

export const openCodeDatabase = (box) => join(box.userHome, '.local/share/opencode/opencode.db');

export function runSql(file, script) {
  mkdirSync(dirname(file), { recursive: true });
  execFileSync('python3', ['-c', 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())', file], { input: script });
}

export function addSamples(box, harnesses = ['claude', 'codex', 'gemini']) {
  for (const name of harnesses) {
    if (name === 'opencode') runSql(openCodeDatabase(box), readFileSync(join(SAMPLES, 'opencode/opencode.sql')));
    else cpSync(join(SAMPLES, name), join(box.userHome, `.${name}`), { recursive: true });
  }
}

/** The paths of the harness's transcripts. */
export function transcriptsOf(box, harness, pattern = /\/.*\.jsonl$/) {
  const folder = join(box.userHome, `.${harness}`);
  const names = readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return names.sort().map((name) => join(folder, name));
}

const asLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Replaces each row of a file with what `change` gives: a row, or a list of any number. */
export function editRows(file, change) {
  writeFileSync(file, asLines(parseLines(readFileSync(file, 'utf8')).flatMap(change)));
}

export const runImport = (box, ...args) => cliJson(box, ['import', ...args]);
export const totalTokens = async (box) => (await cliJson(box, ['usage'])).total.total;
export const titlesFound = async (box, ...words) =>
  (await cliJson(box, ['search', ...words])).results.map(({ title }) => title);

export const hoursAgo = (hours) => Date.now() - hours * 3_600_000;

/** Each row is written at once, a second after the one before. Each answer takes 110 tokens. */
export class ClaudeTranscript {
  constructor(box, { cwd = box.cwd, time = hoursAgo(2), session = randomUUID(), model = 'claude-opus-5-6' } = {}) {
    Object.assign(this, { cwd, time, session, model });
    this.file = join(box.userHome, '.claude/projects', cwd.replaceAll('/', '-'), `${session}.jsonl`);
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(this.file, '');
  }

  raw(text) {
    appendFileSync(this.file, text);
    return this;
  }

  row(type, fields) {
    const timestamp = new Date((this.time += 1000)).toISOString();
    const { cwd, session: sessionId } = this;
    return this.raw(asLines([{ type, uuid: randomUUID(), timestamp, sessionId, cwd, ...fields }]));
  }

  prompt(content, fields) {
    return this.row('user', { message: { role: 'user', content }, ...fields });
  }

  answer(block, { id = randomUUID(), usage, ...more } = {}) {
    const tokens = { input_tokens: 100, output_tokens: 10, ...usage };
    return this.row('assistant', { message: { id, model: this.model, content: [block], usage: tokens, ...more } });
  }

  reply(text, fields) {
    return this.answer({ type: 'text', text }, { stop_reason: 'end_turn', ...fields });
  }

  call(name, input, { output = '', id = `toolu_${randomUUID()}` } = {}) {
    this.answer({ type: 'tool_use', id, name, input });
    return this.prompt([{ type: 'tool_result', tool_use_id: id, content: output }]);
  }

  turn(prompt, reply = 'Done.') {
    return this.prompt(prompt).reply(reply);
  }
}
