// Nothing from an excluded folder reaches the log or the spool, by any way in.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { startBridge } from '../support/bridge.mjs';
import { assertAppendsNothing, assertRefused } from '../support/checks.mjs';
import { cli, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { assertFailed } from '../support/history.mjs';
import { bash, dataOf, hook, payload } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';

const SETTING = 'exclude = [" ~/clients/acme/ ", "~/mono/secret"]\n';

async function withFolders(t) {
  const box = new Sandbox(t);
  box.writeConfig(SETTING);
  const [acme, mono] = [box.folder('user/clients/acme'), box.folder('user/mono')];
  for (const [repo, worktree] of [[acme, 'tree'], [mono, 'mono-tree']]) {
    const git = (...args) => box.run('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args], { cwd: repo });
    await git('init');
    await git('commit', '--allow-empty', '-m', 'first');
    assert.equal((await git('worktree', 'add', join(box.root, worktree))).code, 0);
  }
  symlinkSync(acme, join(box.root, 'link'));
  const inside = [acme, box.folder('user/clients/acme/src'), join(box.root, 'tree'),
    join(box.root, 'link'), box.folder('mono-tree/secret')];
  return { box, acme, inside };
}

test('hooks, the status line, the bridge and commands record nothing', async (t) => {
  const { box, inside } = await withFolders(t);
  const { api } = await startDaemon(box);
  const { instance_id: id } = await api.register();
  await assertAppendsNothing(api, async () => {
    for (const cwd of inside) {
      assert.equal(await hook(box, 'SessionStart', { cwd }), undefined);
      await hook(box, 'UserPromptSubmit', { cwd, prompt: NAME }, 'codex');
      const input = JSON.stringify({ session_id: 'one', cwd });
      assert.match(await cliText(box, ['statusline', '--chain', 'echo mine'], { input }), /^mine\n.*excluded/);
      assert.equal(await cliText(box, ['run', '--', 'echo', 'ran'], { cwd }), 'ran\n');
      for (const write of [['register', '--project', 'x'], ['emit', id, 'x'], ['checkpoint', id, '--summary', 'x']]) {
        assertFailed(await cli(box, write, { cwd }), /exclude/);
      }

      const bridge = startBridge(box, [], { cwd });
      await bridge.initialize('claude-code');
      const refusal = await bridge.tryTool('register_instance', { project: 'x', instance_type: 'PS' });
      assert.match(refusal.content[0].text, /exclude/);
      assert.equal((await bridge.tool('list_instances')).instances.length, 1);
      await bridge.end();
    }
    // It was started there, and has moved.
    const input = payload(box, 'UserPromptSubmit', { prompt: NAME });
    await cliText(box, ['hook', '--harness', 'claude'], { input, env: { CLAUDE_PROJECT_DIR: inside[0] } });
  });
  for (const cwd of [box.folder('user/clients/acme2'), join(box.root, 'mono-tree')]) {
    await hook(box, 'SessionStart', { cwd, session_id: cwd });
  }
  assert.equal((await api.list()).instances.length, 3);
});

test('nothing is spooled, even while the settings are broken', async (t) => {
  const { box, acme } = await withFolders(t);
  await cliText(box, ['start']);
  await cliText(box, ['stop']);
  await hook(box, 'UserPromptSubmit', { cwd: acme, prompt: NAME });
  for (const broken of [`${SETTING}broken`, "Excludes = '~/clients/*'", 'exclude = ["clients/acme"]']) {
    box.writeConfig(broken);
    await hook(box, 'UserPromptSubmit', { cwd: acme, prompt: NAME });
    assert.deepEqual(filesHolding(box.home, '"acme"'), []);
  }
  await hook(box, 'SessionStart');
  assert.equal(filesHolding(box.home, '"odin"').length, 1);
});

test('the daemon keeps out what was spooled earlier, and what comes over HTTP', async (t) => {
  const { box, acme } = await withFolders(t);
  box.writeConfig('');
  await cliText(box, ['start']);
  await cliText(box, ['stop']);
  await hook(box, 'UserPromptSubmit', { cwd: acme, prompt: NAME });
  assert.equal(filesHolding(box.home).length, 1);
  box.writeConfig(SETTING);
  const { api } = await startDaemon(box);
  const body = { project: 'x', instance_type: 'PS', git: { repo: acme, worktree: '/elsewhere' } };
  assertRefused(await api.post('/v1/instances', body), 'forbidden', 'exclude');
  assert.deepEqual(filesHolding(box.home, 'acme'), ['config.toml']);
});

test('an agent that works elsewhere is recorded without the paths that it touches there', async (t) => {
  const { box, inside } = await withFolders(t);
  const { api } = await startDaemon(box);
  for (const folder of inside) {
    await hook(box, 'PostToolUse', { tool_name: 'Read', tool_input: { file_path: `${folder}/plan.md` } });
  }
  for (const command of ['cat ~/clients/acme/plan.md', 'ls ~/clients/acme2']) {
    await hook(box, 'PostToolUse', bash(command));
  }
  const calls = await dataOf(api, 'tool_finished');
  const commands = calls.splice(inside.length);
  assert.deepEqual(calls, inside.map(() => ({ tool: 'Read', ok: true })));
  assert.deepEqual(commands.map((data) => data.command), ['[REDACTED]', 'ls ~/clients/acme2']);
});

test('a folder that could never match is refused, and one that is not there is pointed out', async (t) => {
  const box = new Sandbox(t);
  for (const folder of ['clients/acme', '~/clients/*', '']) {
    box.writeConfig(`exclude = ["${folder}"]\n`);
    assertFailed(await cli(box, ['start']), /'exclude' has/);
  }
  mkdirSync(join(box.userHome, 'Clients'));
  box.writeConfig('exclude = ["~/clients"]\n');
  assert.match((await cli(box, ['doctor'])).stdout, /clients is excluded, but there is no such folder/);
});
