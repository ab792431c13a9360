// The views and side panels that web/report packs into the file.
import { must } from "../dom.js";

/** @import {Drawing} from "../graph/elements.js" */
/** @typedef {{id: string, name: string, project: string, words: string, panel: string}} Entry */
/** @typedef {{views: Record<string, {drawing: Drawing, trail: string, legend: string}>, workspaces: Entry[]}} Atlas */

/** @returns {Promise<Atlas>} */
export function unpackAtlas() {
  const packed = atob(must("#atlas", HTMLTemplateElement).content.textContent ?? "");
  const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Parses HTML from the atlas, in which Weir's templates have escaped every name.
 * @param {string} html
 */
export const nodesOf = (html) => [...new DOMParser().parseFromString(html, "text/html").body.childNodes];
