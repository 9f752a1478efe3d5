// The controls that narrow the list. The counts by state are such controls too.
/** @import { Agent, Host } from './types.js' */
/** @import { Go, View } from './address.js' */
import { button, byId, element, inputById, setChoices, setText } from './dom.js';
import { QUEUE, STANDINGS, countByStanding, projectNames } from './fleet.js';
import { formatCount, inWords } from './format.js';

const ALWAYS_SHOWN = ['waiting', 'working', 'idle'];
/** The text filter finds the others. */
const MAX_PROJECT_CHOICES = 500;

export class Filters {
  #chips;

  /** @param {Go} go */
  constructor(go) {
    this.#chips = STANDINGS.map((phase) => {
      const count = element('b');
      const chip = button('', () => {
        go({ page: '', state: chip.ariaPressed === 'true' ? '' : phase });
      });
      chip.dataset.phase = phase;
      chip.classList.toggle('needs-you', QUEUE.includes(phase));
      chip.append(count, ` ${inWords(phase)}`);
      byId('phases').append(chip);
      return { phase, chip, count };
    });
    byId('search').addEventListener('input', () => go({ q: inputById('search').value }));
  }

  /** @param {View} view @param {Agent[]} all @param {Agent[]} matches @param {Host[]} hosts */
  show(view, all, matches, hosts) {
    const counts = countByStanding(matches);
    for (const { phase, chip, count } of this.#chips) {
      const number = counts.get(phase) ?? 0;
      setText(count, formatCount(number));
      chip.ariaPressed = String(!view.page && view.state === phase);
      chip.classList.toggle('none', number === 0);
      chip.hidden = number === 0 && view.state !== phase && !ALWAYS_SHOWN.includes(phase);
    }
    if (inputById('search').value !== view.q) inputById('search').value = view.q;
    showProjects('project', projectNames(all), view);
    showHosts('host', hosts, view);
  }
}

/** @param {string} all @param {string[]} names @returns {[string, string][]} */
export function choices(all, names) {
  return ['', ...new Set(names)].map((name) => [name, name || all]);
}

/** @param {string} id @param {string[]} names @param {View} view */
export function showProjects(id, names, view) {
  setChoices(byId(id), choices('All projects', names.slice(0, MAX_PROJECT_CHOICES)), view.project);
}

/** @param {string} id @param {Host[]} hosts @param {View} view */
export function showHosts(id, hosts, view) {
  const names = hosts.map(({ host }) => host);
  setChoices(byId(id), choices('All hosts', names), view.host);
  byId(id).hidden = hosts.length < 2 && !view.host;
}
