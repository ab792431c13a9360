// What every page does: theme, menus, shortcuts, completion, ages and live updates.
import { startCompletion } from "./complete.js";
import { make, on } from "./dom.js";
import { startDownloads } from "./download.js";
import { startLive } from "./live.js";
import { focusSearchOnSlash } from "./shortcut.js";
import { toggleTheme } from "./theme.js";
import { startClock } from "./time.js";

/** Switches the theme, and tells the server, so that the next page starts in it. */
function chooseTheme() {
  toggleTheme();
  const { theme } = document.documentElement.dataset;
  document.cookie = `weir_theme=${theme}; path=/; samesite=lax; max-age=${theme ? 365 * 86400 : 0}`;
}

/** @param {EventTarget | null} target Menus that hold it stay open. */
function closeMenus(target) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!(target instanceof Node && menu.contains(target))) menu.removeAttribute("open");
  }
}

/** @param {Event} event A menu opens under its button, which a narrow screen may have moved to either edge. */
function keepMenuInView({ target }) {
  const body = target instanceof Element && target.querySelector(":scope.menu[open] > .menu-body");
  if (!(body instanceof HTMLElement)) return;
  body.style.translate = "";
  const { left, right } = body.getBoundingClientRect();
  const margin = 12;
  body.style.translate = `${Math.max(margin - left, Math.min(0, document.documentElement.clientWidth - margin - right))}px`;
}

document.addEventListener("toggle", keepMenuInView, true);
on("click", "[data-theme-toggle]", chooseTheme);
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

// A filter applies as soon as it is chosen.
on("change", "[data-submit]", (control) => control.closest("form")?.requestSubmit());

// The shell's forms come back to the address as it is now, which a page may have changed since it was loaded.
on("submit", "form[data-return]", (form) => {
  form.querySelector("[name=return]")?.remove();
  form.append(make("input", { type: "hidden", name: "return", value: location.pathname + location.search }));
});

// A second click while the first is under way would do the same work twice.
on("submit", "form[method=post]", (form, event) => {
  if (form.ariaBusy) event.preventDefault();
  else if (!event.defaultPrevented) {
    form.ariaBusy = "true";
    // The person may stop the browser, or the reply may be a download.
    setTimeout(() => (form.ariaBusy = null), 5000);
  }
});

// Coming back to a page restores it as it was left.
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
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

focusSearchOnSlash();
startClock();
startCompletion();
startDownloads();
startLive();
