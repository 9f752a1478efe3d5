// Enough of the NATS protocol to look into the tests' own streams, and to put batches in them.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { patiently } from './eventually.mjs';

const REPLY = /^MSG inbox 1 +(\d+)\r\n/m;

/** Sends one request on a connection of its own, and resolves to the reply's JSON. */
export async function request(server, subject, body = '', patienceMs = 5000) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const socket = createConnection(server.port, '127.0.0.1').setEncoding('latin1');
  try {
    await once(socket, 'data');
    socket.write('CONNECT {"verbose":false}\r\nSUB inbox 1\r\n');
    socket.write(`PUB ${subject} inbox ${Buffer.byteLength(text)}\r\n${text}\r\n`);
    const reply = JSON.parse(await patiently(readReply(socket), subject, patienceMs));
    assert.ok(!reply.error, `${subject}: ${reply.error?.description}`);
    return reply;
  } finally {
    socket.destroy();
  }
}

async function readReply(socket) {
  let received = '';
  for await (const chunk of socket) {
    received += chunk;
    const found = REPLY.exec(received);
    const start = found && found.index + found[0].length;
    if (found && received.length >= start + Number(found[1])) {
      return received.slice(start, start + Number(found[1]));
    }
  }
  throw new Error('NATS closed the connection');
}

export class Stream {
  #server;

  constructor(server, name) {
    this.#server = server;
    this.name = name;
    this.subject = `rollcall.log.${name}`;
  }

  #call(verb, body) {
    return request(this.#server, `$JS.API.STREAM.${verb}.${this.name}`, body);
  }

  create() {
    return this.#call('CREATE', { name: this.name, subjects: [this.subject] });
  }

  remove() {
    return this.#call('DELETE');
  }

  info() {
    return this.#call('INFO');
  }

  async update(changes) {
    return this.#call('UPDATE', { ...(await this.info()).config, ...changes });
  }

  append(message) {
    return request(this.#server, this.subject, message);
  }

  /** Every message, as text. */
  async messages() {
    const { first_seq, last_seq } = (await this.info()).state;
    const messages = [];
    for (let seq = Math.max(first_seq, 1); seq <= last_seq; seq++) {
      const { message } = await this.#call('MSG.GET', { seq });
      messages.push(Buffer.from(message.data, 'base64').toString());
    }
    return messages;
  }

  /** Makes it anew, with these messages. */
  async replace(messages) {
    await this.remove();
    await this.create();
    for (const message of messages) await this.append(message);
  }
}
