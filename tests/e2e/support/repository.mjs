// A real repository, with agents that report through hooks while they change it.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgent } from './agents.mjs';
import { cliJson } from './cli.mjs';
import { withDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';

/** Longer than the grain of files' times. */
export const pause = () => sleep(30);

export async function withRepository(t) {
  const { box, api } = await withDaemon(t);
  const git = async (args, cwd = box.cwd) =>
    (await box.run('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args], { cwd })).stdout.trim();
  await git(['init']);
  writeFileSync(join(box.cwd, '.gitignore'), '*.o\n');
  await git(['add', '.']);
  await git(['commit', '-m', 'First']);

  async function agent(prompt, cwd) {
    const { id, hook } = await startAgent(box, { cwd });
    await hook('UserPromptSubmit', { prompt });
    let calls = 0;
    async function during(call, action) {
      const fields = { ...call, tool_use_id: `c${++calls}` };
      await pause().then(() => hook('PreToolUse', fields));
      await pause().then(action);
      await pause().then(() => hook('PostToolUse', fields));
    }
    return { id, hook, during };
  }
  const blame = async (what, cwd) => (await cliJson(box, ['blame', what], { cwd })).changes;
  const untilBlamed = (what, expected) =>
    eventually(async () => {
      const found = (await blame(what)).map(({ prompt, how, certain }) => [prompt, how, certain]);
      assert.deepEqual(found.sort(), expected);
    });
  return { box, api, git, agent, blame, untilBlamed, write: (name) => writeFileSync(join(box.cwd, name), 'x') };
}
