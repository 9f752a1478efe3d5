// Commands to copy.
import { button, element, setText } from './dom.js';

const COPIED_MS = 2000;

/** To stand right after the command that it copies. @param {() => string} command */
export function copyButton(command) {
  const made = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(command());
      setText(made, 'Copied');
    } catch {
      getSelection()?.selectAllChildren(made.previousElementSibling ?? made);
      setText(made, 'Press Ctrl+C');
    }
    setTimeout(() => setText(made, 'Copy'), COPIED_MS);
  });
  made.ariaLive = 'polite';
  return made;
}

/** @param {string} command */
export function copyable(command) {
  const copy = copyButton(() => command);
  return element('div', 'copyable', element('code', '', command), copy);
}
