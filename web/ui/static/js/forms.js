// What pages with forms do: copy to the clipboard, turn a list's pages in place, and keep a plan in step with its fields.
import { must, on } from "./dom.js";
import { fetchOrWarn, updateRegions } from "./region.js";

on("click", "[data-copy]", async (button) => {
  const source = must(`#${button.dataset.copy}`, HTMLElement);
  const label = must("[aria-live]", HTMLElement, button);
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(source);
    label.textContent = "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), 2000);
});

// Turning in place keeps the reason and the ticks of the form beside the list.
on("click", "[data-paged] .pager a", async (link, event) => {
  const list = link.closest("[data-paged]");
  if (event.defaultPrevented || !list || !(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const url = link.pathname + link.search;
  const reply = await fetchOrWarn(url);
  if (!reply) return;
  if (reply.status !== 200 || !reply.page.getElementById(list.id)) return location.assign(url);
  history.replaceState(null, "", url);
  updateRegions([list], reply.page);
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
});

// Once a field differs from what was previewed, the plan below is not the one that the person has in mind.
// The end date needs no preview, as the server takes it with the plan.
on("input", ".plan-form", (card) => {
  const fields = [...card.querySelectorAll("input")].filter((field) => !field.closest(".end-date"));
  const edited = fields.some((field) => field.value !== field.defaultValue || field.checked !== field.defaultChecked);
  document.getElementById("plan")?.toggleAttribute("inert", edited);
});

// A reload of the reply that shows a new token would make another.
if (document.querySelector("[data-once]")) history.replaceState(null, "", location.href);
