// What the dashboard's rows say, and that `rollcall ls` says the same.
import assert from 'node:assert/strict';
import { crash, startAgent } from '../support/agents.mjs';
import { browserTest, enrol, openDashboard, setToWork } from '../support/browser.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { startFleet } from '../support/fleet.mjs';
import { apart } from '../support/history.mjs';

const WIDTHS = [1280, 390];

/** Whether all of an element's text can be seen: neither it nor what holds it cuts any off. */
const isWhole = (locator) =>
  locator.evaluate((element) => {
    const range = new Range();
    range.selectNodeContents(element);
    const text = range.getBoundingClientRect();
    for (let box = element; box; box = box.parentElement) {
      const { left, right } = box.getBoundingClientRect();
      if (text.left < left - 1 || text.right > right + 1) return false;
    }
    return text.width > 0;
  });

/** How far from the left each of these words, or characters, is drawn within an element. */
const placesOf = (locator, words) =>
  locator.evaluate((element, words) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return words.map((word) => {
      const node = nodes.find(({ data }) => data.includes(word));
      const range = new Range();
      range.setStart(node, node.data.indexOf(word));
      range.setEnd(node, node.data.indexOf(word) + word.length);
      return range.getBoundingClientRect().left;
    });
  }, words);

async function assertLeftToRight(locator, words) {
  const places = await placesOf(locator, words);
  assert.deepEqual(places, places.toSorted((a, b) => a - b), words.join(' '));
}

browserTest('a row leads with the title, and says what it does, asks or said', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await enrol(api, 'odin');
  const other = await setToWork(api, 'odin', 'Update the guide');
  const dashboard = await openDashboard(box, daemon);
  const row = dashboard.row(id);
  await dashboard.shows(row, /^odin\n/);
  await api.heartbeat(id, { current_epic: 'login' });
  await dashboard.shows(row, /^login\n/);
  await api.emit(id, 'prompt_submitted', { prompt: 'Fix the Login page' });
  await dashboard.shows(row, /^Fix the Login page\n/);

  const work = row.locator('.work');
  const call = { tool: 'Bash', command: 'npm test' };
  await api.emit(id, 'tool_started', call);
  await dashboard.shows(work, /^npm test$/);
  await api.emit(id, 'input_requested', call);
  await dashboard.shows(work, /^asks:\snpm test$/);
  await api.emit(id, 'tool_finished', { ...call, ok: false, denied: true });
  await dashboard.shows(work, /^denied:\snpm test$/);
  assert.equal(await row.locator('.mark-failure').count(), 0);
  await api.emit(id, 'input_requested', { tool: 'AskUserQuestion', question: 'Which browser?' });
  await dashboard.shows(work, /^asks:\sWhich browser\?$/);
  await api.emit(id, 'turn_ended', { outcome: 'completed', reply: 'The page works again.' });
  await dashboard.shows(work, /^said:\sThe page works again\./);

  assert.equal(await row.locator('.context').innerText(), '');
  await api.heartbeat(id, { context_percent: 0 });
  await dashboard.shows(row.locator('.context'), /^0%$/);

  await dashboard.lists([id, other]);
  await dashboard.page.fill('#search', 'PAGE fix');
  await dashboard.lists([id]);
  await row.click();
  await dashboard.shows('#panel', /^Fix the Login page\n.*Last reply\s+The page works again/s);
});

browserTest('its order, its states and its counts are those of ls', async (t) => {
  const { box, daemon, api } = await withDaemon(t, ['--stale-after', '1h']);
  await enrol(api, 'aa');
  await enrol(api, 'bb', { state: 'idle' });
  await setToWork(api, 'cc', 'Tune the index');
  const second = await enrol(api, 'dd');
  const first = await enrol(api, 'ee', { state: 'waiting' });
  await apart(() => api.emit(second, 'input_requested'));
  const killed = await startAgent(box);
  await killed.hook('UserPromptSubmit', { prompt: 'Port the parser' });
  await api.emit(killed.id, 'input_requested');
  await crash(api, killed);

  const parent = await startAgent(box);
  await parent.hook('UserPromptSubmit', { prompt: 'Review the change' });
  for (const agent_id of ['asks', 'ends']) {
    await parent.hook('SubagentStart', { agent_id, agent_type: 'Explore' });
  }
  await parent.hook('SubagentStop', { agent_id: 'ends', agent_type: 'Explore' });
  const { instances } = await api.list();
  const child = instances.find(({ agent_id }) => agent_id === 'asks').instance_id;
  await api.emit(child, 'input_requested');

  const table = await cliText(box, ['ls']);
  const rows = [...table.matchAll(/^(\S+-[0-9a-f]{6}) +(\w+)/gm)];
  const ids = rows.map(([, id]) => id);
  assert.deepEqual(ids.slice(0, 5), [first, second, parent.id, child, killed.id]);
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  await dashboard.lists(ids);
  const states = rows.map(([, , state]) => state);
  assert.deepEqual(await page.locator('.agent .phase').allTextContents(), states);
  const counts = await page.locator('#phases button:not(.none)').allTextContents();
  assert.equal(`${counts.join(', ')}\n`, await cliText(box, ['ls', '--count']));
  assert.equal(await page.title(), '3 need you · rollcall');
  assert.deepEqual(await page.locator('.sub .id').allTextContents(), [child]);
});

browserTest('one that is alive keeps its state, however long it is silent', async (t) => {
  const { box, daemon, api } = await withDaemon(t, ['--stale-after', '1s']);
  const alive = await startAgent(box);
  await api.emit(alive.id, 'input_requested');
  const silent = await enrol(api, 'odin', { state: 'waiting' });
  await eventually(async () => assert.equal((await api.instance(silent)).status, 'stale'));
  const dashboard = await openDashboard(box, daemon);
  await dashboard.shows('.agent .phase', /^waiting\nstale$/);
  await dashboard.row(alive.id).locator('.band.waiting').waitFor({ state: 'attached' });
  assert.equal(await dashboard.row(alive.id).locator('.band.stale').count(), 0);
});

browserTest('twelve agents, six in one repository, are told apart at either width', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const titles = [
    'Round tax per line, not per invoice',
    'Stream the CSV export',
    'Retry failed card payments',
    'Move invoices to Postgres 17',
    'Find why the refund test is flaky',
    'Add credit notes to the API',
    'Add a dark theme',
    'Shorten checkout to one page',
    'Rank exact matches first',
    'Reindex without downtime',
    'Rotate the staging certificates',
    'Rewrite the quick start',
  ];
  const fields = { harness: { name: 'claude' }, git: { branch: 'main' } };
  for (const [index, title] of titles.entries()) {
    const id = await setToWork(api, index < 6 ? 'billing' : `other-${index}`, title, fields);
    await api.emit(id, 'tool_started', { tool: 'Bash', command: 'npm test' });
  }
  const dashboard = await openDashboard(box, daemon);
  for (const width of WIDTHS) {
    await dashboard.page.setViewportSize({ width, height: 1300 });
    for (const title of titles) {
      assert.ok(await isWhole(dashboard.row(title).locator('.title')), `${title} at ${width}`);
      assert.ok(await isWhole(dashboard.row(title).locator('.doing .text')));
    }
  }
});

browserTest("a long branch or project cuts off neither the host nor the id's hash", async (t) => {
  const { hosts } = await startFleet(t, ['laptop', 'build-7']);
  const fields = { harness: { name: 'claude' }, git: { branch: 'feature/csv-streaming' } };
  const id = await setToWork(hosts[1].api, 'customer-billing-service', 'Stream it', fields);
  const dashboard = await openDashboard(hosts[0].box, hosts[0].daemon);
  const row = dashboard.row(id);
  async function assertKept() {
    for (const part of ['.hash', '.host']) assert.ok(await isWhole(row.locator(part)), part);
  }
  for (const width of [390, 800, 1280]) {
    await dashboard.page.setViewportSize({ width, height: 720 });
    await assertKept();
  }
  await row.click();
  await dashboard.shows('#facts', /feature\/csv-streaming/);
  await assertKept();
});

browserTest('right-to-left text runs its own way, and U+202E reverses nothing', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const git = { branch: 'fix\u202eabc', commit: '0123456789' };
  const id = await setToWork(api, 'odin', 'תקן את login עכשיו!', { git, tags: ['אחת', 'שתיים'] });
  await api.emit(id, 'input_requested', { tool: 'Bash', command: 'echo \u2069\u202exyz' });
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  await dashboard.row(id).click();
  await dashboard.shows('#events', /עכשיו/);
  const sentence = ['!', 'עכשיו', 'login', 'תקן'];
  for (const place of ['.title', '#panel-title', '#events']) {
    await assertLeftToRight(page.locator(place), sentence);
  }
  await assertLeftToRight(page.locator('.doing'), ['asks', 'echo', 'x', 'y', 'z']);
  await assertLeftToRight(page.locator('dd', { hasText: 'abc' }), ['fix', 'a', 'b', '01', '89']);
  await dashboard.shows('#facts', /fix\\u202eabc/);
  await page.getByRole('button', { name: 'Brief' }).click();
  await assertLeftToRight(page.locator('#brief blockquote:visible').first(), sentence);
});
