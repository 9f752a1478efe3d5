// A client of the HTTP API, over TCP or the Unix socket.
import assert from 'node:assert/strict';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { patiently } from './eventually.mjs';

export class Api {
  #target;
  #headers;

  /** `target` is `{socketPath}` or `{host, port}`, and may add an `agent`. */
  constructor(target, token) {
    this.#target = { agent: false, ...target };
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Resolves to `{status, headers, text, body}`. A string or a buffer is sent as it is. */
  async request(method, path, { body, headers } = {}) {
    const payload = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const options = { ...this.#target, method, path, headers: { ...this.#headers, ...headers } };
    const sent = new Promise((resolve, reject) => {
      request(options, resolve).on('error', reject).end(payload);
    });
    return patiently(sent.then(readReply), `${method} ${path}`);
  }

  get(path, query) {
    return this.request('GET', query ? `${path}?${new URLSearchParams(query)}` : path);
  }

  post(path, body) {
    return this.request('POST', path, { body });
  }

  // The operations below insist on success, and resolve to the reply's body.

  async register(fields) {
    const body = { project: 'odin', instance_type: 'PS', ...fields };
    return expect(201, await this.post('/v1/instances', body)).body;
  }

  async heartbeat(id, fields) {
    return expect(200, await this.post(`/v1/instances/${id}/heartbeat`, fields)).body;
  }

  async close(id, fields) {
    return expect(200, await this.post(`/v1/instances/${id}/close`, fields)).body;
  }

  async emit(id, type, data) {
    const body = { event_type: type, event_data: data };
    return expect(201, await this.post(`/v1/instances/${id}/events`, body)).body;
  }

  async list(query) {
    return expect(200, await this.get('/v1/instances', query)).body;
  }

  async instance(id, query) {
    return expect(200, await this.get(`/v1/instances/${id}`, query)).body.instance;
  }

  async events(query) {
    return parseLines(expect(200, await this.get('/v1/events', query)).text);
  }

  async lastSeq() {
    const [last] = await this.events({ order: 'desc', limit: 1 });
    return last.seq;
  }
}

export function parseLines(ndjson) {
  return ndjson.split('\n').filter(Boolean).map((line) => JSON.parse(line));
}

async function readReply(incoming) {
  const { statusCode: status, headers } = incoming;
  const text = await readText(incoming);
  const isJson = headers['content-type']?.startsWith('application/json');
  return { status, headers, text, body: isJson && text ? JSON.parse(text) : undefined };
}

function expect(status, reply) {
  assert.equal(reply.status, status, `expected ${status}, got ${reply.status}: ${reply.text}`);
  return reply;
}
