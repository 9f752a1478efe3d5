// A rollcall daemon on a scratch home, and the ways to talk to it.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

import { Child, PATIENCE_MS, program, tool } from './processes.mjs';
import { HEARTBEATS, counted } from './report.mjs';

export class Daemon {
  #agent = new http.Agent({ keepAlive: true });

  /**
   * @param {import('./bench.mjs').Home} home
   * @param {{flags?: string[], env?: object}} [options] The default flags keep instances from going
   *   stale, which would add events that nobody asked for.
   */
  static async start(home, { flags = ['--stale-after', '24h'], env } = {}) {
    const daemon = Object.assign(new Daemon(), { home });
    const args = ['--home', home.folder, '--listen', '127.0.0.1:0', ...flags];
    const read = (name) => fs.readFileSync(path.join(home.folder, name), 'utf8');
    fs.rmSync(path.join(home.folder, 'endpoint'), { force: true });
    const began = performance.now();
    daemon.child = new Child(program('rollcalld'), args, { env });
    await daemon.child.until('ready', () => (daemon.port = new URL(read('endpoint')).port), 2);
    daemon.startMs = performance.now() - began;
    daemon.token = read('token').trim();
    return daemon;
  }

  async stop() {
    this.#agent.destroy();
    this.child.process.kill('SIGTERM');
    await this.child.output();
  }

  /** @returns {Promise<http.IncomingMessage>} The reply, with its body still to be read. */
  open(target, { headers, agent = this.#agent, body } = {}) {
    return new Promise((resolve, reject) => {
      const request = http.request(`http://127.0.0.1:${this.port}${target}`, {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${this.token}`, ...headers },
        timeout: PATIENCE_MS,
        agent,
      });
      request.on('timeout', () => request.destroy(new Error(`No reply to ${target}`)));
      request.on('response', resolve).on('error', reject).end(body && JSON.stringify(body));
    });
  }

  /** @returns {Promise<{text: string, ms: number}>} A successful reply, timed to its last byte. */
  async request(target, body) {
    const began = performance.now();
    const reply = await this.open(target, { body });
    const chunks = [];
    for await (const chunk of reply) chunks.push(chunk);
    const ms = performance.now() - began;
    const text = Buffer.concat(chunks).toString();
    if (reply.statusCode >= 300) throw new Error(`${target} got ${reply.statusCode}: ${text}`);
    return { text, ms };
  }

  /** The number of events in the log. */
  async size() {
    return Number((await this.request('/v1/log/head')).text.split('\n')[1]);
  }

  /** The number of events that pass these filters and, given `field`, have that in their data. */
  async count(filters, field) {
    const { text } = await this.request(`/v1/events?${new URLSearchParams(filters)}`);
    const lines = text.split('\n').slice(0, -1);
    return lines.filter((line) => !field || field in JSON.parse(line).data).length;
  }

  /** Heartbeats, or other `work`, checked against the log's size. */
  load(connections, seconds, work = HEARTBEATS) {
    const { port, token, home } = this;
    const named = { protocol: 'http', port, token, ids: home.idsFile, connections, seconds, ...work };
    return counted(this, () => tool('load', named), work);
  }

  /** Reads the whole log once or, given `seconds`, again and again for that long. */
  replay(seconds) {
    return tool('replay', { port: this.port, token: this.token, ...(seconds && { seconds }) });
  }

  /** Runs the client against this daemon. */
  client(args, env) {
    const { folder } = this.home;
    const options = { cwd: folder, env: { HOME: folder, ...env } };
    return new Child(program('rollcall'), [...args, '--home', folder], options);
  }
}
