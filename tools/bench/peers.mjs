// Redis, PostgreSQL and etcd, each on loopback and syncing before it answers.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

import { Child, run, tool } from './processes.mjs';
import { HEARTBEATS, counted, percentile } from './report.mjs';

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

/** @returns {Promise<Peer>} */
async function ready(child, size, write) {
  await child.until('ready', async () => (await size()) >= 0);
  const version = (await run(child.process.spawnfile, ['--version'])).match(/\d+(\.\d+)+/)[0];
  const peer = { child, size, version };
  return { ...peer, load: (connections, seconds, work) => counted(peer, () => write(connections, seconds, work), work) };
}

const generator = (named) => (connections, seconds, work = HEARTBEATS) =>
  tool('load', { ...named, connections, seconds, ...work });

/** XADD to one stream. Snapshots and rewrites are off, since they would only slow it down. */
export async function startRedis(bench, home) {
  const port = await freePort();
  const child = new Child('redis-server', [
    '--bind', '127.0.0.1', '--port', port, '--dir', bench.folder('redis'), '--save', '',
    '--appendonly', 'yes', '--appendfsync', 'always', '--auto-aof-rewrite-percentage', 0,
  ]);
  const size = async () => parseInt(await run('redis-cli', ['-p', port, 'xlen', 'events']));
  return ready(child, size, generator({ protocol: 'resp', port, ids: home.idsFile }));
}

/** A put over gRPC, with the instance's id as the key. */
export async function startEtcd(bench, home) {
  const port = await freePort();
  const [clients, peers] = [port, await freePort()].map((each) => `http://127.0.0.1:${each}`);
  const child = new Child('etcd', [
    '--data-dir', bench.folder('etcd'), '--initial-cluster', `default=${peers}`,
    '--listen-client-urls', clients, '--advertise-client-urls', clients,
    '--listen-peer-urls', peers, '--initial-advertise-peer-urls', peers,
  ]);
  const size = async () => {
    const reply = await fetch(`${clients}/v3/kv/range`, { method: 'POST', body: '{"key":"AA=="}' });
    return Number((await reply.json()).header.revision);
  };
  return ready(child, size, generator({ protocol: 'grpc', port, ids: home.idsFile }));
}

const schema = (rows) => `
  CREATE TABLE instances (id int PRIMARY KEY, project text, status text, context_percent int,
                          last_heartbeat timestamptz, heartbeats bigint);
  INSERT INTO instances
    SELECT n, 'project-' || n % 100, 'active', 0, now(), 0 FROM generate_series(1, ${rows}) n;
  CREATE INDEX ON instances (project, status);
  CREATE INDEX ON instances (last_heartbeat);
  ANALYZE instances;`;

const update = (rows) => `\\set id random(1, ${rows})
\\set percent random(0, 79)
UPDATE instances SET last_heartbeat = now(), status = 'active', context_percent = :percent,
                     heartbeats = heartbeats + 1 WHERE id = :id;
`;

function postgresProgram(name) {
  const newest = fs.readdirSync('/usr/lib/postgresql').sort((a, b) => b - a)[0];
  return `/usr/lib/postgresql/${newest}/bin/${name}`;
}

/** PostgreSQL refuses to run as root. */
async function postgresUser(folder) {
  if (process.getuid() !== 0) return {};
  const id = async (flag) => Number(await run('id', [flag, 'postgres']));
  const user = { uid: await id('-u'), gid: await id('-g') };
  fs.chownSync(folder, user.uid, user.gid);
  return user;
}

async function pgbench(options, connections, seconds) {
  const output = await run(postgresProgram('pgbench'), [
    '--no-vacuum', '--protocol=prepared', '--file=update.sql', '--log', '--log-prefix=latency',
    `--client=${connections}`, `--time=${Math.ceil(seconds)}`,
  ], options);
  const name = fs.readdirSync(options.cwd).find((file) => file.startsWith('latency.'));
  const log = path.join(options.cwd, name);
  const lines = fs.readFileSync(log, 'utf8').trim().split('\n');
  fs.rmSync(log);
  return {
    count: Number(output.match(/actually processed: (\d+)/)[1]),
    rate: Number(output.match(/tps = ([\d.]+)/)[1]),
    p99: percentile(lines.map((line) => line.split(' ')[2] / 1000), 99),
  };
}

/** A prepared UPDATE of one row, through pgbench. The settings are PostgreSQL's defaults. */
export async function startPostgres(bench, home) {
  const cwd = bench.folder('postgres');
  const env = {
    PGHOST: '127.0.0.1', PGPORT: await freePort(), PGDATABASE: 'postgres', PGDATA: 'data',
    PGUSER: 'bench', PGPASSWORD: randomUUID(),
  };
  const options = { cwd, env, ...(await postgresUser(cwd)) };
  fs.writeFileSync(path.join(cwd, 'password'), env.PGPASSWORD);
  fs.writeFileSync(path.join(cwd, 'update.sql'), update(home.ids.length));
  const init = ['--username=bench', '--pwfile=password', '--auth=md5', '--no-sync'];
  await run(postgresProgram('initdb'), init, options);
  await run('sync', ['--file-system', cwd]);

  const listen = ['-h', '127.0.0.1', '-k', ''];
  const signals = { stopWith: 'SIGINT', killWith: 'SIGQUIT' }; // SIGKILL leaks shared memory.
  const child = new Child(postgresProgram('postgres'), listen, { ...options, ...signals });
  const sql = (text) => run(postgresProgram('psql'), ['-XAtc', text], options);
  await child.until('ready', () => sql('SELECT 1'));
  await sql(schema(home.ids.length));
  const size = async () => Number(await sql('SELECT sum(heartbeats) FROM instances'));
  return ready(child, size, (connections, seconds) => pgbench(options, connections, seconds));
}
