// blame, after git has been used as people use it.
import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { pause, withRepository } from '../support/repository.mjs';

async function withTrunk(t) {
  const parts = await withRepository(t);
  const { box, api, agent, blame } = parts;
  const env = { GIT_EDITOR: 'true' };
  /** As a person. */
  async function sh(script, cwd = box.cwd) {
    await pause();
    const { code, stdout, stderr } = await box.run('sh', ['-ec', script], { cwd, env });
    assert.equal(code, 0, stdout + stderr);
    return stdout.trim();
  }
  await sh('git config --global user.name t; git config --global user.email t@example.org; git branch -M main');

  /** As a new agent. Resolves once the daemon has told of something that it did. */
  async function does(prompt, script, cwd = box.cwd) {
    const one = await agent(prompt, cwd);
    await one.during(bash(script), () => sh(script, cwd));
    const event_type = /(?<!! )git (commit|rebase|cherry-pick)/.test(script) ? 'instance_committed' : 'instance_files_changed';
    await eventually(async () => assert.ok((await api.events({ instance_id: one.id, event_type })).length > 0));
    return one;
  }
  /** Each prompt that is named, with how it was inferred and what doubt there is. */
  async function named(what, cwd) {
    const lines = (await blame(what, cwd)).map(({ prompt, inferred, doubt }) => [prompt, inferred, doubt].filter(Boolean).join(' '));
    return [...new Set(lines)].sort();
  }
  return { ...parts, sh, does, named };
}

const adding = (name) => `seq 5 | sed 's/^/${name} line /' > ${name}; git add ${name}; git commit -qm 'Add ${name}'`;

test('a commit is followed through a rebase, an amend, a cherry-pick and a squash', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  await does('Ann', `git switch -qc work; ${adding('a')}`);
  await does('Bea', adding('b'));
  await does('Bystander', `git switch -q main; ${adding('c')}`);
  await does('Rebaser', 'git rebase -q main work');
  assert.deepEqual([await named('HEAD~1'), await named('work'), await named('main')], [['Ann same_lines'], ['Bea same_lines'], ['Bystander']]);
  assert.deepEqual([await named('a'), await named('c')], [['Ann'], ['Bystander']]);
  assert.match(await cliText(box, ['blame', 'HEAD']), /in commit \w{7} Add b \(inferred: its lines are in this commit\)/);

  await sh('echo more >> b; git commit -qa --amend -m Reworded');
  assert.deepEqual(await named('HEAD'), ['Bea same_lines']);
  await does('Picker', 'git switch -qc picked main; git cherry-pick work');
  assert.deepEqual(await named('picked'), ['Bea same_lines']);
  await does('Squasher', 'git switch -q main; git merge -q --squash work; git commit -qm All');
  assert.deepEqual(await named('HEAD'), ['Ann same_lines', 'Bea same_lines']);
  assert.deepEqual(await named('a'), ['Ann', 'Squasher only_committed']);

  await sh('git switch -qc merged main~; git merge -q --no-ff work');
  assert.deepEqual(await named('HEAD'), ['Ann same_lines', 'Bea same_lines']);
  await sh('git rm -q a; git commit -qm Gone');
  assert.deepEqual(await named('HEAD'), []);
});

test('a commit that git has dropped is known by its subject', async (t) => {
  const { sh, does, named } = await withTrunk(t);
  await does('Ann', adding('a'));
  await sh('echo more >> a; git commit -qa --amend --no-edit; git reflog expire --expire=now --all; git gc -q --prune=now');
  assert.ok((await named('HEAD')).includes('Ann same_subject'));
});

test("a person's commit of an agent's edits names that agent, with a doubt", async (t) => {
  const { sh, does, named } = await withTrunk(t);
  await does('Earlier', 'seq 10 19 > a');
  await sh('git add a; git commit -qm One; git switch -qc work');
  await does('Ann', 'seq 20 24 >> a');
  await does('Bystander', 'seq 5 > unadded');
  await sh('git commit -qam Two');
  assert.deepEqual(await named('HEAD'), ['Ann changed_before uncommitted']);
  await sh('git mv a b; git commit -qm Rename; git switch -q main; git merge -q --squash work; git commit -qm All');
  assert.deepEqual(await named('HEAD'), ['Ann changed_before uncommitted']);
});

test('an edit that is committed elsewhere, or not at all, is no part of a commit', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  const tree = join(box.root, 'tree');
  await sh(`${adding('a')}; git worktree add -q ${tree}; git switch -qc work`);
  await does('On a branch', 'echo branch >> a');
  await does('In a worktree', 'echo tree >> a', tree);
  await sh('git commit -qam Branch; git switch -q main; echo mine >> a; sleep 0.05; git commit -qam Mine');
  assert.deepEqual([await named('HEAD'), await named('work')], [[], ['On a branch changed_before uncommitted']]);
});

test("an agent that commits another's edit is not its author", async (t) => {
  const { does, named } = await withTrunk(t);
  await does('Editor', 'echo one > a');
  await does('Committer', 'git add a; git commit -qm One');
  assert.deepEqual(await named('HEAD'), ['Committer only_committed', 'Editor changed_before uncommitted']);
});

test('a conflict neither hides the author nor blames the rebaser', async (t) => {
  const { sh, does, named } = await withTrunk(t);
  await sh('echo "timeout = 1" > a; git add a; git commit -qm Start; git switch -qc work');
  await does('Ann', 'echo "timeout = 30" > a; git commit -qam Longer');
  await sh('git switch -q main; echo "timeout = 10" > a; git commit -qam Long');
  await does('Rebaser', '! git rebase main work && true');
  await sh('echo "timeout = max(10, 30)" > a; git add a; git rebase --continue');
  assert.deepEqual([await named('HEAD'), await named('a')], [['Ann same_subject'], ['Ann']]);
});

test('a file is followed through renames, and a new file of its old name is another', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  await does('Ann', adding('a'));
  await sh('git mv a b');
  assert.deepEqual(await named('b'), ['Ann renamed']);
  await sh('git commit -qm Rename; mkdir src; git mv b src/c; git commit -qm Again; git reflog expire --expire=now --all');
  await does('Bystander', 'echo other > a');
  assert.deepEqual(await named('src/c'), ['Ann renamed']);
  assert.match(await cliText(box, ['blame', 'src/c']), /inferred: the file was then a\)/);
});

test('work is found after its worktree is gone, and after the checkout has moved', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  const [tree, moved] = [join(box.root, 'tree'), join(box.root, 'moved')];
  await sh(`git worktree add -q ${tree}`);
  await does('Ann', adding('a'), tree);
  await sh(`git mv a b; git commit -qm Rename`, tree);
  await sh(`git merge -q --squash tree; git commit -qm All; git worktree remove ${tree}; git branch -qD tree`);
  assert.deepEqual([await named('b'), await named('HEAD')], [['Ann renamed'], ['Ann same_lines']]);
  renameSync(box.cwd, moved);
  assert.deepEqual([await named('b', moved), await named('HEAD', moved)], [['Ann moved'], ['Ann same_lines']]);
});

test('an agent that changed no byte is not blamed as certain', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  await sh(`${adding('a')}; echo mine >> a; echo mine too > b`);
  await does('Stasher', 'git stash -q; git stash pop -q');
  await does('Toucher', 'cp b ../b; cp ../b b');
  await does('Writer', 'echo new >> b');
  assert.deepEqual([await named('a'), await named('b')], [['Stasher old_content'], ['Toucher old_content', 'Writer']]);
  assert.match(await cliText(box, ['blame', 'a']), /not certain: it wrote only what/);
});

test('submodules, and repositories below a plain folder, are looked into', async (t) => {
  const { box, agent, sh, does, named } = await withTrunk(t);
  const [below, inside] = [join(box.folder('plain'), 'team/lib'), join(box.cwd, 'lib')];
  mkdirSync(below, { recursive: true });
  await sh(`git init -q; ${adding('first')}`, below);
  await does('From above', `cd team/lib; ${adding('a')}`, box.folder('plain'));
  assert.deepEqual([await named('a', below), await named('HEAD', below)], [['From above'], ['From above']]);

  await sh(`git -c protocol.file.allow=always submodule -q add ${below} lib; git commit -qm Lib`);
  const outer = await does('Outer', `cd lib; ${adding('b')}`);
  assert.deepEqual([await named('lib/b'), await named('HEAD', inside)], [['Outer'], ['Outer']]);
  const inner = await agent('Inner', inside);
  await outer.during(bash('sleep 1'), () => inner.during(bash('make'), () => sh('echo made > c', inside)));
  await eventually(async () => assert.deepEqual(await named('lib/c'), ['Inner overlap', 'Outer overlap']));
});

test('an excluded repository below the folder is not looked into', async (t) => {
  const { box, api, sh, does } = await withTrunk(t);
  const hidden = join(box.cwd, 'client');
  await sh('git init -q client');
  box.writeConfig(`exclude = ["${hidden}"]`);
  await cliText(box, ['restart', '--listen', new URL(box.read('endpoint')).host]);
  writeFileSync(join(box.root, 'script'), `(cd client; ${adding('walrus')}); ${adding('a')}`);
  await does('Both', '. ../script # git commit');
  assert.doesNotMatch(JSON.stringify(await api.events()), /walrus/);
});

test('a sparse clone is read, and a format that cannot be is named', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  const sparse = join(box.root, 'sparse');
  await sh(`git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none file://${box.cwd} ${sparse}`);
  await does('Sparse', adding('a'), sparse);
  assert.deepEqual([await named('a', sparse), await named('HEAD', sparse)], [['Sparse'], ['Sparse']]);

  // As git 2.45 marks one, which an older git cannot make.
  await sh('git config core.repositoryformatversion 1; git config extensions.refstorage reftable');
  await does('Reftable', 'echo one > b');
  const text = await cliText(box, ['blame', 'b']);
  assert.match(text, /asked: Reftable.*cannot read, such as reftable/s);
  assert.doesNotMatch(text, /too large/);
  assert.match((await cli(box, ['blame', 'HEAD'])).stderr, /format cannot be read/);
});

test('any revision will do, and a file of that name wins', async (t) => {
  const { box, sh, does, named } = await withTrunk(t);
  await does('Ann', adding('a'));
  await sh('git tag -a v1 -m One');
  for (const revision of ['v1', 'main', '@', ':/Add a']) assert.deepEqual(await named(revision), ['Ann'], revision);
  writeFileSync(join(box.cwd, 'v1'), '');
  assert.deepEqual(await named('v1'), []);
  rmSync(join(box.cwd, 'v1'));
  assert.equal((await cliJson(box, ['blame', 'v1'])).commit, await sh('git rev-parse HEAD'));
  assert.match((await cli(box, ['blame', 'HEAD~9'])).stderr, /no commit here for HEAD~9/);
});
