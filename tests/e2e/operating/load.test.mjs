// Large inputs, long queues and a daemon that does not answer.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, payload } from '../support/hook-calls.mjs';
import { rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

test('a payload with a vast flat list is recorded', async (t) => {
  const { box, api } = await withDaemon(t);
  const input = `{"tool_response":[${'1,'.repeat(2e6)}1],${payload(box, 'PostToolUse', bash('make')).slice(1)}`;
  await cliText(box, ['hook', '--harness', 'claude'], { input });
  assert.equal((await dataOf(api, 'tool_finished'))[0].command, 'make');
});

test('the spool keeps its order and its limit without being listed each time', async (t) => {
  const box = new Sandbox(t);
  const spool = join(box.home, 'spool');
  mkdirSync(spool, { recursive: true, mode: 0o700 });
  writeFileSync(join(box.home, 'stopped'), '');
  for (let n = 0; n < 9997; n++) writeFileSync(join(spool, `0900000000000000${String(n).padStart(4, '0')}-x.json`), '');
  for (let n = 0; n < 5; n++) await hook(box, 'Stop');
  assert.deepEqual(readdirSync(spool).sort().slice(-4).map((name) => name.slice(0, 20)),
    ['09000000000000009997', '09000000000000009998', '09000000000000009999', 'overflow']);
});

test('a command says that the daemon is frozen, and goes on when it thaws', async (t) => {
  const { box, daemon } = await withDaemon(t);
  process.kill(daemon.child.pid, 'SIGSTOP');
  const ls = box.spawn(rollcall, ['ls']);
  await eventually(() => assert.match(ls.stderr, /does not answer/)).finally(() => process.kill(daemon.child.pid, 'SIGCONT'));
  assert.equal((await ls.ended()).code, 0);
});

test('--json escapes what would steer a terminal', async (t) => {
  const { box, api } = await withDaemon(t);
  await api.register({ tags: ['a\u009b\u202e'] });
  assert.ok((await cliText(box, ['ls', '--json'])).includes('a\\u009b\\u202e'));
});
