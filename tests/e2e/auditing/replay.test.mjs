// Asking about the past: windows, as_of, activity, and how the terminal shows them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { parseLines } from '../support/api.mjs';
import { startBridge } from '../support/bridge.mjs';
import { ageless, assertFields, assertRefused, idsOf, seqsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { apart, range, writeMorning } from '../support/history.mjs';

const HOUR_MS = 3_600_000;
const flagsOf = (query) =>
  Object.entries(query).flatMap(([key, value]) =>
    key === 'instance_id' ? [value] : [`--${key.replaceAll('_', '-')}`, `${value}`]);

test('each filter selects alike over HTTP, by command and in an export', async (t) => {
  const { box, api } = await withDaemon(t);
  const { odin, thor, timeOf } = await writeMorning(api);
  await cliText(box, ['export', '--out', 'audit']);
  const cases = {
    'a window': [{ since: timeOf[4], until: timeOf[8] }, [4, 5, 6, 7]],
    'an empty window': [{ since: timeOf[4], until: timeOf[4] }, []],
    'seqs with times': [{ since: timeOf[3], after: 4, until: timeOf[9], before: 7 }, [5, 6]],
    'an instance in a window': [{ instance_id: odin, since: timeOf[5] }, [5, 8, 10]],
    'an instance by its hash': [{ instance_id: thor.slice(-6).toUpperCase() }, [3, 6, 7, 9]],
    'a project': [{ project: 'thor', exclude_event_type: 'instance_heartbeat' }, [3, 7, 9]],
    'types': [{ event_type: 'epic_started, prompt_submitted' }, [4, 9]],
    'a file by whole names': [{ file: 'login.ts' }, [5]],
    'a file by its absolute path': [{ file: '/home/me/odin/src/relogin.ts' }, [7]],
    'text in any case': [{ contains: 'LOGIN' }, [4, 5, 7]],
    'text beyond ASCII': [{ contains: 'über' }, [9]],
  };
  const logged = async (query, ...flags) =>
    parseLines(await cliText(box, ['log', '--json', ...flagsOf(query), ...flags]));
  const ways = [(query) => api.events(query), logged, (query) => logged(query, '--from', 'audit')];
  for (const [name, [query, seqs]] of Object.entries(cases)) {
    await t.test(name, async () => {
      for (const ask of ways) {
        assert.deepEqual(seqsOf(await ask(query)), seqs);
        assert.deepEqual(seqsOf(await ask({ ...query, order: 'desc' })), [...seqs].reverse());
        assert.deepEqual(seqsOf(await ask({ ...query, order: 'desc', limit: 1 })), seqs.slice(-1));
      }
    });
  }
});

test('every spelling of a moment cuts the log at the same event', async (t) => {
  const { box, api } = await withDaemon(t);
  const { timeOf } = await writeMorning(api);
  const ms = Date.parse(timeOf[6]);
  const local = (hours) => new Date(ms + hours * HOUR_MS).toISOString().slice(0, -1);
  const spellings = [[timeOf[6]], [`${local(5.5)}+05:30`], [`${local(-8)}-08:00`], [local(0)],
    [local(0).replace('T', ' ')], [(ms / 1000).toFixed(3)], [local(9), 'Asia/Tokyo'],
    [timeOf[6], 'Asia/Tokyo']];
  for (const [time, tz = 'UTC'] of spellings) {
    assert.deepEqual(seqsOf(await api.events({ since: time, tz })), range(6, 10), time);
    assert.deepEqual(seqsOf(await api.events({ until: time, tz })), range(1, 5), time);
  }
  const env = { TZ: 'Asia/Tokyo' };
  const inCallersZone = await cliText(box, ['log', '--json', '--since', local(9)], { env });
  assert.deepEqual(seqsOf(parseLines(inCallersZone)), range(6, 10));
});

test('ages, named days and short dates mean what they say', async (t) => {
  const { box, api } = await withDaemon(t);
  // A seal records the bound as it was understood. In this zone it is now about noon.
  const offset = 12 - new Date().getUTCHours();
  const tz = `Etc/GMT${offset > 0 ? '-' : '+'}${Math.abs(offset)}`;
  const midnight = new Date().setUTCHours(-offset, 0, 0, 0);
  async function understood(since) {
    const reply = await api.post('/v1/log/export', { since, tz });
    assert.ok(reply.status < 300, reply.text);
    return Date.parse(JSON.parse(reply.body.proof).since);
  }
  const days = { 'today': 0, 'today 9:30': 9.5, 'yesterday': -24, 'yesterday 14:00': -10 };
  for (const [since, hours] of Object.entries(days)) {
    assert.equal(await understood(since), midnight + hours * HOUR_MS, since);
  }
  assert.equal(await understood('2020-01-02'), Date.UTC(2020, 0, 2, -offset));
  assert.equal(await understood('2020-01-02 03:04'), Date.UTC(2020, 0, 2, 3 - offset, 4));
  const ages = { 'now': 0, '90s': 90, '2h': 7200, '1h30m': 5400, '7d': 604_800 };
  for (const [since, seconds] of Object.entries(ages)) {
    const before = Date.now();
    const asked = (await understood(since)) + seconds * 1000;
    assert.ok(before <= asked && asked <= Date.now() + 1, since);
  }
  assert.match((await cli(box, ['log', '--since', '03/04/2026'])).stderr, /ambiguous/);
});

test('a time that could mean two things, or nothing, is refused', async (t) => {
  const { api } = await withDaemon(t);
  const cases = [
    [{ since: '03/04/2026' }, 'ambiguous'],
    [{ since: '2025-10-26 02:30', tz: 'Europe/Berlin' }, 'came twice'],
    [{ since: '2025-03-30 02:30', tz: 'Europe/Berlin' }, 'did not occur'],
    [{ since: '2026-02-30' }, 'calendar'],
    [{ since: '1700000000000' }, 'milliseconds'],
    [{ since: 'today', tz: 'Mars/Olympus' }, 'time zone'],
    [{ since: '1h', until: '2h' }, 'swap'],
  ];
  for (const [query, reason] of cases) {
    assertRefused(await api.get('/v1/events', query), 'invalid_argument', reason);
  }
});

test('as_of gives what the live list said then, also after a rebuild', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await apart(() => api.register());
  const steps = [() => {}, () => api.heartbeat(id, { context_percent: 42, state: 'working' }),
    () => api.register({ project: 'thor' }), () => api.close(id)];
  const moments = [];
  for (const step of steps) {
    await apart(step);
    const [{ time }] = await api.events({ order: 'desc', limit: 1 });
    moments.push([time, ageless(await api.list())]);
  }
  async function assertRemembered(by) {
    for (const [as_of, list] of moments) {
      assertFields(ageless(await by.list({ as_of })), list);
      const then = list.instances.find((instance) => instance.instance_id === id);
      assertFields(await by.instance(id, { as_of }), then);
    }
    assert.deepEqual((await by.list({ as_of: '1h' })).instances, []);
    assertRefused(await by.get(`/v1/instances/${id}`, { as_of: '1h' }), 'not_found');
  }
  await assertRemembered(api);
  assert.deepEqual(idsOf((await cliJson(box, ['ls', '--as-of', moments[0][0]])).instances), [id]);
  await daemon.stop();
  await assertRemembered((await startDaemon(box, ['--rebuild'])).api);
});

test('activity is the same digest over HTTP, MCP and the terminal', async (t) => {
  const { box, api } = await withDaemon(t);
  const { odin, thor, timeOf } = await writeMorning(api);
  const { body } = await api.get('/v1/activity', { instance_id: odin, since: '2h' });
  const [digest] = body.instances;
  assert.equal(digest.event_counts.tool_finished, 2);
  assertFields(digest.prompts[0], { seq: 4, prompt: 'Fix the Login page' });
  assertFields(digest.commands[0], { command: 'npm test', ok: false });
  assertFields(digest.files[0], { path: 'src/login.ts', op: 'edit' });
  assert.deepEqual(seqsOf(digest.failures), [8]);
  assert.match(body.note, /shell commands/);

  const bridge = startBridge(box, ['--no-presence']);
  await bridge.initialize();
  assertFields(await bridge.tool('get_activity', { instance_id: odin, since: '2h' }), body);
  assert.deepEqual(await cliJson(box, ['activity', odin, '--since', '2h']), body);
  assert.match(await cliText(box, ['activity', odin]),
    /Fix the Login page.*\(failed\) npm test.*src\/login\.ts.*shell commands/s);

  const who = async (query) => idsOf((await api.get('/v1/activity', query)).body.instances);
  assert.deepEqual(await who({ file: 'login.ts' }), [odin]);
  assert.deepEqual(await who({ project: 'thor' }), [thor]);
  assert.deepEqual(await who({ since: timeOf[9], until: timeOf[10] }), [thor]);
});

test('the timeline leaves out heartbeats, and --json gives the stored bytes', async (t) => {
  const { box, api } = await withDaemon(t);
  const { odin, thor } = await writeMorning(api);
  await api.emit(thor, 'prompt_submitted', { prompt: 'red \x1b[31m and\nforged line' });

  const timeline = await cliText(box, ['log']);
  assert.match(timeline, new RegExp(`\\d\\d:\\d\\d:\\d\\d +8 +${odin} .* FAILED Bash: npm test\n`));
  assert.doesNotMatch(timeline, /instance_heartbeat|\x1b|^forged/m);
  assert.match(await cliText(box, ['log', '--heartbeats']), /instance_heartbeat/);
  assert.equal(await cliText(box, ['log', '--json']), (await api.get('/v1/events')).text);
});

test('no cell of --csv is a formula, and the data survives', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const prompts = ['=1+1', '+1', '-1', '@SUM(A1)', ' =1', '\t=1', '\r=1', 'a,=1', '",=1', 'a\n=1'];
  for (const prompt of prompts) await api.emit(id, 'prompt_submitted', { prompt });

  const unquoted = ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare;
  const cellsOf = (row) => [...`${row},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,"]*)),/g)].map(unquoted);
  const csv = await cliText(box, ['log', '--csv', '--after', '2']);
  const [header, ...rows] = csv.trimEnd().split('\r\n').map(cellsOf);
  assert.deepEqual(header, ['seq', 'time', 'type', 'instance_id', 'summary', 'data']);
  assert.deepEqual(rows.map((row) => JSON.parse(row[5]).prompt), prompts);
  for (const cell of rows.flat()) assert.doesNotMatch(cell, /^\s*[-=+@]/);
  assert.equal(rows[0][4], "'=1+1");
});
