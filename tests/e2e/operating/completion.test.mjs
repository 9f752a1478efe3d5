// Tab, pressed in real shells on a terminal.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cli } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { install, obstacle } from '../support/install.mjs';
import { Sandbox } from '../support/sandbox.mjs';

// What is typed before Tab, and what Tab adds. The folder holds notes.txt and elsewhere/.
const CASES = [
  ['rollcall heartb', 'eat'],
  ['rollcall --vers', 'ion'],
  ['rollcall --json regi', 'ster'],
  ['rollcall --home log regi', 'ster'],
  ['rollcall --home=log regi', 'ster'],
  ['rollcall --home elsew', 'here'],
  ['rollcall heartbeat --context-p', 'ercent'],
  ['rollcall --home log heartbeat x --context-p', 'ercent'],
  ['rollcall ls --js', 'on'],
  ['rollcall ls --context-p', ''],
  ['rollcall ls --project heartbeat --context-p', ''],
  ['rollcall ls heartb', ''],
  ['rollcall run -- true --instance-t', ''],
  ['rollcall ls --state wai', 'ting'],
  ['rollcall setup gem', 'ini'],
  ['rollcall setup --dry', '-run'],
  ['rollcall verify --head note', 's.txt'],
];

const LINE_START = '\x01';
const LINE_END = '\x05';

const SHELLS = {
  bash: {
    start: 'bash --norc',
    sourced: 'source <(rollcall completion bash)',
    installed: 'source ~/.local/share/bash-completion/completions/rollcall',
  },
  zsh: {
    start: 'zsh -f',
    sourced: 'autoload compinit; compinit -uD; source <(rollcall completion zsh)',
    installed: 'fpath+=~/.local/share/zsh/site-functions; autoload compinit; compinit -uD',
  },
  fish: {
    start: 'fish --private',
    sourced: 'rollcall completion fish | source',
    installed: 'true',
  },
};

/** Resolves to a function that types a line, presses Tab, and resolves to the line as it is then. */
async function openTerminal(box, start, preparation) {
  box.folder('user/.local/share/fish/generated_completions'); // Or fish reads every manual page.
  const terminal = box.spawn('script', ['-qc', start, '/dev/null'], { env: { TERM: 'xterm' } });
  let lines = 0;
  async function enter(keys) {
    const answer = join(box.root, `line-${++lines}`);
    terminal.process.stdin.write(`${keys} > ${answer}\n`);
    return eventually(() => {
      const text = readFileSync(answer, 'utf8');
      assert.match(text, /\n$/, terminal.stdout);
      return text.replace(/[ /]*\n$/, '');
    });
  }
  await enter(`${preparation}; echo ready`);
  return (typed) => enter(`${typed}\t${LINE_START}echo ${LINE_END}`);
}

for (const [shell, ways] of Object.entries(SHELLS)) {
  for (const way of ['sourced', 'installed']) {
    test(`${shell} completes, ${way}`, { skip: obstacle('script', shell) }, async (t) => {
      const box = new Sandbox(t);
      box.folder('odin/elsewhere');
      writeFileSync(join(box.cwd, 'notes.txt'), '');
      if (way === 'installed') await install(box, join(box.userHome, '.local'));
      const complete = await openTerminal(box, ways.start, ways[way]);
      for (const [typed, added] of CASES) assert.equal(await complete(typed), typed + added);
    });
  }
}

test('an unknown shell is bad usage', async (t) => {
  const { code, stdout, stderr } = await cli(new Sandbox(t), ['completion', 'tcsh']);
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, /bash, zsh or fish/);
});
