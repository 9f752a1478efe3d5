// A long prompt or reply keeps both of its ends.
import assert from 'node:assert/strict';
import test from 'node:test';
import { withDaemon } from '../support/daemon.mjs';
import { dataOf, hook } from '../support/hook-calls.mjs';
import { ClaudeTranscript, runImport } from '../support/transcripts.mjs';

const around = (middle) => `The start. ${middle}\nShall I go on?`;
const assertBothEnds = (text) => {
  assert.match(text, /^The start\. [^]*…\n…[^]*\nShall I go on\?$/);
  assert.ok([...text].length <= 16_000 && Buffer.byteLength(JSON.stringify(text)) <= 48 * 1024);
};

test('live and imported alike, within 16,000 characters and 48 KiB', async (t) => {
  const { box, api } = await withDaemon(t);
  const texts = ['word '.repeat(9000), '😀'.repeat(15_000), '\x01'.repeat(15_000)].map(around);
  const transcript = new ClaudeTranscript(box);
  for (const text of texts) {
    await hook(box, 'UserPromptSubmit', { prompt: text });
    await hook(box, 'Stop', { last_assistant_message: text });
    transcript.turn(text, text);
  }
  await runImport(box);
  const prompts = (await dataOf(api, 'prompt_submitted')).map(({ prompt }) => prompt);
  prompts.forEach(assertBothEnds);
  assert.deepEqual(prompts.slice(0, 3), prompts.slice(3));
  assert.deepEqual((await dataOf(api, 'turn_ended')).map(({ reply }) => reply), prompts);

  const fits = around('x'.repeat(15_900));
  await hook(box, 'UserPromptSubmit', { prompt: fits });
  assert.equal((await dataOf(api, 'prompt_submitted')).at(-1).prompt, fits);
});

test('a key whose start is in the part that is cut goes whole', async (t) => {
  const { box, api } = await withDaemon(t);
  const key = `-----BEGIN RSA PRIVATE KEY-----\n${'MIIEowIBAAKCAQEA7secret\n'.repeat(100)}-----END RSA PRIVATE KEY-----`;
  await hook(box, 'UserPromptSubmit', { prompt: around(`${'word '.repeat(9000)}${key}${' word'.repeat(1400)}`) });
  const [{ prompt }] = await dataOf(api, 'prompt_submitted');
  assertBothEnds(prompt);
  assert.doesNotMatch(prompt, /secret/);
});

test('of one that a hook cannot read to its end, only the start is kept', async (t) => {
  const { box, api } = await withDaemon(t);
  await hook(box, 'UserPromptSubmit', { prompt: around('word '.repeat(100_000)) });
  assert.match((await dataOf(api, 'prompt_submitted'))[0].prompt, /^The start\. [word ]{15900,}…$/);
});
