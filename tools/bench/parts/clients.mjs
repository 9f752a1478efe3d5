// What an agent waits for: a hook's whole process, and a tool call through the bridge.
import fs from 'node:fs';
import path from 'node:path';

import { Bridge } from '../bridge.mjs';
import { Daemon } from '../daemon.mjs';
import { program, run, tool } from '../processes.mjs';
import { counted, median, pluck } from '../report.mjs';

const PYTHON_HOOK = `
import json, sys, urllib.request
body = json.dumps({"event_type": "tool_finished", "event_data": json.load(sys.stdin)}).encode()
headers = {"Authorization": "Bearer " + sys.argv[2]}
urllib.request.urlopen(urllib.request.Request(sys.argv[1], body, headers)).read()
`;

const payload = (cwd) => ({
  session_id: '6f1c2a9e-52b7-4d0c-9a43-7e8d1b3f5c20',
  transcript_path: path.join(cwd, 'transcript.jsonl'),
  cwd,
  hook_event_name: 'PostToolUse',
  tool_name: 'Bash',
  tool_use_id: 'toolu_01',
  tool_input: { command: 'npm test -- --run', description: 'Run the tests' },
  tool_response: { stdout: 'ok 1 - passes\n'.repeat(40), stderr: '', interrupted: false },
});

/** @param {import('../bench.mjs').Bench} bench */
export async function hook(bench) {
  const { report, sizes } = bench;
  const home = await bench.filledHome();
  const daemon = await Daemon.start(home);
  const cwd = bench.folder('project');
  const input = path.join(cwd, 'payload.json');
  fs.writeFileSync(input, JSON.stringify(payload(cwd)));

  const time = (command, runs) =>
    tool('time', { runs, input }, command, { cwd, env: { HOME: cwd } });
  const url = `http://127.0.0.1:${daemon.port}/v1/instances/${home.ids[0]}/events`;
  const python = ['/usr/bin/python3', '-I', '-c', PYTHON_HOOK, url, daemon.token];
  const rollcall = [program('rollcall'), 'hook', '--harness', 'claude', '--home', home.folder];
  // Each round's hooks have a new parent, which the daemon notes in events of other types.
  const toolEvents = { size: () => daemon.count({ event_type: 'tool_finished' }) };
  await time(python, 1);
  await time(rollcall, 1); // The first also registers the conversation.
  const samples = await bench.alternate({
    python: () => counted(toolEvents, () => time(python, sizes.pythonRuns)),
    ours: () => counted(toolEvents, () => time(rollcall, sizes.hookRuns)),
  });

  report.versions.Python = (await run(python[0], ['--version'])).match(/[\d.]+/)[0];
  const theirs = report.figure('Hook in Python', 'ms', pluck(samples.python, 'p50'));
  const ours = report.figure('`rollcall hook`', 'ms', pluck(samples.ours, 'p50'));
  report.target('Hook speed against Python', theirs / ours, '×', { atLeast: 16 });
  report.bounded('Hook p95', 'ms', pluck(samples.ours, 'p95'), { atMost: 5 });
}

async function timeCalls(client, seconds) {
  const latencies = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
    const began = performance.now();
    await client.heartbeat(latencies.length % 50);
    latencies.push(performance.now() - began);
  }
  return { count: latencies.length, p50: median(latencies) };
}

/**
 * Node drives the bridge and the lean generator drives HTTP, so the difference errs high.
 * @param {import('../bench.mjs').Bench} bench
 */
export async function bridge(bench) {
  const { report } = bench;
  const seconds = bench.sizes.seconds / 4;
  const daemon = await Daemon.start(await bench.filledHome());
  const client = await Bridge.start(daemon);
  // The bridge sends heartbeats of its own too, which have no percentage.
  const calls = { size: () => daemon.count({ event_type: 'instance_heartbeat' }, 'context_percent') };
  const samples = await bench.alternate({
    direct: () => daemon.load(1, seconds),
    bridged: () => counted(calls, () => timeCalls(client, seconds)),
  });
  const direct = report.figure('A call over HTTP', 'ms', pluck(samples.direct, 'p50'));
  const bridged = report.figure('A call through the bridge', 'ms', pluck(samples.bridged, 'p50'));
  report.target('What the bridge adds to a call', bridged - direct, 'ms', { atMost: 1 });
  report.bounded('Bridge memory', 'MB', [client.child.megabytes()], { atMost: 12 });
}
