// Conversations that hooks missed: doctor, the log and exports say so, and of no others.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { contentsOf, keyOf } from '../support/history.mjs';
import { dataOf, hook } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { backdateSetups, findingOf, trustCodexHooks } from '../support/setups.mjs';
import { STORES, addStore } from '../support/stores.mjs';
import { ClaudeTranscript, hoursAgo, runImport } from '../support/transcripts.mjs';

async function setUp(t, { harness = 'claude', since = hoursAgo(3), config = '' } = {}) {
  const box = new Sandbox(t);
  box.env.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  box.writeConfig(config);
  await cliText(box, ['setup', harness]);
  if (harness === 'codex') trustCodexHooks(box);
  backdateSetups(box, since);
  const daemon = await startDaemon(box);
  return { box, daemon, api: daemon.api };
}

async function exported(box, ...window) {
  const out = join(mkdtempSync(join(box.root, 'export-')), 'out');
  await cliText(box, ['export', '--out', out, ...window]);
  const verify = ['verify', out, '--key', await keyOf(box)];
  return { out, verdict: await cliJson(box, verify), text: await cliText(box, verify) };
}

/** A turn that is written to the transcript, and of which a hook told at the time. */
async function hookedTurn(socket, transcript, prompt) {
  const harness = { name: 'claude', session_id: transcript.session, cwd: transcript.cwd };
  const tell = async (event_type, event_data) => {
    const body = { source: 'hook', kind: 'event', harness, event_type, event_data, occurred_at: new Date(transcript.time) };
    assert.equal((await socket.post('/v1/reports', body)).status, 200);
  };
  transcript.prompt(prompt);
  await tell('prompt_submitted', { prompt });
  transcript.reply('Done.');
  await tell('turn_ended', { outcome: 'completed' });
}

async function assertNoAlarm({ box, api }) {
  assertFields(await findingOf(box, 'claude'), { severity: 'ok' });
  assertFields((await exported(box)).verdict, { unrecorded: 0 });
  assert.deepEqual(await dataOf(api, 'log_gap'), []);
}

test('doctor fails, and the log and an export say so once, with no words', async (t) => {
  const { box, api } = await setUp(t);
  assert.match((await exported(box)).text, /No known gaps/);
  const start = hoursAgo(2);
  new ClaudeTranscript(box, { time: start }).prompt('Post it', { version: '2.1.358' }).reply('Posted.').turn('Again');

  const before = await api.lastSeq();
  assert.equal((await cli(box, ['doctor'])).code, 1);
  const finding = await findingOf(box, 'claude');
  assertFields(finding, { severity: 'problem', version: '2.1.358' });
  assert.match(finding.fix, /rollcall import claude/);
  assert.equal(await api.lastSeq(), before);

  for (let i = 0; i < 2; i++) {
    const { verdict, text } = await exported(box);
    assertFields(verdict, { unrecorded: 1, gap_count: 1, excluded: undefined });
    assert.match(text, /1 conversation was unrecorded/);
    assert.doesNotMatch(text, /No known gaps/);
  }
  const [since, until] = [1000, 4000].map((ms) => new Date(start + ms).toISOString());
  assert.deepEqual(await dataOf(api, 'log_gap'), [{ reason: 'unrecorded', lost_events: 2, harness: 'claude', count: 1, since, until }]);
  assert.deepEqual((await api.list()).instances, []);
  assert.match(await cliText(box, ['verify']), /1 conversation of claude went unrecorded/);

  await runImport(box);
  const imported = await findingOf(box, 'claude');
  assert.match(`${imported.severity} ${imported.message}`, /^problem .*missed 1 conversation, imported since/);
  assert.doesNotMatch(imported.fix, /import/);

  new ClaudeTranscript(box, { time: hoursAgo(1) }).turn('Another');
  await hook(box, 'SessionStart', { source: 'startup' });
  const cleared = await findingOf(box, 'claude');
  assert.match(`${cleared.severity} ${cleared.message}`, /^ok .*last heard from.*missed 2 conversations.*yet to read 1/);
});

test("an export counts its own window's, though they were imported or deleted since", async (t) => {
  const { box, daemon } = await setUp(t, { since: hoursAgo(10) });
  const [early] = [8, 2].map((hours) => new ClaudeTranscript(box, { time: hoursAgo(hours) }).turn('Go'));
  const counts = async () => {
    const windows = [['--since', '9h', '--until', '7h'], ['--since', '6h', '--until', '4h'], ['--since', '3h'], []];
    const all = [];
    for (const window of windows) all.push((await exported(box, ...window)).verdict.unrecorded);
    return all;
  };
  assert.deepEqual(await counts(), [1, 0, 1, 2]);
  await runImport(box);
  await daemon.stop();
  const { api } = await startDaemon(box);
  assert.deepEqual(await counts(), [1, 0, 1, 2]);
  // Only its gap is left, which does not say when in its span it was.
  rmSync(early.file);
  assertFields((await exported(box)).verdict, { unrecorded: 2 });
  new ClaudeTranscript(box, { time: hoursAgo(1) }).turn('Go');
  assertFields((await exported(box)).verdict, { unrecorded: 3 });
  assert.deepEqual((await dataOf(api, 'log_gap')).map(({ count }) => count), [2, 1]);
});

test('a turn without hooks counts, between two that had them', async (t) => {
  const { box, daemon } = await setUp(t);
  const transcript = new ClaudeTranscript(box);
  await hookedTurn(daemon.socket, transcript, 'First');
  transcript.turn('Unseen');
  assertFields(await findingOf(box, 'claude'), { severity: 'problem' });
  await hookedTurn(daemon.socket, transcript, 'Third');
  assertFields(await findingOf(box, 'claude'), { severity: 'ok' });
  assertFields((await exported(box)).verdict, { unrecorded: 1 });
});

test('commands to the harness, queued prompts, sub-agents and forks raise no alarm', async (t) => {
  const running = await setUp(t);
  const { box, daemon } = running;
  const transcript = new ClaudeTranscript(box);
  await hookedTurn(daemon.socket, transcript, 'First');
  transcript.row('attachment', { attachment: { type: 'queued_command', prompt: 'Also' } })
    .turn('<task-notification>done</task-notification>')
    .prompt('<command-name>/exit</command-name>');
  const fork = new ClaudeTranscript(box).prompt('First');
  fork.row('assistant', { requestSessionId: transcript.session, message: { id: 'a', usage: { output_tokens: 1 } } });
  fork.time = hoursAgo(1);
  await hookedTurn(daemon.socket, fork, 'Otherwise');
  new ClaudeTranscript(box).prompt('Warmup', { agentId: 'a1', isSidechain: true }).reply('Warm.');
  await assertNoAlarm(running);
});

test('what is from before setup, was open across it, or was only copied raises no alarm', async (t) => {
  const running = await setUp(t);
  const { box } = running;
  new ClaudeTranscript(box, { time: hoursAgo(30) }).turn('Old');
  const across = new ClaudeTranscript(box, { time: hoursAgo(4) }).turn('Before');
  Object.assign(across, { time: hoursAgo(2) }).turn('After');
  const projects = join(box.userHome, '.claude/projects');
  renameSync(projects, join(box.root, 'backup'));
  cpSync(join(box.root, 'backup'), projects, { recursive: true });
  await assertNoAlarm(running);
});

test('an excluded folder raises no alarm, and the export says that there is one', async (t) => {
  const running = await setUp(t, { config: 'exclude = ["~/acme"]' });
  new ClaudeTranscript(running.box, { cwd: running.box.folder('user/acme') }).turn('Private');
  await assertNoAlarm(running);
  const { verdict, text } = await exported(running.box);
  assertFields(verdict, { excluded: true });
  assert.match(text, /folders are excluded/);
});

test('hooks that wait in the spool raise no alarm, and doctor starts no daemon to tell', async (t) => {
  const { box, daemon } = await setUp(t);
  await daemon.stop();
  writeFileSync(join(box.home, 'stopped'), '');
  new ClaudeTranscript(box, { session: 'one', time: Date.now() - 10_000 }).turn('Go');
  await hook(box, 'UserPromptSubmit', { prompt: 'Go' });
  const before = contentsOf(box.userHome);
  const { severity, message } = await findingOf(box, 'claude');
  assert.match(`${severity} ${message}`, /^advice .*cannot tell/);
  assert.deepEqual(contentsOf(box.userHome), before);
  await assertNoAlarm({ box, api: (await startDaemon(box)).api });
});

for (const name of ['codex-0.177-code-mode', 'copilot-1.0.92', 'gemini-0.72-at-file', 'opencode-1.3', 'opencode-2.2']) {
  test(`a run of ${name} without hooks is noticed`, async (t) => {
    const { harness } = STORES[name];
    const { box } = await setUp(t, { harness, since: Date.parse('2026-12-01') });
    assertFields(await findingOf(box, harness), { severity: 'ok' });
    addStore(box, name);
    assert.match((await findingOf(box, harness)).message, /latest conversation was not recorded/);
    assertFields((await exported(box)).verdict, { unrecorded: 1 });
  });
}

test('a store that cannot be read is a problem, and the export says so', async (t) => {
  const { box } = await setUp(t, { harness: 'codex' });
  addStore(box, 'codex-0.25');
  const { severity, message } = await findingOf(box, 'codex');
  assert.match(`${severity} ${message}`, /^problem .*cannot be read.*rollout-/);
  assertFields((await exported(box)).verdict, { unreadable: 1 });
});

test('a second setup keeps its time, and --remove ends the watch', async (t) => {
  const { box } = await setUp(t);
  new ClaudeTranscript(box).turn('Go');
  await cliText(box, ['setup', 'claude']);
  assertFields(await findingOf(box, 'claude'), { severity: 'problem' });
  await cliText(box, ['setup', 'claude', '--remove']);
  assert.match((await findingOf(box, 'claude')).message, /is not set up/);
});

test('in a home that an earlier release set up, the watch begins at the first start', async (t) => {
  const { box, daemon } = await setUp(t);
  await daemon.stop();
  rmSync(join(box.home, 'setups'), { recursive: true });
  new ClaudeTranscript(box).turn('Earlier');
  const started = Date.now();
  const { socket } = await startDaemon(box);
  const [check] = (await socket.get('/v1/harnesses')).body.harnesses;
  assertFields(check, { harness: 'claude', unrecorded: 0 });
  assert.ok(Date.parse(check.set_up_at) >= started);
});

test('a verdict outlasts a restart, and not a change of its file', async (t) => {
  const { box, daemon } = await setUp(t);
  const transcript = new ClaudeTranscript(box);
  const age = (minutes) => utimesSync(transcript.file, ...Array(2).fill(new Date(hoursAgo(minutes / 60))));
  await hookedTurn(daemon.socket, transcript, 'Seen');
  age(20);
  assertFields((await exported(box)).verdict, { unrecorded: 0 });
  assert.match(readFileSync(join(box.home, 'surveyed'), 'utf8'), /^\{"stamp":-?\d+\}\n$/);
  await daemon.stop();
  await startDaemon(box);
  transcript.turn('Unseen');
  age(10);
  assertFields((await exported(box)).verdict, { unrecorded: 1 });
});
