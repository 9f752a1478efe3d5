// Bar charts as SVG. The colours are mid tones on no background, to suit light and dark pages.
import { format } from './report.mjs';

const [WIDTH, LEFT, RIGHT, ROW, BAR] = [720, 150, 90, 30, 18];
const [INK, OURS, THEIRS] = ['#757d87', '#2f81f7', '#9aa3ad'];

function row({ bar, median, min, max }, top, largest) {
  const x = (value) => LEFT + Math.round((value / largest) * (WIDTH - LEFT - RIGHT));
  const middle = top + BAR / 2;
  return [
    `<text x="${LEFT - 10}" y="${middle + 5}" text-anchor="end">${bar.label}</text>`,
    `<rect x="${LEFT}" y="${top}" width="${x(median) - LEFT}" height="${BAR}" rx="2"` +
      ` fill="${bar.ours ? OURS : THEIRS}"/>`,
    `<path d="M${x(min)} ${middle - 4}v8m0-4H${x(max)}m0-4v8" fill="none" stroke="${INK}"/>`,
    `<text x="${x(max) + 8}" y="${middle + 5}">${format(median)}</text>`,
  ];
}

/** One panel for each chart that the figures name. A bar is the median, its whisker the spread. */
export function chart(figures) {
  const shapes = [];
  let top = 0;
  for (const title of new Set(figures.flatMap(({ bar }) => bar?.chart ?? []))) {
    const members = figures.filter(({ bar }) => bar?.chart === title);
    const largest = Math.max(...members.map(({ max }) => max));
    shapes.push(`<text x="0" y="${top + 18}" font-weight="bold">${title}</text>`);
    for (const figure of members) shapes.push(...row(figure, (top += ROW), largest));
    top += 1.5 * ROW;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${top}"
  viewBox="0 0 ${WIDTH} ${top}" font-family="system-ui, sans-serif" font-size="14" fill="${INK}">
${shapes.join('\n')}
</svg>
`;
}
