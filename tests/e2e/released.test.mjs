// What was written against a release, or stored by one, still works. The samples are in released/.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { Exchange, assertKept, findLoss } from './released/exchange.mjs';
import { addFixedTranscript } from './released/fixed-transcript.mjs';
import { parseLines } from './support/api.mjs';
import { assertFields } from './support/checks.mjs';
import { cliJson, cliText } from './support/cli.mjs';
import { startDaemon, withDaemon } from './support/daemon.mjs';
import { eventually } from './support/eventually.mjs';
import { rollcalld } from './support/programs.mjs';
import { Sandbox } from './support/sandbox.mjs';
import { filesHolding } from './support/traces.mjs';

const released = (name) => fileURLToPath(new URL(`released/${name}`, import.meta.url));
// The sample grows old, and the tests must not.
const AGELESS = ['--host-name', 'example', '--accept-clock', '--archive-after', '36500d'];

async function unpack(t, format) {
  const box = new Sandbox(t);
  const folder = box.folder('sample');
  const args = ['-xzf', released(`format-${format}.tar.gz`), '--no-same-owner', '-C', folder];
  assert.equal((await box.run('tar', args)).code, 0);
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  return { box, folder, read, facts: JSON.parse(read('facts.json')) };
}

async function openHome(t, format, flags = []) {
  const sample = await unpack(t, format);
  mkdirSync(sample.box.home, { recursive: true, mode: 0o700 });
  cpSync(join(sample.folder, 'home'), sample.box.home, { recursive: true });
  return { ...sample, api: (await startDaemon(sample.box, [...AGELESS, ...flags])).api };
}

async function assertSameAnswers(recording, { box, daemon }) {
  const exchange = new Exchange(box, daemon);
  for (const { step, reply } of parseLines(readFileSync(released(recording), 'utf8'))) {
    assertKept(reply, await exchange.take(step), JSON.stringify(step));
  }
}

test('the recorded v1 exchange gets the same answers', async (t) => {
  await assertSameAnswers('api-v1.jsonl', await withDaemon(t, ['--host-name', 'example']));
});

test('what the second release added gets the same answers', async (t) => {
  const running = await withDaemon(t, AGELESS);
  addFixedTranscript(running.box);
  await assertSameAnswers('api-2.jsonl', running);
});

test('the comparison allows additions and notices losses', () => {
  const then = { a: 1, tools: [{ name: 'x' }], events: [1] };
  assert.equal(findLoss(then, { ...then, b: 2, tools: [{ name: 'y' }, { name: 'x' }] }), undefined);
  for (const change of [{ a: 2 }, { a: undefined }, { tools: [{ name: 'y' }] }, { events: [1, 2] }]) {
    assert.ok(findLoss(then, { ...then, ...change }), JSON.stringify(change));
  }
});

for (const [format, flags] of [[1, []], [1, ['--rebuild']], [2, []], [2, ['--rebuild']]]) {
  test(`a format ${format} home opens whole ${flags}`.trim(), async (t) => {
    const { box, folder, read, facts, api } = await openHome(t, format, flags);

    const lines = read('events.ndjson');
    const stored = parseLines(lines);
    const before = stored.length + 1;
    assert.equal((await api.get('/v1/events', { before })).text, lines);
    assert.deepEqual(
      await api.events({ instance_id: facts.thor, before }),
      stored.filter((event) => event.instance_id === facts.thor),
    );
    assertKept(facts.list, await api.list({ as_of: facts.time }), 'the list');
    assert.equal((await api.get('/v1/log/key')).text.trim(), facts.key);
    await cliText(box, ['verify', '--head', join(folder, 'head')]);
    assert.equal((await api.get('/v1/events', { host: 'other' })).text, read('other.ndjson'));

    const retry = await api.post(`/v1/instances/${facts.thor}/events`, facts.retried);
    assert.equal(retry.body.seq, facts.seq);
    if (format === 2) return;
    assert.equal((await api.heartbeat(facts.thor)).messages[0].message, 'Rebase');
    await eventually(async () => assert.equal((await api.events({ contains: 'make spooled' })).length, 1));
  });
}

for (const format of [1, 2]) {
  test(`a format ${format} export verifies, and its backup restores`, async (t) => {
    const { box, folder, read, facts } = await unpack(t, format);
    await cliText(box, ['verify', join(folder, 'export'), '--key', facts.key]);

    const restored = await box.run(rollcalld, ['restore', join(folder, 'backup')]);
    assert.equal(restored.code, 0, restored.stderr);
    const { api } = await startDaemon(box, AGELESS);
    const size = Number(read('backup/backup-head').split('\n')[1]);
    assert.deepEqual(await api.events({ limit: size }), parseLines(read('events.ndjson')).slice(0, size));
  });
}

test('a format 2 export of one project verifies', async (t) => {
  const { box, folder, facts } = await unpack(t, 2);
  const verdict = await cliJson(box, ['verify', join(folder, 'export-of-thor'), '--key', facts.key]);
  assertFields(verdict, { project: 'thor', erased: 2 });
});

test('a format 1 home can be erased from, and still extends its head', async (t) => {
  const { box, folder, api, facts } = await openHome(t, 1);
  assert.notDeepEqual(filesHolding(box.home, 'Grüße'), []);
  const before = (await api.list({ as_of: facts.time })).instances.map(({ state }) => state);
  const { erased } = await cliJson(box, ['erase', '--until', facts.time, '--yes']);
  assert.deepEqual(filesHolding(box.home, 'Grüße'), []);
  assertFields(await cliJson(box, ['verify', '--head', join(folder, 'head')]), { erased });
  assert.deepEqual((await api.list({ as_of: facts.time })).instances.map(({ state }) => state), before);
});
