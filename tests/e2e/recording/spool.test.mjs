// Hooks lose nothing while the daemon is away.
import assert from 'node:assert/strict';
import { linkSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { TIMESTAMP } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';

const CAPACITY = 10_000;
const steps = (count) => range(1, count).map((n) => `step ${n}`);
const spooled = (box) => readdirSync(join(box.home, 'spool')).sort();
const drained = (box) => eventually(() => assert.deepEqual(spooled(box), []));
const commandsIn = async (api) => (await dataOf(api, 'tool_started')).map((data) => data.command);

async function runAll(box, commands) {
  for (const command of commands) await hook(box, 'PreToolUse', bash(command));
}

async function withStoppedDaemon(t) {
  const { box } = await withDaemon(t);
  await cliText(box, ['stop']);
  return box;
}

describe('the spool', { concurrency: true }, () => {
  test('200 hooks with the daemon stopped arrive once, in order', async (t) => {
    const box = await withStoppedDaemon(t);
    await runAll(box, steps(200));
    assert.equal(spooled(box).length, 200);
    const { api } = await startDaemon(box);
    await runAll(box, ['afterwards']);
    await drained(box);
    assert.deepEqual(await commandsIn(api), [...steps(200), 'afterwards']);
    assert.match((await dataOf(api, 'tool_started'))[0].occurred_at, TIMESTAMP);
    await onlyInstance(api);
  });

  test('200 hooks with the daemon frozen arrive once, in order', async (t) => {
    const { box, daemon, api } = await withDaemon(t);
    const thaw = () => daemon.child.process.kill('SIGCONT');
    box.defer(thaw);
    daemon.child.process.kill('SIGSTOP');
    await runAll(box, steps(200));
    thaw();
    await drained(box);
    assert.deepEqual(await commandsIn(api), steps(200));
    await onlyInstance(api);
  });

  test('what a full spool turns away is counted in a log_gap', async (t) => {
    const box = await withStoppedDaemon(t);
    await runAll(box, ['kept']);
    const first = join(box.home, 'spool', spooled(box)[0]);
    const fillers = range(2, CAPACITY).map((n) => `${first}.${n}.json`);
    for (const filler of fillers) linkSync(first, filler);
    await runAll(box, steps(3));
    for (const filler of fillers) rmSync(filler);
    const { api } = await startDaemon(box);
    await drained(box);
    assert.deepEqual(await commandsIn(api), ['kept']);
    assert.deepEqual(await dataOf(api, 'log_gap'), [{ reason: 'spool_overflow', lost_events: 3 }]);
  });

  test('a damaged file is set aside, and holds up no other', async (t) => {
    const box = await withStoppedDaemon(t);
    await runAll(box, steps(2));
    const [first] = spooled(box);
    writeFileSync(join(box.home, 'spool', first), '{"report":');
    const { api } = await startDaemon(box);
    await eventually(() => assert.deepEqual(spooled(box), [`${first}.unusable`]));
    assert.deepEqual(await commandsIn(api), ['step 2']);
    assert.deepEqual(await dataOf(api, 'log_gap'), [{ reason: 'spool_unusable', lost_events: 1 }]);
  });

  test('only the newest 100 files that were set aside are kept', async (t) => {
    const box = await withStoppedDaemon(t);
    await runAll(box, ['kept']);
    const names = range(101, 230).map((n) => `${n}.json`);
    for (const name of names) writeFileSync(join(box.home, 'spool', name), '{"report":');
    const { api } = await startDaemon(box);
    const newest = names.slice(-100).map((name) => `${name}.unusable`);
    await eventually(() => assert.deepEqual(spooled(box).sort(), newest));
    assert.equal((await dataOf(api, 'log_gap')).length, names.length);
  });
});
