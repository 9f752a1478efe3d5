// `rollcall mcp` spoken to line by line, the way a harness does.
import assert from 'node:assert/strict';
import { parseLines } from './api.mjs';
import { eventually } from './eventually.mjs';
import { rollcall } from './programs.mjs';

export const TOOL_PREFIX = 'mcp_meta_';

/** What a request of the stateless revision carries instead of a handshake. */
export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

export function initializeParams(protocolVersion = '2025-11-25', name = 'e2e') {
  return { protocolVersion, capabilities: {}, clientInfo: { name, version: '1.0.0' } };
}

/** The JSON in a tool result's text, which must be a success. */
export function toolReply(result) {
  assert.ok(result && !result.isError, `the tool failed: ${JSON.stringify(result)}`);
  return JSON.parse(result.content[0].text);
}

export function startBridge(box, flags = [], options = {}) {
  return new Bridge(box.spawn(rollcall, ['mcp', ...flags], options));
}

export class Bridge {
  #lastId = 0;

  constructor(child) {
    this.child = child;
  }

  /** Every whole line so far. Anything on stdout that is not JSON makes this throw. */
  get messages() {
    const { stdout } = this.child;
    return parseLines(stdout.slice(0, stdout.lastIndexOf('\n') + 1));
  }

  sendLine(line) {
    this.child.process.stdin.write(`${line}\n`);
  }

  send(message) {
    this.sendLine(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  /** Resolves to the whole JSON-RPC response. */
  request(method, params, id = ++this.#lastId) {
    this.send({ id, method, params });
    return eventually(() => {
      const response = this.messages.find((message) => message.id === id);
      assert.ok(response, `no response to ${method}; stderr: ${this.child.stderr}`);
      return response;
    });
  }

  async initialize(clientName) {
    const { result } = await this.request('initialize', initializeParams(undefined, clientName));
    this.send({ method: 'notifications/initialized' });
    return result;
  }

  /** Resolves to the tool's result, which may be an error. */
  async tryTool(name, args = {}, _meta = undefined) {
    const params = { name: TOOL_PREFIX + name, arguments: args, _meta };
    const { result, error } = await this.request('tools/call', params);
    assert.equal(error, undefined);
    return result;
  }

  async tool(name, args, meta) {
    return toolReply(await this.tryTool(name, args, meta));
  }

  /** Closes stdin, and waits for the bridge to exit. */
  end() {
    this.child.process.stdin.end();
    return this.child.ended();
  }
}
