// Harnesses where no person and no account of the host's is at hand: as another user, and in CI.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { repository } from '../e2e/support/programs.mjs';
import { Agent } from './interactive/agent.mjs';
import { installInSandbox } from './interactive/contained.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { Pane } from './interactive/terminals.mjs';
import { installInMnt } from './interactive/system.mjs';
import { TOOL_SETS } from './tool-sets.mjs';

const skip = obstacle || (process.getuid() !== 0 && 'NOT CHECKED: only root can act as another user');

for (const name of ['claude', 'codex']) {
  const { shell } = TOOL_SETS[name];

  test(`${name} is recorded from a sandbox with another user in it`, { skip }, async (t) => {
    const desk = await Desk.open(t, { withUsers: true });
    const within = [await installInSandbox(desk, name, { uid: 61001 })];
    const agent = await Agent.start(desk, await Pane.open(desk), name, { args: PROFILES[name].trusting, within });
    await agent.ask('List it', [shell('ls')]);
    await agent.untilFields({ sandboxed: true, user: { uid: 61001 }, state: 'idle', one_shot: undefined, alive: true });
    assertFields((await agent.untilEvent('tool_started')).data, { command: 'ls' });
    await agent.submit('Think', [{ hang: true }]);
    await desk.kill(({ words }) => words[0] === 'bwrap');
    await agent.untilFields({ shown_as: 'lost' });
  });

  test(`a CI job records ${name} with no person at hand, and keeps an export`, { skip }, async (t) => {
    const desk = await Desk.open(t, { withUsers: true });
    await desk.privateEtc();
    await installInMnt(desk, name);
    desk.signIn(name);
    await desk.output('/mnt/bin/rollcall', 'setup', '--system');
    await desk.runHeadless([name], desk.script('Build it', [shell('echo built')]), { flags: PROFILES[name].trusting, env: { IS_SANDBOX: '1' } });

    const recipe = readFileSync(join(repository, 'docs/sandboxes.md'), 'utf8');
    const lastStep = /if: always\(\)\n +run: \|\n((?: {4,}.*\n)+)/.exec(recipe)[1];
    await desk.output('sh', '-ec', lastStep);
    await cliText(desk, ['stop']);
    const page = await cliText(desk, ['audit', '--from', 'audit', '--key', 'rollcall.key']);
    assert.match(page, new RegExp(`Verified: [^]* ran ${name} in odin, with 1 call`));
    assert.doesNotMatch(page, /unrecorded/);
  });
}
