// The ways of lines between boxes. The server finds most; those that it leaves out, or that come later, are found here.

/** @import {Box} from "./elements.js" */
/** @typedef {[number, number]} Point */

/** How far a line keeps from a box. Half of the least gap between two. */
const CLEARANCE = 5;
/** How far into the gap a line swings that joins two boxes of one column. */
const SWING = 22;

/**
 * Finds a way that passes each column between two boxes where it has no box. Columns have free gaps between them.
 * @param {Box} from
 * @param {Box} to
 * @param {Box[]} boxes
 * @returns {Point[]}
 */
export function thread(from, to, boxes) {
  const way = Math.sign(to.x - from.x);
  // Away from the middle, where the server's lines meet a box.
  const [fromY, toY] = [from, to].map((box) => box.y + (way < 0 ? -1 : 1) * (box.height / 2 - 4));
  /** @type {Point} */
  const start = [from.x + ((way || 1) * from.width) / 2, fromY];
  if (way === 0) return [start, [start[0], toY]];

  const between = boxes.filter(({ x }) => (x - from.x) * way > 0 && (to.x - x) * way > 0);
  const path = [start];
  for (const x of [...new Set(between.map((box) => box.x))].sort((a, b) => (a - b) * way)) {
    const column = between.filter((box) => box.x === x);
    const [, last] = path[path.length - 1];
    const free = [last, toY, ...column.flatMap((box) => [-1, 1].map((side) => box.y + side * (box.height / 2 + CLEARANCE)))].filter((y) =>
      column.every((box) => Math.abs(y - box.y) >= box.height / 2 + CLEARANCE),
    );
    /** @param {number} y */
    const detour = (y) => 1.1 * Math.abs(y - last) + Math.abs(y - toY);
    const y = free.reduce((best, other) => (detour(other) < detour(best) ? other : best));
    path.push([x - (way * column[0].width) / 2, y], [x + (way * column[0].width) / 2, y]);
  }
  return [...path, [to.x - (way * to.width) / 2, toY]];
}

/**
 * Gives the control points of a smooth curve that stays within the rectangles between a path's points.
 * Cytoscape joins parabolas midway between control points, so each bend has one on both sides.
 * @param {Point[]} path
 * @returns {Point[]}
 */
function controls(path) {
  const [first, last] = [path[0], path[path.length - 1]];
  if (first[0] === last[0]) return [first, last].map(([x, y]) => [x + SWING, y]);
  return path.slice(1).flatMap(([x2, y2], i) => {
    const [x1, y1] = path[i];
    const reach = y1 === y2 ? Math.sign(x2 - x1) * Math.min(12, Math.abs(x2 - x1) / 3) : (x2 - x1) * 0.2;
    // The last bend ends early, which leaves the arrowhead a level stretch.
    const end = i === path.length - 2 && y1 !== y2 ? Math.sign(x2 - x1) * 14 + reach : reach;
    return /** @type {Point[]} */ ([[x1 + reach, y1], [x2 - end, y2]]);
  });
}

/**
 * Describes a path as Cytoscape wants it: each control point as a share of the way between the ends, and a distance from it.
 * @param {Point[]} path
 * @param {Box} from
 * @param {Box} to
 */
export function curve(path, from, to) {
  const [[x1, y1], [x2, y2]] = [path[0], path[path.length - 1]];
  const [dx, dy] = [x2 - x1, y2 - y1];
  const length = Math.hypot(dx, dy);
  const points = controls(path).map(([x, y]) => [x - x1, y - y1]);
  return {
    start: `${x1 - from.x}px ${y1 - from.y}px`,
    end: `${x2 - to.x}px ${y2 - to.y}px`,
    weights: points.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    distances: points.map(([x, y]) => (y * dx - x * dy) / length),
  };
}
