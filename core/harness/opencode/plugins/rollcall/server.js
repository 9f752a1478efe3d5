// The part of the plugin that OpenCode 2 runs in its service, once for each folder. Each copy's
// hooks are called for its own folder's conversations, but it hears the events of them all.
import { findClient } from './clients.js';
import { WAIT_MS, guarded, isGone, process, queue, within } from './hook.js';
import { Session, busyAmong, leaveAllBut } from './session.js';

/** How often it looks whether a client has gone. */
const LOOK_MS = 1000;
const HEARTBEAT_MS = 30_000;
/** These say where the conversations are stored, which is for the service to say. */
const STORE_VARIABLES = ['XDG_DATA_HOME', 'OPENCODE_DB'];

/**
 * @typedef {import('./hook.js').Fields} Fields
 * @typedef {import('./session.js').Tokens} Tokens
 * @typedef {{id: string, providerID: string}} Model
 * @typedef {{location: {directory: string}, tokens: Tokens, title?: string, agent?: string,
 *   parentID?: string, fork?: unknown, model?: Model}} Info
 * @typedef {{sessionID: string, id: string, requestID: string, action: string, reply: string,
 *   source?: {id: string}, error: {type: string, message?: string}, text: string, title: string,
 *   reason: string, tokens: Tokens}} Data Each event has only some of these.
 * @typedef {{sessionID: string, id: string, tool: string, input?: Fields,
 *   result?: {metadata?: {exit?: number, timeout?: boolean}}}} ToolUse
 * @typedef {(name: string, handler: (input: never) => Promise<void>) => Promise<unknown>} Hook
 * @typedef {{get(name: string): {command?: string[]} | undefined,
 *   remove(name: string): void}} Servers
 * @typedef {{
 *   session: {hook: Hook, get(request: {sessionID: string}): Promise<Info>,
 *     synthetic(request: {sessionID: string, text: string, resume: boolean}): Promise<unknown>},
 *   tool: {hook: Hook},
 *   mcp: {transform(edit: (servers: Servers) => void): Promise<unknown>},
 *   model: {list(): Promise<{data: (Model & {limit: {context: number}})[]}>},
 *   event: {subscribe(options: {signal: AbortSignal}): AsyncIterable<{type: string, data: Data}>},
 * }} OpenCode
 */

/** @param {Info} info */
function sourceOf({ tokens, fork }) {
  if (tokens.input + tokens.output > 0) return 'resume';
  return fork ? 'fork' : 'startup';
}

class Version2Session extends Session {
  /** @type {import('./clients.js').Client | undefined} */
  client;
  /** Not so for one that the service has taken up by itself, which may be any terminal's. */
  wasPrompted = false;
  /** The calls that code in an `execute` call has made. */
  innerCalls = 0;

  /** The service's own environment is that of whichever terminal started it. */
  shownBy() {
    if (!this.client?.isRunning) return { client_pid: 0 };
    const env = { ...this.client.env };
    for (const name of STORE_VARIABLES) env[name] = process.env[name];
    return { client_pid: this.client.pid, env };
  }

  get isAbandoned() {
    return this.client ? !this.client.isRunning : !this.wasPrompted;
  }

  /** A terminal outlasts a restart of the service, and says its own goodbye. */
  letGo() {
    if (this.wasPrompted && !this.client?.isTerminal) this.close('exit');
    this.isOpen = false;
  }

  /** A call made by code has the id of the call that runs the code. @param {ToolUse} use */
  startUse({ id, tool, input }) {
    this.startCall(this.calls.has(id) ? `${id}.${++this.innerCalls}` : id, tool, input);
  }

  /** @param {ToolUse} use */
  endUse({ id, tool, result }) {
    const isIt = (/** @type {string} */ key) =>
      (key === id || key.startsWith(`${id}.`)) && this.calls.get(key)?.fields.tool_name === tool;
    const key = [...this.calls.keys()].find(isIt) ?? '';
    // Events come a little later than hooks, and only they tell a failure from a denial.
    if (!result && key === id) return;
    if (!result || result.metadata?.timeout) return this.endCall(key, 'PostToolUseFailure');
    this.endCall(key, 'PostToolUse', { tool_response: { exit_code: result.metadata?.exit } });
  }

  /** @param {string} ending */
  endTurnAs(ending) {
    this.ending = ending;
    this.endTurn();
  }

  /** @param {string} type @param {Data} event */
  noteEvent(type, event) {
    switch (type) {
      case 'session.text.ended':
        this.reply = event.text || this.reply;
        return;
      case 'session.step.ended':
        return this.noteTokens(event.tokens);
      case 'session.tool.failed':
        if (event.error.type !== 'aborted') this.endCall(event.id, 'PostToolUseFailure');
        return;
      case 'permission.asked':
        return this.askPermission(event.id, event.action, event.source?.id);
      case 'permission.replied':
        return this.answerPermission(event.requestID, event.reply);
      case 'session.execution.succeeded':
        return this.endTurnAs('Stop');
      case 'session.execution.failed':
        this.failure = event.error?.message;
        return this.endTurnAs('StopFailure');
      case 'session.execution.interrupted':
        return this.endTurnAs('Interrupt');
      case 'session.compaction.started':
        return this.send('PreCompact', { trigger: event.reason });
      case 'session.compaction.ended':
        return this.noteCompacted(event.reason);
      case 'session.renamed':
        return this.rename(event.title);
      case 'session.deleted':
        return this.close('deleted');
    }
  }
}

/** The conversations of one folder. */
class Recorder {
  /** @type {Map<string, Version2Session>} */
  sessions = new Map();

  /** @param {OpenCode} opencode */
  constructor(opencode) {
    this.opencode = opencode;
  }

  /**
   * @param {string} id
   * @returns {Promise<Version2Session | undefined>}
   */
  async find(id) {
    if (this.sessions.has(id)) return this.sessions.get(id);
    const info = await within(WAIT_MS, this.opencode.session.get({ sessionID: id }));
    if (!info) return undefined;
    const parent = info.parentID ? await this.find(info.parentID) : undefined;
    const { title, agent, location: { directory } } = info;
    const session = new Version2Session({ id, directory, title, agent }, sourceOf(info), parent);
    session.facts.model = info.model?.id;
    if (!this.sessions.has(id)) this.sessions.set(id, session);
    return this.sessions.get(id);
  }

  /** @param {Version2Session} session @param {string} prompt */
  noteClient(session, prompt) {
    const all = [...this.sessions.values()];
    const taken = new Set(all.map(({ client }) => client?.pid));
    const client = findClient(session.info, prompt, session.client, taken);
    if (client?.pid !== session.client?.pid) session.isOpen = false; // It starts again, there.
    session.client = client;
    if (!client) return;
    const roots = all.filter((other) => other.client?.pid === client.pid);
    leaveAllBut(session, all.filter(({ root }) => roots.some((one) => one === root)));
  }

  /** A synthetic message is shown to the model, and not to the person. @param {Session} session */
  async passOnContext(session) {
    const text = await session.takeContext();
    const message = { sessionID: session.info.id, text, resume: false };
    if (text) await within(WAIT_MS, this.opencode.session.synthetic(message));
  }

  /** @param {{sessionID: string, prompt: {text: string}}} input */
  async onPrompt({ sessionID, prompt }) {
    const session = await this.find(sessionID);
    if (!session) return;
    if (!session.isSubAgent) this.noteClient(session, prompt.text);
    session.wasPrompted = true;
    session.startTurn(prompt.text.trim());
    await this.passOnContext(session);
  }

  /** Before each request to the model. @param {{sessionID: string, model: Model}} input */
  async onStep({ sessionID, model }) {
    const session = await this.find(sessionID);
    if (!session) return;
    if (!session.inTurn) {
      // The service goes on by itself when a background job ends, or after its own restart. That
      // is no start, which would bring back a conversation that was quit.
      if (!session.isSubAgent) session.isOpen = true;
      session.startTurn('');
      session.send('SessionNews', { state: 'working' });
    }
    if (session.facts.model === model.id && session.facts.context_window) return;
    const models = (await within(WAIT_MS, this.opencode.model.list()))?.data;
    const found = models?.find((it) => it.id === model.id && it.providerID === model.providerID);
    Object.assign(session.facts, { model: model.id, context_window: found?.limit.context });
  }

  /** @param {ToolUse} use */
  async onToolEnd(use) {
    const session = this.sessions.get(use.sessionID);
    if (!session) return;
    session.endUse(use);
    await this.passOnContext(session);
  }

  /** @param {{type: string, data: Data}} event */
  onEvent({ type, data }) {
    const session = this.sessions.get(data.sessionID);
    if (session?.isOpen) session.noteEvent(type, data);
    // One that has moved is another folder's from now on.
    if (['session.moved', 'session.deleted'].includes(type)) this.sessions.delete(data.sessionID);
  }

  /** Lets go of the conversations whose clients have gone, once their turns are over. */
  sweep() {
    const all = [...this.sessions.values()];
    const busy = busyAmong(all);
    for (const session of all) {
      if (session.isSubAgent || busy.has(session) || !session.isAbandoned) continue;
      session.letGo();
      for (const { root, info } of all) if (root === session) this.sessions.delete(info.id);
    }
  }

  /** The bridge serves a whole folder, so it cannot do this. */
  heartbeat() {
    for (const session of this.sessions.values()) {
      if (session.isOpen && session.client?.isRunning) session.send('SessionNews');
    }
  }

  stop() {
    for (const session of [...this.sessions.values()].reverse()) session.letGo();
    return within(WAIT_MS, queue.last);
  }
}

/** @param {OpenCode} opencode */
async function setup(opencode) {
  await opencode.mcp.transform(
    guarded((servers) => isGone(servers.get('rollcall')) && servers.remove('rollcall')),
  );
  const recorder = new Recorder(opencode);
  const onToolStart = (/** @type {ToolUse} */ use) =>
    recorder.sessions.get(use.sessionID)?.startUse(use);
  await opencode.session.hook('prompt', guarded(recorder.onPrompt.bind(recorder)));
  await opencode.session.hook('context', guarded(recorder.onStep.bind(recorder)));
  await opencode.tool.hook('execute.before', guarded(onToolStart));
  await opencode.tool.hook('execute.after', guarded(recorder.onToolEnd.bind(recorder)));

  const listening = new AbortController();
  const onEvent = guarded(recorder.onEvent.bind(recorder));
  guarded(async () => {
    const events = opencode.event.subscribe({ signal: listening.signal });
    for await (const event of events) onEvent(event);
  })();
  const timers = [
    setInterval(guarded(() => recorder.sweep()), LOOK_MS),
    setInterval(guarded(() => recorder.heartbeat()), HEARTBEAT_MS),
  ];

  return guarded(() => {
    listening.abort();
    timers.forEach(clearInterval);
    return recorder.stop();
  });
}

export default { id: 'rollcall', setup };
