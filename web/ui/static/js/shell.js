// What every page does: theme, menus, shortcuts, completion, ages and live updates.
import { startCompletion } from "./complete.js";
import { isTyping, make, on } from "./dom.js";
import { startDownloads } from "./download.js";
import { startLive } from "./live.js";
import { startClock } from "./time.js";

/** Switches the theme. Choosing the system's own theme goes back to following the system. */
function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  document.cookie = `weir_theme=${next}; path=/; samesite=lax; max-age=${next === system ? 0 : 365 * 86400}`;
  document.dispatchEvent(new Event("weir:theme"));
}

/** @param {EventTarget | null} target Menus that hold it stay open. */
function closeMenus(target) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!(target instanceof Node && menu.contains(target))) menu.removeAttribute("open");
  }
}

on("click", "[data-theme-toggle]", toggleTheme);
document.addEventListener("pointerdown", (event) => closeMenus(event.target), true);
document.addEventListener("focusin", (event) => {
  if (event.target instanceof HTMLElement && event.target.tabIndex >= 0) closeMenus(event.target);
});

on("keydown", "details.menu[open]", (menu, event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  closeMenus(null);
  menu.querySelector("summary")?.focus();
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[data-search]");
  if (event.key !== "/" || isTyping(event) || !(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.focus();
  search.select();
});

// A filter applies as soon as it is chosen.
on("change", "[data-submit]", (control) => control.closest("form")?.requestSubmit());

// The shell's forms come back to the address as it is now, which a page may have changed since it was loaded.
on("submit", "form[data-return]", (form) => {
  form.querySelector("[name=return]")?.remove();
  form.append(make("input", { type: "hidden", name: "return", value: location.pathname + location.search }));
});

/** Tells the pages that belong to no organization whose tabs and banners to show. */
function rememberOrganization() {
  const name = document.body.dataset.org?.split("/").at(-1);
  if (name) document.cookie = `weir_org=${name}; path=/; samesite=lax`;
}

// Another tab may have named another organization since this one was loaded.
addEventListener("focus", rememberOrganization);
rememberOrganization();

const sections = document.querySelector(".sections");
const current = sections?.querySelector("[aria-current]");
if (sections && current instanceof HTMLElement) {
  sections.scrollLeft = current.offsetLeft - (sections.clientWidth - current.offsetWidth) / 2;
}

startClock();
startCompletion();
startDownloads();
startLive();
