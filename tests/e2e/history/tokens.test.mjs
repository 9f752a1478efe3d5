// Tokens that are easy to miss, and prices that are easy to get wrong.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { hook } from '../support/hook-calls.mjs';
import { addStore } from '../support/stores.mjs';
import { ClaudeTranscript, editRows, openCodeDatabase, runImport, runSql, totalTokens, transcriptsOf } from '../support/transcripts.mjs';

async function costsByModel(box) {
  await runImport(box);
  const { rows } = await cliJson(box, ['usage', '--by', 'model']);
  return Object.fromEntries(rows.map(({ key, cost_usd }) => [key, cost_usd]));
}

test("an advisor's tokens have the advisor's price", async (t) => {
  const { box, api } = await withDaemon(t, ['--archive-after', '36500d']);
  addStore(box, 'claude-2.1-advisor');
  assert.deepEqual(await costsByModel(box), { 'claude-opus-5-6': 0.4, 'claude-sonnet-4-5': 0.0045 });
  assertFields((await api.list()).instances[0], { model: 'claude-sonnet-4-5' });
});

test("a cloud's name for a model has its price, and its region's surcharge", async (t) => {
  const { box } = await withDaemon(t);
  const costs = {
    'us.anthropic.claude-sonnet-4-5-20250929-v1:0': 0.000495,
    'eu.anthropic.claude-opus-4-6-v1': 0.000825,
    'global.anthropic.claude-sonnet-4-5-20250929-v1:0': 0.00045,
    'us.anthropic.claude-sonnet-4-20250514-v1:0': 0.00045,
    'claude-3-7-sonnet-latest': 0.00045,
    'claude-sonnet-4-6@default': 0.00045,
    'claude-sonnet-4-0': 0.00045,
  };
  for (const model of Object.keys(costs)) new ClaudeTranscript(box, { model }).turn('Go');
  assert.deepEqual(await costsByModel(box), costs);
});

for (const [service_tier, cost] of [['priority', 1.00075], ['default', 0.4003]]) {
  test(`Codex's ${service_tier} tier has its price`, async (t) => {
    const { box } = await withDaemon(t);
    addStore(box, 'codex-0.177-code-mode');
    editRows(transcriptsOf(box, 'codex')[0], (row) => {
      Object.assign(row.payload.thread_settings ?? {}, { service_tier });
      return { ...row, payload: { ...row.payload, model: row.payload.model && 'gpt-5.5' } };
    });
    assert.deepEqual(await costsByModel(box), { 'gpt-5.5': cost });
  });
}

test("OpenCode's own cost stands in for a price that is not known", async (t) => {
  const { box } = await withDaemon(t);
  addStore(box, 'opencode-2.2');
  runSql(openCodeDatabase(box), "UPDATE session_message SET data = replace(data, 'claude-sonnet-4-5', 'big-pickle')");
  assert.deepEqual(await costsByModel(box), { 'big-pickle': 0.24015, unknown: 0.0040025 });
});

test('the total says when a conversation left no count', async (t) => {
  const { box } = await withDaemon(t);
  await hook(box, 'UserPromptSubmit', { prompt: 'Go', transcript_path: null }, 'codex');
  await hook(box, 'Stop', { transcript_path: null }, 'codex');
  new ClaudeTranscript(box).turn('Counted');
  await runImport(box);
  assertFields((await cliJson(box, ['usage'])).total, { total: 110, uncounted: 1 });
  assert.match(await cliText(box, ['usage']), /leaves out 1 conversation whose tokens are unknown/);
  assertFields((await cliJson(box, ['usage', '--project', 'thor'])).total, { uncounted: undefined });
});

test("a sub-agent's count that still grows waits, while another's is recorded", async (t) => {
  const { box } = await withDaemon(t);
  const parent = new ClaudeTranscript(box, { session: 'one', time: Date.now() - 20_000 });
  const send = (event, fields) => hook(box, event, { transcript_path: parent.file, ...fields });
  await send('UserPromptSubmit', { prompt: 'Go' });
  const answer = (agentId, output_tokens) => {
    const child = Object.assign(Object.create(parent), { file: join(dirname(parent.file), `one/subagents/agent-${agentId}.jsonl`) });
    mkdirSync(dirname(child.file), { recursive: true });
    child.row('assistant', { agentId, message: { id: agentId, model: parent.model, content: [], usage: { output_tokens } } });
  };
  for (const agent_id of ['quick', 'slow']) await send('SubagentStart', { agent_id });
  answer('quick', 100);
  answer('slow', 1);
  await send('SubagentStop', { agent_id: 'quick' });
  await eventually(async () => assert.equal(await totalTokens(box), 100));
  answer('slow', 5000);
  await send('SubagentStop', { agent_id: 'slow' });
  await eventually(async () => assert.equal(await totalTokens(box), 5100));
});

test('an import adds what a request grew by after it was counted, once', async (t) => {
  const { box } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).prompt('Go').reply('Gone.', { id: 'one' });
  await runImport(box);
  transcript.reply('Gone.', { id: 'one', usage: { output_tokens: 900 } });
  for (const prompt of ['More', 'And more']) {
    await runImport(box);
    transcript.prompt(prompt);
    assert.equal(await totalTokens(box), 1000);
  }
});
