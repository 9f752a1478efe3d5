// The dashboard's token, its handling of users' text, and its link to the daemon.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { browserTest, enrol, openDashboard } from '../support/browser.mjs';
import { launchDaemon, startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { startNats } from '../support/nats.mjs';
import { Sandbox } from '../support/sandbox.mjs';

browserTest(
  "the token leaves the address and the tab's history, and travels in a header",
  async (t) => {
    const { box, daemon, api } = await withDaemon(t);
    const id = await enrol(api, 'odin');
    const dashboard = await openDashboard(box, daemon);
    const { page } = dashboard;
    await dashboard.row(id).click();
    await dashboard.isAt({ agent: id });
    await page.reload();
    await dashboard.shows('#facts', /odin/);

    const session = await page.context().newCDPSession(page);
    const { entries } = await session.send('Page.getNavigationHistory');
    const visited = entries.map(({ url }) => url);
    assert.deepEqual(visited.slice(1), [`${daemon.endpoint}/`, `${daemon.endpoint}/?agent=${id}`]);
    const sent = dashboard.requests.map(({ url }) => url.pathname + url.search);
    const lasting = await page.context().storageState();
    for (const place of [sent, lasting, await page.content(), daemon.child.stderr]) {
      assert.ok(!JSON.stringify(place).includes(daemon.readToken));
    }
  },
);

browserTest('without the right token it names the command, and then takes one', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await enrol(api, 'odin');
  for (const token of [null, 'wrong', '%E2%82%AC%0A']) {
    const dashboard = await openDashboard(box, daemon, { token });
    await dashboard.shows('#notice', /needs a token.*rollcall ui/s);
    await dashboard.lists([]);
    await dashboard.page.evaluate((right) => (location.hash = `token=${right}`), daemon.readToken);
    await dashboard.lists([id]);
    assert.equal(new URL(dashboard.page.url()).hash, '');
  }
});

browserTest("a pasted address keeps the token out of the browser's own history", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await enrol(api, 'odin');
  const profile = box.folder('profile');
  const dashboard = await openDashboard(box, daemon, { token: null, profile });
  const { page } = dashboard;
  await page.locator('#token').pressSequentially(`${daemon.endpoint}/#token=${daemon.readToken}`);
  await page.keyboard.press('Enter');
  await dashboard.row(id).click();
  await page.reload();
  await dashboard.lists([id]);

  await page.context().close();
  const visited = readFileSync(join(profile, 'Default/History'), 'latin1');
  assert.ok(visited.includes(`?agent=${id}`));
  assert.ok(!visited.includes(daemon.readToken));
});

browserTest('markup from users stays text, everywhere', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const markup = '<img src=x onerror=alert(1)><i>"\'&amp;';
  const harness = { name: markup, cwd: markup };
  const fields = { tags: [markup], harness, git: { branch: markup } };
  const id = await enrol(api, markup, { current_epic: markup }, fields);
  await api.emit(id, 'tool_finished', { tool: {}, command: 7, files: [null, { path: [] }] });
  await api.emit(id, 'prompt_submitted', { prompt: `${markup} [link](https://example.com)` });
  await api.emit(id, 'input_requested', { tool: 'Ask', question: markup });
  const dashboard = await openDashboard(box, daemon, { query: { project: markup } });
  const { page } = dashboard;
  await dashboard.lists([id]);
  await dashboard.row(id).click();
  await page.locator('summary', { hasText: 'prompt' }).click();
  await dashboard.shows('#events pre', /"prompt": "<img src=x/);
  const inRow = ['.title', '.doing', '.harness', '.branch:not(:empty)'];
  for (const place of [...inRow, '#project', '#panel-title', '#facts', '#events', '#brief']) {
    await eventually(async () =>
      assert.ok((await page.textContent(place)).includes(markup), place),
    );
  }
  assert.equal(await page.locator('.panes :is(img, i, a)').count(), 0);

  // Should a later change hand a string to the parser, the browser refuses, and the tests notice.
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = '<i>')),
    /TrustedHTML/,
  );
  await eventually(() => assert.deepEqual(dashboard.faults, ['require-trusted-types-for']));
  dashboard.faults.pop();
});

browserTest('it says when the daemon is away, and goes on when it is back', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const first = await enrol(api, 'odin');
  const dashboard = await openDashboard(box, daemon);
  await dashboard.lists([first]);
  await daemon.kill();
  await dashboard.shows('#banner', /daemon is away/);
  await dashboard.shows('#live', /Offline/);
  await dashboard.shows('#open-health', /health unknown/);
  await dashboard.lists([first]);

  await launchDaemon(box, ['--home', box.home, '--listen', new URL(daemon.endpoint).host]);
  const second = await enrol(api, 'thor');
  await dashboard.lists([first, second]);
  await dashboard.shows('#live', /Live/);
  assert.equal(await dashboard.page.isVisible('#banner'), false);
});

browserTest("health is the daemon's, and a state from the future is unknown", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const dashboard = await openDashboard(box, daemon, { query: { panel: 'health' } });
  const { page } = dashboard;
  await dashboard.shows('#open-health', /^(healthy|degraded)$/);
  const { body: health } = await api.get('/v1/health');
  await dashboard.shows('#open-health', new RegExp(`^${health.state}$`));
  const names = health.components.map(({ key }) => key.replaceAll('_', ' '));
  assert.deepEqual(await page.locator('.entry b').allTextContents(), ['overall', ...names]);

  // No daemon of today can say this.
  const components = [{ ...health.components[0], state: 'splendid' }];
  const json = { ...health, state: 'splendid', components };
  await page.route('**/v1/health*', (route) => route.fulfill({ json }));
  await dashboard.shows('#open-health', /^health unknown$/);
  await dashboard.shows('.verdict', /^unknown\nunknown$/);
});

browserTest("another host's agents are listed, followed live and opened", async (t) => {
  const [box, otherBox] = [new Sandbox(t), new Sandbox(t)];
  const { url } = await startNats(otherBox);
  const daemon = await startDaemon(box, ['--nats', url, '--host-name', 'here']);
  const other = await startDaemon(otherBox, ['--nats', url, '--host-name', 'there']);
  const near = await enrol(daemon.api, 'odin');
  const far = await enrol(other.api, 'thor');
  const dashboard = await openDashboard(box, daemon);
  await dashboard.lists([near, far]);
  await other.api.emit(far, 'prompt_submitted', { prompt: 'Mend the bridge' });
  await dashboard.shows(dashboard.row(far), /Mend the bridge.*there.*working/s);

  await dashboard.page.selectOption('#host', 'there');
  await dashboard.lists([far]);
  await dashboard.row(far).click();
  await dashboard.isAt({ host: 'there', agent: far, agent_host: 'there' });
  await dashboard.shows('#events', /Mend the bridge/);
  await dashboard.page.getByRole('button', { name: '2 hosts' }).click();
  await dashboard.shows('#system', /here\s+shipping.*there\s+following/s);
});
