// A bubblewrap sandbox with processes, files and a HOME of its own. The project is /work there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { patiently } from './eventually.mjs';
import { binDir } from './programs.mjs';
import { skipFor } from './skips.mjs';

const SYSTEM = [
  '--unshare-pid', '--die-with-parent', '--ro-bind', '/usr', '/usr', '--ro-bind', '/etc', '/etc',
  ...['bin', 'sbin', 'lib', 'lib64'].flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]),
  '--proc', '/proc', '--dev', '/dev', '--perms', '1777', '--tmpfs', '/tmp',
];

export const noContainers = skipFor(spawnSync('bwrap', [...SYSTEM, 'true']).status !== 0 && 'bubblewrap cannot make a sandbox here');

/** The arguments of `bwrap`, up to its command. */
export function bubblewrap(box, { workspace = box.cwd, home, isGuest = true } = {}) {
  const folders = ['/opt', '/run', '/home'].flatMap((folder) => ['--perms', '755', '--dir', folder]);
  return [
    ...SYSTEM, ...folders, '--bind', workspace, '/work', '--chdir', '/work',
    '--ro-bind', dirname(binDir), '/opt/rollcall', '--ro-bind', realpathSync(process.execPath), '/opt/node',
    ...(home ? ['--bind', home] : ['--perms', '777', '--tmpfs']), '/home/dev', '--setenv', 'HOME', '/home/dev',
    ...(isGuest ? ['--ro-bind', join(box.home, 'guest'), '/run/rollcall', '--setenv', 'ROLLCALL_GUEST', '/run/rollcall'] : []),
  ];
}

export class Container {
  #lines;

  /** `more` are arguments of `bwrap`, and `flags` stand on the harness's command line. */
  constructor(box, { more = [], flags = [], ...options } = {}) {
    const inside = fileURLToPath(new URL('container-inside.mjs', import.meta.url));
    const words = [...bubblewrap(box, options), '--ro-bind', inside, '/opt/inside.mjs', '--setenv', 'PATH', '/opt/rollcall/bin:/usr/bin'];
    this.child = box.spawn('bwrap', [...words, ...more, '/opt/node', '/opt/inside.mjs', ...flags]);
    this.#lines = createInterface({ input: this.child.process.stdout })[Symbol.asyncIterator]();
  }

  async ask(...action) {
    this.child.process.stdin.write(`${JSON.stringify(action)}\n`);
    const { value } = await patiently(this.#lines.next(), action[0]);
    assert.ok(value, this.child.stderr);
    return JSON.parse(value);
  }

  cli = (args, input = '', env = {}) => this.ask('run', 'rollcall', args, input, env);

  async sh(script, input = '') {
    const { code, stdout, stderr } = await this.ask('run', 'sh', ['-ec', script], input);
    assert.equal(code, 0, stderr);
    return stdout.trim();
  }

  report(session_id, fields) {
    return this.ask('request', 'POST', '/v1/reports', { source: 'hook', kind: 'start', harness: { name: 'claude', session_id }, ...fields });
  }

  /** A Claude Code conversation, as `startAgent` gives on the host. It has no id if it had to wait. */
  async startAgent({ session = randomUUID(), cwd = '/work', source = 'startup', transcript } = {}) {
    transcript ??= `/home/dev/.claude/projects/work/${session}.jsonl`;
    await this.sh('mkdir -p /home/dev/.claude/projects/work');
    const hook = async (hook_event_name, fields) => {
      const input = JSON.stringify({ session_id: session, transcript_path: transcript, cwd, hook_event_name, ...fields });
      const { stdout } = await this.cli(['hook', '--harness', 'claude'], input);
      return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
    };
    const told = await hook('SessionStart', { source });
    const write = (...rows) => this.sh(`cat >>${transcript}`, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    return { id: /you are instance (\S+)\./.exec(told)?.[1], told, session, transcript, hook, write };
  }

  end() {
    return this.child.kill();
  }
}

/** A record of Claude Code's, of a request that took 110 tokens. */
export function answerRow(sessionId, text = 'Done.') {
  const message = { id: randomUUID(), model: 'claude-opus-5-6', content: [{ type: 'text', text }], usage: { input_tokens: 100, output_tokens: 10 }, stop_reason: 'end_turn' };
  return { type: 'assistant', uuid: randomUUID(), timestamp: new Date(), sessionId, cwd: '/work', message };
}
