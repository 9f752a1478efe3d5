// Waiting for a condition rather than for a time, so that a slow machine only makes tests slower.
import { setTimeout as sleep } from 'node:timers/promises';

/** Reached only by a failing test, so it can be generous enough for sanitizer builds. */
export const PATIENCE_MS = 20_000;
const POLL_MS = 20;

/** Repeats `attempt` until it stops throwing, and returns its value. */
export async function eventually(attempt) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(POLL_MS);
  }
}

/** Settles as `promise` does, but fails instead of hanging. */
export function patiently(promise, what, patienceMs = PATIENCE_MS) {
  let timer;
  const timeout = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`gave up waiting for ${what}`)), patienceMs);
  });
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}
