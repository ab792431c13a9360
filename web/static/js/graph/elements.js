// Turns the server's drawing into Cytoscape's elements.

/**
 * @typedef {object} Box A node, as web/drawing sends it.
 * @property {string} id
 * @property {"workspace" | "group" | "outside" | "dangling"} shape
 * @property {string} label
 * @property {string} [detail]
 * @property {string} [badge]
 * @property {string} [sharing]
 * @property {string} [color]
 * @property {string} [open]
 * @property {boolean} [neighbour]
 * @property {boolean} [focus]
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 */
/** @typedef {{from: string, to: string, kind: string, count: number, weak?: boolean}} Line */
/** @typedef {{nodes: Box[], lines: Line[]}} Drawing */
/** @typedef {import("cytoscape").ElementDefinition} Element */

/** Lines of several kinds between one pair run side by side, each kind in its own lane. */
const LANES = new Map([["grant", -7], ["trigger", 7], ["added", -7], ["removed", -7]]);

/**
 * A node has one label in one style, so its second line and its badge are nodes of their own that take no events.
 * @param {Box} box
 * @returns {Element[]}
 */
export function boxElements(box) {
  const { id, x, y, width, height } = box;
  const flags = [box.neighbour && "neighbour", box.focus && "focus", box.detail && "two-lines"];
  /** @type {Element[]} */
  const elements = [
    {
      group: "nodes",
      classes: ["box", box.shape, ...flags].filter(Boolean).join(" "),
      data: { id, owner: id, label: box.label, color: box.color ?? "", width, height, room: width - 10 },
      position: { x, y },
    },
  ];
  if (box.detail) {
    elements.push({
      group: "nodes",
      classes: "trim detail",
      data: { id: `detail ${id}`, owner: id, label: box.detail, room: width - 10 },
      position: { x, y: y + 9 },
    });
  }
  if (box.badge) {
    const badgeWidth = 5.4 * box.badge.length + 11;
    elements.push({
      group: "nodes",
      classes: `trim badge ${box.sharing}`,
      data: { id: `badge ${id}`, owner: id, label: box.badge, width: badgeWidth },
      position: { x: x + (width - badgeWidth) / 2 - 5, y: y - height / 2 - 1 },
    });
  }
  return elements;
}

/**
 * @param {Line} line
 * @param {Box} from
 * @param {Box} to
 * @param {number} busiest The count of the line that stands for the most edges.
 * @returns {Element}
 */
export function lineElement(line, from, to, busiest) {
  const weight = busiest > 1 ? Math.log(line.count) / Math.log(Math.max(busiest, 20)) : 0;
  return {
    group: "edges",
    classes: `${line.kind} ${line.weak ? "weak" : ""}`,
    data: {
      id: JSON.stringify([line.from, line.to, line.kind]),
      source: line.from,
      target: line.to,
      label: line.count > 1 ? line.count.toLocaleString("en") : "",
      width: 1.3 + 1.7 * weight,
      ...curve(from, to, LANES.get(line.kind) ?? 0),
    },
  };
}

/**
 * Shapes a line as an S that leaves and meets the facing sides of its boxes, or as a C between boxes of one column.
 * Cytoscape wants each control point as a share of the way between the ends, and a distance from it.
 * @param {Box} from
 * @param {Box} to
 * @param {number} lane
 */
function curve(from, to, lane) {
  const gap = Math.abs(to.x - from.x) - (from.width + to.width) / 2;
  const backwards = gap > 12 && to.x < from.x;
  const leave = backwards ? -1 : 1;
  const meet = gap > 12 ? -leave : 1;
  // A line that runs back keeps clear of the one that runs forward.
  const shift = lane + (backwards ? 3.5 : 0);
  const dx = to.x + (meet * to.width) / 2 - (from.x + (leave * from.width) / 2);
  const dy = to.y - from.y;
  const reach = gap > 12 ? Math.min(0.42 * gap, 140) : 28 + Math.abs(lane);
  const bow = backwards ? 16 : 0;
  const points = gap > 12
    ? [[leave * reach, bow], [dx + meet * reach, dy + bow]]
    : [[Math.max(dx, 0) + reach, 0], [Math.max(dx, 0) + reach, dy]];
  const length = Math.hypot(dx, dy) || 1;
  return {
    start: `${(leave * from.width) / 2}px ${shift}px`,
    end: `${(meet * to.width) / 2}px ${shift}px`,
    weights: points.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    distances: points.map(([x, y]) => (y * dx - x * dy) / length),
  };
}

/**
 * Leaves every box that is already on screen where it is, and finds new ones a free place near where they belong.
 * @param {Box[]} boxes They are moved.
 * @param {Map<string, Box>} before
 */
export function holdPositions(boxes, before) {
  const placed = boxes.filter((box) => before.has(box.id));
  for (const box of placed) {
    const { x, y } = before.get(box.id) ?? box;
    Object.assign(box, { x, y });
  }
  /** @type {(a: Box, b: Box) => boolean} */
  const collide = (a, b) =>
    Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 12 && Math.abs(a.y - b.y) < (a.height + b.height) / 2 + 12;
  for (const box of boxes.filter(({ id }) => !before.has(id))) {
    const { y } = box;
    for (let step = 1; placed.some((other) => collide(box, other)); step++) {
      box.y = y + 12 * step * (step % 2 ? 1 : -1);
    }
    placed.push(box);
  }
}
