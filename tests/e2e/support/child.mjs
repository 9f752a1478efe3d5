// A process that a test started, with everything it has printed so far.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { patiently } from './eventually.mjs';

export class Child {
  stdout = '';
  stderr = '';
  #name;
  #ended;

  constructor(program, args, options) {
    this.#name = [program, ...args].join(' ');
    this.process = spawn(program, args, options);
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.process.stdin.on('error', () => {}); // A program may exit without reading its input.

    // "close" also waits for the pipes, so a daemon that inherits one fails the test.
    this.#ended = new Promise((resolve, reject) => {
      this.process.on('error', reject).on('close', (code, signal) => {
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  get pid() {
    return this.process.pid;
  }

  get running() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Resolves to `{code, signal, stdout, stderr}`. */
  ended(patienceMs) {
    return patiently(this.#ended, `the end of ${this.#name}`, patienceMs);
  }

  kill(signal = 'SIGKILL') {
    this.process.kill(signal);
    return this.ended();
  }
}

/** A zombie counts as gone: in a container nobody may be there to reap it. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
