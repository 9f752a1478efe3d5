// Agents in containers are on the host's roll, as if they ran there.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import test from 'node:test';
import { untilStale } from '../support/agents.mjs';
import { TOOL_PREFIX, initializeParams } from '../support/bridge.mjs';
import { assertFields, typesOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { Container, answerRow, noContainers } from '../support/container.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed } from '../support/history.mjs';
import { bash, dataOf, onlyInstance } from '../support/hook-calls.mjs';
import { pause, withRepository } from '../support/repository.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const options = { skip: noContainers };
const asRoot = { skip: noContainers || (process.getuid() !== 0 && 'NOT CHECKED: only root can enter a sandbox, or be another user in it') };
const untilFields = (api, id, fields) => eventually(async () => assertFields(await api.instance(id), fields));

test("a guest has true states, a cost, blame under the host's paths, and an end", options, async (t) => {
  const { box, api, git, untilBlamed } = await withRepository(t);
  assert.deepEqual(['guest', 'guest/socket'].map((name) => statSync(join(box.home, name)).mode & 0o777), [0o755, 0o666]);
  const container = new Container(box);
  const { id, session, hook, write } = await container.startAgent();
  const instance = await api.instance(id);
  assertFields(instance, { sandboxed: true, alive: true, project: 'odin', user: { name: userInfo().username, uid: process.getuid() } });
  assert.deepEqual([instance.harness.cwd, instance.git.worktree], [box.cwd, box.cwd]);

  await hook('UserPromptSubmit', { prompt: 'Inside' });
  for (const file_path of ['/work/edited', '/tmp/scratch']) {
    for (const event of ['PreToolUse', 'PostToolUse']) await hook(event, { tool_name: 'Write', tool_input: { file_path } });
  }
  assert.deepEqual((await dataOf(api, 'tool_started')).map(({ files }) => files[0].path), ['edited', '/[sandbox]/tmp/scratch']);
  const command = 'echo x >made; git add made; git -c user.name=t -c user.email=t@example.org commit -qm Made; until test -e go; do sleep 0.1; done';
  for (const event of ['PreToolUse', 'PermissionRequest']) await hook(event, bash(command));
  await untilFields(api, id, { state: 'waiting' });
  const running = pause().then(() => container.sh(command));
  await untilFields(api, id, { state: 'working' });
  await box.run('touch', ['go']);
  await running;
  await hook('PostToolUse', bash(command));
  await write(answerRow(session));
  await hook('Stop', {});
  await untilBlamed('edited', [['Inside', 'tool', true]]);
  await untilBlamed('made', [['Inside', 'commit', true], ['Inside', 'shell', true]]);
  assert.equal((await cliJson(box, ['blame', await git(['rev-parse', 'HEAD'])])).changes[0].instance_id, id);
  assert.match(await cliText(box, ['audit']), /ran claude in odin, with 3 calls, in a sandbox/);

  await container.end();
  await untilFields(api, id, { status: 'stale', alive: false });
  assert.match(await cliText(box, ['ls']), /how to bring back those that ran in a sandbox/);
  await eventually(async () => assert.equal((await api.instance(id)).usage.total, 110));
});

test('a guest is given its messages and its brief, and goes on after its container restarts', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const first = new Container(box);
  const { id, session, hook } = await first.startAgent();
  await api.post(`/v1/instances/${id}/wake`, { message: 'Look at the tests' });
  assert.match(await hook('UserPromptSubmit', { prompt: 'Mend the index' }), /Look at the tests/);
  assert.match(await hook('SessionStart', { source: 'compact' }), /# Brief of[^]*Mend the index/);
  await first.end();

  const again = await new Container(box).startAgent({ session, source: 'resume' });
  assert.equal(again.id, id);
  assert.match(again.told, /# Brief of/);
  assertFields(await onlyInstance(api), { status: 'active', alive: true, sandboxed: true });
});

test('reports wait in the sandbox while the daemon is away, and come by themselves', options, async (t) => {
  const { box } = await withDaemon(t);
  const container = new Container(box);
  const { id, hook } = await container.startAgent();
  await cliText(box, ['stop']);
  await hook('UserPromptSubmit', { prompt: 'While away' });
  await hook('Stop', {});
  const late = await container.startAgent();
  for (const command of ['ls', 'start']) assertFailed(await container.cli([command, '--home', '/tmp/home']), /host/);
  assertFailed(await container.ask('run', 'rollcalld', [], ''), /ROLLCALL_GUEST is set/);
  assert.match((await container.cli(['doctor'])).stdout, /does not answer[^]*wait in this sandbox: 3/);
  assert.equal(await container.sh('cat /proc/*/comm | grep -c rollcalld || true'), '0');

  const { api } = await startDaemon(box);
  await eventually(async () => assert.equal((await api.list()).instances.find(({ harness }) => harness.session_id === late.session).alive, true));
  assert.deepEqual(typesOf(await api.events({ instance_id: id })).filter((type) => !type.startsWith('instance_')), ['prompt_submitted', 'turn_ended']);
  await eventually(async () => assert.equal(await container.sh('cat /proc/*/comm | grep -c rollcall || true'), '0'));
});

test("the host's privacy settings hold, under the names that folders have inside", options, async (t) => {
  const box = new Sandbox(t);
  const [secret, client] = [box.folder('odin/secret'), box.folder('client')];
  box.writeConfig(`exclude = ["${secret}", "${client}"]\nrecord_replies = false\n`);
  const { api } = await startDaemon(box);
  const container = new Container(box, { more: ['--bind', client, '/mnt'] });
  for (const cwd of ['/mnt', '/work/secret']) assert.equal((await container.startAgent({ cwd })).id, undefined);
  const { id, session, hook, write } = await container.startAgent();
  await hook('UserPromptSubmit', { prompt: 'Go' });
  await hook('PreToolUse', bash('cat /mnt/hidden'));
  await hook('PreToolUse', { tool_name: 'Read', tool_input: { file_path: '/work/secret/hidden' } });
  await hook('PreToolUse', { tool_name: 'mcp__files__read', tool_input: { path: '/mnt/hidden' } });
  await write(answerRow(session, 'A hidden reply'));
  await hook('Stop', { last_assistant_message: 'A hidden reply' });
  await eventually(async () => assert.ok((await api.instance(id)).usage));
  assert.equal((await dataOf(api, 'tool_started')).length, 3);
  assert.doesNotMatch(JSON.stringify(await api.events()), /hidden|secret/);
});

test('`setup` inside is enough, even for a bridge that is started without the variable', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const container = new Container(box);
  assert.equal((await container.cli(['setup', 'claude'])).code, 0);
  const { command, args } = JSON.parse(await container.sh('cat ~/.claude.json')).mcpServers.rollcall;
  const messages = [{ id: 1, method: 'initialize', params: initializeParams() }, { method: 'notifications/initialized' }, { id: 2, method: 'tools/list' }];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
  const replies = await container.sh(`(cat; sleep 3) | env -u ROLLCALL_GUEST ${command} ${args.join(' ')}`, input);
  assert.ok(replies.includes('"tools":[]') && !replies.includes(TOOL_PREFIX), replies);
  assertFields(await onlyInstance(api), { sandboxed: true });
  const { code, stdout } = await container.cli(['doctor']);
  assert.equal(code, 0, stdout);
});

test('a wrong mount is named by `setup` and by `doctor`', options, async (t) => {
  const { box } = await withDaemon(t);
  const container = new Container(box, { more: ['--ro-bind', box.home, '/run/whole'] });
  for (const [ROLLCALL_GUEST, fault] of [['/run/whole', /can read and change the whole log/], ['/run/none', /does not exist/]]) {
    assert.match((await container.cli(['setup', 'claude'], '', { ROLLCALL_GUEST })).stderr, fault);
    assertFailed(await container.cli(['doctor'], '', { ROLLCALL_GUEST }), fault);
  }
});

test('with another user inside, hooks arrive under that user, and no file is read', asRoot, async (t) => {
  const { box, api } = await withDaemon(t);
  const container = new Container(box, { more: ['--cap-add', 'ALL', 'setpriv', '--reuid=61001', '--regid=61001', '--clear-groups'] });
  const { id, session, hook, write } = await container.startAgent();
  await write(answerRow(session));
  await hook('UserPromptSubmit', { prompt: 'As another' });
  const instance = await api.instance(id);
  assertFields(instance, { user: { uid: 61001 }, state: 'working', alive: true, usage: undefined });
  assert.equal(instance.harness.cwd, box.cwd);
  await container.end();
  await untilStale(api, id);
});

test('a process that is put into a running container belongs to it', asRoot, async (t) => {
  const { box, api } = await withDaemon(t);
  const container = new Container(box);
  const { id } = await container.startAgent();
  const enter = ['--target', String((await api.instance(id)).process.pid), '--pid', '--mount', '--root', '/opt/rollcall/bin/rollcall'];
  const { stdout, stderr } = await box.run('nsenter', [...enter, 'brief', id], { env: { ROLLCALL_GUEST: '/run/rollcall' } });
  assert.match(stdout, /# Brief of/, stderr);
});

test('a sandbox that has the whole home starts no daemon on it, and its agents are marked', options, async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['start']);
  const container = new Container(box, { isGuest: false, more: ['--bind', box.home, '/run/home', '--setenv', 'ROLLCALL_HOME', '/run/home'] });
  const { id } = await container.startAgent();
  assertFields((await cliJson(box, ['show', id])).instance, { sandboxed: true, alive: true });
  process.kill(Number(readFileSync(join(box.home, 'lock'), 'utf8')), 'SIGKILL');
  await eventually(() => assert.deepEqual(box.daemonPids(), []));
  await container.startAgent();
  assertFailed(await container.cli(['ls']), /belongs outside this sandbox/);

  const { instances } = await cliJson(box, ['ls']);
  assert.deepEqual(instances.map(({ sandboxed }) => sandboxed), [true, true]);
  await container.end();
  await eventually(async () => assertFailed(await cli(box, ['resume', id]), /ran in a sandbox/));
});

test('a container with a home of its own starts its daemon again after a restart', options, async (t) => {
  const box = new Sandbox(t);
  const home = box.folder('volume');
  for (const count of [1, 2]) {
    const container = new Container(box, { isGuest: false, home });
    await container.startAgent();
    const { instances } = JSON.parse((await container.cli(['ls', '--all', '--json'])).stdout);
    assert.deepEqual(instances.map(({ sandboxed }) => sandboxed), Array(count).fill(undefined));
    await container.end();
  }
});
