// Made api-2.jsonl, of what the release of format 2 added. A released recording is never made again.
import { writeFileSync } from 'node:fs';
import test from 'node:test';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { Exchange } from './exchange.mjs';
import { addFixedTranscript } from './fixed-transcript.mjs';

const [ODIN, THOR] = ['odin-PS-000001', 'thor-PS-000002'];
const get = (path, as) => ({ http: `GET ${path}`, as });
const post = (path, body, as) => ({ http: `POST ${path}`, body, as });
const rpc = (method, params) => post('/mcp', { jsonrpc: '2.0', id: 1, method, params });
const tool = (name, args) => rpc('tools/call', { name: `mcp_meta_${name}`, arguments: args });
const command = (line) => ({ command: [...line.split(' '), '--json'] });

const harness = { name: 'claude', session_id: 'live', cwd: '/src/thor' };
const report = (kind, more) => post('/v1/reports', { source: 'hook', kind, harness, project: 'thor', ...more }, 'socket');
const event = (event_type, event_data) => report('event', { event_type, event_data });
const note = (n) => ({ instance_id: THOR, event_type: 'note', event_data: { n } });
const DAY = 'since=2026-03-02T00:00:00Z&until=2026-03-03T00:00:00Z&tz=UTC';

const STEPS = [
  command('import --dry-run'),
  command('import claude'),
  command('import'),
  post('/v1/imports', { harness: 'claude', files: ['/no/such.jsonl'] }, 'socket'),
  post('/v1/imports', { harness: 'claude', files: [] }),
  get('/v1/instances'),
  get(`/v1/instances/${ODIN}/brief?short=true`),
  get(`/v1/activity?instance_id=${ODIN}`),

  get('/v1/search?q=retry+limit', 'reader'),
  get('/v1/search?q=upload&project=odin&harness=claude&limit=1'),
  get('/v1/search'),
  ...['day', 'project', 'model', 'instance'].map((by) => get(`/v1/usage?by=${by}&${DAY}`)),
  get(`/v1/usage?split=project&${DAY}`),
  get('/v1/blame?path=/src/odin/upload.py'),
  get('/v1/blame?commit=8a67356'),
  get('/v1/blame'),
  get(`/v1/recap?${DAY}`),
  rpc('tools/list'),
  tool('search_history', { q: 'retry' }),
  tool('blame', { commit: '8a67356' }),
  command('search retry limit'),
  command('usage --by model'),
  command('blame --path /src/odin/upload.py'),
  command('recap --since 2026-03-02 --until 2026-03-03'),

  report('start', { cause: 'startup', state: 'idle', model: 'claude-opus-5-6', title: 'Ship it' }),
  event('prompt_submitted', { prompt: 'Deploy for Acme', chars: 15 }),
  event('tool_started', { tool: 'Bash', call_id: 'c1', command: 'make deploy' }),
  event('input_requested', { reason: 'permission', tool: 'Bash', command: 'make deploy' }),
  command('ls --count'),
  event('tool_finished', { tool: 'Bash', call_id: 'c1', command: 'make deploy', ok: true }),
  event('turn_ended', { outcome: 'completed', reply: 'Deployed.' }),
  post('/v1/events', { events: [note(1), note(2)], request_id: 'batch' }),
  post('/v1/events', { events: [note(1), note(2)], request_id: 'batch' }),
  post('/v1/events', { events: [note(3), { ...note(4), instance_id: 'thor-PS-ffffffff' }] }),
  report('end', { reason: 'prompt_input_exit' }),

  post('/v1/log/erase', { contains: 'acme' }),
  post('/v1/log/erase', { contains: 'acme', dry_run: true }, 'socket'),
  post('/v1/log/erase', {}, 'socket'),
  command('erase --contains acme --reason asked --yes'),
  post('/v1/log/export', { project: 'thor' }),
  get('/openapi.json'),
];

test('record', async (t) => {
  const { box, daemon } = await withDaemon(t, ['--host-name', 'example', '--archive-after', '36500d']);
  addFixedTranscript(box);
  const names = (await cliText(box, ['--help'])).matchAll(/^ {2}([a-z]+) {2,}\S/gm);
  const helps = [...names].map(([, name]) => ({ command: [name, '--help'] }));
  const exchange = new Exchange(box, daemon);
  const lines = [];
  for (const step of [...STEPS, ...helps]) {
    lines.push(`${JSON.stringify({ step, reply: await exchange.take(step) })}\n`);
  }
  writeFileSync(new URL('api-2.jsonl', import.meta.url), lines.join(''));
});
