// The dashboard as an operator uses it.
import assert from 'node:assert/strict';
import { browserTest, enrol, openDashboard } from '../support/browser.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { writeNotes } from '../support/history.mjs';

async function withFleet(t, options) {
  const { box, daemon, api } = await withDaemon(t);
  const odin = await enrol(api, 'odin', { state: 'working', current_epic: 'login' });
  const thor = await enrol(api, 'Thor', { state: 'idle' }, { tags: ['nightly'] });
  const zeus = await enrol(api, 'zeus', { state: 'waiting' });
  const dashboard = await openDashboard(box, daemon, options);
  const everyone = [zeus, odin, thor];
  await dashboard.lists(everyone);
  return { api, dashboard, page: dashboard.page, odin, thor, zeus, everyone };
}

browserTest('an empty roll says how to fill it, and then follows an agent live', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const dashboard = await openDashboard(box, daemon);
  await dashboard.shows('#notice', /Nobody is on the roll yet.*rollcall setup/s);

  const id = await enrol(api, 'odin', { context_percent: 85, current_epic: 'login' });
  const row = dashboard.row(id);
  await dashboard.shows(row, /login.*active.*85%/s);
  assert.equal(await row.locator('.meter.high').getAttribute('style'), '--full: 85%;');
  await api.emit(id, 'prompt_submitted', { prompt: 'Fix it' });
  await api.emit(id, 'tool_finished', { tool: 'Bash', command: 'npm test', ok: false });
  await dashboard.shows(row, /failed:\s+npm test.*working/s);
  await api.emit(id, 'input_requested', { tool: 'Bash', command: 'git push' });
  await dashboard.shows(row, /asks:\s+git push.*waiting\s+\d+s/s);
  assert.equal(await dashboard.page.title(), '1 needs you · rollcall');

  await api.close(id, { reason: 'done' });
  await dashboard.lists([id]);
  await dashboard.shows(row, /done.*closed/s);
  const drawn = await row.locator('path').evaluateAll((all) => all.map((p) => p.classList.value));
  const bands = ['band active', 'band working', 'band waiting'];
  assert.deepEqual(drawn, [...bands, 'mark-prompt', 'mark-checkpoint', 'mark-failure']);
});

browserTest('the slider and the date field show the fleet as it was', async (t) => {
  const { api, dashboard, page, odin, thor, zeus, everyone } = await withFleet(t);
  const { time } = (await api.events()).at(-1);
  await api.close(zeus);
  const now = [odin, thor, zeus];
  await dashboard.lists(now);

  const { width } = await page.locator('#slider').boundingBox();
  await page.click('#slider', { position: { x: width / 2, y: 12 } });
  await dashboard.shows('#notice', /Nobody was here/);
  const asOf = await eventually(() => /as_of=(.+)/.exec(decodeURIComponent(page.url()))[1]);
  const minutesBack = (Date.parse(time) - Date.parse(asOf)) / 60_000;
  assert.ok(minutesBack > 25 && minutesBack < 35, `half of an hour's timeline is ${minutesBack}`);
  await page.keyboard.press('End');
  await dashboard.lists(now);
  await dashboard.isAt({});

  await page.fill('#moment', '2020-03-02T09:14');
  await dashboard.isAt({ as_of: '2020-03-02T09:14:00.000Z' });
  await dashboard.shows('#axis span', /09:00\s+09:30/);

  await page.goto(new URL(`/?as_of=${time}&agent=${zeus}`, page.url()).href);
  await dashboard.lists(everyone);
  await dashboard.shows('#facts', /waiting/);
  assert.doesNotMatch(await page.innerText('#events'), /closed/);
  await page.getByRole('button', { name: 'Back to live' }).click();
  await dashboard.lists(now);
  await dashboard.shows('#events', /closed/);
});

browserTest('filters are kept in the address', async (t) => {
  const { dashboard, page, odin, thor, everyone } = await withFleet(t);
  await page.fill('#search', 'LOGIN');
  await dashboard.lists([odin]);
  await page.fill('#search', 'night');
  await page.selectOption('#project', 'Thor');
  await page.selectOption('#span', '6h');
  await page.getByRole('button', { name: '1 idle' }).click();
  await dashboard.isAt({ q: 'night', project: 'Thor', state: 'idle', span: '6h' });

  await page.reload();
  await dashboard.lists([thor]);
  const values = ['#search', '#project', '#span'].map((field) => page.inputValue(field));
  assert.deepEqual(await Promise.all(values), ['night', 'Thor', '6h']);
  await page.getByRole('button', { name: '0 working' }).click();
  await page.getByRole('button', { name: 'Clear the filters' }).click();
  await dashboard.lists(everyone);
  await dashboard.isAt({ span: '6h' });

  await page.goto(new URL('/?host=nowhere&span=x&as_of=x&agent=nobody', page.url()).href);
  await dashboard.shows('#notice', /refused.*No such host/s);
  await dashboard.shows('#detail-problem', /not found/);
  await page.getByRole('button', { name: 'Reset the view' }).click();
  await dashboard.lists(everyone);
});

browserTest("an agent's events, brief and resume command", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const harness = { name: 'claude', session_id: 'abc', cwd: box.folder("it's  here") };
  const id = await enrol(api, 'odin', undefined, { harness });
  await api.emit(id, 'prompt_submitted', { prompt: 'Fix the login page' });
  await writeNotes(api, id, { writers: 10, each: 12 });
  const permissions = ['clipboard-read', 'clipboard-write'];
  const dashboard = await openDashboard(box, daemon, { permissions });
  const { page } = dashboard;
  await dashboard.row(id).click();

  await page.getByRole('button', { name: 'Copy' }).click();
  const { resume_command } = (await api.get(`/v1/instances/${id}/brief`)).body;
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await eventually(async () => assert.equal(await copied(), resume_command));

  assert.equal(await page.locator('#events summary').count(), 100);
  await page.getByRole('button', { name: 'Show older events' }).click();
  await page.locator('summary', { hasText: 'Fix the login page' }).click();
  await api.post(`/v1/instances/${id}/checkpoints`, { summary: 'Half way' });
  await dashboard.shows('#events', /checkpoint\s+Half way.*"type": "prompt_submitted"/s);

  await page.getByRole('button', { name: 'Brief' }).click();
  await dashboard.shows('#brief', /The task as asked\s+Fix the login page.*Half way/s);
  await page.goBack();
  await page.locator('#panel').waitFor({ state: 'hidden' });
});

browserTest('the keyboard alone will do', async (t) => {
  const { dashboard, page, odin, thor } = await withFleet(t);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('j', 'ArrowDown', 'j', 'j', 'k', 'Enter');
  await dashboard.isAt({ agent: odin });
  await dashboard.focuses('panel');
  await press('Escape');
  await dashboard.focuses('roll');

  await press('/');
  await page.keyboard.type('nightly');
  await dashboard.lists([thor]);
  await press('Enter', 'Enter');
  await dashboard.isAt({ q: 'nightly', agent: thor });
  await dashboard.focuses('panel');
  await press('Tab', 'Enter');
  await dashboard.focuses('roll');

  await press('Shift+Tab', 'Home');
  await dashboard.shows('#live', /Back to live/);
  await press('l');
  await dashboard.isAt({ q: 'nightly' });
});

browserTest('it fits a phone, in the dark', async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: 'dark' };
  const { api, dashboard, page, zeus } = await withFleet(t, phone);
  await api.heartbeat(zeus, { current_epic: 'w'.repeat(256) });
  await dashboard.shows(dashboard.row(zeus), /www/);
  const overflowing = () =>
    page
      .locator('body :visible')
      .evaluateAll((all) =>
        all.filter((e) => e.getBoundingClientRect().right > 360).map((e) => e.outerHTML),
      );
  assert.deepEqual(await overflowing(), []);
  await dashboard.row(zeus).tap();
  await dashboard.shows('#facts', /www/);
  assert.deepEqual(await overflowing(), []);
  assert.equal((await page.locator('#panel').boundingBox()).width, 360);

  const red = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await red()) < 50);
  await page.emulateMedia({ colorScheme: 'light' });
  assert.ok((await red()) > 200);
});
