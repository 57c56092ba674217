// What the three tabs share: examples, and an output that shows only the latest request's outcome.

import { element } from "./dom.js";

const TYPING_PAUSE_MS = 250;

export class Panel {
  #request = new AbortController();

  constructor(id) {
    this.root = document.getElementById(id);
    this.status = this.root.querySelector("[role=status]");
    this.alert = this.root.querySelector("[role=alert]");
    this.results = this.root.querySelector(".results");
  }

  // `work` takes an abort signal, and gives a heading followed by the elements to show.
  async show(work) {
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    this.root.ariaBusy = "true";
    let outcome = [], fault = "";
    try {
      outcome = await work(signal);
    } catch (error) {
      fault = error.message;
    }
    if (signal.aborted) return;
    const [heading = "", ...elements] = outcome;
    this.status.textContent = heading;
    this.alert.textContent = fault;
    this.results.replaceChildren(...elements);
    this.root.ariaBusy = "false";
  }

  offer(examples, use) {
    for (const [title, example] of Object.entries(examples)) {
      this.root.querySelector(".examples").append(element("button", { onclick: () => use(example) }, title));
    }
  }

  // Show what `work` makes of the tab's text, whenever that changes.
  follow(examples, work) {
    const input = this.root.querySelector("textarea");
    const update = () => this.show((signal) => (input.value.trim() ? work(input.value, signal) : []));
    let timer;
    input.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(update, TYPING_PAUSE_MS);
    };
    this.offer(examples, (example) => {
      input.value = example;
      update();
    });
    update();
  }
}
