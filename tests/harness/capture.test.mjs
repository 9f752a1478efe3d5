// After `rollcall setup`, real harnesses are on the roll without their models' help.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { modelRequests, onlyInstance, rollcallStep, runHarness, withSetup } from './harnesses.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

/** The flags that resume a conversation, for each harness whose hooks run headless. */
const RESUMING = {
  claude: [['--continue'], ['--resume', 'SESSION']],
  copilot: [['--continue'], ['--resume', 'SESSION']],
  gemini: [['--resume', 'latest'], ['--resume', 'SESSION']],
  opencode: [['--continue'], ['--session', 'SESSION']],
};

const setsOf = (...harnesses) =>
  Object.entries(TOOL_SETS).filter(([, { harness }]) => harnesses.includes(harness));

async function dataOf(api, event_type) {
  return (await api.events({ event_type })).map(({ data }) => data);
}

for (const [name, { harness, shell, write }] of setsOf(...Object.keys(RESUMING))) {
  test(`${name} leaves one instance with its prompt, commands, files and close`, async (t) => {
    const { box, api } = await withSetup(t, name);
    const steps = [
      shell('echo hello'),
      shell('ls no-such-file'),
      write(join(box.cwd, 'notes.txt'), 'private words'),
    ];
    await runHarness(box, name, { steps, prompt: 'Take some notes' });

    const instance = await onlyInstance(api, 'closed');
    assertFields(instance, { project: 'odin' });
    assertFields(instance.harness, { name: harness, cwd: box.cwd });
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
}

for (const name of USUAL_SETS) {
  const again = RESUMING[TOOL_SETS[name].harness];
  if (!again) continue;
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
for (const [name] of setsOf('codex')) {
  test(`${name} is on the roll from its first tool call, and stays one instance`, async (t) => {
    const { box, api } = await withSetup(t, name);
    const steps = [rollcallStep(name, 'heartbeat', { current_epic: 'notes' })];
    await runHarness(box, name, { steps });
    const instance = await onlyInstance(api, 'closed');
    assertFields(instance, { project: 'odin', current_epic: 'notes' });
    assertFields(instance.harness, { name: 'codex', cwd: box.cwd });

    const more = [rollcallStep(name, 'heartbeat', { current_epic: 'more' })];
    await runHarness(box, name, { steps: more, args: ['resume', instance.harness.session_id] });
    const { instance_id } = instance;
    assertFields(await onlyInstance(api, 'closed'), { instance_id, current_epic: 'more' });
  });
}
