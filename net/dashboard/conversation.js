// The panel in which an agent's conversation is read, from top to bottom.
/** @import { Agent, Instance } from './types.js' */
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { toConversation } from './address.js';
import { copyable } from './copy.js';
import { summaryOf, wordsOf } from './describe.js';
import { byId, element, inputById, link, series, setChildren, setChoices, setText } from './dom.js';
import { hasStopped, phaseOf } from './fleet.js';
import { formatWhen, plural } from './format.js';
import { Inquiry } from './inquiry.js';
import { mark, unmark } from './marks.js';
import { PassageList, keyOf } from './passage_view.js';
import {
  forgetPlace,
  headerPx,
  returnTo,
  savePlace,
  savedPlace,
  tabIntoView,
} from './reading_place.js';
import { AgentRecord } from './record.js';

const OUTLINE_CHARS = 80;
const INDEX_RETRY_MS = 10_000;
/** How far from the end, or from a prompt's top, still counts as being there. */
const NEAR_PX = 24;

/** @param {Instance} instance @param {string} remote */
function about(instance, remote) {
  const { instance_id, project, harness, model, git, agent_id, parent_id, previous_id } = instance;
  const started = formatWhen(Date.parse(instance.created_at));
  const facts = series(project, git?.branch, harness?.name, model, remote, started);
  const parts = [element('p', 'minor', facts ?? '')];
  if (agent_id && parent_id) parts.push(link(toConversation(parent_id, remote), 'Read its parent'));
  else if (hasStopped(phaseOf(instance))) parts.push(copyable(`rollcall resume ${instance_id}`));
  if (previous_id) parts.push(link(toConversation(previous_id, remote), 'Read what came before'));
  return parts;
}

/** @param {AgentRecord | undefined} record */
function remarksOn(record) {
  if (record?.lacksSubAgents) {
    return [element('p', '', 'Sub-agents are left out until the history is indexed.')];
  }
  const isEmpty = record?.passages.length === 0;
  return isEmpty ? [element('p', '', 'Nothing has been said or done yet.')] : [];
}

/** @param {View} view */
const searchedFor = ({ page, words }) =>
  page === 'search' ? words.split(/[\s\p{P}]+/u).filter(Boolean) : [];

/** @param {View} view */
const addressOf = ({ agent, at }) => `${agent} ${at}`;

/** The steps that have any of the words. @param {AgentRecord} record @param {string[]} words */
function matchesIn(record, words) {
  const folded = words.map((word) => word.toLowerCase());
  return record.passages
    .flatMap(({ steps }) => (words.length > 0 ? steps : []))
    .filter(({ event }) => folded.some((word) => wordsOf(event).toLowerCase().includes(word)))
    .map(({ places }) => places);
}

export class Conversation {
  #scroller = byId('panel');
  #list = new PassageList(byId('passages'));
  /** @type {Inquiry<AgentRecord>} */
  #inquiry;
  /** What was last drawn, and the place last gone to. */
  #drawn = '';
  #at = '';
  #key = '';
  /** Empty until the conversation is drawn and its place is found. */
  #address = '';
  /** @type {string[][]} The places of each step that has a word that was searched for. */
  #matches = [];
  #changed;
  #go;

  /** @param {() => void} changed @param {Go} go */
  constructor(changed, go) {
    this.#changed = changed;
    this.#go = go;
    this.#inquiry = new Inquiry(changed);
    byId('show-details').addEventListener('click', () => go({ tab: '', at: '' }));
    byId('to-end').addEventListener('click', () => this.#toEnd());
    byId('next-match').addEventListener('click', () => this.stepMatch(true));
    const save = () => this.#address && savePlace(this.#address);
    this.#scroller.addEventListener('scroll', save);
    this.#scroller.addEventListener('toggle', save, { capture: true });
    this.#scroller.addEventListener('keydown', tabIntoView);
  }

  /** The next one shown is read afresh, even if it is the same. */
  forget() {
    if (this.#key) forgetPlace();
    this.#key = this.#address = '';
  }

  /** For an agent that is in no list. @param {string} id */
  instanceOf(id) {
    const instance = this.#inquiry.reply?.instance;
    return instance?.instance_id === id ? instance : undefined;
  }

  /** Goes to the next prompt, or to the one before. @param {boolean} forward */
  step(forward) {
    if (!byId('conversation').checkVisibility()) return;
    const top = this.#scroller.getBoundingClientRect().top + headerPx();
    const prompts = [...byId('passages').querySelectorAll(':scope > .prompt')];
    /** @param {Element} one */
    const offset = (one) => one.getBoundingClientRect().top - top;
    // The last few cannot be scrolled to the top, so one that is marked and in view comes first.
    const marked = prompts.findIndex(
      (one) =>
        one.matches('.found') && offset(one) > 0 && offset(one) < this.#scroller.clientHeight,
    );
    let next = forward
      ? prompts.find((one) => offset(one) > NEAR_PX)
      : prompts.findLast((one) => offset(one) < 0);
    if (marked !== -1) next = prompts[marked + (forward ? 1 : -1)];
    if (!next) return;
    this.#at = '';
    this.#go({ at: next.getAttribute('data-place') ?? '' });
  }

  /** Goes round the matches of a search. @param {boolean} forward */
  stepMatch(forward) {
    if (!byId('conversation').checkVisibility() || this.#matches.length === 0) return;
    const present = this.#matches.findIndex((places) => places.includes(this.#at));
    const next = forward ? (present + 1) % this.#matches.length : Math.max(present, 0) - 1;
    this.#at = '';
    this.#go({ at: this.#matches.at(next)?.[0] });
  }

  /** @param {View} view @param {Feed} feed @param {Agent | undefined} agent If it is listed. */
  show(view, feed, agent) {
    const remote = view.agent_host || (agent?.remote ?? '');
    const key = JSON.stringify([view.agent, view.agent_host, feed.returns]);
    if (key !== this.#key) this.#begin(key);
    const inquiry = this.#inquiry;
    if (feed.link === 'connected') {
      const hosts = feed.hosts.map(({ host }) => host);
      const sizes = feed.hosts.map(({ verified_size }) => verified_size);
      // The index is built without the log growing, so it is asked for again now and then.
      const retry = inquiry.reply?.lacksSubAgents && Math.floor(feed.now() / INDEX_RETRY_MS);
      const news = [sizes, retry || 0];
      inquiry.ask(view.at, news, () => read(inquiry.reply, view, remote ? [remote] : hosts));
    }
    const record = inquiry.reply;
    setChildren(byId('conversation-status'), inquiry.status() ?? remarksOn(record));
    const instance = agent?.instance ?? record?.instance;
    if (!record || !instance) return;
    const drawn = [record.revision, instance.shown_as, searchedFor(view)].join();
    if (drawn !== this.#drawn) {
      this.#draw(record, instance, record.host === feed.hosts[0]?.host ? '' : record.host);
      this.#matches = matchesIn(record, searchedFor(view));
      byId('next-match').hidden = this.#matches.length === 0;
      setText(byId('next-match'), `Next match (${this.#matches.length})`);
      this.#drawn = drawn;
    }
    if (inquiry.isBehind) return;
    const saved = this.#address ? undefined : savedPlace(addressOf(view));
    if (view.at !== this.#at) this.#goTo(view);
    if (saved) {
      this.#list.unfold(saved.unfolded);
      returnTo(saved);
    }
    this.#address = addressOf(view);
  }

  /** @param {string} key */
  #begin(key) {
    this.#key = key;
    this.#drawn = this.#at = this.#address = '';
    this.#inquiry = new Inquiry(this.#changed);
    this.#list = new PassageList(byId('passages'));
    for (const id of ['about', 'passages', 'outline']) setChildren(byId(id), []);
    byId('unread').hidden = true;
  }

  /** A reader at the end stays there. @param {AgentRecord} record @param {Instance} instance */
  #draw(record, instance, remote = '') {
    const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
    const follows = scrollTop > 0 && scrollTop + clientHeight > scrollHeight - NEAR_PX;
    setChildren(byId('about'), about(instance, remote));
    this.#list.show(record);
    byId('unread').hidden = !record.isCut;
    /** @type {[string, string][]} */
    const prompts = record.passages
      .filter(({ kind }) => kind === 'prompt')
      .map((one, i) => [keyOf(one), `${i + 1}. ${summaryOf(one.steps[0].event, OUTLINE_CHARS)}`]);
    const chosen = inputById('outline').value;
    setChoices(byId('outline'), [['', plural(prompts.length, 'prompt')], ...prompts], chosen);
    if (follows) this.#toEnd();
  }

  /** @param {View} view */
  #goTo(view) {
    const { at } = view;
    this.#at = at;
    for (const old of byId('passages').querySelectorAll('.found')) {
      old.classList.remove('found');
      unmark(old);
    }
    const outline = inputById('outline');
    outline.value = at;
    outline.value ||= '';
    const found = this.#list.reveal(at);
    if (!found) return this.#scroller.scrollTo(0, 0);
    found.classList.add('found');
    mark(found.querySelector('.text, .said') ?? found, searchedFor(view));
    found.style.scrollMarginTop = `${headerPx() + NEAR_PX / 2}px`;
    const marked = found.querySelector('mark');
    (marked ?? found).scrollIntoView({ block: marked ? 'center' : 'start' });
  }

  #toEnd() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }
}

/** @param {AgentRecord | undefined} known @param {View} view @param {string[]} hosts */
async function read(known, view, hosts) {
  const record = known ?? (await AgentRecord.find(view.agent, hosts));
  await record.read();
  await record.reach(view.at);
  if (!known) await record.readSubAgents(savedPlace(addressOf(view))?.unfolded ?? []);
  return record;
}
