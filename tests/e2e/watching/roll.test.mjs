// `rollcall ls` as the home screen, and `rollcall jump`, on real terminals.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import test from 'node:test';
import { crash, startAgent } from '../support/agents.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { newSession, newWindow, withTerminals } from '../support/terminals.mjs';
import { privateTmux } from '../support/tmux.mjs';

const TASKS = [
  'Move billing to Postgres', 'Fix the flaky checkout test', 'Stream the CSV export', 'Upgrade to React 19',
  'Rate-limit the login route', '日本語の検索を直してください、とても長いタイトルになります', 'Write the release notes',
  'Trim the Docker image', 'Audit the webhook retries', 'Port the parser to Rust', 'Cache the avatar lookups',
  'Delete the old admin pages \u001b[2J',
];

test('twelve agents can be told apart at 80 columns, the urgent first', async (t) => {
  const { box, api } = await withDaemon(t);
  const agents = [];
  for (const [i, prompt] of TASKS.entries()) {
    const agent = await startAgent(box, { cwd: i < 6 ? box.cwd : box.folder(`service-${i}`) });
    await agent.hook('UserPromptSubmit', { prompt });
    await agent.hook('PreToolUse', bash('npm test -- --runInBand --coverage --reporters=default'));
    agents.push(agent);
  }
  await agents[0].hook('Stop', { last_assistant_message: 'The migration is ready.' });
  await agents[9].hook('PermissionRequest', bash('cargo publish'));
  await agents[2].hook('PermissionRequest', { ...bash('rm -r out'), agent_id: 'a', agent_type: 'Explore' });
  await crash(api, agents[4]);
  await eventually(async () => assert.equal((await api.instance(agents[0].id)).needs_you, 'done'));

  const tmux = privateTmux(box);
  await tmux('new-session', '-d', '-x', '80', '-y', '30', 'sh', '-c', 'rollcall ls; cat');
  const screen = await eventually(async () => {
    const text = await tmux('capture-pane', '-p');
    assert.match(text, /brings the lost back/);
    return text;
  });
  t.diagnostic(`\n${screen}`);
  const rows = screen.split('\n\n')[0].split('\n').slice(1);
  assert.equal(rows.length, 13, screen);
  assert.match(rows[0], /waiting \d+s +Port the parser.* +cargo publish/);
  assert.match(`${rows[1]}\n${rows[2]}`, /Stream the CSV.*\n.*waiting \d+s +└ Explore +rm -r out/);
  assert.match(rows[3], /done \d+s +Move billing.* +The migration is ready/);
  assert.match(rows[4], /lost \d+s +Rate-limit.* +npm test/);
  assert.match(rows[12], /working \d+s/);
  for (const task of TASKS) assert.ok(screen.includes(task.slice(0, 8)), task);
  assert.doesNotMatch(screen, /0%/);
  await tmux('new-session', '-d', '-s', 'narrow', '-x', '50', '-y', '30', 'sh', '-c', 'rollcall ls; cat');
  await eventually(async () => assert.match(await tmux('capture-pane', '-p', '-t', 'narrow'), /^(.+\n){14}\n2 waiting/));
  assert.equal(await cliText(box, ['ls', '--count']), '2 waiting, 1 done, 1 lost, 9 working\n');
});

test('among 1,500 the waiting one comes first, and the closed are left out', async (t) => {
  const { box, api } = await withDaemon(t);
  const one = async () => api.close((await api.register()).instance_id);
  for (let i = 0; i < 30; i++) await Promise.all(Array.from({ length: 50 }, one));
  const { instance_id: id } = await api.register({ project: 'zeta' });
  await api.heartbeat(id, { state: 'waiting' });
  assert.match(await cliText(box, ['ls']), new RegExp(`^ID.*\\n${id} +waiting.*\\n\\n1 waiting; 1500 closed`));
  assert.equal((await cliText(box, ['ls', '--all'])).match(/-PS-/g).length, 1501);
  assert.equal((await cliJson(box, ['ls'])).instances.length, 1000);
});

test('ls --count starts no daemon, and ls says that config.toml is broken', async (t) => {
  const fresh = new Sandbox(t);
  assert.equal(await cliText(fresh, ['ls', '--count']), '\n');
  assert.ok(!existsSync(fresh.home));
  const { box } = await withDaemon(t);
  box.writeConfig('record_prompts = maybe');
  assert.match((await cli(box, ['ls'])).stderr, /config\.toml.*hooks record no prompts/);
});

/** Two agents on one server, and a person whose terminal is a pane of another. */
async function withPerson(t) {
  const world = await withTerminals(t);
  const first = await world.openAgent(newSession('work'), 'claude');
  await world.tmux('new-session', '-d', '-s', 'side');
  const second = await world.openAgent(newWindow('side', 'far'), 'claude');
  await world.type(second.pane, 'Stream the export');
  await world.until(second.id, { title: 'Stream the export' });
  const outer = privateTmux(world.box, ['-L', 'outer']);
  await outer('new-session', '-d', '-x', '100', '-y', '20', 'env -u TMUX sh');
  const keys = (...words) => outer('send-keys', ...words);
  const untilAt = ({ pane }) => eventually(async () => assert.equal(await world.tmux('list-clients', '-F', '#{pane_id}'), pane));
  const shows = (pattern) => eventually(async () => assert.match(await outer('capture-pane', '-p'), pattern));
  return { ...world, first, second, keys, untilAt, shows };
}

test('jump attaches from outside tmux, and switches sessions from inside', async (t) => {
  const { api, tmux, type, first, second, keys, untilAt } = await withPerson(t);
  await keys('rollcall jump "stream export"', 'Enter');
  await untilAt(second);
  await api.heartbeat(first.id, { state: 'waiting' });
  await api.heartbeat(second.id, { state: 'waiting' });
  await type(await tmux('new-window', '-t', 'side:', '-P', '-F', '#{pane_id}', 'sh'), 'rollcall jump');
  await untilAt(first);
});

test('jump goes from one tmux server to another', async (t) => {
  const { box, second, keys, untilAt, shows } = await withPerson(t);
  await privateTmux(box, ['-L', 'third'])('new-session', '-d', '-s', 'elsewhere', 'sh');
  await keys('tmux -L third attach', 'Enter');
  await shows(/elsewhere/);
  await keys(`rollcall jump ${second.id}`, 'Enter');
  await untilAt(second);
});

test('jump says so where it cannot go', async (t) => {
  const { box, api, tmux, first, until } = await withPerson(t);
  const refusal = async (...hint) => (await cli(box, ['jump', ...hint])).stderr;
  assert.match(await refusal(), /Nothing needs you/);
  assert.match(await refusal((await api.register()).instance_id), /not known which terminal/);
  assert.match(await cliText(box, ['jump', first.id]), /^Attach with: tmux -S /);
  await tmux('kill-server');
  await until(first.id, { shown_as: 'lost' });
  assert.match(await refusal(first.id), /is lost; `rollcall resume/);
});

test('in ls --watch, Enter goes to an agent or resumes it, and q leaves', async (t) => {
  const { tmux, first, second, keys, untilAt, shows, takeStarts, until } = await withPerson(t);
  await keys('rollcall ls --watch; echo "left $?"', 'Enter');
  await shows(new RegExp(`› ${second.id}`));
  await keys('Down', 'Enter');
  await untilAt(first);
  process.kill(first.pid, 'SIGKILL');
  await until(first.id, { shown_as: 'lost' });
  await tmux('detach-client', '-s', 'work');
  await shows(new RegExp(`› ${first.id} +lost`));
  await keys('Enter');
  await takeStarts(1);
  await shows(new RegExp(`› ${first.id} +idle`));
  await keys('q');
  await shows(/left 0/);
});
