/** The small pieces that every view is made of. */

import { el } from "../dom.js";
import { number, typeName } from "../format.js";
import { linkHere } from "../route.js";
import { icon } from "./icons.js";

/** @typedef {import("../dom.js").Child} Child */

/** @param {...Child} children */
export const page = (...children) => el("div", "page", ...children);

/**
 * @param {Child} heading
 * @param {Child} beside
 * @param {...Child} children
 */
export function card(heading, beside, ...children) {
  return el("section", "card", el("div", "card-head", el("h2", "", heading), beside), ...children);
}

/** @param {Record<string, Child>} named */
export function figures(named) {
  return el("dl", "figures", pairs(named));
}

/** @param {Record<string, Child>} named those that are empty are left out */
export function facts(named) {
  return el("dl", "facts", pairs(named));
}

/** @param {Record<string, Child>} named */
function pairs(named) {
  const given = Object.entries(named).filter(([, value]) =>
    Array.isArray(value) ? value.length : value || value === 0,
  );
  return given.map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
}

/**
 * @param {Child[]} rows
 * @param {string} [otherwise] what is said when there are none
 */
export function list(rows, otherwise) {
  return rows.length
    ? el(
        "ul",
        "list",
        rows.map((row) => el("li", "", row)),
      )
    : el("p", "none", otherwise);
}

/**
 * @param {Child[]} rows
 * @param {string} label
 */
export const foldedList = (rows, label) =>
  rows.length > 0 && el("details", "more", el("summary", "", label), list(rows));

/**
 * A list whose later rows are folded.
 * @param {Child[]} rows
 * @param {number} most
 * @param {string} [otherwise]
 */
export const firstOf = (rows, most, otherwise) => [
  list(rows.slice(0, most), otherwise),
  foldedList(rows.slice(most), `${number(rows.length - most)} more`),
];

/**
 * A row of a list: a line, a quieter one under it, and something at its end.
 * @param {Child} main
 * @param {Child} detail
 * @param {...Child} end
 */
export function row(main, detail, ...end) {
  const text = el("div", "row-text", el("div", "", main), detail && el("div", "quiet", detail));
  return el("div", "row", text, el("div", "actions", ...end));
}

/** @param {...Child} parts those that are not empty, with dots between */
export function dotted(...parts) {
  return el("span", "", ...parts.filter(Boolean).flatMap((part, place) => (place ? [" · ", part] : [part])));
}

/**
 * @param {Child} text
 * @param {"" | "good" | "warn" | "bad" | "accent"} [tone]
 */
export const badge = (text, tone = "") => el("span", `badge ${tone}`, text);

/** @param {{kind: string, type: string}} memory */
export function typeBadge({ kind, type }) {
  const name = kind === "context" ? kind : typeName(type);
  return el("span", { class: "type", "data-kind": kind, "data-type": type }, name);
}

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {"" | "primary" | "danger"} [look]
 */
export function button(label, click, look = "") {
  /** @param {MouseEvent} event the second of a double click would meet the row that has moved up */
  const once = (event) => event.detail > 1 || click();
  return el("button", { type: "button", class: `button ${look}`, click: once }, label);
}

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {() => unknown} click
 */
export function iconButton(name, label, click) {
  return el("button", { type: "button", class: "icon-button", "aria-label": label, title: label, click }, icon(name));
}

/**
 * @param {string} name of the query's field that chooses
 * @param {Record<string, Child>} choices
 * @param {string} chosen
 * @param {Record<string, null>} [cleared]
 */
export function tabs(name, choices, chosen, cleared = {}) {
  const links = Object.entries(choices).map(([value, label]) =>
    el("a", { href: linkHere({ ...cleared, [name]: value }), "aria-current": value === chosen && "page" }, label),
  );
  return el("nav", { class: "tabs", "aria-label": `Choose a ${name}` }, links);
}

/**
 * @param {string} heading
 * @param {string} text
 * @param {...Child} more
 */
export function notice(heading, text, ...more) {
  return el("section", "card notice", el("h2", "", heading), el("p", "quiet", text), ...more);
}

export function loading() {
  return el(
    "div",
    { class: "page loading", role: "status", "aria-label": "Loading" },
    [1, 2, 3].map(() => el("div", "")),
  );
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  return el(
    "div",
    { class: "page", role: "alert" },
    notice("This could not be shown", messageOf(error), button("Try again", retry)),
  );
}
