// Acknowledged means kept, however the daemon ends.
import assert from 'node:assert/strict';
import { Agent } from 'node:http';
import test from 'node:test';
import { Api } from '../support/api.mjs';
import { ageless, assertFields, seqsOf } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';

const CONNECTIONS = 64;
const WRITES_BEFORE_THE_END = 1000;

/** Writes on one connection until it fails, noting the event that each reply promised. */
async function writeUntilCutOff(daemon, acknowledged) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const api = new Api({ ...daemon.address, agent }, daemon.token);
  try {
    const { instance_id, seq } = await api.register({ project: 'load' });
    acknowledged.push({ seq, instance_id, type: 'instance_registered' });
    for (let count = 0; ; count++) {
      const reply = await api.emit(instance_id, 'note', { count });
      acknowledged.push({ seq: reply.seq, instance_id, type: 'note', data: { count } });
    }
  } catch (error) {
    if (!/ECONNRESET|ECONNREFUSED|EPIPE|unavailable/.test(`${error.code} ${error}`)) throw error;
  } finally {
    agent.destroy();
  }
}

/** Calls `end` in the middle of a heavy load, and resolves to the acknowledged events. */
async function endUnderLoad(daemon, end) {
  const acknowledged = [];
  const writers = Array.from({ length: CONNECTIONS }, () => writeUntilCutOff(daemon, acknowledged));
  const busy = eventually(() => assert.ok(acknowledged.length >= WRITES_BEFORE_THE_END));
  await Promise.all([...writers, busy.finally(end)]);
  return acknowledged;
}

function assertEachKeptOnce(events, acknowledged) {
  assert.deepEqual(seqsOf(events), events.map((_, index) => index + 1));
  for (const promised of acknowledged) assertFields(events[promised.seq - 1], promised);
  const notes = events.filter((event) => event.type === 'note');
  const distinct = new Set(notes.map((note) => `${note.instance_id} ${note.data.count}`));
  assert.equal(distinct.size, notes.length);
}

test('kill -9 under load loses nothing that was acknowledged', async (t) => {
  let { box, daemon } = await withDaemon(t);
  const acknowledged = [];
  for (let round = 0; round < 3; round++) {
    acknowledged.push(...(await endUnderLoad(daemon, daemon.kill)));
    daemon = await startDaemon(box);
    assertEachKeptOnce(await daemon.api.events(), acknowledged);
  }

  const events = await daemon.api.events({ project: 'load' });
  const { instances } = await daemon.api.list();
  assert.deepEqual(
    new Map(instances.map((instance) => [instance.instance_id, instance.last_heartbeat])),
    new Map(events.map((event) => [event.instance_id, event.time])),
  );
});

test('the list rebuilt after kill -9 equals the old one', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const live = async (_, n) => {
    const fields = { project: 'Quiet', tags: [`t${n}`], process: { pid: process.pid } };
    const { instance_id: id } = await api.register(fields);
    if (n % 2) await api.heartbeat(id, { context_percent: n, current_epic: 'e', state: 'idle' });
    if (n % 3 === 0) await api.close(id, { reason: `reason ${n}` });
  };
  await Promise.all(Array.from({ length: 30 }, live));
  const quiet = ageless(await api.list({ project: 'quiet' }));

  // Writes in flight may land on either side of the kill, so only the quiet part can be compared.
  await endUnderLoad(daemon, daemon.kill);
  const second = await startDaemon(box);
  assert.deepEqual(ageless(await second.api.list({ project: 'quiet' })), quiet);

  const whole = ageless(await second.api.list());
  await second.kill();
  const third = await startDaemon(box);
  assert.deepEqual(ageless(await third.api.list()), whole);
});

test('--rebuild gives the same list', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  await api.heartbeat((await api.register()).instance_id, { context_percent: 42 });
  const before = ageless(await api.list());
  await daemon.stop();

  const rebuilt = await startDaemon(box, ['--rebuild']);
  assert.deepEqual(ageless(await rebuilt.api.list()), before);
});

test('a clean stop under load answers every write that it keeps', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const acknowledged = await endUnderLoad(daemon, daemon.stop);

  const events = await (await startDaemon(box)).api.events();
  assertEachKeptOnce(events, acknowledged);
  assert.equal(events.filter((event) => event.instance_id).length, acknowledged.length);
  assert.equal(events.at(-2).type, 'log_stopped');
});
