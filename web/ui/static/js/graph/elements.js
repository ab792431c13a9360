// Turns the server's drawing into Cytoscape's elements.

/**
 * @typedef {object} Box A node, as web/graph/drawing sends it.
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
/** @typedef {{from: string, to: string, kind: string, count: number, weak?: boolean, denied?: boolean}} Line */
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
      data: { id, owner: id, label: box.label, color: box.color ?? "", width, height, room: width - 8, tip: width >= 300 ? box.label : "" },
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
 * @param {ReturnType<typeof import("./route.js").route>} curve
 * @param {number} busiest The count of the line that stands for the most edges.
 * @returns {Element}
 */
export function lineElement(line, curve, busiest) {
  const weight = busiest > 1 ? Math.log(line.count) / Math.log(Math.max(busiest, 20)) : 0;
  return {
    group: "edges",
    classes: [line.kind, line.weak && "weak", line.denied && "denied"].filter(Boolean).join(" "),
    data: {
      id: JSON.stringify([line.from, line.to, line.kind]),
      source: line.from,
      target: line.to,
      tip: `${line.count.toLocaleString("en")} ${line.kind}${line.count > 1 && !line.kind.endsWith("ed") ? "s" : ""}`,
      width: 1.3 + 1.7 * weight,
      ...curve(LANES.get(line.kind) ?? 0),
    },
  };
}

/**
 * Finds how far to move boxes apart, across and down, so that the room left by a fit goes to their lines.
 * @param {Box[]} boxes
 * @param {number} width Of the view.
 * @param {number} height
 */
export function spreadFor(boxes, width, height) {
  const [xs, ys] = [boxes.map(({ x }) => x), boxes.map(({ y }) => y)];
  const [across, down] = [Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)];
  const [widest, tallest] = [Math.max(...boxes.map((box) => box.width)), Math.max(...boxes.map((box) => box.height))];
  const zoom = Math.min(width / (across + widest), height / (down + tallest), 1);
  /** @type {(room: number, used: number, most: number) => number} */
  const factor = (room, used, most) => Math.min(Math.max(room / Math.max(used, 1), 1), most);
  return { x: factor(width / zoom - widest, across, boxes.length > 8 ? 1.7 : 1.25), y: factor(height / zoom - tallest, down, 1.3) };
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
