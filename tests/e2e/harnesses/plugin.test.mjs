// OpenCode's plugin, with a made-up hook. Node stands for the Bun inside OpenCode.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { repository } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

/** A fresh copy of one of the plugin's scripts, which runs its hook with `spawn`. */
async function load(t, script, spawn) {
  const folder = new Sandbox(t).folder('plugins');
  cpSync(join(repository, 'core/harness/opencode/plugins'), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  globalThis.Bun = { spawn, file: () => ({ text: async () => 'opencode' }) };
  process.env.XDG_STATE_HOME = folder;
  return (await import(join(folder, script))).default;
}

/** Version 2's service, with one conversation. `told` is what its model would be shown. */
async function startService(t, spawn) {
  const hooks = {};
  const hook = async (name, handler) => (hooks[name] = handler);
  const told = [];
  const info = { location: { directory: '/' }, tokens: { input: 0, output: 0 } };
  let events;
  const stream = new ReadableStream({ start: (controller) => (events = controller) });
  const stop = await (await load(t, 'rollcall/server.js', spawn)).setup({
    session: { hook, get: async () => info, synthetic: async ({ text }) => told.push(text) },
    tool: { hook },
    mcp: { transform: async () => {} },
    event: { subscribe: () => stream },
  });
  t.after(stop);
  const call = (name, input) => hooks[name]({ sessionID: 'one', ...input });
  const emit = (type, data) => events.enqueue({ type, data: { sessionID: 'one', ...data } });
  return { hooks, told, call, emit, stop };
}

/** Each gives a prompt to a fresh plugin, and resolves to what the plugin adds for the model. */
const VERSIONS = {
  async 1(t, spawn) {
    const handlers = await (await load(t, 'rollcall.js', spawn)).server({ client: {} });
    for (const handler of Object.values(handlers)) await handler(null, null);
    const info = { id: 'one', directory: '/', title: 'One' };
    await handlers.event({ event: { type: 'session.created', properties: { info } } });
    const parts = [{ id: 'a', type: 'text', text: 'Hello' }];
    await handlers['chat.message']({ sessionID: 'one' }, { message: { model: {} }, parts });
    await handlers.dispose();
    return parts.slice(1).map(({ text }) => text);
  },
  async 2(t, spawn) {
    const { hooks, told, call, stop } = await startService(t, spawn);
    for (const handler of Object.values(hooks)) await handler(null);
    await call('prompt', { prompt: { text: 'Hello' } });
    await stop();
    return told;
  },
};

const printing = (text, exited = Promise.resolve(0)) => () => ({ stdout: new Blob([text]).stream(), exited });

for (const [version, promptWith] of Object.entries(VERSIONS)) {
  test(`in version ${version}, what the hook prints goes before the model`, async (t) => {
    const reply = JSON.stringify({ hookSpecificOutput: { additionalContext: 'Hi' } });
    assert.deepEqual(await promptWith(t, printing(reply)), ['Hi\n\nHi']);
  });

  test(`in version ${version}, a hook that is missing, talks nonsense or never ends stops nothing`, async (t) => {
    const missing = () => assert.fail('No such program');
    for (const spawn of [missing, printing('nonsense')]) assert.deepEqual(await promptWith(t, spawn), []);
    const { setTimeout: later } = globalThis;
    t.mock.method(globalThis, 'setTimeout', (action, ms) => later(action, ms / 100));
    assert.deepEqual(await promptWith(t, printing('', new Promise(() => {}))), []);
  });
}

/** The service, and the payloads that its hook has been given. */
async function recordedService(t) {
  const payloads = [];
  const spawn = (_, { stdin }) => printing('', stdin.text().then((text) => payloads.push(JSON.parse(text))))();
  return { ...(await startService(t, spawn)), payloads };
}

test("version 2 passes on nothing that a patch writes, and nothing of another folder's", async (t) => {
  const { call, emit, payloads } = await recordedService(t);
  await call('prompt', { prompt: { text: 'Mend it' } });
  const patchText = '*** Begin Patch\n*** Add File: c\n+private words\n*** End Patch';
  await call('execute.before', { id: 'a', tool: 'patch', input: { patchText } });
  await call('execute.after', { id: 'a', tool: 'patch', result: { content: 'private words' } });
  emit('session.execution.failed', { sessionID: 'other' });
  emit('session.execution.succeeded');

  const names = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'SessionNews'];
  await eventually(() => assert.deepEqual(payloads.map((one) => one.hook_event_name), names));
  assert.match(payloads[2].tool_input.command, /Add File: c/);
  assert.doesNotMatch(JSON.stringify(payloads), /private words/);
});

test('version 2 tells the ends of calls apart', async (t) => {
  const { call, emit, payloads } = await recordedService(t);
  await call('prompt', { prompt: { text: 'Go' } });
  const calls = [['slow', 'shell'], ['refused', 'shell'], ['code', 'execute'], ['code', 'inner']];
  for (const [id, tool] of calls) await call('execute.before', { id, tool });
  await call('execute.after', { id: 'slow', tool: 'shell', result: { metadata: { timeout: true } } });
  await call('execute.after', { id: 'code', tool: 'inner' });
  await call('execute.after', { id: 'code', tool: 'execute', result: {} });
  // Declined with a reason: the hook comes before the events.
  await call('execute.after', { id: 'refused', tool: 'shell' });
  emit('permission.asked', { id: 'request', source: { id: 'refused' } });
  emit('permission.replied', { requestID: 'request', reply: 'reject' });
  emit('session.tool.failed', { id: 'refused', error: { type: 'tool.execution' } });

  await eventually(() => {
    assert.deepEqual(payloads.slice(2 + calls.length).map((one) => `${one.hook_event_name} ${one.tool_use_id}`), [
      'PostToolUseFailure slow',
      'PostToolUseFailure code.1',
      'PostToolUse code',
      'PermissionRequest refused',
      'PermissionDenied refused',
    ]);
  });
});
