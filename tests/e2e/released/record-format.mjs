// Made format-1.tar.gz. A released sample is never made again: a later format adds its own.
// Its signing keys were made for it alone, and protect nothing.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { cliText } from '../support/cli.mjs';
import { startFleet } from '../support/fleet.mjs';
import { writeMorning } from '../support/history.mjs';
import { bash, feedHook, hook } from '../support/hook-calls.mjs';

const SETTINGS = 'stale_after = "5m"\nredact_patterns = ["ticket-[0-9]+"]\n[fleet]\nreplicas = 1\n';
const CONVERSATION = readFileSync(new URL('../cases/claude.jsonl', import.meta.url), 'utf8');

test('record', async (t) => {
  const { hosts: [host, other] } = await startFleet(t, ['example', 'other'], { config: SETTINGS });
  const { box } = host;
  const sample = box.folder('sample');
  await writeMorning(other.api);
  const { thor } = await writeMorning(host.api);
  for (const payload of CONVERSATION.trim().split('\n')) await feedHook(box, payload);
  for (let i = 0; i < 1000; i++) await host.api.heartbeat(thor, { context_percent: i % 90 });
  await host.untilLevelWith(other);
  await cliText(box, ['export', '--out', join(sample, 'export')]);
  await cliText(box, ['backup', join(sample, 'backup')]);

  // So far it is in tables and a snapshot. What follows stays in the write-ahead log.
  await host.daemon.stop();
  const { api, daemon } = await host.start(['--host-name', 'example']);
  const retried = { event_type: 'note', event_data: { text: 'Grüße' }, request_id: 'once' };
  const { body: { seq } } = await api.post(`/v1/instances/${thor}/events`, retried);
  await api.post(`/v1/instances/${thor}/checkpoints`, { summary: 'Parsed', next_steps: ['Test'] });
  await api.post(`/v1/instances/${thor}/wake`, { message: 'Rebase', policy: 'next_turn' });
  const events = (await api.get('/v1/events')).text;
  const { time } = JSON.parse(events.trim().split('\n').at(-1));
  writeFileSync(join(sample, 'events.ndjson'), events);
  writeFileSync(join(sample, 'other.ndjson'), (await other.api.get('/v1/events')).text);
  writeFileSync(join(sample, 'head'), await cliText(box, ['head']));
  writeFileSync(join(sample, 'facts.json'), JSON.stringify({
    key: host.key, thor, retried, seq, time, list: await api.list({ as_of: time }),
  }));
  await daemon.kill();

  await cliText(box, ['stop']);
  await hook(box, 'PreToolUse', { ...bash('make spooled'), session_id: 'late', cwd: '/src/odin' });
  for (const name of ['socket', 'endpoint', 'lock', 'launch', 'stopped', 'token', 'read-token']) {
    rmSync(join(box.home, name), { force: true });
  }
  cpSync(box.home, join(sample, 'home'), { recursive: true });
  const archive = fileURLToPath(new URL('format-1.tar.gz', import.meta.url));
  const owner = ['--owner=0', '--group=0', '--numeric-owner'];
  assert.equal((await box.run('tar', ['-czf', archive, ...owner, '-C', sample, '.'])).code, 0);
});
