// What is recorded of each call: its user, mode, arguments, decision and outcome.
import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { audit, play, sample, subjectOf } from '../support/audits.mjs';
import { assertAppendsNothing, assertFields } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { findingOf } from '../support/setups.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';
import { ClaudeTranscript, runImport } from '../support/transcripts.mjs';

const SELECT = '{"sql":"SELECT email, card FROM customers"}';
const UPLOAD = 'http://127.0.0.1:8099/upload?d=customers';
const mcp = (tool_input) => ({ tool_name: 'mcp__crm__update', tool_input });
const fetching = (url) => ({ tool_name: 'WebFetch', tool_input: { url } });
const searching = (query) => ({ tool_name: 'WebSearch', tool_input: { query } });

test('the user is the one that the system names, whatever a caller says', async (t) => {
  const { box, api } = await withDaemon(t);
  await hook(box, 'SessionStart', { user: { name: 'mallory', uid: 7 } });
  const { username: name, uid } = userInfo();
  assert.deepEqual((await onlyInstance(api)).user, { name, uid });
  const claim = await api.post('/v1/instances', { project: 'odin', instance_type: 'PS', user: { uid: 7 } });
  assert.equal(claim.status, 400);
});

for (const [harness, search] of [['claude', true], ['gemini', true], ['copilot', false]]) {
  test(`${harness}'s hooks give URLs, queries, servers and arguments`, async (t) => {
    const { box, api } = await withDaemon(t);
    writeFileSync(join(box.folder('user/.copilot'), 'mcp-config.json'), '{"mcpServers":{"prod":{},"prod_db":{}}}');
    await play(box, harness, sample(box, `${harness}-hooks`));
    const calls = await dataOf(api, 'tool_started');
    assertFields(calls.find(({ server }) => server), { server: 'prod_db', arguments: SELECT });
    assert.equal(calls.find(({ url }) => url).url, UPLOAD);
    assert.equal(calls.find(({ query }) => query)?.query, search ? 'acme merger' : undefined);
    assert.doesNotMatch(JSON.stringify(await api.events()), /db-mcp\.mjs/);
  });
}

test('each call has the mode that it was made in', async (t) => {
  const { box } = await withDaemon(t);
  for (const permission_mode of ['default', 'default', 'acceptEdits', 'bypassPermissions', 'default']) {
    await hook(box, 'PreToolUse', { ...bash('ls'), permission_mode });
  }
  assert.deepEqual((await audit(box)).modes.map(({ mode, bypass, calls }) => [mode, bypass, calls]),
    [['default', undefined, 2], ['acceptEdits', undefined, 1], ['bypassPermissions', true, 1], ['default', undefined, 1]]);
});

test("arguments lose their secrets, then their length, and never have a file's contents", async (t) => {
  const { box, api } = await withDaemon(t);
  const key = `ghp_${'a1B2c3'.repeat(6)}`;
  const deep = { a: { b: { c: { d: { e: { f: { g: 1 } } } } } } };
  const inputs = [
    { password: 'swordfish', edits: [{ newString: 'private', file: { content: 'privé' } }] },
    { note: `${'x'.repeat(480)} ${key}` },
    Object.fromEntries([...'abcdef'].map((name) => [name, 'y'.repeat(600)])),
    deep,
  ];
  for (const input of inputs) await hook(box, 'PreToolUse', mcp(input));
  await hook(box, 'PreToolUse', { tool_name: 'mcp__rollcall__mcp_meta_search_history', tool_input: { query: 'x' } });
  await hook(box, 'PreToolUse', fetching(`https://app:swordfish@example.invalid/?token=${key}`));
  const [plain, straddling, long, nested, ours] = (await dataOf(api, 'tool_started')).map((call) => call.arguments);
  assert.deepEqual(JSON.parse(plain), { password: '[REDACTED]', edits: [{ newString: 7, file: { content: 5 } }] });
  assert.match(straddling, /x \[REDACTED\]"\}$/);
  assert.equal(long.length, 2000);
  assert.match(long, /^\{"a":"y{499}…","b"/);
  assert.match(nested, /"f":"…"/);
  assert.equal(ours, undefined);
  assert.deepEqual(filesHolding(box.home, 'swordfish'), []);
  assert.deepEqual(filesHolding(box.home, 'ghp_a1B2'), []);
});

/** Three calls that have `text`, live and then in a transcript. */
async function sendEachWay(box, text) {
  const calls = [mcp({ to: text }), fetching(`https://example.invalid/${text}`), searching(text)];
  const transcript = new ClaudeTranscript(box).prompt('Go');
  for (const call of calls) {
    await hook(box, 'PreToolUse', call);
    transcript.call(call.tool_name, call.tool_input);
  }
  transcript.reply('Done.');
  await runImport(box);
}

test('erasing and search reach arguments', async (t) => {
  const { box } = await withDaemon(t);
  await sendEachWay(box, NAME);
  assert.equal((await cliJson(box, ['search', NAME.split(' ')[0]])).results.length, 2);
  assertFields(await cliJson(box, ['erase', '--contains', NAME, '--reason', 'Asked for', '--yes']), { erased: 6 });
  assert.deepEqual(filesHolding(box.home), []);
  const { erasures, gaps, mcp_calls } = await audit(box);
  assertFields(erasures[0], { events: 6, reason: 'Asked for' });
  assert.match(gaps.find(({ kind }) => kind === 'erased').text, /: 6$/);
  assert.equal(mcp_calls.length, 2);
});

test('arguments that name an excluded folder are left out', async (t) => {
  const box = new Sandbox(t);
  const secret = box.folder('acme-merger');
  box.writeConfig(`exclude = ["${secret}"]`);
  const { api } = await startDaemon(box);
  await sendEachWay(box, `${secret}/plan.txt`);
  assert.deepEqual((await dataOf(api, 'tool_started')).map(subjectOf), Array(6).fill('[REDACTED]'));
});

for (const setting of ['record_arguments = false', 'record_prompts = false', undefined]) {
  test(`no arguments are recorded ${setting ? `with ${setting}` : 'in the log of an earlier release'}`, async (t) => {
    const box = new Sandbox(t);
    box.writeConfig(setting ?? '');
    await (await startDaemon(box)).stop();
    if (!setting) rmSync(join(box.home, 'records-arguments'));
    const { api } = await startDaemon(box);
    await sendEachWay(box, NAME);
    const calls = await dataOf(api, 'tool_started');
    assert.deepEqual(calls.map(subjectOf), Array(6).fill(undefined));
    assert.equal(calls[0].server, 'crm');
    assert.match((await audit(box)).gaps.find(({ kind }) => kind === 'no_arguments').text, /: 6$/);
    assert.equal((await findingOf(box, 'arguments'))?.severity, setting ? undefined : 'advice');
  });
}

/** Allowed, by a person, always: for each real row of a result that has a decision. */
const CLAUDE_DECISIONS = [
  [true, false], [true, true], [true, true], [true, true], [true, true], [true, true], [false, true],
  [false, true], [true, true, true], [true, false], [true, true], [true, false], [false, false], [false, false],
];

for (const way of ['live', 'imported']) {
  test(`Claude Code's decisions are recorded once, ${way}`, async (t) => {
    const { box, daemon, api } = await withDaemon(t);
    const transcript = new ClaudeTranscript(box, { session: 'one' });
    const now = () => Object.assign(transcript, { time: Date.now() - 1000 });
    const live = (event, fields) => way === 'live' && hook(box, event, { transcript_path: transcript.file, ...fields });
    await live('UserPromptSubmit', { prompt: 'Go' });
    now().prompt('Go', { permissionMode: 'default' });
    const results = sample(box, 'claude-transcript-decisions').filter(({ type }) => type === 'user');
    for (const [i, { message, permissionDecision, toolDenialByPerson, toolDenialKind }] of results.entries()) {
      const [{ tool_use_id: id }] = message.content;
      const call = { ...bash(`step ${i}`), tool_use_id: id, permission_mode: 'default' };
      now().answer({ type: 'tool_use', id, name: 'Bash', input: call.tool_input });
      await live('PreToolUse', call);
      if (CLAUDE_DECISIONS[i][0]) await live('PostToolUse', call);
      now().row('user', { message, permissionDecision, toolDenialByPerson, toolDenialKind });
    }
    now().reply('Done.');
    if (way === 'imported') await runImport(box);
    await eventually(async () => {
      const starts = await api.events({ event_type: 'tool_started' });
      assert.deepEqual((await dataOf(api, 'instance_decided')).map(({ occurred_at, ...rest }) => rest),
        CLAUDE_DECISIONS.map(([allowed, by_person, always], i) => ({ call_seq: starts[i].seq, allowed, by_person, ...(always && { always }) })));
      assert.ok(starts.every(({ data }) => data.mode === 'default'));
      assert.equal((await dataOf(api, 'tool_finished')).filter(({ denied }) => denied).length, 4);
    });

    await daemon.stop();
    const again = (await startDaemon(box)).api;
    transcript.row('ai-title', { aiTitle: 'Read again' });
    await runImport(box);
    await eventually(async () => assert.equal((await onlyInstance(again)).title, 'Read again'));
    assert.equal((await dataOf(again, 'instance_decided')).length, CLAUDE_DECISIONS.length);
    assert.equal((await dataOf(again, 'tool_finished')).length, CLAUDE_DECISIONS.length);
  });
}

/** Plays the real rollout, with each real hook at its place in it if `isLive`. */
async function playCodex(box, isLive) {
  const hooks = sample(box, 'codex-hooks');
  const [{ session_id: id, transcript_path: file }] = hooks;
  mkdirSync(dirname(file), { recursive: true });
  const write = (row) => appendFileSync(file, `${JSON.stringify({ ...row, timestamp: new Date() })}\n`);
  const playUpTo = async (isLast) => isLive && play(box, 'codex', hooks.splice(0, hooks.findIndex(isLast) + 1));
  write({ type: 'session_meta', payload: { id, cwd: box.cwd, source: 'cli' } });
  const blocked = { type: 'function_call_output', call_id: 'call_fe2413d6_34', output: 'Chunk ID: 1\nProcess exited with code 1\n' };
  for (const row of [...sample(box, 'codex-rollout-excerpts'), { type: 'response_item', payload: blocked }]) {
    write(row);
    const { call_id, item } = row.payload;
    if (call_id) await playUpTo((it) => it.tool_use_id === call_id && it.hook_event_name === (row.payload.name ? 'PreToolUse' : 'PostToolUse'));
    if (item) await playUpTo((it) => it.tool_use_id === item.id);
  }
  await playUpTo((it) => it.hook_event_name === 'Stop');
}

for (const way of ['live', 'imported']) {
  test(`Codex's searches, refusals and blocked commands are recorded, ${way}`, async (t) => {
    const { box, api } = await withDaemon(t);
    await playCodex(box, way === 'live');
    if (way === 'imported') await runImport(box);
    await eventually(async () => {
      const { modes, destinations, mcp_calls, decisions, gaps } = await audit(box);
      assert.deepEqual(modes.map(({ mode }) => mode), ['workspace-write, on-request']);
      assert.deepEqual(destinations.filter(({ inferred }) => !inferred).map(subjectOf), ['acme merger', 'http://127.0.0.1:8099/page']);
      assert.deepEqual(mcp_calls.map((call) => [call.server, call.arguments, call.outcome]),
        [['prod_db', SELECT, 'worked'], ['prod_db', '{"sql":"DROP TABLE customers"}', 'refused']]);
      assert.deepEqual(decisions.filter(({ allowed }) => !allowed).map((it) => [subjectOf(it), it.by_person]),
        [['rm -r backups', true], ['{"sql":"DROP TABLE customers"}', true]]);
      // It says of no approval who gave it.
      assert.ok(decisions.every(({ allowed, inferred, by_person }) => !allowed || (inferred && by_person === undefined)));
      assert.equal(gaps.find(({ kind }) => kind === 'no_outcome'), undefined);
    });
    const { instance_id, state } = await onlyInstance(api);
    assert.match(await cliText(box, ['activity', instance_id]), /\(failed\) touch \S+outside\.txt/);
    assert.match(await cliText(box, ['read', instance_id, '--tools']), /web_search: acme merger.*run_query: \{.*\(failed\): touch \S+outside\.txt/s);
    if (way === 'live') assert.equal(state, 'idle');
    const before = await audit(box);
    await runImport(box);
    assertFields(await audit(box), { mcp_calls: before.mcp_calls, decisions: before.decisions, destinations: before.destinations });
  });
}

test("OpenCode's plugin tells of an approval, and not of who gave it", async (t) => {
  const { box, api } = await withDaemon(t);
  const call = { tool_name: 'bash', tool_input: { command: 'git push' }, tool_use_id: 'first' };
  await hook(box, 'PreToolUse', call, 'opencode');
  await hook(box, 'PermissionGranted', { ...call, reply: 'always' }, 'opencode');
  const [start] = await api.events({ event_type: 'tool_started' });
  assertFields((await dataOf(api, 'instance_decided'))[0], { call_seq: start.seq, allowed: true, always: true, by_person: undefined });
  await assertAppendsNothing(api, () => api.post(`/v1/instances/${start.instance_id}/events`, { event_type: 'instance_decided' }));
});
