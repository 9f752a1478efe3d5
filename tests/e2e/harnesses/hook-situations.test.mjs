// Everyday situations in which a roll of agents easily goes wrong.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { bash, dataOf, hook, onlyInstance, payload } from '../support/hook-calls.mjs';

/** A harness of its own, which runs the start hook and then waits to be killed. */
async function startAgent(box, fields) {
  const script = 'printf %s "$PAYLOAD" | rollcall hook --harness claude; echo started; read never';
  const env = { PAYLOAD: payload(box, 'SessionStart', { source: 'startup', ...fields }) };
  const agent = box.spawn('sh', ['-c', script], { env });
  await eventually(() => assert.match(agent.stdout, /started/));
  return agent;
}

test('the state says who is waiting for a person', async (t) => {
  const { box, api } = await withDaemon(t);
  for (const [event, state] of [
    ['SessionStart', 'idle'],
    ['UserPromptSubmit', 'working'],
    ['PreToolUse', 'working'],
    ['PermissionRequest', 'waiting'],
    ['PostToolUse', 'working'],
    ['Stop', 'idle'],
  ]) {
    await hook(box, event, { prompt: 'build', ...bash('make') });
    assertFields(await onlyInstance(api), { status: 'active', state });
  }
});

test('five agents in one folder are five instances', async (t) => {
  const { box, api } = await withDaemon(t);
  await Promise.all(range(1, 5).map((n) => startAgent(box, { session_id: `agent-${n}` })));
  await eventually(async () => assertFields(await api.list(), { total_count: 5, active_count: 5 }));
});

test('racing hooks of one conversation make one instance', async (t) => {
  const { box, api } = await withDaemon(t);
  await Promise.all(range(1, 10).map((n) => hook(box, 'PreToolUse', bash(`step ${n}`))));
  await eventually(async () => assert.equal((await dataOf(api, 'tool_started')).length, 10));
  await onlyInstance(api);
});

test('a conversation resumed seven times is one instance', async (t) => {
  const { box, api } = await withDaemon(t);
  let agent = await startAgent(box);
  for (const n of range(1, 7)) {
    if (n % 2 === 0) await hook(box, 'SessionEnd', { reason: 'other' });
    await agent.kill();
    agent = await startAgent(box, { source: 'resume' });
    assertFields(await onlyInstance(api), { status: 'active', process: { pid: agent.pid } });
  }
});

test('an idle agent cannot be resumed until it dies, which needs no end hook', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  const hint = { instance_id_hint: (await onlyInstance(api)).instance_id };
  assert.equal((await api.post('/v1/resume', hint)).body.code, 'instance_alive');
  await agent.kill();
  await eventually(async () => {
    assertFields(await onlyInstance(api), { status: 'stale', stale_reason: 'process_gone' });
  });
  assert.equal((await api.post('/v1/resume', hint)).status, 200);
});

test('an agent that moves keeps its project, and resumes where it started', async (t) => {
  const { box, api } = await withDaemon(t);
  const worktree = join(box.root, 'elsewhere');
  const script = `git init -qb main && git remote add origin https://dev:pw@example.com/odin.git &&
    git -c user.name=dev -c user.email=dev@example.com commit -qm first --allow-empty &&
    git worktree add -q "$0" && git rev-parse HEAD`;
  const commit = (await box.run('sh', ['-c', script, worktree])).stdout.trim();
  await hook(box, 'SessionStart', { source: 'startup' });
  const { git, instance_id: id } = await onlyInstance(api);
  const remote = 'https://example.com/odin.git';
  assertFields(git, { repo: box.cwd, branch: 'main', commit, remote });
  for (const cwd of [box.folder('odin/src'), box.folder('elsewhere/src')]) {
    const tool_input = { file_path: join(cwd, 'a.c') };
    await hook(box, 'PostToolUse', { cwd, tool_name: 'Edit', tool_input });
  }
  assertFields(await onlyInstance(api), { project: 'odin' });
  const paths = (await dataOf(api, 'tool_finished')).map((data) => data.files[0].path);
  assert.deepEqual(paths, ['src/a.c', 'src/a.c']);
  const { resume_command } = (await api.get(`/v1/instances/${id}/brief`)).body;
  assert.ok(resume_command.startsWith(`cd ${box.cwd} && `), resume_command);
});

test('a submodule in a hidden folder, and an origin with two URLs, are as git has them', async (t) => {
  const { box, api } = await withDaemon(t);
  const script = `git init -q ../skills && git init -q &&
    git -C ../skills -c user.name=dev -c user.email=dev@example.com commit -qm first --allow-empty &&
    git -c protocol.file.allow=always submodule -q add "$PWD/../skills" .claude && cd .claude &&
    git remote set-url origin https://example.com/first.git &&
    git remote set-url --add origin https://example.com/second.git && git worktree add -q ../../linked`;
  assert.equal((await box.run('sh', ['-c', script])).code, 0);
  const repo = join(box.cwd, '.claude');
  for (const cwd of [repo, join(box.root, 'linked')]) await startAgent(box, { session_id: cwd, cwd });
  const { instances } = await api.list();
  const expected = ['.claude', repo, 'https://example.com/first.git'];
  assert.deepEqual(instances.map(({ project, git }) => [project, git.repo, git.remote]), [expected, expected]);
});

test('a project is named as its folder is', async (t) => {
  const { box, api } = await withDaemon(t);
  const names = ['00_project', 'my project', 'next.js', '計画'];
  for (const name of names) await startAgent(box, { session_id: name, cwd: box.folder(name) });
  assert.deepEqual((await api.list()).instances.map(({ project }) => project).sort(), names);
});

test('agents that come and go leave no descriptors behind', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const descriptors = () => readdirSync(`/proc/${daemon.child.pid}/fd`).length;
  const visit = async (n) => {
    await hook(box, 'SessionStart', { session_id: `agent-${n}` });
    await hook(box, 'SessionEnd', { session_id: `agent-${n}` });
  };
  await visit(0);
  const before = descriptors();
  for (const n of range(1, 20)) await visit(n);
  await eventually(() => assert.ok(descriptors() <= before, `${descriptors()} > ${before}`));
});
