// Agents to recover: conversations that report through hooks, with a process that can be killed.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertFields } from './checks.mjs';
import { cliText } from './cli.mjs';
import { eventually } from './eventually.mjs';

/**
 * A Claude Code conversation whose start hook has fired. `told` is what that hook said. With
 * `flags`, its process has those on its command line.
 */
export async function startAgent(box, { cwd = box.cwd, session = randomUUID(), source, env, flags, file } = {}) {
  const child = flags ? box.spawn('sh', ['-c', 'read -r _', 'claude', ...flags]) : box.spawn('sleep', ['600']);
  const transcript = file ?? join(box.root, `${randomUUID()}.jsonl`);
  appendFileSync(transcript, '');

  /** Resolves to the text that the hook adds to the model's context. */
  async function hook(hook_event_name, fields) {
    const common = { session_id: session, transcript_path: transcript, cwd, hook_event_name };
    const output = await cliText(box, ['hook', '--harness', 'claude'], {
      input: JSON.stringify({ ...common, ...fields }),
      env: { CLAUDE_PID: String(child.pid), ...env },
    });
    return output && JSON.parse(output).hookSpecificOutput.additionalContext;
  }

  const told = await hook('SessionStart', { source: source ?? 'startup' });
  const id = /you are instance (\S+)\./.exec(told)?.[1];
  assert.ok(id, `the start hook named no instance: ${told}`);
  return { id, told, session, cwd, transcript, child, hook };
}

export function untilStale(api, id) {
  return eventually(async () => assertFields(await api.instance(id), { status: 'stale' }));
}

/** Kills the agents' processes, and waits until the daemon has noticed. */
export async function crash(api, ...agents) {
  for (const { child } of agents) await child.kill();
  for (const { id } of agents) await untilStale(api, id);
}

/** A whole turn, which ends with this hook. */
export async function takeTurn(agent, prompt, ending = 'Stop', fields = { last_assistant_message: 'Done.' }) {
  await agent.hook('UserPromptSubmit', { prompt });
  await agent.hook(ending, fields);
}

export const USAGE_LIMIT = { error: 'rate_limit', last_assistant_message: "You've hit your limit · resets 3pm" };

/** Runs its status line, which tells of these `rate_limits`, and resolves to what that printed. */
export function statusLine(box, { session, transcript, cwd, child }, rate_limits) {
  const payload = { session_id: session, transcript_path: transcript, cwd, rate_limits };
  const input = JSON.stringify({ ...payload, context_window: { used_percentage: 12 } });
  return cliText(box, ['statusline'], { input, env: { CLAUDE_PID: String(child.pid) } });
}

export const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

export async function checkpoint(api, id, fields) {
  const reply = await api.post(`/v1/instances/${id}/checkpoints`, fields);
  assert.equal(reply.status, 201, reply.text);
  return reply.body;
}

export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
