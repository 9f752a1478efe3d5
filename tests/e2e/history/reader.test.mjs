// The dashboard's reader, in a long conversation.
import assert from 'node:assert/strict';
import { startAgent } from '../support/agents.mjs';
import { browserTest, openDashboard, setToWork } from '../support/browser.mjs';
import { launchDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { TWO_LINES, importLongConversation } from '../support/long-conversation.mjs';
import { ClaudeTranscript, runImport } from '../support/transcripts.mjs';

const PHONE = { width: 390, height: 740 };

browserTest('Markdown is drawn, and fits a phone', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const agent = await importLongConversation(box);
  const dashboard = await openDashboard(box, daemon, { viewport: PHONE, query: { agent, tab: 'conversation' } });
  const { page } = dashboard;
  await dashboard.shows('#passages', /full scan.*Which database\?.*Answer.*Postgres.*Findings/s);
  const first = page.locator('.reply').first();
  await dashboard.shows(first.locator('td.right'), /^12\n40,210$/);
  await dashboard.shows(first.locator('ol ul ol li'), /^first in staging$/);
  await dashboard.shows(first.locator('i'), /^second$/);
  await dashboard.shows(first.locator('pre'), /^CREATE INDEX orders_by_day\n\s+ON/);
  assert.equal(await page.locator('.reply ul', { hasText: 'שלום' }).evaluate((list) => getComputedStyle(list).direction), 'rtl');
  await page.click('.fold > summary');
  await dashboard.shows('.fold[open] .said', new RegExp(TWO_LINES));
  assert.ok(await page.$eval('#panel', (panel) => panel.scrollWidth <= panel.clientWidth));
});

browserTest('a search opens at its match, and the place outlasts a reload, a restart, news and Tab', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const agent = await importLongConversation(box);
  const dashboard = await openDashboard(box, daemon, { query: { page: 'search', words: 'billing kumquat table' } });
  const { page } = dashboard;
  await page.click('.hit .link');
  await dashboard.shows('.found', /kumquat table is the cause/);
  await page.keyboard.press('m');
  await dashboard.shows('.found', /Findings/);
  await page.keyboard.press('m');
  await dashboard.shows('.found mark', /^Kumquat$/);

  const at = await page.locator('.found').getAttribute('data-place');
  await page.waitForURL((url) => url.searchParams.get('at') === at);

  const anchor = page.locator('.prompt', { hasText: 'Step 111' });
  await anchor.evaluate((one) => one.scrollIntoView({ block: 'center' }));
  const { y } = await anchor.boundingBox();
  const isKept = () => eventually(async () => assert.ok(Math.abs((await anchor.boundingBox()).y - y) < 3));
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.reload();
  await isKept();
  for (const _ of range(1, 7)) await page.keyboard.press('Tab');
  assert.ok(await page.evaluate(() => Boolean(document.activeElement.closest('#passages'))));
  await isKept();

  await api.post('/v1/resume', { instance_id_hint: agent });
  await daemon.stop();
  await launchDaemon(box, ['--home', box.home, '--listen', new URL(daemon.endpoint).host]);
  await api.emit(agent, 'turn_ended', { reply: 'One more thing.' });
  await dashboard.shows('#passages', /One more thing/);
  await isKept();
});

browserTest('an open sub-agent goes on', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const { id, hook } = await startAgent(box);
  const child = { agent_id: 'a1', agent_type: 'Explore' };
  await hook('UserPromptSubmit', { prompt: 'Look around' });
  await hook('SubagentStart', child);
  const dashboard = await openDashboard(box, daemon, { query: { agent: id, tab: 'conversation' } });
  await dashboard.page.click('.child > summary');
  await hook('PreToolUse', { ...child, tool_name: 'Bash', tool_input: { command: 'grep walrus' }, tool_use_id: 'one' });
  await dashboard.shows('.child .passages', /grep walrus/);
  await hook('SubagentStop', child);
  await dashboard.shows('.child .passages', /finished/);
});

browserTest('search is asked again on coming back', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  await setToWork(api, 'odin', 'Other work');
  const dashboard = await openDashboard(box, daemon, { query: { page: 'search', words: 'walrus' } });
  await dashboard.shows('#search-status', /No conversation/);
  await dashboard.page.getByRole('button', { name: 'Usage' }).click();
  new ClaudeTranscript(box).turn('Feed the walrus');
  await runImport(box);
  await dashboard.page.goBack();
  await dashboard.shows('.hit', /Feed the walrus/);
});

browserTest('the project with most tokens is in view without a price, and the rest open', async (t) => {
  const { box, daemon } = await withDaemon(t);
  for (const n of range(1, 15)) new ClaudeTranscript(box, { cwd: box.folder(`small-${n}`) }).turn('Go');
  new ClaudeTranscript(box, { cwd: box.folder('vast'), model: 'home-made' }).prompt('Go').reply('Gone.', { usage: { input_tokens: 9e6 } });
  await runImport(box);
  const dashboard = await openDashboard(box, daemon, { query: { page: 'usage' } });
  await dashboard.shows('#by-project tr:nth-child(2)', /vast.*unknown/s);
  await dashboard.shows('#scope', /^Last 30 days: .*\d.* to .*\d/);
  await dashboard.page.locator('#by-project').getByRole('button', { name: '4 more' }).click();
  await eventually(async () => assert.equal(await dashboard.page.locator('#by-project tr').count(), 17));
});
