// A daemon that is older than the hook records what it understands, and counts the rest.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { cli, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, onlyInstance, payload } from '../support/hook-calls.mjs';

const spooled = (box) => readdirSync(join(box.home, 'spool')).sort();

/** Takes the socket's place, and passes on each report as `change` leaves it. A refusal is thus the
 * real daemon's. */
async function withOlderDaemon(t, change) {
  const { box, daemon, api } = await withDaemon(t);
  const socketPath = `${daemon.socketPath}2`;
  renameSync(daemon.socketPath, socketPath);
  const server = createServer(async (incoming, outgoing) => {
    const report = await json(incoming);
    change(report);
    const headers = { 'content-type': 'application/json' };
    request({ socketPath, agent: false, method: 'POST', path: incoming.url, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    ).end(JSON.stringify(report));
  });
  await once(server.listen(daemon.socketPath), 'listening');
  box.defer(() => void server.close());
  return { box, api };
}

describe('a report that the daemon refuses', () => {
  test('is recorded without the fields that are not understood', async (t) => {
    const { box, api } = await withOlderDaemon(t, (report) => {
      if (report.cause) report.cause = ['newer'];
      if (report.harness.transcript_path) report.harness.transcript_path = ['newer'];
    });
    const said = await hook(box, 'SessionStart', { transcript_path: '/t.jsonl' });
    const { instance_id, harness } = await onlyInstance(api);
    assert.ok(said.hookSpecificOutput.additionalContext.includes(instance_id));
    assert.deepEqual(harness, { name: 'claude', session_id: 'one', cwd: box.cwd });
    assert.deepEqual(await dataOf(api, 'log_gap'), []);
  });

  test('is counted as a gap, and not spooled, if nothing can be made of it', async (t) => {
    const { box, api } = await withOlderDaemon(t, (report) => {
      if (report.kind === 'compacting') report.kind = 'newer';
    });
    const input = payload(box, 'PreCompact');
    const { code, stdout, stderr } = await cli(box, ['hook', '--harness', 'claude'], { input });
    assert.deepEqual([code, stdout], [0, '']);
    assert.match(stderr, /counted as a gap\. 'kind' .*rollcall restart/);
    await hook(box, 'PreToolUse', bash('next'));
    await eventually(() => assert.deepEqual(spooled(box), []));
    assert.deepEqual(await dataOf(api, 'log_gap'), [{ reason: 'report_refused', lost_events: 1 }]);
    assert.equal((await dataOf(api, 'tool_started')).length, 1);
  });

  test("is never put down to the parent when it is a sub-agent's", async (t) => {
    const { box, api } = await withOlderDaemon(t, (report) => {
      if (report.agent_id) report.agent_id = ['newer'];
    });
    await hook(box, 'SessionStart');
    await hook(box, 'SubagentStop', { agent_id: 'child' });
    await eventually(async () => assert.equal((await dataOf(api, 'log_gap')).length, 1));
    assert.equal((await onlyInstance(api)).status, 'active');
  });

  test('is recorded as far as it is understood when it comes from the spool', async (t) => {
    const { box } = await withDaemon(t);
    await cliText(box, ['stop']);
    for (const command of ['kept', 'lost']) await hook(box, 'PreToolUse', bash(command));
    const names = spooled(box);
    const news = [{ mood: 'calm', process: { pid: 0 } }, { kind: 'newer' }];
    for (const [i, name] of names.entries()) {
      const file = join(box.home, 'spool', name);
      const entry = JSON.parse(readFileSync(file, 'utf8'));
      Object.assign(entry.report, news[i]);
      writeFileSync(file, JSON.stringify(entry));
    }
    const { api } = await startDaemon(box);
    await eventually(() => assert.deepEqual(spooled(box), [`${names[1]}.unusable`]));
    const commands = (await dataOf(api, 'tool_started')).map((data) => data.command);
    assert.deepEqual(commands, ['kept']);
    assert.deepEqual(await dataOf(api, 'log_gap'), [{ reason: 'spool_unusable', lost_events: 1 }]);
  });
});
