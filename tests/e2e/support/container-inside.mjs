// Runs in a container, where it stands in for a harness. It does what each line of stdin asks.
import { spawn } from 'node:child_process';
import { request } from 'node:http';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const socketPath = '/run/rollcall/socket';

const actions = {
  async run(program, args, input, env) {
    const child = spawn(program, args, { env: { ...process.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const ended = new Promise((resolve) => child.on('exit', resolve));
    const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
    return { code, stdout, stderr };
  },
  async request(method, path, body) {
    const reply = await new Promise((resolve, reject) => {
      // Were the daemon to close first, Node's last, empty write could fail.
      const headers = { connection: 'keep-alive' };
      request({ socketPath, method, path, headers, agent: false }, resolve).on('error', reject).end(body && JSON.stringify(body));
    });
    const answer = await text(reply);
    return { status: reply.statusCode, text: answer, body: answer.startsWith('{') ? JSON.parse(answer) : undefined };
  },
  /** Opens connections, sends this on each, and leaves them open. */
  hold(count, bytes) {
    const open = () => new Promise((resolve) => {
      const socket = connect(socketPath, () => socket.write(bytes, resolve)).on('error', resolve);
    });
    return Promise.all(Array.from({ length: count }, open)).then(() => count);
  },
  pid: () => process.pid,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  const result = await Promise.resolve(actions[name](...args)).catch((error) => ({ failure: error.code }));
  console.log(JSON.stringify(result));
}
