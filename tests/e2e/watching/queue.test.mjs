// Who needs a person, and why: asking, failed, cut off, and done but not yet looked at.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { USAGE_LIMIT, checkpoint, crash, startAgent, takeTurn } from '../support/agents.mjs';
import { assertFields, idsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { newSession, newWindow, withTerminals } from '../support/terminals.mjs';
import { privateTmux } from '../support/tmux.mjs';

const QUESTION = { last_assistant_message: `I moved it.\n\n${'It went well. '.repeat(30)}Shall I open a pull request?\n` };
const ASKS = { tool_name: 'AskUserQuestion', tool_input: { questions: [{ question: 'Which database?' }] } };

const untilNeeds = (api, { id }, needs_you) => eventually(async () => assertFields(await api.instance(id), { needs_you }));
const rowOf = async (box, { id }, ...flags) => (await cliText(box, ['ls', ...flags])).split('\n').find((row) => row.startsWith(id));
const typesAbout = async (api, { id }) =>
  (await api.events({ instance_id: id })).map(({ type }) => type).filter((type) => type.endsWith('seen'));

/** Turns are looked at in order, so once a later one is unseen, all before it have been judged. */
async function untilJudged(box, api) {
  const later = await startAgent(box);
  await takeTurn(later, 'Later');
  await untilNeeds(api, later, 'done');
  await api.close(later.id);
}

/** Attaches a client to the session, and gives a function that types at it. */
async function attach({ box, tmux }, session) {
  const outer = privateTmux(box, ['-L', 'outer']);
  await outer('new-session', '-d', '-x', '100', '-y', '20', `env -u TMUX tmux attach -t ${session}`);
  await eventually(async () => assert.notEqual(await tmux('list-clients'), ''));
  return (...keys) => outer('send-keys', ...keys);
}

test('a turn that dies on a usage limit is failed, with the message, until it goes on', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await takeTurn(agent, 'Migrate', 'StopFailure', USAGE_LIMIT);
  await untilNeeds(api, agent, 'failed');
  const failure = USAGE_LIMIT.last_assistant_message;
  assertFields(await api.instance(agent.id), { failure, shown_as: 'idle', state: 'idle', error: undefined });
  assertFields((await api.events({ event_type: 'turn_ended' }))[0].data, { outcome: 'failed', failure });
  assert.match(await rowOf(box, agent), /failed \d+s +Migrate +You've hit your limit/);
  await agent.hook('UserPromptSubmit', { prompt: 'Again' });
  assertFields(await api.instance(agent.id), { needs_you: undefined, failure: undefined });
});

test("a failure's words follow record_replies, and are erased with the rest", async (t) => {
  const box = new Sandbox(t);
  const { api } = await startDaemon(box);
  const [erased, withheld] = [await startAgent(box), await startAgent(box)];
  await takeTurn(erased, 'Go', 'StopFailure', { error: 'unknown', error_details: `Ada ${'x'.repeat(900)}` });
  assert.equal((await api.instance(erased.id)).failure.length, 500);
  await cliText(box, ['erase', '--contains', 'Ada', '--yes']);
  box.writeConfig('record_replies = false');
  await takeTurn(withheld, 'Go', 'StopFailure', USAGE_LIMIT);
  for (const agent of [erased, withheld]) await untilNeeds(api, agent, 'failed');
  assert.doesNotMatch(JSON.stringify([await api.list(), await api.events()]), /Ada|hit your limit/);
});

test('one that ends with a question is done, and shows it, until it is seen', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await takeTurn(agent, 'Move billing', 'Stop', QUESTION);
  await untilNeeds(api, agent, 'done');
  assert.match((await api.instance(agent.id)).reply_end, /^….*well\. Shall I open a pull request\?$/);
  assert.match(await rowOf(box, agent), /done \d+s +Move billing +Shall I open a pull request\?/);

  const path = `/v1/instances/${agent.id}/seen`;
  assert.equal((await daemon.reader.post(path)).status, 403);
  assertFields((await api.post(path)).body, { needs_you: undefined, seq: await api.lastSeq() });
  assertFields((await api.post(path)).body, { instance_id: agent.id, seq: undefined });
  assert.deepEqual(await typesAbout(api, agent), ['instance_unseen', 'instance_seen']);
  assert.match(await rowOf(box, agent), /idle \d+s/);
  assert.equal((await api.post('/v1/instances/odin-PS-000000/seen')).status, 404);
});

test('a row has the question, whatever stands around it', async (t) => {
  const { box } = await withDaemon(t);
  const agent = await startAgent(box);
  const endings = {
    'Which do you want?\n\n1. Keep it\n2. Drop it': 'Which do you want?',
    'It is ready. Shall I use v2.1, e.g. the new one?': 'Shall I use v2.1, e.g. the new one?',
    '测试都通过了。要我提交吗？': '要我提交吗？',
    'Run this:\n```sh\nmake test\n```': 'make test',
    'I changed:\n- a.py\n- b.py': '- b.py',
  };
  for (const [last_assistant_message, shown] of Object.entries(endings)) {
    await takeTurn(agent, 'Go', 'Stop', { last_assistant_message });
    assert.ok((await rowOf(box, agent)).includes(`  ${shown}  `), await rowOf(box, agent));
  }
});

test('ls puts them in order, and filters by each of its words', async (t) => {
  const { box, api } = await withDaemon(t);
  const start = async () => startAgent(box);
  const [done, failed, asks, permission, works, lost] = await Promise.all(Array.from({ length: 6 }, start));
  await takeTurn(done, 'One');
  await takeTurn(failed, 'Two', 'StopFailure', USAGE_LIMIT);
  await takeTurn(asks, 'Three', 'PreToolUse', ASKS);
  await takeTurn(permission, 'Four', 'PermissionRequest', bash('make deploy'));
  await works.hook('UserPromptSubmit', { prompt: 'Five' });
  await crash(api, lost);
  await untilNeeds(api, failed, 'failed');

  const listed = async (...flags) => (await cliText(box, ['ls', ...flags])).match(/^odin-\S+/gm) ?? [];
  const ids = (...agents) => agents.map(({ id }) => id);
  assert.deepEqual(await listed(), ids(permission, asks, failed, done, lost, works));
  assert.deepEqual(await listed('--needs-you'), ids(permission, asks, failed, done));
  assert.deepEqual(await listed('--state', ' Failed '), ids(failed));
  assert.deepEqual(await listed('--state', 'lost'), ids(lost));
  assert.deepEqual(await listed('--state', 'cut off'), []);
  assert.deepEqual(await listed('--state', 'idle'), ids(failed, done, lost));
  assert.deepEqual(await listed('--harness', 'Claude Code', '--state', 'done'), ids(done));
  assert.equal(await cliText(box, ['ls', '--harness', 'codex']), 'None match.\n');
  assert.deepEqual(idsOf((await cliJson(box, ['ls', '--state', 'done'])).instances), ids(done));
  assert.match((await cli(box, ['ls', '--state', 'tired'])).stderr, /--state must be one of: waiting, failed/);
  assert.equal(await cliText(box, ['ls', '--count']), '2 waiting, 1 failed, 1 done, 1 lost, 1 working\n');
  assert.deepEqual(await cliJson(box, ['ls', '--count']), { waiting: 2, idle: 2, lost: 1, working: 1, needs_you: 4 });
  assertFields(await api.instance(asks.id), { needs_you: 'question' });
});

test('one that finishes in front of you never joins, and looking clears one that did', async (t) => {
  const world = await withTerminals(t);
  const { box, api, openAgent } = world;
  const watched = await openAgent(newSession('work'), 'claude');
  const behind = await openAgent(newWindow('work', 'behind'), 'claude');
  const type = await attach(world, 'work');
  await takeTurn(watched, 'One');
  await takeTurn(behind, 'Two');
  await untilNeeds(api, behind, 'done');
  await type('C-b', 'n');
  await untilNeeds(api, behind, undefined);
  assert.deepEqual(await typesAbout(api, watched), []);
  assert.equal(await cliText(box, ['ls', '--needs-you']), 'Nothing needs you.\n');
});

test('outside tmux, a key in its terminal shows that it was seen', async (t) => {
  const { box, api, takeStarts, instanceOf } = await withTerminals(t);
  const emulator = box.spawn('script', ['-qc', 'claude; true', '/dev/null']);
  const [{ pid }] = await takeStarts(1);
  const agent = { id: (await instanceOf(pid)).instance_id };
  await api.emit(agent.id, 'turn_ended', { outcome: 'completed' });
  await untilNeeds(api, agent, 'done');
  // The kernel notes input only at every eighth second. Ctrl-D hands over a line without ending it.
  await eventually(async () => {
    emulator.process.stdin.write('x\x04');
    assertFields(await api.instance(agent.id), { needs_you: undefined, state: 'idle' });
  });
  emulator.process.stdin.write('\n\x04');
  await emulator.ended();
});

test('one key goes through all that need you, names one that it cannot reach, and then says so', async (t) => {
  const world = await withTerminals(t);
  const { box, api, tmux, openAgent } = world;
  await tmux(...newSession('work'), '-d', 'sh');
  const agents = [];
  for (const name of ['older', 'newer', 'failed', 'asks']) agents.push(await openAgent(newWindow('work', name), 'claude'));
  const [older, newer, failed, asks] = agents;
  const elsewhere = await startAgent(box);
  for (const agent of [older, elsewhere, newer]) await takeTurn(agent, 'Go', 'Stop', QUESTION);
  await takeTurn(failed, 'Go', 'StopFailure', USAGE_LIMIT);
  await takeTurn(asks, 'Go', 'PreToolUse', ASKS);
  await untilNeeds(api, failed, 'failed');

  const said = join(box.root, 'said');
  await tmux('bind', 'a', 'run-shell', `rollcall jump 2>> ${said} || true`);
  const type = await attach(world, 'work');
  for (const { pane } of [asks, failed, older]) {
    await type('C-b', 'a');
    await eventually(async () => assert.equal(await tmux('list-clients', '-F', '#{pane_id}'), pane));
  }
  await asks.hook('PostToolUse', ASKS);
  const { stderr, stdout } = await cli(box, ['jump', '--json']);
  assert.match(stderr, new RegExp(`not known which terminal ${elsewhere.id}`));
  assert.equal(JSON.parse(stdout).instance.instance_id, newer.id);
  assert.match((await cli(box, ['jump'])).stderr, /no other can be reached/);
  await api.close(elsewhere.id);
  assertFields(await cli(box, ['jump']), { code: 1, stderr: 'rollcall: Nothing needs you\n' });
});

test('one that was lost in a turn shows what it was doing, and comes back cut off', async (t) => {
  const { box, api, tmux, openAgent, until, untilPlaced, takeStarts } = await withTerminals(t);
  const cut = await openAgent(newSession('work'), 'claude');
  const rested = await openAgent(newWindow('work', 'rested'), 'claude');
  for (const agent of [cut, rested]) await takeTurn(agent, 'First');
  await takeTurn(cut, 'Migrate', 'PreToolUse', bash('npm run migrate'));
  await untilPlaced(rested.id, { window_name: 'rested' });
  await tmux('kill-server');
  for (const { id } of [cut, rested]) await until(id, { shown_as: 'lost', needs_you: undefined });
  assert.match(await rowOf(box, cut), /lost \d+s +First +npm run migrate/);
  assert.match(await cliText(box, ['show', cut.id]), /lost \(its terminal was lost\)/);
  for (const command of [['ls'], ['show', cut.id], ['log']]) assert.doesNotMatch(await cliText(box, command), /terminal_lost/);

  await cliText(box, ['resume', '--all', '--tmux']);
  await takeStarts(2);
  await until(cut.id, { needs_you: 'cut_off', doing: 'npm run migrate', shown_as: 'idle' });
  assert.match(await rowOf(box, cut), /cut off \d+s +First +npm run migrate/);
  await until(rested.id, { shown_as: 'idle', needs_you: undefined });
  await api.emit(cut.id, 'prompt_submitted', { prompt: 'Go on' });
  assertFields(await api.instance(cut.id), { needs_you: undefined, was_doing: undefined });
});

test('a resumed Codex, which runs no hook until its prompt, is idle', async (t) => {
  const { box, api, tmux, takeStarts, until } = await withTerminals(t);
  await tmux(...newSession('work'), '-d', 'sh');
  const child = box.spawn('sleep', ['600']);
  const harness = { name: 'codex', session_id: 'one', cwd: box.cwd };
  const { instance_id: id } = await api.register({ harness, process: { pid: child.pid } });
  await crash(api, { id, child });
  await cliText(box, ['resume', id, '--tmux']);
  await takeStarts(1);
  await until(id, { shown_as: 'idle' });
});

test('a turn that ended while the daemon was away joins, and one from before an upgrade does not', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const agent = await startAgent(box);
  await cliText(box, ['stop']);
  await daemon.child.ended();
  await takeTurn(agent, 'While away');
  const second = await startDaemon(box);
  await untilNeeds(second.api, agent, 'done');
  await second.stop();

  // As a release that knew nothing of the queue left it: a turn's end, and no word of who saw it.
  const world = await withTerminals(t);
  const old = await world.openAgent(newSession('work'), 'claude');
  await attach(world, 'work');
  await takeTurn(old, 'Long ago');
  await untilJudged(world.box, world.api);
  await world.daemon.stop();
  await world.tmux('detach-client', '-s', 'work');
  for (const isUpgrade of [false, true]) {
    if (isUpgrade) rmSync(join(world.box.home, 'looked'));
    const later = await startDaemon(world.box);
    await untilJudged(world.box, later.api);
    assert.deepEqual(await typesAbout(later.api, old), []);
    await later.stop();
  }
});

test('a turn that you interrupt needs nobody, and nor does a sub-agent that ends', async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await takeTurn(agent, 'Go', 'Stop', { agent_id: 'a', agent_type: 'Explore' });
  await agent.hook('Interrupt');
  await untilJudged(box, api);
  assert.deepEqual((await api.list({ needs_you: true })).instances, []);
});

test('a parent that waits for its background agent is working', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const agent = await startAgent(box);
  const child = { agent_id: 'a', agent_type: 'Explore' };
  await takeTurn(agent, 'Look around', 'SubagentStart', child);
  await agent.hook('Stop', { last_assistant_message: 'It is running.' });
  await untilJudged(box, daemon.api);
  await cliText(box, ['erase', '--contains', 'around', '--yes']);
  const working = { shown_as: 'working', state: 'working', needs_you: undefined };
  assertFields(await daemon.api.instance(agent.id), working);
  await daemon.stop();
  const { api } = await startDaemon(box);
  assertFields(await api.instance(agent.id), working);
  await agent.hook('SubagentStop', child);
  assertFields(await api.instance(agent.id), { shown_as: 'idle', needs_you: 'done' });
});

test('a one-shot run never needs you, and one that is ended in its turn is cut short, and stays shut', async (t) => {
  const { box, api } = await withDaemon(t);
  const start = () => startAgent(box, { flags: ['-p', 'Go'] });
  const [finished, timedOut, killed] = [await start(), await start(), await start()];
  await takeTurn(finished, 'Go', 'PermissionRequest', bash('make'));
  assertFields(await api.instance(finished.id), { one_shot: true, shown_as: 'waiting', needs_you: undefined });
  await finished.hook('Stop');
  for (const agent of [timedOut, killed]) await takeTurn(agent, 'Go', 'PreToolUse', bash('sleep 99'));
  await untilJudged(box, api);
  assert.deepEqual(await typesAbout(api, finished), []);
  for (const agent of [finished, timedOut]) await agent.hook('SessionEnd', { reason: 'other' });
  await crash(api, killed);

  assertFields(await api.instance(finished.id), { ending: 'finished', cut_short: undefined });
  for (const agent of [timedOut, killed]) {
    assertFields(await api.instance(agent.id), { cut_short: true });
    assert.match(await rowOf(box, agent, '--all'), /cut short: sleep 99/);
  }
  const { instances, left_out } = await cliJson(box, ['resume', '--all']);
  assert.deepEqual(instances, []);
  assert.deepEqual(idsOf(left_out.filter(({ reason }) => reason === 'cut_short')).sort(), [timedOut.id, killed.id].sort());
  assert.doesNotMatch(await cliText(box, ['ls']), /resume --all/);
});

test("a harness that is its pane's own command is quit, or lost, as it really was", async (t) => {
  const { tmux, takeStarts, instanceOf, until } = await withTerminals(t);
  for (const [ending, end] of [['quit', ['send-keys', 'quit', 'Enter']], ['terminal_lost', ['kill-server']]]) {
    const pane = (...words) => tmux('-L', ending, ...words);
    await pane(...newSession('only'), '-d', 'gemini', '--yolo');
    const [{ pid }] = await takeStarts(1);
    const { instance_id: id } = await instanceOf(pid);
    await pane(...end);
    await until(id, { ending });
  }
});

test("an operator's checkpoint is in the short brief, since the transcript lacks it", async (t) => {
  const { box, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await takeTurn(agent, 'Migrate');
  await checkpoint(api, agent.id, { summary: 'Leave the old table alone' });
  await crash(api, agent);
  const { told } = await startAgent(box, { session: agent.session, source: 'resume' });
  assert.match(told, /Leave the old table alone[^]*The conversation so far has the rest/);
});
