// Downloads. Left to itself, a browser saves whatever a link answers with, even the sign-in page.
import { make, on } from "./dom.js";

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {HTMLElement} link
 * @param {Event} event
 */
async function download(link, event) {
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  link.querySelector("[role=alert]")?.remove();
  try {
    const reply = await fetch(link.href);
    const name = /^attachment;.*filename="?([^";]+)/.exec(reply.headers.get("Content-Disposition") ?? "");
    if (name) save(await reply.blob(), name[1]);
    // The session has ended. Signing in from this page comes back to it.
    else if (reply.redirected || reply.status === 401) location.reload();
    else location.assign(link.href);
  } catch {
    link.append(make("span", { class: "badge danger", role: "alert" }, "Weir cannot be reached"));
  }
}

export function startDownloads() {
  on("click", "a[download]", download);
}
