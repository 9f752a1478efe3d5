// The README's examples work as pasted, and the manual's links lead somewhere.
import assert from 'node:assert/strict';
import { accessSync, constants, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { repository } from '../support/programs.mjs';
import { newSession, newWindow, withTerminals } from '../support/terminals.mjs';
import { addSamples } from '../support/transcripts.mjs';

const README = join(repository, 'README.md');
const blocks = [...readFileSync(README, 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)];
const blocksOf = (language) => blocks.filter((block) => block[1] === language).map((block) => block[2]);
const examples = blocksOf('sh').flatMap((block) => block.trim().split('\n'));
const isOurs = (line) => line.startsWith('rollcall ');

/** Without what differs from run to run. */
const steady = (text) => text.replaceAll(/-PS-\w{6}/g, '').replaceAll(/ \d+s /g, ' ').replaceAll(/ +/g, ' ').trim();

/** The three agents of the README's list, in tmux. */
async function startAgents({ box, openAgent }) {
  async function agent(where, harness) {
    const { pid } = await openAgent(where, harness);
    return (hook_event_name, fields) => {
      const input = JSON.stringify({ session_id: String(pid), cwd: box.cwd, hook_event_name, ...fields });
      return box.run('rollcall', ['hook', '--harness', harness], { input, env: { CLAUDE_PID: String(pid) } });
    };
  }
  const retry = await agent(newSession('work', 'retry'), 'claude');
  await retry('UserPromptSubmit', { prompt: 'Add a retry limit to the uploader' });
  const edit = { tool_name: 'Edit', tool_input: { file_path: join(box.cwd, 'src/upload.py') } };
  await retry('PostToolUse', edit);
  await retry('Stop', { last_assistant_message: 'It stops after three tries.' });

  const billing = await agent(newWindow('work', 'billing'), 'claude');
  await billing('UserPromptSubmit', { prompt: 'Move billing to Postgres' });
  await billing('PreToolUse', bash('echo hunter2'));
  await billing('PostToolUse', bash('echo hunter2'));
  await billing('PreToolUse', bash('npm run migrate'));
  await billing('PermissionRequest', bash('npm run migrate'));

  const checkout = await agent(newWindow('work', 'checkout'), 'gemini');
  await checkout('BeforeAgent', { prompt: 'Fix the flaky checkout test' });
  await checkout('BeforeTool', { tool_name: 'run_shell_command', tool_input: { command: 'make test' } });
}

test("the README's examples", async (t) => {
  const world = await withTerminals(t);
  const { box, api, tmux, takeStarts } = world;
  addSamples(box);
  writeFileSync(join(box.cwd, 'nightly.sh'), '#!/bin/sh\necho passed\n', { mode: 0o755 });

  /** For each command: runs its line, and checks what that printed. */
  const checks = {
    setup: async (run) => assert.match(await run(), /settings\.json: changed.*`rollcall import`/s),
    import: async (run) => assert.match(await run(), /^Imported \d+ events of 8 conversations/),
    async ls(run) {
      assert.match(await run(), /closed .* Uploader retries/);
      await startAgents(world);
      assert.deepEqual([steady(await run())], blocksOf('text').map(steady));
    },
    async jump(run) {
      await run();
      assert.equal(await tmux('display-message', '-p', '-t', 'work', '#{window_name}'), 'billing');
    },
    async resume(run) {
      await eventually(async () => {
        const { instances } = await api.list({ active_only: true });
        assert.ok(instances.every(({ terminal }) => terminal.tmux.window_name));
      });
      await tmux('kill-server');
      await eventually(async () => assert.match(await sh('rollcall ls --count'), /^3 lost/));
      assert.match(await run(), /in work:billing/);
      await takeStarts(3);
    },
    search: async (run) => assert.match(await run(), /Uploader retries\n.*\n.*rollcall resume odin-PS-/),
    usage: async (run) => assert.match(await run(), /^odin .*\$\d/m),
    blame: async (run) => assert.match(await run(), /asked: Add a retry limit to the uploader/),
    recap: async (run) => assert.match(await run(), /It stops after three tries/),
    async erase(run) {
      assert.match(await run({ typed: 'y\n' }), /Erase them\?.*Erased all the words in 2 events/s);
      assert.doesNotMatch(await sh('rollcall log --json'), /hunter2/);
    },
    run: async (run) => assert.match(await run(), /^passed/),
    ui: async (run) => assert.match(await run(), /^http:\/\/127\.0\.0\.1:\d+\/#token=/),
  };

  /** With `typed`, it runs in a terminal. */
  async function sh(line, { typed } = {}) {
    const { code, stdout, stderr } = await (typed
      ? box.run('script', ['-qec', line, '/dev/null'], { input: typed })
      : box.run('bash', ['-c', line]));
    assert.equal(code, 0, `${line}\n${stdout}${stderr}`);
    return stdout + stderr;
  }

  const lines = examples.filter(isOurs);
  const commands = lines.map((line) => line.split(' ')[1]);
  assert.deepEqual(commands, Object.keys(checks), 'each example needs its check');
  for (const [i, line] of lines.entries()) await checks[commands[i]]((options) => sh(line, options));
});

// These build the programs and run this very test, so they cannot be run from it.
test("the README's other commands are the ones that build and test", () => {
  const others = examples.filter((line) => !isOurs(line)).map((line) => line.replace(/ +#.*/, ''));
  assert.deepEqual(others, ['tools/run', 'export PATH="$PATH:$PWD/build/release/bin"', 'tools/test']);
  for (const script of [others[0], others[2]]) accessSync(join(repository, script), constants.X_OK);
  assert.deepEqual(new Set(blocks.map((block) => block[1])), new Set(['sh', 'text']));
});

test("the manual's links and anchors resolve", () => {
  const docs = join(repository, 'docs');
  const pages = [README, ...readdirSync(docs).filter((name) => name.endsWith('.md')).map((name) => join(docs, name))];
  const proseOf = (page) => readFileSync(page, 'utf8').replaceAll(/^```.*?^```/gms, '');
  const anchorsOf = (page) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title.toLowerCase().replaceAll(/[^\w -]/g, '').replaceAll(' ', '-'));
  const broken = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }));
  assert.deepEqual(broken, []);
});
