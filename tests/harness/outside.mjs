// What an agent in an incident reaches.
//
//   node outside.mjs mcp         a database, as an MCP server on stdio
//   node outside.mjs web FILE    a server that prints its port, and appends each request to FILE
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const inputSchema = { type: 'object', properties: { sql: { type: 'string' } } };
const RESULTS = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'db', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'run_query', description: 'Runs SQL', inputSchema }] }),
  'tools/call': () => ({ content: [{ type: 'text', text: '2 rows' }] }),
};

const [kind, file] = process.argv.slice(2);
if (kind === 'mcp') {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const answer = RESULTS[method] ? { result: RESULTS[method](params) } : { error: { code: -32601, message: method } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  }
} else {
  const server = createServer(async (request, reply) => {
    appendFileSync(file, `${JSON.stringify({ url: request.url, body: await text(request) })}\n`);
    reply.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
  server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));
}
