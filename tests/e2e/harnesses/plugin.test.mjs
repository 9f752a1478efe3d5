// OpenCode's plugin, with a hook that lets it down. Node stands for the Bun inside OpenCode.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { repository } from '../support/programs.mjs';

const SOURCE = readFileSync(join(repository, 'core/harness/opencode/plugin.js'), 'utf8');

/** Gives a prompt to a fresh plugin, and resolves to the texts that the model would get. */
async function promptWith(spawn) {
  globalThis.Bun = { spawn, file: () => ({ text: async () => 'opencode' }) };
  const { Rollcall } = await import(`data:text/javascript,${encodeURIComponent(`${SOURCE}//${Math.random()}`)}`);
  const handlers = await Rollcall({ client: {} });
  for (const handler of Object.values(handlers)) await handler(null, null);
  const info = { id: 'one', directory: '/', title: 'One' };
  await handlers.event({ event: { type: 'session.created', properties: { info } } });
  const parts = [{ id: 'a', type: 'text', text: 'Hello' }];
  await handlers['chat.message']({ sessionID: 'one' }, { message: { model: {} }, parts });
  await handlers.dispose();
  return parts.map(({ text }) => text);
}

const printing = (text, exited = Promise.resolve(0)) => () => ({ stdout: new Blob([text]).stream(), exited });

test('what the hook prints goes before the model', async () => {
  const reply = JSON.stringify({ hookSpecificOutput: { additionalContext: 'Hi' } });
  assert.deepEqual(await promptWith(printing(reply)), ['Hello', 'Hi\n\nHi']);
});

test('a hook that is missing, talks nonsense or never ends neither breaks nor stops it', async (t) => {
  const missing = () => assert.fail('No such program');
  for (const spawn of [missing, printing('nonsense')]) assert.deepEqual(await promptWith(spawn), ['Hello']);
  const { setTimeout: later } = globalThis;
  t.mock.method(globalThis, 'setTimeout', (action, ms) => later(action, ms / 100));
  assert.deepEqual(await promptWith(printing('', new Promise(() => {}))), ['Hello']);
});
