// Tab, pressed in real shells on a terminal.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { REGISTER, cli, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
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

for (const [shell, { start, sourced }] of Object.entries(SHELLS)) {
  test(`${shell} completes ids`, { skip: obstacle('script', shell) }, async (t) => {
    const box = new Sandbox(t);
    writeFileSync(join(box.cwd, 'notes.txt'), '');
    const register = async (...flags) => (await cliText(box, [...REGISTER, ...flags])).trim();
    const id = await register();
    const other = await register('--home', join(box.userHome, 'other'));
    const complete = await openTerminal(box, start, sourced);
    const commands = 'show brief heartbeat emit checkpoint close log activity wait resume wake';
    for (const [before, expected] of [
      ...commands.split(' ').map((command) => [command, id]),
      ['--json resume --exec --project thor', id],
      ['show --project=thor', id],
      [`--home ${box.userHome}/other show`, other],
      [`show --home=${box.userHome}/other`, other],
      ['show --home ~/other', other],
      ['show --home nowhere', 'odi'],
      ['show --project', 'odi'],
      ['emit x', 'odi'],
      ['ls', 'odi'],
    ]) {
      assert.equal((await complete(`rollcall ${before} odi`)).split(' ').at(-1), expected, before);
    }
    assert.equal(await complete('rollcall log --from note'), 'rollcall log --from notes.txt');
  });
}

test('ls --ids takes filters, starts no daemon, and gives up quietly on a frozen one', async (t) => {
  const assertSilent = async (box) => {
    const { code, stdout, stderr } = await cli(box, ['ls', '--ids'], { patienceMs: 5000 });
    assert.deepEqual([code, stdout, stderr], [1, '', '']);
  };
  const empty = new Sandbox(t);
  await assertSilent(empty);
  assert.ok(!existsSync(empty.home));

  const { box, api, daemon } = await withDaemon(t);
  await api.register({ project: 'odin' });
  const { instance_id: id } = await api.register({ project: 'thor' });
  assert.equal(await cliText(box, ['ls', '--ids', '--project', 'thor']), `${id}\n`);
  assert.equal(await cliText(box, ['ls', '--ids', '--all', '--project', 'thor']), `${id}\n`);
  process.kill(daemon.child.pid, 'SIGSTOP');
  box.defer(() => process.kill(daemon.child.pid, 'SIGCONT'));
  await assertSilent(box);
});

test('an unknown shell is bad usage', async (t) => {
  const { code, stdout, stderr } = await cli(new Sandbox(t), ['completion', 'tcsh']);
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, /bash, zsh or fish/);
});
