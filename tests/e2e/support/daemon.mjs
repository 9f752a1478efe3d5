// A daemon in the foreground, on a free port.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from './api.mjs';
import { eventually } from './eventually.mjs';
import { rollcalld } from './programs.mjs';
import { Sandbox } from './sandbox.mjs';

/** The usual start of a test: a new sandbox with a daemon in it. */
export async function withDaemon(t, flags) {
  const box = new Sandbox(t);
  const daemon = await startDaemon(box, flags);
  return { box, daemon, api: daemon.api };
}

export function startDaemon(box, flags = [], options = {}) {
  return launchDaemon(box, ['--home', box.home, '--listen', '127.0.0.1:0', ...flags], options);
}

/**
 * Starts a daemon with these arguments and no others. They must lead it to `box.home`. `within` is
 * a command to start it through.
 */
export async function launchDaemon(box, args, { within = [], ...options } = {}) {
  // A killed daemon leaves its endpoint behind, so only a newer one means "ready".
  const endpointTime = () =>
    statSync(join(box.home, 'endpoint'), { throwIfNoEntry: false })?.mtimeMs;
  const before = endpointTime();
  const [program, ...words] = [...within, rollcalld, ...args];
  const child = box.spawn(program, words, options);
  await eventually(() => {
    const ready = ![undefined, before].includes(endpointTime()) && box.read('endpoint');
    assert.ok(ready || !child.running, `the daemon never became ready:\n${child.stderr}`);
  });
  assert.ok(child.running, `the daemon did not start:\n${child.stderr}`);

  // Sanitizers report through the exit code, so every test checks it.
  let killed = false;
  async function stop(signal = 'SIGTERM') {
    const { code, signal: fatal, stderr } = await child.kill(signal);
    assert.equal(code, 0, `the daemon ended with ${fatal ?? code}:\n${stderr}`);
  }
  function kill() {
    killed = true;
    return child.kill('SIGKILL');
  }
  box.defer(() => killed || stop());
  return { ...connect(box), child, stop, kill };
}

/** The ways in to the daemon that now serves `box.home`, whoever started it. */
export function connect(box) {
  const endpoint = box.read('endpoint');
  const { hostname: host, port } = new URL(endpoint);
  const address = { host, port: Number(port) };
  const socketPath = join(box.home, 'socket');
  const token = box.read('token');
  const readToken = box.read('read-token');
  return {
    endpoint,
    address,
    socketPath,
    token,
    readToken,
    api: new Api(address, token),
    reader: new Api(address, readToken),
    anonymous: new Api(address),
    socket: new Api({ socketPath }),
  };
}
