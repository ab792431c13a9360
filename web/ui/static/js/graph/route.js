// Shapes the lines between boxes.

/** @import {Box} from "./elements.js" */
/** @typedef {[number, number]} Point */

/** Past this many boxes, lines pass behind some wherever they go, and the search for a free way is slow. */
const MOST_AVOIDED = 100;
const BOWS = [12, 24, 36, 50, 70, 95];
const CLEARANCE = 9;

/**
 * Shapes a line as an S that leaves and meets the facing sides of its boxes, or as a C between boxes of one column.
 * @param {Box} from
 * @param {Box} to
 * @param {Box[]} boxes The line keeps out of their way if it can.
 * @returns {(lane: number) => Record<string, unknown>} Cytoscape's data for the line of one kind.
 */
export function route(from, to, boxes) {
  const gap = Math.abs(to.x - from.x) - (from.width + to.width) / 2;
  const backwards = gap > 12 && to.x < from.x;
  const leave = backwards ? -1 : 1;
  const meet = gap > 12 ? -leave : 1;
  /** @type {Point} */
  const start = [from.x + (leave * from.width) / 2, from.y];
  const [dx, dy] = [to.x + (meet * to.width) / 2 - start[0], to.y - from.y];
  const reach = Math.min(0.42 * gap, 140);
  // A line that runs back keeps clear of the one that runs forward.
  const bow = backwards ? 16 : 0;
  const avoided = boxes.length > MOST_AVOIDED ? [] : boxes;
  const s = gap > 12 && freest(start, [[leave * reach, bow], [dx + meet * reach, dy + bow]], [dx, dy], avoided);
  const length = Math.hypot(dx, dy) || 1;

  return (lane) => {
    const side = Math.max(dx, 0) + 28 + Math.abs(lane);
    const points = s || [[side, 0], [side, dy]];
    const shift = lane + (backwards ? 3.5 : 0);
    // Cytoscape wants each control point as a share of the way between the ends, and a distance from it.
    return {
      start: `${(leave * from.width) / 2}px ${shift}px`,
      end: `${(meet * to.width) / 2}px ${shift}px`,
      weights: points.map(([x, y]) => (x * dx + y * dy) / length ** 2),
      distances: points.map(([x, y]) => (y * dx - x * dy) / length),
    };
  };
}

/**
 * Picks the plainest control points whose curve passes behind the fewest boxes.
 * @param {Point} start The other points are relative to it.
 * @param {Point[]} plain
 * @param {Point} end
 * @param {Box[]} boxes
 */
function freest(start, plain, end, boxes) {
  const [left, right] = [start[0] + Math.min(0, end[0]), start[0] + Math.max(0, end[0])];
  const between = boxes.filter(({ x }) => x > left && x < right);
  let [best, fewest] = [plain, Infinity];
  for (const controls of between.length > 0 ? shapes(plain, end) : []) {
    const samples = sample(controls, end);
    const hidden = between.filter((box) =>
      samples.some(([x, y]) => Math.abs(start[0] + x - box.x) < box.width / 2 + 4 && Math.abs(start[1] + y - box.y) < box.height / 2 + CLEARANCE),
    );
    if (hidden.length < fewest) [best, fewest] = [controls, hidden.length];
    if (fewest === 0) break;
  }
  return best;
}

/**
 * Lists ways to bend a line without a wiggle, the plainest first: as it is, turning late or early, then bowed.
 * @param {Point[]} plain
 * @param {Point} end
 * @returns {Generator<Point[]>}
 */
function* shapes(plain, [dx, dy]) {
  const [[x1, y1], [x2, y2]] = plain;
  yield plain;
  for (const turn of [0.7, 0.3, 0.88, 0.12]) yield [[turn * dx, y1], [turn * dx, y2]];
  for (const bow of BOWS.flatMap((size) => [size, -size])) {
    yield [[x1, y1 + bow], [x2, y2 + bow]];
    yield [[dx / 3, dy / 3 + bow], [(2 * dx) / 3, (2 * dy) / 3 + bow]];
  }
}

/**
 * Lists points on the curve that Cytoscape draws from the origin: two parabolas that meet between the control points.
 * @param {Point[]} controls
 * @param {Point} end
 */
function sample([first, second], end) {
  const middle = [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2];
  const points = [];
  for (const [p, q, r] of [[[0, 0], first, middle], [middle, second, end]]) {
    for (let t = 1 / 16; t <= 1; t += 1 / 16) {
      const [u, v, w] = [(1 - t) ** 2, 2 * t * (1 - t), t ** 2];
      points.push([u * p[0] + v * q[0] + w * r[0], u * p[1] + v * q[1] + w * r[1]]);
    }
  }
  return points;
}
