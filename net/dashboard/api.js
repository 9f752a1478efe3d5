// Requests to the daemon. Every one is a GET.
/** @import { LogEvent } from './types.js' */

/**
 * Empty values are left out.
 * @typedef {Record<string, string | number | boolean | undefined>} Query
 */

const PATIENCE_MS = 30_000;
const MAX_EVENT_CHARS = 2 ** 20;

let token = '';

/** @param {string} value */
export function useToken(value) {
  token = value;
}

export const NO_ANSWER = 'The daemon did not answer.';

/** The daemon answered, with an error. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{error: string, field?: string, indexed?: number, total?: number}} body
   */
  constructor(status, body) {
    super(body.error);
    this.status = status;
    this.body = body;
  }
}

/** Gives nothing for a 404, and throws any other error again. @param {unknown} error */
export function unlessUnknown(error) {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}

/** @param {string} path @param {Query} query */
async function request(path, query, accept = '*/*', signal = AbortSignal.timeout(PATIENCE_MS)) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const headers = { authorization: `Bearer ${token}`, accept };
  const response = await fetch(`${path}?${search}`, { headers, signal });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.json());
}

/** @param {string} path @param {Query} query @returns {Promise<any>} */
export async function getJson(path, query = {}) {
  return (await request(path, query)).json();
}

/**
 * Reads until the limit, or until a megabyte has come: one event may hold 64 KiB.
 * @param {Query & {limit: number}} query
 * @returns {Promise<{events: LogEvent[], more: boolean}>}
 */
export async function getEvents(query) {
  const body = /** @type {ReadableStream} */ ((await request('/v1/events', query)).body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  let cut = false;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += piece.value;
    cut = text.length > MAX_EVENT_CHARS;
    if (cut) await reader.cancel();
  }
  const events = text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return { events, more: cut || events.length === query.limit };
}

/**
 * Settles once the log has grown past `seq`, other than by an import. It is a live tail of a single
 * event, so a busy log costs the page no more than a quiet one.
 * @param {number} seq @param {AbortSignal} signal
 */
export async function logGrowth(seq, signal) {
  const query = { after: seq, limit: 1, exclude_imported: true };
  await (await request('/v1/events', query, 'text/event-stream', signal)).text();
}
