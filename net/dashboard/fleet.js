// Which agents are listed, and in what order, by the rules of `rollcall ls`. No I/O.
/** @import { Agent, Host, Instance, Phase } from './types.js' */
/** @import { View } from './address.js' */
import { inWords } from './format.js';

/** @type {Phase[]} The most urgent first. */
export const PHASES = [
  'waiting',
  'lost',
  'gone',
  'working',
  'idle',
  'active',
  'stale',
  'closed',
  'unknown',
];

const compareNames = new Intl.Collator(undefined, { numeric: true }).compare;

/** @param {Instance} instance */
export const phaseOf = ({ shown_as }) => PHASES.find((phase) => phase === shown_as) ?? 'unknown';

/** @param {Phase} phase */
export const hasStopped = (phase) => ['lost', 'gone', 'stale', 'closed'].includes(phase);

/** @param {Instance} instance */
export const titleOf = ({ title, current_epic, project }) => title || current_epic || project;

/** Why it stopped, or ''. @param {Instance} instance */
export function endingOf(instance) {
  const { ending, close_reason, stale_reason = '' } = instance;
  if (!hasStopped(phaseOf(instance))) return '';
  return ending ? inWords(ending) : (close_reason ?? inWords(stale_reason));
}

/** @param {Instance[]} instances @param {Host[]} hosts @returns {Agent[]} */
export function agentsOf(instances, hosts) {
  const followed = new Set(hosts.filter((host) => !host.self).map((host) => host.host));
  const agents = instances.map((instance) => {
    const remote = followed.has(instance.host) ? instance.host : '';
    const key = `${instance.instance_id}@${remote}`;
    const phase = phaseOf(instance);
    return { key, instance, phase, remote, project: instance.project.toLowerCase() };
  });
  return [...new Map(agents.map((agent) => [agent.key, agent])).values()].filter(
    ({ instance, phase }) => !instance.agent_id || (phase !== 'gone' && phase !== 'closed'),
  );
}

/**
 * The one in the panel, even if another host has taken it over since.
 * @param {Agent[]} agents @param {View} view
 */
export function opened(agents, view) {
  const lives = agents.filter(({ instance }) => instance.instance_id === view.agent);
  return lives.find(({ remote }) => remote === view.agent_host) ?? lives.at(0);
}

/** @param {Instance} instance */
function searchText(instance) {
  const { title, instance_id, project, current_epic, identity, host, harness, git } = instance;
  const fields = [title, instance_id, project, current_epic, identity, host, instance.model];
  return [...fields, harness?.name, git?.branch, ...instance.tags].join('\n').toLowerCase();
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
  return agents.filter(
    ({ instance, phase }) => phase !== 'closed' || (instance.closed_at ?? '') >= since,
  );
}

/** @param {Agent[]} agents */
export function countByPhase(agents) {
  const counts = new Map(PHASES.map((phase) => [phase, 0]));
  for (const { phase } of agents) counts.set(phase, (counts.get(phase) ?? 0) + 1);
  return counts;
}

/** @param {Agent[]} agents @param {string[]} others Such as those of archived agents. */
export function projectNames(agents, others = []) {
  const names = new Map(others.map((name) => [name.toLowerCase(), name]));
  for (const { project, instance } of agents) names.set(project, instance.project);
  return [...names.values()].sort(compareNames);
}

/**
 * Sorts as text: by phase, those waiting by the longest wait, and the closed by the latest end.
 * @param {Agent} agent
 */
function rankOf({ phase, instance }) {
  const ago = phase === 'closed' ? 9e12 - Date.parse(instance.closed_at ?? '') : '';
  return `${PHASES.indexOf(phase)}${phase === 'waiting' ? instance.state_since : ago}`;
}

/** @param {Agent} agent */
const familyOf = ({ instance }) =>
  (instance.agent_id && instance.parent_id) || instance.instance_id;

/** Sub-agents follow their parent, and a family goes by its most urgent. @param {Agent[]} agents */
export function ordered(agents) {
  /** @type {Map<string, string>} */
  const ranks = new Map();
  for (const agent of agents) {
    const [rank, best] = [rankOf(agent), ranks.get(familyOf(agent))];
    if (!best || rank < best) ranks.set(familyOf(agent), rank);
  }
  return agents
    .map((agent) => {
      const family = familyOf(agent);
      const depth = agent.instance.agent_id ? 1 : 0;
      return { agent, key: [ranks.get(family), family, depth, rankOf(agent), agent.key].join(' ') };
    })
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ agent }) => agent);
}
