// A person's machine in small: a sandbox with a scripted model, a daemon, and namespaces of its
// own. Its network has only loopback. Its process table holds only what the test started, and the
// kernel ends all of that with the test, even what has detached itself, as Codex's server does.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Api, parseLines } from '../../e2e/support/api.mjs';
import { Child } from '../../e2e/support/child.mjs';
import { cliText } from '../../e2e/support/cli.mjs';
import { Sandbox } from '../../e2e/support/sandbox.mjs';
import { PATIENCE_MS } from '../harnesses.mjs';
import { HARNESS_BIN } from '../installed.mjs';
import { isOnTheSide } from '../requests.mjs';
import { TOOL_SETS } from '../tool-sets.mjs';
import { PROFILES } from './profiles.mjs';
import { SHELL_PROMPT } from './terminals.mjs';
import { until } from './until.mjs';

const MODEL = fileURLToPath(new URL('../model.mjs', import.meta.url));

const UNSHARE = ['--map-root-user', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
const HEADLESS = { claude: '-p', codex: 'exec', copilot: '-p', gemini: '-p', opencode: 'run' };
const LOOPBACK_UP = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up';
/** Process 1. It starts the model, reaps orphans, and lasts until its stdin closes. */
const INIT = `${LOOPBACK_UP} || exit; "$@" & read -r`;

/** Why tests at a desk have to be skipped; or false. */
export const obstacle =
  spawnSync('unshare', [...UNSHARE, 'sh', '-c', LOOPBACK_UP]).status !== 0 &&
  'NOT CHECKED: needs unshare, ip, and the right to make user, network and PID namespaces';

export class Desk extends Sandbox {
  /** Over the Unix socket, since the daemon's port is on the desk's own network. */
  api = new Api({ socketPath: join(this.home, 'socket') });
  /** Two worktrees of one repository, and a plain folder. Every harness trusts all three. */
  worktrees = [this.cwd, join(this.root, 'odin-fix')];
  docs = this.folder('docs');
  trusted = [...this.worktrees, this.docs];
  /** The tool set of each harness that has been installed. */
  tools = {};

  #stepsFile = join(this.root, 'steps.json');
  #requestsFile = join(this.root, 'requests.jsonl');
  #scripts = {};
  #initPid;
  #modelUrl;
  #withUsers;

  /** `config` is the daemon's config.toml. `withUsers` keeps the machine's user ids, and needs root. */
  static async open(t, { config = '', withUsers = false } = {}) {
    const desk = new Desk(t);
    desk.#withUsers = withUsers;
    await desk.#boot();
    await desk.#furnish();
    desk.writeConfig(config);
    await cliText(desk, ['start']);
    return desk;
  }

  /** Runs inside the namespaces. The child is `nsenter`, which passes no signal on. */
  spawn(program, args, { env, cwd = this.cwd } = {}) {
    const enter = ['--target', this.#initPid, ...(this.#withUsers ? [] : ['--user', '--preserve-credentials'])];
    const words = [...enter, '--net', '--pid', '--mount', 'env', `--chdir=${cwd}`, program];
    return new Child('nsenter', [...words, ...args], { env: { ...this.env, ...env } });
  }

  /** Insists on exit code 0, and resolves to what the program printed. */
  async output(program, ...args) {
    const { code, stdout, stderr } = await this.run(program, args);
    assert.equal(code, 0, `${program} ${args.join(' ')}: ${stderr}`);
    return stdout.trimEnd();
  }

  /**
   * Takes a tool set's harness past its first run, then runs `rollcall setup`. `env` may move its
   * folder. Call it before a terminal is opened, since it adds to the desk's variables.
   */
  async install(name, env = {}) {
    this.signIn(name, env);
    await cliText(this, ['setup', TOOL_SETS[name].harness], { env });
  }

  /** Mounts a copy of what can be read of /etc over it, for the desk alone. */
  async privateEtc() {
    const etc = join(this.root, 'etc');
    await this.output('sh', '-c', 'cp -RPp /etc "$0" 2>/dev/null; chmod -R u+w "$0"; mount --bind "$0" /etc', etc);
    return etc;
  }

  /** As `install`, without `rollcall setup`. */
  signIn(name, env = {}) {
    const { harness, model, program } = TOOL_SETS[name];
    this.tools[harness] = TOOL_SETS[name];
    const link = join(this.folder('bin'), harness);
    if (program && !existsSync(link)) symlinkSync(join(HARNESS_BIN, program), link);
    const choices = { folders: this.trusted, url: this.#modelUrl, model };
    Object.assign(this.env, PROFILES[harness].variables(choices));
    const files = PROFILES[harness].files({ ...this.env, ...env }, choices);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }

  /** Has a harness answer one prompt with no terminal. It is the last word of `command`. */
  async runHeadless([program, ...words], prompt, { flags = [], ...options } = {}) {
    const word = HEADLESS[words.at(-1) ?? program];
    words.push(...(word.startsWith('-') ? [word, prompt, ...flags] : [word, ...flags, prompt]));
    const ending = await this.run(program, words, { ...options, patienceMs: PATIENCE_MS });
    assert.equal(ending.code, 0, ending.stdout + ending.stderr);
    return ending;
  }

  /** Gives a prompt like no other, which the model answers by taking `steps`. */
  script(text, steps = []) {
    const prompt = `${text} (${Object.keys(this.#scripts).length + 1})`;
    this.#scripts[prompt] = steps;
    writeFileSync(`${this.#stepsFile}.new`, JSON.stringify(this.#scripts));
    renameSync(`${this.#stepsFile}.new`, this.#stepsFile);
    return prompt;
  }

  /** `{url, body}` of each request so far, but for those on the side, such as for a title. */
  requests() {
    const wholeLines = readFileSync(this.#requestsFile, 'utf8').split('\n').slice(0, -1);
    return parseLines(wholeLines.join('\n')).filter(({ body }) => !isOnTheSide(body));
  }

  /** The roll, without the stand-ins that a bridge makes until it knows its conversation. */
  async instances() {
    const { instances } = await this.api.list();
    return instances.filter(({ close_reason }) => close_reason !== 'replaced');
  }

  /** `{pid, parent, words}` of each living process, oldest first. Ids are those seen inside. */
  processes() {
    const proc = `/proc/${this.#initPid}/root/proc`;
    const pids = readdirSync(proc).map(Number).filter(Number.isInteger);
    return pids.sort((a, b) => a - b).flatMap((pid) => readProcess(proc, pid) ?? []);
  }

  descendantsOf(pid, all = this.processes()) {
    const children = all.filter(({ parent }) => parent === pid);
    return children.flatMap((child) => [child, ...this.descendantsOf(child.pid, all)]);
  }

  /** Sends SIGKILL to the processes that `chosen` picks, until none is left. */
  kill(chosen) {
    const isOurs = ({ pid, words }) => pid === 1 || words.includes(MODEL);
    return until(async () => {
      const pids = this.processes().filter((it) => !isOurs(it) && chosen(it)).map(({ pid }) => pid);
      if (pids.length > 0) await this.run('sh', ['-c', `kill -KILL ${pids.join(' ')}`]);
      assert.deepEqual(pids, []);
    });
  }

  async #boot() {
    writeFileSync(this.#stepsFile, '{}');
    writeFileSync(this.#requestsFile, '');
    const model = [process.execPath, MODEL, this.#stepsFile, this.#requestsFile];
    const words = [...UNSHARE.slice(this.#withUsers ? 1 : 0), 'bash', '--norc', '-c', INIT, 'init', ...model];
    const holder = new Child('unshare', words, { env: this.env, cwd: this.root });
    this.defer(() => {
      holder.process.stdin.end();
      return holder.ended();
    });
    await until(() => assert.ok(holder.stdout.endsWith('\n') || !holder.running, holder.stderr));
    assert.ok(holder.running, holder.stderr);

    this.#initPid = readFileSync(`/proc/${holder.pid}/task/${holder.pid}/children`, 'utf8').trim();
    this.#modelUrl = `http://127.0.0.1:${holder.stdout.trim()}`;
    Object.assign(this.env, {
      PATH: `${this.folder('bin')}:${HARNESS_BIN}:${this.env.PATH}`,
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      TMPDIR: this.folder('tmp'),
      CLAUDE_CODE_TMPDIR: this.folder('tmp'),
      TMUX_TMPDIR: this.folder('tmux'),
    });
  }

  async #furnish() {
    // A login shell, which is tmux's default, would reset PATH.
    const tmuxConf = 'set -g default-command "exec bash"\nset -g default-size 200x50\n';
    writeFileSync(join(this.userHome, '.tmux.conf'), tmuxConf);
    writeFileSync(join(this.userHome, '.bashrc'), `PS1='${SHELL_PROMPT} '\n`);

    await this.output('git', 'config', '--global', 'user.name', 'Test');
    await this.output('git', 'config', '--global', 'user.email', 'test@example.invalid');
    await this.output('git', 'init', '--quiet');
    await this.output('git', 'commit', '--quiet', '--allow-empty', '-m', 'Start');
    await this.output('git', 'worktree', 'add', '--quiet', this.worktrees[1]);
  }
}

/** Nothing for a zombie, or for a process that ends while we look at it. */
function readProcess(proc, pid) {
  try {
    const read = (name) => readFileSync(`${proc}/${pid}/${name}`, 'utf8');
    const [state, parent] = read('stat').split(') ').pop().split(' ');
    const words = read('cmdline').split('\0').filter(Boolean);
    return state === 'Z' ? undefined : { pid, parent: Number(parent), words };
  } catch {
    return undefined;
  }
}
