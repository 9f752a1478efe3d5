// The official MCP clients use every tool, over stdio and over HTTP.
import assert from 'node:assert/strict';
import test from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import * as v1 from '@modelcontextprotocol/sdk/client/index.js';
import * as v1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as v1Http from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { TOOL_PREFIX, toolReply } from '../support/bridge.mjs';
import { idsOf } from '../support/checks.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { rollcall } from '../support/programs.mjs';
import { TOOL_SAMPLES } from '../support/tool-samples.mjs';

const CLIENTS = {
  'SDK 1.x': { sdk: { ...v1, ...v1Stdio, ...v1Http } },
  'client 2.x, with a handshake': { sdk: { ...v2, ...v2Stdio }, version: '2025-11-25' },
  'client 2.x, stateless': {
    sdk: { ...v2, ...v2Stdio },
    options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
    version: '2026-07-28',
  },
};

const TRANSPORTS = {
  stdio: (sdk, { box }) =>
    new sdk.StdioClientTransport({ command: rollcall, args: ['mcp'], cwd: box.cwd, env: box.env }),
  HTTP: (sdk, { daemon }) =>
    new sdk.StreamableHTTPClientTransport(new URL('/mcp', daemon.endpoint), {
      requestInit: { headers: { authorization: `Bearer ${daemon.token}` } },
    }),
};

async function useTool(client, api, name) {
  const sample = TOOL_SAMPLES[name.slice(TOOL_PREFIX.length)];
  assert.ok(sample, `add a sample call of ${name} to support/tool-samples.mjs`);
  const { instance_id: id } = await api.register({ project: 'sample' });
  await sample.prepare?.(api, id);
  sample.check(toolReply(await client.callTool({ name, arguments: sample.args(id) })), id);
}

async function readInstanceList(client, api) {
  const uri = 'rollcall://instances';
  const { instance_id } = await api.register();
  const { resources } = await client.listResources();
  assert.ok(resources.some((resource) => resource.uri === uri));
  const { contents } = await client.readResource({ uri });
  assert.ok(idsOf(JSON.parse(contents[0].text).instances).includes(instance_id));
}

async function makeMistake(client) {
  const mistake = { project: 'odin', instance_type: 'XX' };
  const name = `${TOOL_PREFIX}register_instance`;
  const { isError, content } = await client.callTool({ name, arguments: mistake });
  assert.equal(isError, true);
  assert.match(content[0].text, /instance_type.*PS/);
}

for (const [clientName, { sdk, options, version }] of Object.entries(CLIENTS)) {
  for (const [transportName, makeTransport] of Object.entries(TRANSPORTS)) {
    test(`${clientName}, over ${transportName}`, async (t) => {
      const world = await withDaemon(t);
      const client = new sdk.Client({ name: 'e2e', version: '1.0.0' }, options);
      world.box.defer(() => client.close());
      await client.connect(makeTransport(sdk, world));

      if (version) assert.equal(client.getNegotiatedProtocolVersion(), version);
      assert.match(client.getInstructions(), /\w/);
      const { tools } = await client.listTools();
      assert.ok(tools.length >= 7);
      for (const { name } of tools) await t.test(name, () => useTool(client, world.api, name));
      await t.test('the instance list is a resource', () => readInstanceList(client, world.api));
      await t.test('a mistake is a result that names the fix', () => makeMistake(client));
    });
  }
}
