// A box of text, whose results follow it. Whatever takes the place of the user's own text can be undone, until they type.

import { about } from "./api.js";
import { byId, element } from "./dom.js";

// To await first, so that no request is made for each key.
export const typingPause = () => new Promise((resolve) => setTimeout(resolve, about.large ? 700 : 250));

export function offer(id, examples, use) {
  for (const [title, example] of Object.entries(examples)) {
    byId(id).append(element("button", { onclick: () => use(example) }, title));
  }
}

export class Editor {
  // The same object for as long as one text is edited. It may tell of the file that the text came from.
  draft = {};
  #replaced = [];

  // `changed` takes a pause, if the user is typing.
  constructor(tab, examples, changed) {
    [this.input, this.undo, this.changed] = [byId(`${tab}-input`), byId(`${tab}-undo`), changed];
    this.examples = Object.values(examples);
    this.input.onbeforeinput = ({ target: { value, selectionStart: start, selectionEnd: end } }) => {
      if (!(value.slice(0, start) + value.slice(end)).trim()) this.draft = {};
    };
    this.input.oninput = () => {
      [this.#replaced, this.undo.hidden] = [[], true];
      changed(typingPause());
    };
    this.undo.onclick = () => {
      this.#set(...this.#replaced.pop());
      this.input.focus();
    };
    offer(`${tab}-examples`, examples, (example) => this.replace(example));
  }

  get text() {
    return this.input.value;
  }

  replace(text, draft = {}, changed) {
    if (this.text.trim() && !this.examples.includes(this.text)) this.#replaced.push([this.text, this.draft]);
    this.#set(text, draft, changed);
  }

  #set(text, draft, changed = this.changed) {
    [this.input.value, this.draft] = [text, draft];
    this.undo.hidden = !this.#replaced.length;
    changed();
  }
}
