// From an agent's events to what its lane shows. It follows the daemon's own fold. No I/O.
/** @import { Instance, LogEvent } from './types.js' */
/** @import { Call } from './turn.js' */
import { isFailure, labelOf, summaryOf, textOf } from './describe.js';
import { takenFrom } from './history.js';
import { Turn } from './turn.js';

/**
 * The little that a lane keeps of an event.
 * @typedef {object} Step
 * @property {number} seq
 * @property {number} time
 * @property {string} type
 * @property {string} [status] The status that it leads to, if it has a say in that.
 * @property {string} [state] The same for the state.
 * @property {Call} [call] The one that it starts, ends or asks about.
 * @property {boolean} [isQuestion]
 * @property {boolean} [hasHooks] Whether a harness's hooks report from here on, if it says.
 * @property {string} [takenFrom]
 * @property {'prompt' | 'checkpoint' | 'failure'} [mark]
 * @property {{label: string, text: string}} [news] What to show as the agent's latest event.
 */

/** @typedef {{phase: string, start: number, end: number}} Span */

const CALL_TYPES = ['tool_started', 'tool_finished', 'input_requested'];
const OPENING_TYPES = ['instance_registered', 'instance_resumed'];
const OBSERVED_TYPES = ['instance_linked', 'turn_ended', 'tool_finished'];
const NOTED_TYPES = ['instance_usage', 'instance_files_changed', 'instance_committed'];
const COMMAND_CHARS = 1000;

const STATE_AFTER = new Map([
  ['instance_registered', 'unknown'],
  ['instance_resumed', 'unknown'],
  ['prompt_submitted', 'working'],
  ['tool_started', 'working'],
  ['tool_finished', 'working'],
  ['input_requested', 'waiting'],
  ['turn_ended', 'idle'],
]);

/** @param {LogEvent} event */
function statusAfter({ type, data, request_hash }) {
  if (NOTED_TYPES.includes(type)) return undefined;
  if (type === 'instance_stale') return data.reason === 'timeout' ? 'silent' : 'stale';
  if (type === 'instance_closed' || type === 'instance_archived') return 'closed';
  const spooled = data.spooled === true && !request_hash?.endsWith('+own');
  const observed = data.observed === true && OBSERVED_TYPES.includes(type);
  return type.startsWith('wake_') || spooled || observed ? undefined : 'active';
}

/** @param {LogEvent} event @returns {Step['mark']} */
export function markOf(event) {
  if (isFailure(event)) return 'failure';
  if (event.type === 'checkpoint_created') return 'checkpoint';
  return event.type === 'prompt_submitted' ? 'prompt' : undefined;
}

/** @param {LogEvent['data']} data @returns {Call} */
export const callOf = ({ tool, command, call_id }) => ({
  tool: textOf(tool),
  command: textOf(command).slice(0, COMMAND_CHARS),
  id: textOf(call_id),
});

/** @param {LogEvent} event @returns {Step} */
export function stepOf(event) {
  const { seq, type, data } = event;
  const isOwn = type.startsWith('instance_');
  const isNews = isOwn ? type === 'instance_committed' : type !== 'turn_ended';
  const summary = isNews ? summaryOf(event) : '';
  const tellsOfHooks = type === 'instance_registered' || (isOwn && 'hooked' in data);
  return {
    seq,
    type,
    time: Date.parse(event.time),
    status: statusAfter(event),
    state: isOwn && typeof data.state === 'string' ? data.state : STATE_AFTER.get(type),
    call: CALL_TYPES.includes(type) ? callOf(data) : undefined,
    isQuestion: textOf(data.question) !== '',
    hasHooks: tellsOfHooks ? data.hooked === true : undefined,
    takenFrom: takenFrom(event),
    mark: markOf(event),
    news: summary ? { label: labelOf(event), text: summary } : undefined,
  };
}

/**
 * @param {Step[]} steps Oldest first.
 * @param {Instance} instance Its state held throughout, if no step sets one.
 * @param {number} end
 */
export function spansOf(steps, instance, end) {
  /** @type {Span[]} */
  const spans = [];
  let status = 'active';
  const first = steps.some((step) => step.state) ? 'unknown' : instance.state;
  const turn = new Turn(first, instance.harness !== undefined);
  // One whose process is watched is alive until that ends, however long it is silent.
  const silent = instance.alive === undefined && !instance.ending ? 'stale' : 'active';
  for (const step of steps) {
    // A hook that comes after the end does not bring it back.
    if (status === 'closed' && !OPENING_TYPES.includes(step.type)) continue;
    status = step.status === 'silent' ? silent : (step.status ?? status);
    turn.follow(step);
    const phase = status === 'active' && turn.state !== 'unknown' ? turn.state : status;
    const last = spans.at(-1);
    if (last?.phase === phase) continue;
    if (last) last.end = step.time;
    spans.push({ phase, start: step.time, end });
  }
  return spans;
}
