// A conversation with the programs, in a form that is the same on every run and every machine.
import assert from 'node:assert/strict';
import { parseLines } from '../support/api.mjs';
import { cli } from '../support/cli.mjs';

const INSTANCE_ID = /\b([a-z]+-[PM]S-)[0-9a-f]{6}\b/g;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
/** Of these only the type is kept: they are prose, or differ from run to run. */
const UNSETTLED = new Set([
  'error', 'message', 'description', 'summary', 'title', 'instructions', 'help', 'text', 'fix',
  'brief', 'age_seconds', 'version', 'origin', 'head', 'proof', 'hashes', 'next_cursor',
  'request_id', 'request_hash', 'value', 'sum', 'count', 'buckets', 'pid', 'resume_command',
]);
/** These may be any text: they are words for people, or the date of the price table. */
const PROSE = /\.((body|tool|lines\.0)\.(note|markdown|prices_dated)|out_of_reach\.\d+\.what)$/;
/** A later release may add to these lists, and reorder them. */
const OPEN_LISTS = new Set([
  'tools', 'parameters', 'enum', 'required', 'components', 'metrics', 'series', 'flags',
]);

export class Exchange {
  #box;
  #daemon;
  #aliases = new Map();

  constructor(box, daemon) {
    this.#box = box;
    this.#daemon = daemon;
  }

  /** A step has `http` or `command`. Instances are numbered as they appear: odin-PS-000001. */
  async take(step) {
    const real = new Map([...this.#aliases].map(([id, alias]) => [alias, id]));
    const asked = JSON.parse(JSON.stringify(step).replace(INSTANCE_ID, (id) => real.get(id) ?? id));
    const reply = await (asked.command ? this.#run(asked) : this.#send(asked));
    const text = JSON.stringify(reply, (key, value) => settle(key, value)).replaceAll(this.#box.root, '<sandbox>');
    return JSON.parse(text.replace(INSTANCE_ID, (id, prefix) => this.#aliasOf(id, prefix)));
  }

  #aliasOf(id, prefix) {
    const next = prefix + String(this.#aliases.size + 1).padStart(6, '0');
    if (!this.#aliases.has(id)) this.#aliases.set(id, next);
    return this.#aliases.get(id);
  }

  async #send({ http, body, as = 'api' }) {
    const [method, path] = http.split(' ');
    const headers = path === '/mcp' ? { accept: 'application/json, text/event-stream' } : {};
    const reply = await this.#daemon[as].request(method, path, { body, headers });
    const [type] = reply.headers['content-type'].split(';');
    const lines = type === 'application/x-ndjson' ? parseLines(reply.text) : undefined;
    const tool = reply.body?.result?.content?.[0].text;
    return { status: reply.status, type, body: reply.body, lines, tool: tool && JSON.parse(tool) };
  }

  async #run({ command }) {
    const { code, stdout } = await cli(this.#box, command);
    if (!command.includes('--help')) return { code, lines: parseLines(stdout) };
    return { code, flags: [...new Set(stdout.match(/--[a-z][a-z-]+/g))] };
  }
}

function settle(key, value) {
  if (typeof value === 'string' && TIME.test(value)) return '<time>';
  if (key === 'key' && value.includes?.('+')) return '<verifier key>';
  const isSchema = value?.constructor === Object;
  if (!UNSETTLED.has(key) || isSchema || value === undefined) return value;
  return `<${Array.isArray(value) ? 'array' : typeof value}>`;
}

/** Says where `now` lacks something that `then` had, or gives undefined. It may have more. */
export function findLoss(then, now, path = '') {
  if (PROSE.test(path) && typeof now === 'string') return undefined;
  if (typeof then !== 'object' || then === null) {
    return then === now ? undefined : `${path} was ${JSON.stringify(then)}, is ${JSON.stringify(now)}`;
  }
  if (typeof now !== 'object' || now === null) return `${path} is gone`;
  if (Array.isArray(then) && OPEN_LISTS.has(path.split('.').at(-1))) {
    const lost = then.find((item) => now.every((candidate) => findLoss(item, candidate)));
    return lost === undefined ? undefined : `${path} has lost ${JSON.stringify(lost)}`;
  }
  if (Array.isArray(then) && then.length !== now.length) return `${path} has another length`;
  return Object.keys(then).map((key) => findLoss(then[key], now[key], `${path}.${key}`)).find(Boolean);
}

export function assertKept(then, now, what) {
  assert.equal(findLoss(then, now, what), undefined);
}
