// The swarm lane: whom it watches, and what it does about them.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { startBridge } from '../support/bridge.mjs';
import { assertAppendsNothing, assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { numberIn, privateTmux, session, startPane } from '../support/tmux.mjs';
import { PHRASE, envelope, hookedAgent, startReceiver } from '../support/wakes.mjs';
import { wakeSandbox, webhook, withWakes } from '../support/wakes.mjs';

const QUICK = 'swarm.interval = "100ms"\nswarm.idle_after = "200ms"\n';

const linesOf = (daemon) => daemon.child.stderr.match(/swarm: target .*/g) ?? [];
const identitiesOf = ({ targets }) => targets.map(({ identity }) => identity);

async function afterPulses(daemon, count) {
  const pulses = () => linesOf(daemon).filter((line) => line.includes('target 1 of')).length;
  const goal = pulses() + count;
  await eventually(() => assert.ok(pulses() >= goal));
}

async function idleAgent(api, identity, address) {
  const { instance_id } = await api.register({ identity, address });
  await api.heartbeat(instance_id, { state: 'idle' });
  return instance_id;
}

test('the variables, the settings and the gh login each name the targets in turn', async (t) => {
  const box = wakeSandbox(t);
  async function laneWith(toml, env) {
    box.writeConfig(toml);
    const daemon = await startDaemon(box, [], { env });
    const lane = await cliJson(box, ['swarm']);
    await daemon.stop();
    return lane.enabled ? `${lane.source}: ${identitiesOf(lane)}` : `off: ${lane.reason}`;
  }
  assert.match(await laneWith(''), /^off: No identity is known/);
  writeFileSync(join(box.folder('user/.config/gh'), 'hosts.yml'), 'github.com:\n    user: Ada\n');
  assert.equal(await laneWith(''), 'self: @ada');
  assert.equal(await laneWith('', { NEO_AGENT_IDENTITY: 'Bo' }), 'self: @bo');
  assert.match(await laneWith('profile = "cloud"'), /^off: The cloud profile/);
  const listed = 'swarm.targets = ["cy"]';
  assert.equal(await laneWith(listed), 'explicit: @cy');
  for (const prefix of ['ROLLCALL', 'NEO_ORCHESTRATOR']) {
    const env = { [`${prefix}_SWARM_HEARTBEAT_TARGETS`]: 'di, @Ed' };
    assert.equal(await laneWith(listed, env), 'explicit: @di,@ed');
  }
});

test('by default it watches the identity of the bridge that started the daemon', async (t) => {
  const box = wakeSandbox(t);
  const bridge = startBridge(box);
  await bridge.initialize();
  await bridge.tool('heartbeat');
  await cliText(box, ['register', '--project', 'odin', '--identity', 'stranger']);
  assertFields(await cliJson(box, ['swarm']), { enabled: false, targets: [] });
  await bridge.tool('register_instance', { project: 'odin', instance_type: 'PS', identity: 'Ada' });
  assert.deepEqual(identitiesOf(await cliJson(box, ['swarm'])), ['@ada']);
  await bridge.end();
});

test('active subscribers are the identities with a live instance that has a route', async (t) => {
  const { box, api } = await withWakes(t, 'swarm.target_source = "active-subscribers"');
  await api.register({ identity: 'default' });
  await api.register({ identity: 'routed', address: webhook((await startReceiver(box)).url) });
  await api.close((await api.register({ identity: 'closed' })).instance_id);
  const env = { ...envelope('pid', undefined), ROLLCALL_AGENT_IDENTITY: 'unroutable' };
  await hookedAgent(box, api, box.spawn('sleep', ['600']).pid, env);
  assert.deepEqual(identitiesOf(await cliJson(box, ['swarm'])), ['@default', '@routed']);
});

test('an idle target is nudged in its pane, a bounded number of times', async (t) => {
  const { box, daemon, api } = await withWakes(t, `${QUICK}swarm.max_nudges = 1
    swarm.target_source = "active-local-team"
    team = [{identity = "ada"},
            {identity = "bo", participation_status = "benched"},
            {identity = "cy"}]`);
  const tmux = privateTmux(box);
  const busy = await api.register({ identity: 'cy' });
  await api.heartbeat(busy.instance_id, { state: 'waiting' });
  async function start(name) {
    const pane = await startPane(box, tmux, session(name));
    const env = { ...envelope('tmuxSession', name), ROLLCALL_AGENT_IDENTITY: name };
    return { pane, agent: await hookedAgent(box, api, pane.pid, env) };
  }
  const [bo, ada] = [await start('bo'), await start('ada')];

  await eventually(() => assert.ok(ada.pane.keys().endsWith('\r')));
  await afterPulses(daemon, 10);
  assert.deepEqual([await ada.pane.typed(), await bo.pane.typed()], [`${PHRASE}\r`, '']);
  const wakes = await api.events({ event_type: 'wake_requested' });
  const sent = wakes.map(({ instance_id, data }) => [instance_id, data.source]);
  assert.deepEqual(sent, [[ada.agent.id, 'swarm']]);
  const table = await cliText(box, ['swarm']);
  assert.match(table, /1 +@ada +idle +\S+ +1 +0 +none.*\n.*2 +@cy +waiting/);
  assert.match(await ada.agent.hear(), /You have been idle for/);
});

test('each pulse logs one line for each target, and an unknown one gets no events', async (t) => {
  const { box, daemon, api } = await withWakes(t, `${QUICK}team = [{identity = "ada"}]
    swarm.targets = ["ada", "typo", "@Ada", "bo"]`);
  await api.register({ identity: 'bo' });
  await assertAppendsNothing(api, () => afterPulses(daemon, 4));
  const { targets } = await cliJson(box, ['swarm']);
  const statuses = targets.map(({ status }) => status);
  assert.deepEqual(statuses, ['no_live_instance', 'unknown_target', 'live']);
  assert.match(targets[1].error, /@typo is neither in config.toml's team/);

  await daemon.stop();
  const lines = linesOf(daemon);
  assert.equal(lines.length % 3, 0);
  lines.forEach((line, index) => assert.ok(line.includes(`target ${(index % 3) + 1} of 3:`), line));
  assert.match(lines[1], /unknown_target, neither in the team nor ever registered/);
  assert.doesNotMatch(daemon.child.stderr, /\b(ada|typo|bo)\b/);
});

test('a missing member is recovered, with back-off, until it has a live instance', async (t) => {
  const box = wakeSandbox(t);
  const notes = join(box.root, 'variables');
  box.writeConfig(`${QUICK}swarm.targets = ["ada"]
    team = [{identity = "ada", recover = ["sh", "-c", "env >>$0; exit 1", "${notes}"]}]`);
  const starters = { NEO_AGENT_IDENTITY: 'starter', ROLLCALL_RESUME: 'starter' };
  const env = { ...starters, ...envelope('tmuxSession', 'starter', 'starter') };
  const daemon = await startDaemon(box, [], { env });
  const attempts = () => daemon.api.events({ event_type: 'wake_recovery' });
  await eventually(async () => assert.ok((await attempts()).length >= 4));

  const first = (await attempts()).slice(0, 4);
  first.forEach(({ data }, index) => {
    assert.deepEqual(data, { identity: '@ada', attempt: index + 1, started: true });
  });
  // A slow machine can only lengthen these waits.
  const times = first.map(({ time }) => Date.parse(time));
  const waits = times.slice(1).map((time, index) => time - times[index]);
  assert.ok(waits.every((wait, index) => wait > 150 * 2 ** index), `${waits}`);
  const variables = readFileSync(notes, 'utf8');
  assert.ok(variables.includes('ROLLCALL_AGENT_IDENTITY=@ada\n'));
  assert.ok(variables.includes(`ROLLCALL_HOME=${box.home}\n`));
  assert.doesNotMatch(variables, /starter/);

  await daemon.api.register({ identity: 'ada' });
  const target = async () => (await cliJson(box, ['swarm'])).targets[0];
  await assertAppendsNothing(daemon.api, () =>
    eventually(async () => assertFields(await target(), { recoveries: 0 })),
  );
});

test("a recovered agent has default signals and the user's umask", async (t) => {
  const box = wakeSandbox(t);
  const copy = join(box.root, 'status');
  box.writeConfig(`${QUICK}swarm.targets = ["ada"]
    team = [{identity = "ada", recover = ["cp", "/proc/self/status", "${copy}"]}]`);
  const script = 'umask 027; exec env --ignore-signal=HUP,USR1,RTMAX --block-signal=USR2 rollcalld';
  const daemon = box.spawn('sh', ['-c', script]);
  const status = await eventually(() => {
    const text = readFileSync(copy, 'utf8');
    assert.match(text, /^SigCgt:/m);
    return text;
  });
  assert.equal((await daemon.kill('SIGTERM')).code, 0);

  assert.deepEqual(status.match(/^(Umask|SigBlk|SigIgn):.*/gm),
    ['Umask:\t0027', `SigBlk:\t${'0'.repeat(16)}`, `SigIgn:\t${'0'.repeat(16)}`]);
  const isShared = (name) => statSync(join(box.home, name)).mode & 0o077;
  assert.deepEqual(readdirSync(box.home, { recursive: true }).filter(isShared), ['config.toml', 'guest']);
});

test('a program that `run` starts under nohup outlives a hang-up', async (t) => {
  const { box } = await withWakes(t, '');
  const program = ['sh', '-c', 'kill -HUP $PPID $$; echo alive'];
  assertFields(await box.run('nohup', ['rollcall', 'run', '--', ...program]),
    { code: 0, stdout: 'alive\n' });
});

test('targets whose recovery or webhook hangs delay no other', async (t) => {
  const box = wakeSandbox(t);
  const pidFile = join(box.root, 'recovering');
  box.writeConfig(`${QUICK}wake.timeout = "60s"
    swarm.targets = ["missing", "hanging", "healthy"]
    team = [{identity = "missing", recover = [
      "sh", "-c", "echo $$ >$0; exec sleep 60", "${pidFile}"]}]`);
  const daemon = await startDaemon(box);
  const recovering = await numberIn(pidFile);
  box.defer(() => process.kill(recovering));
  const [hanging, healthy] = [await startReceiver(box, () => {}), await startReceiver(box)];
  await idleAgent(daemon.api, 'hanging', webhook(hanging.url));
  await eventually(() => assert.ok(hanging.requests.length > 0));

  await idleAgent(daemon.api, 'healthy', webhook(healthy.url));
  await eventually(() => assert.equal(healthy.requests.length, 3));
  await afterPulses(daemon, 6);
  assert.equal(healthy.requests.length, 3);
  assert.deepEqual(await daemon.api.events({ event_type: 'wake_failed' }), []);
  assert.equal((await daemon.api.events({ event_type: 'wake_recovery' })).length, 1);
});

test('`swarm --identity` checks one identity, and changes nothing', async (t) => {
  const { box, api } = await withWakes(t, `
    swarm = {interval = "1h", idle_after = "1ms", targets = ["bo"]}
    team = [{identity = "bo", recover = ["true"]}]`);
  const id = await idleAgent(api, 'ada');
  const check = async (identity) => (await cliJson(box, ['swarm', '--identity', identity])).targets;
  await assertAppendsNothing(api, async () => {
    await eventually(async () => {
      assert.deepEqual(await check('ADA'), [
        { identity: '@ada', status: 'idle', action: 'nudge', live_instances: 1, instance_id: id },
      ]);
    });
    assertFields((await check('@bo'))[0], { status: 'no_live_instance', action: 'recover' });
    const { code, stdout } = await cli(box, ['swarm', '--identity', 'typo']);
    assert.equal(code, 1);
    assert.match(stdout, /@typo is neither/);
  });
  assert.deepEqual(await api.events({ event_type: 'wake_recovery' }), []);
});
