// Seeing other hosts' agents, and going on with them when their host is lost.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkpoint, startAgent } from '../support/agents.mjs';
import { parseLines } from '../support/api.mjs';
import { assertFields, assertRefused, idsOf } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { eventually } from '../support/eventually.mjs';
import { SOON_STALE, startFleet, streamOf } from '../support/fleet.mjs';
import { assertFailed } from '../support/history.mjs';
import { MadeUpHost } from '../support/made-up-host.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const SILENT = { status: 'stale', stale_reason: 'host_silent', alive: undefined };

async function livesOf(host, id, query) {
  const { instances } = await host.api.list({ host: 'all', ...query });
  const lives = instances.filter(({ instance_id }) => instance_id === id);
  return lives.sort((a, b) => a.host.localeCompare(b.host));
}

/** Waits until the fleet's list shows the instance once for each of `expected`. */
function untilListed(host, id, ...expected) {
  return eventually(async () => {
    const lives = await livesOf(host, id);
    assert.equal(lives.length, expected.length);
    lives.forEach((life, index) => assertFields(life, expected[index]));
  });
}

/**
 * Runs `rollcall resume`, and starts a conversation as the printed command would. Another harness
 * is named since these hosts share a disk, where the first one's transcript may still be.
 */
async function takeOver(host, id, hint = id) {
  const command = await cliText(host.box, ['resume', hint, '--harness', 'codex']);
  assert.match(command, new RegExp(`ROLLCALL_RESUME=${id} codex `));
  const successor = await startAgent(host.box, { env: { ROLLCALL_RESUME: id } });
  assert.equal(successor.id, id);
  return successor;
}

test('lists, activity, events, briefs and proofs answer for another host', async (t) => {
  const { hosts: [ash, birch] } = await startFleet(t, ['Ash', 'birch']);
  const { instance_id: there } = await ash.api.register({ project: 'thor' });
  await ash.api.emit(there, 'prompt_submitted', { prompt: 'Mend the bridge' });
  const { instance_id: here } = await birch.api.register();
  await birch.untilLevelWith(ash);

  assert.deepEqual(idsOf((await birch.api.list()).instances), [here]);
  assert.deepEqual(idsOf((await birch.api.list({ host: 'ash' })).instances), [there]);
  assert.deepEqual(await birch.api.events({ instance_id: here, host: 'birch' }),
    await birch.api.events({ instance_id: here }));
  assert.doesNotMatch((await birch.api.get('/v1/events')).text, /Mend the bridge/);

  const shown = (...args) => cliText(birch.box, args);
  assert.match(await shown('ls', '--host', 'all'), /thor.* working .* Ash\nodin.* active .* birch/);
  assert.match(await shown('show', there, '--host', 'ash'), /Host +Ash/);
  assert.match(await shown('activity', '--host', 'all'), /odin on birch[^]*thor on Ash[^]*Mend/);
  assert.match(await shown('activity', there, '--host', 'all'), /Mend the bridge/);
  assert.match(await shown('log', '--host', 'ash'), /Mend the bridge/);
  assert.match(await shown('brief', there, '--host', 'ash'), /Mend the bridge/);
  assert.match(await shown('hosts'), /Ash +following +3 +3 +0 +\d+s ago/);
  assert.equal((await shown('key', '--host', 'ash')).trim(), ash.key);
  const proof = '/v1/log/proof/inclusion';
  assert.deepEqual((await birch.api.get(proof, { seq: 2, host: 'ash' })).body,
    (await ash.api.get(proof, { seq: 2 })).body);

  const tail = birch.box.spawn('rollcall', ['log', '--host', 'ash', '--follow']);
  await eventually(() => assert.match(tail.stdout, /Mend the bridge/));
  await ash.api.emit(there, 'prompt_submitted', { prompt: 'Paint it too' });
  await eventually(() => assert.match(tail.stdout, /Paint it too/));

  assertRefused(await birch.api.get('/v1/events', { host: 'all' }), 'invalid_argument', 'host');
  assertRefused(await birch.api.get('/v1/instances', { host: 'elm' }), 'not_found');
  assertRefused(await birch.api.post(`/v1/instances/${there}/heartbeat`), 'instance_closed');
  assertRefused(await birch.api.post('/v1/resume', { instance_id_hint: there }), 'instance_alive');
});

test('a lost host\'s agent is shown stale, briefed, resumed and exported', async (t) => {
  const { hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch'], { flags: SOON_STALE });
  const agent = await startAgent(ash.box);
  await agent.hook('UserPromptSubmit', { prompt: 'Fix the login page' });
  await checkpoint(ash.api, agent.id, { summary: 'The form is done', next_steps: ['Add tests'] });
  await birch.untilLevelWith(ash);
  await ash.daemon.kill();
  await agent.child.kill();
  rmSync(ash.box.root, { recursive: true });

  await untilListed(birch, agent.id, { host: 'ash', ...SILENT });
  assertFields(await birch.api.instance(agent.id, { host: 'ash' }), SILENT);
  assertFields(await birch.row('ash'), { status: 'silent' });
  const brief = await cliText(birch.box, ['brief', agent.id, '--host', 'ash']);
  for (const part of [/Fix the login page/, /The form is done/, /Add tests/]) assert.match(brief, part);

  const successor = await takeOver(birch, agent.id, 'odin');
  assert.match(successor.told, /The form is done/);
  await successor.hook('UserPromptSubmit', { prompt: 'Now the logout page' });
  await untilListed(birch, agent.id, { host: 'birch', alive: true, conflict: undefined });
  assert.deepEqual((await livesOf(birch, agent.id, { as_of: 'now' })).map(({ host }) => host), ['birch']);
  assert.match(await cliText(birch.box, ['brief', agent.id]), /Fix the login page[^]*logout page/);

  const out = join(birch.box.root, 'export');
  await cliText(birch.box, ['export', '--host', 'ash', '--out', out]);
  const exported = parseLines(readFileSync(join(out, 'events.ndjson'), 'utf8'));
  assert.deepEqual(exported, await birch.api.events({ host: 'ash' }));
  const auditor = new Sandbox(t);
  assertFields(await cliJson(auditor, ['verify', out, '--key', ash.key]),
    { verified: true, events: exported.length, sealed: false });
  assertFailed(await cli(auditor, ['verify', out, '--key', birch.key]), /Not verified/);

  // The copy outlives both NATS and a restart.
  await birch.daemon.stop();
  await birch.start(['--host-name', 'birch']);
  assert.deepEqual(await birch.api.events({ host: 'ash' }), exported);
  assert.equal((await cliJson(birch.box, ['verify', '--host', 'ash'])).events, exported.length);
});

test('resume --all --host takes over every agent of a lost host, and none before', async (t) => {
  const { hosts: [ash, birch] } = await startFleet(t, ['ash', 'birch'], { flags: SOON_STALE });
  const agents = [await startAgent(ash.box), await startAgent(ash.box)];
  await birch.untilLevelWith(ash);
  const resumeAll = () => cli(birch.box, ['resume', '--all', '--host', 'ash', '--harness', 'codex']);
  assert.equal((await resumeAll()).stdout, '');

  await ash.daemon.kill();
  await untilListed(birch, agents[0].id, SILENT);
  const { stdout, stderr } = await resumeAll();
  for (const { id } of agents) {
    assert.match(stdout, new RegExp(`ROLLCALL_RESUME=${id} codex `));
    assert.match(stderr, new RegExp(`${id}: It is now claimed`));
    await untilListed(birch, id, { host: 'birch' });
  }
});

test('a host that comes back with the agent still running is a conflict', async (t) => {
  const { hosts } = await startFleet(t, ['ash', 'birch'], { flags: SOON_STALE });
  const [ash, birch] = hosts;
  const agent = await startAgent(ash.box);
  await birch.untilLevelWith(ash);
  await ash.daemon.kill();
  await untilListed(birch, agent.id, SILENT);
  const successor = await takeOver(birch, agent.id);

  await ash.start();
  for (const host of hosts) {
    await untilListed(host, agent.id, { host: 'ash', conflict: true }, { host: 'birch', conflict: true });
  }
  assert.equal((await cliText(birch.box, ['ls', '--host', 'all'])).match(/CONFLICT/g).length, 2);

  await agent.child.kill();
  for (const host of hosts) await untilListed(host, agent.id, { host: 'birch', conflict: undefined });

  // And it can go home again.
  await successor.child.kill();
  await untilListed(ash, agent.id, { host: 'birch', stale_reason: 'process_gone' });
  await takeOver(ash, agent.id);
  for (const host of hosts) {
    await untilListed(host, agent.id, { host: 'ash', alive: true, conflict: undefined });
  }
});

test('a silent host\'s instances are stale, whatever its clock says', async (t) => {
  const { nats, hosts: [birch] } = await startFleet(t, ['birch'], { flags: SOON_STALE });
  const years = { ahead: 2199, behind: 1999 };
  for (const [name, year] of Object.entries(years)) {
    const host = new MadeUpHost(name, new Date(Date.UTC(year, 0)));
    host.write('instance_registered', `${name}-PS-8f4a2b`, { project: name, type: 'PS', host: name });
    const stream = streamOf(nats, host.key);
    await stream.create();
    await stream.append(host.batch(1));
  }
  for (const name of Object.keys(years)) {
    await untilListed(birch, `${name}-PS-8f4a2b`, SILENT);
    assert.ok(Date.parse((await birch.row(name)).last_seen) <= Date.now());
  }
});
