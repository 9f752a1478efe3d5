// An event in a few words.
/** @import { LogEvent } from './types.js' */
import { inWords } from './format.js';

const MAX_CHARS = 200;

/** @type {Map<string, string>} */
const LABELS = new Map([
  ['prompt_submitted', 'prompt'],
  ['tool_started', 'started'],
  ['tool_finished', 'ran'],
  ['input_requested', 'asks'],
  ['checkpoint_created', 'checkpoint'],
]);

/** @param {unknown} value */
export const textOf = (value) => (typeof value === 'string' ? value : '');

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
function toolCall({ tool, command, files }) {
  const paths = Array.isArray(files) ? files.map((file) => textOf(file?.path)) : [];
  return textOf(command) || [textOf(tool), ...paths].join(' ').trim();
}

/** @param {LogEvent['data']} data */
function plainFields(data) {
  const fields = Object.entries(data).filter(([, value]) => typeof value !== 'object');
  if (fields.length === 1 && typeof fields[0][1] === 'string') return fields[0][1];
  return fields.map(([name, value]) => `${name}: ${value}`).join(', ');
}

/** @param {LogEvent} event */
export function summaryOf({ type, data }) {
  if (type === 'instance_registered' || type === 'instance_linked') return '';
  const said = [data.prompt, data.reply, data.question, data.summary, data.message].find(textOf);
  const text = textOf(said) || toolCall(data) || plainFields(data);
  return text.slice(0, MAX_CHARS).replace(/\s+/g, ' ');
}
