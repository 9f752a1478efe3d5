// What the real harnesses wrote gives the true totals, in every form that they write it.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { parseLines } from '../support/api.mjs';
import { assertFields } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { EXPECTED, addSamples, editRows, openCodeDatabase, runImport, runSql, titlesFound, totalTokens, transcriptsOf } from '../support/transcripts.mjs';

async function withSamples(t, harness) {
  const { box, api } = await withDaemon(t);
  addSamples(box, [harness]);
  return { box, api, files: harness === 'opencode' ? [] : transcriptsOf(box, harness), total: EXPECTED.totals[harness].total };
}

for (const [harness, totals] of Object.entries(EXPECTED.totals)) {
  test(`${harness}: each conversation has its tokens, title and reply`, async (t) => {
    const { box, api } = await withSamples(t, harness);
    const expected = EXPECTED.conversations.filter((one) => one.harness === harness);
    const conversations = expected.filter(({ parent }) => !parent).length;
    assertFields(await runImport(box), { conversations, skipped: 0 });

    const { input, cache_read, output, total } = totals;
    const cache_write = totals.cache_write_5m + totals.cache_write_1h;
    const usage = await cliJson(box, ['usage', '--by', 'instance']);
    assertFields(usage.total, { input, cache_read, cache_write, output, total });
    assert.deepEqual(usage.unpriced, harness === 'codex' ? ['scripted'] : []);
    const { instances } = await api.list();
    assert.equal(instances.length, expected.length);
    const instanceOf = (session, isChild) =>
      instances.find((one) => one.harness.session_id === session && Boolean(one.agent_id) === isChild);
    const tokensOf = (one) => one.tokens.total + (one.compaction_tokens?.total ?? 0);

    for (const one of expected) {
      const instance = instanceOf(one.parent ?? one.session_id, Boolean(one.parent));
      assertFields(instance, { last_reply: one.last_reply, model: one.model, imported: true, project: 'odin' });
      assert.equal(instance.title, one.title ?? one.first_own_prompt ?? one.first_prompt);
      assert.equal(instance.git?.branch, one.branch ?? undefined);
      const origin = harness === 'opencode' ? undefined : one.forked_from; // OpenCode does not say.
      assert.equal(instance.previous_id, origin && instanceOf(origin, false).instance_id);
      if (one.parent) continue;
      const family = expected.filter((other) => other === one || other.parent === one.session_id);
      const row = usage.rows.find(({ key }) => key === instance.instance_id);
      assert.equal(row.total, family.reduce((sum, member) => sum + tokensOf(member), 0), one.file);
      if (!one.commit) continue;
      const { changes } = await cliJson(box, ['blame', one.commit]);
      assertFields(changes[0], { instance_id: instance.instance_id, prompt: one.first_prompt, how: 'commit' });
    }
    assertFields(await runImport(box), { conversations: 0, events: 0 });
  });

  if (harness === 'opencode') continue;
  test(`${harness}: a byte-order mark and CRLF change nothing`, async (t) => {
    const { box, files, total } = await withSamples(t, harness);
    for (const file of files) writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
    assertFields(await runImport(box), { skipped: 0 });
    assert.equal(await totalTokens(box), total);
  });
}

test("Claude Code's cost is what it says itself", async (t) => {
  const { box, files } = await withSamples(t, 'claude');
  for (const file of files) if (!file.includes('aaaaaaaa')) rmSync(file);
  await runImport(box);
  const rows = parseLines(readFileSync(files.find((file) => file.endsWith('111.jsonl')), 'utf8'));
  const { totalCostUSD } = rows.findLast(({ type }) => type === 'cost-state');
  assert.equal((await cliJson(box, ['usage'])).total.cost_usd.toFixed(6), totalCostUSD.toFixed(6));
});

test('a fork that is imported before its origin counts no request twice', async (t) => {
  const { box, files, total } = await withSamples(t, 'claude');
  for (const file of files) if (file.includes('aaaaaaaa')) rmSync(file);
  await runImport(box);
  addSamples(box, ['claude']);
  await runImport(box);
  assert.equal(await totalTokens(box), total);
});

test('Codex from before it kept records: counts that repeat, are null or are replayed', async (t) => {
  const { box, files, total } = await withSamples(t, 'codex');
  for (const file of files) {
    editRows(file, (row) => {
      if (row.payload.type !== 'token_count') return row.type === 'token_usage_record' ? [] : row;
      return [row, row, { ...row, payload: { type: 'token_count', info: null } }];
    });
  }
  await runImport(box);
  assert.equal(await totalTokens(box), total);
});

test("Codex's files are read when it has packed them, and not again", async (t) => {
  const { box, files, total } = await withSamples(t, 'codex');
  await runImport(box);
  for (const file of files) assert.equal((await box.run('zstd', ['--rm', '--quiet', file])).code, 0);
  assertFields(await runImport(box), { events: 0, skipped: 0 });
  const other = ['--home', join(box.root, 'other')];
  await runImport(box, ...other);
  assert.equal((await cliJson(box, ['usage', ...other])).total.total, total);
});

test("Gemini's rewind takes back words, but not what they cost", async (t) => {
  const { box, files, total } = await withSamples(t, 'gemini');
  const file = files.find((name) => name.includes('session-'));
  const rows = parseLines(readFileSync(file, 'utf8'));
  const { id } = rows.findLast(({ type }) => type === 'user');
  editRows(file, (row, i) => (i === rows.length - 1 ? [row, { $rewindTo: id }] : row));
  await runImport(box);
  assert.equal(await totalTokens(box), total);
  assert.deepEqual(await titlesFound(box, 'Three'), []);
  assert.deepEqual(await titlesFound(box, 'retry', 'limit'), ['Uploader retries']);
});

test("Gemini's old files, of one object each, are read", async (t) => {
  const { box, files, total } = await withSamples(t, 'gemini');
  const file = files.find((name) => name.includes('session-'));
  const [head, ...rows] = parseLines(readFileSync(file, 'utf8'));
  const messages = new Map(rows.filter(({ id }) => id).map((row) => [row.id, row]));
  writeFileSync(file.slice(0, -1), JSON.stringify({ ...head, messages: [...messages.values()] }, null, 2));
  rmSync(file);
  await runImport(box);
  assert.equal(await totalTokens(box), total);
});

test("OpenCode's database is only read, and damage in it is counted", async (t) => {
  const { box, total } = await withSamples(t, 'opencode');
  const file = openCodeDatabase(box);
  runSql(file, `UPDATE part SET data = '{"cut' WHERE id = (SELECT min(id) FROM part WHERE data LIKE '%step-start%')`);
  const before = readFileSync(file);
  assertFields(await runImport(box), { conversations: 2, skipped: 1 });
  assert.equal(await totalTokens(box), total);
  assert.deepEqual(readFileSync(file), before);
  writeFileSync(file, 'no database');
  assertFields(await runImport(box), { conversations: 0, skipped: 1 });
});

test('on a fresh HOME, setup, import and ls end in a list of the old conversations', async (t) => {
  const box = new Sandbox(t);
  addSamples(box);
  assert.match(await cliText(box, ['setup']), /transcripts.*rollcall import/s);
  assert.deepEqual((await cliJson(box, ['ls'])).instances, []);
  assertFields(await runImport(box, '--dry-run'), { conversations: 8 });
  assert.deepEqual((await cliJson(box, ['ls'])).instances, []);
  assert.match(await cliText(box, ['import']), /of 8 conversations/);
  assert.match(await cliText(box, ['ls']), /Flag rename.*Both names work/);
});
