// Made imports-2.tar.gz: for each of history/stores, the log that the release of format 2 imported
// from it. A released sample is never made again. Its signing keys protect nothing.
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { withDaemon } from '../support/daemon.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { STORES, addStore } from '../support/stores.mjs';
import { runImport } from '../support/transcripts.mjs';

test('record', async (t) => {
  const all = new Sandbox(t);
  const sample = all.folder('sample');
  for (const name of Object.keys(STORES)) {
    const { box, daemon } = await withDaemon(t, ['--host-name', 'example']);
    addStore(box, name);
    await runImport(box);
    await daemon.stop();
    for (const file of ['lock', 'launch', 'token', 'read-token', 'log/LOG']) rmSync(join(box.home, file), { force: true });
    cpSync(box.home, join(sample, name), { recursive: true });
  }
  const archive = fileURLToPath(new URL('imports-2.tar.gz', import.meta.url));
  const owner = ['--owner=0', '--group=0', '--numeric-owner'];
  assert.equal((await all.run('tar', ['-czf', archive, ...owner, '-C', sample, '.'])).code, 0);
});
