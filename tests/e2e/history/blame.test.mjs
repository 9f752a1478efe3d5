// From a file or a commit to the prompt behind it, with real repositories.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { assertFields, assertRefused } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { pause, withRepository } from '../support/repository.mjs';

test("a script's changes are its agent's, and not a bystander's or a person's", async (t) => {
  const { box, git, agent, blame, untilBlamed, write } = await withRepository(t);
  const [maker, bystander] = [await agent('Generate'), await agent('Look')];
  write('by-hand.txt');
  await bystander.during(bash('ls'), () => {});
  await bystander.during({ tool_name: 'Read', tool_input: { file_path: join(box.cwd, 'made.txt') } }, () =>
    maker.during(bash('./generate'), () => ['made.txt', 'ignored.o'].forEach(write)));
  await untilBlamed('made.txt', [['Generate', 'shell', true]]);
  assert.equal((await blame('made.txt:12:3')).length, 1);
  assert.match(await cliText(box, ['blame', 'mad.txt']), /There is no .*odin\/mad.txt/);
  assert.deepEqual([await blame('by-hand.txt'), await blame('ignored.o')], [[], []]);

  await maker.hook('UserPromptSubmit', { prompt: 'Commit' });
  await maker.during(bash('./release'), () => git(['add', 'made.txt']).then(() => git(['commit', '-qm', 'Made'])));
  await untilBlamed(await git(['rev-parse', 'HEAD']), [['Commit', 'commit', true]]);
  assert.match(await cliText(box, ['blame', 'HEAD']), /asked: Commit\n.*in commit \w{7} Made/);
  assert.deepEqual(await blame(await git(['rev-parse', 'HEAD~'])), []);

  await bystander.during(bash('rm made.txt'), () => rmSync(join(box.cwd, 'made.txt')));
  await eventually(async () => assertFields((await blame('made.txt'))[0], { instance_id: bystander.id }));
});

test('where two commands overlapped both are named, but a file tool explains its own change', async (t) => {
  const { box, agent, untilBlamed, write } = await withRepository(t);
  const [one, other] = [await agent('One'), await agent('Other')];
  const edit = { tool_name: 'Write', tool_input: { file_path: join(box.cwd, 'edited.txt') } };
  await one.during(bash('make'), async () => {
    await other.during(bash('make'), () => write('shared.txt'));
    await other.during(edit, () => write('edited.txt'));
    await pause().then(() => write('last.txt'));
  });
  await untilBlamed('last.txt', [['One', 'shell', true]]);
  await untilBlamed('shared.txt', [['One', 'shell', false], ['Other', 'shell', false]]);
  await untilBlamed('edited.txt', [['Other', 'tool', true]]);
});

test('a path is the same in every worktree, and never in another repository', async (t) => {
  const { box, api, git, agent, blame } = await withRepository(t);
  const [tree, other] = [join(box.root, 'tree'), box.folder('other')];
  await git(['worktree', 'add', tree]);
  await git(['init'], other);
  for (const [prompt, cwd] of [['In the tree', tree], ['Elsewhere', other]]) {
    const edit = { tool_name: 'Edit', tool_input: { file_path: join(cwd, 'src/a.ts') } };
    await (await agent(prompt, cwd)).during(edit, () => {});
  }
  const prompts = async (cwd) => (await blame('./src/../src/a.ts', cwd)).map(({ prompt }) => prompt);
  assert.deepEqual([await prompts(box.cwd), await prompts(tree), await prompts(other)],
    [['In the tree'], ['In the tree'], ['Elsewhere']]);
  assertRefused(await api.get('/v1/blame', { path: 'src/a.ts' }), 'invalid_argument', 'absolute');
  assertRefused(await api.get('/v1/blame'), 'invalid_argument', 'path');
});

test('commands that run in 70 worktrees at once are all seen', async (t) => {
  const { box, api, git } = await withRepository(t);
  const agents = [];
  for (let n = 0; n < 70; n++) {
    const cwd = join(box.root, `tree-${n}`);
    await git(['worktree', 'add', cwd]);
    agents.push(await startAgent(box, { cwd }));
  }
  const call = { ...bash('./generate'), tool_use_id: 'one' };
  for (const { hook } of agents) await hook('PreToolUse', call);
  await pause();
  for (const { cwd } of agents) writeFileSync(join(cwd, 'made.txt'), 'x');
  await pause();
  for (const { hook } of agents) await hook('PostToolUse', call);
  await eventually(async () => {
    const changes = await api.events({ event_type: 'instance_files_changed' });
    assert.deepEqual(changes.map(({ instance_id }) => instance_id).sort(), agents.map(({ id }) => id).sort());
  });
});

test('when too much changes to be noted, the answer says so', async (t) => {
  const { box, agent, write } = await withRepository(t);
  mkdirSync(join(box.cwd, 'many'));
  await (await agent('Unpack')).during(bash('tar xf many.tar'), () => {
    for (let i = 0; i < 1100; i++) write(`many/${i}`);
  });
  await eventually(async () => assert.match(await cliText(box, ['blame', 'any.txt']), /Not every change/));
});
