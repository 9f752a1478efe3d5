// Highlights pieces of text.
import { element } from './dom.js';

/** @param {string} piece */
const literal = (piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** If it begins a word, it is marked only there. @param {string} piece @param {string} text */
function patternOf(piece, text) {
  const atStart = `(?<![\\p{L}\\p{N}])${literal(piece)}`;
  return new RegExp(atStart, 'iu').test(text) ? atStart : literal(piece);
}

/** @param {Element} root @param {string[]} pieces */
export function mark(root, pieces) {
  const longestFirst = pieces.filter(Boolean).sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return root;
  const patterns = longestFirst.map((piece) => patternOf(piece, root.textContent ?? ''));
  const pattern = new RegExp(`(${patterns.join('|')})`, 'iu');
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const parts = text.data.split(pattern);
    text.replaceWith(...parts.map((part, index) => (index % 2 ? element('mark', '', part) : part)));
  }
  return root;
}

/** @param {Element} root */
export function unmark(root) {
  for (const marked of root.querySelectorAll('mark')) marked.replaceWith(...marked.childNodes);
  root.normalize();
}
