// The graph's look. Its colours are the style sheet's, so that it follows the theme.
import { make } from "../dom.js";

/** The size of a remark, which is the smallest text. */
export const SMALLEST_TYPE = 12;

const PALETTE = ["explicit", "project", "global", ...Array.from({ length: 10 }, (_, i) => `c${i}`)];

/**
 * Resolves one of the style sheet's colours, which a canvas cannot do itself.
 * @param {string} name
 */
export function color(name) {
  const probe = document.body.appendChild(make("span", { hidden: "" }));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

/**
 * @param {string} tint
 * @param {string} base
 * @param {number} share Of the tint.
 */
function mix(tint, base, share) {
  const [a, b] = [tint, base].map((rgb) => (rgb.match(/[\d.]+/g) ?? []).map(Number));
  return `rgb(${[0, 1, 2].map((i) => Math.round(a[i] * share + b[i] * (1 - share)))})`;
}

/** @type {(selector: string, style: Record<string, unknown>) => {selector: string, style: Record<string, unknown>}} */
const rule = (selector, style) => ({ selector, style });

function boxRules() {
  const [surface, text, muted, accent, danger] = ["surface", "text", "muted", "accent", "danger"].map(color);
  return [
    rule("node", {
      label: "data(text)", color: text, "font-family": getComputedStyle(document.body).fontFamily, "font-size": 13,
      "text-valign": "center", "text-halign": "center", "min-zoomed-font-size": 3, "overlay-opacity": 0,
      shape: "round-rectangle", "z-index-compare": "manual", "z-index": 30,
    }),
    rule(".box", {
      width: "data(width)", height: "data(height)", "corner-radius": 6, "font-weight": 500,
      "text-wrap": "wrap", "text-max-width": 9999, "line-height": 1.15, "text-margin-x": "data(shiftX)", "text-margin-y": "data(shiftY)",
      "background-color": surface, "border-width": 1.2, "border-color": color("border-strong"),
    }),
    ...PALETTE.map((name) => rule(`.box[color = "${name}"]`, { "border-color": color(name), "background-color": mix(color(name), surface, 0.13) })),
    rule(".group", { "font-size": 14.5, "font-weight": 600, "corner-radius": 9, "border-style": "double", "border-width": 4 }),
    rule(".neighbour", { "background-color": color("page"), "border-opacity": 0.55, color: muted, "font-weight": 400 }),
    rule(".outside", { shape: "cut-rectangle", "border-style": "dashed", "border-color": muted, "background-color": color("sunken") }),
    rule(".dangling", { "border-style": "dotted", "border-width": 1.8, "border-color": danger, color: danger }),
    rule(".focus", {
      "font-size": 14.5, "font-weight": 700, "border-width": 3, "border-color": accent, "background-color": color("accent-soft"),
      "underlay-color": accent, "underlay-opacity": 0.18, "underlay-padding": 6,
    }),
    rule(".alarm", { "border-color": danger, "background-color": color("danger-soft") }),
    rule(".alarm.workspace", { "border-width": 2.5 }),
    rule(".shown, .cursor", { "outline-width": 2, "outline-offset": 3, "outline-color": accent }),
    rule(".cursor", { "outline-color": text }),
    rule(".remark", {
      events: "no", "z-index": 31, width: 1, height: 1, "background-opacity": 0,
      color: muted, "font-size": SMALLEST_TYPE, "text-wrap": "ellipsis", "text-max-width": "data(room)",
    }),
    rule(".remark.warn", { color: color("warn") }),
    rule(".remark.danger", { color: danger, "font-weight": 600 }),
    rule("node.faded", { "text-opacity": 0.45, "border-opacity": 0.28 }),
    rule(".box.faded", { "background-color": color("page") }),
    rule(".picked", { "background-color": mix(accent, surface, 0.4), "border-color": accent, "border-opacity": 1, "text-opacity": 1 }),
  ];
}

/** How each meaning looks: its colour, how much of that it takes while nothing is pointed at, and its stroke. Later ones lie on top. */
const LINES = [
  { meaning: "trigger", hue: "trigger", share: 0.9, stroke: { "line-style": "dashed", "line-dash-pattern": [0.1, 5], "line-cap": "round", width: 2.2 } },
  { meaning: "grant", hue: "grant", share: 0.9, stroke: { "line-style": "dashed", "line-dash-pattern": [6, 3] } },
  { meaning: "read", hue: "read", share: 0.66, stroke: {} },
  { meaning: "unchecked", hue: "read", share: 0.9, stroke: { "line-style": "dashed", "line-dash-pattern": [9, 3, 2, 3] } },
  { meaning: "unread", hue: "unread", share: 1, stroke: { "line-style": "dashed", "line-dash-pattern": [4, 4], width: 1.8 } },
  { meaning: "missing", hue: "danger", share: 1, stroke: { width: 3, "line-style": "dashed", "line-dash-pattern": [2, 3] } },
  { meaning: "denied", hue: "danger", share: 1, stroke: { width: 3 } },
  { meaning: "added", hue: "ok", share: 1, stroke: { width: 2.6 } },
  { meaning: "removed", hue: "danger", share: 1, stroke: { width: 2, "line-style": "dashed", "line-dash-pattern": [3, 3] } },
  { meaning: "cut", hue: "danger", share: 1, stroke: { width: 3.4, "line-style": "dashed", "line-dash-pattern": [9, 3] } },
];

/** The least part of its length that a bundle gives to one meaning, so that one pair among hundreds can be seen. */
const LEAST_SHARE = 0.06;

/**
 * Colours a bundle along its length, with a stretch for each meaning. The most common comes last, at the arrow.
 * @param {string} page The background.
 */
function mixRule(page) {
  const colors = new Map(LINES.map(({ meaning, hue, share }) => [meaning, mix(color(hue), page, share)]));
  /** @type {(edge: import("cytoscape").EdgeSingular) => {meaning: string, count: number}[]} */
  const sharesOf = (edge) => [...edge.data("mix")].sort((a, b) => a.count - b.count);
  /** @param {import("cytoscape").EdgeSingular} edge */
  function stops(edge) {
    const shares = sharesOf(edge);
    const pairs = shares.reduce((sum, { count }) => sum + count, 0);
    let end = 0;
    return shares.flatMap(({ count }) => [end, (end += 100 * (LEAST_SHARE + ((1 - LEAST_SHARE * shares.length) * count) / pairs))]).map(Math.round);
  }
  return rule("edge.mixed", {
    "line-style": "solid", "line-fill": "linear-gradient", "line-gradient-stop-positions": stops,
    "line-gradient-stop-colors": (/** @type {import("cytoscape").EdgeSingular} */ edge) => sharesOf(edge).flatMap(({ meaning }) => [colors.get(meaning), colors.get(meaning)]),
  });
}

/** Lines are paled by mixing and not by opacity, or they would darken where they run together. */
function lineRules() {
  const [page, trigger, warn] = ["page", "trigger", "warn"].map(color);
  /** @type {(hue: string, share: number) => Record<string, unknown>} */
  const paint = (hue, share) => ({ "line-color": mix(hue, page, share), "target-arrow-color": mix(hue, page, share) });
  return [
    rule("edge", {
      width: "data(width)", "curve-style": "unbundled-bezier", "edge-distances": "endpoints",
      "source-endpoint": "data(start)", "target-endpoint": "data(end)",
      "control-point-weights": "data(weights)", "control-point-distances": "data(distances)",
      "target-arrow-shape": "triangle", "arrow-scale": 0.7, "overlay-opacity": 0, "z-index-compare": "manual",
    }),
    ...LINES.flatMap(({ meaning, hue, share, stroke }, i) => [
      rule(`edge.${meaning}`, { ...paint(color(hue), share), ...stroke, "z-index": 1 + i }),
      rule(`edge.${meaning}.lit`, { ...paint(color(hue), 1), "z-index": 11 + i }),
      rule(`edge.${meaning}.faded`, { ...paint(color(hue), 0.18), "z-index": 0 }),
    ]),
    mixRule(page),
    rule("edge.mixed.faded", { "line-fill": "solid" }),
    rule("edge.bundle.lit", {
      label: "data(summary)", color: color("text"), "font-family": getComputedStyle(document.body).fontFamily, "font-size": SMALLEST_TYPE,
      "text-wrap": "wrap", "text-max-width": 130, "text-background-color": page, "text-background-opacity": 0.92, "text-background-padding": 2,
    }),
    rule("edge.triggers", { "target-arrow-shape": "circle-triangle", "target-arrow-color": trigger, "arrow-scale": 0.8 }),
    rule("edge.triggers.faded", { "target-arrow-color": mix(trigger, page, 0.18) }),
    rule("edge.stale", { "mid-target-arrow-shape": "diamond", "mid-target-arrow-color": warn, "arrow-scale": 1.2, "z-index": 10 }),
    rule("edge.stale.faded", { "mid-target-arrow-color": mix(warn, page, 0.18), "z-index": 0 }),
  ];
}

export function stylesheet() {
  const core = rule("core", {
    "active-bg-opacity": 0, "selection-box-color": color("accent"), "selection-box-border-color": color("accent"), "selection-box-opacity": 0.15,
  });
  return /** @type {import("cytoscape").StylesheetJson} */ (/** @type {unknown} */ ([core, ...boxRules(), ...lineRules()]));
}
