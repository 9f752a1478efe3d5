// Made api-v1.jsonl. A released recording is never made again: a later release adds its own.
import { writeFileSync } from 'node:fs';
import test from 'node:test';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { Exchange } from './exchange.mjs';

const [ODIN, CHILD, THOR] = ['odin-PS-000001', 'odin-MS-000002', 'thor-PS-000003'];
const get = (path, as) => ({ http: `GET ${path}`, as });
const post = (path, body, as) => ({ http: `POST ${path}`, body, as });
const on = (id, action, body) => post(`/v1/instances/${id}/${action}`, body);
const rpc = (method, params) => post('/mcp', { jsonrpc: '2.0', id: 1, method, params });
const tool = (name, args) => rpc('tools/call', { name: `mcp_meta_${name}`, arguments: args });
const command = (line) => ({ command: [...line.split(' '), '--json'] });

const harness = { name: 'claude', session_id: 'one', cwd: '/src/odin' };
const git = { repo: '/src/odin', worktree: '/src/odin', branch: 'main', commit: 'abc123' };
const edit = { tool: 'Edit', ok: true, files: [{ path: 'src/login.ts', op: 'edit' }] };
const note = { event_type: 'note', event_data: { n: 1 }, request_id: 'once' };

const STEPS = [
  post('/v1/instances', {
    project: 'odin', instance_type: 'PS', initial_context: { goal: 'ship' }, tags: ['api'],
    identity: '@reviewer', harness, git,
  }),
  post('/v1/instances', { project: 'odin', instance_type: 'MS', parent_id: ODIN }),
  on(ODIN, 'heartbeat', { context_percent: 42, current_epic: 'login', state: 'working' }),
  on(ODIN, 'events', { event_type: 'prompt_submitted', event_data: { prompt: 'Fix the login' } }),
  on(ODIN, 'events', { event_type: 'tool_finished', event_data: edit }),
  on(ODIN, 'events', note),
  on(ODIN, 'events', note),
  on(ODIN, 'events', { ...note, event_data: { n: 2 } }),
  on(ODIN, 'checkpoints', { summary: 'Parsed', next_steps: ['Test'], work_state: { n: 1 } }),
  on(ODIN, 'wake', { message: 'Rebase', policy: 'next_turn' }),
  on(ODIN, 'heartbeat', {}),
  on(CHILD, 'close', { reason: 'finished' }),
  on(CHILD, 'heartbeat', {}),
  on(ODIN, 'heartbeat', { context_percent: 101 }),
  post('/v1/resume', { instance_id_hint: ODIN }),
  post('/v1/instances', { project: 'odin', instance_type: 'PS' }, 'reader'),
  get('/v1/instances', 'anonymous'),
  get('/v1/instances/nobody'),
  get('/v1/instances?status=active&project=ODIN&limit=5', 'socket'),
  get(`/v1/instances/${ODIN}`, 'reader'),
  get(`/v1/instances/${ODIN}/brief`),
  get('/v1/events?after=1'),
  get(`/v1/events?instance_id=${ODIN}&file=login.ts&order=desc&limit=1&since=1h`),
  get(`/v1/activity?instance_id=${ODIN}`),
  get('/v1/log/head'),
  get('/v1/log/key'),
  get('/v1/log/proof/inclusion?seq=2'),
  get('/v1/log/proof/consistency?old_size=2'),
  post('/v1/log/export', {}),
  post('/v1/resume', { instance_id_hint: CHILD }),
  get('/v1/swarm?identity=@reviewer'),
  get('/v1/hosts'),
  get('/v1/health'),
  get('/v1/metrics'),
  get('/livez', 'anonymous'),
  get('/readyz', 'anonymous'),
  get('/openapi.json'),

  rpc('initialize', {
    protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' },
  }),
  rpc('tools/list'),
  rpc('resources/list'),
  tool('register_instance', { project: 'thor', instance_type: 'PS' }),
  tool('heartbeat', { instance_id: THOR, context_percent: 7 }),
  tool('emit_event', { instance_id: THOR, event_type: 'note', event_data: { n: 3 } }),
  tool('create_checkpoint', { instance_id: THOR, summary: 'Begun' }),
  tool('list_instances', { project: 'thor' }),
  tool('get_instance_details', { instance_id: THOR }),
  tool('query_events', { instance_id: THOR }),
  tool('get_activity', { instance_id: THOR }),
  tool('close_instance', { instance_id: THOR }),
  tool('resume_instance', { instance_id_hint: THOR }),

  command('register --project loki --instance-type PS --tag cli'),
  command('heartbeat loki-PS-000004 --context-percent 9 --current-epic docs'),
  command('emit loki-PS-000004 note --event-data {"n":4}'),
  command('ls --project loki'),
  command('show loki-PS-000004'),
  command('close loki-PS-000004 --reason done'),
  command('log loki-PS-000004'),
  command('show nobody'),
  command('ls --no-such-flag'),
];

test('record', async (t) => {
  const { box, daemon } = await withDaemon(t, ['--host-name', 'example']);
  const names = (await cliText(box, ['--help'])).matchAll(/^ {2}([a-z]+) {2,}\S/gm);
  const helps = [...names].map(([, name]) => ({ command: [name, '--help'] }));
  const exchange = new Exchange(box, daemon);
  const lines = [];
  for (const step of [...STEPS, ...helps]) {
    lines.push(`${JSON.stringify({ step, reply: await exchange.take(step) })}\n`);
  }
  writeFileSync(new URL('api-v1.jsonl', import.meta.url), lines.join(''));
});
