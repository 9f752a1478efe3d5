// After `rollcall setup`, real harnesses are on the roll without their models' help.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { modelRequests, onlyInstance, rollcallStep, runHarness, withSetup } from './harnesses.mjs';
import { PROFILES } from './interactive/profiles.mjs';

const HOOKED = {
  claude: {
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
    again: [['--continue'], ['--resume', 'SESSION']],
  },
  copilot: {
    write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
    again: [['--continue'], ['--resume', 'SESSION']],
  },
  gemini: {
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    again: [['--resume', 'latest'], ['--resume', 'SESSION']],
  },
  opencode: {
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    again: [['--continue'], ['--session', 'SESSION']],
  },
};

async function dataOf(api, event_type) {
  return (await api.events({ event_type })).map(({ data }) => data);
}

for (const [name, { write, again }] of Object.entries(HOOKED)) {
  test(`${name} leaves one instance with its prompt, commands, files and close`, async (t) => {
    const { box, api } = await withSetup(t, name);
    const steps = [
      PROFILES[name].shell('echo hello'),
      PROFILES[name].shell('ls no-such-file'),
      write(join(box.cwd, 'notes.txt'), 'private words'),
    ];
    await runHarness(box, name, { steps, prompt: 'Take some notes' });

    const instance = await onlyInstance(api, 'closed');
    assertFields(instance, { project: 'odin' });
    assertFields(instance.harness, { name, cwd: box.cwd });
    const prompts = await dataOf(api, 'prompt_submitted');
    assert.deepEqual(prompts.map(({ prompt }) => prompt), ['Take some notes']);
    const calls = await dataOf(api, 'tool_finished');
    assert.deepEqual(calls.map(({ command, files, ok }) => [command ?? files, ok]), [
      ['echo hello', true],
      ['ls no-such-file', false],
      [[{ path: 'notes.txt', op: 'write' }], true],
    ]);
    assert.deepEqual(await dataOf(api, 'checkpoint_created'), []);
    assert.doesNotMatch(JSON.stringify(await api.events()), /private words/);
    const told = JSON.stringify(modelRequests(box));
    assert.ok(told.includes(`you are instance ${instance.instance_id}`), 'it was not told its id');
  });

  test(`${name}'s own ways of resuming keep the instance, and give it the brief`, async (t) => {
    const { box, api } = await withSetup(t, name);
    await runHarness(box, name, { prompt: 'Take some notes' });
    const { instance_id, harness } = await onlyInstance(api, 'closed');

    for (const flags of again) {
      const args = flags.map((flag) => (flag === 'SESSION' ? harness.session_id : flag));
      await runHarness(box, name, { args, prompt: 'Go on' });
      assertFields(await onlyInstance(api, 'closed'), { instance_id });
      const told = JSON.stringify(modelRequests(box));
      assert.ok(told.includes(`# Brief of ${instance_id}`), `no brief after ${flags}`);
    }
    const prompts = await dataOf(api, 'prompt_submitted');
    assert.deepEqual(prompts.map(({ prompt }) => prompt), ['Take some notes', 'Go on', 'Go on']);
  });
}

// Codex runs no hook until a person has trusted it, which leaves the bridge.
test('codex is on the roll from its first tool call, and stays one instance', async (t) => {
  const { box, api } = await withSetup(t, 'codex');
  const steps = [rollcallStep('codex', 'heartbeat', { current_epic: 'notes' })];
  await runHarness(box, 'codex', { steps });
  const instance = await onlyInstance(api, 'closed');
  assertFields(instance, { project: 'odin', current_epic: 'notes' });
  assertFields(instance.harness, { name: 'codex', cwd: box.cwd });

  const more = [rollcallStep('codex', 'heartbeat', { current_epic: 'more' })];
  await runHarness(box, 'codex', { steps: more, args: ['resume', instance.harness.session_id] });
  const { instance_id } = instance;
  assertFields(await onlyInstance(api, 'closed'), { instance_id, current_epic: 'more' });
});
