// The dashboard's search, conversations and usage.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { browserTest, openDashboard, setToWork } from '../support/browser.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { addSamples, runImport, transcriptsOf } from '../support/transcripts.mjs';

const DAY = new Date(Date.now() - 3 * 86_400_000).toISOString().slice(0, 10);

/** Imports the samples as if written on `DAY`, since the chart ends today. */
async function withImported(t, ...harnesses) {
  const { box, daemon, api } = await withDaemon(t);
  addSamples(box, harnesses);
  for (const file of harnesses.flatMap((harness) => transcriptsOf(box, harness, /\.jsonl/))) {
    writeFileSync(file, readFileSync(file, 'utf8').replace(/\d{4}-\d\d-\d\d(?=T\d\d:)/g, DAY));
  }
  await runImport(box);
  return { box, daemon, api };
}

const isInView = (locator) =>
  eventually(async () => {
    const { y } = await locator.boundingBox();
    assert.ok(y > 0 && y < locator.page().viewportSize().height, `it is at ${y}`);
  });

browserTest('a search by keyboard leads into a sub-agent, and Back leads out', async (t) => {
  const { box, daemon, api } = await withImported(t, 'claude');
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  await dashboard.shows('#notice', /All quiet/);
  await page.keyboard.type('s?!');
  await dashboard.shows('#search-status .warning', /\w/);

  const words = 'callers list';
  const [hit] = (await api.get('/v1/search', { q: words })).body.results;
  await page.fill('#words', words);
  await page.keyboard.press('Enter');
  await dashboard.shows('.hit:focus-within', new RegExp(`Uploader retries.*${hit.resume}`, 's'));
  await dashboard.shows('.hit mark', /^List\ncallers/);
  await page.keyboard.press('Enter');
  const place = { agent: hit.instance_id, tab: 'conversation', at: String(hit.seq) };
  await dashboard.isAt({ page: 'search', words, ...place });

  await page.reload();
  await dashboard.shows('.child .found', /List the callers of upload\.py/);
  await dashboard.shows('#passages', /Add a retry limit.*tool call.*Nothing calls it.*Three\./s);
  await page.goBack();
  await dashboard.isAt({ page: 'search', words });
  await page.goBack();
  await dashboard.shows('#notice', /All quiet/);
});

browserTest('a conversation is in order, stays text, and grows under its reader', async (t) => {
  const { box, daemon, api } = await withDaemon(t);
  const markup = '<img src=x onerror=alert(1)> [a](https://example.com)';
  const id = await setToWork(api, 'odin', `Fix ${markup}`);
  const call = { tool: 'Bash', command: 'make zebra', call_id: 'one' };
  const code = '  ```c++\n  - **x**\n  ```';
  const reply = `**Done** ${markup}\n${code}\n${'and so on '.repeat(30)}.`;
  for (const turn of range(1, 12)) {
    if (turn === 9) await api.emit(id, 'tool_started', call);
    if (turn === 9) await api.emit(id, 'tool_finished', { ...call, ok: false });
    await api.emit(id, 'turn_ended', { reply });
    await api.emit(id, 'prompt_submitted', { prompt: `Step ${turn}`, occurred_at: 'never' });
  }
  await api.emit(id, 'prompt_submitted', { prompt: 'Long ago', occurred_at: `${DAY}T09:00:00Z` });
  const phone = {
    viewport: { width: 390, height: 740 },
    query: { page: 'search', words: 'zebra' },
  };
  const dashboard = await openDashboard(box, daemon, phone);
  const { page } = dashboard;
  await page.click('.hit .link');
  await dashboard.shows('.found', /failed\s+make zebra/);
  await isInView(page.locator('.found mark'));
  await dashboard.shows('#passages', /Long ago.*Fix <img.*\nDone <img.*(and so on ){30}\./s);
  await dashboard.shows('.fold > summary', /^1 tool call\s+1 failed/);
  await dashboard.shows('.reply pre', /- \*\*x\*\*/);
  assert.equal(await page.locator('.panes :is(img, a)').count(), 0);
  assert.ok(await page.$eval('#panel', (panel) => panel.scrollWidth <= panel.clientWidth));

  await page.selectOption('#outline', { label: '3. Step 1' });
  await dashboard.shows('.found', /Step 1$/);
  await page.focus('#panel');
  await page.keyboard.press('n');
  await dashboard.shows('.found', /Step 2$/);
  await page.getByRole('button', { name: 'End', exact: true }).click();
  await api.emit(id, 'turn_ended', { reply: `${'More.\n\n'.repeat(50)}The last word` });
  await isInView(page.getByText('The last word'));
  assert.equal(await page.locator('.fold[open]').count(), 1);
});

browserTest('usage waits for the index, and an unknown price is not zero', async (t) => {
  const { box, daemon, api } = await withImported(t, 'claude', 'codex');
  const dashboard = await openDashboard(box, daemon);
  const { page } = dashboard;
  // An index of this size is built too fast to be caught at it.
  const json = { error: 'Not yet', code: 'unavailable', indexed: 1200, total: 5000 };
  await page.route('**/v1/usage*', (route) => route.fulfill({ status: 503, json }));
  await page.getByRole('button', { name: 'Usage' }).click();
  await dashboard.shows('#usage-status', /1,200 of 5,000/);
  await page.unroute('**/v1/usage*');

  const { total } = (await api.get('/v1/usage', { by: 'day' })).body;
  const cost = `\\$${total.known_cost_usd.toFixed(2)} \\+ unknown`;
  await dashboard.shows('#totals', new RegExp(`list prices\\s+${cost}`));
  await dashboard.shows('#by-model', /scripted\s+\S+\s+unknown/);
  assert.equal(await page.locator('.bar').count(), 30);
  await page.locator('.bar:has(.unpriced)').click();
  await dashboard.isAt({ page: 'usage', day: DAY });
  await page.keyboard.press('ArrowLeft');
  await dashboard.shows('#readout', /nothing used/);
  await page.keyboard.press('ArrowRight');
  await dashboard.shows('#readout', new RegExp(`${cost}.*odin`, 's'));
  await page.getByRole('button', { name: 'Flag rename' }).first().click();
  await dashboard.shows('#passages', /Keep the old name too.*Tokens/s);
  await page.getByRole('button', { name: 'Read what came before' }).click();
  await dashboard.shows('#passages', /Rename the flag/);
});

browserTest('an import does not show as work of just now', async (t) => {
  const { box, daemon } = await withImported(t, 'claude');
  const dashboard = await openDashboard(box, daemon, { query: { span: '7d' } });
  const row = dashboard.page.locator('.agent', { hasText: '/triage 42' });
  await row.click();
  await dashboard.page.click('#show-events');
  const day = new Date(DAY).getUTCDate();
  await dashboard.shows('#events', new RegExp(`^${day} .*/triage 42`, 's'));
  await dashboard.shows('#events', /used\s+claude-\S+ · .* output/);
  const drawn = await row.locator('path').evaluateAll((all) => all.map((p) => p.classList.value));
  assert.deepEqual(drawn, ['band unread']);
  await dashboard.page.keyboard.press('c');
  await dashboard.shows('#about', /rollcall resume/);
});
