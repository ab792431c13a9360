// A canvas's buttons and keys. Arrows move a cursor from box to box, and a screen reader hears where it is.
import { isTyping, must } from "../dom.js";

/** @import {Canvas} from "./canvas.js" */
/** @import {Box} from "./elements.js" */

const ZOOM_STEP = 1.3;
const ARROWS = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]);

/**
 * Finds the nearest box in a direction, favouring those straight ahead.
 * @param {Iterable<Box>} boxes
 * @param {Box} from
 * @param {number[]} direction
 */
function nearest(boxes, from, [dx, dy]) {
  let [best, least] = [from, Infinity];
  for (const box of boxes) {
    const ahead = (box.x - from.x) * dx + (box.y - from.y) * dy;
    const aside = Math.abs((box.x - from.x) * dy) + Math.abs((box.y - from.y) * dx);
    if (ahead > (dx ? 40 : 0) && ahead + 2 * aside < least) [best, least] = [box, ahead + 2 * aside];
  }
  return best;
}

/**
 * @param {Canvas} canvas
 * @param {Box} box
 */
function describe(canvas, box) {
  /** @param {"from" | "to"} end */
  const links = (end) => canvas.lines.filter((line) => line[end] === box.id).length;
  const remarks = (box.remarks ?? []).map(({ text }) => text);
  const parts = [box.label, box.shape, ...remarks, `${links("to")} links in`, `${links("from")} out`, box.beyond?.summary];
  return parts.filter(Boolean).join(", ");
}

/**
 * @param {Canvas} canvas
 * @param {HTMLElement} stage It holds the canvas and its buttons.
 * @param {() => void} reset
 */
export function addControls(canvas, stage, reset) {
  const { container, handlers } = canvas;
  const voice = must("[aria-live]", HTMLElement, stage);
  /** @type {Record<string, (() => void) | undefined>} */
  const commands = { "+": () => canvas.zoomBy(ZOOM_STEP), "-": () => canvas.zoomBy(1 / ZOOM_STEP), 0: () => canvas.fit(), r: reset };
  commands["="] = commands["+"];
  for (const button of stage.querySelectorAll("button[aria-keyshortcuts]")) {
    button.addEventListener("click", () => commands[button.getAttribute("aria-keyshortcuts") ?? ""]?.());
  }

  let cursor = "";
  /** @param {Box | undefined} box */
  function moveTo(box) {
    if (!box) return;
    cursor = box.id;
    canvas.mark("cursor", [cursor]);
    canvas.highlight({ from: cursor });
    canvas.reveal(cursor);
    voice.textContent = describe(canvas, box);
  }
  const first = () => canvas.boxes.get(canvas.shown?.from ?? "") ?? [...canvas.boxes.values()].sort((a, b) => a.x - b.x || a.y - b.y)[0];

  container.addEventListener("blur", () => {
    cursor = "";
    canvas.mark("cursor", []);
    canvas.highlight(null);
  });
  container.addEventListener("keydown", (event) => {
    const [box, arrow] = [canvas.boxes.get(cursor), ARROWS.get(event.key)];
    if (isTyping(event)) return;
    if (arrow) moveTo(box ? nearest(canvas.boxes.values(), box, arrow) : first());
    else if (box && event.key === "Enter") handlers.activate(box);
    else if (box && event.key === " ") handlers.pick?.(box);
    else if (box?.shape === "workspace" && event.key === "f") handlers.focus?.(box);
    else if (commands[event.key]) commands[event.key]?.();
    else return;
    event.preventDefault();
  });
}
