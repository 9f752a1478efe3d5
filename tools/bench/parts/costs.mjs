// What one heartbeat costs the server: processor time, switches, system calls and allocations.
import fs from 'node:fs';
import path from 'node:path';

import { Daemon } from '../daemon.mjs';
import { startRedis } from '../peers.mjs';
import { Child, program, run } from '../processes.mjs';
import { pluck } from '../report.mjs';
import { CONNECTIONS, WARM_UP_SECONDS } from './writing.mjs';

const PERF_STAT = ['stat', '-x,', '-e', 'raw_syscalls:sys_enter'];

/** perf hardly slows the server down. strace does, which makes its batches larger. */
const COUNTERS = {
  perf: {
    // It attaches, then runs a command that says so and lasts until its input ends.
    start: (pid) => new Child('perf', [...PERF_STAT, '-p', pid, '--', 'sh', '-c', 'echo on; cat']),
    isOn: (child) => child.stdout.includes('on'),
    end: (child) => child.process.stdin.end(),
    total: /^(\d+),/m,
  },
  strace: {
    start: (pid) => new Child('strace', ['-f', '-c', '-U', 'calls,name', '-p', pid]),
    isOn: (child) => child.stderr.includes('attached'),
    end: (child) => child.process.kill('SIGINT'),
    total: /(\d+) total/,
  },
};

async function systemCalls(counter, server, seconds) {
  const child = counter.start(server.child.process.pid);
  await child.until('attached', () => counter.isOn(child));
  const { count } = await server.load(CONNECTIONS, seconds);
  counter.end(child);
  await child.ended;
  return child.stderr.match(counter.total)[1] / count;
}

async function processorUse(server, seconds) {
  const { child } = server;
  const [cpu, switches] = [child.cpuSeconds(), child.contextSwitches()];
  const { count } = await server.load(CONNECTIONS, seconds);
  return {
    microseconds: ((child.cpuSeconds() - cpu) * 1e6) / count,
    switches: (child.contextSwitches() - switches) / count,
  };
}

async function allocations(bench, home, seconds) {
  const file = path.join(bench.folder('allocations'), 'count');
  fs.writeFileSync(file, Buffer.alloc(8));
  const total = () => Number(fs.readFileSync(file).readBigUInt64LE());
  const env = { LD_PRELOAD: program('rollcall-allocations.so'), ALLOCATION_COUNT_FILE: file };
  const daemon = await Daemon.start(home, { env });
  if (total() === 0) throw new Error('The daemon does not allocate through malloc');
  const samples = await bench.repeat(async () => {
    const before = total();
    const { count } = await daemon.load(CONNECTIONS, seconds);
    return (total() - before) / count;
  });
  await daemon.stop();
  return samples;
}

/** @param {import('../bench.mjs').Bench} bench */
export async function costs(bench) {
  const { report } = bench;
  const seconds = bench.sizes.seconds / 4;
  const home = await bench.filledHome();
  report.figure('Allocations, rollcall', 'a heartbeat', await allocations(bench, home, seconds));

  const counter = await run('perf', [...PERF_STAT, 'true']).then(() => 'perf', () => 'strace');
  const servers = { rollcall: await Daemon.start(home), Redis: await startRedis(bench, home) };
  for (const [name, server] of Object.entries(servers)) {
    await server.load(CONNECTIONS, WARM_UP_SECONDS);
    const { use, calls } = await bench.alternate({
      use: () => processorUse(server, seconds),
      calls: () => systemCalls(COUNTERS[counter], server, seconds),
    });
    report.figure(`Processor time, ${name}`, 'µs a heartbeat', pluck(use, 'microseconds'));
    report.figure(`Context switches, ${name}`, 'a heartbeat', pluck(use, 'switches'));
    report.figure(`System calls by ${counter}, ${name}`, 'a heartbeat', calls);
  }
}
