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

// A heading may be a list of elements.
export function tableOf(headings, rows) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", {}, ...[heading].flat())));
  const body = rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, element("bdi", {}, cell)))));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}

export const titleOf = (heading, at) => (heading.trim() && heading !== String(at + 1) ? heading.trim() : `Column ${at + 1}`);

export function fillColumns(menu, headings, chosen) {
  const prompt = element("option", { value: "", disabled: true }, "Choose…");
  menu.replaceChildren(prompt, ...headings.map((heading, at) => new Option(titleOf(heading, at), at)));
  menu.value = chosen ?? "";
}

export const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
