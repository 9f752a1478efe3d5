// One test's world: a scratch HOME, a project folder and a clean environment. Whatever was started
// in it ends with the test.
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Child } from './child.mjs';
import { binDir } from './programs.mjs';

const INHERITED = ['ASAN_OPTIONS', 'LSAN_OPTIONS', 'TSAN_OPTIONS', 'UBSAN_OPTIONS'];

const sandboxesOf = new WeakMap();

export class Sandbox {
  #cleanUps = [];

  constructor(t) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'rollcall-')));
    this.userHome = this.folder('user');
    this.cwd = this.folder('odin');
    /** rollcall's home. It is the default one under HOME, so commands need no `--home`. */
    this.home = join(this.userHome, '.local/state/rollcall');
    this.env = {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      HOME: this.userHome,
      PATH: `${binDir}:${process.env.PATH}`,
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      // A daemon that a command starts must stay off the port of the developer's own.
      ROLLCALL_LISTEN: '127.0.0.1:0',
    };
    // One hook for all of a test's sandboxes: Node skips the hooks after one that fails, and what
    // they would have ended would keep the test from ever finishing.
    if (!sandboxesOf.has(t)) {
      sandboxesOf.set(t, []);
      t.after(async () => {
        const failures = [];
        for (const box of sandboxesOf.get(t)) failures.push(...(await box.#cleanUp()));
        // Node drops what this hook throws once the test has failed, and it may be the cause.
        for (const failure of failures) t.diagnostic(failure.message);
        if (failures.length > 0) throw failures[0];
      });
    }
    sandboxesOf.get(t).push(this);
  }

  folder(name) {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** The trimmed text of a file in rollcall's home. */
  read(name) {
    return readFileSync(join(this.home, name), 'utf8').trim();
  }

  writeConfig(toml) {
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.home, 'config.toml'), toml);
  }

  /** `env` adds to the sandbox's variables; `undefined` removes one. */
  spawn(program, args, { env, cwd = this.cwd } = {}) {
    const child = new Child(program, args, { cwd, env: { ...this.env, ...env } });
    this.defer(() => child.kill());
    return child;
  }

  /** Runs a program to its end, and resolves to `{code, signal, stdout, stderr}`. */
  run(program, args, { input = '', patienceMs, ...options } = {}) {
    const child = this.spawn(program, args, options);
    child.process.stdin.end(input);
    return child.ended(patienceMs);
  }

  /** Runs `action` when the test ends, the latest first. */
  defer(action) {
    this.#cleanUps.unshift(action);
  }

  /** The daemons whose home is in this sandbox, the detached ones included. */
  daemonPids() {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
    const isOurLock = (file) => file.startsWith(this.root) && /\/lock( \(deleted\))?$/.test(file);
    return pids.filter((pid) => filesOfDaemon(pid).some(isOurLock));
  }

  async #cleanUp() {
    const failures = [];
    while (this.#cleanUps.length > 0) {
      try {
        await this.#cleanUps.shift()();
      } catch (error) {
        failures.push(error);
      }
    }
    for (const pid of this.daemonPids()) unlessGone(() => process.kill(pid, 'SIGKILL'));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    return failures;
  }
}

function filesOfDaemon(pid) {
  if (unlessGone(() => readFileSync(`/proc/${pid}/comm`, 'utf8')) !== 'rollcalld\n') return [];
  const descriptors = unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((fd) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
}

// Processes end, and close files, while we look at them.
function unlessGone(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
