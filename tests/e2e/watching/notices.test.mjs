// Notices when an agent waits, fails, is lost or finishes, and when a limit is near.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { parseLines } from '../support/api.mjs';
import { USAGE_LIMIT, crash, inSeconds, startAgent, statusLine, takeTurn } from '../support/agents.mjs';
import { cli } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { newSession, withTerminals } from '../support/terminals.mjs';
import { privateTmux } from '../support/tmux.mjs';

async function withNotifier(t, settings, then = '') {
  const box = new Sandbox(t);
  const file = join(box.root, 'notices');
  writeFileSync(file, '');
  box.writeConfig(`[notify]\n${settings}\ncommand = ["sh", "-c", "cat >> ${file}; ${then}"]`);
  const notices = () => parseLines(readFileSync(file, 'utf8'));
  const untilTold = (expected) =>
    eventually(() => assert.deepEqual(notices().map(({ reason, instance }) => `${reason} ${instance.instance_id}`), expected));
  const daemon = await startDaemon(box);
  return { box, daemon, api: daemon.api, notices, untilTold };
}

async function waitingOne(api) {
  const { instance_id: id } = await api.register();
  await api.heartbeat(id, { state: 'waiting' });
  return id;
}

test('a wait that lasts is told once, and not again after a restart', async (t) => {
  const { box, daemon, api, untilTold } = await withNotifier(t, 'after = "2s"');
  await api.heartbeat(await waitingOne(api), { state: 'working' });
  const first = await waitingOne(api);
  await untilTold([`waiting ${first}`]);
  const second = await waitingOne(api);
  await daemon.stop();
  await startDaemon(box);
  await untilTold([`waiting ${first}`, `waiting ${second}`]);
});

test('ten that are lost together are one notice', async (t) => {
  const { box, api, notices } = await withNotifier(t, 'after = "2s"');
  const agents = [];
  for (let i = 0; i < 10; i++) agents.push(await startAgent(box));
  await crash(api, ...agents);
  await eventually(() => assert.deepEqual(notices().map(({ reason, instances }) => [reason, instances.length]), [['lost', 10]]));
});

test('the end of a turn is told if asked for, and a notifier that hangs delays nothing', async (t) => {
  const hang = 'while test -d $HOME; do sleep 0.1; done';
  const { box, untilTold } = await withNotifier(t, 'on = [" Turn_Ended "]\nafter = "0s"', hang);
  const agent = await startAgent(box);
  const interrupted = await startAgent(box);
  await interrupted.hook('UserPromptSubmit', { prompt: 'Go' });
  await interrupted.hook('Interrupt');
  for (const told of [[], [`turn_ended ${agent.id}`]]) {
    await agent.hook('UserPromptSubmit', { prompt: 'Go' });
    await agent.hook('Stop');
    await untilTold([...told, `turn_ended ${agent.id}`]);
  }
});

test('a failure and a limit at 90% are each told once, by default', async (t) => {
  const { box, daemon, notices, untilTold } = await withNotifier(t, 'after = "0s"');
  const [finished, agent] = [await startAgent(box), await startAgent(box)];
  await takeTurn(finished, 'Go');
  const resets_at = inSeconds(3600);
  const tell = (used_percentage) => statusLine(box, agent, { five_hour: { used_percentage, resets_at } });
  for (const percent of [89, 91, 95]) await tell(percent);
  await untilTold([`limit ${agent.id}`]);
  assert.equal(notices()[0].limit.window_minutes, 300);
  await daemon.stop();
  await startDaemon(box);
  await tell(100);
  await takeTurn(agent, 'Go', 'StopFailure', USAGE_LIMIT);
  await untilTold([`limit ${agent.id}`, `failed ${agent.id}`]);
});

test('a missing command and an unknown reason are named', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('[notify]\ncommand = ["no-such-notifier"]');
  assert.match((await cli(box, ['doctor'])).stdout, /no-such-notifier is not on PATH/);
  box.writeConfig('[notify]\non = ["idle"]');
  assert.match((await cli(box, ['start'])).stderr, /'notify.on' may hold/);
});

test("on the desktop, users' text stays text", async (t) => {
  const box = new Sandbox(t);
  const shown = join(box.root, 'shown');
  writeFileSync(join(box.folder('bin'), 'notify-send'), `#!/bin/sh\nprintf '%s\\n' "$@" > ${shown}\n`, { mode: 0o755 });
  box.env.PATH = `${box.folder('bin')}:${box.env.PATH}`;
  box.writeConfig('[notify]\nafter = "0s"');
  await startDaemon(box);
  const agent = await startAgent(box);
  await agent.hook('PermissionRequest', bash('--help <b>&'));
  const expected = `--app-name=rollcall\n--\n${agent.id} waits for you\n--help &lt;b&gt;&amp;\n`;
  await eventually(() => assert.equal(readFileSync(shown, 'utf8'), expected));
});

/** tmux 3.2a declares display-message's -c without its value, and so refuses the command. */
function imitateOldTmux(box) {
  const real = execFileSync('sh', ['-c', 'command -v tmux']).toString().trim();
  const script = `#!/bin/sh\ncase "$*" in *display-message*" -c "*) exit 1 ;; esac\nexec ${real} "$@"\n`;
  writeFileSync(join(box.folder('old'), 'tmux'), script, { mode: 0o755 });
  return { PATH: `${box.folder('old')}:${box.env.PATH}` };
}

for (const version of ['', ' 3.2a']) {
  test(`with no desktop it is on the message line of tmux${version}, as text`, async (t) => {
    const { box, daemon, openAgent } = await withTerminals(t);
    const { id } = await openAgent(newSession('work'), 'claude');
    await daemon.stop();
    const { api } = await startDaemon(box, [], { env: version ? imitateOldTmux(box) : {} });
    const outer = privateTmux(box, ['-L', 'outer']);
    await outer('new-session', '-d', '-x', '150', '-y', '10', 'env -u TMUX tmux attach');
    const command = '#(touch ran) #{pid} 50%d';
    await api.emit(id, 'input_requested', { command });
    await eventually(async () => assert.ok((await outer('capture-pane', '-p')).includes(`${id} waits for you: ${command}`)));
    assert.ok(!existsSync(join(box.cwd, 'ran')));
  });
}

test('doctor says when notices cannot be shown, and when some were not', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('[notify]\nafter = "0s"');
  const env = { PATH: box.folder('empty') };
  const { api } = await startDaemon(box, [], { env });
  assert.match((await cli(box, ['doctor'], { env })).stdout, /Neither notify-send nor tmux is on PATH/);
  await waitingOne(api);
  await eventually(async () => assert.match((await cli(box, ['doctor'])).stdout, /nobody in tmux: 1/));
});
