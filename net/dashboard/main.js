// Joins the parts. The page is a function of the view, the feed and the clock: a change to any of
// them asks for a redraw, and `draw` is the only place that the parts are shown from.
/** @import { Go } from './address.js' */
/** @import { Agent } from './types.js' */
import { NO_PANEL, readAddress, viewAfterMove, writeAddress } from './address.js';
import { useToken } from './api.js';
import { byId, inputById, setText } from './dom.js';
import { Feed } from './feed.js';
import { Filters } from './filters.js';
import { listed, matching, opened, ordered } from './fleet.js';
import { dotted, formatCount, formatMoment, plural } from './format.js';
import { listenForKeys } from './keys.js';
import { Lanes } from './lanes.js';
import { showLimits } from './limits.js';
import { showNotices } from './notices.js';
import { Pages } from './pages.js';
import { Panel } from './panel.js';
import { Roll } from './roll.js';
import { Scrubber } from './scrubber.js';
import { takePasted, takeToken } from './token.js';

const TICK_MS = 1000;

useToken(takeToken());
let view = readAddress();
/** @type {Agent[] | undefined} Worked out again only for a new view or list, not for a scroll. */
let agents;
let frame = 0;
let returns = 0;

const feed = new Feed(() => {
  // No part has to know which of its words were copied from the events that lost theirs.
  if (feed.hasErased) location.reload();
  if (returns !== feed.returns) lanes.forget();
  returns = feed.returns;
  showTitle(); // Now, because a hidden tab gets no frames.
  relist();
});
const lanes = new Lanes(redraw);
const filters = new Filters(go);
const scrubber = new Scrubber(go);
const pages = new Pages(redraw, go);
const panel = new Panel(redraw, go);
const roll = new Roll(redraw, ({ instance, remote }, tab) => {
  go({ ...NO_PANEL, agent: instance.instance_id, agent_host: remote, tab });
});

/** @type {Go} */
function go(changes) {
  view = { ...view, ...changes };
  writeAddress(view);
  feed.ask(view.host, view.as_of);
  relist();
}

function relist() {
  agents = undefined;
  redraw();
}

function redraw() {
  frame ||= requestAnimationFrame(draw);
}

function draw() {
  frame = 0;
  const isConnected = feed.link === 'connected';
  const period = scrubber.follow(view, feed.now());
  agents ??= select(period.start);
  showNotices(feed, view, agents.length === 0, go);
  pages.show(view, feed);
  const open = opened(feed.agents, view);
  panel.show(view, feed, open);
  if (byId('fleet').hidden) return;
  scrubber.show(view, isConnected);
  showLimits(view.as_of ? [] : feed.limits, period.moment);
  const rows = roll.show(agents, open?.key);
  for (const { agent, row } of rows)
    row.show(agent, lanes.get(agent), period, feed.hosts.length > 1);
  if (isConnected)
    lanes.want(
      rows.map(({ agent }) => agent),
      period,
      feed.now(),
      feed.asOf,
    );
}

/** Applies the filters, and shows what they let through. @param {number} start */
function select(start) {
  const matches = matching(feed.agents, view);
  const shown = listed(matches, view, start);
  const earlier = view.state ? 0 : matches.length - shown.length;
  filters.show(view, feed.agents, matches, feed.hosts);
  const tally = dotted(
    plural(shown.length, 'agent'),
    feed.asOf && `as of ${formatMoment(Date.parse(feed.asOf))}`,
    earlier > 0 && `${formatCount(earlier)} more closed earlier`,
    feed.omitted > 0 && `${formatCount(feed.omitted)} more not loaded; see rollcall ls`,
  );
  setText(byId('tally'), tally);
  return ordered(shown);
}

function showTitle() {
  const isCurrent = feed.link === 'connected' && !feed.asOf;
  const count = isCurrent ? feed.agents.filter(({ instance }) => instance.needs_you).length : 0;
  document.title = dotted(count > 0 && `${count} need${count === 1 ? 's' : ''} you`, 'rollcall');
}

// Also fires when an address with a new token is pasted into this tab.
addEventListener('popstate', () => {
  if (location.hash) {
    useToken(takeToken());
    feed.hurry();
  }
  view = viewAfterMove(view);
  feed.ask(view.host, view.as_of);
  relist();
});
byId('notice').addEventListener('change', () => {
  useToken(takePasted(inputById('token').value));
  inputById('token').value = '';
  feed.tokensPasted++;
  feed.hurry();
});
document.addEventListener('click', ({ target }) => {
  const changes = /** @type {Element} */ (target).closest('[data-go]')?.getAttribute('data-go');
  if (changes) go(JSON.parse(changes));
});
document.addEventListener('change', ({ target }) => {
  if (target instanceof HTMLSelectElement) go({ [target.name]: target.value });
});
listenForKeys({ roll, pages, conversation: panel.conversation }, go);
setInterval(redraw, TICK_MS);
feed.ask(view.host, view.as_of);
feed.run();
