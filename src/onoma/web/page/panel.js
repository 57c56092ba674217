// An output that shows the outcome of its latest job only: that it is working, its results, or its fault.

import { byId, element } from "./dom.js";

const SLOW_MS = 400;

// A fault that trying again would not mend.
export class Refusal extends Error {}

export class Panel {
  #job = new AbortController();
  #takers = new Set();
  #status = element("p", { role: "status" });
  #alert = element("p", { role: "alert" });

  constructor(id) {
    this.root = byId(id);
    this.root.prepend(this.#status, this.#alert);
  }

  // `work` takes an abort signal, fills in the results, and gives their heading, or nothing if there are none.
  async show(doing, work) {
    const signal = this.#abandon();
    this.root.classList.add("busy");
    const slow = setTimeout(() => signal.aborted || (this.#status.textContent = doing), SLOW_MS);
    const [heading, fault] = await work(signal).then((heading) => [heading], (error) => [null, error]);
    clearTimeout(slow);
    if (signal.aborted) return;
    this.#finish(heading);
    if (!fault) return;
    this.#alert.append(fault.message);
    if (fault instanceof Refusal) return;
    this.#alert.append(" ", element("button", { onclick: () => this.show(doing, work) }, "Try again"));
  }

  // Results that are about to be replaced are never taken: `take` waits for the new ones, and is dropped if none come.
  whenDone(take) {
    if (this.root.classList.contains("busy")) this.#takers.add(take);
    else if (this.root.classList.contains("done")) take();
  }

  clear() {
    this.#abandon();
    this.#finish();
  }

  #abandon() {
    this.#job.abort();
    this.#alert.replaceChildren();
    return (this.#job = new AbortController()).signal;
  }

  #finish(heading) {
    this.#status.textContent = heading ?? "";
    this.root.classList.toggle("done", Boolean(heading));
    this.root.classList.remove("busy");
    const takers = heading ? [...this.#takers] : [];
    this.#takers.clear();
    for (const take of takers) take();
  }
}
