// A tmux server of the sandbox's own, and programs in its panes that note what is typed.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child } from './child.mjs';
import { eventually } from './eventually.mjs';

const PANE_AGENT = fileURLToPath(new URL('pane-agent.mjs', import.meta.url));

/** Gives a function that runs tmux with `flags`, and resolves to what it printed. */
export function privateTmux(box, flags = []) {
  const env = { ...box.env, TMUX_TMPDIR: box.folder('tmux'), SHELL: '/bin/sh' };
  const run = (args) =>
    new Child('tmux', ['-f', '/dev/null', ...flags, ...args], { env, cwd: box.cwd }).ended();
  box.defer(() => run(['kill-server']));
  return async (...args) => {
    const { code, stdout, stderr } = await run(args);
    assert.equal(code, 0, `tmux ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  };
}

/**
 * `where` is the tmux command that makes the pane. `wrap` may put the program's words inside a
 * longer command.
 */
export async function startPane(box, tmux, where, { args = [], wrap = (words) => words } = {}) {
  const stem = join(box.root, randomUUID());
  const command = wrap([process.execPath, PANE_AGENT, stem, ...args]);
  const id = await tmux(...where, '-d', '-P', '-F', '#{pane_id}', ...command);
  const pid = await numberIn(`${stem}.pid`);

  /** All keys so far. A last one is sent and awaited, so that none can still be on its way. */
  async function typed() {
    const mark = `<${randomUUID()}>`;
    await tmux('send-keys', '-t', id, '-l', mark);
    await eventually(() => assert.ok(keys().endsWith(mark)));
    return keys().replaceAll(/<[^>]*>/g, '');
  }
  const keys = () => readFileSync(`${stem}.keys`, 'utf8');
  return { id, pid, keys, typed };
}

export function numberIn(file) {
  return eventually(() => {
    const number = Number(readFileSync(file, 'utf8'));
    assert.ok(number > 0);
    return number;
  });
}

export const session = (name) => ['new-session', '-s', name];
