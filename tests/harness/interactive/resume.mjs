// Losing agents, and bringing them back with `rollcall resume`.
import assert from 'node:assert/strict';
import { assertFields } from '../../e2e/support/checks.mjs';
import { cliJson } from '../../e2e/support/cli.mjs';
import { Pane } from './terminals.mjs';
import { until } from './until.mjs';

export const TERMINAL_LOST = /Its terminal was lost/;
export const KILLED = /Its process was killed/;

/** Waits until rollcall knows the tmux pane that the agent is in. */
export function untilPlaced(agent) {
  const { id, tty, session, window, windowName } = agent.terminal;
  return until(async () => {
    const { terminal } = await agent.instance();
    assertFields(terminal, { tty });
    const place = { session, window: Number(window), window_name: windowName, pane: id };
    assertFields(terminal.tmux, place);
  });
}

/** Ends tmux, once rollcall knows where these agents are. */
export async function killTmux(desk, agents) {
  for (const agent of agents) await untilPlaced(agent);
  await desk.output('tmux', 'kill-server');
}

/** Resolves to the sorted ids that `resume --all` took, and its reason for each that it left. */
export async function resumeAll(desk, ...flags) {
  const { instances, left_out = [] } = await cliJson(desk, ['resume', '--all', ...flags]);
  return {
    taken: instances.map(({ instance }) => instance.instance_id).sort(),
    reasons: Object.fromEntries(left_out.map(({ instance_id, reason }) => [instance_id, reason])),
  };
}

/** Finds the one pane that `resume --tmux` has opened for the agent, and waits for it there. */
export async function follow(desk, agent) {
  const resumesIt = ({ words }) => words.includes('--exec') && words.includes(agent.id);
  agent.terminal = await until(async () => {
    const panes = (await Pane.list(desk)).filter((pane) => pane.processes().some(resumesIt));
    assert.equal(panes.length, 1, `${agent.harness} ${agent.id} is in ${panes.length} panes`);
    return panes[0];
  });
  await agent.untilReady();
}
