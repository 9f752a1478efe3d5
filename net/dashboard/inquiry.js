// A question to the daemon that follows the view. One is under way at a time, and it is put again
// while the daemon is away or is building its index.
import { NO_ANSWER, Refusal } from './api.js';
import { element } from './dom.js';
import { formatCount } from './format.js';

const RETRY_MS = 1000;

/** @template Reply */
export class Inquiry {
  /** @type {Reply | undefined} It stays until the next question is answered or refused. */
  reply;
  /** @type {unknown} */
  #error;
  #wanted = '';
  #asked = '';
  #answered = '';
  #busy = false;
  #changed;

  /** @param {() => void} changed Should call `ask` again. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** Whether `reply` is not yet for the latest question. */
  get isBehind() {
    return this.#answered !== this.#wanted;
  }

  /**
   * @param {unknown} question @param {unknown} news The same question is put again if this changes.
   * @param {() => Promise<Reply>} fetch
   */
  async ask(question, news, fetch) {
    const wanted = (this.#wanted = JSON.stringify(question));
    const asked = JSON.stringify([question, news]);
    if (this.#busy || asked === this.#asked) return;
    this.#asked = asked;
    this.#busy = true;
    try {
      this.reply = await fetch();
      this.#error = undefined;
      this.#answered = wanted;
    } catch (error) {
      this.#error = error;
      const isFinal = error instanceof Refusal && error.status < 500;
      if (isFinal || wanted !== this.#answered) this.reply = undefined;
      if (!isFinal) setTimeout(() => (this.#asked = ''), RETRY_MS);
    }
    this.#busy = false;
    this.#changed();
  }

  /** Why there is no good reply, if there is none. @returns {Element[] | undefined} */
  status() {
    if (!this.#error) return this.reply ? undefined : [element('p', '', 'Loading…')];
    if (!(this.#error instanceof Refusal)) return [element('p', 'warning', NO_ANSWER)];
    const { indexed, total } = this.#error.body;
    if (indexed === undefined || !total) return [element('p', 'warning', this.#error.message)];
    const text = `Indexing the history: ${formatCount(indexed)} of ${formatCount(total)} events.`;
    const bar = Object.assign(element('progress'), { max: total, value: indexed, ariaLabel: text });
    return [element('p', '', text), bar];
  }
}
