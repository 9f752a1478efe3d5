// OpenCode 2 runs every hook and bridge in one service, and its hooks name the terminal.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Bridge } from '../support/bridge.mjs';
import { assertFields } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { dataOf, hook, onlyInstance, payload } from '../support/hook-calls.mjs';
import { rollcall } from '../support/programs.mjs';
import { newSession, withTerminals } from '../support/terminals.mjs';

const sender = (box, client_pid) => (event, fields) => hook(box, event, { client_pid, ...fields }, 'opencode');

test('a turn that goes on after its terminal was killed leaves it lost, until one shows it', async (t) => {
  const { box, api } = await withDaemon(t);
  const [first, second] = [box.spawn('sleep', ['600']), box.spawn('sleep', ['600'])];
  await sender(box, first.pid)('UserPromptSubmit', { prompt: 'Go' });
  const { instance_id, process } = await onlyInstance(api);
  assertFields(process, { pid: first.pid });
  await first.kill();
  await eventually(async () => assertFields(await onlyInstance(api), { ending: 'killed' }));

  const after = await api.lastSeq();
  await sender(box, 0)('Stop');
  await sender(box, 0)('SessionNews');
  assertFields(await onlyInstance(api), { status: 'stale', ending: 'killed' });
  assert.deepEqual((await api.events({ after })).map(({ type }) => type), ['turn_ended']);

  // The terminal cannot reach the model, so the brief waits for the next prompt.
  await sender(box, second.pid)('SessionShown', { state: 'waiting' });
  assertFields(await onlyInstance(api), { instance_id, status: 'active', state: 'waiting' });
  const told = await sender(box, second.pid)('UserPromptSubmit', { prompt: 'Go on' });
  assert.match(told.hookSpecificOutput.additionalContext, /# Brief of/);
});

test('the files that follow a prompt are no part of it', async (t) => {
  const { box, api } = await withDaemon(t);
  await sender(box, 0)('UserPromptSubmit', { prompt: 'Read\n\n<file name="a">\nprivate words\n</file>' });
  assertFields((await dataOf(api, 'prompt_submitted'))[0], { prompt: 'Read' });
});

test("a conversation with no client gets nothing of the service's environment", async (t) => {
  const { box, api } = await withDaemon(t);
  const input = payload(box, 'SessionStart', { client_pid: 0 });
  await cliText(box, ['hook', '--harness', 'opencode'], { input, env: { ROLLCALL_AGENT_IDENTITY: 'first' } });
  assertFields(await onlyInstance(api), { identity: undefined, process: undefined });
});

test('a new conversation in a terminal replaces an idle one, but not one at work', async (t) => {
  const { box, api, tmux, instanceOf } = await withTerminals(t);
  const send = sender(box, Number(await tmux(...newSession('work'), '-d', '-P', '-F', '#{pane_pid}', 'sh')));
  await send('SessionStart', { session_id: 'idle' });
  await send('UserPromptSubmit', { session_id: 'busy', prompt: 'Go' });
  await send('SessionStart', { session_id: 'new' });
  assertFields(await instanceOf('idle'), { close_reason: 'replaced' });
  assertFields(await instanceOf('busy'), { status: 'active', state: 'working' });
  assertFields(await api.list(), { active_count: 2 });
});

test("the service's bridge finds each caller by its session, and reopens none", async (t) => {
  const { box, api } = await withDaemon(t);
  const send = sender(box, box.spawn('sleep', ['600']).pid);
  await send('SessionStart');
  const { instance_id } = await onlyInstance(api);
  await send('SubagentStart', { agent_id: 'child' });

  writeFileSync(join(box.cwd, 'serve'), '"$1" mcp; exit\n');
  const bridge = new Bridge(box.spawn('sh', ['serve', rollcall]));
  await bridge.initialize('opencode');
  const callerOf = async (id) =>
    (await bridge.tool('get_instance_details', {}, { 'ai.opencode/sessionID': id })).instance;
  assertFields(await callerOf('one'), { instance_id });
  assertFields(await callerOf('child'), { parent_id: instance_id });
  await send('SessionEnd', { reason: 'exit' });
  assertFields(await callerOf('one'), { instance_id, status: 'closed' });
  await bridge.end();
  assertFields(await api.list(), { total_count: 2 });
});
