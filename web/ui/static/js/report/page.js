// The report. The fragment of its address says which view is drawn and what the side panel shows, so Back works.
import { isTyping, must, on } from "../dom.js";
import { Canvas } from "../graph/canvas.js";
import { addControls } from "../graph/controls.js";
import { focusSearchOnSlash } from "../shortcut.js";
import { setTheme, toggleTheme } from "../theme.js";
import { nodesOf, unpackAtlas } from "./atlas.js";
import { addressOf, matches, resultNodes } from "./search.js";

const card = must("#graph", HTMLElement);
const panel = must("#panel", HTMLElement);
const search = must("[data-search]", HTMLInputElement);
const atlas = await unpackAtlas();
const workspaces = new Map(atlas.workspaces.map((workspace) => [workspace.id, workspace]));

const canvas = new Canvas(must(".canvas", HTMLElement), {
  activate: ({ id, open }) => (open ? go(open) : inspect([id, ...neighbours(id)])),
  inspect: (target) => inspect([target?.to, target?.from]),
  focus: ({ id }) => go(id, id),
});

/** The key of the view that is on screen. */
let drawn = "";

/** @type {(view: string, show?: string) => void} */
const go = (view, show = "") => location.assign(`#${new URLSearchParams({ view, show })}`);

/**
 * Shows the first of these boxes that is a workspace. A line, or a box that is no workspace, is told in the panel of its other end.
 * @param {(string | undefined)[]} ids
 */
function inspect(ids) {
  go(drawn, ids.find((id) => id && workspaces.has(id)));
}

/** @type {(id: string) => string[]} */
const neighbours = (id) => canvas.lines.flatMap(({ from, to }) => (from === id ? [to] : to === id ? [from] : []));

/** @param {string} key */
function draw(key) {
  drawn = Object.hasOwn(atlas.views, key) ? key : "";
  const { drawing, trail, legend } = atlas.views[drawn];
  must("#trail", HTMLElement).replaceChildren(...nodesOf(trail));
  must("#legend", HTMLElement).replaceChildren(...nodesOf(legend));
  canvas.draw(drawing);
  card.dataset.drawn = drawn;
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = address.get("view");
  // A link to a section of the page leaves the graph as it is.
  if (view === null && location.hash && card.dataset.drawn !== undefined) return;
  const shown = workspaces.get(address.get("show") ?? view ?? "");
  if (panel.contains(document.activeElement)) canvas.container.focus({ preventScroll: true });
  panel.replaceChildren(...nodesOf(shown?.panel ?? ""));
  panel.scrollTop = 0;
  canvas.show(shown ? { from: shown.id } : null);
  if ((view ?? "") !== card.dataset.drawn) draw(view ?? "");
  if (view !== null) card.scrollIntoView({ block: "nearest" });
}

addEventListener("hashchange", followAddress);
on("click", "[data-close]", () => go(drawn));
on("click", "[data-theme-toggle]", toggleTheme);
on("click", "[data-show-all]", (button) => button.closest(".cut-short")?.classList.remove("cut-short"));
// A link to the address that the page already has fires no event, yet the graph may be out of sight or under a search.
on("click", 'a[href^="#view="]', (link) => link.getAttribute("href") === location.hash && followAddress());
addEventListener("keydown", (event) => event.key === "Escape" && !isTyping(event) && canvas.shown && go(drawn));

search.addEventListener("input", () => {
  const shown = workspaces.get(canvas.shown?.from ?? "");
  panel.replaceChildren(...(search.value.trim() ? resultNodes(matches(atlas.workspaces, search.value)) : nodesOf(shown?.panel ?? "")));
});
search.addEventListener("keydown", (event) => {
  const [best] = event.key === "Enter" && search.value.trim() ? matches(atlas.workspaces, search.value) : [];
  if (!best) return;
  location.assign(addressOf(best.id));
  followAddress();
});

// Paper is white, and gets the whole drawing as a picture, as the canvas may be zoomed or cut off.
addEventListener("beforeprint", () => {
  const before = document.documentElement.dataset.theme ?? "";
  setTheme("light");
  if (canvas.boxes.size > 0) must(".on-paper", HTMLImageElement).src = canvas.cy.png({ full: true, maxWidth: 2000, maxHeight: 1400 });
  addEventListener("afterprint", () => setTheme(before), { once: true });
});

focusSearchOnSlash();
addControls(canvas, must(".stage", HTMLElement), () => draw(drawn));
followAddress();
