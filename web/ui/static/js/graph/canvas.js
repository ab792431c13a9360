// A drawing on a canvas: pan, zoom and highlights. What a click means is up to its owner.
import cytoscape from "../../vendor/cytoscape.js";
import { drawSmallGraphsDirectly } from "./direct.js";
import { boxElements, lineElement } from "./elements.js";
import { held } from "./hold.js";
import { thread } from "./route.js";
import { stylesheet } from "./style.js";
import { SMALLEST_START, shiftToReveal, viewOf } from "./view.js";

/** @import {Box, Drawing, Line} from "./elements.js" */
/** @typedef {{from: string, to?: string}} Target A box, or with "to" the lines between two. */
/**
 * @typedef {object} Handlers
 * @property {(box: Box) => void} activate
 * @property {(target: Target | null) => void} [inspect] Lines were clicked, or with null the background.
 * @property {(box: Box, picked?: boolean) => void} [pick] Without "picked" it toggles.
 * @property {(box: Box) => void} [focus]
 */

export class Canvas {
  /** @type {Map<string, Box>} */
  boxes = new Map();
  /** @type {Line[]} */
  lines = [];
  /** @type {Target | null} */
  shown = null;
  /** Whether the person has panned or zoomed since the last fit. */
  moved = false;
  fittedWidth = 0;

  /**
   * @param {HTMLElement} container
   * @param {Handlers} handlers
   */
  constructor(container, handlers) {
    this.container = container;
    this.handlers = handlers;
    this.cy = cytoscape({
      container, style: stylesheet(), layout: { name: "preset" },
      minZoom: 0.08, maxZoom: 2.5, autoungrabify: true, autounselectify: true, boxSelectionEnabled: Boolean(handlers.pick),
    });
    drawSmallGraphsDirectly(this.cy);
    this.listen();
    this.followWidth();
    const restyle = () => this.cy.style(stylesheet());
    document.addEventListener("weir:theme", restyle);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  }

  listen() {
    const { cy, handlers, container } = this;
    /** @type {(element: cytoscape.SingularElementArgument) => Target} */
    const targetOf = (element) => (element.isEdge() ? { from: element.data("source"), to: element.data("target") } : { from: element.id() });
    /** @type {(event: cytoscape.EventObject, use?: (box: Box) => void) => void} */
    const withBox = ({ target }, use) => {
      const box = this.boxes.get(target.id());
      if (box) use?.(box);
    };
    cy.on("tap", (event) => {
      const { target, originalEvent: click } = event;
      if (target === cy || target.isEdge()) handlers.inspect?.(target === cy ? null : targetOf(target));
      else withBox(event, click.shiftKey || click.metaKey || click.ctrlKey ? handlers.pick : handlers.activate);
    });
    cy.on("dbltap", "node.workspace", (event) => withBox(event, handlers.focus));
    cy.on("box", "node.box", (event) => withBox(event, (box) => handlers.pick?.(box, true)));
    cy.on("dragpan scrollzoom pinchzoom", () => (this.moved = true));

    // The pause keeps the picture calm while the pointer is only passing.
    let pause = 0;
    /** @type {(target: Target | null, title?: string) => void} */
    const hover = (target, title = "") => {
      container.title = title;
      container.classList.toggle("pointing", target !== null);
      clearTimeout(pause);
      pause = setTimeout(() => this.highlight(target), 110);
    };
    cy.on("mouseover", "node, edge", ({ target }) => hover(targetOf(target), target.data("tip")));
    cy.on("mouseout", "node, edge", () => hover(null));
  }

  /**
   * @param {Drawing} drawing
   * @param {{hold?: boolean}} [options] With hold, the view does not move, and neither does a box if there is room for what is new.
   */
  draw(drawing, { hold = false } = {}) {
    const kept = hold ? held(drawing, { nodes: [...this.boxes.values()], lines: this.lines }) : null;
    const { nodes, lines } = kept ?? drawing;
    const familiar = nodes.some(({ id }) => this.boxes.has(id));
    this.boxes = new Map(nodes.map((box) => [box.id, box]));
    this.lines = lines;
    this.cy.batch(() => {
      this.cy.elements().remove();
      this.cy.add([...nodes.flatMap(boxElements), ...this.lineElements(lines.filter((line) => !line.weak))]).panify();
      this.show(this.shown);
    });
    if (!kept && !(hold && this.moved && familiar)) this.fit({ smallest: SMALLEST_START });
  }

  /** @param {Line[]} lines */
  lineElements(lines) {
    const busiest = this.lines.reduce((most, line) => Math.max(most, line.count), 1);
    const boxes = [...this.boxes.values()];
    return lines.flatMap((line) => {
      const [from, to] = [this.boxes.get(line.from), this.boxes.get(line.to)];
      return from && to ? [lineElement(line, line.path ?? thread(from, to, boxes), [from, to], busiest)] : [];
    });
  }

  /**
   * Marks what the side panel is about.
   * @param {Target | null} target
   */
  show(target) {
    // An address may name a workspace in place of giving its id.
    const named = [...this.boxes.values()].find(({ shape, label }) => shape === "workspace" && label === target?.from);
    this.shown = named ? { from: named.id } : target;
    this.mark("shown", this.shown && !this.shown.to ? [this.shown.from] : []);
    this.highlight(null);
  }

  /**
   * Gives a class to these boxes and takes it from the others.
   * @param {"shown" | "picked" | "cursor"} name
   * @param {Iterable<string>} ids
   */
  mark(name, ids) {
    this.cy.batch(() => {
      this.cy.nodes(`.${name}`).removeClass(name);
      for (const id of ids) this.cy.getElementById(id).addClass(name);
    });
  }

  /**
   * Brings out the lines of what is pointed at, or else of what is shown, weak ones included.
   * @param {Target | null} pointed
   */
  highlight(pointed) {
    const { cy } = this;
    const target = [pointed, this.shown].find((t) => t && this.boxes.has(t.from));
    /** @type {(from: string, to: string) => boolean} */
    const belongs = (from, to) => (target?.to ? from === target.from && to === target.to : from === target?.from || to === target?.from);
    // A weak line stays while it is pointed at, or it could never be clicked.
    if (!pointed?.to) {
      cy.edges(".weak").remove();
      cy.add(this.lineElements(this.lines.filter((line) => line.weak && belongs(line.from, line.to))));
    }
    const near = new Set([target?.from]);
    cy.batch(() => {
      for (const edge of cy.edges()) {
        const lit = belongs(edge.data("source"), edge.data("target"));
        edge.toggleClass("lit", lit).toggleClass("faded", Boolean(target) && !lit);
        if (lit) near.add(edge.data("source")).add(edge.data("target"));
      }
      for (const node of cy.nodes()) node.toggleClass("faded", Boolean(target) && !near.has(node.data("owner")));
    });
  }

  /** @param {{glide?: boolean, smallest?: number}} [options] */
  fit({ glide = false, smallest = this.cy.minZoom() } = {}) {
    const { cy, container } = this;
    const size = { width: container.clientWidth, height: container.clientHeight };
    cy.stop();
    if (size.width !== cy.width() || size.height !== cy.height()) cy.resize();
    const { cropped, ...view } = viewOf({ nodes: [...this.boxes.values()], lines: this.lines }, size, smallest, this.shown?.from);
    if (glide && matchMedia("(prefers-reduced-motion: no-preference)").matches) cy.animate(view, { duration: 180, easing: "ease-out" });
    else cy.viewport(view);
    container.classList.toggle("cropped", cropped);
    this.moved = false;
    this.fittedWidth = size.width;
  }

  /** Keeps a view that nobody has moved fitted, as the window changes or the side panel comes and goes. */
  followWidth() {
    let pause = 0;
    new ResizeObserver(() => {
      clearTimeout(pause);
      // The second click of a double click must find its box where it was.
      pause = setTimeout(() => {
        const width = this.container.clientWidth;
        if (!this.moved && width !== this.fittedWidth) this.fit({ glide: true, smallest: SMALLEST_START });
      }, 300);
    }).observe(this.container);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.cy.zoom({ level: this.cy.zoom() * factor, renderedPosition: { x: this.cy.width() / 2, y: this.cy.height() / 2 } });
    this.moved = true;
  }

  /**
   * Pans no further than it takes to bring a box into sight.
   * @param {string} id
   */
  reveal(id) {
    const node = this.cy.resize().getElementById(id);
    if (node.empty()) return;
    const { x1, x2, y1, y2 } = node.renderedBoundingBox();
    this.cy.panBy({ x: shiftToReveal(x1, x2, this.cy.width()), y: shiftToReveal(y1, y2, this.cy.height()) });
  }
}
