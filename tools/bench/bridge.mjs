// `rollcall mcp`, driven as a harness drives it.
import readline from 'node:readline';

export class Bridge {
  #lastId = 0;

  /** @param {import('./daemon.mjs').Daemon} daemon */
  static async start(daemon) {
    const bridge = new Bridge();
    bridge.child = daemon.client(['mcp']);
    bridge.lines = readline.createInterface(bridge.child.process.stdout)[Symbol.asyncIterator]();
    await bridge.request('initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'bench', version: '1' },
    });
    bridge.#send({ method: 'notifications/initialized' });
    await bridge.request('tools/list', {});
    await bridge.heartbeat(0);
    return bridge;
  }

  async request(method, params) {
    this.#send({ id: ++this.#lastId, method, params });
    const timer = setTimeout(() => this.child.stop(), 20_000);
    const { value: line } = await this.lines.next();
    clearTimeout(timer);
    const { id, result } = JSON.parse(line ?? '{}');
    if (id !== this.#lastId || !result || result.isError) {
      throw new Error(`The bridge answered ${method} with ${line ?? this.child.stderr}`);
    }
    return result;
  }

  heartbeat(percent) {
    const call = { name: 'mcp_meta_heartbeat', arguments: { context_percent: percent } };
    return this.request('tools/call', call);
  }

  #send(message) {
    this.child.process.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
}
