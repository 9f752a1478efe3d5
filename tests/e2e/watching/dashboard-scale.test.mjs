// What the dashboard holds and asks for stays bounded, however much the daemon has.
import assert from 'node:assert/strict';
import { Agent } from 'node:http';
import { Api } from '../support/api.mjs';
import { browserTest, enrol, openDashboard } from '../support/browser.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range, writeNotes } from '../support/history.mjs';

function keptAlive(box, { socketPath }) {
  const agent = new Agent({ keepAlive: true });
  box.defer(() => agent.destroy());
  return new Api({ socketPath, agent });
}

const laneRequests = ({ requests }) =>
  requests.filter(({ url }) => url.pathname.endsWith('/timeline'));

browserTest('10,000 instances make a screenful of rows and of requests', async (t) => {
  const { box, daemon } = await withDaemon(t, ['--stale-after', '1h']);
  const api = keptAlive(box, daemon);
  const register = async (number) => {
    for (let i = 0; i < 100; i++) await api.register({ project: `project-${number}` });
  };
  await Promise.all(range(1, 100).map(register));
  const last = await enrol(api, 'zeus');
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  async function assertScreenful() {
    const rows = await page.locator('.agent').count();
    assert.ok(rows >= 10 && rows <= 30, `${rows} rows`);
  }
  await dashboard.shows('#tally', /^10,001 agents$/);
  await assertScreenful();

  await page.keyboard.press('End');
  await dashboard.shows('.cursor', /^zeus\s/);
  assert.equal(await dashboard.row(last).getAttribute('aria-posinset'), '10001');
  await dashboard.row(last).locator('.band.active').waitFor({ state: 'attached' });
  await assertScreenful();
  assert.ok(laneRequests(dashboard).length <= 60);

  await api.emit(last, 'input_requested');
  await page.keyboard.press('Home');
  await dashboard.shows('#rows', /^zeus\s.*waiting/s);
  await page.fill('#search', last);
  await dashboard.lists([last]);
});

browserTest('a lane reads only the newest part of a long history', async (t) => {
  const { box, daemon } = await withDaemon(t);
  const api = keptAlive(box, daemon);
  const id = await enrol(api, 'odin');
  await writeNotes(api, id, { writers: 50, each: 100 });
  const dashboard = await openDashboard(box, daemon);
  await eventually(() => assert.equal(laneRequests(dashboard).length, 1));

  await api.emit(id, 'prompt_submitted', { prompt: 'One more' });
  await dashboard.shows(dashboard.row(id), /One more/);
  await dashboard.row(id).locator('.band.working').waitFor({ state: 'attached' });
  assert.equal(laneRequests(dashboard).length, 2);
  assert.equal(await dashboard.row(id).locator('.band.unread').count(), 1);
});
