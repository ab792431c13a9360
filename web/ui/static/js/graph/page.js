// The graph page. The address is the whole state: each action makes a new one, and the server renders it.
import { isTyping, make, must, on } from "../dom.js";
import { PickedBar } from "../picked.js";
import { fetchPage, updateRegions } from "../region.js";
import { Canvas } from "./canvas.js";
import { addControls } from "./controls.js";

/** @import {Target} from "./canvas.js" */

/** The parameters that say what the side panel shows. */
const PANEL = ["show", "to"];
const UNREACHABLE = "Weir cannot be reached, so the details were not loaded. Check your connection and click again.";

const page = must(".graph-page", HTMLElement);
const panel = must("#panel", HTMLElement);
const picked = new PickedBar(() => canvas.mark("picked", picked.ids));
const canvas = new Canvas(must(".canvas", HTMLElement), {
  activate: (box) => (box.open ? openGroup(box.open) : inspect({ from: box.id })),
  inspect,
  focus: ({ id }) => go(addressWith({ focus: id, show: id, to: null, select: null, open: null })),
  pick: ({ id, shape }, wanted) => shape === "workspace" && picked.set(id, wanted ?? !picked.ids.has(id)),
});

/** The address that is on screen, and the drawing's text. */
let drawn = { url: new URL(location.href), json: "" };
/** Counts navigations, so that a slow one cannot overtake a later one. */
let navigations = 0;

/** @param {Record<string, string | null>} changes */
function addressWith(changes, from = location.href) {
  const url = new URL(from);
  url.hash = "";
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

/**
 * Reports whether two addresses are the same but for some parameters.
 * @type {(a: URL, b: URL, names: string[]) => boolean}
 */
function sameBut(a, b, names) {
  const [x, y] = [a, b].map((url) => addressWith(Object.fromEntries(names.map((name) => [name, null])), url.href).searchParams);
  x.sort();
  y.sort();
  return String(x) === String(y);
}

/** @param {string} range */
function openGroup(range) {
  const url = addressWith({ show: null, to: null });
  url.searchParams.append("open", range);
  go(url);
}

/** @param {Target | null} target */
function inspect(target) {
  go(addressWith({ show: target?.from ?? null, to: target?.to ?? null }));
}

/** @param {URL} url */
function go(url) {
  if (url.href !== location.href) history.pushState(null, "", url);
  load();
}

/** Brings the screen up to the address. */
async function load() {
  const [url, navigation] = [new URL(location.href), ++navigations];
  if (sameBut(url, drawn.url, PANEL)) return loadPanel(url, navigation);
  page.setAttribute("aria-busy", "true");
  const reply = await fetchPage(url.href).catch(() => null);
  if (navigation !== navigations) return;
  // An error, or the sign-in page, gets the whole window.
  if (!reply?.page.getElementById("drawing")) return location.reload();
  updateRegions(page.querySelectorAll("[data-region]"), reply.page, { reset: true });
}

/**
 * @param {URL} url
 * @param {number} navigation
 */
async function loadPanel(url, navigation) {
  drawn.url = url;
  page.removeAttribute("aria-busy");
  markShown();
  if (canvas.shown) {
    const reply = await fetchPage(`${url.pathname}/panel${url.search}`).catch(() => null);
    if (navigation !== navigations) return;
    // A refusal gets the whole window, and not the place of the panel.
    if (reply && reply.status !== 200) return location.reload();
    panel.replaceChildren(...(reply?.page.body.childNodes ?? [make("p", { class: "panel-section", role: "alert" }, UNREACHABLE)]));
    picked.tick();
    panel.scrollTop = 0;
  } else {
    if (panel.contains(document.activeElement)) canvas.container.focus();
    panel.replaceChildren();
  }
  canvas.reveal(canvas.shown?.from ?? "");
}

function markShown() {
  const [from, to] = PANEL.map((name) => drawn.url.searchParams.get(name) ?? undefined);
  canvas.show(from ? { from, to } : null);
}

/** @param {"start" | "navigation" | "live"} cause */
function draw(cause) {
  const source = must("#drawing > script", HTMLElement);
  const [url, json] = [new URL(location.href), source.textContent];
  // While a new address loads, the old drawing is still in the page.
  if (cause === "live" && (json === drawn.json || !sameBut(url, drawn.url, PANEL))) return;
  const drawing = JSON.parse(json);
  const sameBoxes = drawing.nodes.length === canvas.boxes.size && sameBut(url, drawn.url, [...PANEL, "color", "kind"]);
  // Until the first sync ends the picture is still taking shape, so it may move unless the person has taken hold of it.
  const settling = page.querySelector("[data-settling]") !== null && !canvas.moved && !canvas.shown;
  drawn = { url, json };
  markShown();
  canvas.draw(drawing, { hold: cause === "live" ? !settling : cause === "navigation" && sameBoxes });
  canvas.mark("picked", picked.ids);
  page.removeAttribute("aria-busy");
  page.dataset.drawn = url.search;
}

document.addEventListener("weir:updated", (event) => draw(event instanceof CustomEvent && event.detail.reset ? "navigation" : "live"));
addEventListener("popstate", load);

on("click", ".graph-page a[href]", (link, event) => {
  if (!(link instanceof HTMLAnchorElement) || link.pathname !== location.pathname) return;
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const now = new URL(location.href).searchParams;
  // The toolbar's links were rendered before the panel last changed.
  go(addressWith(link.closest("[data-keeps-panel]") ? { show: now.get("show"), to: now.get("to") } : {}, link.href));
});

on("submit", ".graph-page form[data-view]", (form, event) => {
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  const url = new URL(location.pathname, location.href);
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.append(name, String(value));
  const now = new URL(location.href).searchParams;
  go(addressWith(form.closest("[data-keeps-panel]") ? { show: now.get("show"), to: now.get("to") } : {}, url.href));
});

on("click", "[data-png]", (button) => {
  const href = URL.createObjectURL(canvas.png());
  make("a", { href, download: button.dataset.png ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || isTyping(event)) return;
  if (canvas.shown) inspect(null);
  else picked.clear();
});

addControls(canvas, must(".stage", HTMLElement), () => draw("start"));
draw("start");
