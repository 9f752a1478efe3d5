// What an agent is said to be doing, from its hooks and from its harness's own files.
import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { crash, startAgent } from '../support/agents.mjs';
import { assertFields } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const call = (command, tool_use_id = command) => ({ ...bash(command), tool_use_id });
const until = (api, fields) => eventually(async () => assertFields(await onlyInstance(api), fields));
const now = () => new Date(Date.now() + 5).toISOString();

/** A conversation whose transcript is at `path` under the sandbox, and has had a prompt. */
async function conversation(t, harness, path) {
  const { box, daemon, api } = await withDaemon(t);
  const transcript_path = join(box.root, path);
  mkdirSync(dirname(transcript_path), { recursive: true });
  const fire = (event, fields) => hook(box, event, { transcript_path, ...fields }, harness);
  const write = (row) => appendFileSync(transcript_path, `${JSON.stringify(row)}\n`);
  await fire('SessionStart', { source: 'startup' });
  await fire(harness === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit', { prompt: 'Fix\n  the login' });
  return { box, daemon, api, fire, write, transcript_path };
}
const claude = (t) => conversation(t, 'claude', 'account/projects/odin/one.jsonl');

test('a title is the first real prompt, until the harness or a person names it', async (t) => {
  const { box, api, fire, write } = await claude(t);
  await fire('UserPromptSubmit', { prompt: '<task-notification>done</task-notification>' });
  await until(api, { title: 'Fix the login', last_prompt: 'Fix the login', context_reported: undefined });
  await fire('UserPromptSubmit', { prompt: `<ide_selection>x</ide_selection> ${'y'.repeat(300)}` });
  await until(api, { title: 'Fix the login', last_prompt: `${'y'.repeat(199)}…` });
  write({ type: 'ai-title', aiTitle: 'Login repair' });
  await until(api, { title: 'Login repair' });
  write({ type: 'custom-title', customTitle: `Mine ghp_${'a1B2'.repeat(9)}` });
  write({ type: 'ai-title', aiTitle: 'Later' });
  await until(api, { title: 'Mine [REDACTED]' });
  assert.match(await cliText(box, ['show', 'MINE redacted']), /Title +Mine/);
  assert.match(await cliText(box, ['brief', 'mine']), /> the login/);
});

test('one call waits for permission while a parallel one finishes', async (t) => {
  const { api, fire } = await claude(t);
  await fire('PreToolUse', call('make deploy'));
  await fire('PreToolUse', call('ls'));
  await fire('PermissionRequest', bash('make deploy'));
  await fire('PostToolUse', call('ls'));
  await fire('Notification', { notification_type: 'permission_prompt' });
  assertFields(await onlyInstance(api), { shown_as: 'waiting', doing: 'make deploy' });
  assert.equal((await dataOf(api, 'input_requested')).length, 1);
  await fire('PostToolUse', call('make deploy'));
  assertFields(await onlyInstance(api), { shown_as: 'working', doing: undefined });
});

test('a prompt typed during a command leaves it running, and no reply outlives its turn', async (t) => {
  const { box, api, fire } = await claude(t);
  await fire('PreToolUse', call('make slow'));
  await fire('UserPromptSubmit', { prompt: 'Also this' });
  assertFields(await onlyInstance(api), { doing: 'make slow' });
  await fire('PostToolUse', { ...call('make slow'), duration_ms: 25_000 });
  assert.doesNotMatch(await cliText(box, ['brief', 'login']), /unfinished/);
  await fire('Stop', { last_assistant_message: 'Done' });
  await fire('UserPromptSubmit', { prompt: 'More' });
  await fire('Interrupt');
  assertFields(await onlyInstance(api), { last_reply: undefined });
});

test('an approved command is found running, and the agent is working', async (t) => {
  const { box, api, fire } = await conversation(t, 'gemini', 'one.jsonl');
  const command = 'cd . && sleep 3141';
  await fire('BeforeTool', { tool_name: 'run_shell_command', tool_input: { command } });
  await fire('Notification', { notification_type: 'ToolPermission', details: { command } });
  const { last_heartbeat } = await onlyInstance(api);
  await until(api, { state: 'waiting', doing: command });
  await eventually(() => assert.ok(Date.now() > Date.parse(last_heartbeat) + 50));
  box.spawn('sleep', ['3141']); // This process stands for the harness.
  await until(api, { state: 'working', doing: command, last_heartbeat });
});

test('Esc in Gemini CLI is idle, and the command is denied', async (t) => {
  const { box, api, fire, write } = await conversation(t, 'gemini', 'one.jsonl');
  const [name, args] = ['run_shell_command', { command: 'make drop' }];
  await fire('BeforeTool', { tool_name: name, tool_input: args });
  await fire('Notification', { notification_type: 'ToolPermission', details: args });
  const result = [{ functionResponse: { response: { error: 'Reason: User denied execution.' } } }];
  const toolCalls = [{ name, args, status: 'cancelled', result }];
  write({ id: 'a', timestamp: now(), type: 'gemini', model: 'gemini-2.5-pro', tokens: { input: 262_144 }, toolCalls });
  write({ id: 'b', type: 'info', content: 'Request cancelled.', timestamp: now() });
  await until(api, { state: 'idle', model: 'gemini-2.5-pro', context_percent: 25, context_reported: true });
  assert.match(await cliText(box, ['activity']), /\(denied\) make drop/);
  assert.deepEqual(await dataOf(api, 'turn_ended'), [{ outcome: 'interrupted', observed: true }]);
});

test("Claude Code's session file ends a turn, unless it is older than the prompt", async (t) => {
  const { box, api, write } = await claude(t);
  const file = join(box.folder('account/sessions'), `${process.pid}.json`);
  const say = (statusUpdatedAt) => writeFileSync(file, JSON.stringify({ sessionId: 'one', status: 'idle', statusUpdatedAt }));
  say(Date.now() - 60_000);
  write({ type: 'ai-title', aiTitle: 'Looked at' });
  await until(api, { title: 'Looked at', state: 'working' });
  say(Date.parse(now()));
  await until(api, { state: 'idle' });
});

test('Codex waits at a question, is idle after an error, and claims no exit code', async (t) => {
  const { box, api, fire, write } = await conversation(t, 'codex', 'account/sessions/2026/1/2/rollout.jsonl');
  const question = { tool_name: 'request_user_input', tool_input: { questions: [{ question: 'Which one?' }] } };
  await fire('PreToolUse', question);
  await fire('PostToolUse', { ...call('exit 7'), tool_response: '' });
  assertFields(await onlyInstance(api), { state: 'waiting', doing: 'Which one?' });
  assertFields((await dataOf(api, 'tool_finished'))[0], { command: 'exit 7', ok: undefined });
  await fire('PostToolUse', question);
  assertFields(await onlyInstance(api), { state: 'working' });

  writeFileSync(join(box.root, 'account/session_index.jsonl'), '{"id":"one","thread_name":"Named"}\n');
  const info = { last_token_usage: { total_tokens: 900 }, model_context_window: 1000 };
  write({ type: 'event_msg', timestamp: now(), payload: { type: 'token_count', info } });
  write({ type: 'event_msg', timestamp: now(), payload: { type: 'task_complete', error: { message: 'No' } } });
  await until(api, { state: 'idle', title: 'Named', context_percent: 90 });
  assertFields((await dataOf(api, 'turn_ended'))[0], { outcome: 'failed' });
});

test('a command that a signal ended has failed', async (t) => {
  const { api, fire } = await conversation(t, 'gemini', 'one.jsonl');
  const tool_response = { llmContent: 'Output: (empty)\nSignal: 11\nProcess Group PGID: 489' };
  await fire('AfterTool', { tool_name: 'run_shell_command', tool_input: { command: 'x' }, tool_response });
  assertFields((await dataOf(api, 'tool_finished'))[0], { ok: false });
});

test('a transcript is read through half lines, CRLF, junk and being replaced', async (t) => {
  const { box, api, transcript_path } = await claude(t);
  appendFileSync(transcript_path, '\ufeff{"type":"ai-title","aiTitle":"One"}\r\nnot JSON\n{"type":"ai-title",');
  await until(api, { title: 'One' });
  appendFileSync(transcript_path, '"aiTitle":"Two"}\n');
  await until(api, { title: 'Two' });
  assert.match((await cli(box, ['doctor'])).stdout, /could not be read: 1/);
  writeFileSync(transcript_path, '{"type":"ai-title","aiTitle":"3"}\n');
  await until(api, { title: '3' });
});

test('the brief has the last replies and the plan, and a branch has the task', async (t) => {
  const { box, api, fire } = await claude(t);
  const todos = [{ content: 'Write the form', status: 'completed' }];
  await fire('PostToolUse', { tool_name: 'TodoWrite', tool_input: { todos } });
  await fire('PostToolUse', { tool_name: 'TaskCreate', tool_input: { subject: 'Test it' }, tool_response: { task: { id: '1' } } });
  await fire('PostToolUse', { tool_name: 'TaskUpdate', tool_input: { taskId: '1', status: 'in_progress' } });
  await fire('Stop', { last_assistant_message: 'We keep\nthe old table.', model: 'opus' });
  const { instance_id: id, ...instance } = await onlyInstance(api);
  assertFields(instance, { last_reply: 'We keep the old table.', model: 'opus' });
  assert.match(await cliText(box, ['brief', id]), /> the old table[^]*\[completed\] Write the form\n- \[in_progress\] Test it/);

  await fire('SessionEnd', { reason: 'resume' });
  await fire('SessionStart', { session_id: 'two', source: 'fork' });
  const [fork] = (await api.list({ status: 'active' })).instances;
  assertFields(fork, { previous_id: id, title: 'Fix the login' });
  assert.match(await cliText(box, ['brief', fork.instance_id]), /task as asked\n> Fix/);
});

for (const [when, config, older, kept] of [
  ['in a new log', '', false, true],
  ['in an older log', '', true, false],
  ['in an older log that asks for them', 'record_replies = true', true, true],
  ['if they are turned off', 'record_replies = false', false, false],
  ['without prompts', 'record_prompts = false\nrecord_replies = true', false, false],
]) {
  test(`replies are ${kept ? '' : 'not '}recorded ${when}`, async (t) => {
    const box = new Sandbox(t);
    await (await startDaemon(box)).stop();
    if (older) rmSync(join(box.home, 'records-replies'));
    box.writeConfig(config);
    writeFileSync(join(box.home, 'stopped'), '');
    await hook(box, 'Stop', { last_assistant_message: 'zebra' });
    const spool = join(box.home, 'spool');
    assert.equal(readFileSync(join(spool, readdirSync(spool)[0]), 'utf8').includes('zebra'), kept);
    const { api } = await startDaemon(box);
    assertFields(await onlyInstance(api), { last_reply: kept ? 'zebra' : undefined });
    assert.equal(/record_replies = true/.test((await cli(box, ['doctor'])).stdout), older && !kept);
  });
}

test('one that is alive goes on waiting however silent, and one that is dead does not', async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '500ms']);
  const agent = await startAgent(box);
  await agent.hook('PermissionRequest', bash('make deploy'));
  await until(api, { status: 'stale', shown_as: 'waiting' });
  assert.equal(await cliText(box, ['ls', '--count']), '1 waiting\n');
  assert.equal(await cliText(box, ['resume', '--all']), '');
  await crash(api, agent);
  await until(api, { shown_as: 'lost', state: 'waiting', doing: undefined });
});

test('closed_limit gives only the latest of the closed, counts the others, and keeps the lost', async (t) => {
  const { box, api } = await withDaemon(t);
  const open = (await api.register()).instance_id;
  for (let i = 0; i < 12; i++) await api.close((await api.register()).instance_id);
  const lost = await startAgent(box);
  await crash(api, lost);
  const latest = (await api.register()).instance_id;
  await api.close(latest);
  const listed = async (closed_limit) => {
    const { instances, omitted_count } = await api.list({ closed_limit });
    return [instances.map(({ instance_id }) => instance_id).sort(), omitted_count];
  };
  assert.deepEqual(await listed(0), [[open, lost.id].sort(), 13]);
  assert.deepEqual(await listed(1), [[open, lost.id, latest].sort(), 12]);
  assert.match(await cliText(box, ['ls']), /1 lost, 1 active; 13 closed, which --all shows/);
  assert.equal(await cliText(box, ['ls', '--count']), '1 lost, 1 active\n');
});
