// Runs rollcall's hook, with payloads like those of Claude Code's hooks. All of this plugin runs
// inside OpenCode, so no handler throws and every wait has a limit.

const COMMAND = ['rollcall', 'hook', '--harness', 'opencode'];

/** How long OpenCode is kept waiting, at a prompt, after a tool, or at exit. */
export const WAIT_MS = 2000;
/** After this, COMMAND is killed. */
const RUN_MS = 5000;
/** Payloads beyond this many in the queue are dropped. */
const QUEUE_LIMIT = 256;

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {Record<string, string | undefined>} Environment
 */

/**
 * @type {{
 *   process: {argv: string[], env: Environment, pid: number, ppid: number, uptime(): number,
 *     getBuiltinModule(name: string): unknown},
 *   Bun: {
 *     file(path: string): {text(): Promise<string>},
 *     which(program: string): string | null,
 *     spawn(command: string[], options: Fields): {stdout: ReadableStream, exited: Promise<number>},
 *   },
 * }}
 */
export const { Bun, process } = /** @type {never} */ (globalThis);

/**
 * Gives undefined if `promise` fails or is late.
 * @template T
 * @param {number} ms
 * @param {Promise<T>} promise
 * @returns {Promise<T | undefined>}
 */
export function within(ms, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    promise.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

/**
 * @template {unknown[]} A
 * @param {(...args: A) => unknown} handler
 * @returns {(...args: A) => Promise<void>}
 */
export function guarded(handler) {
  return async (...args) => {
    try {
      await handler(...args);
    } catch {
      // To throw would fail the person's prompt, and to print would spoil their screen.
    }
  };
}

/**
 * Resolves to the text for the model, if the hook gives any. Fails if the hook cannot be run.
 * @param {Fields} payload
 * @param {Environment} [env]
 * @returns {Promise<unknown>}
 */
export async function runHook(payload, env = process.env) {
  const child = Bun.spawn(COMMAND, {
    stdin: new Blob([`${JSON.stringify(payload)}\n`]),
    stderr: 'ignore',
    env,
    detached: true, // So that it outlives a terminal that is closed.
    timeout: RUN_MS,
    killSignal: 'SIGKILL',
  });
  const [output] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  return output && JSON.parse(output).hookSpecificOutput.additionalContext;
}

/**
 * Whether the bridge's entry names a program that is missing. OpenCode would complain of that at
 * each start, so the entry is kept from it.
 * @param {{command?: string[]}} [bridge]
 */
export function isGone(bridge) {
  const program = bridge?.command?.[0] ?? '';
  return program.startsWith('/') && !Bun.which(program);
}

/** Runs the hook for one payload at a time, in order. */
class Queue {
  last = Promise.resolve();
  length = 0;
  /** Once a wait has run out, there is no other until the queue has emptied in good time. */
  stalled = false;

  /**
   * @param {Fields} payload
   * @param {string[]} replies Gets the text for the model.
   * @param {Environment} [env]
   */
  add(payload, replies, env) {
    if (this.length >= QUEUE_LIMIT) return;
    this.length++;
    this.last = this.last.then(async () => {
      const start = Date.now();
      const text = await within(RUN_MS, runHook(payload, env));
      if (text && typeof text === 'string') replies.push(text);
      if (--this.length === 0 && Date.now() - start < WAIT_MS) this.stalled = false;
    });
  }

  async drain() {
    if (!this.stalled) this.stalled = !(await within(WAIT_MS, this.last.then(() => true)));
  }
}

export const queue = new Queue();
