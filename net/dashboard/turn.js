// The state that an agent's events lead to, by the rules of the daemon's own fold. No I/O.
/** @import { Step } from './spans.js' */

/** @typedef {{tool: string, command: string, id: string}} Call */

const MAX_CALLS = 100;

/** @param {Call} a @param {Call} b */
export const isSame = (a, b) =>
  a.id && b.id ? a.id === b.id : a.tool === b.tool && a.command === b.command;

export class Turn {
  /** @type {(Call & {asks?: boolean})[]} Those not seen to finish. */
  #calls = [];
  #isOver = false;
  #hasHooks;

  /** @param {string} state @param {boolean} hasHooks */
  constructor(state, hasHooks) {
    this.state = state;
    this.#hasHooks = hasHooks;
  }

  /** @param {Step} step */
  follow({ type, state, call, isQuestion = false, hasHooks }) {
    this.#hasHooks = hasHooks ?? this.#hasHooks;
    const isNewTurn = type === 'prompt_submitted' && (this.state !== 'working' || this.#isOver);
    if (isNewTurn || type === 'instance_resumed') this.#calls = [];
    if (type === 'prompt_submitted') this.#isOver = false;
    if (type === 'turn_ended') this.#isOver = true;
    if (call && type === 'input_requested') this.#ask(call, isQuestion);
    if (call && type === 'tool_started') {
      this.#open(call);
      this.#goOn();
    } else if (call && type === 'tool_finished') {
      const index = this.#calls.findIndex((open) => isSame(open, call));
      if (index !== -1) this.#calls.splice(index, 1);
      // A harness may tell of a call's end after the turn's.
      if (!this.#isOver || !this.#hasHooks) this.#goOn();
    } else if (state) {
      this.state = state;
      if (state !== 'waiting') for (const open of this.#calls) open.asks = false;
    }
  }

  /** @param {Call} call */
  #open(call) {
    this.#calls = [...(this.#isOver ? [] : this.#calls.slice(1 - MAX_CALLS)), { ...call }];
    this.#isOver = false;
    return this.#calls[this.#calls.length - 1];
  }

  /**
   * What a request leaves out matches anything.
   * @param {Call} request @param {boolean} isQuestion
   */
  #ask({ tool, command }, isQuestion) {
    const known = this.#calls.findLast(
      (open) => (!tool || open.tool === tool) && (!command || open.command === command),
    );
    // Only a question is sure to be answered under its tool's name. Any other work ends the rest.
    const unseen = { tool: isQuestion ? tool : '', command, id: '' };
    (known && !this.#isOver ? known : this.#open(unseen)).asks = true;
  }

  /** One call may ask while others start and finish. */
  #goOn() {
    this.#calls = this.#calls.filter(({ asks, tool }) => !asks || tool);
    this.state = this.#calls.some(({ asks }) => asks) ? 'waiting' : 'working';
  }
}
