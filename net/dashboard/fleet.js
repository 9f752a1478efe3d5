// Which agents are listed, and in what order, by the rules of `rollcall ls`. No I/O.
/** @import { Agent, Host, Instance, Phase } from './types.js' */
/** @import { View } from './address.js' */

/** @type {Phase[]} The most urgent first. */
const PHASES = [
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

/** Why an agent may need a person, the most urgent first. */
const NEEDS = ['permission', 'question', 'failed', 'cut_off', 'done'];

/** What a row's state says of those, and all that it may say, in the order of the list. */
export const QUEUE = ['waiting', 'failed', 'cut_off', 'done'];
export const STANDINGS = [...new Set([...QUEUE, ...PHASES])];

/** As in `rollcall ls`. A reason that a caller made up stays as it is. */
const PLAIN_WORDS = new Map([
  ['terminal_lost', 'its terminal was lost'],
  ['reboot', 'lost in a reboot'],
  ['timeout', 'it went silent'],
  ['process_gone', 'its process ended'],
  ['host_silent', 'its host went silent'],
  ['bridge_ended', 'its harness ended'],
  ['parent_closed', 'its parent closed'],
  ['prompt_input_exit', 'quit'],
  ['user_exit', 'quit'],
  ['clear', 'cleared'],
  ['other', 'ended'],
]);

/** @param {string} reason */
export const inPlainWords = (reason) => PLAIN_WORDS.get(reason) ?? reason;

const compareNames = new Intl.Collator(undefined, { numeric: true }).compare;

/** @param {Instance} instance */
export const phaseOf = ({ shown_as }) => PHASES.find((phase) => phase === shown_as) ?? 'unknown';

/** @param {Instance} instance */
export function standingOf(instance) {
  const { needs_you = '' } = instance;
  return STANDINGS.includes(needs_you) ? needs_you : phaseOf(instance);
}

/** @param {Phase} phase */
export const hasStopped = (phase) => ['lost', 'gone', 'stale', 'closed'].includes(phase);

/** @param {Instance} instance */
export const titleOf = ({ title, current_epic, tags, project }) =>
  title || current_epic || tags.join(', ') || project;

/** Why it stopped, or ''. @param {Instance} instance */
export function endingOf(instance) {
  const { ending, close_reason, stale_reason = '' } = instance;
  if (!hasStopped(phaseOf(instance))) return '';
  if (instance.cut_short) return 'cut short';
  return inPlainWords(ending ?? close_reason ?? stale_reason);
}

/** The end of its reply and, if that is a question, no more than the question. */
const lastWordsOf = (/** @type {Instance} */ { reply_end = '' }) =>
  /^.*(?:\. (?=[A-Z])|。)(.*[?？])$/.exec(reply_end)?.[1] ?? reply_end;

/** What its row says of it, after a word for what that is. @param {Instance} instance */
export function doingOf(instance) {
  const { doing, was_doing, failure, title, last_prompt = '', needs_you } = instance;
  const phase = phaseOf(instance);
  const said = lastWordsOf(instance);
  if (was_doing) return { label: instance.cut_short ? 'cut short in' : 'was at', text: was_doing };
  if (doing) return { label: phase === 'waiting' ? 'asks' : '', text: doing };
  if (failure) return { label: '', text: failure };
  const isAtRest = phase === 'idle' || needs_you === 'done' || (phase === 'lost' && said);
  if (isAtRest) return { label: 'said', text: said };
  if (hasStopped(phase)) return { label: '', text: endingOf(instance) };
  return { label: 'prompt', text: last_prompt === title ? '' : last_prompt };
}

/** @param {Instance[]} instances @param {Host[]} hosts @returns {Agent[]} */
export function agentsOf(instances, hosts) {
  const followed = new Set(hosts.filter((host) => !host.self).map((host) => host.host));
  const agents = instances.map((instance) => {
    const remote = followed.has(instance.host) ? instance.host : '';
    const key = `${instance.instance_id}@${remote}`;
    const phase = phaseOf(instance);
    const project = instance.project.toLowerCase();
    return { key, instance, phase, standing: standingOf(instance), remote, project };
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
  fields.push(doingOf(instance).text);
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
  if (view.state) return agents.filter((agent) => agent.standing === view.state);
  if (view.q.trim()) return agents;
  const since = new Date(start).toISOString();
  return agents.filter(
    ({ instance, phase }) => phase !== 'closed' || (instance.closed_at ?? '') >= since,
  );
}

/** @param {Agent[]} agents */
export function countByStanding(agents) {
  const counts = new Map(STANDINGS.map((standing) => [standing, 0]));
  for (const { standing } of agents) counts.set(standing, (counts.get(standing) ?? 0) + 1);
  return counts;
}

/** @param {Agent[]} agents @param {string[]} others Such as those of archived agents. */
export function projectNames(agents, others = []) {
  const names = new Map(others.map((name) => [name.toLowerCase(), name]));
  for (const { project, instance } of agents) names.set(project, instance.project);
  return [...names.values()].sort(compareNames);
}

/**
 * Sorts as text: those that need a person by their reason and the longest wait, then the rest by
 * phase, and the closed by the latest end.
 * @param {Agent} agent
 */
function rankOf({ phase, instance }) {
  if (instance.needs_you) return `0${NEEDS.indexOf(instance.needs_you)}${instance.state_since}`;
  const ago = phase === 'closed' ? 9e12 - Date.parse(instance.closed_at ?? '') : '';
  return `1${PHASES.indexOf(phase)}${ago}`;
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
