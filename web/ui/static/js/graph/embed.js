// A graph within another page, such as that of a plan. A group opens in place, and a workspace leads to its own page.
import { must } from "../dom.js";
import { Canvas } from "./canvas.js";
import { addControls } from "./controls.js";
import { extent } from "./view.js";

/** @param {HTMLElement} figure */
function embed(figure) {
  const canvas = new Canvas(must(".canvas", HTMLElement, figure), {
    activate({ id, shape, open }) {
      const url = new URL(location.href);
      if (open) {
        url.searchParams.append("open", open);
        url.hash = figure.id;
        location.assign(url);
      } else if (shape === "workspace") {
        window.open(`${document.body.dataset.org}/workspaces/${encodeURIComponent(id)}`);
      }
    },
  });
  // The wheel scrolls the page until the person has clicked into the graph.
  canvas.cy.userZoomingEnabled(false);
  figure.addEventListener("pointerdown", () => canvas.cy.userZoomingEnabled(true));
  figure.addEventListener("pointerleave", () => canvas.cy.userZoomingEnabled(false));

  let drawn = "";
  /** @param {boolean} [live] */
  function draw(live = false) {
    const json = must("script", HTMLElement, figure).textContent;
    const drawing = JSON.parse(json);
    if (!live) {
      const { top, bottom } = extent(drawing);
      must(".stage", HTMLElement, figure).style.height = `${Math.min(Math.max(bottom - top + 60, 200), 620)}px`;
    }
    if (!live || json !== drawn) canvas.draw(drawing, { hold: live });
    drawn = json;
  }
  addControls(canvas, figure, draw);
  document.addEventListener("weir:updated", () => figure.isConnected && draw(true));
  draw();
}

for (const figure of document.querySelectorAll("figure.graph-figure")) {
  if (figure instanceof HTMLElement) embed(figure);
}
