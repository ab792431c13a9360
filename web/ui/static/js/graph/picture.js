// The drawing as a PNG.
import { color } from "./style.js";

const MARGIN = 20;
const LINE = 18;

/**
 * Renders the whole drawing above a caption, at twice its size if a canvas can be that large.
 * @param {import("cytoscape").Core} cy
 * @param {string[]} caption
 * @returns {Promise<Blob>}
 */
export async function picture(cy, caption) {
  const { w, h } = cy.elements().boundingBox();
  const scale = Math.min(2, 8000 / Math.max(w, h, 1));
  const image = await createImageBitmap(cy.png({ output: "blob", full: true, scale }));
  const sheet = new OffscreenCanvas(Math.max(image.width, 420 * scale) + 2 * MARGIN * scale, image.height + (2 * MARGIN + LINE * caption.length) * scale);
  const pen = sheet.getContext("2d");
  if (!pen) throw new Error("The browser gave no canvas.");
  pen.fillStyle = color("page");
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.drawImage(image, MARGIN * scale, MARGIN * scale);
  pen.fillStyle = color("muted");
  pen.font = `${12 * scale}px ${getComputedStyle(document.body).fontFamily}`;
  caption.forEach((text, i) => pen.fillText(text, MARGIN * scale, image.height + (MARGIN + LINE * (i + 1.4)) * scale));
  return sheet.convertToBlob();
}
