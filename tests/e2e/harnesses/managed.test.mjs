// Hooks that an administrator sets up for every user.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { play, sample } from '../support/audits.mjs';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { assertFailed, contentsOf } from '../support/history.mjs';
import { bash, dataOf, feedHook, onlyInstance, payload } from '../support/hook-calls.mjs';
import { copyPrograms, rollcall } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const [OWN, MANAGED] = [['--harness', 'claude'], ['--harness', 'claude', '--managed']];
const both = (box, event, fields) => Promise.all([OWN, MANAGED].map((args) => feedHook(box, payload(box, event, fields), args)));

test("beside the user's own nothing is doubled, and a prompt typed twice is two", async (t) => {
  const { box, api } = await withDaemon(t);
  assert.equal((await both(box, 'SessionStart', { source: 'startup' })).filter(Boolean).length, 1);
  for (let turn = 0; turn < 2; turn++) {
    await both(box, 'UserPromptSubmit', { prompt: 'Again' });
    for (const event of ['PreToolUse', 'PostToolUse', 'Stop']) await both(box, event, bash('ls'));
  }
  for (const args of [MANAGED, MANAGED, MANAGED]) await feedHook(box, payload(box, 'UserPromptSubmit', { prompt: 'Alone' }), args);
  assert.deepEqual((await dataOf(api, 'prompt_submitted')).map(({ prompt }) => prompt), ['Again', 'Again', 'Alone', 'Alone', 'Alone']);
  for (const type of ['tool_started', 'tool_finished', 'turn_ended']) assert.equal((await dataOf(api, type)).length, 2, type);
  const told = await both(box, 'SessionStart', { source: 'compact' });
  assert.equal(JSON.stringify(told).match(/# Brief of/g).length, 1);
});

test('reports that waited in the spool are paired by when they happened', async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['start']);
  await cliText(box, ['stop']);
  await both(box, 'UserPromptSubmit', { prompt: 'Spooled' });
  const { api } = await startDaemon(box);
  const report = (managed, seconds, request_id) => api.post('/v1/reports', {
    source: 'hook', kind: 'event', harness: { name: 'claude', session_id: 'one' }, managed, request_id,
    event_type: 'prompt_submitted', event_data: { prompt: 'Late' }, occurred_at: new Date(Date.now() - seconds * 1000),
  });
  for (const args of [[true, 60, 'a'], [false, 40, 'b'], [true, 39, 'c'], [true, 39, 'c']]) await report(...args);
  assert.deepEqual((await dataOf(api, 'prompt_submitted')).map(({ prompt }) => prompt), ['Spooled', 'Late', 'Late']);
});

for (const [name, prompt] of [['title-thread', 'x [[cx1]]'], ['auto-review', 'x [[cx3]]']]) {
  test(`Codex's hidden ${name} is nobody's work`, async (t) => {
    const { box, api } = await withDaemon(t);
    const payloads = sample(box, `codex-managed-${name}`);
    await play(box, 'codex', payloads, ['--managed']);
    assertFields((await onlyInstance(api)).harness, { session_id: payloads[0].session_id });
    assert.deepEqual((await dataOf(api, 'prompt_submitted')).map((data) => data.prompt), [prompt]);
    assert.deepEqual((await dataOf(api, 'tool_started')).map(({ bypass }) => bypass), [undefined]);
  });
}

test('a run of Codex that keeps no transcript is still recorded', async (t) => {
  const { box, api } = await withDaemon(t);
  const hidden = sample(box, 'codex-managed-title-thread').filter(({ transcript_path }) => !transcript_path);
  await play(box, 'codex', hidden.map((it) => ({ ...it, prompt: 'Post the report' })), ['--managed']);
  assertFields(await onlyInstance(api), { title: 'Post the report', status: 'closed', last_reply: 'done' });
});

const POLICIES = {
  'etc/codex/requirements.toml': '# Ours\r\nallowed_approval_policies = ["on-request"]\r\n\r\n[ features ] # Pinned\r\nweb = false\r\n\r\n[[hooks.Stop]]\r\n[[hooks.Stop.hooks]]\r\ntype = "command"\r\ncommand = "logger"',
  'etc/gemini-cli/settings.json': '{\n\t"tools": {"sandbox": true},\n\t"hooks": {"AfterTool": [{"hooks": [{"command": "logger"}]}]}\n}\n',
  'etc/opencode/opencode.json': '\ufeff{"plugin": ["theirs"], "share": "disabled"}',
};

function withImage(t, policies = {}) {
  const box = new Sandbox(t);
  const root = box.folder('image');
  for (const [name, text] of Object.entries(policies)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: 0o644 });
  }
  const system = ['setup', '--system', '--root', root, '--program', '/usr/bin/rollcall'];
  const toml = (name) => JSON.parse(spawnSync('python3', ['-c', 'import json, sys, tomllib; print(json.dumps(tomllib.load(sys.stdin.buffer)))'], { input: readFileSync(join(root, name)) }).stdout);
  return { box, root, system, toml, read: (name) => readFileSync(join(root, name), 'utf8') };
}

for (const policies of [{}, POLICIES]) {
  test(`setup --system is undone exactly, with ${Object.keys(policies).length} other policies`, async (t) => {
    const { box, root, system, toml, read } = withImage(t, policies);
    const before = contentsOf(root);
    await cliText(box, [...system, '--dry-run']);
    assert.deepEqual(contentsOf(root), before);
    assert.equal((await box.run('sh', ['-c', 'umask 077; exec "$@"', 'sh', rollcall, ...system])).code, 0);
    for (const name of Object.keys(contentsOf(root)).filter((it) => !it.endsWith('backup'))) {
      assert.deepEqual([name, dirname(name)].map((it) => statSync(join(root, it)).mode & 0o777), [0o644, 0o755], name);
      assert.doesNotMatch(read(name), /--home|statusline/, name);
    }
    const codex = toml('etc/codex/requirements.toml');
    assert.equal(codex.features.hooks, true);
    assert.match(codex.hooks.Stop.at(-1).hooks[0].command, /^\/usr\/bin\/rollcall hook --harness codex --managed .*\|\|/);
    assert.equal(JSON.parse(read('etc/gemini-cli/settings.json')).hooksConfig.enabled, true);
    assert.equal(JSON.parse(read('etc/github-copilot/policy.d/50-rollcall.json')).hooks.Stop[0].type, 'command');
    if (policies === POLICIES) assert.deepEqual([codex.features.web, codex.hooks.Stop[0].hooks[0].command], [false, 'logger']);

    const { harnesses } = await cliJson(box, system);
    assert.deepEqual(new Set(harnesses.flatMap(({ files }) => files.map(({ result }) => result))), new Set(['unchanged']));
    await cliText(box, [...system, '--remove']);
    assert.deepEqual(contentsOf(root), before);
  });
}

test("the administrator's own switches and later edits stay", async (t) => {
  const name = 'etc/codex/requirements.toml';
  const off = withImage(t, { [name]: '[features]\nhooks = false\n' });
  await cliText(off.box, off.system);
  assert.equal(off.toml(name).features.hooks, false);

  const { box, root, system, toml, read } = withImage(t);
  await cliText(box, system);
  writeFileSync(join(root, name), read(name).replace('hooks = true', 'web = false\n$&'));
  appendFileSync(join(root, name), '[rules]\nstrict = true\n');
  await cliText(box, [...system, '--remove']);
  assert.deepEqual(toml(name), { features: { web: false }, rules: { strict: true } });

  const inline = withImage(t, { [name]: 'features = { web = false }\n' });
  assertFailed(await cli(inline.box, inline.system), /requirements\.toml: left alone/);
  assert.equal(inline.read(name), 'features = { web = false }\n');
});

test("a user's own entries for Copilot would do as a policy", async (t) => {
  const box = new Sandbox(t);
  await cliText(box, ['setup', 'copilot']);
  const { hooks } = JSON.parse(readFileSync(join(box.userHome, '.copilot/hooks/rollcall.json')));
  assert.ok(Object.values(hooks).flat().every(({ type }) => type === 'command'));
});

// In a user namespace, root's libraries would look like a stranger's.
const notRoot = (process.getuid() !== 0 || spawnSync('unshare', ['--mount', 'true']).status !== 0) &&
  'NOT CHECKED: a private /etc with files of root needs root, and the right to make a mount namespace';

test('in a private /etc: only a program that is root\'s alone is set up, and doctor knows of it', { skip: notRoot }, async (t) => {
  const box = new Sandbox(t);
  const script = `set -e
    cp -a /etc "$HOME/etc"; mount --bind "$HOME/etc" /etc
    mount -t tmpfs -o mode=755 tmpfs /mnt; cp -R "$HOME/programs/." /mnt; chmod -R 755 /mnt
    try() { "$@" 2>&1 || true; echo ---; }
    try "$0" setup --system
    chown 1000 /mnt/bin/rollcalld; try /mnt/bin/rollcall setup --system; chown 0 /mnt/bin/rollcalld
    ln -s "$HOME/programs/bin" /mnt/link; try /mnt/link/rollcall setup --system
    try /mnt/bin/rollcall setup --system
    mkdir "$HOME/.codex" "$HOME/.claude"; echo '{"disableAllHooks":true}' >"$HOME/.claude/settings.json"
    sed -i '1i allow_managed_hooks_only = true' /etc/codex/requirements.toml
    /mnt/bin/rollcall start >/dev/null; try /mnt/bin/rollcall doctor
    echo '{"disableAllHooks":true}' >/etc/claude-code/managed-settings.json
    sed -i s,/mnt/bin,/gone, /etc/codex/requirements.toml; try /mnt/bin/rollcall doctor
    /mnt/bin/rollcall stop`;
  const { code, stdout, stderr } = await box.run('unshare', ['--mount', 'sh', '-c', script, copyPrograms(box.folder('user/programs'))], { patienceMs: 120_000 });
  assert.equal(code, 0, stderr);
  const [inTmp, ofAnother, linked, done, healthy, broken] = stdout.split('---\n');
  for (const refusal of [inTmp, linked]) assert.match(refusal, /Others than root can change \//);
  assert.match(ofAnother, /Others than root can change \/mnt\/bin\/rollcalld/);
  assert.match(done, /50-rollcall\.json: changed/);
  assert.match(healthy, /claude +ok +Claude Code is set up for every user.*\ncodex +ok +Codex is set up for every user/);
  assert.match(broken, /claude +problem +\/etc\/claude-code\/managed-settings\.json switches all hooks off/);
  assert.match(broken, /codex +problem +Codex is set up for every user to run \/gone\/rollcall, which is missing/);
});

test("an image's policy against hooks is named, and its links are not followed out", async (t) => {
  const box = new Sandbox(t);
  const [image, outside] = [join(box.root, 'image'), join(box.root, 'outside')];
  for (const folder of [join(image, 'etc/claude-code'), outside]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(image, 'etc/claude-code/managed-settings.json'), '{"disableAllHooks": true}');
  symlinkSync(outside, join(image, 'etc/codex'));
  const { code, stdout } = await cli(box, ['setup', '--system', '--root', image, '--program', '/usr/bin/rollcall']);
  assert.equal(code, 1);
  assert.match(stdout, /disableAllHooks[^]*a link leads out of the image[^]*some sessions are not recorded/);
  assert.deepEqual(readdirSync(outside), []);
});
