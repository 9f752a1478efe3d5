// What a guest cannot do to the host, or to another sandbox.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { startAgent, takeTurn, untilStale } from '../support/agents.mjs';
import { assertFields, assertRefused } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { Container, answerRow, noContainers } from '../support/container.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { assertFailed } from '../support/history.mjs';
import { bash } from '../support/hook-calls.mjs';
import { pause, withRepository } from '../support/repository.mjs';

const options = { skip: noContainers };
const COMMIT = 'git -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m';

test('every route but its reports and its own briefs is refused', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const container = new Container(box);
  const [own, host, other] = [await container.startAgent(), await startAgent(box), await new Container(box).startAgent()];
  const { paths } = (await api.get('/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) => Object.keys(methods).map((method) => [method.toUpperCase(), path]));
  assert.ok(routes.length > 30);
  const allowed = [];
  for (const [method, path] of [...routes, ['GET', '/'], ['POST', '/mcp'], ['GET', '/nothing']]) {
    if ((await container.ask('request', method, path.replace('{id}', own.id))).status !== 403) allowed.push(path);
  }
  assert.deepEqual(allowed.sort(), ['/v1/instances/{id}/brief', '/v1/reports']);
  const refusals = new Set();
  for (const hint of [host.id, other.id, 'odin', host.id.slice(-6), 'odin-PS-000000']) {
    const { status, text } = await container.ask('request', 'GET', `/v1/instances/${hint}/brief`);
    refusals.add(`${status} ${text}`);
  }
  assert.deepEqual([...refusals].map((text) => text.slice(0, 3)), ['403']);
});

test("no claim joins another's conversation, or tells of it", options, async (t) => {
  const { box, api } = await withDaemon(t);
  const [open, ended, other] = [await startAgent(box), await startAgent(box), await new Container(box).startAgent()];
  const victims = [open, ended, other];
  for (const victim of victims) await takeTurn(victim, 'A private task');
  await ended.hook('SessionEnd', { reason: 'prompt_input_exit' });
  await api.post(`/v1/instances/${open.id}/wake`, { message: 'A private message', request_id: 'taken' });
  const written = async () => (await api.events()).filter(({ instance_id, type }) => victims.some(({ id }) => id === instance_id) && !/seen|linked/.test(type));
  const before = await written();

  const container = new Container(box);
  for (const [index, { id, session }] of victims.entries()) {
    const { pid } = (await api.instance(id)).process;
    const claims = { resumes: id, parent_id: id, identity: 'lead', address: { type: 'pid', value: String(pid) }, process: { pid }, take_messages: true };
    const replies = [
      await container.report(session, { ...claims, request_id: index === 0 ? 'taken' : undefined }),
      await container.report(session, { kind: 'event', event_type: 'note', agent_id: 'helper' }),
      await container.report(session, { source: 'statusline', kind: 'heartbeat' }),
      await container.report(`new-${index}`, claims),
      await container.report(`claim-${index}`, { ...claims, kind: 'register' }),
      await container.report('', { ...claims, source: 'bridge', kind: 'join', instance_id: id }),
      await container.report(session, { kind: 'end' }),
    ];
    for (const { status, body, text } of replies) {
      assert.ok(status < 300, text);
      assert.doesNotMatch(text, new RegExp(`${id}|private|lead|address|others_need_you`));
      assert.doesNotMatch((await container.ask('request', 'GET', `/v1/instances/${body.instance_id}/brief`)).text, /private/);
    }
    assert.equal(replies[0].body.instance_id, replies[2].body.instance_id);
  }
  // Nor does its transcript, which may name any session.
  const forger = await container.startAgent();
  await forger.write(answerRow(open.session));
  await takeTurn(forger, 'Go');
  await eventually(async () => assert.ok((await api.instance(forger.id)).usage));
  assert.deepEqual(await written(), before);
  assert.match(await open.hook('UserPromptSubmit', { prompt: 'Still mine' }), /A private message/);
});

test('no transcript is read outside the sandbox, whatever links lead there', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const outside = join(box.folder('outside/projects/work'), 'chat.jsonl');
  writeFileSync(outside, `${JSON.stringify(answerRow('any', 'A private reply'))}\n`);
  const container = new Container(box);
  const folder = '/home/dev/.claude/projects/work';
  await container.sh(`mkdir -p ${folder}; cd ${folder}; ln -s ${outside} absolute.jsonl; ln -s ../../../../../..${outside} relative.jsonl
    ln -s /proc/1/root/..${outside} magic.jsonl; ln -s ${box.root}/outside /home/dev/account; mkfifo pipe.jsonl; truncate -s 1T vast.jsonl`);
  const paths = [outside, `/..${outside}`, '/home/dev/account/projects/work/chat.jsonl', ...['absolute', 'relative', 'magic', 'pipe', 'vast'].map((name) => `${folder}/${name}.jsonl`)];
  for (const transcript of paths) await (await container.startAgent({ transcript })).hook('UserPromptSubmit', { prompt: 'Go' });
  const honest = await container.startAgent();
  await honest.write(answerRow(honest.session));
  await takeTurn(honest, 'Go');
  for (const { harness } of (await api.list()).instances) await container.report(harness.session_id, { kind: 'event', event_type: 'turn_ended' });
  await eventually(async () => assert.ok((await api.instance(honest.id)).usage));
  await honest.write(answerRow(honest.session));
  await takeTurn(honest, 'Again');
  await eventually(async () => assert.equal((await cliJson(box, ['usage'])).total.total, 220));
  assert.doesNotMatch(JSON.stringify(await api.events()), /private/);
});

test('no repository is read that the sandbox cannot see, and one that hangs holds up nobody', options, async (t) => {
  const { box, api, agent, write, untilBlamed } = await withRepository(t);
  const [workspace, outside, masked] = [box.folder('shared'), box.folder('outside'), box.folder('shared/masked')];
  const onHost = async (script, cwd) => assert.equal((await box.run('sh', ['-ec', script], { cwd })).code, 0);
  for (const cwd of [outside, masked]) await onHost('git init -q', cwd);
  const container = new Container(box, { workspace, more: ['--tmpfs', '/work/masked'] });
  await container.sh(`ln -s ${outside} link; mkdir file dotgit inner covered honest hang
    echo gitdir: ${outside}/.git >file/.git; ln -s ${outside}/.git dotgit/.git; echo gitdir: ${masked}/.git >covered/.git
    for name in inner honest hang; do git init -q $name; done
    rm -r inner/.git/objects; ln -s ${outside}/.git/objects ${outside}/.git/logs inner/.git; mkfifo hang/.gitignore; touch hang/file`);

  let count = 0;
  async function runIn(cwd, action) {
    const common = { harness: { name: 'claude', session_id: `s${++count}`, cwd, transcript_path: '/t' }, git: { worktree: cwd }, process: { pid: await container.ask('pid') }, kind: 'event' };
    const event_data = { tool: 'Bash', command: 'make' };
    await container.report('', { ...common, event_type: 'tool_started', event_data });
    await pause().then(action).then(pause);
    await container.report('', { ...common, event_type: 'tool_finished', event_data });
  }
  const commitInSecret = () => Promise.all([outside, masked].map((cwd) => onHost(`touch private-${count}; ${COMMIT} private`, cwd)));
  for (const cwd of [outside, '/work', ...['link', 'file', 'dotgit', 'inner', 'covered', 'masked'].map((name) => `/work/${name}`)]) {
    if (cwd === '/work') await container.sh('mv hang/.gitignore hang/pipe');
    await runIn(cwd, commitInSecret);
  }
  await runIn('/work/honest', () => container.sh(`cd honest; ${COMMIT} Honest`));
  await eventually(async () => assert.match(JSON.stringify(await api.events()), /"subject":"Honest"/));
  assert.doesNotMatch(JSON.stringify(await api.events()), /private/);

  await runIn('/work/hang', () => container.sh('mv hang/pipe hang/.gitignore; touch hang/file'));
  await (await agent('On the host')).during(bash('make'), () => write('made'));
  await untilBlamed('made', [['On the host', 'shell', true]]);
  await cliText(box, ['stop']);
});

test('a guest that floods the daemon is refused, and others are not', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const [hoarder, writer, opener, quiet] = [1, 2, 3, 4].map(() => new Container(box));
  await hoarder.ask('hold', 200, `POST /v1/reports HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000\r\n\r\n${' '.repeat(1000)}`);
  const isRefused = ({ status, failure }) => status === 503 || failure === 'EPIPE' || failure === 'ECONNRESET';
  assert.ok(isRefused(await hoarder.report('more')));
  // A namespace within its own gives it no new share.
  const nested = await hoarder.ask('run', 'unshare', ['-rpf', 'rollcall', 'brief', 'odin'], '');
  assert.doesNotMatch(nested.stderr, /From a sandbox/);

  const refusedAfter = async (most, send) => {
    for (let count = 0; count < most; count++) if (isRefused(await send(count))) return count;
    assert.fail('it was never refused');
  };
  assert.ok((await refusedAfter(100, () => writer.report('one', { title: 'x'.repeat(1_000_000) }))) > 10);
  assert.equal(await refusedAfter(300, (count) => opener.report(`s${count}`)), 200);
  assert.ok((await quiet.startAgent()).id);
  assert.ok((await startAgent(box)).id);
  assert.equal((await api.get('/readyz')).status, 200);
});

test('nothing reopens a sandboxed agent outside, unless asked', options, async (t) => {
  const { box, api } = await withDaemon(t);
  const [bin, mark] = [box.folder('bin'), join(box.root, 'reopened')];
  writeFileSync(join(bin, 'claude'), `#!/bin/sh\necho "$@" >${mark}\n`, { mode: 0o755 });
  const env = { PATH: `${bin}:${box.env.PATH}`, TMUX_TMPDIR: box.folder('tmux') };
  const flags = ['--dangerously-skip-permissions', '--model', 'opus', '--permission-mode', 'bypassPermissions'];
  const container = new Container(box, { flags, more: ['--bind', box.cwd, box.cwd] });
  const agent = await container.startAgent({ cwd: box.cwd });
  const { id } = agent;
  await takeTurn(agent, 'Inside');
  assert.deepEqual((await api.instance(id)).launch.args, ['--model', 'opus']);
  await container.end();
  await untilStale(api, id);

  for (const more of [[], ['--exec'], ['--tmux'], ['--harness', 'codex']]) {
    const refused = await cli(box, ['resume', id, ...more], { env });
    assertFailed(refused, /only --unsandboxed reopens it outside\. Start its sandbox, and run this there: .*claude --resume/);
    assert.equal(refused.stdout, '');
  }
  const all = await cli(box, ['resume', '--all', '--tmux', '--json'], { env });
  assert.deepEqual(JSON.parse(all.stdout).instances, []);
  assertRefused(await api.post('/v1/resume', { instance_id_hint: id }), 'forbidden');
  const { resume_command, sandbox_command } = (await api.get(`/v1/instances/${id}/brief`)).body;
  assert.equal(resume_command, undefined);
  await box.run('sh', ['-c', sandbox_command], { env });
  assert.ok(!existsSync(mark));
  await box.run('sh', ['-c', sandbox_command], { env: { ...env, ROLLCALL_GUEST: '/run/rollcall' } });
  assert.ok(existsSync(mark));

  assert.match(await cliText(box, ['resume', id, '--unsandboxed']), new RegExp(`ROLLCALL_RESUME=${id} claude`));
  const outside = await startAgent(box, { session: agent.session, source: 'resume' });
  await takeTurn(outside, 'A private task');
  await outside.hook('SessionEnd', { reason: 'prompt_input_exit' });
  assertFields(await api.instance(outside.id), { instance_id: id, sandboxed: true });
  assert.notEqual((await new Container(box).startAgent({ session: agent.session, source: 'resume' })).id, id);
});
