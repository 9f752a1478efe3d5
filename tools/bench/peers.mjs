// Redis, on loopback and syncing before it answers.
import { once } from 'node:events';
import net from 'node:net';

import { Child, run, tool } from './processes.mjs';
import { HEARTBEATS, counted } from './report.mjs';

/**
 * @typedef {object} Peer
 * @property {Child} child
 * @property {string} version
 * @property {() => Promise<number>} size How many writes it holds.
 * @property {(connections: number, seconds: number, work?: import('./report.mjs').Work) => Promise<{rate: number, p99: number}>} load
 */

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * XADD to one stream. Snapshots and rewrites are off, since they would only slow it down.
 * @returns {Promise<Peer>}
 */
export async function startRedis(bench, home) {
  const port = await freePort();
  const child = new Child('redis-server', [
    '--bind', '127.0.0.1', '--port', port, '--dir', bench.folder('redis'), '--save', '',
    '--appendonly', 'yes', '--appendfsync', 'always', '--auto-aof-rewrite-percentage', 0,
  ]);
  const size = async () => parseInt(await run('redis-cli', ['-p', port, 'xlen', 'events']));
  await child.until('ready', async () => (await size()) >= 0);
  const version = (await run('redis-server', ['--version'])).match(/\d+(\.\d+)+/)[0];
  const load = (connections, seconds, work = HEARTBEATS) => {
    const named = { protocol: 'resp', port, ids: home.idsFile, connections, seconds, ...work };
    return counted({ size }, () => tool('load', named), work);
  };
  return { child, size, version, load };
}
