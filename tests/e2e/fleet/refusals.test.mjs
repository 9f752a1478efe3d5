// Streams that cannot be believed: what is refused, how it is reported, and the way back.
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { Host, startFleet, streamOf } from '../support/fleet.mjs';
import { assertFailed } from '../support/history.mjs';
import { MadeUpHost } from '../support/made-up-host.mjs';

const ID = 'odin-PS-8f4a2b';

/** A follower that has taken in the first two of a made-up host's six events. */
async function followMadeUp(t) {
  const { nats } = await startFleet(t, []);
  const elm = new MadeUpHost('elm');
  elm.write('instance_registered', ID, { project: 'odin', type: 'PS', host: 'elm' });
  for (const n of [2, 3, 4, 5, 6]) elm.write('note', ID, { n });
  const stream = streamOf(nats, elm.key);
  await stream.create();
  await stream.append(elm.batch(1, 2));
  const birch = await new Host(t, 'birch', nats.url).start();
  await birch.until('elm', { verified_size: 2, problem: undefined });
  const held = async () => (await birch.api.get('/v1/events', { host: 'elm' })).text;
  return { nats, elm, stream, birch, held };
}

const textOf = (lines) => `${lines.join('\n')}\n`;

// Most of their time is spent waiting for a follower's next look at the streams.
describe('refusals', { concurrency: 3 }, () => {
  test('a batch altered in the stream is refused and reported', async (t) => {
    const { nats, hosts: [ash] } = await startFleet(t, ['ash']);
    const { instance_id: id } = await ash.api.register();
    await ash.untilShipped();
    await ash.api.emit(id, 'note', { paid: 100 });
    await ash.daemon.stop();
    const stream = ash.stream(nats);
    const genuine = await stream.messages();
    await stream.replace(genuine.map((text) => text.replace('"paid":100', '"paid":900')));

    const birch = await new Host(t, 'birch', nats.url).start();
    await birch.until('ash', { problem: 'altered_batch', verified_size: 2 });
    assert.doesNotMatch((await birch.api.get('/v1/events', { host: 'ash' })).text, /paid/);
    assert.match(await cliText(birch.box, ['hosts']), /altered_batch\n[^]*ash: Events 3 to/);
    await eventually(() => assert.match(birch.daemon.child.stderr, /refused \(altered_batch\)/));

    await stream.remove();
    await ash.start();
    await birch.untilLevelWith(ash);
    await birch.until('ash', { problem: undefined });
  });

  test('no kind of damage to a batch gets in, or stops the true one', async (t) => {
    const { elm, stream, birch, held } = await followMadeUp(t);
    const good = elm.batch(3, 4);
    const impostor = Object.assign(new MadeUpHost('elm'), { lines: elm.lines });
    const damaged = [
      good.replace('"n":3', '"n":33'),
      good.replace(`${elm.lines[3]}\n`, ''),
      good + textOf([elm.lines[4]]),
      good.replace(textOf(elm.lines.slice(2, 4)), textOf([elm.lines[3], elm.lines[2]])),
      good.replace('\\n4\\n', '\\n5\\n') + textOf([elm.lines[4]]),
      good.replace('"first_seq":3', '"first_seq":0'),
      good.replace('"format":1', '"format":3'),
      good.slice(0, -9),
      impostor.batch(3, 4),
      impostor.batch(3, 4).replace(impostor.key, elm.key),
      'not a batch',
      '[]\n',
    ];
    for (const message of damaged) await stream.append(message);
    await birch.until('elm', { problem: 'altered_batch', refused_batches: damaged.length });
    assert.equal(await held(), textOf(elm.lines.slice(0, 2)));

    await stream.append(good);
    await birch.until('elm', { verified_size: 4, problem: undefined });
  });

  test('a signed line that is not an event is refused', async (t) => {
    const { elm, stream, birch } = await followMadeUp(t);
    const third = elm.lines[2];
    const lines = [third.replace('"n":3', '"n":'), third.replace(ID, '../x'), third.replace('note', 'No')];
    for (const line of lines) {
      elm.lines[2] = line;
      await stream.append(elm.batch(3, 3));
    }
    await birch.until('elm', { verified_size: 2, problem: 'altered_batch', refused_batches: 3 });
  });

  test('a gap is reported until it is filled, and an overlap is taken once', async (t) => {
    const { elm, stream, birch, held } = await followMadeUp(t);
    await stream.append(elm.batch(5, 6));
    const row = await birch.until('elm', { verified_size: 2, problem: 'gap' });
    assert.match(row.problem_detail, /3 to 4 are missing/);

    await stream.append(elm.batch(2, 6));
    await birch.until('elm', { verified_size: 6, problem: undefined });
    assert.equal(await held(), textOf(elm.lines));
  });

  for (const [where, first, last] of [['within', 2, 2], ['beyond', 2, 4]]) {
    test(`a fork that ends ${where} the copy is refused, and stays reported`, async (t) => {
      const { elm, stream, birch, held } = await followMadeUp(t);
      const [history, sequel] = [[...elm.lines], elm.batch(3, 6)];
      elm.lines[1] = elm.lines[1].replace('"n":2', '"n":22');
      await stream.append(elm.batch(first, last));
      await stream.append(sequel);
      await birch.until('elm', { verified_size: 6, problem: 'fork', refused_batches: 1 });
      assert.equal(await held(), textOf(history));
    });
  }

  test('a home that was rolled back ships nothing until it has a new key', async (t) => {
    const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch']);
    const snapshot = join(ash.box.root, 'snapshot');
    await ash.daemon.stop();
    cpSync(ash.box.home, snapshot, { recursive: true });
    await ash.start();
    await ash.api.register();
    await ash.daemon.stop();
    const shipped = await ash.stream(nats).messages();
    rmSync(ash.box.home, { recursive: true });
    cpSync(snapshot, ash.box.home, { recursive: true });

    await ash.start();
    const row = await ash.until('ash', { status: 'not_shipping', problem: 'fork' });
    assert.match(row.problem_detail, /delete signing-key/);
    await ash.api.register();
    await ash.daemon.stop();
    assert.deepEqual(await ash.stream(nats).messages(), shipped);

    rmSync(join(ash.box.home, 'signing-key'));
    await ash.start();
    await birch.until('ash', { problem: 'key_changed', offered_key: ash.key });
  });

  test('a changed key is refused, across a restart, until it is accepted', async (t) => {
    const { nats, hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch']);
    await birch.untilLevelWith(ash);
    assertFailed(await cli(birch.box, ['hosts', '--accept', 'ash']), /offered a new key/);
    await ash.daemon.kill();
    const second = await new Host(t, 'ash', nats.url).start();
    await second.api.register();

    const refused = { problem: 'key_changed', key: ash.key, offered_key: second.key };
    await birch.until('ash', refused);
    await birch.daemon.stop();
    await birch.start();
    await birch.until('ash', refused);
    assert.equal((await birch.api.list({ host: 'ash' })).total_count, 0);
    assert.ok((await cliText(birch.box, ['hosts'])).includes(`offered_key: ${second.key}`));
    assert.equal((await birch.daemon.reader.post('/v1/hosts/accept', { host: 'ash' })).status, 403);

    const tail = birch.box.spawn('rollcall', ['log', '--host', 'ash', '--follow']);
    await eventually(() => assert.match(tail.stdout, /started/));
    assertFailed(await cli(birch.box, ['hosts', '--accept', 'ash']), /live tail/);
    assertFields(await birch.row('ash'), { ...refused, verified_size: 1 });
    await tail.kill();

    await eventually(() => cliText(birch.box, ['hosts', '--accept', 'ash']));
    await birch.untilLevelWith(second);
    await birch.daemon.stop();
    await birch.start();
    await second.api.register();
    await birch.untilLevelWith(second);
    assertFields(await birch.row('ash'), { key: second.key, problem: undefined });
  });

  test('deleting a stream withdraws its claim to a name', async (t) => {
    const { nats, elm, birch } = await followMadeUp(t);
    const claimant = Object.assign(new MadeUpHost('ELM'), { lines: elm.lines });
    const stream = streamOf(nats, claimant.key);
    await stream.create();
    await stream.append(claimant.batch(1));
    await birch.until('elm', { problem: 'key_changed', verified_size: 2 });
    await stream.remove();
    await birch.until('elm', { problem: undefined, key: elm.key });
  });

  test('two daemons with one name both say so', async (t) => {
    const { hosts } = await startFleet(t, ['ash', 'ash']);
    for (const host of hosts) await host.until('ash', { problem: 'name_clash' });
  });
});
