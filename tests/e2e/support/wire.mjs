// A bare TCP connection to the daemon, for requests that a polite HTTP client will not send.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { eventually } from './eventually.mjs';

export async function openWire(box, daemon) {
  const socket = createConnection(daemon.address).setEncoding('utf8');
  box.defer(() => socket.destroy());
  await once(socket, 'connect');

  let received = '';
  socket.on('data', (text) => (received += text));
  socket.on('error', () => {}); // A reset after a refusal is fine; tests look at what arrived.

  return {
    socket,
    send: (text) => socket.write(text),

    /** Sends a request line and headers, with a valid Host and token. */
    sendHead(requestLine, ...headers) {
      const valid = ['Host: localhost', `Authorization: Bearer ${daemon.token}`];
      socket.write([`${requestLine} HTTP/1.1`, ...valid, ...headers, '', ''].join('\r\n'));
    },

    /** Waits for `count` responses, and resolves to the status of each one received. */
    statuses: (count) =>
      eventually(() => {
        const found = [...received.matchAll(/HTTP\/1\.[01] (\d{3}) /g)];
        assert.ok(found.length >= count, `expected ${count} responses, got: ${received}`);
        return found.map(([, status]) => Number(status));
      }),
  };
}
