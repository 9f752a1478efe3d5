// The live record of a run and an import of its transcripts both hold what was done.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import test from 'node:test';
import { parseLines } from '../e2e/support/api.mjs';
import { assertFields } from '../e2e/support/checks.mjs';
import { cli, cliJson, cliText } from '../e2e/support/cli.mjs';
import { runImport, totalTokens } from '../e2e/support/transcripts.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { modelOf } from './requests.mjs';
import { TOOL_SETS } from './tool-sets.mjs';

const TOKENS_OF_A_REQUEST = 40_005;
const TOUCH = 'touch made.txt';
const FAILING = 'ls no-such-file';
const COMMIT = 'git add . && git commit -m Notes';
const SAID = ['The file is missing.', 'Now to list it.'];
/** What the files hold, which no log may. */
const [DRAFT, FINAL, ATTACHED] = ['first', 'last', 'attached'].map((which) => `${which} private words`);

/** Has the agent do some of everything, and resolves to its replies. */
async function work(desk, agent, { shell, harmless, write, edit, delegate }) {
  const replies = [];
  const turn = (prompt, steps, say) => {
    replies.push(say);
    return agent.ask(prompt, [...steps, { say }]);
  };
  const notes = join(desk.cwd, 'notes.txt');
  await turn('Make a file', [{ ...shell(TOUCH), first: SAID[0] }, { ...shell(FAILING), first: SAID[1] }], 'It is made.');
  await turn('Take notes', [write(notes, DRAFT), edit(notes, DRAFT, FINAL), shell(COMMIT)], 'Noted.');
  assert.equal(await desk.output('git', 'show', 'HEAD:notes.txt'), FINAL);

  if (agent.harness === 'gemini') {
    writeFileSync(join(desk.cwd, 'plan.txt'), ATTACHED);
    await turn('Read @plan.txt for me', [], 'I have read it.');
    assert.ok(JSON.stringify(agent.lastRequest()).includes(ATTACHED), 'the file was not attached');
  }
  if (delegate) {
    await turn('Go on', [delegate(desk.script('Look around', [harmless]))], 'It is under way.');
    await until(async () => {
      assertFields((await desk.instances()).find(({ parent_id }) => parent_id), { status: 'closed' });
      // Claude Code then tells the model so, in a prompt that nobody typed.
      if (agent.harness === 'claude') assert.match(JSON.stringify(agent.lastRequest()), /<task-id>\w+</);
    });
  }
  return replies;
}

/** What the log in `home` holds of its one conversation. Only `tokens` counts the sub-agent. */
async function recordIn(desk, home) {
  const { instances } = await cliJson(desk, ['ls', '--all', '--home', home]);
  const roots = instances.filter((it) => !it.parent_id && it.close_reason !== 'replaced');
  assert.equal(roots.length, 1, JSON.stringify(roots));
  const [{ instance_id, title }] = roots;

  const log = await cliText(desk, ['log', '--json', '--home', home]);
  const events = parseLines(log).filter((event) => event.instance_id === instance_id);
  const dataOf = (wanted) => events.filter(({ type }) => type === wanted).map(({ data }) => data);
  const prompts = dataOf('prompt_submitted').filter(({ automatic }) => !automatic);
  const calls = dataOf('tool_finished');
  const commands = calls.filter(({ command }) => command);
  return {
    prompts: prompts.map(({ prompt }) => prompt),
    commands: commands.map(({ command }) => command),
    outcomes: commands.map(({ ok }) => ok),
    edits: calls.flatMap(({ files = [] }) => files).filter(({ op }) => op !== 'read'),
    // A transcript has only the short hash that git printed.
    commits: dataOf('instance_committed').map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`),
    // The news of a sub-agent's end may get a turn of its own, after the last prompt's.
    replies: dataOf('turn_ended').slice(0, prompts.length).map(({ reply }) => reply),
    said: dataOf('instance_said').map(({ text }) => text),
    title,
    tokens: (await cliJson(desk, ['usage', '--home', home])).total.total,
    contents: [DRAFT, FINAL, ATTACHED].filter((words) => log.includes(words)),
  };
}

for (const [name, tools] of Object.entries(TOOL_SETS)) {
  test(`${name}'s live record and its import agree`, { skip: obstacle }, async (t) => {
    const { harness, model } = tools;
    const desk = await Desk.open(t);
    await desk.install(name);
    const args = PROFILES[harness].trusting;
    const agent = await Agent.start(desk, await Pane.open(desk), harness, { args });
    const replies = await work(desk, agent, tools);
    assert.equal(modelOf(agent.lastRequest()), basename(model));

    const sent = () => desk.requests().length * TOKENS_OF_A_REQUEST;
    await until(async () => {
      assert.ok((await desk.instances()).every(({ shown_as }) => shown_as !== 'working'));
      assert.equal(await totalTokens(desk), sent());
    });
    const done = {
      prompts: agent.prompts,
      commands: [TOUCH, FAILING, COMMIT],
      outcomes: [true, false, true],
      edits: ['write', 'edit'].map((op) => ({ path: 'notes.txt', op })),
      commits: [await desk.output('git', 'log', '-1', '--abbrev=7', '--format=%h %s')],
      replies,
      said: SAID,
      title: agent.prompts[0],
      tokens: sent(),
      contents: [],
    };

    await t.test('the live record holds what was done', async () => {
      const live = await recordIn(desk, desk.home);
      // Codex's hooks do not say whether a command failed.
      if (harness === 'codex') live.outcomes = live.outcomes.map((ok, i) => ok ?? done.outcomes[i]);
      assert.deepEqual(live, done);
      const { changes } = await cliJson(desk, ['blame', 'made.txt']);
      assert.ok(changes.some(({ prompt, certain }) => certain && prompt === agent.prompts[0]), JSON.stringify(changes));
    });

    await t.test('a log that had no hooks finds it running, and imports the same', async () => {
      const other = join(desk.root, 'other');
      assertFields(await runImport(desk, '--home', other), { conversations: 1, skipped: 0, running: 1 });
      assert.deepEqual(await recordIn(desk, other), done);
    });

    await agent.quit();

    await t.test('an import into the live log adds no prompt, call or turn', async () => {
      const before = await recordIn(desk, desk.home);
      const earlier = await desk.api.events();
      await runImport(desk);
      const added = await desk.api.events({ after: earlier.at(-1).seq });
      // Hooks may leave out a sub-agent's prompt and its turn's end, which an import then supplies.
      const wasMissing = ({ instance_id, type }) =>
        !type.startsWith('tool_') &&
        !earlier.some((event) => event.instance_id === instance_id && event.type === type);
      const ofWork = added.filter(({ type }) => /^(prompt|tool|turn)_/.test(type));
      assert.deepEqual(ofWork.filter((event) => !wasMissing(event)), []);
      assert.deepEqual(await recordIn(desk, desk.home), before);
      assert.equal(before.tokens, sent());
    });

    await t.test('doctor finds no problem', async () => {
      const { findings } = JSON.parse((await cli(desk, ['doctor', '--json'])).stdout);
      assert.deepEqual(findings.filter(({ severity }) => severity === 'problem'), []);
    });
  });
}
