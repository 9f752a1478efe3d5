// Which agents are listed, and in what order. No I/O.
/** @import { Agent, Host, Instance, Phase } from './types.js' */
/** @import { View } from './address.js' */

/** @typedef {{key: string, title: string, agents: Agent[]}} Group */

/** @type {Phase[]} */
export const PHASES = ['waiting', 'working', 'idle', 'active', 'stale', 'closed', 'unknown'];
export const WAITING_GROUP = 'waiting';

const compareNames = new Intl.Collator(undefined, { numeric: true }).compare;

/** @param {string} status @param {string} state @returns {Phase} */
export function phaseOf(status, state) {
  if (status === 'stale' || status === 'closed') return status;
  if (status !== 'active') return 'unknown';
  if (state === 'waiting' || state === 'working' || state === 'idle') return state;
  return state === 'unknown' ? 'active' : 'unknown';
}

/** @param {string} id @param {string} remote */
export const keyOf = (id, remote) => `${id}@${remote}`;

/** Working and idle share a rank, or rows would swap places at every turn. @param {Agent} agent */
const rankOf = ({ phase }) => (phase === 'closed' ? 2 : phase === 'stale' ? 1 : 0);

/** @param {Agent} a @param {Agent} b */
function compareAgents(a, b) {
  const newerFirst = a.instance.created_at + a.key > b.instance.created_at + b.key ? -1 : 1;
  return rankOf(a) - rankOf(b) || newerFirst;
}

/** @param {Instance[]} instances @param {Host[]} hosts @returns {Agent[]} */
export function agentsOf(instances, hosts) {
  const followed = new Set(hosts.filter((host) => !host.self).map((host) => host.host));
  const agents = instances.map((instance) => {
    const remote = followed.has(instance.host) ? instance.host : '';
    const key = keyOf(instance.instance_id, remote);
    const phase = phaseOf(instance.status, instance.state);
    return { key, instance, phase, remote, project: instance.project.toLowerCase() };
  });
  return [...new Map(agents.map((agent) => [agent.key, agent])).values()].sort(compareAgents);
}

/** @param {Instance} instance */
function searchText({ instance_id, project, current_epic, identity, host, harness, git, tags }) {
  const fields = [instance_id, project, current_epic, identity, host, harness?.name, git?.branch];
  return [...fields, ...tags].join('\n').toLowerCase();
}

/** Those that pass the project and text filters. @param {Agent[]} agents @param {View} view */
export function matching(agents, view) {
  const project = view.project.toLowerCase();
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  return agents.filter((agent) => {
    if (project && agent.project !== project) return false;
    const text = words.length > 0 ? searchText(agent.instance) : '';
    return words.every((word) => text.includes(word));
  });
}

/**
 * Those in the chosen state. Agents that closed before the timeline starts would bury the rest,
 * so they are listed only when asked for, by state or by text.
 * @param {Agent[]} agents @param {View} view @param {number} start
 */
export function listed(agents, view, start) {
  if (view.state) return agents.filter((agent) => agent.phase === view.state);
  if (view.q.trim()) return agents;
  const since = new Date(start).toISOString();
  return agents.filter(({ instance }) => !instance.closed_at || instance.closed_at >= since);
}

/** @param {Agent[]} agents */
export function countByPhase(agents) {
  const counts = new Map(PHASES.map((phase) => [phase, 0]));
  for (const { phase } of agents) counts.set(phase, (counts.get(phase) ?? 0) + 1);
  return counts;
}

/** By name, keeping the agents' order within each. @param {Agent[]} agents @returns {Group[]} */
export function byProject(agents) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const agent of agents) {
    const key = `project ${agent.project}`;
    const group = groups.get(key) ?? { key, title: agent.instance.project, agents: [] };
    groups.set(key, group);
    group.agents.push(agent);
  }
  return [...groups.values()].sort((a, b) => compareNames(a.title, b.title));
}

/** Those waiting, then projects with someone at work, then the rest. @param {Agent[]} agents */
export function grouped(agents) {
  const waiting = agents.filter((agent) => agent.phase === 'waiting');
  const projects = byProject(agents.filter((agent) => agent.phase !== 'waiting'));
  projects.sort((a, b) => rankOf(a.agents[0]) - rankOf(b.agents[0]));
  if (waiting.length === 0) return projects;
  return [{ key: WAITING_GROUP, title: 'Waiting for you', agents: waiting }, ...projects];
}
