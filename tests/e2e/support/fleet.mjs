// Several hosts on one machine: each has a sandbox, a name and a daemon that ships to NATS.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { assertFields } from './checks.mjs';
import { startDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';
import { originOf } from './history.mjs';
import { Stream } from './nats-client.mjs';
import { startNats } from './nats.mjs';
import { Sandbox } from './sandbox.mjs';

/** Short enough to wait for, and several beacons long. */
export const SOON_STALE = ['--stale-after', '3s'];

export class Host {
  #args;

  constructor(t, name, url, { flags = [], config } = {}) {
    this.name = name;
    this.box = new Sandbox(t);
    this.#args = ['--nats', url, '--host-name', name, ...flags];
    if (config) this.box.writeConfig(config);
  }

  /** Also starts it again. `args` replaces its flags for this once. */
  async start(args = this.#args) {
    this.daemon = await startDaemon(this.box, args);
    this.api = this.daemon.api;
    this.key = (await this.api.get('/v1/log/key')).text.trim();
    return this;
  }

  /** Its row for a host in `/v1/hosts`; by default its own. */
  async row(name = this.name) {
    return (await this.api.get('/v1/hosts')).body.hosts.find(({ host }) => host === name);
  }

  /** Waits until that row has these fields, and resolves to it. */
  until(name, fields) {
    return eventually(async () => {
      const row = await this.row(name);
      assertFields(row, fields);
      return row;
    });
  }

  untilShipped() {
    return this.until(this.name, { status: 'shipping', lag: 0 });
  }

  /** Waits until its copy of that host's log has the same signed head and the same bytes. */
  untilLevelWith(origin) {
    return eventually(async () => {
      for (const path of ['/v1/log/head', '/v1/events']) {
        const copy = await this.api.get(path, { host: origin.name });
        assert.equal(copy.text, (await origin.api.get(path)).text);
      }
    });
  }

  stream(server) {
    return streamOf(server, this.key);
  }
}

export function streamOf(server, key) {
  const hash = createHash('sha256').update(originOf(key)).digest('hex');
  return new Stream(server, `ROLLCALL_${hash.slice(0, 20)}`);
}

/** One NATS server, and a running host for each name. */
export async function startFleet(t, names, options) {
  const nats = await startNats(new Sandbox(t));
  const hosts = [];
  for (const name of names) hosts.push(await new Host(t, name, nats.url, options).start());
  return { nats, hosts };
}

/** A stream's events, without the first line of each batch. */
export const eventsIn = (messages) => messages.map((text) => text.replace(/^.*\n/, '')).join('');
