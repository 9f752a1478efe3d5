// What the page says when it has no list to show, or one that cannot be trusted.
/** @import { Go, View } from './address.js' */
/** @import { Feed } from './feed.js' */
import { NO_FILTERS, toPage } from './address.js';
import { button, byId, element, link, setChildren, setText } from './dom.js';
import { formatMoment } from './format.js';

/** @param {string} title @param {string} text @param {Element[]} more */
const notice = (title, text, ...more) => [
  element('h2', '', title),
  element('p', '', text),
  ...more,
];
/** @param {string} line */
const command = (line) => element('pre', '', line);

/** For a page of history with nothing on it. @param {string} text */
export const importAdvice = (text) => [
  element('p', '', text),
  element('p', '', 'To add the conversations from before rollcall was set up, run:'),
  command('rollcall import'),
];

function tokenField() {
  const label = 'Paste the address, then Enter';
  const names = { id: 'token', placeholder: label, ariaLabel: label };
  return Object.assign(element('input'), names, { autocomplete: 'off', spellcheck: false });
}

/** Whether the list that it has is of another moment. @param {Feed} feed @param {View} view */
const isUnknown = (feed, view) => feed.link === 'away' && feed.asOf !== view.as_of;

/** @param {Feed} feed @param {View} view @param {Go} go */
function whyEmpty(feed, view, go) {
  if (feed.link === 'connecting') return [element('p', '', 'Loading…')];
  if (feed.link === 'locked') {
    const text = 'It has none, or one that the daemon refuses. To open it with the right one, run:';
    const advice = 'To keep the token out of the browser’s history, add --no-open and paste here:';
    const paste = [element('p', '', advice), tokenField()];
    const refusal = element('p', 'warning', 'The daemon refused that token.');
    if (feed.tokensRefused > 0) paste.push(refusal);
    return notice('This page needs a token', text, command('rollcall ui'), ...paste);
  }
  if (feed.link === 'away' && feed.agents.length === 0) {
    const text = 'This page keeps trying. To start the daemon, run:';
    return notice('The daemon is away', text, command('rollcall start'));
  }
  if (isUnknown(feed, view)) {
    return notice('That moment is not known', 'The daemon is away, and only it could say.');
  }
  if (feed.refusal) {
    const reset = button('Reset the view', () => go({ ...NO_FILTERS, as_of: '' }));
    return notice('The daemon refused', feed.refusal, reset);
  }
  if (view.q || view.project || view.state || view.host) {
    const clear = button('Clear the filters', () => go(NO_FILTERS));
    const search = link({ ...toPage('search'), q: '', words: view.q }, 'Search what was said');
    const ways = view.q ? [clear, search] : [clear];
    return notice('No agent matches', 'Nothing on the roll passes these filters.', ...ways);
  }
  if (feed.agents.length > 0) {
    const show = button('Show closed agents', () => go({ state: 'closed' }));
    return notice('All quiet', 'Every agent closed before this timeline starts.', show);
  }
  if (feed.asOf) return notice('Nobody was here', 'The roll was empty at that moment.');
  return notice(
    'Nobody is on the roll yet',
    'Hook into the harnesses that you have installed. Each new conversation then appears here.',
    command('rollcall setup'),
    element('p', '', 'Or put any other program on the roll:'),
    command('rollcall run -- make test'),
  );
}

/** @param {Feed} feed @param {View} view @param {boolean} isEmpty @param {Go} go */
export function showNotices(feed, view, isEmpty, go) {
  const blank = isEmpty || feed.link === 'locked' || feed.refusal !== '' || isUnknown(feed, view);
  document.body.dataset.link = feed.link;
  byId('roll').hidden = blank;
  byId('notice').hidden = !blank;
  setChildren(byId('notice'), blank ? whyEmpty(feed, view, go) : []);

  const isOutdated = feed.link === 'away' && feed.agents.length > 0;
  const warning =
    `The daemon is away. This is what it last said, at ${formatMoment(feed.heardAt)}. ` +
    'The page goes on when it is back. “rollcall start” starts it.';
  byId('banner').hidden = !isOutdated;
  setText(byId('banner'), isOutdated ? warning : '');
}
