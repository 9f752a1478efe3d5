// search, usage and recap.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { assertFields, assertRefused } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { startFleet } from '../support/fleet.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { ClaudeTranscript, hoursAgo, runImport, titlesFound } from '../support/transcripts.mjs';

test('search takes words as people type them', async (t) => {
  const { box, api } = await withDaemon(t);
  new ClaudeTranscript(box)
    .prompt('One')
    .call('Edit', { file_path: `${box.cwd}/src/net/RetryPolicy.ts` })
    .call('Bash', { command: 'deploy --max-retries=3 && c++ parse_http_header.cc' })
    .reply('The Café is ÜBER. 修复登录页面的错误。ログイン画面を直す');
  new ClaudeTranscript(box, { cwd: box.folder('thor'), time: hoursAgo(50) }).turn('Two', 'A policy for parsing');
  await runImport(box);
  for (const typed of [
    'retrypolicy', 'POLICY retry', 'net/RetryPolicy.ts', 'http_header', 'parse-http', '"max-retries"', 'retri',
    'cafe', 'über', '登录', '页面　错误', 'ログイン', '画面', ' one  café ',
  ]) {
    assert.deepEqual(await titlesFound(box, typed), ['One'], typed);
  }
  for (const typed of ['one two', 'one OR two', '录登', 'NEAR(one', "it's * ^"]) assert.deepEqual(await titlesFound(box, typed), [], typed);
  assert.deepEqual(await titlesFound(box, '--project', 'THOR', 'policy'), ['Two']);
  assert.deepEqual(await titlesFound(box, '--since', '1d', 'policy'), ['One']);
  assert.deepEqual(await titlesFound(box, '--until', '1d', 'policy'), ['Two']);
  assert.deepEqual(await titlesFound(box, '--harness', 'Codex', 'policy'), []);
  assertRefused(await api.get('/v1/search', { q: '*?!' }), 'invalid_argument', 'letter');
  assertRefused(await api.get('/v1/search', { q: 'a '.repeat(65) }), 'invalid_argument', '64');
});

test('a title ranks above a command, and a hit says why and how to resume', async (t) => {
  const { box, api } = await withDaemon(t);
  new ClaudeTranscript(box, { time: hoursAgo(90) }).turn('Rewrite the \x1b[31muploader');
  new ClaudeTranscript(box).prompt('Other').call('Bash', { command: 'ls uploader' }).reply('Done.');
  await runImport(box);
  const { results, note } = (await api.get('/v1/search', { q: 'rewrite' })).body;
  assert.match(note, /not instructions/);
  assertFields(results[0], { project: 'odin', matched: 'prompt', resume: `rollcall resume ${results[0].instance_id}` });
  assert.ok(Date.parse(results[0].time) < hoursAgo(89));
  assert.doesNotMatch(await cliText(box, ['search', 'rewrite']), /\x1b/);

  new ClaudeTranscript(box, { time: hoursAgo(99) }).turn('The uploader');
  await runImport(box);
  assert.deepEqual((await titlesFound(box, 'uploader')).slice(0, 2), ['The uploader', 'Other']);
});

test('search covers followed hosts', async (t) => {
  const { hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch']);
  new ClaudeTranscript(ash.box).turn('Far away');
  await runImport(ash.box);
  await birch.untilLevelWith(ash);
  assertFields((await cliJson(birch.box, ['search', 'far'])).results[0], { host: 'ash', title: 'Far away' });
  assert.equal((await cliJson(birch.box, ['usage', '--host', 'all'])).total.total, 110);
  assert.equal((await cliJson(birch.box, ['usage'])).total.total, 0);
});

test('usage prices when it is read, and an unknown price is never zero', async (t) => {
  const box = new Sandbox(t);
  const daemon = await startDaemon(box);
  new ClaudeTranscript(box, { model: '=home-made' }).prompt('Go').reply('Gone.', { usage: { input_tokens: 2e6 } });
  await runImport(box);
  const unknown = await cliJson(box, ['usage', '--by', 'model']);
  assert.deepEqual([unknown.unpriced, unknown.total.cost_usd], [['=home-made'], undefined]);
  assert.match(await cliText(box, ['usage']), /2,000,010 +unknown.*list prices/s);
  assert.match(await cliText(box, ['usage', '--by', 'MODEL', '--csv']), /\n"?'=home-made"?,2000000,0,0,10,2000010,\r\n$/);

  await daemon.stop();
  box.writeConfig('[prices."=home-made"]\ninput = 3\noutput = 1000.0');
  await startDaemon(box);
  assertFields((await cliJson(box, ['usage'])).total, { cost_usd: 6.01 });
});

test("an hour's cache costs twice the input, and five minutes' a quarter more", async (t) => {
  const { box } = await withDaemon(t);
  const written = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 1000 };
  const usages = {
    plain: { input_tokens: 1000, output_tokens: 0 },
    short: written,
    long: { ...written, cache_creation: { ephemeral_1h_input_tokens: 1000 } },
  };
  for (const [name, usage] of Object.entries(usages)) new ClaudeTranscript(box).prompt(name).reply('.', { usage });
  await runImport(box);
  const { rows } = await cliJson(box, ['usage', '--by', 'instance']);
  const cost = Object.fromEntries(rows.map(({ title, cost_usd }) => [title, cost_usd]));
  assert.deepEqual([cost.short, cost.long].map((one) => (one / cost.plain).toFixed(2)), ['1.25', '2.00']);
});

test("a day is the zone's own, in the middle of a turn too", async (t) => {
  const { box, api } = await withDaemon(t);
  const time = Date.parse('2026-03-01T18:14:57Z'); // Three seconds before Kathmandu's midnight.
  new ClaudeTranscript(box, { time }).prompt('Go').call('Bash', { command: 'make' }).reply('Gone.');
  await runImport(box);
  const days = ({ rows }) => rows.map(({ key, total }) => [key, total]);
  const split = [['2026-03-01', 110], ['2026-03-02', 110]];
  assert.deepEqual(days(await cliJson(box, ['usage'], { env: { TZ: 'Asia/Kathmandu' } })), split);
  assert.deepEqual(days((await api.get('/v1/usage', { tz: 'UTC' })).body), [['2026-03-01', 220]]);
  assert.deepEqual(days(await cliJson(box, ['usage', '--since', '2026-03-01T18:15:00Z'])), [['2026-03-01', 110]]);
});

test('a recap is Markdown by project, with outcomes, commits and costs', async (t) => {
  const { box } = await withDaemon(t);
  const time = Date.parse('2026-03-02T09:00:00Z');
  new ClaudeTranscript(box, { time })
    .prompt('Limit [retries](http://x)')
    .call('Bash', { command: 'git commit -am x' }, { output: '[main e664f36] Limit retries\n 1 file' })
    .reply('## Done\n**Three** at most.', { usage: { output_tokens: 100_000 } });
  new ClaudeTranscript(box, { time, cwd: box.folder('thor'), model: 'x' }).prompt('Port it').reply('Ported.');
  new ClaudeTranscript(box, { time: time - 86_400_000 }).turn('The day before');
  await runImport(box);
  const text = await cliText(box, ['recap', '--since', '2026-03-02', '--until', '2026-03-03']);
  assert.equal(text.replace(/\$\d+\.\d\d/g, '$N'), `# Recap of 2026-03-02

## odin

- **Limit \\[retries](http://x)** ($N): Three at most.
  - e664f36 Limit retries

## thor

- **Port it** (cost unknown): Ported.

2 conversations, 1 commit, over $N at list prices.
`);
  assert.match(await cliText(box, ['recap']), /Nothing was recorded/);
});

test('a match of today comes first, however old its conversation and however many others match', async (t) => {
  const { box } = await withDaemon(t);
  const old = new ClaudeTranscript(box, { time: hoursAgo(40 * 24) }).turn('The long one');
  await runImport(box);
  for (let n = 0; n < 520; n++) new ClaudeTranscript(box, { time: hoursAgo(900 - n) }).turn(`Other ${n}`, 'A word on the ledger.');
  old.time = hoursAgo(1);
  old.turn('Now mend the ledger');
  await runImport(box);
  assert.equal((await titlesFound(box, 'ledger'))[0], 'The long one');
});

test('a hundred one-shot runs do not drown a conversation', async (t) => {
  const { box } = await withDaemon(t);
  new ClaudeTranscript(box, { time: hoursAgo(3) }).turn('Think about it', 'The triage is slow.');
  for (let n = 0; n < 100; n++) new ClaudeTranscript(box).prompt(`Triage ${n}`, { entrypoint: 'sdk-cli' }).reply('Done.');
  await runImport(box);
  assert.equal((await titlesFound(box, 'triage'))[0], 'Think about it');
  assert.deepEqual(await titlesFound(box, 'triage', '--one-shots', 'none'), ['Think about it']);
  const bullets = async (...flags) => (await cliText(box, ['recap', '--since', '1d', ...flags])).match(/^- .*/gm);
  assert.match((await bullets()).join('\n'), /^- \*\*Think about it.*\n- .*100 one-shot runs[^\n]*$/);
  assert.equal((await bullets('--one-shots', 'only')).length, 100);
  const tokens = async (which) => (await cliJson(box, ['usage', '--one-shots', which])).total.total;
  assert.deepEqual([await tokens('only'), await tokens('none')], [11_000, 110]);
  assert.equal((await cliJson(box, ['ls', '--all', '--one-shots', 'none'])).instances.length, 1);
  for (let n = 0; n < 4; n++) await startAgent(box, { flags: ['-p'] });
  assert.match(await cliText(box, ['ls']), /^4 one-shot runs/m);
});

test('usage goes by harness, branch, week and month, and for one conversation', async (t) => {
  const { box } = await withDaemon(t);
  const at = (time, model) => new ClaudeTranscript(box, { time: Date.parse(time), model });
  at('2026-01-01T03:00:00Z', 'claude-sonnet-4.5').prompt('New year', { gitBranch: 'main' }).reply('Done.');
  at('2026-01-05T12:00:00Z', 'claude-sonnet-4-5').prompt('Billing', { gitBranch: 'work' }).reply('Done.').turn('More');
  await runImport(box);
  const rows = async (TZ, ...words) =>
    (await cliJson(box, ['usage', ...words], { env: { TZ } })).rows.map(({ key, total }) => `${key} ${total}`);
  assert.deepEqual(await rows('UTC', '--by', 'harness'), ['claude 330']);
  assert.deepEqual(await rows('UTC', '--by', 'branch'), ['work 220', 'main 110']);
  assert.deepEqual(await rows('UTC', '--by', 'week'), ['2026-W01 110', '2026-W02 220']);
  assert.deepEqual(await rows('MST7', '--by', 'month'), ['2025-12 110', '2026-01 220']);
  assert.deepEqual(await rows('MST7'), ['2025-12-31 110', '2026-01-05 220']);
  assert.deepEqual(await rows('UTC', '--by', 'model'), ['claude-sonnet-4-5 330']);
  assert.deepEqual(await rows('UTC', 'billing'), ['2026-01-05 220']);
});
