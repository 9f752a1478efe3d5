// Draws one lane of the timeline: a path for each kind of thing, however many events there are.
/** @import { Agent, Period } from './types.js' */
/** @import { Lane } from './lanes.js' */
import { setChildren } from './dom.js';
import { hasStopped } from './fleet.js';

const SVG = 'http://www.w3.org/2000/svg';
const WIDTH = 1000;
const THINNEST = 2;

/** The top and the height of a span, in a lane 28 high. Height tells them apart as colour does. */
const BANDS = {
  unread: [16, 2],
  stale: [16, 2],
  idle: [15, 4],
  active: [14, 6],
  working: [12, 10],
  waiting: [11, 12],
};

export function createLane() {
  const lane = document.createElementNS(SVG, 'svg');
  lane.setAttribute('viewBox', `0 0 ${WIDTH} 28`);
  lane.setAttribute('preserveAspectRatio', 'none');
  lane.setAttribute('aria-hidden', 'true');
  return lane;
}

/** @param {string} className @param {Iterable<string>} pieces */
function path(className, pieces) {
  const made = document.createElementNS(SVG, 'path');
  made.setAttribute('class', className);
  made.setAttribute('d', [...new Set(pieces)].join(''));
  return made;
}

/** @param {Agent} agent @param {Lane | undefined} lane @param {Period} period */
function bandsOf({ instance, phase }, lane, period) {
  const end = instance.closed_at ? Date.parse(instance.closed_at) : period.end;
  const unread = { phase: 'unread', start: Date.parse(instance.created_at), end };
  if (!lane) return [unread];
  const spans = lane.spans.map((span) => ({
    phase: span.phase === 'lost' || span.phase === 'gone' ? 'stale' : span.phase,
    start: Date.parse(span.start),
    end: span.end ? Date.parse(span.end) : end,
  }));
  // The log need not tell of the stop: that of a host that has gone silent cannot.
  const last = spans.at(-1);
  if (hasStopped(phase) && !instance.closed_at && last && last.phase !== 'stale') {
    const start = Math.max(last.start, Date.parse(instance.last_heartbeat));
    last.end = start;
    spans.push({ phase: 'stale', start, end });
  }
  if (lane.whole && !instance.imported) return spans;
  return [{ ...unread, end: spans[0]?.start ?? end }, ...spans];
}

/**
 * @param {SVGElement} svg @param {Agent} agent
 * @param {Lane | undefined} lane @param {Period} period
 */
export function drawLane(svg, agent, lane, period) {
  const { start, end } = period;
  /** @param {number} time */
  const xOf = (time) =>
    Math.round(WIDTH * Math.min(1, Math.max(0, (time - start) / (end - start))));
  const spans = bandsOf(agent, lane, period).filter((span) => span.end > start && span.start < end);
  const bands = Object.entries(BANDS).map(([phase, [top, height]]) => {
    const boxes = spans
      .filter((span) => span.phase === phase)
      .map((span) => {
        const left = Math.min(xOf(span.start), WIDTH - THINNEST);
        const right = Math.max(xOf(span.end), left + THINNEST);
        return `M${left} ${top}H${right}v${height}H${left}z`;
      });
    return path(`band ${phase}`, boxes);
  });
  const inView = (lane?.marks ?? [])
    .map(({ kind, time }) => ({ kind, time: Date.parse(time) }))
    .filter(({ time }) => time >= start && time <= end);
  const marks = ['prompt', 'checkpoint', 'failure'].map((mark) => {
    const stroke = mark === 'prompt' ? '4v5' : '6v0.01';
    const marked = inView.filter(({ kind }) => kind === mark);
    return path(
      `mark-${mark}`,
      marked.map(({ time }) => `M${xOf(time)} ${stroke}`),
    );
  });
  setChildren(
    svg,
    [...bands, ...marks].filter((made) => made.getAttribute('d')),
  );
}
