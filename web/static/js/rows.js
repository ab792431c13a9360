// Picking rows of the workspace table. The choice outlasts sorting and paging, which replace the table in place.
import { on } from "./dom.js";
import { PickedBar } from "./picked.js";
import { fetchPage, updateRegions } from "./region.js";

const picked = new PickedBar(tick);

const rows = () => [...document.querySelectorAll("input")].filter((box) => box.matches("[data-row]"));

/** Makes the boxes agree with what is picked. */
function tick() {
  const boxes = rows();
  for (const box of boxes) box.checked = picked.ids.has(box.value);
  const all = document.querySelector("[data-all-rows]");
  if (!(all instanceof HTMLInputElement)) return;
  all.checked = boxes.every((box) => box.checked);
  all.indeterminate = !all.checked && boxes.some((box) => box.checked);
}

async function load() {
  const url = location.href;
  const reply = await fetchPage(url).catch(() => null);
  if (url !== location.href) return;
  if (reply?.status !== 200 || reply.redirected) return location.reload();
  const table = document.querySelectorAll("#page");
  updateRegions(table, reply.page);
  if (table[0].getBoundingClientRect().top < 0) table[0].scrollIntoView();
}

on("change", "[data-row], [data-all-rows]", (control) => {
  if (!(control instanceof HTMLInputElement)) return;
  const { checked } = control;
  for (const box of control.matches("[data-row]") ? [control] : rows()) picked.set(box.value, checked);
});

on("click", "#page thead a, #page .pager a", (link, event) => {
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.pathname + link.search);
  load();
});

addEventListener("popstate", load);
document.addEventListener("weir:updated", tick);
