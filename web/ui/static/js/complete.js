// Completion for the selector box and the workspace type-ahead. The server says what may follow the text before the caret.
import { make, must, on } from "./dom.js";

/** @typedef {{text: string, label: string, hint: string, more: boolean}} Suggestion */

const FIELD = "input[data-suggest]";

class Completer {
  /** @type {Suggestion[]} */
  suggestions = [];
  active = -1;
  /** Counts questions, so that a late answer to an earlier one is dropped. */
  asked = 0;

  /** @param {HTMLInputElement} input */
  constructor(input) {
    this.input = input;
    this.whole = input.dataset.whole !== undefined;
    this.list = must(`#${input.getAttribute("aria-controls")}`, HTMLElement);
  }

  get caret() {
    return this.whole ? this.input.value.length : (this.input.selectionEnd ?? 0);
  }

  async ask() {
    const question = ++this.asked;
    const url = new URL(this.input.dataset.suggest ?? "", location.href);
    url.searchParams.set("text", this.input.value.slice(0, this.caret));
    this.activate(-1);
    this.list.setAttribute("aria-busy", "true");
    // Completion is a convenience: without an answer the field still works.
    const suggestions = await fetch(url).then((reply) => reply.json()).catch(() => []);
    if (question === this.asked && document.activeElement === this.input) this.show(suggestions);
  }

  /** @param {Suggestion[]} suggestions */
  show(suggestions) {
    // An option reached with the arrow keys before this answer came stays chosen.
    const chosen = this.suggestions[this.active]?.text;
    this.suggestions = suggestions;
    this.list.removeAttribute("aria-busy");
    this.list.replaceChildren(
      ...suggestions.map(({ label, hint }, i) =>
        make(
          "li",
          { id: `${this.list.id}-${i}`, class: "menu-item", role: "option", "data-index": String(i) },
          make("span", {}, label),
          make("span", { class: "muted small" }, hint),
        ),
      ),
    );
    this.list.hidden = suggestions.length === 0;
    this.input.setAttribute("aria-expanded", String(suggestions.length > 0));
    this.activate(suggestions.findIndex(({ text }) => text === chosen));
  }

  /** Drops the answers that are still on their way. */
  settle() {
    this.asked++;
    this.list.removeAttribute("aria-busy");
  }

  close() {
    this.settle();
    this.show([]);
  }

  /** @param {number} index -1 for none. */
  activate(index) {
    this.active = index;
    this.input.removeAttribute("aria-activedescendant");
    [...this.list.children].forEach((option, i) => {
      option.setAttribute("aria-selected", String(i === index));
      if (i !== index) return;
      this.input.setAttribute("aria-activedescendant", option.id);
      option.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {number} index */
  accept(index) {
    const { text, more } = this.suggestions[index];
    const rest = this.input.value.slice(this.caret).replace(/^\S*/, "");
    this.input.value = text + rest;
    this.input.setSelectionRange(text.length, text.length);
    this.close();
    if (more) this.ask();
    else if (this.input.dataset.search !== undefined) this.input.form?.requestSubmit();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const n = this.suggestions.length;
    if (event.key === "ArrowDown" && n === 0) this.ask();
    else if (n === 0) return;
    else if (event.key === "ArrowDown") this.activate((this.active + 1) % n);
    else if (event.key === "ArrowUp") this.activate((Math.max(this.active, 0) + n - 1) % n);
    else if (event.key === "Escape") this.close();
    else if ((event.key === "Enter" || event.key === "Tab") && this.active >= 0) this.accept(this.active);
    else return;
    event.preventDefault();
  }
}

export function startCompletion() {
  /** @type {WeakMap<Element, Completer>} */
  const completers = new WeakMap();
  /** @param {HTMLElement} inside */
  const completer = (inside) => {
    const input = must(FIELD, HTMLInputElement, inside.closest(".combo") ?? inside);
    const found = completers.get(input) ?? new Completer(input);
    completers.set(input, found);
    return found;
  };

  on("input", FIELD, (input) => completer(input).ask());
  on("focusin", FIELD, (input) => input.matches(":placeholder-shown") && completer(input).ask());
  on("focusout", FIELD, (input) => completer(input).close());
  on("keydown", FIELD, (input, event) => event.isComposing || completer(input).press(event));
  on("submit", "form", (form) => form.querySelectorAll(FIELD).forEach((input) => completers.get(input)?.close()));
  // While an option is clicked, the field keeps the focus and the list stays as it is.
  on("mousedown", ".options", (list, event) => {
    event.preventDefault();
    completer(list).settle();
  });
  on("click", ".options [data-index]", (option) => completer(option).accept(Number(option.dataset.index)));
}
