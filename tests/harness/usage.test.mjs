// Live or imported, the tokens are those that the scripted model sent.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { cliJson } from '../e2e/support/cli.mjs';
import { runImport, totalTokens } from '../e2e/support/transcripts.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';

const TOKENS_OF_A_REQUEST = 40_005;

const SUB_AGENT = {
  claude: (prompt) => ({ name: 'Agent', input: { description: 'Look', prompt, subagent_type: 'general-purpose' } }),
  copilot: (prompt) => ({ name: 'task', input: { agent_type: 'explore', name: 'look', description: 'Look', prompt } }),
  opencode: (prompt) => ({ name: 'task', input: { description: 'Look', prompt, subagent_type: 'general' } }),
  codex: (message) => ({ namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message } }),
};

for (const [name, profile] of Object.entries(PROFILES)) {
  test(`${name}'s tokens, and what its script changed`, { skip: obstacle }, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(name);
    const agent = await Agent.start(desk, await Pane.open(desk), name, { args: profile.trusting });
    await agent.ask('Make a file', [profile.shell('touch made.txt'), profile.harmless]);
    const delegate = SUB_AGENT[name]?.(desk.script('Look around', [profile.harmless]));
    await agent.ask('Go on', delegate ? [delegate] : []);
    const sent = () => desk.requests().length * TOKENS_OF_A_REQUEST;
    await until(async () => {
      assert.ok((await desk.instances()).every(({ shown_as }) => shown_as !== 'working'));
      assert.equal(await totalTokens(desk), sent());
    }, 20_000);
    assertFields((await cliJson(desk, ['blame', 'made.txt'])).changes[0], { prompt: agent.prompts[0], certain: true });

    // A log that had no hooks finds it running, and comes to the same.
    const other = ['--home', join(desk.root, 'other')];
    assertFields(await runImport(desk, ...other), { conversations: 1, skipped: 0, running: 1 });
    assert.equal((await cliJson(desk, ['usage', ...other])).total.total, sent());
    await agent.quit();
    const after = await desk.api.lastSeq();
    await runImport(desk);
    const added = (await desk.api.events({ after, instance_id: agent.id })).filter(({ request_hash }) => request_hash?.endsWith('+imported'));
    assert.deepEqual(added.filter(({ type }) => !type.startsWith('instance_')), []);
    assert.equal(await totalTokens(desk), sent());
  });
}
