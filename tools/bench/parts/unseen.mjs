// A daemon whose agents all sit idle in tmux, with some that nobody has looked at.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Daemon } from '../daemon.mjs';
import { program, run } from '../processes.mjs';
import { expect } from '../report.mjs';

const [AGENTS, UNSEEN] = [50, 20];

/** Stands for a harness: it fires the hooks that it is given, and then waits for a key. */
const AGENT = `
for event in "$@"; do
  printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s"}' $$ "$PWD" "$event" |
    CLAUDE_PID=$$ "$ROLLCALL" hook --harness claude
done
read -r _
`;

/** @param {import('../bench.mjs').Bench} bench */
export async function unseen(bench) {
  const seconds = bench.sizes.idleSeconds;
  const home = bench.emptyHome();
  const daemon = await Daemon.start(home, { flags: [] });
  const cwd = bench.folder('project');
  const script = path.join(cwd, 'agent');
  fs.writeFileSync(script, AGENT);
  const env = { HOME: cwd, ROLLCALL: program('rollcall'), ROLLCALL_HOME: home.folder };
  /** @param {string[]} words */
  const tmux = (...words) => run('tmux', ['-S', path.join(cwd, 'tmux'), ...words], { cwd, env });
  const list = async () => JSON.parse((await daemon.request('/v1/instances')).text).instances;
  const needing = async () => (await list()).filter((one) => one.needs_you).length;
  await tmux('-f', '/dev/null', 'new-session', '-d', 'sh');
  try {
    for (let index = 0; index < AGENTS; index++) {
      const turn = index < UNSEEN ? ['UserPromptSubmit', 'Stop'] : [];
      await tmux('new-window', '-d', 'sh', script, 'SessionStart', ...turn);
    }
    const isSettled = async () => (await list()).length === AGENTS && (await needing()) === UNSEEN;
    await daemon.child.until('settled', isSettled);
    await sleep(6000); // It looks a while longer at those that have just been heard from.
    const before = [daemon.child.threadSeconds(), daemon.child.childrenSeconds()];
    await sleep(seconds * 1000);
    const own = (100 * (daemon.child.threadSeconds() - before[0])) / seconds;
    const spawned = (100 * (daemon.child.childrenSeconds() - before[1])) / seconds;
    expect('Those that need a person', await needing(), UNSEEN);
    const name = `Idle daemon with ${AGENTS} agents in tmux, ${UNSEEN} of them unseen`;
    bench.report.bounded(name, '% of a core', [own], { atMost: 0.5 });
    bench.report.figure('The tmux commands that it runs meanwhile', '% of a core', [spawned]);
  } finally {
    await tmux('kill-server');
  }
  await daemon.stop();
}
