// What is reported of a conversation, in either version of OpenCode. What its own tools read, write
// or print is never passed on.
import { guarded, queue } from './hook.js';

/** How soon after a hang-up OpenCode is sure to be exiting. */
const EXIT_MS = 500;
/** The arguments of a tool that are passed on as they are. */
const KEPT_ARGUMENTS = [
  'command', 'description', 'path', 'query', 'questions', 'subagent_type', 'todos', 'url',
];
/** An MCP server's tool is named SERVER_TOOL. Of OpenCode's own, only these have that form. */
const OWN_TOOLS = ['apply_patch', 'plan_enter', 'plan_exit'];

/**
 * @typedef {import('./hook.js').Fields} Fields
 * @typedef {{id: string, directory: string, title?: string, agent?: string}} Info
 * @typedef {{input: number, output: number, cache: {read: number, write: number}}} Tokens
 * @typedef {{fields: Fields, requestId?: string, denied?: boolean}} Call
 */

/** @param {Fields} args */
function toolInput(args) {
  const input = Object.fromEntries(KEPT_ARGUMENTS.map((name) => [name, args[name]]));
  // Of a patch, only the lines that name its files.
  if (typeof args.patchText === 'string')
    input.command = args.patchText.match(/^\*\*\* .*/gm)?.join('\n');
  return { ...input, file_path: args.filePath };
}

/** A conversation, or a sub-agent of one. */
export class Session {
  isOpen = false;
  inTurn = false;
  /** The event that ends the turn, if it were to end now. */
  ending = 'Stop';
  /** @type {string | undefined} */
  reply;
  /** @type {string | undefined} OpenCode's words, if the turn ends in an error. */
  failure;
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

  /**
   * What the hook is told of the process that shows the conversation, if that is not this one.
   * @returns {{client_pid?: number, env?: import('./hook.js').Environment}}
   */
  shownBy() {
    return {};
  }

  /** @param {string} name @param {Fields} [fields] */
  send(name, fields) {
    const { id, directory, title = '' } = this.root.info;
    const { client_pid, env } = this.root.shownBy();
    const payload = {
      hook_event_name: name,
      session_id: id,
      cwd: directory,
      session_title: /^New session - \d{4}-/.test(title) ? undefined : title,
      client_pid,
      ...(this.isSubAgent && { agent_id: this.info.id, agent_type: this.info.agent }),
      ...this.facts,
      ...fields,
    };
    queue.add(payload, this.context, env);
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

  /** @param {string} [title] */
  rename(title) {
    if (title === this.info.title) return;
    this.info.title = title;
    if (this.isOpen && !this.isSubAgent) this.send('SessionNews');
  }

  /** @param {string} prompt Empty if nothing was typed. */
  startTurn(prompt) {
    this.open();
    this.inTurn = true;
    this.reply = undefined;
    if (prompt) this.send('UserPromptSubmit', { prompt });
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
    const error = this.ending === 'StopFailure' ? { message: this.failure } : undefined;
    this.send(this.ending, { last_assistant_message: this.reply, error });
    if (this.isSubAgent) this.close('finished');
    else this.send('SessionNews');
  }

  /** @param {string} id @param {string} tool @param {Fields} [args] */
  startCall(id, tool, args) {
    const fields = { tool_name: tool, tool_use_id: id, tool_input: toolInput(args ?? {}) };
    this.inTurn = true;
    this.calls.set(id, { fields });
    const isMcp = tool.includes('_') && !OWN_TOOLS.includes(tool);
    this.send('PreToolUse', isMcp ? { ...fields, tool_input: args, mcp_server: {} } : fields);
  }

  /** @param {string} id @param {string} name @param {Fields} [fields] */
  endCall(id, name, fields) {
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    this.send(call.denied ? 'PermissionDenied' : name, { ...call.fields, ...fields });
  }

  /** @param {string} requestId @param {string} action @param {string} [callId] */
  askPermission(requestId, action, callId = '') {
    const call = this.calls.get(callId);
    if (call) call.requestId = requestId;
    this.send('PermissionRequest', call?.fields ?? { tool_name: action });
  }

  /** @param {string} requestId @param {string} reply */
  answerPermission(requestId, reply) {
    const call = [...this.calls.values()].find((it) => it.requestId === requestId);
    if (reply !== 'reject') return this.send('PermissionGranted', { ...call?.fields, reply });
    if (call) call.denied = true;
    this.ending = 'Interrupt';
  }

  /** @param {Tokens} tokens Of the latest request. */
  noteTokens({ input, output, cache }) {
    this.facts.context_tokens = input + cache.read + cache.write + output;
  }

  /** @param {string} trigger */
  noteCompacted(trigger) {
    this.facts.context_tokens = undefined;
    this.send('PostCompact', { trigger });
    if (!this.isSubAgent) this.send('SessionStart', { source: 'compact' });
  }

  async takeContext() {
    await queue.drain();
    return this.context.splice(0).join('\n\n');
  }
}

/** The conversations that are in a turn, or have a sub-agent that is. @param {Session[]} all */
export const busyAmong = (all) => new Set(all.filter((it) => it.inTurn).map((it) => it.root));

/**
 * No event says that a person has left a conversation, but for their prompt in another.
 * @param {Session} current
 * @param {Session[]} all Those of its terminal.
 */
export function leaveAllBut(current, all) {
  const busy = busyAmong(all);
  for (const session of all) {
    if (session !== current && !busy.has(session.root)) session.close('clear');
  }
}
