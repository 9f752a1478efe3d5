// Child processes: starting them, waiting for them, and what /proc says about them.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const BUILD = fileURLToPath(new URL('../../build', import.meta.url));
export const PATIENCE_MS = 180_000;
const TICKS_PER_SECOND = 100;

/** A program of the release build. ROLLCALL_BIN names another folder to look in first. */
export function program(name) {
  const other = process.env.ROLLCALL_BIN && path.resolve(process.env.ROLLCALL_BIN, name);
  return other && fs.existsSync(other) ? other : path.join(BUILD, 'release/bin', name);
}

/** @type {Set<Child>} */
const running = new Set();

export class Child {
  stdout = '';
  stderr = '';

  /**
   * It inherits no settings, so that the user's own home and harness stay out of the benchmark.
   * @param {string} command
   * @param {(string | number)[]} args
   * @param {import('node:child_process').SpawnOptions} [options]
   */
  constructor(command, args, { env, ...options } = {}) {
    this.name = path.basename(command);
    this.process = spawn(command, args.map(String), {
      ...options,
      env: { PATH: process.env.PATH, LC_ALL: 'C', ...env },
    });
    this.process.stdout.on('data', (text) => (this.stdout += text));
    this.process.stderr.on('data', (text) => (this.stderr = (this.stderr + text).slice(-20_000)));
    this.process.on('error', (error) => (this.stderr += error.message));
    running.add(this);
    this.ended = new Promise((resolve) => {
      this.process.on('close', (code, signal) => {
        running.delete(this);
        resolve(code ?? signal);
      });
    });
  }

  get isRunning() {
    return running.has(this);
  }

  /** Waits for it to end well, and gives what it printed. */
  async output() {
    const timer = setTimeout(() => this.process.kill('SIGKILL'), PATIENCE_MS);
    const status = await this.ended;
    clearTimeout(timer);
    if (status !== 0) throw new Error(`${this.name} ended with ${status}: ${this.stderr.trim()}`);
    return this.stdout;
  }

  async stop() {
    this.process.kill('SIGTERM');
    const timer = setTimeout(() => this.process.kill('SIGKILL'), 30_000);
    await this.ended;
    clearTimeout(timer);
  }

  /** Polls until `isSo` is true. An exception from it means not yet. */
  async until(what, isSo, everyMs = 50) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await Promise.resolve().then(isSo).catch(() => false))) {
      if (!this.isRunning || Date.now() > deadline) {
        throw new Error(`${this.name} was never ${what}: ${this.stderr.trim()}`);
      }
      await sleep(everyMs);
    }
  }

  /** Waits for its background work to end. */
  settle() {
    return this.until('quiet', async () => {
      const before = this.cpuSeconds();
      await sleep(400);
      const isBusy = this.#ofThreads('status').some((text) => /^State:\s+[RD]/m.test(text));
      return !isBusy && this.cpuSeconds() - before < 0.015;
    });
  }

  cpuSeconds() {
    return this.#secondsAt(11);
  }

  /** Of the programs that it has run to their end. */
  childrenSeconds() {
    return this.#secondsAt(13);
  }

  /** The user and system time at this place in /proc/PID/stat, counted from the state. */
  #secondsAt(place) {
    const fields = this.#read('stat').split(') ').pop().split(' ');
    return (Number(fields[place]) + Number(fields[place + 1])) / TICKS_PER_SECOND;
  }

  /** Finer than cpuSeconds, but blind to threads that have ended. */
  threadSeconds() {
    return sum(this.#ofThreads('schedstat').map((text) => parseInt(text))) / 1e9;
  }

  contextSwitches() {
    const counts = this.#ofThreads('status').join('').matchAll(/ctxt_switches:\s+(\d+)/g);
    return sum([...counts].map((match) => Number(match[1])));
  }

  /** Resident memory in millions of bytes, shared libraries included. */
  megabytes(field = 'VmRSS') {
    return (this.#read('status').match(`${field}:\\s+(\\d+)`)[1] * 1024) / 1e6;
  }

  openFiles() {
    return fs.readdirSync(`/proc/${this.process.pid}/fd`).length;
  }

  async peakMegabytesDuring(work) {
    fs.writeFileSync(`/proc/${this.process.pid}/clear_refs`, '5'); // Resets the high-water mark.
    await work();
    return this.megabytes('VmHWM');
  }

  #read(name) {
    return fs.readFileSync(`/proc/${this.process.pid}/${name}`, 'utf8');
  }

  #ofThreads(name) {
    const threads = fs.readdirSync(`/proc/${this.process.pid}/task`);
    return threads.map((thread) => this.#read(`task/${thread}/${name}`));
  }
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const run = (command, args, options) => new Child(command, args, options).output();

/** Runs a command of rollcall-bench; bench.h lists them. */
export async function tool(name, named, command = [], options = {}) {
  const pairs = Object.entries(named).map(([key, value]) => `${key}=${value}`);
  const args = [name, ...pairs, '--', ...command];
  return JSON.parse(await run(program('rollcall-bench'), args, options));
}

/** The newest first, so that clients go before their server. */
export async function stopChildren() {
  for (const child of [...running].reverse()) await child.stop();
}

/** For when there is no time to wait. */
export function killChildren() {
  for (const child of running) child.process.kill('SIGKILL');
}
