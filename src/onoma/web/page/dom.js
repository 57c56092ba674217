// Building the page. Strings become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// For lists too long to be arguments.
export function fill(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

const waiting = new Map();

// Do `work` now, or once when the tab is next shown.
export const whenShown = (tab, work) => (byId(tab).hidden ? waiting.set(tab, work) : work());

export function showTab(tab, isShown) {
  byId(tab).hidden = !isShown;
  const work = waiting.get(tab);
  if (isShown && waiting.delete(tab)) work();
}

export const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
