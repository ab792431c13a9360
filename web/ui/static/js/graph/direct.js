/** Up to this many elements, drawing each frame afresh is quick enough. */
const MOST = 400;

/** @typedef {(context: CanvasRenderingContext2D, elements: {length: number}, ...rest: unknown[]) => void} Draw */

/**
 * Cytoscape first draws each box and label into a texture, which pays when a large graph is panned. In a small one
 * it slows the first frame and blurs the text. No option turns it off, so this reaches into the pinned version's renderer.
 * @param {import("cytoscape").Core} cy
 */
export function drawSmallGraphsDirectly(cy) {
  const inside = /** @type {{renderer: () => {drawElements: Draw, drawLayeredElements: Draw}}} */ (/** @type {unknown} */ (cy));
  const renderer = inside.renderer();
  const { drawElements, drawLayeredElements } = renderer;
  renderer.drawLayeredElements = (context, elements, ...rest) =>
    (elements.length <= MOST ? drawElements : drawLayeredElements).call(renderer, context, elements, ...rest);
}
