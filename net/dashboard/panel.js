// The side panel, which holds an agent, its conversation, the health or the hosts.
/** @import { Agent } from './types.js' */
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { NO_PANEL } from './address.js';
import { Conversation } from './conversation.js';
import { Detail } from './detail.js';
import { byId, setChildren, setText } from './dom.js';
import { titleOf } from './fleet.js';
import { dotted } from './format.js';
import { healthPanel, hostsPanel, showSystemButtons } from './system.js';

const TITLES = new Map([
  ['health', 'Health'],
  ['hosts', 'Hosts'],
]);

export class Panel {
  #box = byId('panel');
  #detail;
  conversation;
  /** @type {Element | null} */
  #opener = null;
  /** What it is open on, or ''. */
  #subject = '';

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#detail = new Detail(changed, go);
    this.conversation = new Conversation(changed, go);
    byId('close').addEventListener('click', () => go(NO_PANEL));
    for (const panel of TITLES.keys()) {
      byId(`open-${panel}`).addEventListener('click', () => go({ ...NO_PANEL, panel }));
    }
  }

  /** @param {View} view @param {Feed} feed @param {Agent | undefined} agent If it is listed. */
  show(view, feed, agent) {
    const isConnected = feed.link === 'connected';
    const health = isConnected ? feed.health : undefined;
    showSystemButtons(health, feed.hosts);
    const subject = view.agent || (TITLES.get(view.panel) ?? '');
    const isReading = view.agent !== '' && view.tab === 'conversation';
    this.#turnTo(feed.link === 'locked' ? '' : dotted(subject, isReading && view.tab));
    const instance = agent?.instance ?? this.conversation.instanceOf(view.agent);
    setText(byId('panel-title'), instance ? titleOf(instance) : subject);
    if (this.#box.hidden) return;
    byId('detail').hidden = !view.agent || isReading;
    byId('conversation').hidden = byId('reading-tools').hidden = !isReading;
    byId('system').hidden = Boolean(view.agent);
    if (isReading) {
      this.conversation.show(view, feed, agent);
    } else if (view.agent) {
      this.#detail.show(view, feed, agent);
    } else if (view.panel === 'health') {
      setChildren(byId('system'), healthPanel(health));
    } else {
      setChildren(byId('system'), hostsPanel(feed.hosts, feed.now()));
    }
  }

  /** The focus goes in as it opens, and back as it shuts. @param {string} subject */
  #turnTo(subject) {
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#detail.forget();
    this.conversation.forget();
    if (!this.#box.contains(document.activeElement)) this.#opener = document.activeElement;
    this.#box.hidden = !subject;
    this.#box.scrollTop = 0;
    if (subject) this.#box.focus();
    else if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }
}
