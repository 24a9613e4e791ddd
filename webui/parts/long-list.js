/** A list of any length. Its rows are of one height, and only those in sight exist. */

import { el } from "../dom.js";

const SPARE_ROWS = 12;
const LOAD_AHEAD_ROWS = 100;

/** @typedef {{key: string, version?: unknown, draw: () => HTMLElement}} Row */
/** @typedef {{key: string, below: number}} Anchor a row, and how far below the top it stands */

/**
 * @param {string} label
 * @param {() => void} onScroll
 * @param {AbortSignal} signal
 */
export function longList(label, onScroll, signal) {
  const canvas = el("div", { role: "list" });
  const node = el("div", { class: "long-list", tabindex: 0, role: "region", "aria-label": label }, canvas);
  /** @type {Row[]} */
  let rows = [];
  /** @type {Map<string, {row: Row, item: HTMLElement}>} */
  let drawn = new Map();
  const rowHeight = () => parseFloat(getComputedStyle(node).getPropertyValue("--row")) || 36;

  function draw() {
    const height = rowHeight();
    const first = Math.max(0, Math.floor(node.scrollTop / height) - SPARE_ROWS);
    const inSight = rows.slice(first, Math.ceil((node.scrollTop + node.clientHeight) / height) + SPARE_ROWS);
    const before = drawn;
    drawn = new Map(
      inSight.map((row) => {
        const known = before.get(row.key);
        return [
          row.key,
          known && known.row.version === row.version
            ? known
            : { row, item: el("div", { role: "listitem" }, row.draw()) },
        ];
      }),
    );
    for (const [key, { item }] of before) if (drawn.get(key)?.item !== item) item.remove();
    // Rows that stay are not moved in the document, which would take the focus from them.
    [...drawn.values()].forEach(({ item }, place) => {
      item.style.top = `${(first + place) * height}px`;
      if (canvas.children[place] !== item) canvas.insertBefore(item, canvas.children[place] ?? null);
    });
    canvas.style.height = `${rows.length * height}px`;
  }

  /**
   * @param {Row[]} next
   * @param {boolean} holdStill keep what is being read where it is
   */
  function show(next, holdStill) {
    const height = rowHeight();
    const top = node.scrollTop;
    const first = Math.floor(top / height);
    // The first row in sight may be a day's heading, which stays above what is new.
    const shifts = rows.slice(first + 1, first + 4).map((row, offset) => {
      const place = next.findIndex(({ key }) => key === row.key);
      return place < 0 ? null : place - (first + 1 + offset);
    });
    rows = next;
    canvas.style.height = `${rows.length * height}px`;
    const shift = shifts.find((moved) => moved !== null);
    if (holdStill && shift) node.scrollTop = top + shift * height;
    draw();
  }

  /** @returns {Anchor | undefined} the second row in sight, as the first may be a heading that stays on top */
  function anchor() {
    const place = Math.floor(node.scrollTop / rowHeight()) + 1;
    return node.scrollTop && rows[place]
      ? { key: rows[place].key, below: place * rowHeight() - node.scrollTop }
      : undefined;
  }

  /** @param {Anchor} sought @returns {boolean} whether its row is there */
  function scrollTo(sought) {
    const place = rows.findIndex(({ key }) => key === sought.key);
    if (place >= 0) node.scrollTop = place * rowHeight() - sought.below;
    return place >= 0;
  }

  node.addEventListener("scroll", () => {
    draw();
    onScroll();
  });
  const sizes = new ResizeObserver(() => requestAnimationFrame(draw));
  sizes.observe(node);
  signal.addEventListener("abort", () => sizes.disconnect());
  return {
    node,
    show,
    anchor,
    scrollTo,
    isNearEnd: () => (node.scrollTop + node.clientHeight) / rowHeight() > rows.length - LOAD_AHEAD_ROWS,
  };
}
