// Fits a new drawing into the places of the one on screen, so that an update moves nothing.
import { thread } from "./route.js";

/** @import {Box, Drawing, Line} from "./elements.js" */

/** How much of its padding a box may give up to stay in its column. */
const SQUEEZE = 6;
const GAP = 4;

/**
 * A line that turns red needs a way of its own, or it would paint the others that it ran with.
 * @param {Line} line
 */
const keyOf = (line) => JSON.stringify([line.from, line.to, ["denied", "missing"].includes(line.meaning)]);

/**
 * Reports whether a box would touch another, or a line.
 * @param {Box} box
 * @param {Box[]} boxes
 * @param {Line[]} lines
 */
function collides(box, boxes, lines) {
  const reach = box.height / 2 + GAP;
  return (
    boxes.some((other) => other !== box && other.x === box.x && Math.abs(other.y - box.y) < other.height / 2 + reach + GAP) ||
    lines.some(({ path = [] }) => path.slice(1).some(([x, y], i) => (x - box.x) * (path[i][0] - box.x) < 0 && Math.abs(y - box.y) < reach))
  );
}

/**
 * Leaves each box and line that is on screen where it is, and finds new ones a free place in the nearest column.
 * @param {Drawing} drawing
 * @param {Drawing} before
 * @returns {Drawing | null} Null if much is new, or a box has outgrown its place.
 */
export function held(drawing, before) {
  const places = new Map(before.nodes.map((box) => [box.id, box]));
  const paths = new Map(before.lines.map((line) => [keyOf(line), line.path]));
  const lines = drawing.lines.map((line) => ({ ...line, path: paths.get(keyOf(line)) }));
  const fresh = drawing.nodes.filter(({ id }) => !places.has(id));
  const unrouted = lines.filter((line) => !line.weak && !line.path).length;
  if (drawing.nodes.length === 0 || 2 * fresh.length > drawing.nodes.length || unrouted > Math.max(4, lines.length / 4)) return null;

  /** @type {Box[]} */
  const nodes = [];
  for (const box of drawing.nodes) {
    const old = places.get(box.id);
    if (old && box.least > old.width + SQUEEZE) return null;
    if (old) nodes.push({ ...box, x: old.x, y: old.y, width: old.width, height: Math.max(box.height, old.height) });
  }
  if (nodes.some((box) => collides(box, nodes, lines))) return null;
  for (const box of fresh) {
    const { x, width } = before.nodes.reduce((best, other) => (Math.abs(other.x - box.x) < Math.abs(best.x - box.x) ? other : best));
    if (box.least > width + SQUEEZE) return null;
    const placed = { ...box, x, width };
    for (let step = 1; collides(placed, nodes, lines); step++) placed.y = box.y + 6 * step * (step % 2 ? 1 : -1);
    nodes.push(placed);
  }

  const boxes = new Map(nodes.map((box) => [box.id, box]));
  for (const line of lines) {
    const [from, to] = [boxes.get(line.from), boxes.get(line.to)];
    if (from && to && !line.weak) line.path ??= thread(from, to, nodes);
  }
  return { nodes, lines };
}
