// A box of text, whose results follow it. Whatever takes the place of the user's own text can be undone.

import { byId, element } from "./dom.js";

const TYPING_PAUSE_MS = 250;

export function offer(id, examples, use) {
  for (const [title, example] of Object.entries(examples)) {
    byId(id).append(element("button", { onclick: () => use(example) }, title));
  }
}

export class Editor {
  #replaced = [];

  // `changed` takes a promise to await first, so that no request is made for each key.
  constructor(tab, examples, changed) {
    [this.input, this.undo, this.changed] = [byId(`${tab}-input`), byId(`${tab}-undo`), changed];
    this.examples = Object.values(examples);
    this.input.oninput = () => changed(new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS)));
    this.undo.onclick = () => {
      this.#set(this.#replaced.pop());
      this.input.focus();
    };
    offer(`${tab}-examples`, examples, (example) => this.replace(example));
  }

  get text() {
    return this.input.value;
  }

  replace(text, changed) {
    if (this.text.trim() && !this.examples.includes(this.text)) this.#replaced.push(this.text);
    this.#set(text, changed);
  }

  #set(text, changed = this.changed) {
    this.input.value = text;
    this.undo.hidden = !this.#replaced.length;
    changed();
  }
}
