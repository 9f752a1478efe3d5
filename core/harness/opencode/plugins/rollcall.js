// The plugin for OpenCode 1, which runs it in the process of each terminal. Version 2's is in the
// folder beside this, where version 1 does not look.
import { Bun, WAIT_MS, guarded, isGone, process, queue, within } from './rollcall/hook.js';
import { Session, leaveAllBut } from './rollcall/session.js';

/** With these, a process serves many terminals or editors. */
const SERVER_COMMANDS = ['serve', 'web', 'acp'];

/**
 * @typedef {import('./rollcall/hook.js').Fields} Fields
 * @typedef {import('./rollcall/session.js').Info & {parentID?: string}} Info
 * @typedef {import('./rollcall/session.js').Tokens} Tokens
 * @typedef {{id: string, role: string, summary?: unknown, finish?: string, tokens: Tokens}} Message
 * @typedef {{id: string, sessionID: string, messageID: string, type: string, text?: string,
 *   synthetic?: boolean, auto?: boolean, callID?: string, state?: {status: string}}} Part
 * @typedef {{sessionID: string, info: Info & Message, part: Part,
 *   status: {type: string, message?: string, next?: number},
 *   error?: {name: string, data?: {message?: string}}, id: string, requestID: string,
 *   reply: string, permission: string, tool?: {callID: string}}} Properties Each event has only
 *   some of these.
 * @typedef {{sessionID: string, callID: string, tool: string}} ToolUse
 * @typedef {{output?: string, content?: Fields[], metadata?: {exit?: number | null}}} ToolResult
 * @typedef {{session: {get(request: {path: {id: string}}): Promise<{data?: Info}>}}} Client
 */

const LONG_RETRY_MS = 60_000;

class Version1Session extends Session {
  trigger = 'auto';
  /** The message that the model is writing, or wrote last. */
  replyId = '';

  /** @param {Message} message */
  noteMessage({ id, role, summary, finish, tokens }) {
    if (role !== 'assistant') return;
    if (!summary) this.replyId = id;
    if (finish && !summary) this.noteTokens(tokens);
  }

  /** @param {Part} part */
  notePart({ type, messageID, text, auto, callID = '', state }) {
    if (type === 'text' && messageID === this.replyId && text) this.reply = text;
    if (type === 'tool' && state?.status === 'error') this.endCall(callID, 'PostToolUseFailure');
    if (type === 'compaction') this.trigger = auto ? 'auto' : 'manual';
  }

  /** At a usage limit it waits for hours, still in its turn. @param {Properties['status']} status */
  noteRetry({ type, message, next = 0 }) {
    if (type === 'retry' && next - Date.now() > LONG_RETRY_MS)
      this.root.send('StopFailure', { error: { message } });
  }

  /** @param {string} type @param {Properties} event */
  noteEvent(type, event) {
    switch (type) {
      case 'message.updated':
        return this.noteMessage(event.info);
      case 'message.part.updated':
        return this.notePart(event.part);
      case 'permission.asked':
        return this.askPermission(event.id, event.permission, event.tool?.callID);
      case 'permission.replied':
        return this.answerPermission(event.requestID, event.reply);
      case 'question.rejected':
        this.ending = 'Interrupt';
        return;
      case 'session.error':
        this.ending = event.error?.name === 'MessageAbortedError' ? 'Interrupt' : 'StopFailure';
        this.failure = event.error?.data?.message ?? event.error?.name;
        return;
      case 'session.status':
        if (event.status.type === 'idle') return this.endTurn();
        this.ending = 'Stop'; // It goes on, whatever went wrong before.
        return this.noteRetry(event.status);
      case 'session.compacted':
        return this.noteCompacted(this.trigger);
      case 'session.deleted':
        return this.close('deleted');
    }
  }
}

/** In a terminal, plugins run in a worker, whose own arguments are not those of the process. */
async function commandLine() {
  const text = await within(WAIT_MS, Bun.file('/proc/self/cmdline').text());
  return text ? text.split('\0') : process.argv;
}

/** @param {string[]} words */
function resumedId(words) {
  if (words.includes('--fork')) return undefined;
  const parts = words.flatMap((word) => (/^(-s|--session)=/.test(word) ? word.split('=') : word));
  return parts.find((_, index) => ['-s', '--session'].includes(parts[index - 1]));
}

/** OpenCode starts the plugin for each folder, and again when its settings change. */
let hasStarted = false;

/** @param {{client: Client}} opencode */
async function server({ client }) {
  /** @type {Map<string, Version1Session>} */
  const sessions = new Map();
  let isServer = false;

  /** @param {Info} info @param {string} source */
  function add(info, source) {
    const parent = sessions.get(info.parentID ?? '');
    const session = sessions.get(info.id) ?? new Version1Session(info, source, parent);
    sessions.set(info.id, session);
    return session;
  }

  /** @param {string} id @param {number} [ms] */
  async function find(id, ms = WAIT_MS) {
    if (sessions.has(id)) return sessions.get(id);
    const info = (await within(ms, client.session.get({ path: { id } })))?.data;
    return info && add(info, 'resume');
  }

  // No event says that a conversation has been resumed. This is not waited for, since OpenCode
  // answers its client only once all plugins have started.
  guarded(async () => {
    const isFirst = !hasStarted;
    hasStarted = true;
    const words = await commandLine();
    isServer = words.some((word) => SERVER_COMMANDS.includes(word));
    const id = isFirst && resumedId(words);
    const session = id && (await find(id, 60_000));
    if (session && !session.isSubAgent) session.open();
  })();

  return {
    config: guarded((/** @type {{mcp?: Record<string, {command?: string[]}>}} */ { mcp }) => {
      if (isGone(mcp?.rollcall)) delete mcp?.rollcall;
    }),

    event: guarded((/** @type {{event: {type: string, properties: Properties}}} */ { event }) => {
      const { type, properties } = event;
      if (type === 'session.created') add(properties.info, 'startup');
      const session = sessions.get(properties.sessionID);
      if (session && type === 'session.updated') {
        session.rename(properties.info.title);
        session.info = properties.info;
      }
      if (session?.isOpen) session.noteEvent(type, properties);
    }),

    'chat.message': guarded(
      /**
       * @param {{sessionID: string}} input
       * @param {{message: {model: {modelID: string}}, parts: Part[]}} output
       */
      async ({ sessionID }, { message, parts }) => {
        const session = await find(sessionID);
        if (!session) return;
        if (!isServer && !session.isSubAgent) leaveAllBut(session, [...sessions.values()]);
        session.facts.model = message.model.modelID;
        const typed = parts.filter(({ type, synthetic }) => type === 'text' && !synthetic);
        session.startTurn(typed.map(({ text }) => text).join('\n').trim());

        const last = parts[parts.length - 1];
        const text = last && (await session.takeContext());
        if (!text) return;
        // Parts are ordered by id. A synthetic one is shown to the model, and not to the person.
        const { id, messageID } = last;
        parts.push({ id: `${id}r`, sessionID, messageID, type: 'text', text, synthetic: true });
      },
    ),

    'chat.params': guarded(
      /** @param {{sessionID: string, model: {id: string, limit: {context: number}}}} input */
      ({ sessionID, model }) => {
        const facts = sessions.get(sessionID)?.facts;
        if (facts?.model === model.id) facts.context_window = model.limit.context;
      },
    ),

    'tool.execute.before': guarded(
      /** @param {ToolUse} use @param {{args: Fields}} output */
      ({ sessionID, callID, tool }, { args }) => {
        const session = sessions.get(sessionID);
        if (session?.isOpen) session.startCall(callID, tool, args);
      },
    ),

    'tool.execute.after': guarded(
      /** @param {ToolUse} use @param {ToolResult | undefined} result */
      async ({ sessionID, callID }, result) => {
        const session = sessions.get(sessionID);
        if (!session?.calls.has(callID)) return;
        if (!result) return session.endCall(callID, 'PostToolUseFailure');
        const exit_code = result.metadata?.exit;
        if (exit_code === null) return; // It was killed, and the turn's end tells why.
        session.endCall(callID, 'PostToolUse', { tool_response: { exit_code } });

        const text = await session.takeContext();
        if (!text) return;
        if (Array.isArray(result.content)) result.content.push({ type: 'text', text }); // From MCP.
        else result.output = `${result.output ?? ''}\n\n${text}`;
      },
    ),

    'experimental.session.compacting': guarded((/** @type {{sessionID: string}} */ input) => {
      const session = sessions.get(input.sessionID);
      if (session?.isOpen) session.send('PreCompact', { trigger: session.trigger });
    }),

    // OpenCode waits for this as it exits, whether it was quit or lost its terminal.
    dispose: guarded(() => {
      for (const session of [...sessions.values()].reverse()) session.close('exit');
      return within(WAIT_MS, queue.last);
    }),
  };
}

// Version 2 loads this file too, and calls `setup` where version 1 calls `server`.
export default { id: 'rollcall-for-version-1', server, setup() {} };
