// Picking rows of the workspace table. The choice outlasts sorting and paging, which replace the table in place.
import { on } from "./dom.js";
import { PickedBar } from "./picked.js";
import { fetchPage, updateRegions } from "./region.js";

new PickedBar();

async function load() {
  const url = location.href;
  const reply = await fetchPage(url).catch(() => null);
  if (url !== location.href) return;
  if (reply?.status !== 200 || reply.redirected) return location.reload();
  const table = document.querySelectorAll("#page");
  updateRegions(table, reply.page);
  if (table[0].getBoundingClientRect().top < 0) table[0].scrollIntoView();
}

on("click", "#page thead a, #page .pager a", (link, event) => {
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.pathname + link.search);
  load();
});

addEventListener("popstate", load);
