// Joins the parts. The page is a function of the view, the feed and the clock: a change to any of
// them asks for a redraw, and `draw` is the only place that the parts are shown from.
/** @import { Go } from './address.js' */
/** @import { Group } from './fleet.js' */
import { NO_PANEL, readAddress, writeAddress } from './address.js';
import { useToken } from './api.js';
import { byId, setText } from './dom.js';
import { Feed } from './feed.js';
import { Filters } from './filters.js';
import { grouped, keyOf, listed, matching } from './fleet.js';
import { dotted, formatCount, formatMoment, plural } from './format.js';
import { listenForKeys } from './keys.js';
import { Lanes } from './lanes.js';
import { showNotices } from './notices.js';
import { Panel, panelTitle } from './panel.js';
import { Roll } from './roll.js';
import { Scrubber } from './scrubber.js';
import { takeToken } from './token.js';

const TICK_MS = 1000;

useToken(takeToken());
let view = readAddress();
/** @type {Group[] | undefined} Worked out again only for a new view or list, not for a scroll. */
let groups;
let frame = 0;

const feed = new Feed(() => {
  if (feed.link !== 'connected') lanes.forget();
  showTitle(); // Now, because a hidden tab gets no frames.
  regroup();
});
const lanes = new Lanes(redraw);
const filters = new Filters(go);
const scrubber = new Scrubber(go);
const panel = new Panel(redraw, go);
const roll = new Roll(redraw, ({ instance, remote }) => {
  go({ ...NO_PANEL, agent: instance.instance_id, agent_host: remote });
});

/** @type {Go} */
function go(changes) {
  const wasShut = !panelTitle(view);
  view = { ...view, ...changes };
  writeAddress(view, { isStep: wasShut && panelTitle(view) !== '' });
  feed.ask(view.host, view.as_of);
  regroup();
}

function regroup() {
  groups = undefined;
  redraw();
}

function redraw() {
  frame ||= requestAnimationFrame(draw);
}

function draw() {
  frame = 0;
  const isConnected = feed.link === 'connected';
  const period = scrubber.follow(view, feed.now());
  groups ??= select(period.start);
  showNotices(feed, view, groups.length === 0, go);
  scrubber.show(view, isConnected);
  panel.show(view, feed);
  const rows = roll.show(groups, keyOf(view.agent, view.agent_host));
  for (const { agent, row } of rows)
    row.show(agent, lanes.get(agent), period, feed.hosts.length > 1);
  if (isConnected)
    lanes.want(
      rows.map(({ agent }) => agent),
      period,
      feed.now(),
    );
}

/** Applies the filters, and shows what they let through. @param {number} start */
function select(start) {
  const matches = matching(feed.agents, view);
  const agents = listed(matches, view, start);
  const earlier = view.state ? 0 : matches.length - agents.length;
  filters.show(view, feed.agents, matches, feed.hosts);
  const tally = dotted(
    plural(agents.length, 'agent'),
    feed.asOf && `as of ${formatMoment(Date.parse(feed.asOf))}`,
    earlier > 0 && `${formatCount(earlier)} more closed earlier`,
    feed.omitted > 0 && `${formatCount(feed.omitted)} more not loaded; see rollcall ls`,
  );
  setText(byId('tally'), tally);
  return grouped(agents);
}

function showTitle() {
  const isCurrent = feed.link === 'connected' && !feed.asOf;
  const waiting = isCurrent ? feed.agents.filter(({ phase }) => phase === 'waiting').length : 0;
  document.title = dotted(waiting > 0 && `${waiting} waiting`, 'rollcall');
}

// Also fires when an address with a new token is pasted into this tab.
addEventListener('popstate', () => {
  if (location.hash) {
    useToken(takeToken());
    feed.hurry();
  }
  view = readAddress();
  feed.ask(view.host, view.as_of);
  regroup();
});
listenForKeys(roll, go);
setInterval(redraw, TICK_MS);
feed.ask(view.host, view.as_of);
feed.run();
