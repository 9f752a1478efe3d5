// Taking words back: what goes, what stays, and what is said of it.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertAppendsNothing, assertFields, assertRefused } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, writeMorning, writeNotes } from '../support/history.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';
import { rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { privateTmux } from '../support/tmux.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';

const erase = (box, args, options) => cliJson(box, ['erase', ...args, '--yes'], options);
const erasedSeqs = async (api) => (await api.events()).filter((e) => e.erased).map((e) => e.seq);

test('a name leaves every file and every reply', async (t) => {
  const { box, daemon: first, api: early } = await withDaemon(t);
  await hook(box, 'UserPromptSubmit', { prompt: `Refund ${NAME}`, transcript_path: '/t/one.jsonl' });
  const { instance_id: id } = await onlyInstance(early);
  await early.heartbeat(id, { current_epic: NAME });
  await early.emit(id, 'note', { [NAME]: 1, deep: [{ text: NAME }] });
  await early.post(`/v1/instances/${id}/events`, { event_type: 'note', request_id: NAME });
  await early.post(`/v1/instances/${id}/checkpoints`, { summary: 'Begun', next_steps: [NAME] });
  await first.stop();
  const { api } = await startDaemon(box);
  await api.post(`/v1/instances/${id}/wake`, { message: NAME, policy: 'next_turn' });
  await hook(box, 'PreToolUse', bash(`grep '${NAME}' orders`));
  await api.emit(id, 'note', { text: 'unrelated' });
  const then = new Date().toISOString();
  mkdirSync(join(box.home, 'spool'), { recursive: true });
  writeFileSync(join(box.home, 'spool/1.json.unusable'), `{"prompt":"${NAME}`);
  writeFileSync(join(box.home, 'spool/2.json.unusable'), '{"prompt":"unrelated');
  assert.match(filesHolding(box.home).sort().join(), /(?=.*\.sst)(?=.*\.log).*unusable/);
  assert.equal(box.read('log/FORMAT'), '1');

  const said = await cliText(box, ['erase', '--contains', NAME, '--reason', 'asked to', '--yes']);
  assert.deepEqual(filesHolding(box.home), []);
  assert.deepEqual(readdirSync(join(box.home, 'spool')), ['2.json.unusable']);
  assert.equal(box.read('log/FORMAT'), '2');
  for (const place of [/Backups and exports/, /repair/, /another host/, /NATS/, /first release/, /\/t\/one.jsonl/]) {
    assert.match(said, place);
  }
  for (const [path, query] of [
    ['/v1/events'], ['/v1/activity'], ['/v1/instances'], ['/v1/instances', { as_of: then }],
    [`/v1/instances/${id}`, { as_of: then }], [`/v1/instances/${id}/brief`],
  ]) {
    const { text } = await api.get(path, query);
    assert.ok(text.includes('[ERASED]') && !text.includes(NAME), `${path}: ${text}`);
  }
  assertFields(await api.instance(id), { title: '[ERASED]', state: 'working', project: 'odin' });
  assert.equal((await api.events({ contains: 'unrelated' })).length, 1);
  assert.match(await cliText(box, ['log']), /log_erased +the words of 7 events were erased: asked to/);
  assertFields(await erase(box, ['--contains', NAME]), { erased: 0, seq: undefined });
});

test('the filters combine', async (t) => {
  const cases = [
    // A registration has the user's name.
    [({ odin }) => [odin.slice(-6)], [2, 4, 5, 8, 10]],
    [() => ['--project', ' THOR '], [3, 7, 9]],
    [({ timeOf }) => ['--until', timeOf[7]], [2, 3, 4, 5]],
    [() => ['--seq', '5'], [5]],
    [() => ['--contains', 'über'], [9]],
    [() => ['--contains', 'login', '--project', 'odin'], [4, 5]],
    [({ thor }) => [thor, '--seq', '5'], []],
  ];
  for (const [argsOf, seqs] of cases) {
    const { box, api } = await withDaemon(t);
    const args = argsOf(await writeMorning(api));
    assertFields(await cliJson(box, ['erase', ...args, '--dry-run']), { erased: seqs.length });
    assert.deepEqual(await erasedSeqs(api), []);
    assertFields(await erase(box, args), { erased: seqs.length, seq: seqs.length ? 11 : undefined });
    assert.deepEqual(await erasedSeqs(api), seqs, args.join(' '));
  }
});

test('an instance takes its sub-agents with it', async (t) => {
  const { box, api } = await withDaemon(t);
  await hook(box, 'SessionStart');
  const { instance_id: id } = await onlyInstance(api);
  await hook(box, 'PreToolUse', { ...bash(NAME), agent_id: 'a1' });
  await erase(box, [id]);
  assert.deepEqual(filesHolding(box.home), []);
});

test('the text is found however it was typed, saved or wrapped', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const cases = [
    ['for ZOË\n  Strauß.', '\uFEFFzoe\u0308 strauss\r\n'],
    ['a "b" C:\\x', '"B" c:\\X\n'],
    ['客户张三的订单', '张三'],
  ];
  for (const [text, input] of cases) {
    await api.emit(id, 'note', { text });
    assertFields(await erase(box, ['--contains', '-'], { input }), { erased: 1 });
  }
});

test('it says where the text is in a field that is kept', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.register({ project: 'acme', tags: ['stays'] });
  await api.emit(id, 'note', { text: 'Acme pays', acme_id: 7 });
  assertFields(await erase(box, ['--contains', 'acme']), {
    erased: 1,
    kept: [
      { field: 'data.project', events: 1 },
      { field: 'instance_id', events: 2 },
      { field: 'the name of a field', events: 1 },
    ],
  });
  assert.deepEqual((await api.instance(id)).tags, ['stays']);
  assert.match(await cliText(box, ['erase', '--contains', 'acme', '--yes']), /stays there:\n +data.project/);
});

test('what might erase more than was meant is refused', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  await writeMorning(api);
  await assertAppendsNothing(api, async () => {
    for (const args of [[], ['', '--project', 'odin'], ['--contains', ' ', '--project', 'odin'],
      ['--until', '', '--project', 'odin'], ['--contains', '-', '--project', 'odin']]) {
      assert.equal((await cli(box, ['erase', ...args, '--yes'])).code, 2, args.join(' '));
    }
    assert.match((await cli(box, ['erase', '--seq', '4'])).stderr, /no terminal.*--yes/);
    assertFailed(await cli(box, ['erase', 'Login page', '--yes']), /not found/);
    assertFailed(await cli(box, ['erase', '--seq', '1', '--yes']), /about the log itself/);
    assertFailed(await cli(box, ['erase', '--seq', '99', '--yes']), /no event 99/);
    const ask = (body) => daemon.socket.post('/v1/log/erase', body);
    assertRefused(await ask({}), 'invalid_argument', 'what to erase');
    assertRefused(await ask({ contains: '', project: 'odin' }), 'invalid_argument', 'contains');
    assertRefused(await ask({ contains: 'login', reason: 'No LOGIN' }), 'invalid_argument', 'reason');
    assertRefused(await api.post('/v1/log/erase', { seq: 4 }), 'forbidden');
  });
});

test('in a terminal it shows what would go, and asks', async (t) => {
  const { box, api } = await withDaemon(t);
  await writeMorning(api);
  const tmux = privateTmux(box);
  await tmux('new-session', '-d', '-x', '120', '-y', '50', '/bin/sh');
  async function answer(command, key, outcome) {
    await tmux('send-keys', `clear; ${command}`, 'Enter');
    const shows = (text) => eventually(async () => assert.match(await tmux('capture-pane', '-p'), text));
    await shows(/npm test\n.*1 event of 1 conversation\.\n.*\[y\/N\]$/);
    await tmux('send-keys', key, 'Enter');
    await shows(outcome);
  }
  await answer(`${rollcall} erase --contains npm`, 'n', /Nothing was erased/);
  assert.deepEqual(await erasedSeqs(api), []);
  await answer(`echo npm | ${rollcall} erase --contains -`, 'Y', /Erased all the words in 1 event/);
  assert.deepEqual(await erasedSeqs(api), [8]);
});

test('an agent that erases does not record the text, by hook, spool or run', async (t) => {
  const { box, api, daemon } = await withDaemon(t);
  const commands = [
    `rollcall erase --yes --contains "${NAME}"`,
    `rollcall erase --yes --contains - <<EOF\n${NAME}\nEOF`,
    `curl --unix-socket s -d '{"contains":"${NAME}"}' http://localhost/v1/log/erase`,
  ];
  for (const command of commands) await hook(box, 'PostToolUse', bash(command));
  await hook(box, 'Stop', { last_assistant_message: `I ran:\n${commands[0]}\nDone.` });
  await cliText(box, ['run', '--', rollcall, 'erase', '--contains', NAME, '--dry-run']);
  assert.equal((await dataOf(api, 'turn_ended'))[0].reply, 'I ran:\nrollcall erase [REDACTED]\nDone.');
  assert.equal((await dataOf(api, 'tool_finished')).length, 3);
  await daemon.stop();
  await cliText(box, ['stop']);
  await hook(box, 'PostToolUse', bash(commands[1]));
  assert.equal(readdirSync(join(box.home, 'spool')).length, 1);
  assert.deepEqual(filesHolding(box.home), []);
});

test('what waits in the spool is erased too, and a late copy of it stays out', async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['start']);
  await cliText(box, ['stop']);
  await hook(box, 'UserPromptSubmit', { prompt: NAME });
  const [name] = filesHolding(box.home);
  const spooled = box.read(name);
  await cliText(box, ['start']);
  assertFields(await erase(box, ['--contains', NAME]), { erased: 1 });
  writeFileSync(join(box.home, name), spooled);
  await eventually(() => assert.deepEqual(readdirSync(join(box.home, 'spool')), []));
  assert.deepEqual(filesHolding(box.home), []);
});

test('keep_words_for erases by itself', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('keep_words_for = "1s"\n');
  const { api } = await startDaemon(box);
  await api.register({ initial_context: { goal: NAME } });
  await eventually(async () => assert.deepEqual(await erasedSeqs(api), [2]));
  await eventually(() => assert.deepEqual(filesHolding(box.home), []));
  assert.equal((await dataOf(api, 'log_erased'))[0].reason, 'Older than 1s');
});

test('keep_words_for takes nothing that could be meant as months', async (t) => {
  const box = new Sandbox(t);
  for (const age of ['"3m"', '"3 M"', '90']) {
    box.writeConfig(`keep_words_for = ${age}\n`);
    assertFailed(await cli(box, ['start']), /'keep_words_for' is ambiguous/);
  }
});

test('an erasure that outlives its daemon is finished, and counted', async (t) => {
  const { box, api, daemon } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  await writeNotes(api, id, { writers: 10, each: 110, data: { text: NAME } });
  const watcher = watch(box.home, (_, name) => name === 'erasing' && daemon.kill());
  box.defer(() => watcher.close());
  const { erased, erased_meanwhile = 0 } = await erase(box, ['--contains', NAME]);
  assert.equal(erased + erased_meanwhile, 1100);
  assert.deepEqual(filesHolding(box.home), []);
});

test('setup --remove says what is left, and its command deletes that', async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['setup', 'claude']);
  await hook(box, 'UserPromptSubmit', { prompt: NAME });
  await eventually(async () => assert.match(await cliText(box, ['log']), /Zqxjvkw/));
  const said = await cliText(box, ['setup', 'claude', '--remove']);
  assert.ok(said.includes(`still in ${box.home}`), said);
  assert.equal((await box.run('sh', ['-c', said.match(/deletes it all: (.*)/)[1]])).code, 0);
  assert.deepEqual(filesHolding(box.root), []);
  assert.deepEqual(box.daemonPids(), []);
});
