// The README's examples work as pasted, and the manual's links lead somewhere.
import assert from 'node:assert/strict';
import { accessSync, constants, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { inSeconds, statusLine, takeTurn } from '../support/agents.mjs';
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
const steady = (text) =>
  text.replaceAll(/-PS-\w{6}| \d+s\b|(\w{3} )?\d\d:\d\d/g, '').replaceAll(/ +/g, ' ').replaceAll('\r', '').trim();

/** The agents of the README's list, in tmux. */
async function startAgents({ box, openAgent, until }) {
  const retry = await openAgent(newSession('work', 'retry'), 'claude');
  const edit = { tool_name: 'Edit', tool_input: { file_path: join(box.cwd, 'src/upload.py') } };
  await takeTurn(retry, 'Add a retry limit', 'PostToolUse', edit);
  await retry.hook('Stop', { last_assistant_message: 'It stops after three tries. Shall I open a pull request?' });

  const billing = await openAgent(newWindow('work', 'billing'), 'claude');
  await takeTurn(billing, 'Migrate billing', 'PreToolUse', bash('echo hunter2'));
  await billing.hook('PostToolUse', bash('echo hunter2'));
  await billing.hook('PreToolUse', bash('npm run migrate'));
  await billing.hook('PermissionRequest', bash('npm run migrate'));

  const checkout = await openAgent(newWindow('work', 'checkout'), 'gemini');
  await checkout.hook('BeforeAgent', { prompt: 'Fix the checkout test' });
  await checkout.hook('BeforeTool', { tool_name: 'run_shell_command', tool_input: { command: 'make test' } });

  const react = await openAgent(newWindow('work', 'react'), 'claude');
  await takeTurn(react, 'Upgrade to React 19', 'StopFailure', { error: 'rate_limit', last_assistant_message: "You've hit your limit" });
  const five_hour = { used_percentage: 42, resets_at: inSeconds(3600) };
  const seven_day = { used_percentage: 17, resets_at: inSeconds(200_000) };
  await statusLine(box, { session: String(react.pid), cwd: box.cwd, child: react }, { five_hour, seven_day });
  await until(react.id, { needs_you: 'failed' });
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
      const { stdout } = await box.run('script', ['-qec', 'stty cols 80; rollcall ls', '/dev/null'], { env: { NO_COLOR: '1' } });
      assert.deepEqual([steady(stdout)], blocksOf('text').map(steady));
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
      await eventually(async () => assert.match(await sh('rollcall ls --count'), /^4 lost/));
      assert.match(await run(), /in work:billing/);
      await takeStarts(4);
    },
    search: async (run) => assert.match(await run(), /Uploader retries\n.*\n.*rollcall resume odin-PS-/),
    read: async (run) => assert.match(await run(), /^Migrate billing\n.*> Migrate billing\n.*tool call/s),
    usage: async (run) => assert.match(await run(), /^odin .*\$\d/m),
    blame: async (run) => assert.match(await run(), /asked: Add a retry limit/),
    recap: async (run) => assert.match(await run(), /It stops after three tries/),
    audit: async (run) => assert.match(await run(), /Who ran what.* ran gemini in odin, with 1 call/s),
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

// These build the programs and run this very test, so they cannot be run from it. The archive's
// test runs the first block.
test("the README's other commands are the ones that build and test", () => {
  const later = examples.slice(examples.findIndex(isOurs));
  const others = later.filter((line) => !isOurs(line)).map((line) => line.replace(/ +#.*/, ''));
  assert.deepEqual(others, ['tools/run', 'export PATH="$PATH:$PWD/build/release/bin"', 'tools/test']);
  for (const script of [others[0], others[2]]) accessSync(join(repository, script), constants.X_OK);
  assert.deepEqual(new Set(blocks.map((block) => block[1])), new Set(['sh', 'text']));
});

test("the manual's links and anchors resolve", () => {
  const docs = join(repository, 'docs');
  const pages = [README, join(repository, 'CONTRIBUTING.md'), ...readdirSync(docs).filter((name) => name.endsWith('.md')).map((name) => join(docs, name))];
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
