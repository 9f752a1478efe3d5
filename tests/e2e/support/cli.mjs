// The command line, run in a sandbox.
import assert from 'node:assert/strict';
import { rollcall } from './programs.mjs';

/** Resolves to `{code, signal, stdout, stderr}`, whatever the exit code. */
export function cli(box, args, options) {
  return box.run(rollcall, args, options);
}

/** Insists on exit code 0, and resolves to what the command printed. */
export async function cliText(box, args, options) {
  const { code, stdout, stderr } = await cli(box, args, options);
  assert.equal(code, 0, `rollcall ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return stdout;
}

export async function cliJson(box, args, options) {
  return JSON.parse(await cliText(box, [...args, '--json'], options));
}

export const REGISTER = ['register', '--project', 'odin', '--instance-type', 'PS'];
