// Picking rows of the workspace table. The choice outlasts searching, sorting and paging, which replace the table in place.
import { must, on } from "./dom.js";
import { PickedBar } from "./picked.js";
import { fetchOrWarn, updateRegions } from "./region.js";

new PickedBar();

/** The address that is on screen. */
let shown = location.href;
/** Counts navigations, so that a slow one cannot overtake a later one. */
let navigations = 0;

/** @param {string} url */
async function go(url) {
  const navigation = ++navigations;
  const reply = await fetchOrWarn(url);
  if (navigation !== navigations) return;
  // Back and Forward have already moved the address.
  if (!reply) return history.replaceState(null, "", shown);
  if (url !== location.href) history.pushState(null, "", url);
  if (reply.redirected || !reply.page.getElementById("search")) return location.reload();
  shown = url;
  updateRegions(document.querySelectorAll("#section-pages, #search, #page"), reply.page, { reset: true });
  const table = must("#page", HTMLElement);
  if (table.getBoundingClientRect().top < 0) table.scrollIntoView();
}

on("click", "#page thead a, #page .pager a", (link, event) => {
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  go(link.origin + link.pathname + link.search);
});

on("submit", "#search", (form, event) => {
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  const url = new URL(form.action);
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.append(name, String(value));
  go(url.href);
});

addEventListener("popstate", () => go(location.href));
