// /openapi.json describes what the daemon really takes and gives.
import assert from 'node:assert/strict';
import test from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parseLines } from '../support/api.mjs';
import { cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { addSamples, transcriptsOf } from '../support/transcripts.mjs';

async function describedApi(api) {
  const { body: document } = await api.get('/openapi.json');
  assert.match(document.openapi, /^3\.1\./);
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));

  const untried = new Set(Object.values(document.paths).flatMap(Object.values));

  function assertValid(schema, value, what) {
    assert.ok(schema, `no schema for ${what}`);
    // The document admits fields to come, but one that is sent today must be described.
    const closed = { allOf: [schema], unevaluatedProperties: false };
    const valid = ajv.validate({ ...closed, components: document.components }, value);
    assert.ok(valid, `${what}: ${JSON.stringify(ajv.errors)} in ${JSON.stringify(value)}`);
  }

  /** Makes a request, and holds it and its reply against the document. */
  async function call(status, route, { id, query = {}, body } = {}) {
    const [method, template] = route.split(' ');
    const anonymous = (path) => path.replace(/\{\w+\}/, '{id}');
    const [, item] = Object.entries(document.paths).find(([path]) => anonymous(path) === template);
    const operation = item[method.toLowerCase()];
    untried.delete(operation);
    const path = template.replace('{id}', id);
    const reply = await (method === 'GET' ? api.get(path, query) : api.post(path, body));
    assert.equal(reply.status, status, reply.text);

    for (const name of Object.keys(query)) {
      assert.ok(operation.parameters.some((parameter) => parameter.name === name), name);
    }
    if (body && status < 300) {
      assertValid(operation.requestBody.content['application/json'].schema, body, route);
    }
    let response = operation.responses[status] ?? operation.responses.default;
    if (response?.$ref) response = document.components.responses[response.$ref.split('/').at(-1)];
    const [type] = reply.headers['content-type'].split(';');
    const isLines = type === 'application/x-ndjson';
    for (const value of isLines ? parseLines(reply.text) : [reply.body ?? reply.text]) {
      assertValid(response?.content[type]?.schema, value, `${status} ${type} of ${route}`);
    }
    return reply.body;
  }
  return Object.assign(call, { untried });
}

test('real requests and replies match the document, for every operation', async (t) => {
  const { box, api, daemon } = await withDaemon(t, ['--prometheus']);
  const call = await describedApi(daemon.socket);
  const parent = await api.register();
  const { instance_id: id } = await call(201, 'POST /v1/instances', {
    body: {
      project: 'odin',
      instance_type: 'PS',
      initial_context: { goal: 'ship' },
      parent_id: parent.instance_id,
      tags: ['api'],
      identity: '@reviewer',
      harness: { name: 'claude', session_id: 's', cwd: '/src', transcript_path: '/t.jsonl' },
      process: { pid: process.pid },
      git: { repo: '/src', worktree: '/src', branch: 'main', commit: 'abc123' },
      request_id: 'first',
    },
  });
  const progress = { context_percent: 42, current_epic: '003', state: 'working' };
  await call(200, 'POST /v1/instances/{id}/heartbeat', { id, body: progress });
  const note = { event_type: 'note', event_data: { n: 1 } };
  await call(201, 'POST /v1/instances/{id}/events', { id, body: note });
  await call(201, 'POST /v1/events', { body: { events: [{ instance_id: id, ...note }] } });
  await call(200, 'POST /v1/instances/{id}/close', { id, body: { reason: 'finished' } });
  await call(200, 'GET /v1/instances/{id}/brief', { id });
  await call(200, 'GET /v1/instances/{id}/timeline', { id, query: { since: '1h' } });
  await call(200, 'GET /v1/instances/{id}/conversation', { id });
  await call(200, 'POST /v1/resume', { body: { instance_id_hint: id } });
  const saved = { summary: 'Parser done', next_steps: ['Test it'], work_state: { n: 1 } };
  await call(201, 'POST /v1/instances/{id}/checkpoints', { id, body: saved });
  await call(200, 'GET /v1/instances');
  await cliText(box, ['setup', 'claude']);
  await call(200, 'GET /v1/harnesses');
  await call(200, 'GET /v1/instances', { query: { project: 'odin', limit: 1 } });
  await call(200, 'GET /v1/instances/{id}', { id });
  await call(200, 'GET /v1/events', { query: { since: '1h', order: 'asc' } });
  await call(200, 'GET /v1/activity', { query: { since: '1h' } });
  await call(200, 'POST /v1/instances/{id}/wake', { id, body: { message: 'Rebase' } });
  await call(200, 'POST /v1/instances/{id}/heartbeat', { id, body: {} });
  const harness = { name: 'claude', session_id: 'other', cwd: '/src' };
  await call(200, 'POST /v1/reports', { body: { source: 'hook', kind: 'start', harness } });
  addSamples(box, ['claude']);
  await call(200, 'POST /v1/imports', { body: { harness: 'claude', files: transcriptsOf(box, 'claude').slice(0, 1) } });
  const limits = { windows: [{ window_minutes: 300, used_percent: 42.5, resets_at: Math.floor(Date.now() / 1000) + 600 }] };
  await call(200, 'POST /v1/reports', { body: { source: 'statusline', kind: 'heartbeat', harness, limits } });
  assert.equal((await call(200, 'GET /v1/limits')).limits.length, 1);
  await call(200, 'POST /v1/instances/{id}/seen', { id, body: {} });
  await call(200, 'GET /v1/search', { query: { q: 'retry' } });
  await call(200, 'GET /v1/usage', { query: { by: 'instance' } });
  await call(200, 'GET /v1/blame', { query: { commit: 'e664f36' } });
  await call(200, 'GET /v1/audit', { query: { since: '2026-01-01' } });
  await call(200, 'GET /v1/recap', { query: { since: '2026-01-01' } });
  await call(200, 'GET /v1/instances');
  await call(200, 'GET /v1/log/proof/inclusion', { query: { seq: 2 } });
  await call(200, 'GET /v1/log/proof/consistency', { query: { old_size: 2 } });
  await call(200, 'POST /v1/log/export', { body: { since: '1h' } });
  await call(200, 'POST /v1/log/backup', { body: { dir: `${box.root}/backup` } });
  await call(200, 'POST /v1/log/export', { body: { project: 'odin' } });
  await call(200, 'POST /v1/log/erase', { body: { contains: 'odin', dry_run: true } });
  await call(200, 'POST /v1/log/erase', { body: { contains: 'Rebase' } });
  await call(200, 'GET /v1/events');
  await call(200, 'GET /v1/swarm', { query: { identity: '@reviewer' } });
  await call(404, 'POST /v1/hosts/accept', { body: { host: 'nobody' } });
  for (const path of [
    '/v1/log/head', '/v1/log/key', '/v1/hosts', '/v1/health', '/v1/metrics', '/metrics', '/livez',
    '/readyz', '/openapi.json',
  ]) {
    await call(200, `GET ${path}`);
  }
  assert.deepEqual([...call.untried].map(({ operationId }) => operationId), []);
});

test('real errors match the document', async (t) => {
  const { api, daemon } = await withDaemon(t);
  const call = await describedApi(api);
  const { instance_id: active } = await api.register();
  const { instance_id: id } = await api.close((await api.register()).instance_id);

  await call(400, 'POST /v1/instances', { body: {} });
  await call(404, 'GET /v1/instances/{id}', { id: 'nobody' });
  await call(409, 'GET /v1/instances/{id}', { id: 'odin' });
  await call(409, 'POST /v1/instances/{id}/heartbeat', { id });
  await call(409, 'POST /v1/resume', { body: { instance_id_hint: active } });
  await (await describedApi(daemon.reader))(403, 'POST /v1/instances/{id}/close', { id });
});
