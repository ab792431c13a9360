// The workspaces that a person has picked, and the bar that takes them to the plan page.
import { make, must, on } from "./dom.js";

const boxes = () => [...document.querySelectorAll("input")].filter((box) => box.matches("[data-pick]"));

export class PickedBar {
  /** @type {Set<string>} */
  ids = new Set();
  form = must("#picked", HTMLFormElement);

  /** @param {() => void} [changed] */
  constructor(changed) {
    this.changed = changed;
    this.form.addEventListener("reset", () => this.clear());
    on("change", "[data-pick], [data-pick-all]", (control) => {
      if (!(control instanceof HTMLInputElement)) return;
      const { checked } = control;
      for (const box of control.matches("[data-pick]") ? [control] : boxes()) this.set(box.value, checked);
    });
    document.addEventListener("weir:updated", () => this.tick());
    // Going back to a page can bring back ticks without what they stood for.
    addEventListener("pageshow", () => this.tick());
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
    const { size } = this.ids;
    const inputs = [...this.ids].map((value) => make("input", { type: "hidden", name: "workspace", value }));
    must("[data-ids]", HTMLElement, this.form).replaceChildren(...inputs);
    must("output", HTMLElement, this.form).textContent = `${size} selected`;
    this.form.hidden = size === 0;
    this.tick();
    this.changed?.();
  }

  /** Makes the boxes agree with what is picked. */
  tick() {
    const each = boxes();
    for (const box of each) box.checked = this.ids.has(box.value);
    const all = document.querySelector("[data-pick-all]");
    if (!(all instanceof HTMLInputElement)) return;
    all.checked = each.every((box) => box.checked);
    all.indeterminate = !all.checked && each.some((box) => box.checked);
  }
}
