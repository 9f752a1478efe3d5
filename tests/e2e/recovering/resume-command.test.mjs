// `rollcall resume`, with real tmux and stand-ins for the harnesses' programs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { crash, startAgent } from '../support/agents.mjs';
import { assertAppendsNothing, assertFields, idsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { apart, assertFailed } from '../support/history.mjs';

/** Notes how it was started, and what the roll said at that moment. In tmux it stays. */
const standIn = (folder) => `#!/bin/sh
printf '%s\\0' "\${0##*/}" "$PWD" "$ROLLCALL_RESUME" "$(rollcall ls --json)" "$@" >"${folder}/.$$"
mv "${folder}/.$$" "${folder}/$$"
[ -z "$TMUX" ] || read -r _
while [ -e "$HOLD" ]; do sleep 0.05; done
exit 7
`;

/** A daemon, the stand-ins on PATH, and a socket folder for a tmux server of the test's own. */
async function withStandIns(t) {
  const { box, daemon, api } = await withDaemon(t);
  const [bin, notes] = [box.folder('bin'), box.folder('launches')];
  for (const name of ['claude', 'codex', 'gemini', 'cursor-agent']) {
    writeFileSync(join(bin, name), standIn(notes), { mode: 0o755 });
  }
  Object.assign(box.env, { PATH: `${bin}:${box.env.PATH}`, TMUX_TMPDIR: box.folder('tmux') });
  const tmux = (...args) => spawnSync('tmux', args, { env: box.env, encoding: 'utf8' });
  box.defer(() => tmux('kill-server'));

  function takeLaunches(count) {
    return eventually(() => {
      const names = readdirSync(notes).filter((name) => !name.startsWith('.'));
      assert.equal(names.length, count);
      return names.map((name) => takeLaunch(join(notes, name)));
    });
  }
  return { box, daemon, api, tmux, takeLaunches };
}

function takeLaunch(path) {
  const [program, cwd, resumes, roll, ...args] = readFileSync(path, 'utf8').split('\0');
  rmSync(path);
  const active = JSON.parse(roll).instances.filter(({ status }) => status === 'active');
  return { program, cwd, resumes, args: args.slice(0, -1), active: idsOf(active) };
}

async function crashedAgent(box, api, options) {
  const agent = await startAgent(box, options);
  await crash(api, agent);
  return agent;
}

async function chosenBy(box, ...flags) {
  const { instances } = await cliJson(box, ['resume', ...flags]);
  return idsOf(instances.map(({ instance }) => instance)).sort();
}

test('printing claims nothing, and --exec claims first and runs the harness', async (t) => {
  const { box, api, takeLaunches } = await withStandIns(t);
  const { id, cwd, session } = await crashedAgent(box, api);
  await assertAppendsNothing(api, async () => {
    const stdout = `cd ${cwd} && claude --resume ${session}\n`;
    assertFields(await cli(box, ['resume']), { stdout, stderr: '' });
  });

  const options = { cwd: box.root, env: { HOLD: box.folder('hold') } };
  const racing = [1, 2].map(() => cli(box, ['resume', id, '--exec'], options));
  assertFailed(await Promise.race(racing), /still running/);
  rmSync(options.env.HOLD, { recursive: true });
  const [, winner] = (await Promise.all(racing)).sort((a, b) => a.code - b.code);
  assert.equal(winner.code, 7);
  const [launch] = await takeLaunches(1);
  assertFields(launch, { program: 'claude', cwd, args: ['--resume', session], active: [id] });

  assertFields(await startAgent(box, { session, source: 'resume' }), { id });
  assertFields(await api.instance(id), { status: 'active', alive: true });
});

test('a harness that is not installed claims nothing', async (t) => {
  const { box, api } = await withDaemon(t);
  const { id } = await crashedAgent(box, api);
  await assertAppendsNothing(api, async () => {
    const options = { env: { PATH: box.folder('empty') } };
    assertFailed(await cli(box, ['resume', id, '--exec'], options), /claude is not on PATH/);
  });
});

test('without a transcript it starts afresh, under the same id, with the brief', async (t) => {
  const { box, api, takeLaunches } = await withStandIns(t);
  const { id, transcript } = await crashedAgent(box, api);
  rmSync(transcript);
  assert.match((await cli(box, ['resume', '--exec'])).stderr, /transcript/);
  const [{ program, resumes, args }] = await takeLaunches(1);
  assert.deepEqual([program, resumes, args.length], ['claude', id, 1]);

  const env = { ROLLCALL_RESUME: resumes };
  const successor = await startAgent(box, { env });
  assert.ok(successor.told.includes(`# Brief of ${id}`), successor.told);
  const { session: session_id, transcript: transcript_path } = successor;
  assertFields((await api.instance(id)).harness, { session_id, transcript_path });

  // Whatever the successor starts inherits the variable.
  assert.notEqual((await startAgent(box, { env })).id, id);
});

test('--harness moves it to another harness, under the same id', async (t) => {
  const { box, api, takeLaunches } = await withStandIns(t);
  const { id, cwd } = await crashedAgent(box, api);
  await cli(box, ['resume', id, '--harness', 'gemini', '--exec']);
  const [launch] = await takeLaunches(1);
  assertFields(launch, { program: 'gemini', cwd, resumes: id, active: [id] });

  const start = { hook_event_name: 'SessionStart', source: 'startup', session_id: 'new', cwd };
  const options = { input: JSON.stringify(start), env: { ROLLCALL_RESUME: launch.resumes } };
  const told = await cliText(box, ['hook', '--harness', 'gemini'], options);
  assert.ok(told.includes(`# Brief of ${id}`), told);
  const { instances } = await api.list();
  assert.deepEqual(idsOf(instances), [id]);
  assert.deepEqual(instances[0].harness, { name: 'gemini', session_id: 'new', cwd });
});

test('awkward folders and session ids survive the shell and tmux', async (t) => {
  const { box, api, takeLaunches } = await withStandIns(t);
  const names = [`it's a "b"`, '$(echo x) `echo y` $HOME', 'a\\b*#{pid}%s;', 'über\t%s\n1'];
  const agents = [];
  for (const name of names) {
    agents.push(await startAgent(box, { cwd: box.folder(name), session: name }));
  }
  await crash(api, ...agents);
  const expected = agents.map(({ cwd, session }) => [cwd, '--resume', session]).sort();
  const launched = async () =>
    (await takeLaunches(names.length)).map(({ cwd, args }) => [cwd, ...args]).sort();

  const lines = (await cliText(box, ['resume', '--all'])).trimEnd().split('\n');
  for (const line of lines) assertFields(await box.run('sh', ['-c', line]), { stderr: '' });
  assert.deepEqual(await launched(), expected);
  await cliText(box, ['resume', '--all', '--tmux']);
  assert.deepEqual(await launched(), expected);
});

test('a session id that looks like a flag is never passed on', async (t) => {
  const { box, api } = await withDaemon(t);
  const { id, hook } = await startAgent(box, { session: '--help' });
  await hook('SessionEnd', { reason: 'logout' });
  const command = await cliText(box, ['resume', id]);
  assert.ok(command.includes(`ROLLCALL_RESUME=${id}`) && !command.includes('--help'), command);
  assertFields(await api.instance(id), { status: 'closed' });
});

test('--all --tmux opens a window for each that crashed, and for no other', async (t) => {
  const { box, api, tmux, takeLaunches } = await withStandIns(t);
  const crashed = [await startAgent(box), await startAgent(box, { cwd: box.folder('thor') })];
  await crashed[0].hook('SubagentStart', { agent_id: 'a1', agent_type: 'Explore' });
  await startAgent(box);
  await (await startAgent(box)).hook('SessionEnd', { reason: 'other' });
  await crash(api, ...crashed);
  assert.deepEqual(await chosenBy(box, '--all', '--project', 'thor'), [crashed[1].id]);

  assert.match(await cliText(box, ['resume', '--all', '--tmux']), /tmux attach -t rollcall/);
  const launches = await takeLaunches(2);
  for (const { id, cwd, session } of crashed) {
    const launch = launches.find(({ args }) => args[1] === session);
    assertFields(launch, { cwd });
    assert.ok(launch.active.includes(id), 'it was started before it was claimed');
  }
  assert.match((await cli(box, ['resume', '--all', '--tmux'])).stderr, /nothing to resume/);
  const { stdout } = tmux('list-windows', '-t', '=rollcall', '-F', '#{window_name}');
  assert.deepEqual(stdout.trim().split('\n').sort(), crashed.map(({ id }) => id).sort());
});

test('--all includes those that said goodbye at a shutdown, not one that was quit', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const [hungUp, quit, killed] = await Promise.all([1, 2, 3].map(() => startAgent(box)));
  await quit.hook('SessionEnd', { reason: 'prompt_input_exit' });
  await hungUp.hook('SessionEnd', { reason: 'other' });
  await daemon.stop();
  for (const { child } of [hungUp, quit, killed]) await child.kill();

  await startDaemon(box);
  assert.deepEqual(await chosenBy(box, '--all'), [hungUp.id, killed.id].sort());
});

test('--as-of takes those that were open then, unless they still run', async (t) => {
  const { box, api } = await withDaemon(t);
  const quit = ({ hook }) => hook('SessionEnd', { reason: 'prompt_input_exit' });
  await quit(await startAgent(box));
  const open = await startAgent(box);
  await startAgent(box);
  const then = await apart(() => new Date().toISOString());
  await apart(() => quit(open));
  await quit(await startAgent(box));

  await assertAppendsNothing(api, async () => {
    assert.deepEqual(await chosenBy(box, '--as-of', then), [open.id]);
  });
});

test('an instance with no harness is resumed on the spot, and cannot be run', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id: id } = await api.close((await api.register()).instance_id);
  assertFailed(await cli(box, ['resume', id, '--exec']), /--harness/);
  assert.match(await cliText(box, ['resume', id]), /# Brief of.*is active again/s);
  assertFields(await api.instance(id), { status: 'active' });
});

test('flags that contradict each other are bad usage', async (t) => {
  const { box } = await withDaemon(t);
  for (const flags of ['--all --exec', '--exec --tmux', 'odin --all', '--harness ed']) {
    assertFields(await cli(box, ['resume', ...flags.split(' ')]), { code: 2 });
  }
});
