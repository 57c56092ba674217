// A list of names, a few at a time, each with its ranked types and the means to correct or confirm it.
//
// An entry has a `type`, its `ranks`, and `subject`: what a correction of it has besides its type.
// It may have a `note`, an element with a `sample` of its context, and a function to `remove` it.
// What a pattern has found is certain of its type, and can only be spared.

import { correct, correctionOf, onCorrected, undo } from "./corrections.js";
import { byId, element, number, percent } from "./dom.js";
import { bar, colourClass, described, inOrder, isPattern, typeOption } from "./types.js";

export class Rows {
  #entries = [];
  #redraws = [];
  #list = element("ul", { className: "rows" });
  #more = element("button", { className: "more" });
  #confirmAll = element("button");

  // `step` is how many are shown at first, and how many more each time.
  constructor(id, types, step) {
    Object.assign(this, { id, types, step });
    byId(id).append(this.#list, element("div", { className: "actions" }, this.#confirmAll, this.#more));
    this.#confirmAll.onclick = () => {
      const open = this.#entries.slice(0, this.#redraws.length).filter(({ subject, type }) => type && !isPattern(type) && !correctionOf(subject));
      correct(...open.map(({ subject, type }) => ({ ...subject, type })));
    };
    this.#more.onclick = () => {
      const shown = this.#redraws.length;
      this.#extend(shown + step);
      this.#list.children[shown].querySelector("select, button:not([hidden])").focus();
    };
    onCorrected(() => this.#redraws.forEach((redraw) => redraw()));
  }

  // The user keeps their place in the list.
  show(entries) {
    const count = Math.max(this.step, this.#redraws.length);
    const controls = () => [...this.#list.querySelectorAll("select, button:not([hidden])")];
    const focused = controls().indexOf(document.activeElement);
    [this.#entries, this.#redraws] = [entries, []];
    this.#list.replaceChildren();
    this.#extend(count);
    if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
  }

  #extend(count) {
    for (const entry of this.#entries.slice(this.#redraws.length, count)) this.#list.append(this.#row(entry));
    const left = this.#entries.length - this.#redraws.length;
    const names = this.#list.querySelectorAll("select").length;
    this.#confirmAll.hidden = names < 2;
    this.#confirmAll.textContent = `Confirm all ${number(names)} shown`;
    this.#more.hidden = !left;
    this.#more.textContent = left > this.step ? `Show ${this.step} more of ${number(left)}` : `Show ${left} more`;
  }

  // So that Enter, Enter, Enter goes down the list.
  #focusAfter(toggle) {
    const toggles = [...this.#list.querySelectorAll(".toggle")];
    toggles.slice(toggles.indexOf(toggle)).find((own) => own.textContent === "Confirm" && !own.hidden)?.focus();
  }

  #row({ subject, type, ranks, note = "", sample = "", remove }) {
    const { name } = subject;
    const menu = element("select", { ariaLabel: `Type of ${name}` });
    // Changing a menu back takes back what it did itself, but never a correction from elsewhere.
    menu.onchange = () => {
      const { undoneBy } = correctionOf(subject) ?? { undoneBy: `${this.id} ${type ?? ""}` };
      if (undoneBy === `${this.id} ${menu.value}`) undo(subject);
      else correct({ ...subject, type: menu.value, undoneBy });
    };
    const toggle = element("button", { className: "toggle" });
    toggle.onclick = ({ detail: clicks }) => {
      if (correctionOf(subject)) return undo(subject);
      correct({ ...subject, type });
      if (!clicks) this.#focusAfter(toggle);
    };
    const controls = element("div", { className: "controls" }, toggle);
    const verb = isPattern(type) ? "Spare" : "Remove";
    if (remove) controls.append(element("button", { ariaLabel: `${verb} ${name}`, onclick: remove }, verb));
    const state = element("small", { className: "state" });
    const label = element("div", { className: "name" }, element("bdi", {}, name), element("small", {}, note), state);
    const shown = ranks.filter(({ confidence }) => percent(confidence) !== "0%");
    const bars = shown.map((rank) => bar(rank.type, rank.confidence, percent(rank.confidence)));

    const redraw = () => {
      const chosen = correctionOf(subject)?.type;
      const types = inOrder([...new Set([...this.types, type, chosen ?? type])]);
      if (menu.length !== types.length) menu.replaceChildren(...types.map(typeOption));
      if (type === null) menu.options[0].disabled = true;
      menu.value = chosen ?? type ?? "";
      menu.className = colourClass(menu.value);
      state.textContent = chosen ? "✓ your choice" : "";
      toggle.textContent = chosen ? "Undo" : "Confirm";
      toggle.ariaLabel = `${toggle.textContent} ${name}`;
      toggle.hidden = !menu.value || (isPattern(type) && !chosen);
    };
    this.#redraws.push(redraw);
    redraw();
    const kind = isPattern(type) ? element("span", { className: "kind" }, described(type)) : menu;
    return element("li", {}, label, kind, controls, element("div", { className: "ranks" }, ...bars), sample);
  }
}
