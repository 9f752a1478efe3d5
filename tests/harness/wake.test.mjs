// The real Gemini CLI, interactive in tmux, takes a typed wake.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { eventually } from '../e2e/support/eventually.mjs';
import { privateTmux, session, startPane } from '../e2e/support/tmux.mjs';
import { PHRASE, wake } from '../e2e/support/wakes.mjs';
import { harnessCommand, modelRequests, withSetup } from './harnesses.mjs';

/** Gemini takes long to start on a busy machine. */
const slowly = (attempt) => eventually(attempt).catch(() => eventually(attempt));

test('gemini is woken when idle, and not at its permission prompt', async (t) => {
  const { box, api } = await withSetup(t, 'gemini');
  const tmux = privateTmux(box);
  const neighbour = await startPane(box, tmux, session('work2'));
  const steps = [{ name: 'run_shell_command', input: { command: 'touch allowed' } }];
  const pane = await tmux(
    ...[...session('work'), '-d', '-P', '-F', '#{pane_id}', '-x', '120', '-y', '50'],
    ...['env', 'ROLLCALL_INSTANCE_ADDRESS_TYPE=tmuxSession', 'ROLLCALL_INSTANCE_ADDRESS=work'],
    ...[...harnessCommand(box, 'gemini', steps), '--cwd', box.cwd, '--prompt', '-'],
  );
  const untilShown = (pattern) =>
    slowly(async () => assert.match(await tmux('capture-pane', '-p', '-t', pane), pattern));
  const untilState = (state) =>
    slowly(async () => {
      const { instances } = await api.list({ active_only: true });
      assertFields(instances[0], { state, address_type: 'tmuxSession' });
      return instances[0].instance_id;
    });
  const timesTold = (text) => JSON.stringify(modelRequests(box).at(-1)).split(text).length - 1;

  await untilShown(/Type your message/);
  const id = await untilState('idle');
  assert.equal(await wake(api, id, { message: 'The first message' }), 'immediate');
  await untilState('waiting');
  await untilShown(/Allow once/);
  assert.equal(timesTold('The first message'), 1);

  assert.equal(await wake(api, id, { message: 'The second message' }), 'not_idle');
  assert.ok(!existsSync(join(box.cwd, 'allowed')));
  await tmux('send-keys', '-t', pane, 'Enter');
  await untilState('idle');
  assert.ok(existsSync(join(box.cwd, 'allowed')));
  assert.deepEqual([timesTold('The first message'), timesTold('The second message')], [1, 1]);

  const prompts = await api.events({ event_type: 'prompt_submitted' });
  assert.deepEqual(prompts.map(({ data }) => data.prompt), [PHRASE]);
  assert.equal(await neighbour.typed(), '');

  await tmux('send-keys', '-t', pane, '-l', '/quit');
  await untilShown(/Exit the cli/i);
  await tmux('send-keys', '-t', pane, 'Enter');
  await slowly(async () => assert.equal(await tmux('list-sessions', '-F', '#S'), 'work2'));
});
