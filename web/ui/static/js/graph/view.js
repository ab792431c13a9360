// Works out the zoom and the pan that show a drawing.
import { SMALLEST_TYPE } from "./style.js";

/** @import {Drawing} from "./elements.js" */

const PADDING = 14;
const LARGEST_FIT = 1.15;
/** A view opens with no text under 11 pixels, and what then does not fit is reached by panning. */
export const SMALLEST_START = 11 / SMALLEST_TYPE;

/**
 * The bounds of a drawing. Cytoscape would have to style and measure every element to tell them.
 * @param {Drawing} drawing
 */
export function extent({ nodes, lines }) {
  if (nodes.length === 0) return { left: 0, right: 1, top: 0, bottom: 1 };
  const xs = nodes.flatMap(({ x, width }) => [x - width / 2, x + width / 2]);
  const lanes = new Set(lines.flatMap(({ path = [] }) => path.map(([, y]) => y)));
  const ys = [...nodes.flatMap(({ y, height }) => [y - height / 2, y + height / 2]), ...lanes];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/**
 * Shows a drawing whole or, if that would be too small, the part around one box: the one asked for, the focus or the first.
 * @param {Drawing} drawing
 * @param {{width: number, height: number}} size
 * @param {number} smallest The least zoom.
 * @param {string} [id]
 */
export function viewOf(drawing, { width, height }, smallest, id) {
  const { nodes } = drawing;
  const { left, right, top, bottom } = extent(drawing);
  const zoom = Math.max(Math.min((width - 2 * PADDING) / (right - left), (height - 2 * PADDING) / (bottom - top), LARGEST_FIT), smallest);
  const centre = nodes.find((box) => box.id === id) ?? nodes.find((box) => box.focus) ?? nodes.find((box) => box.x - box.width / 2 === left);
  /** @type {(low: number, high: number, room: number, at?: number) => number} */
  const pan = (low, high, room, at = low) =>
    (high - low) * zoom <= room
      ? (room - (low + high) * zoom) / 2
      : Math.min(Math.max(room / 2 - at * zoom, room - PADDING - high * zoom), PADDING - low * zoom);
  return {
    zoom,
    pan: { x: pan(left, right, width, centre?.x), y: pan(top, bottom, height, centre?.y) },
    cropped: (right - left) * zoom > width || (bottom - top) * zoom > height,
  };
}

/** @type {(low: number, high: number, room: number) => number} */
export const shiftToReveal = (low, high, room) => (low < 0 ? PADDING - low : high > room ? room - PADDING - high : 0);
