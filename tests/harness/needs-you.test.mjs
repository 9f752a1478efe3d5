// A day of one who has turned permission prompts off: agents finish, fail and are lost, and one key
// goes through them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inSeconds } from '../e2e/support/agents.mjs';
import { parseLines } from '../e2e/support/api.mjs';
import { assertFields } from '../e2e/support/checks.mjs';
import { cli, cliText } from '../e2e/support/cli.mjs';
import { Agent } from './interactive/agent.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { follow, killTmux, resumeAll } from './interactive/resume.mjs';
import { Emulator, Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

const options = { skip: obstacle };
const QUESTION = [{ say: 'The table is moved.\n\nAll tests pass. Shall I open a pull request?' }];
/** Longer than an observer takes, so that a state which does not hold is caught. */
const HOLD_MS = 3000;

for (const name of USUAL_SETS) {
  test(`${name} is cut off, finishes unseen, fails on a 429, and finishes while watched`, options, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(name);
    const { harness } = TOOL_SETS[name];
    const start = async () => Agent.start(desk, await Pane.open(desk), harness, { args: PROFILES[harness].trusting });
    const delays = [];
    t.after(() => t.diagnostic(`ls was behind the screen by ${delays.map((ms) => (ms / 1000).toFixed(1)).join(', ')} s`));
    const rowOf = async ({ id }) => (await cliText(desk, ['ls'])).split('\n').find((row) => row.startsWith(id));
    async function agree(agent, screen, row) {
      await agent.terminal.untilShown(screen);
      const since = performance.now();
      await until(async () => assert.match(await rowOf(agent), row), 20_000);
      delays.push(performance.now() - since);
    }

    const cut = await start();
    await cut.begin('Migrate', 'sleep 3000');
    await killTmux(desk, [cut]);
    // Its service would go on with the turn.
    if (name === 'opencode2') await desk.kill(({ words }) => words[0]?.includes('opencode'));
    await until(async () => assert.match(await rowOf(cut), / lost .*sleep 3000/));
    await desk.output('tmux', 'new-session', '-d', '-s', 'home');
    await desk.output('tmux', 'bind', 'a', 'if-shell', 'rollcall jump', '', 'display-message "Nothing needs you"');
    const person = new Emulator(desk);
    await person.run('tmux attach -t home');
    assert.deepEqual((await resumeAll(desk, '--tmux')).taken, [cut.id]);
    await follow(desk, cut);
    // OpenCode 2 finishes such a turn by itself, once its service is back.
    const goesOn = name === 'opencode2';
    await agree(cut, PROFILES[harness].ready, goesOn ? / done / : / cut off .*sleep 3000/);
    if (goesOn) await cut.terminal.untilShown(/\bdone\b/);

    const done = await start();
    await done.submit('Move it', QUESTION);
    await agree(done, /Shall I open/, / done .*Shall I open a pull request\?.*\$\d/);
    const failed = await start();
    await failed.submit('Go on', [{ fail: 429 }]);
    await agree(failed, /usage limit/i, / failed .*usage limit/i);
    await sleep(HOLD_MS);
    assert.equal(await cliText(desk, ['ls', '--count']), goesOn ? '1 failed, 2 done\n' : '1 failed, 1 cut off, 1 done\n');

    for (const agent of [failed, cut, done]) {
      await person.send('\x02a');
      await until(async () => assert.equal(await desk.output('tmux', 'list-clients', '-F', '#{pane_id}'), agent.terminal.id));
    }
    assert.match((await cli(desk, ['jump'])).stderr, /Nothing needs you/);

    const after = await desk.api.lastSeq();
    await person.send('\x02r');
    await done.submit('Yes', [{ say: 'It is open.' }]);
    await agree(done, /It is open/, / idle .*It is open/);
    await sleep(HOLD_MS);
    assert.deepEqual(await desk.api.events({ event_type: 'instance_unseen', after }), []);
  });
}

const LIMIT_HEADERS = {
  claude: (percent, reset) => ({
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-reset': reset,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-5h-utilization': percent / 100,
    'anthropic-ratelimit-unified-5h-reset': reset,
    'anthropic-ratelimit-unified-7d-utilization': 0.17,
    'anthropic-ratelimit-unified-7d-reset': reset + 200_000,
  }),
  codex: (percent, reset) => ({
    'x-codex-primary-used-percent': percent,
    'x-codex-primary-window-minutes': 300,
    'x-codex-primary-reset-at': reset,
    'x-codex-secondary-used-percent': 17,
    'x-codex-secondary-window-minutes': 10080,
    'x-codex-secondary-reset-at': reset + 200_000,
  }),
};

for (const [name, headersOf] of Object.entries(LIMIT_HEADERS)) {
  test(`${name} shows its plan's limits, and gives one notice at 90%`, options, async (t) => {
    const config = '[notify]\nafter = "0s"\ncommand = ["sh", "-c", "cat >> $HOME/notices"]\n';
    const desk = await Desk.open(t, { config });
    await desk.install(name);
    // Claude Code tells of limits only on a plan.
    Object.assign(desk.env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' });
    const agent = await Agent.start(desk, await Pane.open(desk), name);
    const file = join(desk.userHome, 'notices');
    const notices = () => (existsSync(file) ? parseLines(readFileSync(file, 'utf8')) : []);
    const reset = inSeconds(3600);
    for (const percent of [42, 91, 94]) {
      await agent.submit('Go', [{ say: 'Done.', headers: headersOf(percent, reset) }]);
      const limits = new RegExp(`^${name} +${percent}% of 5 hours, resets [\\d:]+ +17% of the week`, 'm');
      await until(async () => assert.match(await cliText(desk, ['ls']), limits));
      await until(() => assert.equal(notices().length, percent < 90 ? 0 : 1));
      // Codex offers a cheaper model near the limit.
      if (name === 'codex' && percent === 91) await agent.interrupt();
    }
    await sleep(HOLD_MS);
    assert.deepEqual(notices().map(({ reason, instance }) => [reason, instance.instance_id]), [['limit', agent.id]]);
    if (name === 'claude') await agent.terminal.untilShown(/\$0\.\d\d \| 94% of 5 hours, resets/);
  });
}

for (const name of USUAL_SETS) {
  test(`${name}'s cost is counted while its command runs`, options, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(name);
    const { harness, shell } = TOOL_SETS[name];
    const agent = await Agent.start(desk, await Pane.open(desk), harness, { args: PROFILES[harness].trusting });
    const { seq } = await agent.submit('Migrate', [shell('true'), shell('sleep 3000')]);
    await agent.untilEvent('tool_started', seq);
    const since = performance.now();
    await until(async () => assert.ok((await agent.instance()).usage?.cost_usd > 0), 25_000);
    t.diagnostic(`the first cost came after ${((performance.now() - since) / 1000).toFixed(1)} s`);
    assertFields(await agent.instance(), { state: 'working' });
  });
}

test('claude -p is cut short by a timeout and by SIGKILL, and is not reopened', options, async (t) => {
  const desk = await Desk.open(t);
  await desk.install('claude');
  for (const signal of ['TERM', 'KILL']) {
    const prompt = desk.script('Think', [{ hang: true }]);
    const after = await desk.api.lastSeq();
    await (await Pane.open(desk)).run(`claude -p '${prompt}' < /dev/null`);
    const id = await until(async () => (await desk.api.events({ event_type: 'prompt_submitted', after }))[0].instance_id);
    await desk.output('sh', '-c', `kill -${signal} ${(await desk.api.instance(id)).process.pid}`);
    await until(async () => assertFields(await desk.api.instance(id), { one_shot: true, cut_short: true }));
  }
  assert.deepEqual((await resumeAll(desk)).taken, []);
});

// Codex says no goodbye in time, so nothing tells its end from that of a tmux that was killed.
for (const name of USUAL_SETS.filter((one) => one !== 'codex')) {
  test(`${name}, as the only pane's own command, is quit or lost as it really was`, options, async (t) => {
    const desk = await Desk.open(t);
    await desk.install(name);
    const { harness } = TOOL_SETS[name];
    for (const ending of ['terminal_lost', 'quit']) {
      await until(() => desk.output('tmux', 'new-session', '-d', '-n', 'only', '-c', desk.cwd, harness));
      const agent = await Agent.find(desk, (await Pane.list(desk))[0], harness);
      await agent.ask('Hello');
      await (ending === 'quit' ? agent.terminal.submit(PROFILES[harness].quit) : killTmux(desk, [agent]));
      await until(async () => assertFields(await agent.instance(), { ending }), 20_000);
    }
  });
}
