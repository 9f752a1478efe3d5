// A person need not learn the API's words, or type more of an id or title than tells it apart.
import assert from 'node:assert/strict';
import test from 'node:test';
import { crash, startAgent, takeTurn } from '../support/agents.mjs';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const commandsIn = (help) => [...help.matchAll(/^ {2}([a-z]+) {2}/gm)].map(([, name]) => name);

test('--help has the everyday commands, one word for a conversation, and the way to the rest', async (t) => {
  const box = new Sandbox(t);
  const help = await cliText(box, ['--help']);
  assert.ok(commandsIn(help).includes('jump') && commandsIn(help).length <= 15, help);
  assert.match(help, /rollcall help --all/);
  const all = await cliText(box, ['help', '--all']);
  assert.ok(commandsIn(all).includes('heartbeat'));
  assert.doesNotMatch(all, /\b(instance|session|agent|epic)s?\b/i);
  for (const name of commandsIn(help)) assert.doesNotMatch(await cliText(box, ['help', name]), /\b(an instance|instances|epic)\b/i, name);
});

test('a first ls says what to do next, and no everyday answer has a word of the API', async (t) => {
  const { box } = await withDaemon(t);
  assert.match(await cliText(box, ['ls']), /rollcall setup[^]*rollcall import/);
  const agent = await startAgent(box);
  await takeTurn(agent, 'Migrate');
  for (const command of [['ls'], ['show', agent.id], ['show', 'nobody'], ['resume'], ['resume', agent.id], ['usage', '--by', 'conversation']]) {
    const { stdout, stderr } = await cli(box, command);
    assert.doesNotMatch((stdout + stderr).replaceAll(agent.id, ''), /instance|\bPS\b|epic/i, command.join(' '));
  }
});

test('a write takes the start of an id or of its hash, but never a title', async (t) => {
  const { box, api } = await withDaemon(t);
  const [agent, other] = [await startAgent(box), await startAgent(box)];
  await takeTurn(other, 'Payments');
  const hash = agent.id.slice(-6);
  await cliText(box, ['checkpoint', hash, '--summary', 'Half']);
  assert.equal(await cliText(box, ['close', hash.toUpperCase()]), `${agent.id} is closed\n`);
  assert.match((await cli(box, ['close', 'odin'])).stderr, /Multiple matches/);
  assert.match((await cli(box, ['close', 'payments'])).stderr, new RegExp(`not a title.*${other.id}`));
  assertFields(await api.instance(other.id), { status: 'active' });
});

test('a hint that is one title exactly means that one', async (t) => {
  const { box, api } = await withDaemon(t);
  for (const folder of ['odin', 'payments']) {
    const agents = [];
    for (const prompt of [`Retry the ${folder} refunds`, folder === 'odin' ? 'Refunds' : 'Payments', `More ${folder} refunds`]) {
      agents.push(await startAgent(box, { cwd: box.folder(folder) }));
      await takeTurn(agents.at(-1), prompt);
    }
    await crash(api, ...agents);
    const hint = folder === 'odin' ? 'refunds' : 'payments';
    for (const command of ['resume', 'show']) assert.equal((await cliJson(box, [command, hint])).instance.instance_id, agents[1].id);
  }
});
