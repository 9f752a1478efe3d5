// The stores of other versions and models: imported afresh, and after an earlier release had.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { dataOf } from '../support/hook-calls.mjs';
import { rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { skipWithout } from '../support/skips.mjs';
import { STORES, addStore } from '../support/stores.mjs';
import { filesHolding } from '../support/traces.mjs';
import { ClaudeTranscript, editRows, openCodeDatabase, runImport, runSql, totalTokens, transcriptsOf } from '../support/transcripts.mjs';

const NOT_UNDERSTOOD = ['codex-0.25', 'opencode-1.1'];
const AGELESS = ['--host-name', 'example', '--accept-clock', '--archive-after', '36500d'];

async function withStore(t, name) {
  const { box, api } = await withDaemon(t, AGELESS);
  addStore(box, name);
  return { box, api };
}

/** The log that the release of format 2 imported from the store, and the store. */
async function withOldImport(t, name) {
  const box = new Sandbox(t);
  const archive = fileURLToPath(new URL('../released/imports-2.tar.gz', import.meta.url));
  assert.equal((await box.run('tar', ['-xzf', archive, '--no-same-owner', '-C', box.root, `./${name}`])).code, 0);
  mkdirSync(box.home, { recursive: true, mode: 0o700 });
  cpSync(join(box.root, name), box.home, { recursive: true });
  addStore(box, name);
  return { box, api: (await startDaemon(box, AGELESS)).api };
}

async function recordIn({ box, api }) {
  const conversations = (await api.list()).instances.filter(({ parent_id }) => !parent_id);
  const calls = await dataOf(api, 'tool_finished');
  const prompts = (await api.events({ event_type: 'prompt_submitted' }))
    .filter(({ instance_id }) => conversations.some((one) => one.instance_id === instance_id));
  return {
    titles: conversations.map(({ title }) => title).sort(),
    tokens: await totalTokens(box),
    prompts: prompts.length,
    commands: calls.flatMap(({ command }) => command ?? []),
    files: calls.flatMap(({ files = [] }) => files.map(({ path }) => path)),
  };
}

for (const [name, expected] of Object.entries(STORES)) {
  if (NOT_UNDERSTOOD.includes(name)) {
    test(`${name} is named as not understood, each time`, async (t) => {
      const { box } = await withStore(t, name);
      for (let i = 0; i < 2; i++) {
        const { conversations, unreadable } = await runImport(box);
        assert.deepEqual([conversations, unreadable.length], [0, 1]);
        assert.match(unreadable[0].reason, /does not understand/);
        assert.ok((await cliText(box, ['import'])).includes(unreadable[0].path));
      }
    });
    continue;
  }

  test(`${name} gives what is expected, also after an earlier release imported it`, async (t) => {
    const fresh = await withStore(t, name);
    assertFields(await runImport(fresh.box), { conversations: expected.conversations, skipped: 0, unreadable: [] });
    const record = await recordIn(fresh);
    assertFields(record, { tokens: expected.tokens, prompts: expected.conversations, files: expected.files });
    for (const word of expected.commands) assert.ok(record.commands.some((one) => one.includes(word)), word);
    const { instances } = await fresh.api.list();
    assert.equal(instances.length, expected.conversations);
    const instance = instances.find(({ last_prompt }) => last_prompt === expected.title);
    assertFields(instance, { title: expected.stored_title ?? expected.title });
    assert.equal(instance.harness.cwd, expected.cwd ?? undefined);
    for (const words of expected.absent) assert.deepEqual(filesHolding(fresh.box.home, words), [], words);

    const again = await withOldImport(t, name);
    await runImport(again.box);
    assert.deepEqual(await recordIn(again), record);
    assertFields(await runImport(again.box, '--words-again'), { events: 0 });
  });
}

for (const [name, harness] of [['gemini-0.72-at-file', 'gemini'], ['codex-0.77-editor', 'codex']]) {
  test(`doctor gives the command that erases what was attached in ${name}`, async (t) => {
    const { box, api } = await withOldImport(t, name);
    const advice = async () =>
      JSON.parse((await cli(box, ['doctor', '--json'])).stdout).findings.find(({ check, fix }) => check === harness && /erase/.test(fix));
    await runImport(box);
    assert.notDeepEqual(filesHolding(box.home, 'okapi'), []);
    const [command] = (await advice()).fix.match(/rollcall erase .*/);
    assert.equal((await box.run('sh', ['-c', `${command} --yes`])).code, 0);
    await runImport(box, '--words-again');
    assert.deepEqual(filesHolding(box.home, 'okapi'), []);
    assertFields((await api.list()).instances[0], { title: STORES[name].title });
    assert.equal(await advice(), undefined);
  });
}

test('after an erasure by hand, a known conversation gets older words only if asked', async (t) => {
  const { box, api } = await withOldImport(t, 'codex-0.177-code-mode');
  await api.emit((await api.register()).instance_id, 'note', { text: 'zebrafish' });
  await cliText(box, ['erase', '--contains', 'zebrafish', '--yes']);
  assert.match(await cliText(box, ['import']), /before an erasure.*--words-again/);
  assert.deepEqual(filesHolding(box.home, 'zebrafish'), []);
  assertFields(await runImport(box, '--words-again'), { conversations: 1, held_back: 0 });
  assert.equal((await dataOf(api, 'tool_finished')).filter(({ command }) => command?.includes('zebrafish')).length, 1);
});

test("a commit in Codex's code mode is blamed on its prompt", async (t) => {
  const { box } = await withStore(t, 'codex-0.177-code-mode');
  await runImport(box);
  assertFields((await cliJson(box, ['blame', '5ce30c1'])).changes[0], { prompt: 'Add a retry limit' });
});

test('a script of which no item tells is still a call', async (t) => {
  const { box, api } = await withStore(t, 'codex-0.177-code-mode');
  editRows(transcriptsOf(box, 'codex')[0], (row) => (row.payload.item?.id.startsWith('exec-') ? [] : row));
  await runImport(box);
  assert.deepEqual((await dataOf(api, 'tool_finished')).map(({ tool }) => tool), ['exec']);
});

test('a summary is the title of the conversation that has its last row', async (t) => {
  const { box, api } = await withStore(t, 'claude-2.0-summaries');
  await runImport(box);
  assert.deepEqual((await recordIn({ box, api })).titles, ['Feed the albatross', 'Pelican repair']);
});

test('warm-ups with no conversation are counted, and not listed', async (t) => {
  const { box, api } = await withStore(t, 'claude-2.0-warm-ups');
  renameSync(transcriptsOf(box, 'claude')[0], join(box.root, 'gone'));
  await runImport(box);
  assert.deepEqual([(await api.list()).instances, await totalTokens(box)], [[], 80_010]);
});

for (const [how, second] of [['counts on', 3], ['begins again', 1]]) {
  test(`Copilot's totals are counted once, if a resume ${how}`, async (t) => {
    const { box } = await withStore(t, 'copilot-1.0.92');
    const usage = { inputTokens: 40_000 * second, outputTokens: 5 * second };
    const modelMetrics = { 'claude-sonnet-4.5': { requests: { count: second }, usage } };
    editRows(transcriptsOf(box, 'copilot')[0], (row) => (row.type !== 'session.shutdown' ? row : [
      row, { ...row, type: 'assistant.message', data: { content: 'More' } }, { ...row, id: 'second', data: { modelMetrics } },
    ]));
    await runImport(box);
    assert.equal(await totalTokens(box), 120_015);
  });
}

test("OpenCode's database is found under another channel's name, and by OPENCODE_DB", async (t) => {
  for (const [name, env] of [['opencode-stable.db', {}], ['../mine.sqlite', { OPENCODE_DB: '../mine.sqlite' }]]) {
    const { box } = await withStore(t, 'opencode-2.2');
    renameSync(openCodeDatabase(box), join(dirname(openCodeDatabase(box)), name));
    assertFields(await cliJson(box, ['import'], { env }), { conversations: 1 });
  }
});

test('a conversation that both versions of OpenCode went on with is whole, and not doubled', async (t) => {
  const running = await withStore(t, 'opencode-1.3');
  addStore(running.box, 'opencode-2.2', (script) => script.replace(/(CREATE TABLE|INSERT INTO) `(project|workspace)`[^;]*;/g, ''));
  // As if version 2 had copied the prompt and gone on, and version 1 had answered afterwards.
  runSql(openCodeDatabase(running.box), `
    UPDATE session_v2 SET (id, time_created) = (SELECT id, time_created FROM session);
    UPDATE session_message SET session_id = (SELECT id FROM session), time_created = (SELECT time_updated FROM session);
    UPDATE session_message SET id = (SELECT id FROM message WHERE data LIKE '%"user"%') WHERE type = 'user'`);
  assertFields(await runImport(running.box), { conversations: 1, skipped: 0 });
  assertFields(await recordIn(running), { prompts: 1, commands: ['echo zebrafish', 'echo zebrafish'], tokens: 200_025 });
});

test("Copilot 0.0's files, and a database of an unknown layout, are named", async (t) => {
  const { box } = await withDaemon(t);
  const files = [join(box.folder('user/.copilot/session-state'), 'a.jsonl'), join(box.folder('user/.copilot/history-session-state'), 'b.json')];
  for (const file of files) writeFileSync(file, '{}\n');
  runSql(openCodeDatabase(box), 'CREATE TABLE session_v9 (id TEXT)');
  assert.deepEqual((await runImport(box)).unreadable.map(({ path }) => path), [...files, openCodeDatabase(box)]);
});

test('a file or folder that is barred is named, and read once it is not', { skip: skipWithout('setpriv') }, async (t) => {
  const box = new Sandbox(t);
  const barred = [new ClaudeTranscript(box).turn('One').file, dirname(new ClaudeTranscript(box, { cwd: '/thor' }).turn('Two').file)];
  // Without these rights root is barred like anyone, and so is the daemon that it starts.
  const asAnyone = process.getuid() === 0 ? ['--bounding-set=-dac_override,-dac_read_search'] : [];
  const importAll = async () => JSON.parse((await box.run('setpriv', [...asAnyone, rollcall, 'import', '--json'])).stdout);
  for (const path of barred) chmodSync(path, 0);
  const { unreadable } = await importAll();
  for (const path of barred) chmodSync(path, 0o700);
  assert.deepEqual(unreadable.map(({ path }) => path).sort(), barred.sort());
  for (const { reason } of unreadable) assert.match(reason, /Permission denied/);
  assertFields(await importAll(), { conversations: 2, unreadable: [] });
});

test("OpenCode 2's day has only what was typed, its refusals, and all its tokens", async (t) => {
  const { box, api } = await withDaemon(t, AGELESS);
  runSql(openCodeDatabase(box), readFileSync(new URL('transcripts/opencode/version-2.sql', import.meta.url)));
  assertFields(await runImport(box), { skipped: 0 });
  const prompts = (await dataOf(api, 'prompt_submitted')).map(({ prompt }) => prompt);
  assert.equal(prompts.filter((prompt) => prompt === 'First (1)').length, 1);
  assert.deepEqual(prompts.filter((prompt) => /<file|subagent spawned|\n/.test(prompt)), []);
  const calls = await dataOf(api, 'tool_finished');
  assertFields(calls.find(({ command }) => command === 'touch dropped'), { denied: true });
  assertFields(calls.find(({ command }) => command === 'ls nope'), { ok: false });
  assert.equal(calls.find(({ tool }) => tool === 'patch').files.length > 0, true);
  const outcomes = (await dataOf(api, 'turn_ended')).map(({ outcome }) => outcome);
  assert.deepEqual(outcomes.slice(0, 6), ['completed', 'interrupted', 'interrupted', 'completed', 'interrupted', 'failed']);
});
