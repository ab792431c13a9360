import { isTyping } from "./dom.js";

/** Lets "/" move to the page's search box. */
export function focusSearchOnSlash() {
  document.addEventListener("keydown", (event) => {
    const search = document.querySelector("[data-search]");
    if (event.key !== "/" || isTyping(event) || !(search instanceof HTMLInputElement)) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}
