// The list of agents. Only the rows in view exist as elements; the rest are a height.
/** @import { Agent } from './types.js' */
/** @import { Group } from './fleet.js' */
import { arrange, byId } from './dom.js';
import { AgentRow, HeadingRow } from './row.js';

/** @typedef {{key: string, top: number, group: Group, agent?: Agent, position: number}} Slot */

const MARGIN_PX = 200;

export class Roll {
  #box = byId('roll');
  #content = byId('rows');
  /** @type {Slot[]} */
  #slots = [];
  /** @type {Agent[]} */
  #agents = [];
  /** @type {Map<string, AgentRow | HeadingRow>} */
  #rows = new Map();
  #rowPx = 0;
  #headingPx = 0;
  /** @type {Group[]} */
  #groups = [];
  /** The key of the agent that the keyboard is on. */
  #cursor = '';
  #changed;
  #open;

  /** @param {() => void} changed @param {(agent: Agent) => void} open */
  constructor(changed, open) {
    this.#changed = changed;
    this.#open = open;
    this.#box.addEventListener('scroll', changed, { passive: true });
    new ResizeObserver(changed).observe(this.#box);
    this.#box.addEventListener('click', ({ target }) => {
      const clicked = /** @type {Element} */ (target).closest('.agent');
      if (!clicked) return;
      this.#cursor = clicked.id;
      this.openCurrent();
    });
  }

  focus() {
    this.#box.focus();
  }

  openCurrent() {
    const agent = this.#agents.find(({ key }) => key === this.#cursor);
    if (agent) this.#open(agent);
  }

  /** Moves the cursor down by so many agents, or up, and stops at the ends. @param {number} by */
  move(by) {
    const from = this.#agents.findIndex(({ key }) => key === this.#cursor);
    const agent = this.#agents[Math.max(0, Math.min(this.#agents.length - 1, from + by))];
    const slot = agent && this.#slots.find((slot) => slot.agent === agent);
    if (!slot) return;
    this.#cursor = agent.key;
    const lowest = slot.top + this.#rowPx - this.#box.clientHeight;
    const highest = slot.top - this.#headingPx;
    this.#box.scrollTop = Math.max(lowest, Math.min(highest, this.#box.scrollTop));
    this.#changed();
  }

  /**
   * @param {Group[]} groups The same array for as long as nothing in it changes.
   * @param {string} openKey The agent whose details are showing.
   * @returns {{agent: Agent, row: AgentRow}[]} The rows in view, for the caller to fill.
   */
  show(groups, openKey) {
    this.#layOut(groups);
    const top = this.#box.scrollTop - MARGIN_PX;
    const bottom = top + this.#box.clientHeight + 2 * MARGIN_PX;
    const inView = this.#slots.filter((slot) => slot.top >= top && slot.top < bottom);
    this.#box.removeAttribute('aria-activedescendant');
    this.#rows = new Map(inView.map((slot) => [slot.key, this.#rowFor(slot, openKey)]));
    arrange(
      this.#content,
      [...this.#rows.values()].map((row) => row.element),
    );
    return inView.flatMap(({ key, agent }) => {
      const row = this.#rows.get(key);
      return agent && row instanceof AgentRow ? [{ agent, row }] : [];
    });
  }

  /** @param {Group[]} groups */
  #layOut(groups) {
    // The style sheet sets the heights, which differ on a narrow screen.
    const style = getComputedStyle(this.#box);
    const rowPx = parseFloat(style.getPropertyValue('--row-height'));
    if (groups === this.#groups && rowPx === this.#rowPx) return;
    this.#groups = groups;
    this.#rowPx = rowPx;
    this.#headingPx = parseFloat(style.getPropertyValue('--heading-height'));
    this.#agents = groups.flatMap((group) => group.agents);
    this.#slots = [];
    let top = 0;
    let position = 0;
    for (const group of groups) {
      this.#slots.push({ key: group.key, top, group, position });
      top += this.#headingPx;
      for (const agent of group.agents) {
        this.#slots.push({ key: agent.key, top, group, agent, position: ++position });
        top += rowPx;
      }
    }
    this.#content.style.height = `${top}px`;
  }

  /** @param {Slot} slot @param {string} openKey */
  #rowFor({ key, top, group, agent, position }, openKey) {
    const row = this.#rows.get(key) ?? (agent ? new AgentRow() : new HeadingRow());
    row.element.style.top = `${top}px`;
    if (row instanceof HeadingRow) {
      row.show(group);
      return row;
    }
    Object.assign(row.element, {
      id: key,
      role: 'option',
      ariaPosInSet: position,
      ariaSetSize: this.#agents.length,
      ariaSelected: key === openKey,
    });
    row.element.classList.toggle('cursor', key === this.#cursor);
    if (key === this.#cursor) this.#box.setAttribute('aria-activedescendant', key);
    return row;
  }
}
