// The drawing as a PNG.
import { color } from "./style.js";

const MARGIN = 20;
const LINE = 18;
const LEAST_WIDTH = 480;
/** The room for a legend's sample, and that between two entries. */
const SAMPLE = 30;
const GAP = 16;

/** @typedef {{text: string, sample: Element | null, x: number, row: number}} Entry */

/**
 * Sets the entries of the page's legend in rows.
 * @param {HTMLElement} legend
 * @param {(text: string) => number} measure
 * @param {number} width
 * @returns {Entry[]}
 */
function arrange(legend, measure, width) {
  let [x, row] = [0, 0];
  return [...legend.querySelectorAll(":scope > span:not([data-caption], .legend-end)")].map((entry) => {
    const [text, sample] = [entry.textContent.trim(), entry.querySelector("svg, .swatch")];
    const needs = measure(text) + (sample ? SAMPLE : 0);
    if (x > 0 && x + needs > width) [x, row] = [0, row + 1];
    const placed = { text, sample, x, row };
    x += needs + GAP;
    return placed;
  });
}

/**
 * Copies a sample of a line, a box or a trigger's mark, as the style sheet paints it.
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {Element} sample
 * @param {number} x
 * @param {number} y Of its middle.
 */
function copySample(pen, sample, x, y) {
  const style = getComputedStyle(sample);
  pen.save();
  pen.beginPath();
  if (sample.matches(".line")) {
    Object.assign(pen, { strokeStyle: style.stroke, lineWidth: parseFloat(style.strokeWidth), lineCap: style.strokeLinecap });
    pen.setLineDash((style.strokeDasharray.match(/[\d.]+/g) ?? []).map(Number));
    pen.moveTo(x, y);
    pen.lineTo(x + 24, y);
    pen.stroke();
  } else if (sample.matches(".swatch")) {
    Object.assign(pen, { strokeStyle: style.borderTopColor, fillStyle: style.backgroundColor, lineWidth: Math.min(parseFloat(style.borderTopWidth), 2.5) });
    pen.setLineDash(["dashed", "dotted"].includes(style.borderTopStyle) ? [2, 2] : []);
    pen.roundRect(x + 10, y - 5, 14, 10, 3);
    pen.fill();
    pen.stroke();
  } else {
    pen.fillStyle = style.fill;
    pen.arc(x + 20, y, 3.5, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.restore();
}

/**
 * Renders the whole drawing above its legend and a caption, at twice its size if a canvas can be that large.
 * @param {import("cytoscape").Core} cy
 * @param {HTMLElement} legend
 * @param {string[]} caption
 * @returns {Promise<Blob>}
 */
export async function picture(cy, legend, caption) {
  const { w, h } = cy.elements().boundingBox();
  const scale = Math.min(2, 8000 / Math.max(w, h, 1));
  const image = await createImageBitmap(cy.png({ output: "blob", full: true, scale }));
  const [width, height] = [Math.max(image.width / scale, LEAST_WIDTH), image.height / scale];
  const sheet = new OffscreenCanvas(1, 1);
  const pen = sheet.getContext("2d");
  if (!pen) throw new Error("The browser gave no canvas.");
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  pen.font = font;
  const entries = arrange(legend, (text) => pen.measureText(text).width, width);
  const legendRows = (entries.at(-1)?.row ?? -1) + 1;
  entries.push(...caption.map((text, i) => ({ text, sample: null, x: 0, row: legendRows + i })));

  // Resizing a canvas resets its pen.
  sheet.width = (width + 2 * MARGIN) * scale;
  sheet.height = (height + 2 * MARGIN + LINE * (legendRows + caption.length + 1)) * scale;
  Object.assign(pen, { font, textBaseline: "middle", fillStyle: color("page") });
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.drawImage(image, MARGIN * scale, MARGIN * scale);
  pen.setTransform(scale, 0, 0, scale, MARGIN * scale, (MARGIN + height) * scale);
  pen.fillStyle = color("muted");
  for (const { text, sample, x, row } of entries) {
    const y = LINE * (row + 1.5);
    if (sample) copySample(pen, sample, x, y);
    pen.fillText(text, x + (sample ? SAMPLE : 0), y);
  }
  return sheet.convertToBlob();
}
