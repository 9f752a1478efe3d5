// A sub-agent that a person stops fires no hook, and only its parent's transcript tells.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { ClaudeTranscript } from '../support/transcripts.mjs';

test('sub-agents that are all stopped at once are closed, and the daemon goes on', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).prompt('Look around');
  const { hook } = await startAgent(box, { session: transcript.session, file: transcript.file });
  await hook('UserPromptSubmit', { prompt: 'Look around' });
  const agents = range(1, 20).map((n) => `a${n}`);
  for (const agent_id of agents) await hook('SubagentStart', { agent_id, agent_type: 'Explore' });
  for (const id of agents) transcript.prompt(`<task-notification><task-id>${id}</task-id><status>killed</status></task-notification>`);
  await eventually(async () => {
    const closes = await api.events({ event_type: 'instance_closed' });
    assert.deepEqual(closes.map(({ data }) => data.reason), agents.map(() => 'stopped'));
  });
});
