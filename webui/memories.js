/** A list of memories, newest first, each of which opens to its content. */

import { element } from "./dom.js";

const MOST_ROWS = 200;
const WHEN = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

/** @typedef {{id: number, type: string, title: string, content: string, project: string, created_at: string}} Memory */

/** @param {Memory} memory */
export function memoryRow({ id, type, title, content, project, created_at }) {
  const summary = element(
    "summary",
    {},
    element("span", { className: "type" }, type),
    element("span", { className: "title" }, title),
    element("span", { className: "facts" }, `${project} · ${WHEN.format(new Date(created_at))} · #${id}`),
  );
  const row = element("li", {}, element("details", {}, summary, element("pre", {}, content || title)));
  row.dataset.id = String(id);
  return row;
}

/**
 * @param {HTMLElement} list
 * @param {number} id
 */
export function findRow(list, id) {
  return list.querySelector(`[data-id="${id}"]`);
}

/**
 * @param {HTMLElement} list
 * @param {Memory} memory
 */
export function showNewest(list, memory) {
  const known = findRow(list, memory.id);
  if (known) known.replaceWith(memoryRow(memory));
  else list.prepend(memoryRow(memory));
  if (list.children.length > MOST_ROWS) list.lastElementChild?.remove();
}
