// Hooks, called the way a harness calls them. The test's own process stands for the harness.
import assert from 'node:assert/strict';
import { cli } from './cli.mjs';

/** Insists on exit code 0 and on JSON or nothing, and resolves to that JSON. */
export async function feedHook(box, input, args = ['--harness', 'claude']) {
  const { code, stdout, stderr } = await cli(box, ['hook', ...args], { input });
  assert.equal(code, 0, stderr);
  return stdout === '' ? undefined : JSON.parse(stdout);
}

export function payload(box, event, fields) {
  return JSON.stringify({ session_id: 'one', cwd: box.cwd, hook_event_name: event, ...fields });
}

export function hook(box, event, fields, harness = 'claude') {
  return feedHook(box, payload(box, event, fields), ['--harness', harness]);
}

export const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });

export async function dataOf(api, type) {
  return (await api.events({ event_type: type })).map((event) => event.data);
}

export async function onlyInstance(api) {
  const { instances } = await api.list();
  assert.equal(instances.length, 1);
  return instances[0];
}
