// `rollcall setup` on settings as people keep them.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { cli, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { contentsOf } from '../support/history.mjs';
import { onlyInstance, payload } from '../support/hook-calls.mjs';
import { copyPrograms, rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { findingOf, trustCodexHooks } from '../support/setups.mjs';

const CLAUDE = '.claude/settings.json';
const CODEX = '.codex/config.toml';
const OWN_HOOK = { matcher: 'Bash', hooks: [{ type: 'command', command: 'my-check' }] };
const SERVERS = { mcpServers: { mine: { command: 'my-server' } } };
const SETTINGS = {
  [CLAUDE]: {
    model: 'grüße',
    hooks: { PreToolUse: [OWN_HOOK], Stop: [] },
    statusLine: { type: 'command', command: `echo "it's mine"` },
  },
  '.claude.json': { projects: { '/src/rollcall': {} }, mcpServers: {} },
  '.codex/hooks.json': { hooks: { PreToolUse: [OWN_HOOK] } },
  '.gemini/settings.json': { hooks: { BeforeTool: [OWN_HOOK] }, ...SERVERS },
  '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: 'my-check' }] } },
  '.cursor/mcp.json': SERVERS,
};
const TOML = `# Mine\nmodel = "o" # Fast\n\n[mcp_servers.mine]\ncommand = 'my-server'\n# The end\n`;

const read = (box, name) => fs.readFileSync(join(box.userHome, name), 'utf8');
const readJson = (box, name) => JSON.parse(read(box, name).replace('\ufeff', ''));

function write(box, name, text) {
  const path = join(box.userHome, name);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
  return path;
}

function assertHolds(actual, expected) {
  if (typeof expected !== 'object') return assert.equal(actual, expected);
  for (const [key, value] of Object.entries(expected)) assertHolds(actual[key], value);
}

const STYLES = {
  plain: { indent: 2, save: (text) => text, shape: /^\{\n {2}"/ },
  tabs: { indent: '\t', save: (text) => text.trimEnd(), shape: /^\{\n\t".*\}$/s },
  CRLF: { indent: 4, save: (text) => text.replaceAll('\n', '\r\n'), shape: /^(.*\r\n)+$/ },
  'mixed line ends': { indent: 2, save: (text) => text.replace(/\n/, '\r\n'), shape: /^\{\r\n/ },
  'a byte-order mark': { indent: 2, save: (text) => `\ufeff${text}`, shape: /^\ufeff\{/ },
};

for (const [style, { indent, save, shape }] of Object.entries(STYLES)) {
  test(`setup merges, repeats and is undone in all four harnesses: ${style}`, async (t) => {
    const box = new Sandbox(t);
    for (const [name, settings] of Object.entries(SETTINGS)) {
      write(box, name, save(`${JSON.stringify(settings, null, indent)}\n`));
    }
    write(box, CODEX, save(TOML));
    const before = contentsOf(box.userHome);
    assert.match(await cliText(box, ['setup', '--dry-run']), /^\+.*hook --harness gemini/m);
    await cliText(box, ['setup', '--remove']);
    assert.deepEqual(contentsOf(box.userHome), before);

    assert.match(await cliText(box, ['setup']), /Left to do: .*\/hooks/);
    for (const [name, { statusLine, ...kept }] of Object.entries(SETTINGS)) {
      assertHolds(readJson(box, name), kept);
      assert.match(read(box, name), shape);
      assert.ok(read(box, name).includes(rollcall), name);
    }
    assert.ok(read(box, CODEX).replace(/\r/g, '').includes(TOML));
    assert.match(read(box, CODEX), /^\[mcp_servers\.rollcall\]/m);
    const after = contentsOf(box.userHome);
    for (const [name, hash] of Object.entries(before)) {
      assert.ok(Object.values(after).includes(hash), `no backup of ${name}`);
    }

    await cliText(box, ['setup']);
    assert.deepEqual(contentsOf(box.userHome), after);
    await cliText(box, ['setup', '--remove']);
    assert.deepEqual(contentsOf(box.userHome), before);
  });
}

test('--remove deletes files that setup made, and keeps what the user has added', async (t) => {
  const box = new Sandbox(t);
  for (const name of ['claude', 'codex', 'gemini', 'cursor']) await cliText(box, ['setup', name]);
  write(box, CLAUDE, JSON.stringify({ ...readJson(box, CLAUDE), model: 'new' }));
  await cliText(box, ['setup', '--remove']);
  assert.deepEqual(Object.keys(contentsOf(box.userHome)), [CLAUDE]);
  assert.deepEqual(readJson(box, CLAUDE), { model: 'new' });
});

test('a symbolic link stays one, and its target keeps its mode', async (t) => {
  const box = new Sandbox(t);
  const target = write(box, 'dotfiles/claude.json', '{}\n');
  fs.chmodSync(target, 0o640);
  const link = join(box.folder('user/.claude'), 'settings.json');
  fs.symlinkSync('../dotfiles/claude.json', link);
  for (const [flags, content] of [[[], /rollcall/], [['--remove'], /^\{\}\n$/]]) {
    await cliText(box, ['setup', 'claude', ...flags]);
    assert.ok(fs.lstatSync(link).isSymbolicLink());
    assert.match(fs.readFileSync(target, 'utf8'), content);
    assert.equal(fs.statSync(target).mode & 0o777, 0o640);
  }
});

test('a file that cannot be rewritten faithfully is left alone, with a snippet', async (t) => {
  for (const [harness, name, text, reason] of [
    ['gemini', '.gemini/settings.json', '{\n  // Mine\n  "a": 1\n}\n', /comments/],
    ['claude', CLAUDE, '{\n"a": 1,\n}', /cannot be read at line 3/],
    ['claude', CLAUDE, '{"hooks": []}', /not an object/],
    ['codex', CODEX, 'model = \n', /cannot be read/],
    ['codex', CODEX, 'mcp_servers = { mine = { command = "a" } }\n', /safely/],
    ['codex', CODEX, '[mcp_servers.rollcall]\ncommand = "old"\nargs = ["mcp", "--home", "h"]\nenv = { A = "b" }\n', /safely/],
  ]) {
    const box = new Sandbox(t);
    write(box, name, text);
    const { code, stdout } = await cli(box, ['setup', harness]);
    assert.equal(code, 1, text);
    assert.match(stdout, reason);
    assert.match(stdout, /by hand:.*--home/s);
    assert.equal(read(box, name), text);
  }
});

test('a bridge that the user wrote by hand stays, through setup and --remove', async (t) => {
  const box = new Sandbox(t);
  const own = {
    '.claude.json': '{"mcpServers":{"rollcall":{"command":"rollcall","args":["mcp","--no-presence"]}}}',
    [CODEX]: '[mcp_servers.rollcall]\ncommand = "rollcall"\nargs = ["mcp"]\n',
  };
  for (const [name, text] of Object.entries(own)) write(box, name, text);
  for (const flags of [[], ['--remove']]) {
    for (const harness of ['claude', 'codex']) await cliText(box, ['setup', harness, ...flags]);
    for (const [name, text] of Object.entries(own)) assert.equal(read(box, name), text);
  }
});

test('entries merged by hand into a file with comments count as set up', async (t) => {
  const box = new Sandbox(t);
  const name = '.gemini/settings.json';
  write(box, name, '// Mine\n{}\n');
  const { harnesses } = JSON.parse((await cli(box, ['setup', 'gemini', '--json'])).stdout);
  write(box, name, `// Mine\n${harnesses[0].files[0].snippet}`);
  assert.match(await cliText(box, ['setup', 'gemini']), /settings.json: unchanged/);
});

test('a read-only file gets no backup, and --dry-run foresees the refusal', async (t) => {
  const box = new Sandbox(t);
  fs.chmodSync(write(box, '.gemini/settings.json', '{}\n'), 0o444);
  for (const flags of [['--dry-run'], []]) {
    assert.match((await cli(box, ['setup', 'gemini', ...flags])).stdout, /it is read-only/);
  }
  assert.deepEqual(Object.keys(contentsOf(box.userHome)), ['.gemini/settings.json']);
});

test('setup and doctor say when the settings switch all hooks off', async (t) => {
  for (const [harness, name, text] of [
    ['claude', CLAUDE, '{"disableAllHooks":true}'],
    ['gemini', '.gemini/settings.json', '{"hooksConfig":{"enabled":false}}'],
    ['codex', CODEX, '[features]\nhooks = false\n'],
  ]) {
    const box = new Sandbox(t);
    assert.doesNotMatch(await cliText(box, ['setup', harness]), /hooks off/);
    write(box, name, text);
    assert.match(await cliText(box, ['setup', harness]), /switches all hooks off.*Take .* out/);
    assert.match((await cli(box, ['doctor'])).stdout, /switches all hooks off/);
  }
});

test('setup and doctor say when Gemini does not trust the folder', async (t) => {
  const box = new Sandbox(t);
  assert.match(await cliText(box, ['setup', 'gemini']), /does not trust .*odin.*\/permissions/);
  const link = join(box.root, 'link');
  fs.symlinkSync(box.cwd, link);
  for (const [rules, severity, env] of [
    [{}, 'advice'],
    [{}, 'ok', { GEMINI_CLI_TRUST_WORKSPACE: 'true' }],
    [{ [link]: 'TRUST_FOLDER' }, 'ok'],
    [{ [join(box.root, 'od')]: 'TRUST_FOLDER' }, 'advice'],
    [{ [box.userHome]: 'TRUST_PARENT' }, 'ok'],
    [{ [box.cwd]: 'DO_NOT_TRUST', [box.root]: 'TRUST_FOLDER' }, 'advice'],
    [['not', 'rules'], 'advice'],
  ]) {
    write(box, '.gemini/trustedFolders.json', JSON.stringify(rules));
    assert.equal((await findingOf(box, 'gemini', { env })).severity, severity, JSON.stringify(rules));
  }
});

test('--remove says what to do about open sessions, if it removed anything', async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['setup', 'codex']);
  assert.match(await cliText(box, ['setup', 'codex', '--remove']), /Restart any Codex sessions/);
  assert.doesNotMatch(await cliText(box, ['setup', 'codex', '--remove']), /Restart/);
});

test('--no-mcp gives hooks alone, whether or not the bridge was there', async (t) => {
  const box = new Sandbox(t);
  box.env.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  for (const [name, settings] of Object.entries(SETTINGS)) write(box, name, JSON.stringify(settings));
  write(box, CODEX, TOML);
  const before = contentsOf(box.userHome);
  await cliText(box, ['setup', '--no-mcp']);
  const alone = contentsOf(box.userHome);
  for (const name of [CODEX, '.claude.json', '.cursor/mcp.json']) assert.equal(alone[name], before[name]);
  assert.deepEqual(readJson(box, '.gemini/settings.json').mcpServers, SERVERS.mcpServers);
  for (const harness of ['claude', 'gemini', 'cursor']) {
    const { severity, message } = await findingOf(box, harness);
    assert.ok(severity === 'ok' && message.includes('hooks alone'), message);
  }

  await cliText(box, ['setup']);
  assert.match(read(box, CODEX), /mcp_servers\.rollcall/);
  await cliText(box, ['setup', '--no-mcp']);
  assert.deepEqual(contentsOf(box.userHome), alone);
  await cliText(box, ['setup', '--remove']);
  assert.deepEqual(contentsOf(box.userHome), before);
});

test('entries name the link that rollcall was run by, and doctor misses what is gone', async (t) => {
  const box = new Sandbox(t);
  const link = join(box.folder('bin'), 'rollcall');
  const upgradeTo = (version) => {
    copyPrograms(box.folder(version));
    fs.rmSync(link, { force: true });
    fs.symlinkSync(`../${version}/bin/rollcall`, link);
  };
  const env = { PATH: `${dirname(link)}:${box.env.PATH}` };
  upgradeTo('1.0');
  await box.run('sh', ['-c', 'rollcall setup claude; ../bin/rollcall setup codex --no-mcp'], { env });
  upgradeTo('1.1');
  fs.rmSync(join(box.root, '1.0'), { recursive: true });
  assert.equal(readJson(box, '.claude.json').mcpServers.rollcall.command, link);
  assert.ok(read(box, '.codex/hooks.json').includes(`"${link} hook`));
  assert.match((await box.run(link, ['doctor'])).stdout, /claude +ok/);

  await startDaemon(box);
  trustCodexHooks(box);
  await cliText(box, ['doctor']);
  fs.rmSync(link);
  const { code, stdout } = await cli(box, ['doctor']);
  assert.equal(code, 1);
  assert.match(stdout, /claude +problem .*bin\/rollcall, which is missing.*\n.*setup claude\n/);
  assert.match(stdout, /codex +problem .*\n.*setup codex --no-mcp\n/);
});

test('when another tool wraps the status line, each runs once', async (t) => {
  const box = new Sandbox(t);
  const command = () => readJson(box, CLAUDE).statusLine.command;
  const set = (command) => write(box, CLAUDE, JSON.stringify({ statusLine: { type: 'command', command } }));
  async function assertEachRunsOnce() {
    const { stdout } = await box.run('sh', ['-c', command()], { input: '{}' });
    assert.deepEqual(stdout.match(/^\w+/gm).sort(), ['mine', 'rollcall', 'wrapper'], command());
  }
  set('echo mine');
  await cliText(box, ['setup', 'claude']);
  const ours = command();

  const wrapper = write(box, 'wrapper', `#!/bin/sh\necho wrapper\nsh -c "\${1:-$(cat ~/wrapped)}"\n`);
  fs.chmodSync(wrapper, 0o755);
  for (const inline of [`${wrapper} "${ours}"`, `${ours} && echo wrapper`]) {
    set(inline);
    await cliText(box, ['setup', 'claude']);
    await assertEachRunsOnce();
    assert.match(await cliText(box, ['setup', 'claude', '--remove']), /still runs rollcall/);
    assert.equal(command(), inline);
  }

  // This one keeps what it wraps in a file of its own.
  write(box, 'wrapped', ours);
  set(wrapper);
  await cliText(box, ['setup', 'claude']);
  await assertEachRunsOnce();

  // Installed again, it wraps the command that chains it.
  write(box, 'wrapped', `echo mine; ${command()}`);
  await assertEachRunsOnce();
  set(wrapper);
  await assertEachRunsOnce();
});

test('the installed commands run from paths with spaces and quotes', async (t) => {
  const box = new Sandbox(t);
  const folder = box.folder(`it's "my" $place`);
  const program = copyPrograms(folder);
  box.home = join(folder, 'home');
  const { api } = await startDaemon(box);
  write(box, CLAUDE, JSON.stringify(SETTINGS[CLAUDE]));
  await cliText(box, ['setup', 'claude']);
  for (const harness of ['claude', 'codex']) {
    assert.equal((await box.run(program, ['setup', harness, '--home', box.home])).code, 0);
  }
  assert.ok(read(box, CODEX).includes(`command = ${JSON.stringify(program)}`));
  const { hooks, statusLine } = readJson(box, CLAUDE);
  assert.equal(hooks.SessionStart.length, 1);
  const input = payload(box, 'SessionStart');
  const run = async ({ command }) => (await box.run('sh', ['-c', command], { input })).stdout;
  const told = await run(hooks.SessionStart[0].hooks[0]);
  const { instance_id: id } = await onlyInstance(api);
  assert.ok(told.includes(id));
  assert.ok((await run(statusLine)).startsWith(`it's mine\n${id}`));
});

const PLUGIN = '.config/opencode/plugins/rollcall.js';
const PLUGIN_HOOK = '.config/opencode/plugins/rollcall/hook.js';

test('Copilot CLI and OpenCode are set up, checked, and left as they were found', async (t) => {
  const box = new Sandbox(t);
  write(box, '.copilot/mcp-config.json', JSON.stringify(SERVERS));
  write(box, '.config/opencode/opencode.json', '{"mcp": {"mine": {"type": "local", "command": ["mine"]}}}');
  const before = contentsOf(box.userHome);
  await cliText(box, ['setup']);
  assert.doesNotMatch(await cliText(box, ['setup']), /: changed/);
  assert.match(readJson(box, '.copilot/hooks/rollcall.json').hooks.PreToolUse[0].command, /copilot .* \|\| cat >\/dev\/null$/);
  assert.deepEqual(readJson(box, '.config/opencode/opencode.json').mcp.rollcall.command, [rollcall, 'mcp', '--home', box.home]);
  assert.ok(read(box, PLUGIN_HOOK).includes(`const COMMAND = ["${rollcall}","hook","--harness","opencode"`));

  write(box, PLUGIN_HOOK, read(box, PLUGIN_HOOK).replace(rollcall, '/gone/rollcall'));
  assert.match((await cli(box, ['doctor'])).stdout, /\/gone\/rollcall/);
  await cliText(box, ['setup', '--remove']);
  assert.deepEqual(contentsOf(box.userHome), before);
});

test('the plugin that was one file is noticed, and replaced or removed', async (t) => {
  const box = new Sandbox(t);
  const oneFile = [
    "// rollcall's plugin for OpenCode. `rollcall setup opencode` writes this file, and overwrites edits.",
    `const COMMAND = ["${rollcall}","hook","--harness","opencode"];`,
    'export const Rollcall = async () => ({});',
  ].join('\n');
  write(box, PLUGIN, oneFile);
  await cliText(box, ['setup', 'opencode', '--remove']);
  assert.deepEqual(fs.readdirSync(join(box.userHome, '.config/opencode/plugins')), []);

  write(box, PLUGIN, oneFile);
  assert.match((await cli(box, ['doctor'])).stdout, /rollcall setup opencode/);
  await cliText(box, ['setup', 'opencode']);
  assert.match(read(box, PLUGIN), /export default/);
  await cliText(box, ['setup', 'opencode', '--remove']);
  assert.deepEqual(fs.readdirSync(join(box.userHome, '.config/opencode/plugins')), []);
});

test("a plugin of the user's own that has rollcall's name is left alone", async (t) => {
  const box = new Sandbox(t);
  write(box, PLUGIN, '// My own rollcall\n');
  assert.equal((await cli(box, ['setup', 'opencode'])).code, 1);
  await cliText(box, ['setup', 'opencode', '--remove']);
  assert.equal(read(box, PLUGIN), '// My own rollcall\n');
});
