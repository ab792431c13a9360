// The report's search, which lists its matches in the side panel.
import { make } from "../dom.js";

/** @import {Entry} from "./atlas.js" */

const MOST_LISTED = 200;

/**
 * Finds the workspaces that hold every word, with an exact name first.
 * @param {Entry[]} workspaces
 * @param {string} query
 */
export function matches(workspaces, query) {
  const text = query.trim().toLowerCase();
  const words = text.split(/\s+/);
  const found = workspaces.filter((workspace) => words.every((word) => workspace.words.includes(word)));
  /** @param {Entry} workspace */
  const rank = ({ name }) => (name.toLowerCase() === text ? 0 : name.toLowerCase().includes(text) ? 1 : 2);
  return found.sort((a, b) => rank(a) - rank(b));
}

/** @param {string} id */
export const addressOf = (id) => `#${new URLSearchParams({ view: id })}`;

/** @param {Entry[]} found */
export function resultNodes(found) {
  const title = found.length === 1 ? "1 workspace matches" : `${found.length.toLocaleString("en")} workspaces match`;
  const rows = found.slice(0, MOST_LISTED).map(({ id, name, project }) =>
    make("li", {}, make("a", { class: "name", href: addressOf(id) }, name), make("span", { class: "muted" }, project)));
  const advice = found.length === 0 ? "Try a part of a name, or project:, tag: or sharing: with a value." : `These are the first ${MOST_LISTED}. Type more to see the others.`;
  const section = make("div", { class: "panel-section" }, make("ul", { class: "panel-list" }, ...rows));
  if (rows.length === 0 || rows.length < found.length) section.append(make("p", { class: "muted" }, advice));
  return [make("div", { class: "panel-head" }, make("h2", { "aria-live": "polite" }, title)), section];
}
