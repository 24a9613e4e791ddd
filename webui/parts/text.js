/** Markdown, diffs and highlights, from the pieces that the worker has cut them into. */

import { el } from "../dom.js";

/** @typedef {{open?: string, href?: string, start?: number, text?: string, close?: boolean, ticked?: boolean}} Piece */
/** @typedef {string[]} Marked plain and marked text in turn */
/** @typedef {{sign: string, old: number | null, new: number | null, text: Marked}} DiffLine */

/** @type {(keyof HTMLElementTagNameMap)[]} */
const TAGS = ["p", "h3", "h4", "ul", "ol", "li", "blockquote", "pre", "code", "em", "strong", "s", "a", "br", "hr"];
TAGS.push("table", "thead", "tbody", "tr", "th", "td", "mark");
/** @type {Record<string, string>} */
const LINE_LOOKS = { "+": "added", "-": "removed", "@": "gap" };

/** @param {string | undefined} href only a web address gives a link */
function outsideLink(href) {
  return href && /^https?:\/\//i.test(href) && { href, title: href, target: "_blank", rel: "noreferrer" };
}

/** @param {Record<string, string>} addresses by their label */
export function outsideLinks(addresses) {
  return Object.entries(addresses).flatMap(([label, href]) => [el("a", outsideLink(href) || "", label), " "]);
}

/** @param {Piece[]} pieces from the worker's `pieces.markdown` */
export const markdown = (pieces) => build(el("div", "markdown"), pieces);

/** @param {Piece[]} pieces from the worker's `pieces.line`. They hold no link, so they may stand inside one */
export const markdownLine = (pieces) => build(el("span", "markdown"), pieces);

/**
 * @param {HTMLElement} root
 * @param {Piece[]} pieces
 */
function build(root, pieces) {
  const open = [root];
  for (const { open: name, href, start, text, close, ticked } of pieces) {
    const parent = open[open.length - 1];
    if (name) {
      const tag = TAGS.find((known) => known === name && (known !== "a" || outsideLink(href))) ?? "span";
      open.push(parent.appendChild(el(tag, outsideLink(href) || { start })));
    } else if (text) parent.append(text);
    else if (ticked !== undefined) parent.append(tickBox(ticked));
    else if (close && open.length > 1) open.pop();
  }
  return root;
}

/** @param {boolean} isTicked */
export function tickBox(isTicked) {
  return el("input", {
    type: "checkbox",
    disabled: true,
    checked: isTicked,
    "aria-label": isTicked ? "Done" : "To do",
  });
}

/** @param {{diff?: DiffLine[], markdown?: Piece[], text?: Marked}} body a memory's content, in the form that suits it */
export function bodyOf(body) {
  if (body.diff) return diff(body.diff);
  return body.markdown ? markdown(body.markdown) : body.text && el("pre", "", marked(body.text));
}

/** @param {Marked} parts */
export function marked(parts) {
  return parts.map((text, place) => (place % 2 ? el("mark", "", text) : text));
}

/** @param {DiffLine[]} lines */
export function diff(lines) {
  if (!lines.length) return el("p", "none", "The two are the same.");
  const isNumbered = lines.some((line) => line.old || line.new);
  const rows = lines.map((line) =>
    el(
      "div",
      LINE_LOOKS[line.sign] ?? "",
      isNumbered && [el("span", "number", line.old), el("span", "number", line.new)],
      el("span", "sign", line.sign === "@" ? "⋯" : line.sign),
      el("span", "", marked(line.text)),
    ),
  );
  return el("div", "diff", rows);
}
