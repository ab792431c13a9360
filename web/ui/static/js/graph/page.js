// The graph page. The address is the whole state: each action makes a new one, and the server renders it.
import { isTyping, must, on } from "../dom.js";
import { save } from "../download.js";
import { PickedBar } from "../picked.js";
import { fetchOrWarn, updateRegions } from "../region.js";
import { Canvas } from "./canvas.js";
import { addControls } from "./controls.js";
import { picture } from "./picture.js";

/** @import {Target} from "./canvas.js" */

/** The parameters that say what the side panel shows. */
const PANEL = ["show", "to"];

const page = must(".graph-page", HTMLElement);
const panel = must("#panel", HTMLElement);
const picked = new PickedBar(() => canvas.mark("picked", picked.ids));
const canvas = new Canvas(must(".canvas", HTMLElement), {
  activate: (box) => (box.open ? openGroup(box.open) : inspect({ from: box.id })),
  inspect,
  focus: ({ id }) => go(addressWith({ focus: id, show: id, to: null, select: null, open: null, rest: null, rest_to: null })),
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

/**
 * Brings the screen up to an address. Nothing changes until the server has answered, so without it the page stays whole and true.
 * @param {URL} url
 */
async function go(url) {
  const navigation = ++navigations;
  const panelOnly = sameBut(url, drawn.url, PANEL);
  if (!panelOnly) page.setAttribute("aria-busy", "true");
  const closing = panelOnly && !url.searchParams.has("show");
  const reply = closing ? undefined : await fetchOrWarn(panelOnly ? `${url.pathname}/panel${url.search}` : url.href);
  if (navigation !== navigations) return;
  const lost = reply === null;
  if (lost || panelOnly) page.removeAttribute("aria-busy");
  if (lost) {
    // Back and Forward have already moved the address.
    history.replaceState(null, "", drawn.url);
    for (const form of page.querySelectorAll("#arrange form")) if (form instanceof HTMLFormElement) form.reset();
    return;
  }
  if (url.href !== location.href) history.pushState(null, "", url);
  // An error, or the sign-in page, gets the whole window.
  if (reply && (panelOnly ? reply.status !== 200 || reply.redirected : !reply.page.getElementById("drawing"))) return location.reload();
  if (reply && !panelOnly) updateRegions(page.querySelectorAll("[data-region]"), reply.page, { reset: true });
  else showPanel(url, [...(reply?.page.body.childNodes ?? [])]);
}

/**
 * @param {URL} url
 * @param {Node[]} content
 */
function showPanel(url, content) {
  drawn.url = url;
  canvas.show(shownTarget());
  if (content.length === 0 && panel.contains(document.activeElement)) canvas.container.focus();
  panel.replaceChildren(...content);
  picked.tick();
  panel.scrollTop = 0;
  canvas.reveal(canvas.shown?.from ?? "");
}

function shownTarget() {
  const [from, to] = PANEL.map((name) => drawn.url.searchParams.get(name) ?? undefined);
  return from ? { from, to } : null;
}

/** @param {"start" | "navigation" | "live"} cause */
function draw(cause) {
  const source = must("#drawing > script", HTMLElement);
  const [url, json] = [new URL(location.href), source.textContent];
  // While Back or Forward loads, the old drawing is still in the page.
  if (cause === "live" && (json === drawn.json || !sameBut(url, drawn.url, PANEL))) return;
  const drawing = JSON.parse(json);
  const sameBoxes = drawing.nodes.length === canvas.boxes.size && sameBut(url, drawn.url, [...PANEL, "color", "kind"]);
  // Until the first sync ends the picture is still taking shape, so it may move unless the person has taken hold of it.
  const settling = page.querySelector("[data-settling]") !== null && !canvas.moved && !canvas.shown;
  drawn = { url, json };
  canvas.shown = shownTarget();
  canvas.draw(drawing, { hold: cause === "live" ? !settling : cause === "navigation" && sameBoxes });
  canvas.mark("picked", picked.ids);
  page.removeAttribute("aria-busy");
  page.dataset.drawn = url.search;
}

document.addEventListener("weir:updated", (event) => draw(event instanceof CustomEvent && event.detail.reset ? "navigation" : "live"));
addEventListener("popstate", () => go(new URL(location.href)));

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

on("click", "[data-png]", async (button) => {
  const caption = [...page.querySelectorAll("[data-caption]")].map((note) => note.textContent);
  const inView = canvas.cy.edges().length;
  if (inView < canvas.lines.length) caption.push(`Showing ${inView} of ${canvas.lines.length} lines.`);
  save(await picture(canvas.cy, must("#legend", HTMLElement), caption), button.dataset.png ?? "");
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || isTyping(event)) return;
  if (canvas.shown) inspect(null);
  else picked.clear();
});

addControls(canvas, must(".stage", HTMLElement), () => draw("start"));
draw("start");
