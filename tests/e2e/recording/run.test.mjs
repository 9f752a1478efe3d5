// `rollcall run` gives any program presence, and otherwise stays out of its way.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { rollcall } from '../support/programs.mjs';

const onlyInstance = (api) =>
  eventually(async () => {
    const { instances } = await api.list();
    assert.equal(instances.length, 1);
    return instances[0];
  });

test('input, output, arguments and the exit code pass through', async (t) => {
  const { box, api } = await withDaemon(t);
  const script = 'cat; echo "$1"; exit 7';
  const args = ['run', '--project', 'thor', '--', 'sh', '-c', script, 'sh', '--json'];

  assertFields(await cli(box, args, { input: 'in ' }), { code: 7, stdout: 'in --json\n' });
  assertFields(await onlyInstance(api), { project: 'thor', status: 'closed' });
});

test('it heartbeats for as long as the program runs', async (t) => {
  const { box, api } = await withDaemon(t, ['--stale-after', '2s']);
  const run = box.spawn(rollcall, ['run', '--', 'cat']);
  assertFields(await onlyInstance(api), { project: 'odin', status: 'active', alive: true });

  await eventually(async () => {
    assert.ok((await api.events({ event_type: 'instance_heartbeat' })).length >= 2);
  });
  run.process.stdin.end();
  assertFields(await run.ended(), { code: 0 });
});

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
  test(`${signal} reaches the program`, async (t) => {
    const { box, api } = await withDaemon(t);
    const script = `process.on('${signal}', () => process.exit(42));
      process.stdin.resume();
      console.log('ready');`;
    const run = box.spawn(rollcall, ['run', '--', process.execPath, '-e', script]);
    await eventually(() => assert.equal(run.stdout, 'ready\n'));

    assertFields(await run.kill(signal), { code: 42 });
    assertFields(await onlyInstance(api), { status: 'closed' });
  });
}

test('a program that a signal ended looks so to the shell', async (t) => {
  const { box } = await withDaemon(t);
  const { stdout } = await box.run('sh', ['-c', `rollcall run -- sh -c 'kill $$'; echo $?`]);
  assert.equal(stdout, '143\n');
});

test('a missing program is named, and leaves no open instance', async (t) => {
  const { box, api } = await withDaemon(t);
  const { code, stderr } = await cli(box, ['run', '--', './no-such-program']);

  assert.ok(code > 0);
  assert.match(stderr, /no-such-program/);
  assertFields(await api.list(), { active_count: 0, stale_count: 0 });
});

test('the program runs even while the daemon is stopped', async (t) => {
  const { box } = await withDaemon(t);
  await cliText(box, ['stop']);
  assert.equal(await cliText(box, ['run', '--', 'echo', 'ran']), 'ran\n');
});
