// Chromium, showing the dashboard of a real daemon.
import assert from 'node:assert/strict';
import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import test from 'node:test';
import { PATIENCE_MS, eventually } from './eventually.mjs';
import { apart } from './history.mjs';
import { skipFor } from './skips.mjs';

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path) && basename(realpathSync(path)) !== 'snap');

function whySkipped() {
  if (!executablePath) return 'no chromium on PATH, other than a snap';
  return parseInt(process.versions.node) < 20 && 'Playwright needs Node.js 20 or later';
}

const skip = skipFor(whySkipped());

export const browserTest = (name, body) => test(name, { skip }, body);

/**
 * Opens the page as `rollcall ui` would. Whatever else the test checks, it fails on an uncaught
 * error, a breach of the content policy, and any request but a GET to the daemon. With `profile`,
 * a folder, the browser keeps its history there.
 */
export async function openDashboard(box, daemon, { query = {}, token, profile, ...options } = {}) {
  const { chromium } = await import('playwright-core');
  const args = ['--disable-gpu', '--disable-quic'];
  const launch = { executablePath, args };
  const settings = { locale: 'en-GB', timezoneId: 'UTC', ...options };
  const context = profile
    ? await chromium.launchPersistentContext(profile, { ...launch, ...settings })
    : await (await chromium.launch(launch)).newContext(settings);
  box.defer(() => (profile ? context : context.browser()).close());
  context.setDefaultTimeout(PATIENCE_MS);
  const dashboard = new Dashboard(await context.newPage());
  await dashboard.watch();
  box.defer(() => {
    assert.deepEqual(dashboard.faults, []);
    const isOurs = ({ method, url }) => method === 'GET' && url.origin === daemon.endpoint;
    assert.deepEqual(
      dashboard.requests.filter((request) => !isOurs(request)),
      [],
    );
  });
  const fragment = token === null ? '' : `#token=${token ?? daemon.readToken}`;
  await dashboard.page.goto(`${daemon.endpoint}/?${new URLSearchParams(query)}${fragment}`);
  return dashboard;
}

class Dashboard {
  faults = [];
  requests = [];

  constructor(page) {
    this.page = page;
  }

  async watch() {
    this.page.on('pageerror', (error) => this.faults.push(error.stack));
    this.page.on('request', (request) => {
      const url = new URL(request.url());
      // Chromium draws the icon of a date field from such an address.
      if (url.protocol !== 'data:') this.requests.push({ method: request.method(), url });
    });
    await this.page.exposeFunction('reportBreach', (directive) => this.faults.push(directive));
    await this.page.addInitScript(() => {
      addEventListener('securitypolicyviolation', (event) => {
        globalThis.reportBreach(event.violatedDirective);
      });
    });
  }

  row(id) {
    return this.page.locator('.agent', { hasText: id });
  }

  /** Waits until the list has just these ids, in this order. */
  lists(expected) {
    const names = this.page.locator('#roll:visible .id');
    return eventually(async () => assert.deepEqual(await names.allTextContents(), expected));
  }

  /** Waits until the visible text of an element, given as a selector or a locator, matches. */
  shows(target, pattern) {
    const found = typeof target === 'string' ? this.page.locator(target) : target;
    const visible = found.filter({ visible: true });
    return eventually(async () =>
      assert.match((await visible.allInnerTexts()).join('\n'), pattern),
    );
  }

  /** Waits until the address has just these parameters. */
  isAt(expected) {
    const query = () => Object.fromEntries(new URL(this.page.url()).searchParams);
    return eventually(() => assert.deepEqual(query(), expected));
  }

  /** Waits until the element with this id has the focus. */
  focuses(id) {
    const focused = () => this.page.evaluate(() => document.activeElement.id);
    return eventually(async () => assert.equal(await focused(), id));
  }
}

/** Registers an agent, later than any before it, and resolves to its id. */
export async function enrol(api, project, progress, fields) {
  const { instance_id: id } = await apart(() => api.register({ project, ...fields }));
  if (progress) await api.heartbeat(id, progress);
  return id;
}

/** Registers an agent that works on `prompt`, and resolves to its id. */
export async function setToWork(api, project, prompt, fields) {
  const id = await enrol(api, project, undefined, fields);
  await api.emit(id, 'prompt_submitted', { prompt });
  return id;
}
