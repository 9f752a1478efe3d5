// Importing: odd records, what must stay out, and that nothing is ever doubled.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { assertFields, assertRefused, typesOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';
import { ClaudeTranscript, hoursAgo, runImport, titlesFound, totalTokens } from '../support/transcripts.mjs';

const promptsIn = async (api) => (await dataOf(api, 'prompt_submitted')).map(({ prompt }) => prompt);

async function withSettings(t, settings) {
  const box = new Sandbox(t);
  box.writeConfig(settings);
  return { box, api: (await startDaemon(box)).api };
}

test('an answer in several rows counts once, at its largest', async (t) => {
  const { box } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).prompt('Go');
  for (const output_tokens of [1, 500, 20]) transcript.reply('Gone.', { id: 'one', usage: { output_tokens } });
  transcript.prompt('/btw').reply('Gone.', { id: 'one' }).reply('Error', { model: '<synthetic>' });
  await runImport(box);
  assert.equal(await totalTokens(box), 600);
});

test("only what a person typed is a prompt, and a person's title wins", async (t) => {
  const { box, api } = await withDaemon(t);
  new ClaudeTranscript(box)
    .prompt('Caveat', { isMeta: true })
    .prompt('<command-name>/model</command-name>')
    .prompt('<local-command-stdout>Set</local-command-stdout>')
    .prompt([{ type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' }, { type: 'text', text: 'First' }])
    .row('attachment', { attachment: { type: 'queued_command', prompt: 'Second' } })
    .prompt('[Request interrupted by user]')
    .prompt('A summary', { isCompactSummary: true })
    .turn('<command-args>42</command-args><command-name>/fix</command-name>')
    .row('custom-title', { customTitle: 'Mine' })
    .row('ai-title', { aiTitle: 'Theirs' });
  await runImport(box);
  assert.deepEqual(await promptsIn(api), ['First', 'Second', '/fix 42']);
  assertFields(await onlyInstance(api), { title: 'Mine', status: 'closed' });
});

test('a cut, huge, damaged or unknown record is skipped and counted', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box)
    .turn('Before')
    .prompt('x'.repeat(17 << 20))
    .raw(Buffer.from([0, 0xff, 0x7b, 10]))
    .raw('[1]\n{"no":"type"}\n{"type":"user","timestamp":7}\n')
    .turn('After')
    .raw('{"type":"user","mess');
  assertFields(await runImport(box), { conversations: 1, skipped: 6 });
  assert.deepEqual(await promptsIn(api), ['Before', 'After']);

  const timestamp = new Date(transcript.time + 1000).toISOString();
  transcript.raw(`age":{"content":"Mended"},"timestamp":"${timestamp}"}\n`);
  await runImport(box);
  assert.deepEqual(await promptsIn(api), ['Before', 'After', 'Mended']);
});

test('secrets, tool output and file contents stay out', async (t) => {
  const { box, api } = await withDaemon(t);
  new ClaudeTranscript(box)
    .prompt(`Use password=hunter2hunter2 ${'and more '.repeat(5000)}`)
    .call('Bash', { command: 'cat notes' }, { output: NAME })
    .call('Write', { file_path: join(box.cwd, 'a.txt'), content: NAME })
    .reply('Done.');
  await runImport(box);
  assert.deepEqual([filesHolding(box.home), filesHolding(box.home, 'hunter2')], [[], []]);
  assert.ok((await promptsIn(api))[0].length <= 16_000);
  assert.deepEqual((await dataOf(api, 'tool_finished'))[1].files, [{ path: 'a.txt', op: 'write' }]);
});

test('exclude, keep_words_for and --since are honoured', async (t) => {
  const { box, api } = await withSettings(t, 'exclude = ["~/acme"]\nkeep_words_for = "30d"');
  new ClaudeTranscript(box, { cwd: box.folder('user/acme/src') }).turn(NAME);
  new ClaudeTranscript(box, { time: hoursAgo(40 * 24) }).prompt(NAME).call('Bash', { command: NAME }).reply(NAME);
  new ClaudeTranscript(box).turn('Recent');
  assertFields(await runImport(box, 'claude', '--since', '7d'), { conversations: 1 });
  assertFields(await runImport(box), { conversations: 1 });
  assert.deepEqual(await promptsIn(api), ['Recent', undefined]);
  assert.deepEqual(filesHolding(box.home), []);
  assert.equal(await totalTokens(box), 330);
});

test('with record_prompts off, prompts, replies and titles stay out', async (t) => {
  const { box } = await withSettings(t, 'record_prompts = false');
  new ClaudeTranscript(box).turn(NAME, NAME).row('custom-title', { customTitle: NAME });
  assertFields(await runImport(box), { conversations: 1 });
  assert.deepEqual(filesHolding(box.home), []);
});

test('what was erased leaves the index, and no import brings it back', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).turn('Plain').turn(NAME).row('ai-title', { aiTitle: NAME });
  await runImport(box);
  assert.equal((await titlesFound(box, NAME)).length, 1);
  await cliText(box, ['erase', '--contains', NAME, '--yes']);
  transcript.time = Date.now();
  transcript.turn('Later');
  await runImport(box);
  assert.deepEqual(await promptsIn(api), ['Plain', '[ERASED]', 'Later']);
  assert.deepEqual(await titlesFound(box, NAME), []);
  assert.deepEqual([filesHolding(box.home), filesHolding(box.home, 'zqxjvkw')], [[], []]);
  assert.equal(await totalTokens(box), 330);
});

test('a conversation that hooks recorded in part gets only the rest', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box, { session: 'one' }).turn('Again');
  transcript.time = Date.now() - 4000;
  transcript.prompt('Again').call('Bash', { command: 'make' }, { id: 'c1' }).reply('Made.');
  const send = (event, fields) => hook(box, event, { transcript_path: transcript.file, ...fields });
  await send('SessionStart', { source: 'resume' });
  await send('UserPromptSubmit', { prompt: 'Again' });
  for (const event of ['PreToolUse', 'PostToolUse']) await send(event, { ...bash('make'), tool_use_id: 'c1' });
  await send('Stop', { last_assistant_message: 'Made.' });
  await send('SessionEnd', { reason: 'prompt_input_exit' });
  await eventually(async () => assert.equal(await totalTokens(box), 330));

  const after = await api.lastSeq();
  await runImport(box);
  assert.deepEqual(typesOf(await api.events({ after })), ['prompt_submitted', 'turn_ended']);
  assert.equal(await totalTokens(box), 330);
  assertFields(await onlyInstance(api), { last_reply: 'Made.', imported: undefined });
  assertFields(await runImport(box), { events: 0 });
});

test('two imports at once, and one after the file has grown, double nothing', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).turn('Same').turn('Same');
  await Promise.all([runImport(box), runImport(box)]);
  transcript.turn('Same');
  assertFields(await runImport(box), { conversations: 1, events: 3 });
  assert.deepEqual(await promptsIn(api), ['Same', 'Same', 'Same']);
});

test('an imported conversation is resumed by name, and never by --all', async (t) => {
  const { box, api } = await withDaemon(t);
  const { session } = new ClaudeTranscript(box).turn('Mend the uploader');
  await runImport(box);
  const { instance_id: id } = await onlyInstance(api);
  assert.doesNotMatch(await cliText(box, ['resume', '--all']), /uploader/);
  assert.ok((await cliText(box, ['resume', 'mend uploader'])).includes(`claude --resume ${session}`));
  assert.doesNotMatch(await cliText(box, ['log']) + await cliText(box, ['activity']), /uploader/);
  assert.match(await cliText(box, ['activity', id]), /uploader/);

  assertFields(await startAgent(box, { session, source: 'resume' }), { id });
  assertFields(await onlyInstance(api), { status: 'active', imported: undefined, title: 'Mend the uploader' });
});

test('words of a title find a conversation that is archived', async (t) => {
  const { box, api } = await withSettings(t, 'archive_after = "1s"');
  new ClaudeTranscript(box).turn('Mend the uploader');
  await runImport(box);
  await eventually(async () => assert.deepEqual((await api.list()).instances, []));
  assertFields((await cliJson(box, ['show', 'uploader', 'mend'])).instance, { title: 'Mend the uploader' });
  assert.equal((await cli(box, ['show', 'downloader'])).code, 1);
});

test('an agent that was already running appears as running', async (t) => {
  const { box, api } = await withDaemon(t);
  const { session } = new ClaudeTranscript(box).turn('Still here');
  symlinkSync('/bin/sleep', join(box.root, 'claude'));
  const child = box.spawn(join(box.root, 'claude'), ['600']);
  mkdirSync(join(box.userHome, '.claude/sessions'));
  writeFileSync(join(box.userHome, `.claude/sessions/${child.pid}.json`), JSON.stringify({ sessionId: session }));
  assertFields(await runImport(box), { running: 1 });
  assertFields(await onlyInstance(api), { alive: true, status: 'active' });
  await child.kill();
  await eventually(async () => assertFields(await onlyInstance(api), { status: 'closed' }));
});

test('no caller can pass for an import, or have a file read over TCP', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  await api.emit(id, 'prompt_submitted', { prompt: 'Now', imported: true, occurred_at: '2020-01-01T00:00:00.000Z' });
  assert.deepEqual(await titlesFound(box, 'now', '--since', '1h'), ['Now']);
  const { file } = new ClaudeTranscript(box).turn('Hello');
  assertRefused(await api.post('/v1/imports', { harness: 'claude', files: [file] }), ['forbidden', 'not_found']);
});
