// Keeps a page current. An element with an id and data-live="graph sync change refresh" (any of them) is fetched again
// when the server announces that topic: from its data-live-src, or else from the page's own address.
import { fetchPage, updateRegions } from "./region.js";

const TOPICS = ["graph", "sync", "change", "refresh"];
const MIN_PAUSE = 700;
const RETRY = 5000;

/** Fetches the regions that are due, one round at a time, and rests in between however busy the server is. */
class Updater {
  /** @type {Set<string>} */
  due = new Set();
  running = false;

  /** @param {string[]} topics */
  async announce(...topics) {
    for (const topic of topics) this.due.add(topic);
    if (this.running) return;
    this.running = true;
    while (this.due.size > 0) {
      // Topics that arrive together share one round.
      await sleep(30);
      const started = performance.now();
      await this.round();
      await sleep(Math.max(MIN_PAUSE, 3 * (performance.now() - started)));
    }
    this.running = false;
  }

  async round() {
    const selector = [...this.due].map((topic) => `[data-live~="${topic}"]`).join();
    this.due.clear();
    /** @param {Element} region */
    const source = (region) => region.getAttribute("data-live-src") ?? location.href;
    /** @param {string} url */
    const regionsOf = (url) => [...document.querySelectorAll(selector)].filter((region) => source(region) === url);
    const urls = new Set([...document.querySelectorAll(selector)].map(source));
    await Promise.allSettled(
      [...urls].map(async (url) => {
        const { page, status, redirected } = await fetchPage(url);
        // Looked up again, as the person may have moved on meanwhile.
        const regions = regionsOf(url);
        if (redirected) return;
        if (status === 200) return updateRegions(regions, page);
        // What the page is about has been deleted, or its search no longer holds.
        if (url !== location.href || ![404, 422].includes(status)) return;
        if (regions.every((region) => page.getElementById(region.id))) updateRegions(regions, page);
        else location.reload();
      }),
    );
  }
}

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function startLive() {
  const { org } = document.body.dataset;
  if (!org) return;
  let { revision } = document.body.dataset;
  const updater = new Updater();
  /** @type {EventSource | undefined} */
  let stream;
  let failures = 0;
  let retry = 0;

  /** @param {number} count */
  function setFailures(count) {
    failures = count;
    // The server ends each stream after a while, so one break means nothing.
    document.getElementById("live-lost")?.toggleAttribute("hidden", failures < 3);
  }

  function disconnect() {
    clearTimeout(retry);
    stream?.close();
  }

  // A browser allows few connections to one host, so only a visible tab holds one.
  function connect() {
    disconnect();
    if (document.hidden) return;
    stream = new EventSource(`${org}/live`);
    stream.addEventListener("hello", ({ data }) => {
      setFailures(0);
      updater.announce(...TOPICS.filter((topic) => topic !== "graph" || data !== revision));
      revision = data;
    });
    for (const topic of TOPICS) stream.addEventListener(topic, () => updater.announce(topic));
    stream.addEventListener("error", () => {
      disconnect();
      retry = setTimeout(connect, Math.min(RETRY, 1000 * failures));
      setFailures(failures + 1);
    });
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("pagehide", disconnect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  connect();
}
