// Three daemons on three NATS servers, written to while one thing after another fails.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliJson } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { Host, eventsIn } from '../support/fleet.mjs';
import { startCluster } from '../support/nats.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const DUPLICATE_WINDOW_MS = 500;
const NS_PER_MS = 1e6;

/** Writes numbered notes until `stop`, which resolves to how many. Each is retried until stored. */
async function keepWriting(t, host) {
  const { instance_id: id } = await host.api.register({ project: host.name });
  let [count, stopped] = [0, false];
  async function writeNext() {
    const body = { event_type: 'note', event_data: { n: count }, request_id: `note-${count}` };
    const reply = await host.api.post(`/v1/instances/${id}/events`, body).catch(() => {});
    if (reply?.status < 300) count++;
    return reply?.status < 300;
  }
  const done = (async () => {
    while (!stopped) await writeNext().then(() => sleep(20));
  })();
  t.after(() => (stopped = true));
  return async function stop() {
    stopped = true;
    await done;
    await eventually(async () => assert.ok(await writeNext()));
    return count;
  };
}

// An election can outlast one wait on a busy machine.
const afterElection = (wait) => wait().catch(wait).catch(wait);

/** Waits until every host's new events have reached both of the others. */
async function untilAllAdvance(hosts) {
  for (const origin of hosts) {
    const size = await origin.api.lastSeq();
    for (const host of hosts.filter((other) => other !== origin)) {
      const isPast = async () => assert.ok((await host.row(origin.name))?.verified_size > size);
      await afterElection(() => eventually(isPast));
    }
  }
}

test('no event is lost or doubled through a killed leader, daemon and cluster', async (t) => {
  const cluster = await startCluster(new Sandbox(t));
  const config = '[fleet]\nreplicas = 3\n';
  const hosts = ['ash', 'birch', 'cedar'].map((name) => new Host(t, name, cluster.url, { config }));
  const stoppers = [];
  for (const host of hosts) stoppers.push(await keepWriting(t, await host.start()));
  await untilAllAdvance(hosts);

  const streams = hosts.map((host) => host.stream(cluster.nodes[0]));
  for (const stream of streams) {
    await eventually(() => stream.update({ duplicate_window: DUPLICATE_WINDOW_MS * NS_PER_MS }));
  }
  const info = await eventually(() => streams[0].info());
  assert.equal(info.config.num_replicas, 3);

  const leader = cluster.nodes.find(({ name }) => name === info.cluster.leader);
  await leader.kill();
  await untilAllAdvance(hosts);
  await leader.start();

  await hosts[1].daemon.kill();
  await hosts[1].start();
  await untilAllAdvance(hosts);

  await cluster.kill();
  for (const host of hosts) await host.until(host.name, { status: 'not_shipping' });
  const before = await hosts[0].api.lastSeq();
  await sleep(3 * DUPLICATE_WINDOW_MS);
  await eventually(async () => assert.ok((await hosts[0].api.lastSeq()) > before));
  await cluster.start();
  await untilAllAdvance(hosts);

  const counts = await Promise.all(stoppers.map((stop) => stop()));
  for (const [index, origin] of hosts.entries()) {
    for (const host of hosts.filter((other) => other !== origin)) {
      await afterElection(() => host.untilLevelWith(origin));
      const notes = await host.api.events({ host: origin.name, event_type: 'note' });
      assert.deepEqual(notes.map(({ data }) => data.n), [...Array(counts[index]).keys()]);
      const verify = ['verify', '--host', origin.name, '--key', origin.key];
      assert.equal((await cliJson(host.box, verify)).size, await origin.api.lastSeq());
      await host.until(origin.name, { lag: 0, refused_batches: 0, problem: undefined });
    }
    const shipped = eventsIn(await eventually(() => streams[index].messages()));
    assert.equal(shipped, (await origin.api.get('/v1/events')).text);
  }
});
