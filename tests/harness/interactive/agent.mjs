// A real harness in a terminal, and what a person does with it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertFields } from '../../e2e/support/checks.mjs';
import { inputsOf } from '../requests.mjs';
import { PROFILES } from './profiles.mjs';
import { KEYS } from './terminals.mjs';
import { until } from './until.mjs';

const HOOK_REVIEW = /Hooks need review/;
/** Two presses of Esc that come sooner are read as one key, and much later as two first ones. */
const ESCAPE_GAP_MS = 200;

export class Agent {
  /** Its instance's id, known from its first prompt. */
  id;
  /** What it has been asked, oldest first. */
  prompts = [];
  #desk;

  /** `terminal` and `harness` may be changed when it goes on elsewhere. */
  constructor(desk, terminal, harness) {
    this.#desk = desk;
    this.terminal = terminal;
    this.harness = harness;
  }

  /** Types the harness's command into the terminal's shell, and trusts Codex's hooks if asked. */
  static async start(desk, terminal, harness, { args = [], env = {}, within = [] } = {}) {
    const variables = Object.entries(env).map(([name, value]) => `${name}='${value}'`);
    await terminal.run([...variables, ...within, harness, ...args.map((arg) => `'${arg}'`)].join(' '));
    return Agent.find(desk, terminal, harness);
  }

  /** Waits for one that is starting in the terminal. */
  static async find(desk, terminal, harness) {
    const either = new RegExp(`${PROFILES[harness].ready.source}|${HOOK_REVIEW.source}`);
    if (HOOK_REVIEW.test(await terminal.untilShown(either))) {
      await terminal.send(KEYS.down);
      await terminal.untilShown(/› 2\. Trust all/);
      await terminal.send(KEYS.enter);
    }
    const agent = new Agent(desk, terminal, harness);
    await agent.untilReady();
    return agent;
  }

  untilReady() {
    return this.terminal.untilShown(PROFILES[this.harness].ready);
  }

  /** Gives it a prompt, which must be recorded under its id, and waits for the end of the turn. */
  async ask(text, steps) {
    const { seq } = await this.submit(text, steps);
    await this.untilEvent('turn_ended', seq);
    await this.untilReady();
  }

  /** Has it run a command, and returns while that runs. Its flags must allow the command. */
  async begin(text, command) {
    const { seq } = await this.submit(text, [this.#desk.tools[this.harness].shell(command)]);
    await this.untilEvent('tool_started', seq);
    const isCommand = ({ words }) => words.join(' ') === command;
    await until(() => assert.ok(this.#desk.processes().some(isCommand), `${command} never ran`));
  }

  async interrupt() {
    for (let left = PROFILES[this.harness].escapes ?? 1; left > 0; left--) {
      await this.terminal.send(KEYS.escape);
      if (left > 1) await sleep(ESCAPE_GAP_MS);
    }
  }

  async quit() {
    await this.terminal.submit(PROFILES[this.harness].quit);
    await this.terminal.untilShell();
  }

  instance() {
    return this.#desk.api.instance(this.id);
  }

  /** Waits until its instance has these fields, and resolves to it. */
  untilFields(fields) {
    return until(async () => {
      const instance = await this.instance();
      assertFields(instance, { instance_id: this.id, ...fields });
      return instance;
    });
  }

  untilEvent(event_type, after = 0) {
    return until(async () => {
      const [event] = await this.#desk.api.events({ instance_id: this.id, event_type, after });
      assert.ok(event, `no ${event_type} of ${this.id}:\n${await this.terminal.screen()}`);
      return event;
    });
  }

  /** The model's latest request with this agent's latest prompt in it. */
  lastRequest() {
    const isPrompt = ({ text }) => text?.startsWith(this.prompts.at(-1));
    return this.#desk.requests().findLast(({ body }) => inputsOf(body).some(isPrompt));
  }

  /**
   * Its briefs in that request. With `after`, only those that follow that prompt, which must be
   * there: a reloaded transcript also holds the briefs of earlier returns. A brief may stand on
   * either side of the prompt that it came with, so name a later one.
   */
  briefs({ after } = {}) {
    const texts = inputsOf(this.lastRequest().body).flatMap(({ text }) => text ?? []);
    const start = after ? texts.findIndex((text) => text.startsWith(after)) : 0;
    assert.ok(start >= 0, `the conversation of ${this.id} has lost the prompt "${after}"`);
    return texts.slice(start).flatMap((text) => text.split(`# Brief of ${this.id}`).slice(1));
  }

  /** Gives it a prompt, and resolves to its event. */
  async submit(text, steps) {
    const prompt = this.#desk.script(text, steps);
    this.prompts.push(prompt);
    await this.terminal.submit(prompt);
    const event = await until(async () => {
      const events = await this.#desk.api.events({ event_type: 'prompt_submitted' });
      const found = events.find(({ data }) => data.prompt === prompt);
      assert.ok(found, `"${prompt}" was not recorded:\n${await this.terminal.screen()}`);
      return found;
    });
    this.id ??= event.instance_id;
    assert.equal(event.instance_id, this.id, `"${prompt}" was recorded under another id`);
    return event;
  }
}
