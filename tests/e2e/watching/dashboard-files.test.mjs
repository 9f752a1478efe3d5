// The dashboard's static files, as the daemon serves them.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import test from 'node:test';
import { withDaemon } from '../support/daemon.mjs';
import { repository } from '../support/programs.mjs';

const FOLDER = join(repository, 'net/dashboard');
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
const MEDIA_TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

test('every file is served as written, without a token, under the policy', async (t) => {
  const { daemon } = await withDaemon(t);
  const routes = readdirSync(FOLDER).map((name) => [`/dashboard/${name}`, name]);
  for (const [path, name] of [['/', 'index.html'], ['/?project=odin', 'index.html'], ...routes]) {
    const { status, headers, text } = await daemon.anonymous.get(path);
    assert.equal(status, 200, path);
    assert.equal(text, readFileSync(join(FOLDER, name), 'utf8'), path);
    assert.equal(headers['content-type'], MEDIA_TYPES[extname(name)], path);
    assert.equal(headers['content-security-policy'], POLICY, path);
    assert.equal(headers['referrer-policy'], 'no-referrer', path);
  }
});

test('nothing else is served from there, and the guards hold', async (t) => {
  const { anonymous } = (await withDaemon(t)).daemon;
  for (const name of ['', 'none.js', '../v1/instances', '../token', '%2e%2e/token', 'icon.svg/']) {
    assert.equal((await anonymous.get(`/dashboard/${name}`)).status, 404, name);
  }
  const posted = await anonymous.post('/', {});
  assert.deepEqual([posted.status, posted.headers.allow], [405, 'GET']);
  const head = await anonymous.request('HEAD', '/');
  assert.deepEqual([head.status, head.text], [200, '']);
  for (const headers of [{ host: 'example.com' }, { origin: 'https://example.com' }]) {
    assert.equal((await anonymous.request('GET', '/', { headers })).status, 403);
  }
});
