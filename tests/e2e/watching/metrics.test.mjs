// Metrics, as Prometheus and its tools see them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Api } from '../support/api.mjs';
import { assertRefused } from '../support/checks.mjs';
import { cli } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { writeMorning } from '../support/history.mjs';
import { freePort } from '../support/ports.mjs';

async function valuesOf(api, name, label) {
  const { metrics } = (await api.get('/v1/metrics')).body;
  const { series } = metrics.find((metric) => metric.name === `rollcall_${name}`);
  const counted = series.filter(({ value }) => value > 0);
  return Object.fromEntries(counted.map(({ labels, value }) => [labels[label], value]));
}

const CLASSES = [
  [/^instance_heartbeat$/, 'heartbeat'],
  [/^instance_/, 'lifecycle'],
  [/^prompt_submitted$/, 'turn'],
  [/^tool_/, 'tool'],
  [/^checkpoint_/, 'checkpoint'],
  [/^wake_/, 'wake'],
  [/^log_/, 'log'],
  [/./, 'custom'],
];

test('Prometheus text is off by default, and needs a token', async (t) => {
  const { daemon, api } = await withDaemon(t);
  assertRefused(await api.get('/metrics'), 'not_found', '--prometheus');
  for (const path of ['/metrics', '/v1/metrics']) {
    assertRefused(await daemon.anonymous.get(path), 'unauthorized');
  }
});

test('the counters equal a count of the log, after a kill and after a rebuild', async (t) => {
  let { box, daemon, api } = await withDaemon(t);
  const { thor } = await writeMorning(api);
  await api.heartbeat(thor, { context_percent: 90 });
  await api.post(`/v1/instances/${thor}/wake`, { message: 'Look', policy: 'next_turn' });
  for (const flags of [[], ['--rebuild']]) {
    await daemon.kill();
    ({ api } = daemon = await startDaemon(box, flags));
    const expected = {};
    for (const { type } of await api.events()) {
      const [, name] = CLASSES.find(([pattern]) => pattern.test(type));
      expected[name] = (expected[name] ?? 0) + 1;
    }
    assert.equal(Object.keys(expected).length, CLASSES.length);
    assert.deepEqual(await valuesOf(api, 'events_total', 'class'), expected);
    assert.deepEqual(await valuesOf(api, 'tools_total', 'outcome'), { ok: 2, failed: 1 });
    assert.deepEqual(await valuesOf(api, 'instances', 'status'), { active: 1, closed: 1 });
  }
});

test('promtool accepts the text, and a real Prometheus scrapes it', async (t) => {
  const { box, daemon, api } = await withDaemon(t, ['--prometheus']);
  await writeMorning(api);
  const { text: input } = await daemon.reader.get('/metrics');
  const linted = await box.run('promtool', ['check', 'metrics'], { input });
  assert.equal(linted.code, 0, linted.stderr);

  const job = {
    job_name: 'rollcall',
    scrape_interval: '1s',
    authorization: { credentials_file: join(box.home, 'read-token') },
    static_configs: [{ targets: [new URL(daemon.endpoint).host] }],
  };
  const config = join(box.root, 'prometheus.yml');
  writeFileSync(config, JSON.stringify({ scrape_configs: [job] }));
  const port = await freePort();
  box.spawn('prometheus', [
    `--config.file=${config}`,
    `--storage.tsdb.path=${box.folder('series')}`,
    `--web.listen-address=127.0.0.1:${port}`,
  ]);
  const prometheus = new Api({ host: '127.0.0.1', port });
  await eventually(() => prometheus.get('/-/ready').then(({ status }) => assert.equal(status, 200)));
  await eventually(async () => {
    const { body } = await prometheus.get('/api/v1/query', { query: 'sum(rollcall_events_total)' });
    assert.equal(Number(body.data.result[0].value[1]), await api.lastSeq());
  });
});

test("nothing of a user's is in health, metrics or the daemon's own log", async (t) => {
  const { box, daemon, api } = await withDaemon(t, ['--prometheus', '--stale-after', '200ms']);
  const { instance_id: id } = await api.register({
    project: 'planted',
    identity: '@planted',
    tags: ['planted'],
    harness: { name: 'planted', session_id: 'planted', cwd: '/planted' },
    address: { type: 'tmuxSession', value: 'planted:0.0' },
  });
  await api.emit(id, 'planted_type', { planted: 'planted' });
  await api.emit(id, 'prompt_submitted', { prompt: 'planted' });
  await api.emit(id, 'turn_ended', { outcome: 'planted' });
  await api.post(`/v1/instances/${id}/wake`, { message: 'planted' });
  await api.get('/planted?planted=1');
  await api.request('PLANTED', '/v1/instances/planted');
  await api.post('/v1/instances', '{"planted":');
  await eventually(async () => assert.equal((await api.instance(id)).status, 'stale'));
  await api.close(id, { reason: 'planted' });

  const outputs = [(await cli(box, ['status'])).stdout];
  for (const path of ['/v1/health', '/v1/metrics', '/metrics']) {
    const { status, text } = await api.get(path);
    assert.equal(status, 200);
    outputs.push(text);
  }
  await daemon.stop();
  for (const output of [...outputs, daemon.child.stderr]) {
    for (const marker of ['planted', id.slice(-6) + '"', box.root, daemon.token, daemon.readToken]) {
      assert.ok(!output.toLowerCase().includes(marker.toLowerCase()), `${marker} is in ${output}`);
    }
  }
});
