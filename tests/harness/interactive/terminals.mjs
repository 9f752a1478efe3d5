// Two kinds of terminal, each with a shell in it: a tmux pane, and an emulator that is not tmux.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { until } from './until.mjs';

export const SHELL_PROMPT = 'shell>';
export const KEYS = { enter: '\r', escape: '\x1b', down: '\x1b[B', shiftTab: '\x1b[Z', clearLine: '\x15' };

/** Codex and Gemini take an Enter soon after text for part of a paste. Nothing shows how long. */
const PASTE_MS = 500;
/** A resumed Gemini shows its prompt a moment before it takes keys, so text is typed again. */
const RETYPE_MS = 3000;

/** A subclass has `send(keys)`, `screen()` and `close()`. */
class Terminal {
  /** Resolves to the screen. */
  untilShown(pattern) {
    return until(async () => {
      const screen = await this.screen();
      assert.ok(pattern.test(screen), `${pattern} is not on the screen:\n${screen}`);
      return screen;
    });
  }

  untilShell() {
    return this.untilShown(new RegExp(`${SHELL_PROMPT}\\s*$`));
  }

  /** Types a command line into the shell. */
  async run(command) {
    await this.untilShell();
    await this.send(`clear; ${command}${KEYS.enter}`);
  }

  /** Types a line into a harness. */
  async submit(text) {
    const timesShown = async () => (await this.screen()).split(text).length - 1;
    const before = await timesShown();
    const assertShown = async () => {
      if ((await timesShown()) <= before) assert.fail(`"${text}" is lost:\n${await this.screen()}`);
    };
    let attempts = 0;
    await until(async () => {
      if (attempts++ > 0) await this.send(KEYS.clearLine);
      await this.send(text);
      await until(assertShown, RETYPE_MS);
      await sleep(PASTE_MS);
      await assertShown();
    });
    await this.send(KEYS.enter);
  }
}

const PANE_FORMATS = {
  id: 'pane_id',
  pid: 'pane_pid',
  tty: 'pane_tty',
  cwd: 'pane_current_path',
  left: 'pane_left',
  session: 'session_name',
  window: 'window_index',
  windowName: 'window_name',
};
const PANE_FORMAT = Object.values(PANE_FORMATS).map((name) => `#{${name}}`).join('\t');

/** Has the keys of `PANE_FORMATS`, as they were when it was opened or listed. */
export class Pane extends Terminal {
  #desk;

  constructor(desk, line) {
    super();
    this.#desk = desk;
    const values = line.split('\t');
    Object.keys(PANE_FORMATS).forEach((key, index) => (this[key] = values[index]));
  }

  /** Opens a window, and its session if need be. */
  static async open(desk, { session = 'work', windowName = 'agent', cwd = desk.cwd } = {}) {
    const { code } = await desk.run('tmux', ['has-session', '-t', `=${session}`]);
    const how = code === 0 ? ['new-window', '-t', `=${session}:`] : ['new-session', '-s', session];
    return Pane.#make(desk, [...how, '-n', windowName, '-c', cwd]);
  }

  static async list(desk) {
    const lines = await desk.output('tmux', 'list-panes', '-a', '-F', PANE_FORMAT);
    return lines.split('\n').map((line) => new Pane(desk, line));
  }

  static async #make(desk, words) {
    return new Pane(desk, await desk.output('tmux', ...words, '-d', '-P', '-F', PANE_FORMAT));
  }

  /** Opens a pane to the right of this one. */
  split(cwd) {
    return Pane.#make(this.#desk, ['split-window', '-h', '-t', this.id, '-c', cwd]);
  }

  async renameWindow(name) {
    await this.#tmux('rename-window', name);
    this.windowName = name;
  }

  processes() {
    return this.#desk.descendantsOf(Number(this.pid));
  }

  send(keys) {
    return this.#tmux('send-keys', '-l', keys);
  }

  screen() {
    return this.#tmux('capture-pane', '-p', '-J');
  }

  close() {
    return this.#tmux('kill-window');
  }

  #tmux(command, ...args) {
    return this.#desk.output('tmux', command, '-t', this.id, ...args);
  }
}

/** `script` owns the terminal, as an emulator or sshd would, and xterm.js draws it. */
export class Emulator extends Terminal {
  #desk;
  #script;
  #command;
  #display = new xterm.Terminal({ cols: 200, rows: 50, allowProposedApi: true });

  static #count = 0;

  constructor(desk, { cwd = desk.cwd } = {}) {
    super();
    this.#desk = desk;
    const { cols, rows } = this.#display;
    this.#command = `stty cols ${cols} rows ${rows}; exec bash # ${++Emulator.#count}`;
    this.#script = desk.spawn('script', ['-qfc', this.#command, '/dev/null'], { cwd }).process;
    this.#script.stdout.on('data', (text) => this.#display.write(text));
    this.#display.onData((reply) => this.send(reply));
  }

  async send(keys) {
    this.#script.stdin.write(keys);
  }

  async screen() {
    const { active } = this.#display.buffer;
    const row = (_, index) => active.getLine(active.baseY + index).translateToString(true);
    return Array.from({ length: this.#display.rows }, row).join('\n').trimEnd();
  }

  /** Ends the emulator itself, with no warning to what runs in it. */
  close() {
    return this.#desk.kill(({ words }) => words[0] === 'script' && words.includes(this.#command));
  }
}
