// From an agent's events to what its lane shows. It follows the daemon's own fold. No I/O.
/** @import { LogEvent, Phase } from './types.js' */
import { isFailure, labelOf, summaryOf } from './describe.js';
import { phaseOf } from './fleet.js';

/**
 * The little that a lane keeps of an event.
 * @typedef {object} Step
 * @property {number} seq
 * @property {number} time
 * @property {string} [status] The status that it leads to, if it has a say in that.
 * @property {string} [state] The same for the state.
 * @property {'prompt' | 'checkpoint' | 'failure'} [mark]
 * @property {string} [news] What to show as the agent's latest doing.
 */

/** @typedef {{phase: Phase, start: number, end: number}} Span */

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
  if (type === 'instance_stale') return 'stale';
  if (type === 'instance_closed' || type === 'instance_archived') return 'closed';
  const spooled = data.spooled === true && !request_hash?.endsWith('+own');
  return type.startsWith('wake_') || spooled ? undefined : 'active';
}

/** @param {LogEvent} event @returns {Step['mark']} */
export function markOf(event) {
  if (isFailure(event)) return 'failure';
  if (event.type === 'checkpoint_created') return 'checkpoint';
  return event.type === 'prompt_submitted' ? 'prompt' : undefined;
}

/** @param {LogEvent} event @returns {Step} */
export function stepOf(event) {
  const { seq, type, data } = event;
  const isOwn = type.startsWith('instance_');
  const summary = isOwn || type === 'turn_ended' ? '' : summaryOf(event);
  return {
    seq,
    time: Date.parse(event.time),
    status: statusAfter(event),
    state: isOwn && typeof data.state === 'string' ? data.state : STATE_AFTER.get(type),
    mark: markOf(event),
    news: summary && `${labelOf(event)}: ${summary}`,
  };
}

/**
 * @param {Step[]} steps Oldest first.
 * @param {string} present The agent's state, which held throughout if no step sets one.
 * @param {number} end
 */
export function spansOf(steps, present, end) {
  /** @type {Span[]} */
  const spans = [];
  let status = 'active';
  let state = steps.some((step) => step.state) ? 'unknown' : present;
  for (const step of steps) {
    status = step.status ?? status;
    state = step.state ?? state;
    const phase = phaseOf(status, state);
    const last = spans.at(-1);
    if (last?.phase === phase) continue;
    if (last) last.end = step.time;
    spans.push({ phase, start: step.time, end });
  }
  return spans;
}
