// Real faults: a hundred kills, and a disk that fills up.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import test from 'node:test';
import { assertFields, seqsOf } from '../support/checks.mjs';
import { cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range, saveHead } from '../support/history.mjs';
import { noSmallDisk as skip, withSmallDisk } from '../support/small-disk.mjs';

const note = (name) => ({ event_type: 'note', event_data: { name }, request_id: name });

/** Kills the daemon at the `count`th reply. Resolves to the writes that got none. */
async function killUnderWrites(daemon, path, round, count, acknowledged) {
  let killed;
  async function write(writer) {
    for (let i = 0; ; i++) {
      const name = `${round}-${writer}-${i}`;
      const reply = await daemon.socket.post(path, note(name)).catch((e) => assert.ok(killed, e));
      if (!reply) return name;
      assert.equal(reply.status, 201, reply.text);
      acknowledged.set(name, reply.body.seq);
      if (--count === 0) killed = daemon.kill();
    }
  }
  const unanswered = await Promise.all(range(1, 4).map(write));
  await killed;
  return unanswered;
}

test('100 rounds of kill -9 lose, repeat and change nothing', async (t) => {
  let { box, daemon, api } = await withDaemon(t);
  const path = `/v1/instances/${(await api.register()).instance_id}/events`;
  const head = await saveHead(box);
  const acknowledged = new Map();
  for (const round of range(1, 100)) {
    const count = 1 + ((round * 7) % 20);
    const unanswered = await killUnderWrites(daemon, path, round, count, acknowledged);
    daemon = await startDaemon(box);
    for (const name of unanswered) {
      acknowledged.set(name, (await daemon.socket.post(path, note(name))).body.seq);
    }
  }
  const events = await daemon.api.events();
  const notes = events.filter((event) => event.type === 'note');
  assert.deepEqual(seqsOf(events), range(1, events.length));
  assert.equal(notes.length, acknowledged.size);
  assert.deepEqual(new Map(notes.map(({ data, seq }) => [data.name, seq])), acknowledged);
  assertFields(await cliJson(box, ['verify', '--head', head]), { verified: true, gap_count: 100 });
});

const FILLINGS = {
  'a disk with no byte left': (file) =>
    assert.throws(() => writeFileSync(file, Buffer.alloc(25 << 20)), { code: 'ENOSPC' }),
  'a disk that the log itself fills': (file) => writeFileSync(file, Buffer.alloc(6 << 20)),
};

for (const [name, fill] of Object.entries(FILLINGS)) {
  test(`${name} refuses writes, serves reads and recovers unaided`, { skip }, async (t) => {
    const { box, daemon, api, filler } = await withSmallDisk(t);
    const { instance_id: id } = await api.register();
    const path = `/v1/instances/${id}/events`;
    const event_data = { filler: randomBytes(20_000).toString('hex') };
    const acknowledged = [];
    fill(filler);
    let reply;
    while ((reply = await api.post(path, { event_type: 'note', event_data })).status === 201) {
      acknowledged.push(reply.body.seq);
    }
    assert.deepEqual([reply.status, reply.body.code], [503, 'unavailable']);
    assert.match((await api.post(path, note('refused'))).body.error, /disk is full/);
    assert.equal((await api.get('/readyz')).status, 503);
    assert.equal((await api.list()).total_count, 1);
    assert.deepEqual(seqsOf(await api.events({ event_type: 'note' })), acknowledged);
    await cliText(box, ['verify']);

    rmSync(filler);
    const { seq } = await eventually(() => api.emit(id, 'note'));
    await daemon.kill();
    const kept = await (await startDaemon(box)).api.events({ event_type: 'note' });
    const promised = [...acknowledged, seq];
    assert.deepEqual(seqsOf(kept).filter((each) => promised.includes(each)), promised);
    assert.ok(kept.every((event) => event.data.name !== 'refused'));
    await cliText(box, ['verify']);
  });
}
