// Turns the server's drawing into Cytoscape's elements.
import { curve } from "./route.js";

/** @import {Point} from "./route.js" */
/** @typedef {{text: string, tone: string}} Remark */
/**
 * @typedef {object} Box A node, as web/graph/drawing sends it.
 * @property {string} id
 * @property {"workspace" | "group" | "outside" | "dangling"} shape
 * @property {string} label
 * @property {string[]} rows The label, broken into lines.
 * @property {Remark[]} [remarks]
 * @property {Remark & {summary: string, width: number}} [beyond]
 * @property {string} [color]
 * @property {string} [open]
 * @property {boolean} [neighbour]
 * @property {boolean} [focus]
 * @property {boolean} [alarm]
 * @property {number} x
 * @property {number} y
 * @property {number} width That of its column.
 * @property {number} least The width that its text needs.
 * @property {number} height
 */
/**
 * @typedef {object} Line All edges from one box to another.
 * @property {string} from
 * @property {string} to
 * @property {string} meaning
 * @property {number} count
 * @property {string} summary
 * @property {{meaning: string, count: number}[]} [mix]
 * @property {boolean} [trigger]
 * @property {number} [stale] How many of its reads are stale.
 * @property {boolean} [weak]
 * @property {Point[]} [path]
 */
/** @typedef {{nodes: Box[], lines: Line[]}} Drawing */
/** @typedef {import("cytoscape").ElementDefinition} Element */

const ROW = 15;

/** @param {...(string | boolean | undefined)} names */
const classes = (...names) => names.filter(Boolean).join(" ");

/**
 * A node has one label in one style, so its remarks are nodes of their own that take no events.
 * @param {Box} box
 * @returns {Element[]}
 */
export function boxElements(box) {
  const { id, x, y, width, height, rows, remarks = [], beyond } = box;
  const aside = beyond?.width ?? 0;
  const [room, shiftX, shiftY] = [width - aside - 6, -aside / 2, (-ROW * remarks.length) / 2];
  /** @type {(remark: Remark, n: number, atX: number, atY: number) => Element} */
  const small = ({ text, tone }, n, atX, atY) => ({
    group: "nodes", classes: `remark ${tone}`, data: { id: `remark ${n} ${id}`, owner: id, text, room }, position: { x: atX, y: atY },
  });
  return [
    {
      group: "nodes",
      classes: classes("box", box.shape, box.neighbour && "neighbour", box.focus && "focus", box.alarm && "alarm"),
      data: {
        id, owner: id, label: box.label, text: rows.join("\n"), color: box.color ?? "", width, height, room, shiftX, shiftY,
        tip: [box.label, beyond?.summary].filter(Boolean).join("\n"),
      },
      position: { x, y },
    },
    ...remarks.map((remark, n) => small(remark, n, x + shiftX, y + shiftY + ROW * (rows.length / 2 + n + 0.5) + 1)),
    ...(beyond ? [small(beyond, remarks.length, x + (width - aside) / 2 - 4, y)] : []),
  ];
}

/**
 * @param {Line} line
 * @param {Point[]} path
 * @param {[Box, Box]} ends
 * @param {number} busiest The count of the line that stands for the most pairs.
 * @returns {Element}
 */
export function lineElement(line, path, [from, to], busiest) {
  const weight = Math.log(line.count) / Math.log(Math.max(busiest, 20));
  return {
    group: "edges",
    classes: classes(line.meaning, line.trigger && "triggers", Boolean(line.stale) && "stale", line.weak && "weak", line.mix && "mixed", line.count > 1 && "bundle"),
    data: {
      id: JSON.stringify([line.from, line.to]), source: line.from, target: line.to,
      mix: line.mix, summary: line.summary,
      tip: `${from.label} → ${to.label}\n${line.summary}`, width: 1.3 + 1.1 * weight, ...curve(path, from, to),
    },
  };
}
