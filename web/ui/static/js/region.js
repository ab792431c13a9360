// Brings parts of a page up to date in place, so that scroll position, focus and typed text stay as they are.

/** What a person sets by using a control, and a live update must therefore leave alone. */
const PERSONAL = new Set(["value", "checked", "selected", "open", "aria-expanded", "aria-activedescendant"]);

/**
 * Fetches a page or a fragment. The header tells the server that nobody opened it.
 * @param {string} url
 */
export async function fetchPage(url) {
  const reply = await fetch(url, { headers: { "Weir-Live": "true" } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  return { page, status: reply.status, redirected: reply.redirected };
}

/**
 * Fetches what a person has asked to see. Without a server it says so and gives null, so that the page can stay as it is.
 * @param {string} url
 */
export async function fetchOrWarn(url) {
  const reply = await fetchPage(url).catch(() => null);
  // A proxy answers for a server that is down.
  const lost = reply === null || [502, 503, 504].includes(reply.status);
  const banner = document.getElementById("unreachable");
  banner?.toggleAttribute("hidden", !lost);
  if (lost) banner?.scrollIntoView({ block: "nearest" });
  return lost ? null : reply;
}

/**
 * Makes each region equal to the element with its id in another page, and then announces "weir:updated".
 * Elements marked data-keep are left alone.
 * @param {Iterable<Element>} regions
 * @param {Document} page
 * @param {{reset?: boolean}} [options] With reset, controls take the other page's values too.
 */
export function updateRegions(regions, page, { reset = false } = {}) {
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (!fresh || !region.isConnected) continue;
    // A fragment has no title.
    if (page.title) document.title = page.title;
    Idiomorph.morph(region, document.importNode(fresh, true), {
      callbacks: {
        beforeNodeMorphed: (node) => !(node instanceof Element && node.hasAttribute("data-keep")),
        beforeAttributeUpdated: (name, element) =>
          !PERSONAL.has(name) ||
          element.matches("progress, button, input[type=hidden]") ||
          (name === "value" && element.matches("option, [type=checkbox], [type=radio]")) ||
          (reset && name !== "open"),
      },
    });
  }
  document.dispatchEvent(new CustomEvent("weir:updated", { detail: { reset } }));
}
