// What each harness sends to its hooks, and the timeline that comes of it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { bash, dataOf, feedHook, hook, onlyInstance, payload } from '../support/hook-calls.mjs';

/** A line for each event. Instances are lettered as they appear. */
async function timeline(api) {
  const events = (await api.events()).filter((event) => event.instance_id && event.type !== 'instance_unseen');
  const ids = [...new Set(events.map((event) => event.instance_id))];
  const letter = (id) => 'ABCD'[ids.indexOf(id)];
  return events.map(({ instance_id, type, data }) => {
    const words = [
      letter(instance_id),
      type,
      data.parent_id && `under ${letter(data.parent_id)}`,
      data.previous_id && `after ${letter(data.previous_id)}`,
      data.automatic ? '(automatic)' : data.prompt,
      'owed_brief' in data && `owed ${data.owed_brief}`,
      type === 'instance_linked' && data.model && 'model',
      data.tool,
      data.command,
      ...(data.files ?? []).map(({ op, path }) => `${op}:${path}`),
      data.ok === false && 'failed',
      data.outcome ?? data.reason ?? data.trigger,
    ];
    return words.filter(Boolean).join(' ');
  });
}

const call = (what) => [`A tool_started ${what}`, `A tool_finished ${what}`];
const delegation = (parent, child, prompt) => [
  `${parent} prompt_submitted ${prompt}`,
  `${parent} instance_linked model`,
  `${parent} tool_started Agent`,
  `${child} instance_registered under ${parent}`,
  `${parent} turn_ended completed`,
  `${child} tool_started mcp__tiny__echo`,
  `${child} instance_closed finished`,
  `${parent} prompt_submitted (automatic)`,
  `${parent} turn_ended completed`,
];

const asking = (command) => [`A tool_started Bash ${command}`, `A input_requested Bash ${command} permission`];

const CAPTURES = {
  copilot: [
    'A instance_registered',
    'A prompt_submitted Add a retry limit to the uploader and commit it.',
    ...call('Bash env > /dev/null'),
    'A tool_started Bash ls no-such-file',
    'A tool_finished Bash ls no-such-file failed',
    ...['Write write:notes.txt', 'Read read:upload.py', 'Edit edit:upload.py'].flatMap(call),
    'A tool_started Read read:missing.py',
    'A tool_finished Read read:missing.py failed',
    ...['rollcall-mcp_meta_heartbeat', 'Bash git commit -am "Limit retries"'].flatMap(call),
    'A tool_started Agent',
    'B instance_registered under A',
    'B prompt_submitted List the callers of upload.py.',
    'B tool_started Bash ls',
    'B tool_finished Bash ls',
    'B tool_started rollcall-mcp_meta_heartbeat',
    'B tool_finished rollcall-mcp_meta_heartbeat failed',
    'B turn_ended completed',
    'B instance_closed finished',
    'A tool_finished Agent',
    'A turn_ended completed',
    'A instance_closed complete',
    'A instance_resumed owed short',
    'A prompt_submitted How many retries?',
    'A instance_linked owed null',
    'A turn_ended completed',
    'A instance_linked owed full',
    'A checkpoint_created compaction',
    'A instance_closed user_exit',
  ],
  'copilot-terminal': [
    'A instance_registered',
    'A prompt_submitted Migrate',
    ...asking('touch migrated && sleep 300'),
    'A tool_finished Bash touch migrated && sleep 300',
    ...asking('touch dropped'),
    'A prompt_submitted Choose',
    'A input_requested AskUserQuestion question',
    'A tool_finished AskUserQuestion',
    'A turn_ended completed',
    'A prompt_submitted Fail now',
    'A turn_ended failed',
    'A prompt_submitted Think',
    'A prompt_submitted ThinkMigrate',
    ...asking('touch migrated && sleep 300'),
    'A prompt_submitted Think',
    'A instance_linked owed full',
    'A checkpoint_created compaction',
    'A instance_closed user_exit',
  ],
  claude: [
    'A instance_registered',
    'A prompt_submitted say hi',
    'A instance_linked model',
    ...['mcp__tiny__echo', 'mcp__web__echo'].flatMap(call),
    'A tool_started mcp__tiny__echo',
    'A tool_finished mcp__tiny__echo failed',
    ...['Write write:a.txt', 'Edit edit:a.txt', 'Bash echo ok'].flatMap(call),
    ...Array(3).fill('mcp__tiny__big').flatMap(call),
    'A turn_ended completed',
    'A instance_closed other',
  ],
  'claude-subagent-compact-clear': [
    'A instance_registered',
    ...delegation('A', 'B', 'say hi'),
    'A instance_linked owed full',
    'A checkpoint_created compaction',
    'A instance_linked owed null',
    'A context_compacted manual',
    'A instance_closed clear',
    'C instance_registered after A',
    ...delegation('C', 'D', 'again'),
    'C instance_closed other',
  ],
  gemini: [
    'A instance_registered',
    'A prompt_submitted say hi',
    ...['mcp_tiny_echo', 'mcp_web_echo', 'mcp_tiny_big'].flatMap(call),
    'A turn_ended completed',
    'A instance_closed exit',
  ],
  'codex-two-conversations': [
    'A instance_registered',
    'A prompt_submitted wake one',
    'A turn_ended completed',
    'B instance_registered',
    'B prompt_submitted second agent',
    'B turn_ended completed',
    'A instance_closed other',
    'B instance_closed other',
  ],
};

for (const [name, expected] of Object.entries(CAPTURES)) {
  test(`the capture ${name} replays to its timeline`, async (t) => {
    const { box, api } = await withDaemon(t);
    const lines = readFileSync(new URL(`payloads/${name}.jsonl`, import.meta.url), 'utf8');
    for (const line of lines.trim().split('\n')) {
      await feedHook(box, line, ['--harness', name.split('-')[0]]);
    }
    assert.deepEqual(await timeline(api), expected);
  });
}

test("Codex's apply_patch gives its files, and none of their contents", async (t) => {
  const { box, api } = await withDaemon(t);
  const command = `*** Begin Patch
*** Add File: docs/new page.md
+*** Delete File: only quoted
*** Update File: ${box.cwd}/a.c
*** Move to: b.c
*** Delete File: old.c
*** End Patch`;
  await hook(box, 'PostToolUse', { tool_name: 'apply_patch', tool_input: { command } }, 'codex');
  assert.deepEqual(await timeline(api), [
    'A instance_registered',
    'A tool_finished apply_patch write:docs/new page.md edit:a.c write:b.c delete:old.c',
  ]);
});

test("OpenCode's plugin tells of approvals, context and titles, but brings back no erased one", async (t) => {
  const { box, api } = await withDaemon(t);
  const send = (event, fields) => hook(box, event, fields, 'opencode');
  await send('PermissionRequest', { tool_name: 'bash', tool_input: { command: 'make' } });
  assertFields(await onlyInstance(api), { state: 'waiting', doing: 'make' });
  await send('PermissionGranted', { session_title: 'For Ada', context_tokens: 50, context_window: 200 });
  assertFields(await onlyInstance(api), { state: 'working', title: 'For Ada', context_percent: 25 });
  await cliText(box, ['erase', '--contains', 'For Ada', '--yes']);
  await send('SessionNews', { session_title: 'For Ada' });
  assertFields(await onlyInstance(api), { title: '[ERASED]' });

  box.writeConfig('record_prompts = false');
  await send('SessionNews', { session_id: 'other', session_title: 'Private' });
  assert.doesNotMatch(JSON.stringify(await api.events()), /Private/);
});

test("Cursor's events count once, though it runs Claude Code's hooks too", async (t) => {
  const { box, api } = await withDaemon(t);
  const common = {
    ...{ session_id: undefined, conversation_id: 'chat', cursor_version: '2.0' },
    ...{ cwd: '', workspace_roots: [box.folder('thor')], transcript_path: null },
    user_email: 'dev@example.com',
  };
  const send = (event, fields, as = 'cursor') => hook(box, event, { ...common, ...fields }, as);
  const shell = { ...bash('make'), tool_name: 'Shell', tool_use_id: 'a\nb' };
  assert.match((await send('sessionStart')).additional_context, /thor-PS-[0-9a-f]{6}/);
  await send('beforeSubmitPrompt', { prompt: 'build' });
  await send('preToolUse', shell);
  await send('PreToolUse', shell, 'claude');
  await send('postToolUse', { ...shell, tool_output: '{}', duration: 12.5 });
  await send('stop', { status: 'aborted', loop_count: 0 });
  await send('sessionEnd', { reason: 'user_close' });
  assert.deepEqual(await timeline(api), [
    'A instance_registered',
    'A prompt_submitted build',
    ...call('Shell make'),
    'A turn_ended interrupted',
    'A instance_closed user_close',
  ]);
  assert.doesNotMatch((await api.get('/v1/events')).text, /example\.com/);
});

test('bad usage and unusable input harm neither the agent nor the log', async (t) => {
  const { box, api } = await withDaemon(t);
  const start = payload(box, 'SessionStart');
  for (const args of [[], ['--harness'], ['--harness', 'vi'], ['--what'], ['stray'], ['--home']]) {
    await feedHook(box, start, args);
  }
  const inputs = ['', 'text', 'null', '[]', '{}', '{"a":', '}{', start.slice(0, -1)];
  inputs.push('{"a":'.repeat(200_000), Buffer.alloc(100_000, 0xff));
  inputs.push(payload(box, 'Unheard'), payload(box, 'Stop', { session_id: [] }));
  for (const input of inputs) await feedHook(box, input);
  assert.deepEqual(await timeline(api), []);
});

test('an event is recorded whatever else its payload holds, and however it is saved', async (t) => {
  const { box, api } = await withDaemon(t);
  const plain = payload(box, 'PostToolUse', { tool_response: '@', ...bash('make') });
  const withResponse = (json) => plain.replace('"@"', json);
  const inputs = [
    withResponse(JSON.stringify('line\n'.repeat(400_000))),
    withResponse(`[{"type":"image","data":"${'QUJD'.repeat(175_000)}"}]`),
    withResponse('['.repeat(100_000) + ']'.repeat(100_000)),
    withResponse('1e999'),
    Buffer.from(withResponse('"caf\xe9 \xff"'), 'latin1'),
    `\ufeff${JSON.stringify(JSON.parse(plain), null, '\t').replaceAll('\n', '\r\n')}\r\n`,
  ];
  for (const input of inputs) await feedHook(box, input);
  const expected = inputs.map(() => ({ tool: 'Bash', command: 'make', ok: true }));
  assert.deepEqual(await dataOf(api, 'tool_finished'), expected);
});

test('a broken character becomes U+FFFD', async (t) => {
  const { box, api } = await withDaemon(t);
  await hook(box, 'UserPromptSubmit', { prompt: 'cut \ud83d' });
  const latin1 = Buffer.from(payload(box, 'UserPromptSubmit', { prompt: 'caf\xe9' }), 'latin1');
  await feedHook(box, latin1);
  const prompts = (await dataOf(api, 'prompt_submitted')).map((data) => data.prompt);
  assert.deepEqual(prompts, ['cut \ufffd', 'caf\ufffd']);
});

test('the status line shows the instance, and reports its context', async (t) => {
  const { box, api } = await withDaemon(t);
  const status = (used_percentage, ...flags) => {
    const input = payload(box, undefined, { context_window: { used_percentage } });
    return cliText(box, ['statusline', ...flags], { input });
  };
  await status(null);
  await hook(box, 'SessionStart', { source: 'startup' });
  const { instance_id: id } = await onlyInstance(api);
  await api.heartbeat(id, { current_epic: '003' });
  const line = `${id} | Epic: 003 | Context: 42%\n`;
  assert.equal(await status(41.6), line);
  assertFields(await onlyInstance(api), { context_percent: 42 });
  assert.equal(await status(42, '--chain', 'grep -o used_percentage'), `used_percentage\n${line}`);
  assert.equal(await status(42, '--chain', 'exit 3'), line);
  assert.match(await cliText(box, ['statusline']), /^rollcall: no answer/);
});
