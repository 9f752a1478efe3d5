// Which process shows a conversation. OpenCode 2 runs them all in one service, which does not say
// where a prompt came from. So each terminal leaves a note of what it has on its screen, and the
// clients that load no plugin, `run` and `mini`, are known by their command lines.
import { process } from './hook.js';

/** @typedef {import('./hook.js').Environment} Environment */

const fs = /** @type {{
  mkdirSync(path: string, options: {recursive: true, mode: number}): void,
  readFileSync(path: string, encoding: 'utf8'): string,
  readdirSync(path: string): string[],
  readlinkSync(path: string): string,
  realpathSync(path: string): string,
  rmSync(path: string, options: {force: true}): void,
  statSync(path: string): {mtimeMs: number},
  writeFileSync(path: string, text: string): void,
}} */ (process.getBuiltinModule('node:fs'));

/** Each of these has a service of its own. @param {Environment} env */
const stateFolder = (env) => `${env.XDG_STATE_HOME || `${env.HOME}/.local/state`}/opencode`;

/** Has a file for each terminal, named after its process id. */
const NOTES = `${stateFolder(process.env)}/rollcall-terminals`;

/**
 * Gives undefined if `look` fails, as it does when a process has just ended.
 * @template T
 * @param {() => T} look
 */
function ifThere(look) {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** @param {number} pid @param {string} name */
function readProc(pid, name) {
  return ifThere(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';
}

/** @param {string} folder */
function pidsIn(folder) {
  const names = ifThere(() => fs.readdirSync(folder)) ?? [];
  return names.map(Number).filter(Boolean).sort((a, b) => a - b);
}

/** For a terminal to call. @param {string} sessionId Empty if it shows none. */
export function leaveNote(sessionId) {
  ifThere(() => {
    fs.mkdirSync(NOTES, { recursive: true, mode: 0o700 });
    fs.writeFileSync(`${NOTES}/${process.pid}`, sessionId);
  });
}

export function removeNote(pid = process.pid) {
  ifThere(() => fs.rmSync(`${NOTES}/${pid}`, { force: true }));
}

export class Client {
  /** @param {number} pid */
  constructor(pid) {
    this.pid = pid;
    this.commandLine = readProc(pid, 'cmdline');
    this.words = this.commandLine.split('\0').filter(Boolean);
    /** A terminal says its own goodbye. */
    this.isTerminal = this.notedAt > 0;
    /** @type {Environment} */
    this.env = {};
    for (const entry of readProc(pid, 'environ').split('\0').filter(Boolean)) {
      const [name, ...value] = entry.split('=');
      this.env[name] = value.join('=');
    }
  }

  get isRunning() {
    return this.commandLine !== '' && readProc(this.pid, 'cmdline') === this.commandLine;
  }

  get notedAt() {
    return ifThere(() => fs.statSync(`${NOTES}/${this.pid}`).mtimeMs) ?? 0;
  }

  /** @param {string} sessionId */
  shows(sessionId) {
    return ifThere(() => fs.readFileSync(`${NOTES}/${this.pid}`, 'utf8')) === sessionId;
  }

  /** @param {string} folder */
  isIn(folder) {
    return ifThere(() => fs.readlinkSync(`/proc/${this.pid}/cwd`) === fs.realpathSync(folder));
  }
}

/** @param {number} pid */
const isOpenCode = (pid) => readProc(pid, 'comm').includes('opencode');

/** The terminals of this service. The notes of those that were killed are cleared away. */
function terminals() {
  for (const pid of pidsIn(NOTES)) if (!isOpenCode(pid)) removeNote(pid);
  return pidsIn(NOTES).map((pid) => new Client(pid));
}

/** This service's `run` and `mini` clients, oldest first. */
function clientsWithoutPlugins() {
  const all = pidsIn('/proc').filter(isOpenCode).map((pid) => new Client(pid));
  return all.filter(
    ({ words, env, isTerminal }) =>
      !isTerminal &&
      words.some((word) => word === 'run' || word === 'mini') &&
      !words.some((word) => /^--(standalone|server)\b/.test(word)) &&
      stateFolder(env) === stateFolder(process.env),
  );
}

/**
 * The client that has just given a prompt. Undefined for one elsewhere, such as a browser.
 * @param {{id: string, directory: string}} session
 * @param {string} prompt
 * @param {Client | undefined} former The conversation's client until now.
 * @param {Set<number | undefined>} taken The process ids of those that have a conversation.
 */
export function findClient({ id, directory }, prompt, former, taken) {
  // A private server is the child of its only client.
  if (process.argv.includes('--stdio')) return new Client(process.ppid);

  const showing = terminals().filter((terminal) => terminal.shows(id));
  if (former?.isRunning && showing.some(({ pid }) => pid === former.pid)) return former;
  if (showing.length > 0) return showing.sort((a, b) => b.notedAt - a.notedAt)[0];
  if (former?.isRunning) return former;

  const others = clientsWithoutPlugins();
  const here = others.filter((client) => client.isIn(directory));
  const free = here.filter(({ pid }) => !taken.has(pid));
  const hasPrompt = (/** @type {Client} */ { words }) => prompt.includes(words[words.length - 1]);
  return (
    others.find(({ commandLine }) => commandLine.includes(id)) ??
    free.find(hasPrompt) ??
    free[0] ??
    here.findLast(({ words }) => words.includes('mini')) // It can go on to a new conversation.
  );
}
