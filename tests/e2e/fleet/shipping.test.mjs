// One server: catching up, shipping alone, and rebuilding a log from its stream.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields, typesOf } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { Host, SOON_STALE, eventsIn, startFleet, streamOf } from '../support/fleet.mjs';
import { assertFailed, originOf, writeNotes } from '../support/history.mjs';
import { MadeUpHost } from '../support/made-up-host.mjs';
import { startNats } from '../support/nats.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const logOf = async (host) => (await host.api.get('/v1/events')).text;

const restore = (box, nats, name) =>
  box.run(rollcalld, ['--home', box.home, '--nats', nats.url, 'restore', '--from-nats', name]);

test('a daemon works while NATS is away, and refills a server that lost everything', async (t) => {
  const nats = await startNats(new Sandbox(t), 'max_payload: 131072');
  await nats.stop();
  const ash = await new Host(t, 'ash', nats.url).start();
  const birch = await new Host(t, 'birch', nats.url).start();
  const { instance_id: id } = await ash.api.register();
  await writeNotes(ash.api, id, { each: 8, data: { text: 'é '.repeat(21_000) } });
  await ash.until('ash', { status: 'not_shipping', shipped_size: 0, lag: 10 });

  await nats.start();
  await birch.untilLevelWith(ash);
  await nats.kill();
  nats.wipe();
  await writeNotes(ash.api, id, { each: 3 });
  await nats.start();
  await birch.untilLevelWith(ash);
  assert.equal(eventsIn(await ash.stream(nats).messages()), await logOf(ash));
  assertFields(await birch.row('ash'), { refused_batches: 0, problem: undefined });
});

test('a tail that the stream lost is shipped again, and a stranger\'s is passed over', async (t) => {
  const { nats, hosts: [ash] } = await startFleet(t, ['ash']);
  await ash.untilShipped();
  await ash.api.register();
  await ash.daemon.stop();
  const stream = ash.stream(nats);
  const messages = await stream.messages();
  assert.match(messages.at(-1), /"log_stopped"/);
  await stream.replace([messages[0], 'not a batch\n']);

  await ash.start();
  await ash.untilShipped();
  assert.equal(eventsIn(await stream.messages()), await logOf(ash));
});

test('no head is shipped before the head mark covers it', async (t) => {
  const { hosts: [ash] } = await startFleet(t, ['ash']);
  const { instance_id: id } = await ash.api.register();
  const unmarked = [];
  await eventually(async () => {
    await ash.api.heartbeat(id);
    const { shipped_size: shipped } = await ash.row();
    if (shipped > parseInt(ash.box.read('head-mark'))) unmarked.push(shipped);
    assert.ok(shipped > 30);
  });
  assert.deepEqual(unmarked, []);
});

test('a host whose stream is full is behind, and not silent', async (t) => {
  const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch'], { flags: SOON_STALE });
  await birch.untilLevelWith(ash);
  const stream = ash.stream(nats);
  await stream.update({ max_msgs: 1, discard: 'new' });
  await ash.api.register();
  await ash.until('ash', { status: 'not_shipping' });
  // The instance's going stale is the third event, so a whole stale_after has passed.
  await birch.until('ash', { status: 'following', size: 3, verified_size: 1, lag: 2 });
  await stream.update({ max_msgs: -1 });
  await birch.untilLevelWith(ash);
});

test('a damaged copy is reported, and fetched again once it is deleted', async (t) => {
  const { hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch']);
  await birch.untilLevelWith(ash);
  await birch.daemon.stop();
  const copy = join(birch.box.home, 'hosts', readdirSync(join(birch.box.home, 'hosts'))[0]);
  rmSync(join(copy, 'log'), { recursive: true });
  await birch.start();
  await birch.until('ash', { problem: 'copy_failed', verified_size: 0 });
  assert.equal((await birch.api.list({ host: 'all' })).total_count, 0);

  await birch.daemon.stop();
  rmSync(join(copy, 'head-mark'));
  await birch.start();
  await birch.untilLevelWith(ash);
});

test('more copies than are opened at once all come back, with or without NATS', async (t) => {
  const { nats } = await startFleet(t, []);
  const names = Array.from({ length: 18 }, (_, index) => `../host ${index}`);
  for (const name of names) {
    const host = new MadeUpHost(name);
    host.write('log_started');
    await streamOf(nats, host.key).create();
    await streamOf(nats, host.key).append(host.batch(1));
  }
  const birch = new Host(t, 'birch', nats.url);
  for (const args of [undefined, []]) {
    await birch.start(args);
    for (const name of names) await birch.until(name, { verified_size: 1 });
    await birch.daemon.stop();
  }
  assert.equal(readdirSync(join(birch.box.home, 'hosts')).length, names.length);
});

test('ship_only ships, and follows nobody', async (t) => {
  const { nats, hosts: [birch] } = await startFleet(t, ['birch']);
  await birch.untilShipped();
  const ash = await new Host(t, 'ash', nats.url, { config: '[fleet]\nship_only = true\n' }).start();
  await birch.untilLevelWith(ash);
  await ash.api.register();
  await birch.untilLevelWith(ash);
  assert.deepEqual((await cliJson(ash.box, ['hosts'])).hosts.map(({ host }) => host), ['ash']);
  assert.ok(!existsSync(join(ash.box.home, 'hosts')));
});

test('a renamed host is still heard under its first name, and does not follow itself', async (t) => {
  const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch'], { flags: SOON_STALE });
  await birch.untilLevelWith(ash);
  await ash.daemon.stop();
  await birch.until('ash', { status: 'silent' });
  await ash.start(['--nats', nats.url, '--host-name', 'oak', ...SOON_STALE]);
  await birch.until('ash', { status: 'following', lag: 0 });
  await ash.until('birch', { status: 'following', lag: 0 });
  assert.equal(await ash.row('ash'), undefined);
});

test('restore --from-nats rebuilds a lost log, under a new key', async (t) => {
  const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch']);
  const { instance_id: id } = await ash.api.register();
  await writeNotes(ash.api, id, { each: 40 });
  await birch.untilLevelWith(ash);
  const lost = await logOf(ash);
  await ash.daemon.kill();

  const heir = new Host(t, 'ash', nats.url);
  assertFailed(await restore(heir.box, nats, 'elm'), /streams from: .*ash/);
  const { code, stdout, stderr } = await restore(heir.box, nats, 'ash');
  assert.equal(code, 0, stderr);
  for (const part of [ash.key, 'Restored 42 events', '--host-name ash']) assert.ok(stdout.includes(part), stdout);
  assertFailed(await restore(heir.box, nats, 'ash'), /has a log already/);
  assert.match(readFileSync(join(heir.box.home, 'signing-key'), 'utf8'), /rollcall\/ash\//);

  await heir.start();
  assert.ok((await logOf(heir)).startsWith(lost));
  const added = await heir.api.events({ after: 42 });
  assert.deepEqual(typesOf(added), ['log_restored', 'log_started']);
  assertFields(added[0].data, { cause: 'restore_from_nats', old_origin: originOf(ash.key), old_size: 42 });
  await heir.api.heartbeat(id);
  await birch.until('ash', { problem: 'key_changed', offered_key: heir.key });
  await cliText(birch.box, ['hosts', '--accept', 'ash']);
  await birch.untilLevelWith(heir);
  assert.equal(readdirSync(join(birch.box.home, 'hosts')).filter((name) => /retired/.test(name)).length, 1);

  const newest = await restore(new Sandbox(t), nats, 'ash');
  assert.ok(newest.stdout.includes(`give its origin: ${originOf(ash.key)}`), newest.stdout);
  assert.match(newest.stdout, /Restored 45 events/);
  assert.match((await restore(new Sandbox(t), nats, originOf(ash.key))).stdout, /Restored 42 events/);
});

test('restore --from-nats stops before an altered batch, and says so', async (t) => {
  const { nats, hosts: [ash] } = await startFleet(t, ['ash']);
  await ash.untilShipped();
  await ash.api.register();
  await ash.daemon.stop();
  const stream = ash.stream(nats);
  const genuine = await stream.messages();

  await stream.replace(genuine.map((text) => text.replace('"odin"', '"loki"')));
  assert.match((await restore(new Sandbox(t), nats, 'ash')).stdout, /was refused[^]*Restored 1 event/);

  await stream.replace(genuine.map((text) => text.replace('"clean"', '"dirty"')));
  const box = new Sandbox(t);
  assertFailed(await restore(box, nats, 'ash'), /altered/);
  assert.ok(!existsSync(join(box.home, 'log')));
});
