/** Lessons, to be gone through from the keyboard, and whether they earn their keep. */

import { el } from "../dom.js";
import { ago, compact, count, number, projectLabel, shortDay } from "../format.js";
import { badge, button, dotted, figures, list, notice, page, row, tabs } from "../parts/basics.js";
import { ask } from "../parts/dialogs.js";
import { patcher, verdictButton, writeDownButton } from "../parts/memories.js";
import { linkToPlace } from "../parts/tasks.js";
import { markdownLine } from "../parts/text.js";
import { linkHere, linkToMemory } from "../route.js";
import { get, send } from "../worker.js";

const CUES = { commands: "command", files: "file", errors: "error", topics: "topic" };
/** @type {Record<string, string>} */
const WHOSE = { assistant: "the assistant's note", user: "from your words", tool: "observed" };
const KEYS = { c: "confirm", e: "edit", m: "merge", x: "retire", a: "add to CLAUDE.md" };

/** The row that the keyboard is on, which outlasts a redraw. When it goes, the next takes its place. */
let chosen = { id: 0, place: 0 };

/** @param {any} lesson */
function edit(lesson) {
  const cues = Object.keys(CUES).map((name) => ({
    name,
    label: `Cues: ${name}, one on each line`,
    value: lesson[name].join("\n"),
    rows: 2,
  }));
  const fields = [{ name: "content", label: "Lesson", value: lesson.text, rows: 3, required: true }, ...cues];
  const patch = patcher(lesson);
  ask({ title: `Edit #${lesson.id}`, fields }, async ({ content, ...given }) => {
    const lists = Object.entries(given).map(([name, text]) => [name, text.split(/\s*\n\s*/).filter(Boolean)]);
    await patch({ ...Object.fromEntries(lists), ...(content !== lesson.text && { content, title: content }) });
    return lesson.confirmed ? "Saved." : "Saved, and so confirmed.";
  });
}

/**
 * @param {any} lesson
 * @param {any[]} others the likeliest comes first
 */
function merge(lesson, others) {
  const wordsOf = (/** @type {any} */ { text }) => new Set(text.toLowerCase().match(/[\p{L}\d]{4,}/gu));
  const own = wordsOf(lesson);
  const likeness = (/** @type {any} */ other) => [...wordsOf(other)].filter((word) => own.has(word)).length;
  const sorted = others.toSorted((one, other) => likeness(other) - likeness(one));
  const choices = Object.fromEntries(sorted.map(({ id, text }) => [`#${id}`, `#${id} ${text.slice(0, 110)}`]));
  const text = `“${lesson.text}” is retired, and the other gains its cues.`;
  const fields = [{ name: "into", label: "Into", choices }];
  ask({ title: `Merge #${lesson.id}`, text, fields, verb: "Merge" }, async ({ into }) => {
    await send("POST", "/ui/lessons/merge", { id: lesson.id, into: Number(into.slice(1)) });
    return `Merged into ${into}.`;
  });
}

/** @param {any} lesson */
function history(lesson) {
  const learned = `learned ${ago(lesson.created_at)}${lesson.sessions > 1 ? `, in ${lesson.sessions} sessions` : ""}`;
  const tellings = lesson.tellings.map(
    (/** @type {any} */ { session_id: session, at }, /** @type {number} */ place) => [
      place ? ", " : " ",
      el("a", { href: linkToPlace(session, null) }, shortDay(at)),
    ],
  );
  return dotted(
    el("a", { href: linkToMemory(lesson.id) }, `#${lesson.id}`),
    projectLabel(lesson.project),
    lesson.session_id ? el("a", { href: linkToPlace(lesson.session_id, lesson.id) }, learned) : learned,
    lesson.told ? [`told in ${count(lesson.told, "session")}:`, ...tellings] : "not told yet",
  );
}

/**
 * @param {any} lesson
 * @param {any[]} all
 */
function lessonRow(lesson, all) {
  const cues = Object.entries(CUES).flatMap(([name, one]) =>
    lesson[name].map((/** @type {string} */ cue) => el("span", "cue", el("span", "quiet", one), el("code", "", cue))),
  );
  const others = all.filter((other) => other !== lesson && other.project === lesson.project);
  const actions = {
    c: !lesson.confirmed && verdictButton("Confirm", lesson, "confirm"),
    a: lesson.confirmed && writeDownButton(lesson),
    e: button("Edit", () => edit(lesson)),
    m: others.length > 0 && button("Merge", () => merge(lesson, others)),
    x: verdictButton("Retire", lesson, "wrong"),
  };
  for (const [key, node] of Object.entries(actions)) if (node) node.setAttribute("aria-keyshortcuts", key);
  const standing = lesson.confirmed ? badge("confirmed", "good") : badge(WHOSE[lesson.origin] ?? lesson.origin);
  const node = row(
    [badge(lesson.kind, "accent"), " ", markdownLine(lesson.pieces), " ", standing],
    [el("div", "cues", cues), el("small", "", history(lesson))],
    Object.values(actions),
  );
  node.classList.add("lesson");
  node.dataset.id = lesson.id;
  node.tabIndex = -1;
  return node;
}

/**
 * @param {HTMLElement[]} rows
 * @param {number} place
 */
function choose(rows, place) {
  const node = rows[Math.max(0, Math.min(place, rows.length - 1))];
  if (node) chosen = { id: Number(node.dataset.id), place: rows.indexOf(node) };
  for (const other of rows) other.ariaCurrent = other === node ? "true" : null;
  return node;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = [...document.querySelectorAll(".lesson")].filter((node) => node instanceof HTMLElement);
  const step = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
  const pressed = event.key in KEYS && rows[chosen.place]?.querySelector(`[aria-keyshortcuts=${event.key}]`);
  if (!(step || pressed instanceof HTMLElement) || (pressed && event.repeat)) return;
  event.preventDefault();
  if (pressed instanceof HTMLElement) pressed.click();
  // A verdict moves on at once, so that the next key does not wait for the redraw.
  choose(rows, chosen.place + (step ?? Number("cx".includes(event.key))))?.scrollIntoView({ block: "nearest" });
}

/** @param {any} week */
function worth({ learned, told, sessions, tokens, recurring }) {
  const rows = recurring.map((/** @type {any} */ { error, command, sessions, memory_id: id }) =>
    row(
      el("a", { class: "excerpt", href: linkToMemory(id) }, error),
      el("code", "clipped", command),
      el("span", "quiet", count(sessions, "session")),
    ),
  );
  return [
    el("h2", "", "Is it earning its keep? ", el("span", "quiet", "The last 7 days")),
    figures({
      "Lessons learned": number(learned),
      "Lessons told": number(told),
      Sessions: number(sessions),
      "Tokens told, estimated": compact(tokens),
    }),
    rows.length > 0 &&
      el(
        "details",
        "card more",
        el("summary", "", `${count(rows.length, "error")} recurred with no lesson`),
        list(rows),
      ),
  ];
}

/** @type {import("./index.js").View} */
export const lessons = {
  title: "Lessons",
  load: ({ query: { project, tab, offset } }) => get("/ui/lessons", { project, unconfirmed: tab === "review", offset }),
  render({ lessons: shown, next, total, waiting, week, how_to_learn: howToLearn }, { query }, signal) {
    if (!total) {
      const how = `Your assistant saves them as it works. You can also start from your history. ${howToLearn}`;
      return page(worth(week), notice("No lessons yet", how));
    }
    addEventListener("keydown", onKey, { signal });
    const rows = /** @type {any[]} */ (shown).map((lesson) => lessonRow(lesson, shown));
    const place = rows.findIndex((node) => Number(node.dataset.id) === chosen.id);
    choose(rows, place < 0 ? chosen.place : place);
    for (const node of rows) node.addEventListener("focusin", () => choose(rows, rows.indexOf(node)));
    const choices = { all: `All ${number(total)}`, review: `Unconfirmed ${number(waiting)}` };
    const keys = Object.entries({ "j k": "move", ...KEYS }).map(([key, does]) => [el("kbd", "", key), does]);
    return page(
      worth(week),
      el(
        "div",
        "toolbar",
        tabs("tab", choices, query.tab ?? "all", { offset: null }),
        el("p", "lesson-keys quiet", keys),
      ),
      el("div", "card", list(rows, "Every lesson has been confirmed or retired.")),
      next && el("div", "actions", el("a", { class: "button", href: linkHere({ offset: next }) }, "Older")),
    );
  },
};
