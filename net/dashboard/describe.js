// An event in a few words.
/** @import { LogEvent } from './types.js' */
import { inPlainWords } from './fleet.js';
import { dotted, formatShort, inWords } from './format.js';

const MAX_CHARS = 200;
const TOKEN_KINDS = ['input', 'cache_read', 'cache_write', 'output'];

/** @type {Map<string, string>} */
const LABELS = new Map([
  ['prompt_submitted', 'prompt'],
  ['tool_started', 'started'],
  ['tool_finished', 'ran'],
  ['input_requested', 'asks'],
  ['checkpoint_created', 'checkpoint'],
  ['instance_usage', 'used'],
  ['instance_files_changed', 'changed'],
]);

/** @param {unknown} value */
export const textOf = (value) => (typeof value === 'string' ? value : '');

/** When it happened, which may be long before it was recorded. @param {LogEvent} event */
export const timeOf = ({ time, data }) => Date.parse(textOf(data.occurred_at)) || Date.parse(time);

/** @param {LogEvent['data']} data */
export const pathsOf = ({ files }) =>
  Array.isArray(files) ? files.map((file) => textOf(file?.path ?? file)).filter(Boolean) : [];

/** @param {LogEvent} event */
export const isFailure = ({ type, data }) =>
  (data.ok === false && data.denied !== true) || type.endsWith('_failed');

/** @param {LogEvent} event */
export function labelOf({ type, data }) {
  if (type === 'tool_finished' && data.denied === true) return 'denied';
  if (type === 'tool_finished' && data.ok === false) return 'failed';
  return LABELS.get(type) ?? inWords(type.replace(/^instance_/, ''));
}

/** @param {LogEvent['data']} data */
function toolCall(data) {
  const given = [data.tool, ...pathsOf(data), data.url, data.query, data.arguments];
  return textOf(data.command) || given.filter(textOf).join(' ');
}

/** @param {LogEvent['data']} data */
function plainFields(data) {
  const fields = Object.entries(data).filter(
    ([name, value]) => typeof value !== 'object' && name !== 'occurred_at',
  );
  if (fields.length === 1 && typeof fields[0][1] === 'string') return fields[0][1];
  return fields.map(([name, value]) => `${name}: ${value}`).join(', ');
}

/** With its line breaks. @param {LogEvent} event */
export function wordsOf({ type, data }) {
  if (type === 'instance_registered' || type === 'instance_linked') return '';
  if (type === 'instance_stale' || type === 'instance_closed') {
    return dotted(...new Set([data.reason, data.ending].map((word) => inPlainWords(textOf(word)))));
  }
  if (type === 'instance_decided') {
    const by = data.by_person === undefined ? '' : data.by_person ? ' by a person' : ' by a rule';
    return `call ${data.call_seq} was ${data.allowed ? 'allowed' : 'refused'}${by}`;
  }
  if (type === 'instance_outcome') return `call ${data.call_seq} ${data.ok ? 'worked' : 'failed'}`;
  if (type === 'instance_usage') {
    const kinds = TOKEN_KINDS.filter((kind) => data[kind]);
    const counts = kinds.map((kind) => `${formatShort(Number(data[kind]))} ${inWords(kind)}`);
    return dotted(textOf(data.model), counts.join(', '));
  }
  const doubt = data.rewritten === true
    ? 'carried over by git'
    : data.uncertain === true && 'perhaps not by this agent';
  if (type === 'instance_committed') {
    return dotted(textOf(data.commit).slice(0, 7), textOf(data.subject), doubt);
  }
  if (type === 'instance_files_changed') {
    return dotted(doubt, pathsOf(data).join(' '), data.partial === true && 'and perhaps more');
  }
  const said = [data.prompt, data.failure, data.reply, data.question, data.summary, data.message];
  said.push(type === 'instance_said' ? data.text : data.answer);
  return textOf(said.find(textOf)) || toolCall(data) || plainFields(data);
}

/** @param {LogEvent} event */
export function summaryOf(event, maxChars = MAX_CHARS) {
  return wordsOf(event).slice(0, maxChars).replace(/\s+/g, ' ');
}
