// The rules editor: line numbers, a preview in place, and a draft that outlives an error or an ended session.
import { make, must, on } from "./dom.js";

const form = must("#rules", HTMLFormElement);
const source = must("#source", HTMLTextAreaElement);
const base = must("[name=base]", HTMLInputElement, form);
const previewButton = must("#preview", HTMLButtonElement);
const gutter = must(".gutter", HTMLElement);
const check = must("#rules-check", HTMLElement);
const offer = must("#rules-draft", HTMLElement);

const DRAFT = `weir:rules:${document.body.dataset.org}`;

/** @returns {{text: string, base: string} | null} */
const storedDraft = () => JSON.parse(sessionStorage.getItem(DRAFT) ?? "null");

function numberLines() {
  const wrong = new Set([...check.querySelectorAll("[data-line]")].map((button) => button.getAttribute("data-line")));
  const lines = document.createDocumentFragment();
  for (const i of source.value.split("\n").keys()) {
    const line = String(i + 1);
    lines.append(wrong.has(line) ? make("mark", {}, line) : line, "\n");
  }
  gutter.replaceChildren(lines);
  gutter.normalize();
  gutter.scrollTop = source.scrollTop;
}

/** Shows the preview below the editor, which keeps its caret, scroll position and undo history. @param {string} url */
async function preview(url) {
  const body = new URLSearchParams([...new FormData(form, previewButton)].map(([name, value]) => [name, String(value)]));
  const text = source.value;
  form.ariaBusy = "true";
  const reply = await fetch(url, { method: "POST", body, headers: { "Weir-Live": "true" } }).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text().catch(() => "")) ?? "", "text/html");
  form.ariaBusy = null;
  if (text !== source.value) return;
  check.replaceChildren(...(page.getElementById(check.id)?.children ?? [failure(reply, page)]));
  numberLines();
  check.focus({ preventScroll: true });
  check.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Response | null} reply
 * @param {Document} page
 */
function failure(reply, page) {
  let cause = page.querySelector("[data-problem] p")?.textContent ?? "Weir did not answer. Try again.";
  if (reply?.status === 401) cause = "You are signed out. Reload the page to sign in, and restore your text afterwards.";
  if (reply?.status === 413) cause = "The file is too large. Make it shorter.";
  return make("div", { class: "notice danger", role: "alert" }, `There is no preview. ${cause}`);
}

form.addEventListener("submit", (event) => {
  if (event.submitter !== previewButton) return;
  event.preventDefault();
  preview(form.action);
});

// The plan exists only as the answer to the text, so turning its pages asks again.
on("click", "#rules-check .pager a", (link, event) => {
  event.preventDefault();
  preview(link.getAttribute("href") ?? form.action);
});

source.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) previewButton.click();
});

function edited() {
  sessionStorage.setItem(DRAFT, JSON.stringify({ text: source.value, base: base.value }));
  offer.hidden = true;
  // The plan is that of another text. Its fields stay in the form, so that the reason comes back with the next.
  check.querySelector("#rules-plan")?.setAttribute("hidden", "");
  check.querySelector("#rules-notes")?.remove();
  numberLines();
}

source.addEventListener("input", edited);

source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));

on("click", "[data-line]", ({ dataset }) => {
  const lines = source.value.split("\n").slice(0, Number(dataset.line));
  // Columns count characters, and a selection counts UTF-16 units.
  const before = [...(lines.pop() ?? "")].slice(0, Number(dataset.column) - 1).join("");
  const at = [...lines, before].join("\n").length;
  source.focus();
  source.setSelectionRange(at, at);
  source.scrollTop = lines.length * parseFloat(getComputedStyle(source).lineHeight) - source.clientHeight / 2;
});

on("click", "[data-draft]", ({ dataset }) => {
  const draft = storedDraft();
  if (draft && dataset.draft === "restore") {
    [source.value, base.value] = [draft.text, draft.base];
    check.querySelector("#diagnostics")?.remove();
    edited();
  } else {
    sessionStorage.removeItem(DRAFT);
  }
  offer.hidden = true;
  source.focus();
});

// A draft that equals the text in force has been saved.
if (storedDraft()?.text === source.value && check.childElementCount === 0) sessionStorage.removeItem(DRAFT);
offer.hidden = (storedDraft()?.text ?? source.value) === source.value;
numberLines();
