// Settings that keep rollcall's hooks from running, and hooks whose rollcall is gone.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { onlyInstance, payload } from '../support/hook-calls.mjs';
import { copyPrograms, rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { findingOf, trustCodexHooks } from '../support/setups.mjs';

// The machine's own /etc is never written to: another is mounted over it, for one command.
const withEtc = (folder, ...command) => ['-rm', 'sh', '-c', 'mount --bind "$0" /etc && exec "$@"', folder, ...command];
const noPrivateEtc = spawnSync('unshare', withEtc('/etc', 'true')).status !== 0 && 'NOT CHECKED: `unshare -rm` cannot mount here';

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

async function setUp(t, harness) {
  const box = new Sandbox(t);
  box.env.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  await cliText(box, ['setup', harness]);
  if (harness === 'codex') trustCodexHooks(box);
  return box;
}

for (const [harness, name, text] of [
  ['claude', 'etc/claude-code/managed-settings.json', '{"allowManagedHooksOnly": true}'],
  ['claude', 'etc/claude-code/managed-settings.d/10-off.json', '{"disableAllHooks": true}'],
  ['claude', 'odin/.claude/settings.json', '\ufeff{"disableAllHooks": true}\r\n'],
  ['claude', 'odin/.claude/settings.local.json', '{"disableAllHooks": true}'],
  ['codex', 'etc/codex/requirements.toml', 'allow_managed_hooks_only = true\n'],
  ['codex', 'etc/codex/requirements.toml', '[features]\nhooks = false\n'],
  ['codex', 'odin/.codex/config.toml', 'features.hooks = false\n'],
  ['gemini', 'etc/gemini-cli/settings.json', '{"hooksConfig": {"enabled": false}}'],
  ['gemini', 'odin/.gemini/settings.json', '{"hooksConfig": {"disabled": ["/bin/rollcall hook --harness gemini --home h"]}}'],
]) {
  test(`doctor has a problem with ${name}: ${text.trim()}`, { skip: noPrivateEtc }, async (t) => {
    const box = await setUp(t, harness);
    const examine = async () => {
      const { stdout } = await box.run('unshare', withEtc(box.folder('etc'), rollcall, 'doctor', '--json'));
      return JSON.parse(stdout).findings.find(({ check }) => check === harness);
    };
    assertFields(await examine(), { severity: 'ok' });
    write(join(box.root, name), text);
    const { severity, message, fix } = await examine();
    assert.ok(severity === 'problem' && message.includes(`/${name} `) && fix, message);
  });
}

test('a switch that is overridden, or does not reach our hooks, raises no alarm', async (t) => {
  const box = await setUp(t, 'claude');
  write(join(box.cwd, '.claude/settings.json'), '{"disableAllHooks": true}');
  write(join(box.cwd, '.claude/settings.local.json'), '{"disableAllHooks": false}');
  write(join(box.userHome, '.copilot/settings.json'), '{"disableAllHooks": true}');
  assert.doesNotMatch(await cliText(box, ['setup', 'copilot']), /hooks off/);
  for (const harness of ['claude', 'copilot']) assertFields(await findingOf(box, harness), { severity: 'ok' });
});

test("Codex's hooks are a problem until they are trusted, and again if one is disabled", async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['setup', 'codex']);
  assertFields(await findingOf(box, 'codex'), { severity: 'problem', fix: 'Open Codex, run /hooks, and trust them.' });
  trustCodexHooks(box);
  assertFields(await findingOf(box, 'codex'), { severity: 'ok' });
  writeFileSync(join(box.userHome, '.codex/config.toml'), 'enabled = false\n', { flag: 'a' });
  assert.match((await findingOf(box, 'codex')).message, /trust 1 of/);
});

test("an earlier release's entries are brought up to date, unless Codex trusts them", async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['setup', 'codex']);
  const file = join(box.userHome, '.codex/hooks.json');
  const present = readFileSync(file, 'utf8');
  const earlier = present.replace(/ 2>[^"]*/g, '');
  assert.notEqual(earlier, present);
  for (const expected of [present, earlier]) {
    writeFileSync(file, earlier);
    await cliText(box, ['setup', 'codex']);
    assert.equal(readFileSync(file, 'utf8'), expected);
    if (expected === present) trustCodexHooks(box);
  }
  assertFields(await findingOf(box, 'codex'), { severity: 'ok' });
});

const OWN_LINE = `read -r input; echo "it's mine" && true`;

/** Sets the harnesses up with that rollcall, and gives the commands that they will run. */
async function commandsOf(box, program) {
  write(join(box.userHome, '.claude/settings.json'), JSON.stringify({ statusLine: { type: 'command', command: OWN_LINE } }));
  for (const harness of ['claude', 'codex', 'gemini', 'copilot', 'cursor']) await box.run(program, ['setup', harness]);
  const files = ['.claude/settings.json', '.codex/hooks.json', '.gemini/settings.json', '.copilot/hooks/rollcall.json', '.cursor/hooks.json'];
  const settings = files.map((name) => JSON.parse(readFileSync(join(box.userHome, name))));
  const firstHook = ({ hooks }) => Object.values(hooks)[0].flatMap((entry) => entry.hooks ?? entry)[0].command;
  return { hooks: settings.map(firstHook), statusLine: settings[0].statusLine.command };
}

test("without its rollcall a hook is silent and succeeds, and one's own status line runs", async (t) => {
  const box = new Sandbox(t);
  const program = copyPrograms(box.folder('copy'));
  const { hooks, statusLine } = await commandsOf(box, program);
  rmSync(program);
  for (const shell of ['sh', 'bash']) {
    for (const command of hooks)
      assertFields(await box.run(shell, ['-c', command], { input: 'x'.repeat(1 << 20) }), { code: 0, stdout: '', stderr: '' });
    assertFields(await box.run(shell, ['-c', statusLine], { input: '{}\n' }), { code: 0, stdout: "it's mine\n", stderr: '' });
  }
});

test('the shell that a fallback keeps alive is not taken for the harness', async (t) => {
  const { box, api } = await withDaemon(t);
  const { hooks, statusLine } = await commandsOf(box, copyPrograms(box.folder('R&D; more')));
  const { stdout } = await box.run('sh', ['-c', statusLine], { input: payload(box, 'Status') });
  assert.match(stdout, /^it's mine\nodin-PS-[^\n]*\n$/);
  assert.equal((await onlyInstance(api)).process.pid, process.pid);
  await box.run('sh', ['-c', hooks[0]], { input: payload(box, 'SessionStart') });
  assert.equal((await onlyInstance(api)).process.pid, process.pid);
});
