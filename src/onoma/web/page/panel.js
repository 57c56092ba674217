// An output that shows the outcome of its latest job only: that it is working, its results, or its fault.

import { byId, element } from "./dom.js";

const SLOW_MS = 400;

// A fault that trying again would not mend.
export class Refusal extends Error {}

export class Panel {
  #job = new AbortController();
  #takers = new Set();
  #work = Promise.resolve();
  #progress = element("p", { className: "progress" });
  #status = element("p", { role: "status" });
  #alert = element("p", { role: "alert" });

  // What is said of a file comes into view, since on a phone it lies below the screen.
  constructor(id, { isAboutFile = false } = {}) {
    [this.root, this.isAboutFile] = [byId(id), isAboutFile];
    this.root.prepend(this.#status, this.#progress, this.#alert);
  }

  get isBusy() {
    return this.root.classList.contains("busy");
  }

  get isDone() {
    return this.root.classList.contains("done");
  }

  async finished() {
    while (this.isBusy) await this.#work;
  }

  // `work` takes an abort signal, fills in the results, and gives their heading, or nothing if there are none.
  show(doing, work) {
    return (this.#work = this.#run(doing, work));
  }

  async #run(doing, work) {
    const signal = this.#abandon();
    signal.addEventListener("progress", ({ detail: { stage, share } }) => {
      const bar = element("progress", { ariaLabel: stage, ...(share !== null && { value: share }) });
      if (!signal.aborted && this.isBusy) this.#progress.replaceChildren(bar, stage);
    });
    this.root.classList.add("busy");
    const slow = setTimeout(() => signal.aborted || (this.#status.textContent = doing), SLOW_MS);
    const [heading, fault] = await work(signal).then((heading) => [heading], (error) => [null, error]);
    clearTimeout(slow);
    if (signal.aborted) return;
    this.#finish(heading);
    const again = element("button", { onclick: () => this.show(doing, work) }, "Try again");
    if (fault) this.#alert.append(fault.message, ...(fault instanceof Refusal ? [] : [" ", again]));
    if (this.isAboutFile && (fault || this.root.querySelector(".notes p"))) this.root.scrollIntoView({ block: "nearest" });
  }

  // Results that are about to be replaced are never taken: `take` waits for the new ones, and is dropped if none come.
  whenDone(take) {
    if (this.isBusy) this.#takers.add(take);
    else if (this.isDone) take();
  }

  clear() {
    this.#abandon();
    this.#finish();
  }

  #abandon() {
    this.#job.abort();
    this.#alert.replaceChildren();
    this.#progress.replaceChildren();
    return (this.#job = new AbortController()).signal;
  }

  #finish(heading) {
    this.#status.textContent = heading ?? "";
    this.#progress.replaceChildren();
    this.root.classList.toggle("done", Boolean(heading));
    this.root.classList.remove("busy");
    const takers = heading ? [...this.#takers] : [];
    this.#takers.clear();
    for (const take of takers) take();
  }
}
