// The graph's look. Its colours are the style sheet's, so that it follows the theme.
import { make } from "../dom.js";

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
  const [surface, text, muted, accent] = ["surface", "text", "muted", "accent"].map(color);
  return [
    rule("node", {
      label: "data(label)", color: text, "font-family": getComputedStyle(document.body).fontFamily, "font-size": 13.5,
      "text-valign": "center", "text-halign": "center", "min-zoomed-font-size": 3, "overlay-opacity": 0,
      shape: "round-rectangle", "z-index-compare": "manual", "z-index": 10,
    }),
    rule(".box", {
      width: "data(width)", height: "data(height)", "corner-radius": 6, "font-weight": 500,
      "text-wrap": "ellipsis", "text-max-width": "data(room)",
      "background-color": surface, "border-width": 1.2, "border-color": color("border-strong"),
    }),
    ...PALETTE.map((name) => rule(`.box[color = "${name}"]`, { "border-color": color(name), "background-color": mix(color(name), surface, 0.13) })),
    rule(".two-lines", { "text-margin-y": -7 }),
    rule(".group", { "font-size": 14.5, "font-weight": 600, "corner-radius": 9, ghost: "yes", "ghost-offset-x": 3.5, "ghost-offset-y": 3.5, "ghost-opacity": 0.45 }),
    rule(".neighbour", { "background-color": color("page"), "border-opacity": 0.55, color: muted, "font-weight": 400 }),
    rule(".outside", { shape: "cut-rectangle", "border-style": "dashed", "border-color": muted, "background-color": color("sunken") }),
    rule(".dangling", { "border-style": "dotted", "border-width": 1.8, "border-color": color("danger"), color: color("danger") }),
    rule(".focus", { "border-width": 2.5, "font-weight": 600 }),
    rule(".picked", { "background-color": accent, "border-color": accent, color: color("on-accent") }),
    rule(".shown, .cursor", { "outline-width": 2, "outline-offset": 3, "outline-color": accent, ghost: "no" }),
    rule(".cursor", { "outline-color": text }),
    rule(".trim", { events: "no", "z-index": 11 }),
    rule(".detail", { width: 1, height: 1, "background-opacity": 0, color: muted, "font-size": 11, "text-wrap": "ellipsis", "text-max-width": "data(room)" }),
    rule(".badge", { width: "data(width)", height: 13, "corner-radius": 6.5, "font-size": 9.5, "font-weight": 600, "border-width": 1 }),
    ...[["global", "danger"], ["project", "warn"], ["explicit", "ok"]].map(([mode, tone]) =>
      rule(`.badge.${mode}`, { color: color(tone), "background-color": color(`${tone}-soft`), "border-color": mix(color(tone), surface, 0.45) }),
    ),
  ];
}

function lineRules() {
  /** @type {(kind: string, hue: string, style: Record<string, unknown>) => ReturnType<typeof rule>} */
  const kind = (name, hue, style) => rule(`edge.${name}`, { "line-color": color(hue), "target-arrow-color": color(hue), ...style });
  return [
    rule("edge", {
      width: "data(width)", "curve-style": "unbundled-bezier", "edge-distances": "endpoints",
      "source-endpoint": "data(start)", "target-endpoint": "data(end)",
      "control-point-weights": "data(weights)", "control-point-distances": "data(distances)",
      "target-arrow-shape": "triangle", "arrow-scale": 0.7, "line-opacity": 0.62, "overlay-opacity": 0,
      "z-index-compare": "manual", "z-index": 1,
    }),
    kind("read", "read", { "z-index": 2 }),
    kind("grant", "grant", { "line-style": "dashed", "line-dash-pattern": [6, 4] }),
    kind("trigger", "trigger", { "line-style": "dashed", "line-dash-pattern": [0.1, 5], "line-cap": "round", width: 2.2, "arrow-scale": 0.6 }),
    kind("denied", "danger", { "line-opacity": 0.9, width: 1.8 }),
    kind("added", "ok", { width: 2.6, "line-opacity": 1, "z-index": 3 }),
    kind("removed", "danger", { width: 2.6, "line-opacity": 1, "line-style": "dashed", "line-dash-pattern": [3, 3], "target-arrow-shape": "tee", "z-index": 3 }),
    rule("edge.lit", { "line-opacity": 1, "z-index": 4 }),
    rule("edge.faded", { "line-opacity": 0.25 }),
    rule("node.faded", { "text-opacity": 0.4, "border-opacity": 0.3, "ghost-opacity": 0.15 }),
  ];
}

export function stylesheet() {
  const core = rule("core", {
    "active-bg-opacity": 0, "selection-box-color": color("accent"), "selection-box-border-color": color("accent"), "selection-box-opacity": 0.15,
  });
  return /** @type {import("cytoscape").StylesheetJson} */ (/** @type {unknown} */ ([core, ...boxRules(), ...lineRules()]));
}
