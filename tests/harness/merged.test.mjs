// An agent's work on a branch is still its own after a person has rebased, squashed and merged it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { cliJson } from '../e2e/support/cli.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { TOOL_SETS } from './tool-sets.mjs';

for (const [name, other] of [['claude', 'codex'], ['codex', 'claude']]) {
  test(`blame finds ${name} behind a squashed and renamed file, and not ${other}`, { skip: obstacle }, async (t) => {
    const desk = await Desk.open(t);
    const git = (...words) => desk.output('git', ...words);
    const start = async (harness) => {
      await desk.install(harness);
      return Agent.start(desk, await Pane.open(desk), harness, { args: PROFILES[harness].trusting });
    };
    const [author, bystander] = [await start(name), await start(other)];
    const { shell, write } = TOOL_SETS[name];
    const trunk = await git('branch', '--show-current');
    await git('switch', '-c', 'retries');
    await author.ask('Limit retries', [
      write(join(desk.cwd, 'retry.py'), 'LIMIT = 3'),
      shell('git add . && git commit -m Limit'),
      shell('echo "WAIT = 2" >> retry.py && git commit -am Wait'),
    ]);
    await git('switch', trunk);
    await bystander.ask('Add a licence', [TOOL_SETS[other].shell('echo Free > LICENCE && git add . && git commit -m Licence')]);

    await git('rebase', trunk, 'retries');
    await git('mv', 'retry.py', 'backoff.py');
    await git('commit', '-m', 'Rename');
    await git('switch', trunk);
    await git('merge', '--squash', 'retries');
    await git('commit', '-m', 'Back off');
    await git('branch', '-D', 'retries');

    for (const what of ['HEAD', 'backoff.py']) {
      await until(async () => {
        const { changes } = await cliJson(desk, ['blame', what]);
        const named = new Set(changes.map(({ instance_id, prompt }) => `${instance_id} ${prompt}`));
        assert.deepEqual([...named], [`${author.id} ${author.prompts[0]}`]);
        assert.ok(changes.every(({ inferred }) => inferred));
      });
    }
  });
}
