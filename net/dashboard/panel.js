// The side panel, which holds an agent, the health or the hosts.
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { NO_PANEL } from './address.js';
import { Detail } from './detail.js';
import { byId, setChildren, setText } from './dom.js';
import { keyOf } from './fleet.js';
import { stampOf } from './lanes.js';
import { healthPanel, hostsPanel, showSystemButtons } from './system.js';

const TITLES = new Map([
  ['health', 'Health'],
  ['hosts', 'Hosts'],
]);

/** Empty while the panel is shut. @param {View} view */
export const panelTitle = (view) => view.agent || (TITLES.get(view.panel) ?? '');

export class Panel {
  #box = byId('panel');
  #detail;
  /** @type {Element | null} */
  #opener = null;

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#detail = new Detail(changed, go);
    byId('close').addEventListener('click', () => go(NO_PANEL));
    for (const panel of TITLES.keys()) {
      byId(`open-${panel}`).addEventListener('click', () => go({ ...NO_PANEL, panel }));
    }
  }

  /** @param {View} view @param {Feed} feed */
  show(view, feed) {
    const isConnected = feed.link === 'connected';
    const health = isConnected ? feed.health : undefined;
    showSystemButtons(health, feed.hosts);
    this.#setTitle(feed.link === 'locked' ? '' : panelTitle(view));
    if (this.#box.hidden) return;
    byId('detail').hidden = !view.agent;
    byId('system').hidden = Boolean(view.agent);
    if (view.agent) {
      const key = keyOf(view.agent, view.agent_host);
      const agent = feed.agents.find((agent) => agent.key === key);
      if (isConnected) this.#detail.show(view, agent ? stampOf(agent) : '');
    } else if (view.panel === 'health') {
      setChildren(byId('system'), healthPanel(health));
    } else {
      setChildren(byId('system'), hostsPanel(feed.hosts, feed.now()));
    }
  }

  /** The focus goes in as it opens, and back as it shuts. @param {string} title */
  #setTitle(title) {
    if (title === byId('panel-title').textContent) return;
    setText(byId('panel-title'), title);
    if (!this.#box.contains(document.activeElement)) this.#opener = document.activeElement;
    this.#box.hidden = !title;
    this.#box.scrollTop = 0;
    if (title) this.#box.focus();
    else if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }
}
