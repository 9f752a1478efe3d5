// The dashboard when an agent, a host or the daemon has stopped, and its steps in the history.
import assert from 'node:assert/strict';
import { crash, startAgent } from '../support/agents.mjs';
import { browserTest, enrol, openDashboard, setToWork } from '../support/browser.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { SOON_STALE, startFleet } from '../support/fleet.mjs';

/** It takes under 5 s. The rest is for a busy machine. */
const NOTICED_MS = 10_000;

async function withOneAtWork(t) {
  const { box, daemon, api } = await withDaemon(t);
  const id = await setToWork(api, 'odin', 'Fix the login page');
  await api.emit(id, 'tool_finished', { tool: 'Bash', command: 'npm test', ok: true });
  const dashboard = await openDashboard(box, daemon);
  await dashboard.shows(dashboard.row(id), /ran:\snpm test/);
  return { daemon, dashboard, row: dashboard.row(id) };
}

async function assertGreyedSoon(dashboard, row) {
  const start = performance.now();
  await dashboard.shows('#banner', /daemon is away.*rollcall start/);
  assert.ok(performance.now() - start < NOTICED_MS);
  await dashboard.shows('#live', /Offline/);
  await dashboard.shows(row, /Fix the login page.*ran:\snpm test.*working/s);
  assert.equal(await row.locator('.band.working').count(), 1);
  const filter = await dashboard.page.$eval('#roll', (roll) => getComputedStyle(roll).filter);
  assert.equal(filter, 'grayscale(1)');
}

browserTest('a stopped daemon leaves the last view, greyed', async (t) => {
  const { daemon, dashboard, row } = await withOneAtWork(t);
  await daemon.stop();
  await assertGreyedSoon(dashboard, row);
});

browserTest('so does a frozen one, within seconds, until it thaws', async (t) => {
  const { daemon, dashboard, row } = await withOneAtWork(t);
  daemon.child.process.kill('SIGSTOP');
  try {
    await assertGreyedSoon(dashboard, row);
  } finally {
    daemon.child.process.kill('SIGCONT');
  }
  await dashboard.shows('#live', /Live/);
  assert.equal(await dashboard.page.isVisible('#banner'), false);
});

browserTest("with the daemon stopped, one agent's panel has nothing of another's", async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const harness = (session_id) => ({ harness: { name: 'claude', session_id, cwd: box.cwd } });
  const a = await setToWork(api, 'odin', 'First task', harness('aaa'));
  const b = await setToWork(api, 'thor', 'Second task', harness('bbb'));
  const dashboard = await openDashboard(box, daemon);
  await dashboard.row(a).click();
  await dashboard.shows('#command', /claude/);
  await daemon.stop();
  await dashboard.shows('#banner', /away/);
  await dashboard.shows('#events', /First task/);

  await dashboard.row(b).click();
  await dashboard.shows('#panel', new RegExp(`^Second task.*did not answer.*${b}`, 's'));
  assert.doesNotMatch(await dashboard.page.textContent('#panel'), /First task|aaa|odin-/);
  assert.equal(await dashboard.page.isVisible('#resume'), false);
});

browserTest("a lost host's agent has the takeover command, and keeps its history", async (t) => {
  const { hosts } = await startFleet(t, ['laptop', 'build-7'], { flags: SOON_STALE });
  const [here, there] = hosts;
  const { id, hook } = await startAgent(there.box);
  await hook('UserPromptSubmit', { prompt: 'Mend the bridge' });
  await here.untilLevelWith(there);
  const dashboard = await openDashboard(here.box, here.daemon);
  await dashboard.row(id).click();
  await dashboard.shows('#warnings', /Run it on build-7/);

  await there.daemon.kill();
  await dashboard.shows('#command', new RegExp(`^rollcall resume ${id} --exec$`));
  await dashboard.shows('#warnings', /^build-7 is silent\. Run this here[^\n]*$/);

  await cliText(here.box, ['resume', id, '--harness', 'codex']);
  const successor = await startAgent(here.box, { env: { ROLLCALL_RESUME: id } });
  await successor.hook('UserPromptSubmit', { prompt: 'Now paint it' });
  await dashboard.shows('#facts', /Host\s+laptop/);
  await dashboard.page.getByRole('button', { name: 'Events' }).click();
  await dashboard.shows('#events', /Now paint it.*resumed.*Mend the bridge.*registered/s);
  await dashboard.row(id).locator('.band.stale').waitFor({ state: 'attached' });
  await dashboard.page.keyboard.press('c');
  await dashboard.shows('#passages', /Mend the bridge.*resumed.*Now paint it/s);
});

browserTest('a dead agent opens on its brief, and a living one on its events', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const dead = await startAgent(box);
  await dead.hook('UserPromptSubmit', { prompt: 'Port the parser' });
  await crash(api, dead);
  const living = await setToWork(api, 'thor', 'Mend the bridge');
  const dashboard = await openDashboard(box, daemon);
  await dashboard.row(dead.id).click();
  await dashboard.shows('#brief', /Port the parser/);
  await dashboard.page.getByRole('button', { name: 'Events' }).click();
  await dashboard.shows('#events', /Port the parser/);
  await dashboard.row(living).click();
  await dashboard.shows('#events', /Mend the bridge/);
  await dashboard.row(dead.id).click();
  await dashboard.shows('#brief', /Port the parser/);
});

browserTest('a closed panel leaves no step for Back, and the filters stay', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const id = await enrol(api, 'odin');
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  const session = await page.context().newCDPSession(page);
  const steps = async () => (await session.send('Page.getNavigationHistory')).currentIndex;
  const before = await steps();
  for (const opener of [dashboard.row(id), page.locator('#open-health'), dashboard.row(id)]) {
    await opener.click();
    await page.fill('#search', 'odin');
    await page.getByRole('button', { name: 'Close', exact: true }).click();
    await dashboard.isAt({ q: 'odin' });
    await eventually(async () => assert.equal(await steps(), before));
  }
  await page.goForward();
  await dashboard.shows('#facts', /odin/);
});
