/** The live feed: everything that is remembered, newest first. */

import { el, fill, released, soon } from "../dom.js";
import { count, daysAgo, isoDay, longDay, noon, projectLabel, time, typeName } from "../format.js";
import { listen } from "../live.js";
import { button, failure, loading, notice, page, typeBadge } from "../parts/basics.js";
import { longList } from "../parts/long-list.js";
import { titleOf } from "../parts/memories.js";
import { kept } from "../place.js";
import { currentRoute, linkHere, linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";

const BATCH_MS = 100;

/**
 * @typedef {object} Item
 * @property {number} id
 * @property {string} kind
 * @property {string} type
 * @property {string} title
 * @property {string} project
 * @property {string | null} session
 * @property {number} created_at_epoch
 * @property {string} [day] worked out once, as a long feed is laid out often
 */

/** @param {Item} item */
const dayOf = (item) => (item.day ??= isoDay(item.created_at_epoch));

/** @type {(a: Item, b: Item) => number} */
const newestFirst = (a, b) => b.created_at_epoch - a.created_at_epoch || b.id - a.id;

/** @param {string} day */
function dayHeading(day) {
  return el("h2", "feed-day", day === daysAgo(0) ? "Today" : day === daysAgo(1) ? "Yesterday" : longDay(noon(day)));
}

/**
 * @param {Item} item
 * @param {...import("../dom.js").Child} title
 */
function cells(item, ...title) {
  const project = !currentRoute().query.project && el("span", "quiet clipped", projectLabel(item.project));
  return [typeBadge(item), el("span", "clipped", ...title), project, el("span", "quiet", time(item.created_at_epoch))];
}

/** @param {Item} item */
function itemRow(item) {
  const failed = item.type === "command" && item.title.startsWith("Failed:");
  return el(
    "a",
    { class: `feed-row ${failed ? "failed" : ""}`, href: linkToMemory(item.id) },
    cells(item, titleOf(item)),
  );
}

/**
 * @param {Item[]} run
 * @param {boolean} isOpen
 * @param {() => void} click
 */
function runRow(run, isOpen, click) {
  const names = run
    .slice(0, 8)
    .map(({ title }) => title.replace(/^Read (.*\/)?/, ""))
    .join(", ");
  return el(
    "button",
    { class: "feed-row", "aria-expanded": String(isOpen), click },
    cells(
      run[0],
      `${isOpen ? "▾" : "▸"} Read ${count(run.length, "file")}`,
      !isOpen && el("span", "quiet", ` ${names}`),
    ),
  );
}

/**
 * Days get a heading, and a session's file reads in a row fold into one.
 * @param {Item[]} items
 * @param {Set<number>} unfolded runs, by their oldest read
 * @param {(id: number) => void} toggle
 */
function rowsOf(items, unfolded, toggle) {
  /** @type {import("../parts/long-list.js").Row[]} */
  const rows = [];
  const folds = !currentRoute().query.type;
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const first = items[start];
    const day = dayOf(first);
    if (!start || day !== dayOf(items[start - 1])) rows.push({ key: day, draw: () => dayHeading(day) });
    /** @param {Item | undefined} item */
    const joins = (item) => item?.type === "file-read" && item.session === first.session && dayOf(item) === day;
    while (folds && joins(first) && joins(items[end])) end++;
    const run = items.slice(start, end);
    const { id } = items[end - 1];
    const isOpen = unfolded.has(id);
    if (run.length > 1) {
      rows.push({
        key: `run-${id}`,
        version: `${run.length} ${isOpen}`,
        draw: () => runRow(run, isOpen, () => toggle(id)),
      });
      if (!isOpen) continue;
    }
    for (const item of run) rows.push({ key: String(item.id), version: item, draw: () => itemRow(item) });
  }
  return rows;
}

/** @param {Record<string, string>} filters */
function filterBar({ type, from, to }) {
  const days = from === to ? from : [from && `from ${from}`, to && `to ${to}`].filter(Boolean).join(" ");
  const clear = el("a", { href: linkHere({ type: null, from: null, to: null }) }, "Clear filters");
  return (
    (type || days) &&
    el("p", "filter-bar", `Showing ${[type && typeName(type), days].filter(Boolean).join(", ")}`, clear)
  );
}

/** @param {boolean} isFiltered */
function nothing(isFiltered) {
  if (isFiltered) return page(notice("Nothing matches these filters", "Choose another project, type or date."));
  const help = el("a", { class: "button", href: linkTo("welcome") }, "See what is connected");
  return page(notice("Nothing is remembered yet", "Start a session in your editor, and it appears here.", help));
}

/**
 * @param {Record<string, string>} filters
 * @param {AbortSignal} signal
 */
function liveFeed({ project, type, from, to }, signal) {
  /** @type {Item[]} */
  let items = [];
  /** @type {Map<number, Item | null>} what the live feed has said since the last drawing; null is gone */
  const changes = new Map();
  /** @type {Set<number>} */
  const unfolded = new Set(kept().runs);
  let { feed: returningTo } = kept();
  /** @type {string | null | undefined} null once all is loaded */
  let cursor;
  let isLoading = false;
  let unseen = 0;

  const list = longList("Feed", onScroll, signal);
  const state = el("div", "", loading());
  const newer = button("", () => list.node.scrollTo({ top: 0 }), "primary");
  newer.classList.add("newer");
  newer.hidden = true;

  /** After Back or a reload, pages are loaded until the row that was being read is there, or was passed. */
  function goBack() {
    if (!returningTo) return;
    const isPassed = cursor === null || items[items.length - 1].created_at_epoch < returningTo.oldest;
    if (list.scrollTo(returningTo.anchor) || isPassed) returningTo = undefined;
    else loadMore();
  }

  function onScroll() {
    if (!returningTo && !signal.aborted) {
      const anchor = list.anchor();
      kept().feed = anchor && { anchor, oldest: items[items.length - 1].created_at_epoch };
      kept().runs = [...unfolded];
    }
    if (!list.node.scrollTop) unseen = 0;
    fill(newer, `↑ ${count(unseen, "new memory", "new memories")}`).hidden = !unseen;
    if (list.isNearEnd()) loadMore();
  }

  function draw(holdStill = false) {
    list.show(rowsOf(items, unfolded, toggle), holdStill);
    fill(state, !items.length && cursor === null && nothing(Boolean(project || type || from || to)));
    onScroll();
  }

  /** @param {number} id */
  function toggle(id) {
    if (!unfolded.delete(id)) unfolded.add(id);
    const hadFocus = list.node.contains(document.activeElement);
    const place = [...list.node.querySelectorAll("button")].findIndex((row) => row === document.activeElement);
    draw();
    if (hadFocus) list.node.querySelectorAll("button")[place]?.focus({ preventScroll: true });
  }

  async function loadMore() {
    if (isLoading || cursor === null || signal.aborted) return;
    isLoading = true;
    try {
      const older = await get("/ui/feed", { project, type, from, to, cursor });
      items = items.concat(older.data);
      cursor = older.next_cursor;
      isLoading = false;
      draw();
      goBack();
      takeChanges();
    } catch (error) {
      isLoading = false;
      fill(state, failure(error, loadMore));
    }
  }

  const takeChanges = soon(async () => {
    await released(list.node);
    if (isLoading || !changes.size || cursor === undefined) return;
    const [newest, oldest] = [items[0], items[items.length - 1]];
    // What is older than the loaded part comes with a later page.
    const added = /** @type {Item[]} */ (
      [...changes.values()].filter((item) => item && (!cursor || !oldest || newestFirst(item, oldest) <= 0))
    );
    const isReading = list.node.scrollTop > 0 || Boolean(document.querySelector("dialog"));
    if (isReading) unseen += added.filter((item) => newest && newestFirst(item, newest) < 0).length;
    items = [...added, ...items.filter(({ id }) => !changes.has(id))].sort(newestFirst);
    changes.clear();
    draw(isReading);
  }, BATCH_MS);

  /** @param {Item & {state?: string}} memory */
  function belongs(memory) {
    const isWanted =
      memory.state === "current" &&
      memory.project === (project ?? memory.project) &&
      (!type || type === memory.type || type === memory.kind);
    return isWanted && dayOf(memory) >= (from ?? "") && dayOf(memory) <= (to ?? "9");
  }

  listen(({ event, data }) => {
    if (event === "connected" && cursor === undefined) loadMore();
    if (!/^(?!session).*-(created|updated|deleted)$/.test(event)) return;
    changes.set(data.id, belongs(data) ? { ...data, content: "", details: null } : null);
    takeChanges();
  }, signal);
  loadMore();
  return el("div", "feed", filterBar({ type, from, to }), newer, state, list.node);
}

/** @type {import("./index.js").View} */
export const feed = {
  title: "Feed",
  load: async () => null,
  render: (_, { query }, signal) => liveFeed(query, signal),
};
