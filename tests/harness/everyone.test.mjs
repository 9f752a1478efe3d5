// `setup --system` in a private /etc, with two ordinary users who never ran `setup`.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Api } from '../e2e/support/api.mjs';
import { assertFields } from '../e2e/support/checks.mjs';
import { Desk, obstacle } from './interactive/desk.mjs';
import { PROFILES } from './interactive/profiles.mjs';
import { installInMnt } from './interactive/system.mjs';
import { Pane } from './interactive/terminals.mjs';
import { until } from './interactive/until.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

const skip = obstacle || (process.getuid() !== 0 && 'NOT CHECKED: only root can act as two other users');
/** With no bridge and no status line, these two show other things. */
const READY = { claude: /for shortcuts|shift\+tab/, gemini: /Type your message/ };
/** What would have escaped a user's own hooks. */
const ESCAPING = { claude: ['--bare'], codex: ['--disable', 'hooks', '--ephemeral'] };

async function addUser(desk, etc, name, uid, cwd, toolSet) {
  const HOME = desk.folder(name);
  appendFileSync(join(etc, 'passwd'), `${name}:x:${uid}:${uid}::${HOME}:/bin/bash\n`);
  desk.signIn(toolSet, { HOME });
  const tmp = desk.folder(`${name}/tmp`);
  await desk.output('sh', '-c', `rm -rf "$1/.git"; git init -q "$1"; chown -R ${uid}:${uid} "$0" "$1"`, HOME, cwd);
  const variables = [`HOME=${HOME}`, `TMPDIR=${tmp}`, `CLAUDE_CODE_TMPDIR=${tmp}`, 'PATH=/mnt/bin:/usr/bin:/bin'];
  const as = ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', 'env', `--chdir=${cwd}`, ...variables];
  const api = new Api({ socketPath: join(HOME, '.local/state/rollcall/socket') });
  const recorded = async (event_type, field) => (await api.events({ event_type })).map(({ data }) => data[field]);
  return { user: { name, uid }, as, api, recorded };
}

for (const name of USUAL_SETS) {
  test(`${name} is recorded once for each user, in that user's log`, { skip }, async (t) => {
    const { harness, shell } = TOOL_SETS[name];
    const desk = await Desk.open(t, { withUsers: true });
    const etc = await desk.privateEtc();
    await installInMnt(desk, name);
    await desk.output('/mnt/bin/rollcall', 'setup', '--system');
    const first = await addUser(desk, etc, 'first', 61001, desk.cwd, name);
    const second = await addUser(desk, etc, 'second', 61002, desk.docs, name);

    const pane = await Pane.open(desk);
    const ready = READY[harness] ?? PROFILES[harness].ready;
    await pane.run([...first.as, harness, ...PROFILES[harness].trusting].join(' '));
    assert.doesNotMatch(await pane.untilShown(ready), /Hooks need review/);
    const prompt = desk.script('List it', [shell('ls')]);
    for (const turns of [1, 2]) {
      await pane.submit(prompt);
      await until(async () => assert.equal((await first.recorded('turn_ended')).length, turns, await pane.screen()));
    }
    await pane.submit(PROFILES[harness].quit);
    await pane.untilShell();
    // `opencode run` puts quotes around a word that has spaces.
    const headless = 'Go';
    // OpenCode 2's service is one for each port, and the first user's has the usual one.
    if (name === 'opencode2') await desk.output(...first.as, harness, 'service', 'stop');
    await desk.runHeadless([...second.as, harness], headless, { flags: ESCAPING[harness] });

    for (const [{ user, api, recorded }, prompts] of [[first, [prompt, prompt]], [second, [headless]]]) {
      await until(async () => assert.deepEqual(await recorded('prompt_submitted', 'prompt'), prompts));
      assert.deepEqual((await api.list()).instances.map((it) => it.user), [user]);
    }
    assert.deepEqual(await first.recorded('tool_started', 'command'), ['ls', 'ls']);
    assert.deepEqual(await desk.instances(), []);
    const doctor = async ({ as: [program, ...words] }) =>
      JSON.parse((await desk.run(program, [...words, 'rollcall', 'doctor', '--json'])).stdout).findings.find(({ check }) => check === harness);
    assertFields(await doctor(first), { severity: 'ok' });

    await t.test("beside the user's own hooks", async () => {
      await desk.output(...second.as, 'rollcall', 'setup', harness, '--no-mcp');
      const flags = harness === 'codex' ? ['--dangerously-bypass-hook-trust'] : [];
      for (const _ of [1, 2]) await desk.runHeadless([...second.as, harness], headless, { flags });
      await until(async () => assert.equal((await second.recorded('turn_ended')).length, 3));
      assert.deepEqual(await second.recorded('prompt_submitted', 'prompt'), [headless, headless, headless]);
    });

    await t.test('with rollcall removed', async () => {
      await desk.output('rm', '/mnt/bin/rollcall', '/mnt/bin/rollcalld');
      assert.match((await desk.runHeadless([...second.as, harness], headless)).stdout, /\bdone\b/);
    });
  });
}
