// rollcall's plugin for OpenCode. `rollcall setup opencode` writes this file, and overwrites edits.
//
// It runs COMMAND for each thing that happens, with a payload like those of Claude Code's hooks,
// and shows the model what COMMAND asks it to. It never passes on a tool's output or a file's
// contents. It runs inside OpenCode, so no handler throws and every wait has a limit.

const COMMAND = ['rollcall', 'hook', '--harness', 'opencode'];

/** How long OpenCode is kept waiting, at a prompt, after a tool, or at exit. */
const WAIT_MS = 2000;
/** After this, COMMAND is killed. */
const RUN_MS = 5000;
/** How soon after a hang-up OpenCode is sure to be exiting. */
const EXIT_MS = 500;
/** Payloads beyond this many in the queue are dropped. */
const QUEUE_LIMIT = 256;
/** The arguments of a tool that are passed on as they are. */
const KEPT_ARGUMENTS = ['command', 'description', 'path', 'questions', 'subagent_type', 'todos'];
/** With these, a process serves many terminals or editors. */
const SERVER_COMMANDS = ['serve', 'web', 'acp'];

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {{id: string, directory: string, title: string, parentID?: string, agent?: string}} Info
 * @typedef {{input: number, output: number, cache: {read: number, write: number}}} Tokens
 * @typedef {{id: string, role: string, summary?: unknown, finish?: string, tokens: Tokens}} Message
 * @typedef {{id: string, sessionID: string, messageID: string, type: string, text?: string,
 *   synthetic?: boolean, auto?: boolean, callID?: string, state?: {status: string}}} Part
 * @typedef {{sessionID: string, info: Info & Message, part: Part, status: {type: string},
 *   error?: {name: string}, id: string, requestID: string, reply: string, permission: string,
 *   tool?: {callID: string}}} Properties Each event has only some of these.
 * @typedef {{sessionID: string, callID: string, tool: string}} ToolUse
 * @typedef {{output?: string, content?: Fields[], metadata?: {exit?: number | null}}} ToolResult
 * @typedef {{session: {get(request: {path: {id: string}}): Promise<{data?: Info}>}}} Client
 * @typedef {{fields: Fields, requestId?: string, denied?: boolean}} Call
 */

/**
 * @type {{process: {argv: string[], env: Fields}, Bun: {
 *   file(path: string): {text(): Promise<string>},
 *   spawn(command: string[], options: Fields): {stdout: ReadableStream, exited: Promise<number>},
 * }}}
 */
const { Bun, process } = /** @type {never} */ (globalThis);

/**
 * Gives undefined if `promise` fails or is late.
 * @template T
 * @param {number} ms
 * @param {Promise<T>} promise
 * @returns {Promise<T | undefined>}
 */
function within(ms, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    promise.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

/**
 * @template {unknown[]} A
 * @param {(...args: A) => unknown} handler
 * @returns {(...args: A) => Promise<void>}
 */
function guarded(handler) {
  return async (...args) => {
    try {
      await handler(...args);
    } catch {
      // To throw would fail the person's prompt, and to print would spoil their screen.
    }
  };
}

/**
 * Resolves to the text for the model, if COMMAND gives any.
 * @param {string} payload
 * @returns {Promise<unknown>}
 */
async function run(payload) {
  const child = Bun.spawn(COMMAND, {
    stdin: new Blob([payload]),
    stderr: 'ignore',
    env: process.env,
    detached: true, // So that it outlives a terminal that is closed.
    timeout: RUN_MS,
    killSignal: 'SIGKILL',
  });
  const [output] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  return JSON.parse(output).hookSpecificOutput.additionalContext;
}

/** Runs COMMAND for one payload at a time, in order. */
class Queue {
  last = Promise.resolve();
  length = 0;
  /** Once a wait has run out, there is no other until the queue has emptied in good time. */
  stalled = false;

  /** @param {Fields} payload @param {string[]} replies Gets the text for the model. */
  add(payload, replies) {
    if (this.length >= QUEUE_LIMIT) return;
    const line = `${JSON.stringify(payload)}\n`;
    this.length++;
    this.last = this.last.then(async () => {
      const start = Date.now();
      const text = await within(RUN_MS, run(line));
      if (text && typeof text === 'string') replies.push(text);
      if (--this.length === 0 && Date.now() - start < WAIT_MS) this.stalled = false;
    });
  }

  async drain() {
    if (!this.stalled) this.stalled = !(await within(WAIT_MS, this.last.then(() => true)));
  }
}

const queue = new Queue();

/** A conversation, or a sub-agent of one. */
class Session {
  isOpen = false;
  inTurn = false;
  /** The event that ends the turn, if it were to end now. */
  ending = 'Stop';
  trigger = 'auto';
  /** The message that the model is writing, or wrote last. */
  replyId = '';
  /** @type {string | undefined} */
  reply;
  /** @type {{model?: string, context_window?: number, context_tokens?: number}} */
  facts = {};
  /** @type {Map<string, Call>} Those that have not finished. */
  calls = new Map();
  /** @type {string[]} What the model is still to be shown. */
  context = [];

  /** @param {Info} info @param {string} source @param {Session} [parent] */
  constructor(info, source, parent) {
    this.info = info;
    this.source = source;
    this.parent = parent;
  }

  /** @returns {Session} */
  get root() {
    return this.parent?.root ?? this;
  }

  get isSubAgent() {
    return this.root !== this;
  }

  /** @param {string} name @param {Fields} [fields] */
  send(name, fields) {
    const { id, directory, title } = this.root.info;
    const payload = {
      hook_event_name: name,
      session_id: id,
      cwd: directory,
      session_title: /^New session - \d{4}-/.test(title) ? undefined : title,
      ...(this.isSubAgent && { agent_id: this.info.id, agent_type: this.info.agent }),
      ...this.facts,
      ...fields,
    };
    queue.add(payload, this.context);
  }

  open() {
    if (this.isOpen) return;
    this.isOpen = true;
    if (this.isSubAgent) this.send('SubagentStart');
    else this.send('SessionStart', { source: this.source });
    this.source = 'resume';
  }

  /** @param {string} reason */
  close(reason) {
    if (!this.isOpen) return;
    this.isOpen = this.inTurn = false;
    this.send(this.isSubAgent ? 'SubagentStop' : 'SessionEnd', { reason });
  }

  endTurn() {
    if (!this.inTurn) return;
    // A call that is cut short with its turn has no outcome. One that ran out of time has failed.
    for (const [id, { denied }] of [...this.calls]) {
      if (denied || this.ending === 'Stop') this.endCall(id, 'PostToolUseFailure');
    }
    const wasCut = this.calls.size > 0;
    this.calls.clear();
    this.inTurn = false;
    // A lost terminal cuts it short too, just before the exit. That is no end of the turn.
    if (wasCut) setTimeout(guarded(() => this.isOpen && !this.inTurn && this.sendEnd()), EXIT_MS);
    else this.sendEnd();
  }

  sendEnd() {
    this.send(this.ending, { last_assistant_message: this.reply });
    if (this.isSubAgent) this.close('finished');
    else this.send('SessionNews');
  }

  /** @param {string} id @param {string} name @param {Fields} [fields] */
  endCall(id, name, fields) {
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    this.send(call.denied ? 'PermissionDenied' : name, { ...call.fields, ...fields });
  }

  async takeContext() {
    await queue.drain();
    return this.context.splice(0).join('\n\n');
  }

  /** @param {Message} message */
  noteMessage({ id, role, summary, finish, tokens }) {
    if (role !== 'assistant') return;
    if (!summary) this.replyId = id;
    if (!finish) return;
    const { input, output, cache } = tokens;
    this.facts.context_tokens = summary ? undefined : input + cache.read + cache.write + output;
  }

  /** @param {Part} part */
  notePart({ type, messageID, text, auto, callID = '', state }) {
    if (type === 'text' && messageID === this.replyId && text) this.reply = text;
    if (type === 'tool' && state?.status === 'error') this.endCall(callID, 'PostToolUseFailure');
    if (type === 'compaction') this.trigger = auto ? 'auto' : 'manual';
  }

  /** @param {string} type @param {Properties} event */
  noteEvent(type, event) {
    switch (type) {
      case 'message.updated':
        return this.noteMessage(event.info);
      case 'message.part.updated':
        return this.notePart(event.part);
      case 'permission.asked': {
        const call = this.calls.get(event.tool?.callID ?? '');
        if (call) call.requestId = event.id;
        return this.send('PermissionRequest', call?.fields ?? { tool_name: event.permission });
      }
      case 'permission.replied': {
        const call = [...this.calls.values()].find((it) => it.requestId === event.requestID);
        if (event.reply !== 'reject') return this.send('PermissionGranted', call?.fields);
        if (call) call.denied = true;
        this.ending = 'Interrupt';
        return;
      }
      case 'question.rejected':
        this.ending = 'Interrupt';
        return;
      case 'session.error':
        this.ending = event.error?.name === 'MessageAbortedError' ? 'Interrupt' : 'StopFailure';
        return;
      case 'session.status':
        if (event.status.type === 'idle') return this.endTurn();
        this.ending = 'Stop'; // It goes on, whatever went wrong before.
        return;
      case 'session.compacted':
        this.send('PostCompact', { trigger: this.trigger });
        if (!this.isSubAgent) this.send('SessionStart', { source: 'compact' });
        return;
      case 'session.deleted':
        return this.close('deleted');
    }
  }
}

/** @param {Fields} args */
function toolInput(args) {
  const input = Object.fromEntries(KEPT_ARGUMENTS.map((name) => [name, args[name]]));
  // Of a patch, only the lines that name its files.
  if (typeof args.patchText === 'string')
    input.command = args.patchText.match(/^\*\*\* .*/gm)?.join('\n');
  return { ...input, file_path: args.filePath };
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
export const Rollcall = async ({ client }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  let isServer = false;

  /** @param {Info} info @param {string} source */
  function add(info, source) {
    const parent = sessions.get(info.parentID ?? '');
    const session = sessions.get(info.id) ?? new Session(info, source, parent);
    sessions.set(info.id, session);
    return session;
  }

  /** @param {string} id @param {number} [ms] */
  async function find(id, ms = WAIT_MS) {
    if (sessions.has(id)) return sessions.get(id);
    const info = (await within(ms, client.session.get({ path: { id } })))?.data;
    return info && add(info, 'resume');
  }

  /** No event says that a person has left a conversation, but for their prompt in another. */
  function leaveAllBut(/** @type {Session} */ current) {
    const all = [...sessions.values()];
    const busy = new Set(all.filter(({ inTurn }) => inTurn).map(({ root }) => root));
    for (const session of all) {
      if (session !== current && !busy.has(session.root)) session.close('clear');
    }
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
    event: guarded((/** @type {{event: {type: string, properties: Properties}}} */ { event }) => {
      const { type, properties } = event;
      if (type === 'session.created') add(properties.info, 'startup');
      const session = sessions.get(properties.sessionID);
      if (session && type === 'session.updated') {
        const isRenamed = properties.info.title !== session.info.title;
        session.info = properties.info;
        if (isRenamed && session.isOpen && !session.isSubAgent) session.send('SessionNews');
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
        if (!isServer && !session.isSubAgent) leaveAllBut(session);
        session.facts.model = message.model.modelID;
        session.open();
        session.inTurn = true;
        session.reply = undefined;
        const typed = parts.filter(({ type, synthetic }) => type === 'text' && !synthetic);
        const prompt = typed.map(({ text }) => text).join('\n').trim();
        if (prompt) session.send('UserPromptSubmit', { prompt });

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
        if (!session?.isOpen) return;
        const fields = { tool_name: tool, tool_use_id: callID, tool_input: toolInput(args ?? {}) };
        session.inTurn = true;
        session.calls.set(callID, { fields });
        session.send('PreToolUse', fields);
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
};
