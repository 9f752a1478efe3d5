// Making and changing elements. Strings only ever become text nodes.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Spells out the controls that reorder text, with which a command could pose as another.
 * @param {string} text
 */
const plain = (text) =>
  text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16)}`);

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className = '', ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === 'string' ? plain(child) : child)));
  return made;
}

/** Users' text, which runs in its own direction. @param {(Node | string)[]} children */
export function prose(tag = 'span', className = '', ...children) {
  return Object.assign(element(tag, className, ...children), { dir: 'auto' });
}

/**
 * Texts in a row, where one that runs from right to left leaves the others in place.
 * @param {(string | false | undefined)[]} texts
 */
export function series(...texts) {
  const parts = texts.flatMap((text) => (text ? [' · ', prose('span', '', text)] : [])).slice(1);
  return parts.length > 0 ? element('span', '', ...parts) : undefined;
}

/** @param {string} label @param {() => void} action */
export function button(label, action, className = '') {
  const made = element('button', className, label);
  made.addEventListener('click', action);
  return made;
}

/**
 * A button that changes the view. It has no listener of its own, so an equal one can stand for it.
 * @param {Partial<import('./address.js').View>} changes @param {(Node | string)[]} children
 */
export function link(changes, ...children) {
  const made = prose('button', 'link', ...children);
  made.dataset.go = JSON.stringify(changes);
  return made;
}

// The page is redrawn every second. The functions below leave alone what has not changed, so that
// a selection, an open menu and the focus all survive.

/** @param {Element} target @param {string} text */
export function setText(target, text) {
  const shown = plain(text);
  if (target.textContent !== shown) target.textContent = shown;
}

/** @param {Element} parent @param {Element[]} children */
export function setChildren(parent, children) {
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
  children.forEach((child, index) => {
    const present = parent.children[index];
    if (!present) parent.append(child);
    else if (!present.isEqualNode(child)) present.replaceWith(child);
  });
}

/**
 * Makes these very elements the parent's children.
 * @param {Element} parent @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/**
 * @param {HTMLElement} select
 * @param {[value: string, label: string][]} choices
 * @param {string} chosen Added to the choices if it is not among them.
 */
export function setChoices(select, choices, chosen) {
  const options = choices.map(([value, label]) => new Option(plain(label), value));
  if (!choices.some(([value]) => value === chosen)) options.push(new Option(plain(chosen), chosen));
  setChildren(select, options);
  const menu = /** @type {HTMLSelectElement} */ (select);
  if (menu.value !== chosen) menu.value = chosen;
}

/**
 * The terms and values of a <dl>, less the empty ones.
 * @param {[string, Node | string | undefined][]} pairs
 */
export function definitions(pairs) {
  return pairs.flatMap(([term, value]) =>
    value ? [element('dt', '', term), prose('dd', '', value)] : [],
  );
}
