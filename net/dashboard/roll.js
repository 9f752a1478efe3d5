// The list of agents. Only the rows in view exist as elements; the rest are a height.
/** @import { Agent } from './types.js' */
import { arrange, byId } from './dom.js';
import { AgentRow } from './row.js';

const MARGIN_PX = 200;

export class Roll {
  #box = byId('roll');
  #content = byId('rows');
  /** @type {Agent[]} */
  #agents = [];
  /** @type {Map<string, AgentRow>} */
  #rows = new Map();
  #rowPx = 0;
  /** The key of the agent that the keyboard is on. */
  #cursor = '';
  #changed;
  #open;

  /** @param {() => void} changed @param {(agent: Agent, tab: string) => void} open */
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

  openCurrent(tab = '') {
    const agent = this.#agents.find(({ key }) => key === this.#cursor);
    if (agent) this.#open(agent, tab);
  }

  /** Moves the cursor down by so many agents, or up, and stops at the ends. @param {number} by */
  move(by) {
    const from = this.#agents.findIndex(({ key }) => key === this.#cursor);
    const index = Math.max(0, Math.min(this.#agents.length - 1, from + by));
    if (!this.#agents[index]) return;
    this.#cursor = this.#agents[index].key;
    const top = index * this.#rowPx;
    const lowest = top + this.#rowPx - this.#box.clientHeight;
    this.#box.scrollTop = Math.max(lowest, Math.min(top, this.#box.scrollTop));
    this.#changed();
  }

  /**
   * @param {Agent[]} agents
   * @param {string | undefined} openKey The agent whose details are showing.
   * @returns {{agent: Agent, row: AgentRow}[]} The rows in view, for the caller to fill.
   */
  show(agents, openKey) {
    this.#agents = agents;
    // The style sheet sets the height, which differs on a narrow screen.
    this.#rowPx = parseFloat(getComputedStyle(this.#box).getPropertyValue('--row-height'));
    this.#content.style.height = `${agents.length * this.#rowPx}px`;
    const { scrollTop, clientHeight } = this.#box;
    const first = Math.max(0, Math.floor((scrollTop - MARGIN_PX) / this.#rowPx));
    const end = Math.ceil((scrollTop + clientHeight + MARGIN_PX) / this.#rowPx);
    this.#box.removeAttribute('aria-activedescendant');
    const inView = agents
      .slice(first, end)
      .map((agent, index) => ({ agent, row: this.#rowFor(agent.key, first + index, openKey) }));
    this.#rows = new Map(inView.map(({ agent, row }) => [agent.key, row]));
    arrange(
      this.#content,
      inView.map(({ row }) => row.element),
    );
    return inView;
  }

  /** @param {string} key @param {number} index @param {string | undefined} openKey */
  #rowFor(key, index, openKey) {
    const row = this.#rows.get(key) ?? new AgentRow();
    row.element.style.top = `${index * this.#rowPx}px`;
    Object.assign(row.element, {
      id: key,
      role: 'option',
      ariaPosInSet: index + 1,
      ariaSetSize: this.#agents.length,
      ariaSelected: key === openKey,
    });
    row.element.classList.toggle('cursor', key === this.#cursor);
    if (key === this.#cursor) this.#box.setAttribute('aria-activedescendant', key);
    return row;
  }
}
