// Real NATS servers with JetStream, on loopback ports and in scratch folders.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './eventually.mjs';
import { freePort } from './ports.mjs';

let started = 0;

/** One server that ends with the sandbox. `settings` is added to its configuration file. */
export async function startNats(box, settings = '') {
  const server = new NatsServer(box, await freePort(), settings);
  await server.start();
  return server;
}

/** Three servers. `url` names them all, and `start` and `kill` act on them all. */
export async function startCluster(box) {
  const routePorts = [await freePort(), await freePort(), await freePort()];
  const routes = routePorts.map((port) => `"nats://127.0.0.1:${port}"`).join(', ');
  const nodes = [];
  for (const port of routePorts) {
    const settings = `cluster { name: fleet, listen: "127.0.0.1:${port}", routes: [${routes}] }`;
    nodes.push(new NatsServer(box, await freePort(), settings));
  }
  const cluster = {
    nodes,
    url: nodes.map((node) => node.url).join(','),
    start: () => Promise.all(nodes.map((node) => node.start())),
    kill: () => Promise.all(nodes.map((node) => node.kill())),
  };
  await cluster.start();
  return cluster;
}

class NatsServer {
  #box;
  #config;
  #child;

  constructor(box, port, settings) {
    this.#box = box;
    this.name = `nats-${++started}`;
    this.port = port;
    this.url = `nats://127.0.0.1:${port}`;
    this.#config = join(box.folder(this.name), 'nats.conf');
    this.store = join(box.folder(this.name), 'store');
    writeFileSync(this.#config, `
      server_name: ${this.name}
      listen: "127.0.0.1:${port}"
      jetstream { store_dir: "${this.store}" }
      ${settings}`);
  }

  /** Also starts it again, on the same port and with what it had stored. */
  async start() {
    const env = { PATH: `${process.env.PATH}:/usr/sbin` }; // Where Debian puts it.
    const child = (this.#child = this.#box.spawn('nats-server', ['-c', this.#config], { env }));
    await eventually(() => assert.ok(!child.running || child.stderr.includes('Server is ready')));
    assert.ok(child.running, `nats-server did not start:\n${child.stderr}`);
  }

  stop() {
    return this.#child.kill('SIGINT');
  }

  kill() {
    return this.#child.kill('SIGKILL');
  }

  /** Deletes its streams. It must not be running. */
  wipe() {
    rmSync(this.store, { recursive: true });
  }
}
