// A loopback port in front of the daemon's own, for clients that cannot send a token.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** Adds the token and changes nothing else, Host and Origin included. Resolves to its URL. */
export async function startTokenProxy(box, daemon) {
  const server = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${daemon.token}` };
    const { method, url: path } = incoming;
    const upstream = request({ ...daemon.address, agent: false, method, path, headers });
    upstream.on('response', (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    upstream.on('error', () => outgoing.destroy());
    outgoing.on('close', () => upstream.destroy());
    incoming.pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
