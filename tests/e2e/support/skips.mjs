// What becomes of a test whose tools are missing.
import { spawnSync } from 'node:child_process';

/** A test's `skip` option, from what stands in its way, if anything does. In CI it throws. */
export function skipFor(obstacle) {
  if (!obstacle) return false;
  if (process.env.ROLLCALL_NO_SKIPS) throw new Error(`A test cannot run: ${obstacle}`);
  console.error(`NOT CHECKED: ${obstacle}`);
  return `NOT CHECKED: ${obstacle}`;
}

export function skipWithout(...programs) {
  const missing = programs.find((name) => spawnSync(name, ['--version']).error);
  return skipFor(missing && `${missing} is not installed`);
}
