// The daemon's health and the fleet's hosts: a button each, and a panel behind it.
/** @import { Component, Health, Host } from './types.js' */
import { byId, element, setText } from './dom.js';
import { dotted, formatAge, inWords, plural } from './format.js';

const STATES = ['healthy', 'degraded', 'unavailable'];
const MODES = ['enabled', 'disabled', 'not_applicable', 'unsupported'];
const PROVENANCES = ['observed', 'configured', 'not_checked', 'stale'];
const HOST_TONES = new Map([
  ['local', 'healthy'],
  ['shipping', 'healthy'],
  ['following', 'healthy'],
  ['not_shipping', 'degraded'],
  ['silent', 'degraded'],
]);

/** A newer daemon may have more values. @param {string[]} values @param {string} value */
const known = (values, value = '') => (values.includes(value) ? value : 'unknown');

/** @param {Host} host */
const toneOf = (host) =>
  host.problem ? 'unavailable' : (HOST_TONES.get(host.status) ?? 'unknown');

/** @param {string} name @param {string} tone @param {string} verdict @param {string} note */
function entry(name, tone, verdict, note) {
  const parts = [element('b', '', name), element('span', 'verdict', inWords(verdict))];
  const made = element('div', 'entry', ...parts, element('span', 'note', note));
  made.dataset.tone = tone;
  return made;
}

/** @param {Component} component */
function componentEntry({ key, mode, state, reason, provenance }) {
  const verdict = mode === 'enabled' ? known(STATES, state) : known(MODES, mode);
  const source = known(PROVENANCES, provenance);
  const isPlain = verdict === 'healthy' || reason === verdict;
  const note = dotted(!isPlain && reason, mode === 'enabled' && source !== 'observed' && source);
  return entry(inWords(key), verdict, verdict, inWords(note));
}

/** @param {Health | undefined} health */
export function healthPanel(health) {
  const advice = 'For the fix to each finding, run ';
  const doctor = element('p', 'aside', advice, element('code', '', 'rollcall doctor'), '.');
  if (!health) return [entry('overall', 'unknown', 'unknown', 'The daemon has not said.'), doctor];
  const state = known(STATES, health.state);
  const note = dotted(
    state !== 'healthy' && inWords(health.reason ?? ''),
    `version ${health.version}`,
  );
  const components = (health.components ?? []).map(componentEntry);
  return [entry('overall', state, state, note), ...components, doctor];
}

/** @param {Host[]} hosts @param {number} now */
export function hostsPanel(hosts, now) {
  const entries = hosts.map((host) => {
    const seen = host.last_seen && `seen ${formatAge(now - Date.parse(host.last_seen))} ago`;
    const size = plural(host.verified_size, 'event');
    const lag = host.lag ? `${plural(host.lag, 'event')} behind` : '';
    const note = dotted(host.self ? 'this host' : seen, size, lag, host.problem_detail);
    const status = known([...HOST_TONES.keys()], host.status);
    return entry(host.host, toneOf(host), host.problem ?? status, note);
  });
  if (hosts[0]?.status !== 'local') return entries;
  const flag = element('code', '', '--nats URL');
  return [...entries, element('p', 'aside', 'To see other machines, start each with ', flag, '.')];
}

/** @param {Health | undefined} health @param {Host[]} hosts */
export function showSystemButtons(health, hosts) {
  const state = known(STATES, health?.state);
  setText(byId('open-health'), state === 'unknown' ? 'health unknown' : state);
  byId('open-health').dataset.tone = state;
  const tones = hosts.map(toneOf);
  const worst = ['unavailable', 'degraded'].find((tone) => tones.includes(tone));
  setText(byId('open-hosts'), plural(hosts.length, 'host'));
  byId('open-hosts').dataset.tone = worst ?? '';
  byId('open-hosts').hidden = hosts.length === 0;
}
