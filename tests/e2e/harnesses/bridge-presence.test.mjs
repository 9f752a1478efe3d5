// The bridge registers, heartbeats and closes by itself.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bridge, MODERN_META, startBridge } from '../support/bridge.mjs';
import { assertAppendsNothing, assertFields, idsOf } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { connect, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { Sandbox } from '../support/sandbox.mjs';

/** Presence begins about a second after the first request; this is safely later. */
const PAST_THE_PROBE_MS = 1500;

async function presentBridge(box, options) {
  const bridge = startBridge(box, [], options);
  await bridge.initialize();
  return { bridge, id: (await bridge.tool('heartbeat')).instance_id };
}

test('presence begins with the first tool call, and ends with the input', async (t) => {
  const { box, api } = await withDaemon(t);
  const bridge = startBridge(box);
  await bridge.initialize();
  const { instances } = await bridge.tool('list_instances');

  assert.equal(instances.length, 1);
  assertFields(instances[0], { project: 'odin', status: 'active', process: { pid: process.pid } });
  assertFields(await bridge.end(), { code: 0 });
  assertFields(await api.instance(instances[0].instance_id), { status: 'closed' });
});

test('a client that stays is registered and kept alive without any tool call', async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '2s']);
  const bridge = startBridge(box);
  await bridge.initialize();

  await eventually(async () => {
    assert.ok((await api.events({ event_type: 'instance_heartbeat' })).length >= 2);
  });
  assertFields(await api.list(), { total_count: 1, active_count: 1 });
  assert.equal(bridge.messages.length, 1);
});

test('a probe registers nothing', async (t) => {
  const { box, api } = await withDaemon(t);
  await assertAppendsNothing(api, async () => {
    // Each ends at once, unanswered, so that a slow machine cannot make it look like a stay.
    for (const method of ['ping', 'server/discover', 'tools/list']) {
      const bridge = startBridge(box);
      bridge.send({ id: 1, method, params: method === 'ping' ? {} : { _meta: MODERN_META } });
      assertFields(await bridge.end(), { code: 0 });
      assert.ok(bridge.messages[0].result, method);
    }
  });
});

test('neither a bridge that nobody speaks to nor --no-presence registers', async (t) => {
  const { box, api } = await withDaemon(t);
  await assertAppendsNothing(api, async () => {
    const [unused, absent] = [startBridge(box), startBridge(box, ['--no-presence'])];
    await absent.initialize();
    await absent.tool('list_instances');
    await sleep(PAST_THE_PROBE_MS);
    await Promise.all([unused.end(), absent.end()]);
  });
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`${signal} from a living harness closes the instance`, async (t) => {
    const { box, api } = await withDaemon(t);
    const { bridge, id } = await presentBridge(box);
    await bridge.child.kill(signal);
    assertFields(await api.instance(id), { status: 'closed' });
  });
}

// A killed harness usually takes the bridge's input with it, but a sibling may hold that open.
const HARNESSES = {
  'its input closes': `
    const options = { stdio: ['pipe', 'inherit', 'inherit'] };
    process.stdin.pipe(require('node:child_process').spawn('rollcall', ['mcp'], options).stdin);`,
  'its input stays open': `
    const options = { stdio: ['pipe', 'inherit', 'inherit'] };
    const { spawn } = require('node:child_process');
    const bridge = spawn('rollcall', ['mcp'], options);
    spawn('tail', ['-f', '/dev/null', '-s', '0.1', '--pid', bridge.pid], {
      stdio: ['ignore', 'ignore', 'ignore', bridge.stdin],
    });
    process.stdin.pipe(bridge.stdin);`,
};

for (const [how, script] of Object.entries(HARNESSES)) {
  test(`a killed harness goes stale, and the bridge exits when ${how}`, async (t) => {
    const { box, api } = await withDaemon(t);
    const harness = box.spawn(process.execPath, ['-e', script]);
    const bridge = new Bridge(harness);
    await bridge.initialize();
    const { instance_id: id } = await bridge.tool('heartbeat');

    await harness.kill(); // The bridge shares the harness's stdout, so this waits for it too.
    await eventually(async () => assert.notEqual((await api.instance(id)).status, 'active'));
    assertFields(await api.instance(id), { status: 'stale', stale_reason: 'process_gone' });
  });
}

test('a bridge restarted under a living harness continues the same instance', async (t) => {
  const { box, api } = await withDaemon(t);
  const first = await presentBridge(box);
  await first.bridge.child.kill();
  await presentBridge(box);
  assert.deepEqual(idsOf((await api.list()).instances), [first.id]);
});

test('the bridge starts the daemon, which outlives it', async (t) => {
  const box = new Sandbox(t);
  const { bridge, id } = await presentBridge(box);
  await bridge.end();
  assertFields(await connect(box).api.instance(id), { status: 'closed' });
});

test('the bridge rides through a restart, a crash and a stop', async (t) => {
  const { box } = await withDaemon(t);
  const { bridge, id } = await presentBridge(box);
  const assertContinues = async () =>
    assertFields(await bridge.tool('heartbeat'), { instance_id: id, status: 'active' });

  await cliText(box, ['restart']);
  await assertContinues();

  process.kill(box.daemonPids()[0], 'SIGKILL');
  await eventually(() => assert.deepEqual(box.daemonPids(), []));
  await assertContinues();

  await cliText(box, ['stop']);
  const refused = await bridge.tryTool('heartbeat');
  assert.equal(refused.isError, true);
  assert.match(refused.content[0].text, /rollcall start/);
  await cliText(box, ['start']);
  await assertContinues();
});
