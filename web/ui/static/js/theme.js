// Light and dark.

/** @param {string} name "light" or "dark", or "" to follow the system. */
export function setTheme(name) {
  document.documentElement.dataset.theme = name;
  document.dispatchEvent(new Event("weir:theme"));
}

/** Switches the theme. Choosing the system's own theme goes back to following the system. */
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  setTheme(next === system ? "" : next);
}
