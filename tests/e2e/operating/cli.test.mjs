// The commands, as a person and as a script see them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { ageless, assertAppendsNothing, assertFields, idsOf } from '../support/checks.mjs';
import { REGISTER, cli, cliJson, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const COMMANDS = 'register heartbeat close ls show emit log run start stop restart mcp'.split(' ');
const CONTROL_BUT_NEWLINE = /[\x00-\x09\x0b-\x1f\x7f-\x9f]/;

const lineWith = (text, part) => text.split('\n').find((line) => line.includes(part));

test("an instance's life, from register to close", async (t) => {
  const { box, api } = await withDaemon(t);
  const [id] = (await cliText(box, REGISTER)).match(/odin-PS-[0-9a-f]{6}/);
  await cliText(box, ['heartbeat', id, '--context-percent', '42', '--current-epic', '003']);
  await cliText(box, ['emit', id, '--event-type', 'test_failed', '--event-data', '{"n":1}']);
  await cliText(box, ['close', id, '--reason', 'finished']);

  const fields = { context_percent: 42, current_epic: '003', close_reason: 'finished' };
  assertFields(await api.instance(id), fields);
  assertFields((await api.events({ event_type: 'test_failed' }))[0], { data: { n: 1 } });
  const shown = await cliText(box, ['show', id.slice(-6)]);
  for (const part of [id, 'closed', '42', '003', 'finished']) assert.ok(shown.includes(part), part);
  const logged = await cliText(box, ['log', '--instance-id', id]);
  assert.match(logged, /registered.*\n(.*\n)*.*test_failed.*\n.*closed/);
});

test("--json prints the HTTP reply's body, before or after the command", async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id, seq } = await cliJson(box, REGISTER);
  await api.register({ project: 'thor' });

  assert.equal(seq, 2);
  const listed = JSON.parse(await cliText(box, ['--json', 'ls']));
  assert.deepEqual(ageless(listed), ageless(await api.list()));
  const filtered = await cliJson(box, ['ls', '--project', 'odin', '--active-only']);
  assert.deepEqual(idsOf(filtered.instances), [instance_id]);
  assertFields((await cliJson(box, ['show', 'odin'])).instance, { instance_id });
  assert.equal(await cliText(box, ['log', '--json']), (await api.get('/v1/events')).text);
});

test('ls is an aligned table with readable ages, and no colour in a pipe', async (t) => {
  const { box, api } = await withDaemon(t);
  const projects = ['a', 'a-much-longer-project-name'];
  const ids = idsOf(await Promise.all(projects.map((project) => api.register({ project }))));
  const table = await cliText(box, ['ls']);

  const column = table.split('\n')[0].search(/state/i);
  assert.ok(column > 0, table);
  for (const id of ids) {
    assert.equal(lineWith(table, id).indexOf('active'), column, table);
    assert.match(lineWith(table, id), /\b(\d+s|now)\b/);
  }
  assert.doesNotMatch(table, CONTROL_BUT_NEWLINE);
});

test("control characters in users' text never reach the terminal", async (t) => {
  const { box, api } = await withDaemon(t);
  const text = 'a\x1b[2J\x07\r\x7f\x9b\nforged';
  const { instance_id: id } = await api.register({ initial_context: { [text]: text } });
  await api.heartbeat(id, { current_epic: text });
  await api.emit(id, 'note', { text });
  await api.close(id, { reason: text });

  for (const args of [['ls'], ['show', id], ['log'], ['show', text]]) {
    const { stdout, stderr } = await cli(box, args);
    assert.notEqual(stdout + stderr, '');
    assert.doesNotMatch(stdout + stderr, CONTROL_BUT_NEWLINE);
    assert.doesNotMatch(stdout + stderr, /^forged/m);
  }
});

test("a time without a zone is in the caller's", async (t) => {
  const { box, api } = await withDaemon(t);
  const [{ time }] = await api.events();
  const since = new Date(Date.parse(time) + 3_600_000).toISOString().slice(0, 16);
  const logIn = (TZ) => cliText(box, ['log', '--since', since, '--json'], { env: { TZ } });

  assert.equal(await logIn('UTC'), '');
  assert.match(await logIn('Asia/Tokyo'), /log_started/);
});

test('a refusal exits 1 and explains on stderr', async (t) => {
  const { box, api } = await withDaemon(t);
  const [open, closed] = idsOf([await api.register(), await api.register()]);
  await api.close(closed);

  const refusals = [
    [['show', 'nobody'], /not found/i],
    [['show', 'odin'], new RegExp(open)],
    [['heartbeat', closed], /closed/],
    [['emit', open, '--event-type', 'log_started'], /event.type/],
  ];
  for (const [args, explanation] of refusals) {
    const { code, stdout, stderr } = await cli(box, args);
    assert.deepEqual({ code, stdout }, { code: 1, stdout: '' }, args.join(' '));
    assert.match(stderr, explanation);
  }
  const { code, stdout } = await cli(box, ['show', 'nobody', '--json']);
  assert.equal(code, 1);
  assertFields(JSON.parse(stdout), { code: 'not_found', searched_for: 'nobody' });
});

test('bad usage exits 2', async (t) => {
  const { box, api } = await withDaemon(t);
  await assertAppendsNothing(api, async () => {
    for (const args of [['dance'], ['ls', '--colour'], ['ls', '--limit'], ['close'], ['run']]) {
      const { code, stderr } = await cli(box, args);
      assert.equal(code, 2, args.join(' '));
      assert.notEqual(stderr, '');
    }
  });
});

test('help lists every command, gives examples, and starts no daemon', async (t) => {
  const box = new Sandbox(t);
  const overview = await cliText(box, ['--help', '--all']);
  for (const command of COMMANDS) {
    assert.match(overview, new RegExp(`^\\s+${command}\\b`, 'm'));
    assert.match(await cliText(box, [command, '--help']), /example/i, command);
  }
  assert.deepEqual(box.daemonPids(), []);
});
