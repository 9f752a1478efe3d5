// resume_instance, over HTTP and through the bridge.
import assert from 'node:assert/strict';
import test from 'node:test';
import { checkpoint, codesOf, crash, startAgent, untilStale } from '../support/agents.mjs';
import { startBridge, toolReply } from '../support/bridge.mjs';
import { assertAppendsNothing, assertFields, assertRefused, idsOf } from '../support/checks.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';

const resume = (api, hint, more) => api.post('/v1/resume', { instance_id_hint: hint, ...more });
const resumptions = (api) => api.events({ event_type: 'instance_resumed' });

async function closedInstance(api, fields) {
  return (await api.close((await api.register(fields)).instance_id)).instance_id;
}

/** A bridge and its own instance's id. */
async function bridgeWithInstance(box) {
  const bridge = startBridge(box);
  await bridge.initialize();
  return { bridge, own: (await bridge.tool('heartbeat')).instance_id };
}

test('a hint is an id, a prefix, a hash, an epic or a project', async (t) => {
  const { api } = await withDaemon(t);
  await closedInstance(api);
  const { instance_id: id } = await api.register({ project: 'Thor Web' });
  await api.heartbeat(id, { current_epic: 'Login' });
  for (const hint of [id, id.toUpperCase(), 'thor-w', id.slice(-6), 'login', 'thor web']) {
    await api.close(id);
    const { body, text } = await resume(api, hint);
    assert.equal(body.instance?.instance_id, id, `${hint}: ${text}`);
    assertFields(body.instance, { status: 'active', closed_at: undefined, current_epic: 'Login' });
    assertFields((await resumptions(api)).at(-1), { seq: body.seq, instance_id: id });
  }
  assertRefused(await resume(api, 'nobody'), 'not_found');
});

test('no hint means the newest stale instance, and stale ones come before closed', async (t) => {
  const { box, api } = await withDaemon(t);
  await closedInstance(api);
  assertRefused(await resume(api), 'not_found');
  const [older, newer] = [await startAgent(box), await startAgent(box)];
  await crash(api, newer, older);

  const both = await resume(api, 'odin');
  assertRefused(both, 'ambiguous');
  assert.deepEqual(idsOf(both.body.matches).sort(), [older.id, newer.id].sort());

  const { body } = await resume(api);
  assertFields(body.instance, { instance_id: newer.id, status: 'active', alive: undefined });
  assert.deepEqual(codesOf(body), ['stale']);
  assertFields((await resume(api, 'odin')).body.instance, { instance_id: older.id });
});

test('the dead are found at once after a restart, before any sweep', async (t) => {
  const { box, daemon } = await withDaemon(t);
  await closedInstance(daemon.api);
  const { id, child } = await startAgent(box);
  await daemon.stop();
  await child.kill();

  const { api } = await startDaemon(box);
  const replies = [undefined, 'odin'].map((hint) => resume(api, hint, { dry_run: true }));
  for (const { body } of await Promise.all(replies)) {
    assertFields(body.instance, { instance_id: id });
  }
});

test('an active instance is refused, and so is a silent one whose process lives', async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '1s']);
  const { instance_id } = await api.register();
  assertRefused(await resume(api, instance_id), 'instance_alive');

  const agent = await startAgent(box);
  await untilStale(api, agent.id);
  assertRefused(await resume(api, agent.id), 'instance_alive', `pid ${agent.child.pid}`);
  assert.deepEqual(await resumptions(api), []);
});

test('of racing resumers one wins, and its retry appends nothing', async (t) => {
  const { api } = await withDaemon(t);
  const id = await closedInstance(api);
  const attempt = (n) => resume(api, id, { request_id: `resumer-${n}` });
  const replies = await Promise.all(range(0, 7).map(attempt));
  const winner = replies.findIndex(({ status }) => status === 200);
  for (const lost of replies.filter((_, n) => n !== winner)) assertRefused(lost, 'instance_alive');
  assert.equal((await resumptions(api)).length, 1);

  await assertAppendsNothing(api, async () => {
    assertFields((await attempt(winner)).body, { seq: replies[winner].body.seq });
  });
});

test('an archived instance comes back by its full id, once, with what it had', async (t) => {
  const { box, daemon } = await withDaemon(t, ['--stale-after', '500ms', '--archive-after', '1s']);
  const { instance_id, created_at } = await daemon.api.register({ tags: ['api'] });
  await daemon.api.heartbeat(instance_id, { current_epic: '003', context_percent: 42 });
  await checkpoint(daemon.api, instance_id, { summary: 'Half done' });
  await eventually(async () => assertFields(await daemon.api.list(), { total_count: 0 }));
  await daemon.stop();

  const second = await startDaemon(box);
  assertRefused(await resume(second.api, 'odin'), 'not_found');
  const replies = await Promise.all(range(1, 4).map(() => resume(second.api, instance_id)));
  assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 409, 409, 409]);
  assert.match(replies.find(({ status }) => status === 200).body.brief, /Half done/);
  await second.stop();

  const { api } = await startDaemon(box, ['--rebuild']);
  const kept = { created_at, tags: ['api'], current_epic: '003', context_percent: 42 };
  assertFields((await api.list()).instances[0], { instance_id, archived: undefined, ...kept });
});

test('through the bridge the caller becomes the instance, and its own is replaced', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await checkpoint(api, agent.id, { summary: 'Half done' });
  await crash(api, agent);
  const { bridge, own } = await bridgeWithInstance(box);

  const { instance, brief } = await bridge.tool('resume_instance');
  assertFields(instance, { instance_id: agent.id, status: 'active', alive: true });
  assert.match(brief, /Half done/);
  assertFields(await api.instance(own), { status: 'closed', close_reason: 'replaced' });
  assertFields(await bridge.tool('heartbeat'), { instance_id: agent.id });

  await bridge.end();
  assertFields(await api.list(), { total_count: 2, closed_count: 2 });
});

test('a refusal through the bridge leaves the caller as it was', async (t) => {
  const { box, api } = await withDaemon(t);
  const { id: living } = await startAgent(box);
  for (const _ of range(1, 2)) await closedInstance(api, { project: 'thor' });
  const { bridge, own } = await bridgeWithInstance(box);

  for (const [hint, code] of [[living, 'instance_alive'], ['thor', 'ambiguous']]) {
    const result = await bridge.tryTool('resume_instance', { instance_id_hint: hint });
    assert.ok(result.isError, hint);
    assertFields(JSON.parse(result.content[0].text), { code });
  }
  assertFields(await bridge.tool('heartbeat'), { instance_id: own, status: 'active' });
});

test('of two Codex conversations that race, one gets the instance', async (t) => {
  const { box, api } = await withDaemon(t);
  const id = await closedInstance(api);
  const racers = ['one', 'two'].map((threadId) => [startBridge(box), { threadId }]);
  for (const [bridge] of racers) await bridge.initialize('codex-mcp-client');

  const args = { instance_id_hint: id };
  const results = await Promise.all(
    racers.map(([bridge, meta]) => bridge.tryTool('resume_instance', args, meta)),
  );
  assert.equal(results.filter(({ isError }) => !isError).length, 1, JSON.stringify(results));
  for (const [n, [bridge, meta]] of racers.entries()) {
    const { instance_id } = toolReply(await bridge.tryTool('heartbeat', {}, meta));
    assert.equal(instance_id === id, !results[n].isError);
  }
});
