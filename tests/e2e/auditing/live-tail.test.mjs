// Following the log as it grows.
import assert from 'node:assert/strict';
import test from 'node:test';
import { parseLines } from '../support/api.mjs';
import { seqsOf } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed, range, writeNotes } from '../support/history.mjs';
import { rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { LIVE, openTail } from '../support/tail.mjs';

test('tails opened, cut and resumed under load never skip, repeat or reorder', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const last = 2 + 16 * 60;
  const early = await openTail(box, daemon);
  const load = writeNotes(api, id, { writers: 16, each: 60 });
  await early.through(100);
  const indexed = await openTail(box, daemon, { instance_id: id });

  const pieces = [];
  for (let seen = 0; seen < last; seen = pieces.at(-1).id) {
    const tail = await openTail(box, daemon, { after: 0 }, { 'last-event-id': seen });
    pieces.push(...(await tail.through(seen + 1)).slice(0, 100));
    tail.cut();
  }
  await load;
  const stored = (await api.events()).map((event) => ({ id: event.seq, ...event }));
  assert.deepEqual(seqsOf(stored), range(1, last));
  assert.deepEqual(await early.through(last), stored);
  assert.deepEqual(await indexed.through(last), stored.slice(1));
  assert.deepEqual(pieces, stored);
});

test('a cursor past the head is log_changed', async (t) => {
  const { api } = await withDaemon(t);
  const headers = { ...LIVE, 'last-event-id': 2 };
  const { status, body } = await api.request('GET', '/v1/events', { headers });
  assert.deepEqual([status, body.code, body.size], [409, 'log_changed', 1]);
});

test('a reader that does not read holds up nobody, and misses nothing', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  const stalled = await openTail(box, daemon);
  const eager = await openTail(box, daemon);
  await eager.through(2);

  // Far more than a socket's buffers hold.
  await writeNotes(api, id, { writers: 8, each: 20, data: { filler: 'x'.repeat(50_000) } });
  assert.deepEqual(seqsOf(await eager.through(162)), range(1, 162));
  assert.deepEqual(seqsOf(await stalled.through(162)), range(1, 162));
});

test('log --follow rides through a restart', async (t) => {
  const box = new Sandbox(t);
  const register = () => cliText(box, ['register', '--project', 'odin', '--instance-type', 'PS']);
  await register();
  const follower = box.spawn(rollcall, ['log', '--follow', '--json']);
  await eventually(() => assert.match(follower.stdout, /instance_registered/));
  await cliText(box, ['restart']);
  await register();

  const whole = await cliText(box, ['log', '--json']);
  assert.deepEqual(seqsOf(parseLines(whole)), range(1, 5));
  await eventually(() => assert.equal(follower.stdout, whole));
});

test('wait ends when the state comes, the instance closes or time runs out', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.register();
  await api.heartbeat(id, { state: 'working' });
  const wait = (until, ...flags) => cli(box, ['wait', id.slice(-6), '--until', until, ...flags]);
  const [idle, waiting, closed] = [wait('idle'), wait('waiting'), wait('closed')];

  assertFailed(await wait('idle', '--timeout', '200ms'), /Timed out/);
  await api.heartbeat(id, { state: 'idle' });
  assert.equal((await idle).stdout, `${id} is idle\n`);
  await api.close(id);
  assert.equal((await closed).code, 0);
  assertFailed(await waiting, /closed before it was waiting/);
  assert.equal((await wait('asleep')).code, 2);
});

test('wait sees an instance go stale', async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '1s']);
  const { instance_id: id } = await api.register();
  assert.equal(await cliText(box, ['wait', id, '--until', 'stale']), `${id} is stale\n`);
  assert.equal((await api.instance(id)).status, 'stale');
});
