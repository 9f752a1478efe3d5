// Shows a brief, line by line. It makes no links or images: agents wrote much of it.
import { element, prose } from './dom.js';

/** @param {string} text */
function withCode(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g)) {
    parts.push(text.slice(done, match.index), prose('code', '', match[2].trim()));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** @param {string} line */
function block(line) {
  const [, sign = '', text] = /^(#+ |- |> ?)?(.*)$/s.exec(line) ?? [];
  if (sign.startsWith('#')) return element('h3', '', text);
  if (sign.startsWith('>')) return prose('blockquote', '', text);
  return prose('p', sign ? 'item' : '', ...withCode(text));
}

/** @param {string} markdown */
export function briefBlocks(markdown) {
  const lines = markdown.split('\n');
  const blocks = [];
  for (let i = 0; i < lines.length; i++) {
    const fence = /^( *`{3,})[^`]*$/.exec(lines[i])?.[1];
    const end = fence ? lines.indexOf(fence, i + 1) : -1;
    if (end !== -1) {
      blocks.push(element('pre', '', lines.slice(i + 1, end).join('\n')));
      i = end;
    } else if (lines[i].startsWith('|')) {
      const first = i;
      while (lines[i + 1]?.startsWith('|')) i++;
      blocks.push(element('pre', 'table', lines.slice(first, i + 1).join('\n')));
    } else if (lines[i].trim()) {
      blocks.push(block(lines[i]));
    }
  }
  return blocks;
}
