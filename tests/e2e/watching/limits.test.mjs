// How much of a plan is used, and what each agent has cost so far.
import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { inSeconds, startAgent, statusLine, takeTurn } from '../support/agents.mjs';
import { assertFields } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, hook } from '../support/hook-calls.mjs';
import { ClaudeTranscript, runImport } from '../support/transcripts.mjs';

const fiveHours = (used_percentage, resets_at) => ({ five_hour: { used_percentage, resets_at } });
const limitsOf = async (box) => (await cliJson(box, ['usage', '--limits'])).limits;
const percents = async (box) => (await limitsOf(box)).map(({ used_percent }) => used_percent);

async function withTranscript(box, options) {
  const transcript = new ClaudeTranscript(box, { time: Date.now() - 60_000, ...options });
  return { ...(await startAgent(box, { session: transcript.session, file: transcript.file })), rows: transcript };
}

test("Claude Code's limits show under ls and in its status line, and outlast an erasure and a restart", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  assert.match(await cliText(box, ['usage', '--limits']), /^No limit is known/);
  const agent = await withTranscript(box);
  const [soon, later] = [inSeconds(3600), inSeconds(200_000)];
  const line = await statusLine(box, agent, { ...fiveHours(42, soon), seven_day: { used_percentage: 17.5, resets_at: later } });
  const clock = new Date(soon * 1000).toISOString().slice(11, 16);
  assert.equal(line, `${agent.id} | Context: 12% | 42% of 5 hours, resets ${clock}\n`);
  assert.match(await cliText(box, ['ls']), new RegExp(`^claude +42% of 5 hours, resets ${clock} +17% of the week, resets \\w{3} \\d`, 'm'));

  const before = await limitsOf(box);
  const account = join(box.userHome, '.claude');
  assertFields(before[1], { harness: 'claude', account, window_minutes: 10080, used_percent: 17.5, resets_at: new Date(later * 1000).toISOString() });
  assert.deepEqual((await api.get('/v1/limits', { host: 'all' })).body.limits, before);
  await cliText(box, ['erase', agent.id, '--yes']);
  await daemon.stop();
  await startDaemon(box, ['--rebuild']);
  assert.deepEqual(await limitsOf(box), before);
});

test('only a higher figure or a later window is news, and one that has reset is not shown', async (t) => {
  const { box, api } = await withDaemon(t);
  const [busy, idle] = [await withTranscript(box), await withTranscript(box)];
  const [first, second] = [inSeconds(3600), inSeconds(18_000)];
  const steps = [[busy, 40, first, 40], [idle, 30, first, 40], [busy, 40, first + 1, 40], [busy, 55, first, 55], [busy, 2, second, 2], [idle, 99, first, 2]];
  for (const [agent, told, resets, shown] of steps) {
    await statusLine(box, agent, fiveHours(told, resets));
    assert.deepEqual(await percents(box), [shown]);
  }
  assert.equal((await api.events({ event_type: 'instance_limits' })).length, 3);

  const other = await startAgent(box, { file: join(box.folder('work/projects/odin'), 'one.jsonl') });
  for (const bad of [fiveHours(-1, first), fiveHours(5, 1e18), fiveHours('5', first), fiveHours(80, inSeconds(-5))]) await statusLine(box, other, bad);
  assert.deepEqual(await percents(box), [2]);
  await statusLine(box, other, fiveHours(70, inSeconds(4)));
  assert.match(await cliText(box, ['ls']), /^claude \S+\/work +70% of 5 hours/m);
  await eventually(async () => assert.deepEqual(await percents(box), [2]));
});

test("Codex's limits are read from its transcript", async (t) => {
  const { box } = await withDaemon(t);
  const folder = join(box.userHome, '.codex/sessions/2026/12/26');
  mkdirSync(folder, { recursive: true });
  const transcript_path = join(folder, 'rollout-one.jsonl');
  for (const [limit_id, used_percent] of [['codex', 42.5], ['codex_other_model', 99]]) {
    const rate_limits = { limit_id, primary: { used_percent, window_minutes: 300, resets_at: inSeconds(600) }, secondary: null };
    const row = { timestamp: new Date().toISOString(), type: 'event_msg', payload: { type: 'token_count', info: null, rate_limits } };
    appendFileSync(transcript_path, `${JSON.stringify(row)}\n`);
  }
  await hook(box, 'UserPromptSubmit', { prompt: 'Go', transcript_path }, 'codex');
  await eventually(async () => assert.deepEqual(await percents(box), [42.5]));
  assertFields((await limitsOf(box))[0], { harness: 'codex', account: join(box.userHome, '.codex') });
});

test('the cost so far grows during a turn, and shows in ls, show and the status line', async (t) => {
  const { box, api } = await withDaemon(t);
  const [agent, other] = [await withTranscript(box), await startAgent(box)];
  assertFields(await api.instance(agent.id), { usage: undefined });
  await takeTurn(agent, 'Migrate', 'PreToolUse', bash('make'));
  const call = { type: 'tool_use', id: 'toolu_1', name: 'Bash', input: { command: 'make' } };
  agent.rows.prompt('Migrate').answer(call, { stop_reason: 'tool_use', usage: { input_tokens: 199_950 } });
  const usage = { total: 199_960, cost_usd: 0.8 };
  await eventually(async () => assertFields(await api.instance(agent.id), { usage, state: 'working' }));
  assert.match(await cliText(box, ['ls']), new RegExp(`${agent.id} .* \\$0\\.80`));
  assert.match(await cliText(box, ['show', agent.id]), /Cost so far +\$0\.80, for 199960 tokens/);
  await other.hook('PermissionRequest', bash('make'));
  assert.equal(await statusLine(box, agent), `${agent.id} | Context: 12% | $0.80 | 1 other needs you\n`);
});

test("it includes its sub-agents', as `usage` does, and an unknown price is no cost at all", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const parent = new ClaudeTranscript(box).turn('Look around');
  const child = new ClaudeTranscript(box, { session: `${parent.session}/subagents/agent-a` });
  child.session = parent.session;
  child.prompt('Look', { agentId: 'a', isSidechain: true }).reply('Seen');
  new ClaudeTranscript(box, { model: 'home-made' }).turn('Unpriced');
  await runImport(box);
  const usageOf = async (source, title) => (await source.list()).instances.find((one) => one.title === title).usage;
  const usage = await usageOf(api, 'Look around');
  const { rows } = await cliJson(box, ['usage', '--by', 'conversation']);
  assertFields(rows.find(({ title }) => title === 'Look around'), { total: 220, cost_usd: usage.cost_usd });
  assert.equal(usage.total, 220);
  assert.deepEqual(await usageOf(api, 'Unpriced'), { total: 110 });

  await cliText(box, ['erase', '--contains', 'Done', '--yes']);
  assert.deepEqual(await usageOf(api, 'Look around'), usage);
  await daemon.stop();
  assert.deepEqual(await usageOf((await startDaemon(box)).api, 'Look around'), usage);
});
