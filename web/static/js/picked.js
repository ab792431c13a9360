// The workspaces that a person has picked, and the bar that takes them to the plan page.
import { make, must } from "./dom.js";

export class PickedBar {
  /** @type {Set<string>} */
  ids = new Set();
  /** There is no bar where nothing may be changed. */
  form = document.getElementById("picked");

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.form?.addEventListener("reset", () => this.clear());
  }

  /**
   * @param {string} id
   * @param {boolean} picked
   */
  set(id, picked) {
    if (picked) this.ids.add(id);
    else this.ids.delete(id);
    this.render();
  }

  clear() {
    this.ids.clear();
    this.render();
  }

  render() {
    if (!this.form) return;
    const { size } = this.ids;
    const inputs = [...this.ids].map((value) => make("input", { type: "hidden", name: "workspace", value }));
    must("[data-ids]", HTMLElement, this.form).replaceChildren(...inputs);
    must("output", HTMLElement, this.form).textContent = `${size} selected`;
    this.form.hidden = size === 0;
    this.changed();
  }
}
