// Made format-2.tar.gz. A released sample is never made again: a later format adds its own.
// Its signing keys were made for it alone, and protect nothing.
import assert from 'node:assert/strict';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { cliText } from '../support/cli.mjs';
import { startFleet } from '../support/fleet.mjs';
import { writeMorning } from '../support/history.mjs';
import { bash, hook } from '../support/hook-calls.mjs';

const SETTINGS = 'exclude = ["/clients/acme"]\nkeep_words_for = "36500d"\n';

test('record', async (t) => {
  const { hosts: [host, other] } = await startFleet(t, ['example', 'other'], { config: SETTINGS });
  const { box, api, daemon } = host;
  const sample = box.folder('sample');
  const erase = (where, ...args) => cliText(where, ['erase', ...args, '--yes']);
  await writeMorning(other.api);
  await host.untilLevelWith(other);
  await erase(other.box, '--contains', 'login');

  const { thor } = await writeMorning(api);
  await hook(box, 'PreToolUse', { ...bash('make login'), cwd: '/src/odin' });
  const retried = { event_type: 'note', event_data: { 'Log in': 'login' }, request_id: 'once' };
  const { body: { seq } } = await api.post(`/v1/instances/${thor}/events`, retried);
  writeFileSync(join(sample, 'head'), await cliText(box, ['head']));
  await erase(box, '--contains', 'login', '--reason', 'asked to');
  await cliText(box, ['export', '--out', join(sample, 'export')]);
  await cliText(box, ['export', '--project', 'thor', '--out', join(sample, 'export-of-thor')]);
  await cliText(box, ['backup', join(sample, 'backup')]);
  await host.untilLevelWith(other);
  await host.until('other', { erasing: undefined });

  const events = (await api.get('/v1/events')).text;
  const { time } = JSON.parse(events.trim().split('\n').at(-1));
  writeFileSync(join(sample, 'events.ndjson'), events);
  writeFileSync(join(sample, 'other.ndjson'), (await other.api.get('/v1/events')).text);
  writeFileSync(join(sample, 'facts.json'), JSON.stringify({
    key: host.key, thor, retried, seq, time, list: await api.list({ as_of: time }),
  }));
  await daemon.kill();

  for (const name of ['socket', 'endpoint', 'lock', 'launch', 'token', 'read-token']) {
    rmSync(join(box.home, name), { force: true });
  }
  cpSync(box.home, join(sample, 'home'), { recursive: true });
  const archive = fileURLToPath(new URL('format-2.tar.gz', import.meta.url));
  const owner = ['--owner=0', '--group=0', '--numeric-owner'];
  assert.equal((await box.run('tar', ['-czf', archive, ...owner, '-C', sample, '.'])).code, 0);
});
