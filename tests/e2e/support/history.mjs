// Logs to ask questions of, and the command line's ways of proving them.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliText } from './cli.mjs';

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** Runs `write` in a later millisecond than whatever came before it. */
export const apart = (write) => sleep(3).then(write);

/** Appends seqs 2 to 10 to a new log. `timeOf` maps each seq to its time; no two are equal. */
export async function writeMorning(api) {
  const { instance_id: odin } = await apart(() => api.register());
  const { instance_id: thor } = await apart(() => api.register({ project: 'Thor' }));
  const tool = (id, data) => api.emit(id, 'tool_finished', data);
  const edit = (path) => ({ tool: 'Edit', ok: true, files: [{ path, op: 'edit' }] });
  await apart(() => api.emit(odin, 'prompt_submitted', { prompt: 'Fix the Login page' }));
  await apart(() => tool(odin, edit('src/login.ts')));
  await apart(() => api.heartbeat(thor, { context_percent: 42 }));
  await apart(() => tool(thor, edit('src/relogin.ts')));
  await apart(() => tool(odin, { tool: 'Bash', command: 'npm test', ok: false }));
  await apart(() => api.emit(thor, 'epic_started', { epic: 'ÜBER' }));
  await apart(() => api.close(odin, { reason: 'done' }));
  const timeOf = Object.fromEntries((await api.events()).map(({ seq, time }) => [seq, time]));
  return { odin, thor, timeOf };
}

/** Appends `each` notes from every one of `writers` at once. */
export async function writeNotes(api, id, { writers = 1, each, data }) {
  const write = async () => {
    for (let i = 0; i < each; i++) await api.emit(id, 'note', data);
  };
  await Promise.all(Array.from({ length: writers }, write));
}

/** Saves the present head, and resolves to the file's path. */
export async function saveHead(box, name = 'saved.head') {
  const path = join(box.root, name);
  writeFileSync(path, await cliText(box, ['head']));
  return path;
}

export const keyOf = async (box) => (await cliText(box, ['key'])).trim();
export const originOf = (key) => key.split('+')[0];

export function assertFailed({ code, stdout, stderr }, reason) {
  assert.equal(code, 1, `expected a refusal, got ${code}:\n${stdout}${stderr}`);
  assert.match(stdout + stderr, reason);
}

/** A hash of every file under a folder, by name. */
export function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  const hash = (name) => createHash('sha256').update(readFileSync(join(folder, name)));
  return Object.fromEntries(files.map((name) => [name, hash(name).digest('hex')]));
}
