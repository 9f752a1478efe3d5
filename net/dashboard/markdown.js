// Makes elements of Markdown that the daemon has parsed. An address is shown, and never followed.
/** @import { MarkdownNode } from './types.js' */
import { element } from './dom.js';

/** @type {Map<string, string>} */
const TAGS = new Map([
  ['paragraph', 'p'],
  ['heading', 'h3'],
  ['quote', 'blockquote'],
  ['list', 'ul'],
  ['ordered_list', 'ol'],
  ['item', 'li'],
  ['code_block', 'pre'],
  ['rule', 'hr'],
  ['table', 'table'],
  ['row', 'tr'],
  ['header_cell', 'th'],
  ['cell', 'td'],
  ['emphasis', 'i'],
  ['strong', 'b'],
  ['struck', 's'],
  ['code', 'code'],
]);

/** @param {MarkdownNode} node */
function elementFor({ kind, depth, text = '', number = 0 }) {
  if (kind === 'text') return element('span', '', text);
  const made = element(TAGS.get(kind) ?? 'span');
  if (kind === 'ordered_list') made.setAttribute('start', String(number));
  if (kind.endsWith('cell') && number === 1) made.className = 'right';
  // A list takes its direction from its items only if they have none of their own.
  if (kind.startsWith('code')) made.dir = 'ltr';
  else if (depth === 0) made.dir = 'auto';
  return made;
}

/** @param {MarkdownNode[]} nodes */
export function markdownBlocks(nodes) {
  const root = element('div');
  const open = [root];
  /** @type {[HTMLElement, string][]} */
  const links = [];
  for (const node of nodes) {
    const made = elementFor(node);
    open[node.depth].append(made);
    open[node.depth + 1] = made;
    if (node.kind === 'link') links.push([made, node.text ?? '']);
  }
  for (const [made, address] of links) {
    if (made.textContent !== address) made.append(element('span', 'aside', ` (${address})`));
  }
  return [...root.children];
}
