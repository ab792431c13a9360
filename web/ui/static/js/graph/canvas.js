// A drawing on a canvas: pan, zoom and highlights. What a click means is up to its owner.
import cytoscape from "../../vendor/cytoscape.js";
import { boxElements, holdPositions, lineElement, spreadFor } from "./elements.js";
import { route } from "./route.js";
import { color, stylesheet } from "./style.js";

/** @import {Box, Drawing, Line} from "./elements.js" */
/** @typedef {{from: string, to?: string}} Target A box, or with "to" the lines between two. */
/**
 * @typedef {object} Handlers
 * @property {(box: Box) => void} activate
 * @property {(target: Target | null) => void} [inspect] Lines were clicked, or with null the background.
 * @property {(box: Box, picked?: boolean) => void} [pick] Without "picked" it toggles.
 * @property {(box: Box) => void} [focus]
 */

const PADDING = 28;
/** The height at the bottom that a fit leaves to the buttons. */
const BUTTONS = 22;
const LARGEST_FIT = 1.15;
const PHONE = 720;
/** A phone starts closer than a fit, where labels can still be read. */
const SMALLEST_PHONE_START = 0.62;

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
  /** How far the server's positions are stretched to fill the view. */
  spread = { x: 1, y: 1 };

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
   * @param {{hold?: boolean}} [options] With hold, neither the view nor a box moves, unless most of the boxes are new.
   */
  draw({ nodes, lines }, { hold = false } = {}) {
    const held = hold && 2 * nodes.filter(({ id }) => this.boxes.has(id)).length >= Math.max(nodes.length, 1);
    if (!held) {
      const { clientWidth: width, clientHeight: height } = this.container;
      this.spread = lines.length > 0 && width > PHONE ? spreadFor(nodes, width - 2 * PADDING, height - 2 * PADDING - BUTTONS) : { x: 1, y: 1 };
    }
    for (const box of nodes) Object.assign(box, { x: Math.round(box.x * this.spread.x), y: Math.round(box.y * this.spread.y) });
    if (held) holdPositions(nodes, this.boxes);
    this.boxes = new Map(nodes.map((box) => [box.id, box]));
    this.lines = lines;
    this.cy.elements().remove();
    this.cy.add([...nodes.flatMap(boxElements), ...this.lineElements(lines.filter((line) => !line.weak))]).panify();
    this.show(this.shown);
    if (!held) this.start();
  }

  /** @param {Line[]} lines */
  lineElements(lines) {
    const busiest = this.lines.reduce((most, line) => Math.max(most, line.count), 1);
    const boxes = [...this.boxes.values()];
    /** @type {Map<string, ReturnType<typeof route>>} */
    const routes = new Map();
    return lines.flatMap((line) => {
      const [from, to, pair] = [this.boxes.get(line.from), this.boxes.get(line.to), `${line.from} ${line.to}`];
      if (!from || !to) return [];
      const curve = routes.get(pair) ?? route(from, to, boxes);
      routes.set(pair, curve);
      return [lineElement(line, curve, busiest)];
    });
  }

  /**
   * Marks what the side panel is about.
   * @param {Target | null} target
   */
  show(target) {
    this.shown = target;
    this.mark("shown", target && !target.to ? [target.from] : []);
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
      for (const node of cy.nodes()) node.toggleClass("faded", target === pointed && !near.has(node.data("owner")));
    });
  }

  /** Takes the view that a drawing opens with. */
  start() {
    this.fit();
    if (this.cy.width() > PHONE || this.cy.zoom() >= SMALLEST_PHONE_START) return;
    this.cy.zoom(SMALLEST_PHONE_START);
    const focus = this.cy.nodes(".focus, .shown");
    this.cy.center(focus.nonempty() ? focus.first() : this.cy.nodes());
  }

  /** @param {{glide?: boolean}} [options] */
  fit({ glide = false } = {}) {
    const cy = this.cy.stop().resize();
    const { x1, y1, w, h } = cy.nodes().boundingBox();
    const [width, height] = [cy.width(), cy.height() - BUTTONS];
    const zoom = Math.max(cy.minZoom(), Math.min((width - 2 * PADDING) / w, (height - 2 * PADDING) / h, LARGEST_FIT));
    const view = { zoom, pan: { x: (width - (2 * x1 + w) * zoom) / 2, y: (height - (2 * y1 + h) * zoom) / 2 } };
    if (glide && matchMedia("(prefers-reduced-motion: no-preference)").matches) cy.animate(view, { duration: 180, easing: "ease-out" });
    else cy.viewport(view);
    this.moved = false;
    this.fittedWidth = this.container.clientWidth;
  }

  /** Keeps a view that nobody has moved fitted, as the window changes or the side panel comes and goes. */
  followWidth() {
    let pause = 0;
    new ResizeObserver(() => {
      clearTimeout(pause);
      // The second click of a double click must find its box where it was.
      pause = setTimeout(() => {
        const width = this.container.clientWidth;
        if (!this.moved && width > PHONE && width !== this.fittedWidth) this.fit({ glide: true });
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
    /** @type {(low: number, high: number, size: number) => number} */
    const shift = (low, high, size) => (low < 0 ? PADDING - low : high > size ? size - PADDING - high : 0);
    this.cy.panBy({ x: shift(x1, x2, this.cy.width()), y: shift(y1, y2, this.cy.height()) });
  }

  /** Renders the whole drawing, at twice its size if a canvas can be that large. */
  png() {
    const { w, h } = this.cy.elements().boundingBox();
    return this.cy.png({ output: "blob", full: true, bg: color("page"), scale: Math.min(2, 8000 / Math.max(w, h, 1)) });
  }
}
