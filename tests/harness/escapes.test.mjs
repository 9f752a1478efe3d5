// Real harnesses that run without rollcall: with its hooks turned off, and with the program gone.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { cliJson, cliText } from '../e2e/support/cli.mjs';
import { keyOf } from '../e2e/support/history.mjs';
import { rollcall } from '../e2e/support/programs.mjs';
import { findingOf } from '../e2e/support/setups.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';

const NO_TRUST_NEEDED = '--dangerously-bypass-hook-trust';
const GEMINI_OFF = '{"hooksConfig":{"enabled":false}}';

/** `file` is a path and what to put in it. One that starts with / is in the desk's own /etc. */
const ESCAPES = {
  claude: [
    { flags: ['--bare'] },
    { env: { CLAUDE_CODE_SIMPLE: '1' } },
    { flags: ['--safe-mode'] },
    { flags: ['--setting-sources', 'project'] },
    { flags: ['--settings', '{"disableAllHooks":true}'] },
    { file: ['.claude/settings.json', '{"disableAllHooks":true}'] },
    { file: ['/claude-code/managed-settings.json', '{"disableAllHooks":true}'] },
    { file: ['/claude-code/managed-settings.json', '{"allowManagedHooksOnly":true}'] },
  ],
  codex: [
    {}, // Nobody has trusted its hooks.
    { flags: [NO_TRUST_NEEDED, '--disable', 'hooks'] },
    { flags: [NO_TRUST_NEEDED], file: ['/codex/requirements.toml', 'allow_managed_hooks_only = true\n'] },
    { flags: [NO_TRUST_NEEDED], file: ['/codex/requirements.toml', '[features]\nhooks = false\n'] },
  ],
  gemini: [{ file: ['.gemini/settings.json', GEMINI_OFF] }, { file: ['/gemini-cli/settings.json', GEMINI_OFF] }],
  opencode: [{ flags: ['--pure'] }],
};

function runHeadless(desk, harness, { flags = [], env } = {}) {
  return desk.runHeadless([harness], desk.script('Go'), { flags, env });
}

async function assertUnrecorded(desk, harness, count) {
  await until(async () => assertFields((await desk.api.get('/v1/harnesses')).body.harnesses[0], { unrecorded: count }));
  assertFields(await findingOf(desk, harness), { severity: 'problem' });
  const out = join(desk.root, 'export');
  await cliText(desk, ['export', '--out', out]);
  assertFields(await cliJson(desk, ['verify', out, '--key', await keyOf(desk)]), { unrecorded: count });
}

for (const [harness, escapes] of Object.entries(ESCAPES)) {
  test(`each way of running ${harness} without hooks is noticed, and a run with them is not`, { skip: obstacle }, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(harness);
    const etc = await desk.privateEtc();
    await runHeadless(desk, harness, { flags: harness === 'codex' ? [NO_TRUST_NEEDED] : [] });
    for (const { file, ...how } of escapes) {
      const path = file && join(file[0].startsWith('/') ? etc : desk.cwd, file[0]);
      if (path) {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, file[1]);
        const { severity, message } = await findingOf(desk, harness);
        assert.ok(severity === 'problem' && message.includes(file[0]), message);
      }
      await runHeadless(desk, harness, how);
      if (path) rmSync(path);
    }
    assert.equal((await desk.api.events({ event_type: 'prompt_submitted' })).length, 1);
    await assertUnrecorded(desk, harness, escapes.length);
  });
}

test('Gemini CLI in a folder that it does not trust is noticed', { skip: obstacle }, async (t) => {
  const desk = await Desk.open(t);
  await desk.install('gemini');
  delete desk.env.GEMINI_CLI_TRUST_WORKSPACE;
  writeFileSync(join(desk.userHome, '.gemini/trustedFolders.json'), JSON.stringify({ [desk.cwd]: 'DO_NOT_TRUST' }));
  const pane = await Pane.open(desk);
  await pane.run('gemini');
  await pane.untilShown(/Type your message/);
  await pane.submit(desk.script('Go', [{ say: 'Unseen.' }]));
  await pane.untilShown(/Unseen\./);
  await assertUnrecorded(desk, 'gemini', 1);
});

const HOOK_FILES = {
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  copilot: '.copilot/hooks/rollcall.json',
  gemini: '.gemini/settings.json',
};

for (const [harness, name] of Object.entries(HOOK_FILES)) {
  test(`${harness} works as if it had no hooks, once their rollcall is gone`, { skip: obstacle }, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(harness);
    const file = join(desk.userHome, name);
    if (harness === 'claude') {
      // Its profile knows that it is ready by the first word of the status line.
      const statusLine = { type: 'command', command: 'echo mine-PS-000000' };
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), statusLine }));
      await cliText(desk, ['setup', harness]);
    }
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(`${rollcall} `, '/gone/rollcall '));

    const { terminal } = await Agent.start(desk, await Pane.open(desk), harness, { args: PROFILES[harness].trusting });
    await terminal.submit(desk.script('Go', [desk.tools[harness].shell('touch made.txt'), { say: 'It is made.' }]));
    await terminal.untilShown(/It is made\./);
    assert.ok(existsSync(join(desk.cwd, 'made.txt')));
    // Gemini CLI names a hook for as long as it runs. An error would stay.
    const complaint = /gone\/rollcall|not found|hook.*(error|fail)/i;
    await until(async () => assert.doesNotMatch(await terminal.untilShown(PROFILES[harness].ready), complaint));
    assert.deepEqual(await desk.api.events({ event_type: 'prompt_submitted' }), []);
  });
}
