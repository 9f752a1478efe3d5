// The dashboard's queue, limits and costs, and what it says when it cannot be trusted.
import assert from 'node:assert/strict';
import { USAGE_LIMIT, crash, inSeconds, startAgent, statusLine, takeTurn } from '../support/agents.mjs';
import { browserTest, enrol, openDashboard, setToWork } from '../support/browser.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash } from '../support/hook-calls.mjs';
import { ClaudeTranscript } from '../support/transcripts.mjs';

const PHONE = { viewport: { width: 390, height: 800 } };

browserTest('those that need you come first, as in ls, with why, the cost and the limits', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box).prompt('One').reply('Ready', { usage: { input_tokens: 199_950 } });
  const done = await startAgent(box, { session: transcript.session, file: transcript.file });
  const [failed, asks, lost] = [await startAgent(box), await startAgent(box), await startAgent(box)];
  await takeTurn(done, 'One', 'Stop', { last_assistant_message: 'It works.\nAll pass. Shall I open a pull request?' });
  await takeTurn(failed, 'Two', 'StopFailure', USAGE_LIMIT);
  await takeTurn(asks, 'Three', 'PermissionRequest', bash('make deploy'));
  await takeTurn(lost, 'Four', 'PreToolUse', bash('npm run migrate'));
  await crash(api, lost);
  await statusLine(box, done, { five_hour: { used_percentage: 92.5, resets_at: inSeconds(3600) } });

  const dashboard = await openDashboard(box, daemon);
  await dashboard.lists([asks, failed, done, lost].map(({ id }) => id));
  await dashboard.shows(dashboard.row(failed.id), /You've hit your limit.*failed/s);
  await dashboard.shows(dashboard.row(done.id), /said:\sShall I open a pull request\?.*done.*\$0\.80/s);
  await dashboard.shows(dashboard.row(lost.id), /was at:\snpm run migrate.*lost/s);
  await dashboard.shows('#limits', /claude\s+92%\s+of 5 hours, resets \d\d:\d\d/);
  assert.equal(await dashboard.page.title(), '3 need you · rollcall');
  await dashboard.page.click('#phases [data-phase="done"]');
  await dashboard.lists([done.id]);
  await api.post(`/v1/instances/${done.id}/seen`);
  await dashboard.lists([]);
});

browserTest('erased words leave the list, the panel and the search', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await setToWork(api, 'odin', 'Write to Ada Lovelace about the invoice');
  const pages = [{ agent: id }, { agent: id, tab: 'conversation' }, { page: 'search', words: 'invoice' }];
  const dashboards = [];
  for (const query of pages) dashboards.push(await openDashboard(box, daemon, { query }));
  for (const dashboard of dashboards) await dashboard.shows('#events, #passages, #hits', /Lovelace/);
  await cliText(box, ['erase', '--contains', 'Lovelace', '--yes']);
  for (const dashboard of dashboards) {
    await dashboard.shows('#events, #passages, #search-status', /\[ERASED\]|No conversation has these words/);
    assert.doesNotMatch(await dashboard.page.content(), /Lovelace/);
  }
});

browserTest('with the daemon stopped it advises what works, and knows no other moment', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await setToWork(api, 'odin', 'Fix the login page');
  const dashboard = await openDashboard(box, daemon);
  await dashboard.lists([id]);
  await cliText(box, ['stop']);
  await dashboard.shows('#banner', /rollcall start/);
  await dashboard.page.fill('#slider', '100');
  await dashboard.shows('#notice', /That moment is not known/);
  await dashboard.lists([]);
  await cliText(box, ['start', '--listen', new URL(daemon.endpoint).host]);
  await dashboard.shows('#notice', /Nobody was here/);
});

browserTest('a wrong token that is pasted is said to be refused', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const dashboard = await openDashboard(box, daemon, { token: null });
  await dashboard.shows('#notice', /needs a token/);
  assert.doesNotMatch(await dashboard.page.innerText('#notice'), /refused that token/);
  await dashboard.page.fill('#token', 'wrong');
  await dashboard.page.press('#token', 'Enter');
  await dashboard.shows('#notice', /The daemon refused that token/);
});

browserTest('the untitled read as in ls, a project in Arabic by its name, and the filter finds work', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const parent = await startAgent(box);
  await takeTurn(parent, 'Look around', 'PreToolUse', { ...bash('cargo bench'), agent_id: 'a', agent_type: 'Explore' });
  const nightly = await enrol(api, 'thor', undefined, { tags: ['nightly'] });
  const arabic = await setToWork(api, 'مشروع', 'Translate the menu');
  const dashboard = await openDashboard(box, daemon);
  await dashboard.shows('.sub .title', /^Explore$/);
  await dashboard.shows(dashboard.row(nightly).locator('.title'), /^nightly$/);
  await dashboard.shows(dashboard.row(arabic), /مشروع/);
  await dashboard.page.fill('#search', 'cargo');
  await dashboard.shows('.agent .title', /^Explore$/);
});

browserTest('a date that is typed straight through is that date', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const dashboard = await openDashboard(box, daemon);
  await dashboard.shows('#live', /Live/);
  await dashboard.page.focus('#moment');
  // The day and the month are alike, since their order goes by the system's language.
  await dashboard.page.keyboard.type('030320261030A');
  await dashboard.isAt({ as_of: '2026-03-03T10:30:00.000Z' });
});

browserTest("on a phone a long title takes two lines, and the panel's age counts on", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const agent = await startAgent(box);
  await agent.hook('UserPromptSubmit', { prompt: 'Move the billing tables to Postgres, '.repeat(6) });
  await crash(api, agent);
  const dashboard = await openDashboard(box, daemon, { ...PHONE, query: { agent: agent.id } });
  await dashboard.shows('#warnings', /last heard from \d+s ago/);
  const lines = await dashboard.page.$eval('#panel-title', (title) => title.clientHeight / parseFloat(getComputedStyle(title).lineHeight));
  assert.equal(Math.round(lines), 2);
  const first = await dashboard.page.innerText('#warnings');
  await eventually(async () => assert.notEqual(await dashboard.page.innerText('#warnings'), first));
});
