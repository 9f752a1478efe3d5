// Stand-ins for the harnesses, in real terminals.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assertFields } from './checks.mjs';
import { withDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';
import { privateTmux } from './tmux.mjs';

const STAND_IN = fileURLToPath(new URL('stand-in', import.meta.url));

export async function withTerminals(t, flags) {
  const { box, daemon, api } = await withDaemon(t, flags);
  const [bin, notes] = [box.folder('bin'), box.folder('notes')];
  for (const name of ['claude', 'codex', 'gemini']) symlinkSync(STAND_IN, join(bin, name));
  const PATH = `${bin}:${box.env.PATH}`;
  Object.assign(box.env, { PATH, NOTES: notes, TMUX_TMPDIR: box.folder('tmux'), SHELL: '/bin/sh' });
  const tmux = privateTmux(box);
  box.defer(() => rmSync(notes, { recursive: true })); // So that no goodbye starts a daemon.

  /** The starts since the last call: `{pid, name, cwd, account, args}` each. */
  const takeStarts = (count) =>
    eventually(() => {
      const pids = readdirSync(notes).filter((name) => !name.startsWith('.'));
      assert.equal(pids.length, count);
      return pids.map((pid) => {
        const [name, cwd, account, ...args] = readFileSync(join(notes, pid), 'utf8').split('\0');
        rmSync(join(notes, pid));
        return { pid: Number(pid), name, cwd, account, args: args.slice(0, -1) };
      });
    });

  async function type(pane, line) {
    await tmux('send-keys', '-t', pane, '-l', line);
    await tmux('send-keys', '-t', pane, 'Enter');
  }

  /** Makes a pane with the tmux command `where`, and types `line` at its shell. */
  async function startIn(where, line, cwd = box.cwd) {
    const pane = await tmux(...where, '-d', '-P', '-F', '#{pane_id}', '-c', cwd, 'sh');
    await type(pane, line);
    const [{ pid }] = await takeStarts(1);
    return { pane, pid };
  }

  const instanceOf = (session) =>
    eventually(async () => {
      const { instances } = await api.list();
      const found = instances.find(({ harness }) => harness.session_id === String(session));
      assert.ok(found);
      return found;
    });

  async function openAgent(where, line, cwd) {
    const started = await startIn(where, line, cwd);
    const { instance_id: id, harness } = await instanceOf(started.pid);
    /** Fires a hook as that agent. */
    const hook = (hook_event_name, fields) => {
      const input = JSON.stringify({ session_id: harness.session_id, cwd: harness.cwd, hook_event_name, ...fields });
      return box.run('rollcall', ['hook', '--harness', harness.name], { input, env: { CLAUDE_PID: String(started.pid) } });
    };
    return { ...started, id, hook };
  }

  const until = (id, fields) =>
    eventually(async () => assertFields(await api.instance(id), fields));
  const untilPlaced = (id, fields) =>
    eventually(async () => assertFields((await api.instance(id)).terminal.tmux, fields));
  const world = { box, daemon, api, tmux, type, startIn, openAgent, instanceOf, takeStarts };
  return { ...world, until, untilPlaced };
}

export const newSession = (name, window = 'first') => ['new-session', '-s', name, '-n', window];
export const newWindow = (session, name) => ['new-window', '-t', `=${session}:`, '-n', name];
