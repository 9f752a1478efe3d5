// Like `eventually`, for harnesses: they start slowly, and each look at one costs a process.
import { setTimeout as sleep } from 'node:timers/promises';
import { PATIENCE_MS } from '../harnesses.mjs';

const POLL_MS = 200;

/** Repeats `attempt` until it stops throwing, and returns its value. */
export async function until(attempt, patienceMs = PATIENCE_MS) {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(POLL_MS);
  }
}
