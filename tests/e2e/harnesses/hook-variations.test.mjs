// What hooks send with other models, from editors, and in Cursor.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';

const TYPED = 'Explain @notes.py';
const IN_EDITOR = '# Context from my IDE setup:\n\n## Active selection of the file:\n';
const REQUEST = '\n## My request for Codex:\n';

for (const [harness, event, prompt, typed = TYPED] of [
  ['gemini', 'BeforeAgent', `${TYPED}\n--- Content from referenced files ---\n${NAME}\n--- End of content ---\n${NAME}`],
  ['codex', 'UserPromptSubmit', `${IN_EDITOR}${REQUEST}${NAME}${REQUEST}${TYPED}\n`],
  ['codex', 'UserPromptSubmit', `# Files mentioned by the user:\r\n\r\n## ${NAME}\r\n${REQUEST}${TYPED}`],
  ['codex', 'UserPromptSubmit', `${IN_EDITOR}${`${NAME} `.repeat(50_000)}${REQUEST}${TYPED}`, ''],
  ['codex', 'UserPromptSubmit', `# ${TYPED}`, `# ${TYPED}`],
  ['claude', 'UserPromptSubmit', `<ide_selection></ide_other>${NAME}</ide_selection>\n<system-reminder>${NAME}</system-reminder>${TYPED}`],
]) {
  test(`only what was typed is kept of ${harness}'s ${JSON.stringify(prompt.slice(0, 24))}, of ${prompt.length} characters`, async (t) => {
    const { box, api } = await withDaemon(t);
    await hook(box, event, { prompt }, harness);
    assert.deepEqual(await dataOf(api, 'prompt_submitted'), [{ prompt: typed, chars: typed.length }]);
    assert.deepEqual(filesHolding(box.home), []);
  });
}

test("Copilot's patch names its files, and not what they hold", async (t) => {
  const { box, api } = await withDaemon(t);
  const tool_input = `*** Begin Patch\n*** Add File: ${box.cwd}/a.py\n+${NAME}\n*** Delete File: b.py\n*** End Patch\n`;
  await hook(box, 'PostToolUse', { tool_name: 'Edit', tool_input }, 'copilot');
  assert.deepEqual((await dataOf(api, 'tool_finished'))[0].files, [{ path: 'a.py', op: 'write' }, { path: 'b.py', op: 'delete' }]);
  assert.deepEqual(filesHolding(box.home), []);
});

test("Copilot's reply is never that of the turn before", async (t) => {
  const { box, api } = await withDaemon(t);
  const row = (type, content) => `${JSON.stringify({ type, timestamp: new Date(), data: { content } })}\n`;
  const file = join(box.folder('user/.copilot/session-state/one'), 'events.jsonl');
  writeFileSync(file, row('assistant.message', 'Earlier') + row('user.message', 'More'));
  await hook(box, 'Stop', {}, 'copilot');
  assertFields(await onlyInstance(api), { state: 'idle', last_reply: undefined });
});

test("Cursor's sub-agent stays under its parent, its failure is one, and it ends", async (t) => {
  const { box, api } = await withDaemon(t);
  const send = (event, fields) => hook(box, event, { conversation_id: 'one', ...fields }, 'cursor');
  await send('sessionStart');
  await send('subagentStart', { subagent_id: 'first', subagent_type: 'explore' });
  await send('subagentStart', { subagent_id: 'second', subagent_type: 'shell' });
  const failing = { tool_name: 'Shell', tool_input: { command: 'make' }, tool_output: '{"output":"","exitCode":1}' };
  await send('postToolUse', { ...failing, conversation_id: 'named-by-no-other-hook' });
  await send('subagentStop', { subagent_type: 'shell' });

  const { instances } = await api.list();
  assert.equal(instances.length, 3);
  const [parent, first, second] = [undefined, 'first', 'second'].map((id) => instances.find(({ agent_id }) => agent_id === id));
  assert.deepEqual([parent.status, first.status], ['active', 'active']);
  assertFields(second, { status: 'closed', parent_id: parent.instance_id });
  const [call] = await api.events({ event_type: 'tool_finished' });
  assert.deepEqual([call.instance_id, call.data.ok], [second.instance_id, false]);
});
