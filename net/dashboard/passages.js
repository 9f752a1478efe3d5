// From an agent's events to the passages of its conversation, in the order they happened. No I/O.
/** @import { AgentRecord, Placed } from './record.js' */
import { textOf, timeOf } from './describe.js';
import { callOf } from './spans.js';
import { isSame } from './turn.js';

/**
 * @typedef {object} Step A call's start and end are one step, which shows the end.
 * @property {Placed} event
 * @property {string[]} places
 *
 * @typedef {object} Passage
 * @property {'prompt' | 'reply' | 'work' | 'note' | 'child'} kind
 * @property {string} key
 * @property {number} time
 * @property {Step[]} steps Only work has several, and a child none.
 * @property {AgentRecord} [child]
 */

const NOTE_TYPES = [
  'instance_committed',
  'instance_resumed',
  'instance_closed',
  'context_compacted',
  'wake_requested',
];
const PLAIN_OUTCOMES = ['', 'completed', 'unknown'];
const MAX_OPEN_CALLS = 64;

/** @param {Placed} event @returns {Passage['kind'] | undefined} */
function kindOf({ type, data }) {
  if (type === 'prompt_submitted') return 'prompt';
  if (type === 'turn_ended') {
    if (textOf(data.reply)) return 'reply';
    return PLAIN_OUTCOMES.includes(textOf(data.outcome)) ? undefined : 'note';
  }
  if (type === 'instance_stale') return data.reason === 'timeout' ? undefined : 'note';
  const isSaid = textOf(data.question) || textOf(data.summary) !== '';
  return isSaid || NOTE_TYPES.includes(type) ? 'note' : 'work';
}

/** @param {AgentRecord} record */
export function passagesOf({ events, children }) {
  const happenings = [
    ...events.map((event) => ({ time: timeOf(event), event, child: undefined })),
    ...children.map((child) => ({ time: Date.parse(child.instance.created_at), child })),
  ].sort((a, b) => a.time - b.time);
  /** @type {Passage[]} */
  const passages = [];
  /** @type {Step[]} */
  let open = [];
  /** @type {Passage | undefined} The turn's latest. */
  let work;
  for (const happening of happenings) {
    const { time, child } = happening;
    if (child) {
      passages.push({ kind: 'child', key: child.instance.instance_id, time, steps: [], child });
      continue;
    }
    const { event } = happening;
    const started =
      event.type === 'tool_finished' &&
      open.find((step) => isSame(callOf(step.event.data), callOf(event.data)));
    if (started) {
      open = open.filter((step) => step !== started);
      started.event = { ...event, data: { ...started.event.data, ...event.data } };
      started.places.push(event.place);
      continue;
    }
    const step = { event, places: [event.place] };
    if (event.type === 'tool_started') open = [...open.slice(1 - MAX_OPEN_CALLS), step];
    const kind = kindOf(event);
    if (kind === 'prompt') work = undefined;
    // Usage is told after the reply, and needs no fold of its own.
    const joinsWork = event.type === 'instance_usage' || work === passages.at(-1);
    if (kind === 'work' && work && joinsWork) {
      work.steps.push(step);
    } else if (kind) {
      passages.push({ kind, key: event.place, time, steps: [step] });
      if (kind === 'work') work = passages.at(-1);
    }
  }
  return passages;
}
