/** Standing knowledge, the inbox of what only the user can settle, and what no longer holds. */

import { el } from "../dom.js";
import { ago, number, projectLabel } from "../format.js";
import { badge, button, card, dotted, list, notice, page, row, tabs } from "../parts/basics.js";
import {
  GLOBAL_PROJECT,
  addKnowledge,
  edit,
  memoryLine,
  pinButton,
  verdictButton,
  wrongButton,
} from "../parts/memories.js";
import { linkHere, linkTo } from "../route.js";
import { get } from "../worker.js";

/** @typedef {import("../parts/memories.js").Memory} Memory */

/**
 * @param {Memory} memory
 * @param {...import("../dom.js").Child} actions
 */
function entry(memory, ...actions) {
  const changed = Object.entries(memory.drift).map(
    ([path, how]) => `${path} ${how === "missing" ? "is missing" : "has changed"}`,
  );
  return row(
    memoryLine(memory),
    [
      memory.content !== memory.title && el("div", "excerpt", memory.content),
      el("small", "", dotted(projectLabel(memory.project), ago(memory.created_at), `#${memory.id}`, ...changed)),
    ],
    ...actions,
  );
}

/**
 * @param {Memory} memory
 * @param {{id: number, by: number, project: string}[]} overrides of global rules, by projects' own
 */
function overriding(memory, overrides) {
  const rivals = overrides.filter(({ id }) => id === memory.id);
  return [
    ...overrides.filter(({ by }) => by === memory.id).map(({ id }) => badge(`overrides #${id}`)),
    ...rivals.map(({ by, project }) => badge(`overridden in ${projectLabel(project)} by #${by}`, "warn")),
    rivals.length > 0 && verdictButton("Restore", memory, "restore"),
  ];
}

/** @param {{memory: Memory, older: Memory}} conflict */
function conflictRow({ memory, older }) {
  const difference = el(
    "a",
    { class: "button", href: linkTo("compare", { old: older.id, new: memory.id }) },
    "Compare",
  );
  const local = [memory, older].filter(({ project }) => project !== GLOBAL_PROJECT);
  const reach = { project: local[0]?.project };
  const everywhere =
    local.length === 1 &&
    verdictButton("Drop the global rule everywhere", local[0], "keep", {
      everywhere: true,
      over: (local[0] === memory ? older : memory).id,
    });
  return el(
    "div",
    "conflict",
    entry(older, verdictButton("Keep the older", older, "keep", { ...reach, over: memory.id })),
    entry(memory, verdictButton("Keep the newer", memory, "keep", { ...reach, over: older.id })),
    el("div", "actions", difference, everywhere, verdictButton("Both hold", memory, "keep-both", { over: older.id })),
  );
}

/** @param {{unconfirmed: Memory[], conflicts: any[], changed: Memory[]}} waiting */
function inbox({ unconfirmed, conflicts, changed }) {
  const cards = [
    unconfirmed.length > 0 &&
      card(
        "Noticed in your sessions",
        el("span", "quiet", "Is this a standing rule?"),
        list(
          unconfirmed.map((memory) =>
            entry(memory, verdictButton("Confirm", memory, "confirm"), verdictButton("Dismiss", memory, "wrong")),
          ),
        ),
      ),
    conflicts.length > 0 &&
      card("Conflicts", el("span", "quiet", "These seem to contradict each other"), list(conflicts.map(conflictRow))),
    changed.length > 0 &&
      card(
        "Files have changed",
        el("span", "quiet", "Do these still hold?"),
        list(
          changed.map((memory) =>
            entry(
              memory,
              verdictButton("Still true", memory, "confirm"),
              button("Edit", () => edit(memory)),
              wrongButton(memory),
            ),
          ),
        ),
      ),
  ].filter(Boolean);
  return cards.length
    ? cards
    : notice("Nothing needs you", "Noticed rules, conflicts and entries whose files have changed wait here.");
}

/** @type {import("./index.js").View} */
export const knowledge = {
  title: "Knowledge",
  isPolled: true,
  load: ({ query }) =>
    get("/ui/knowledge", { project: query.project, retired: query.tab === "history", offset: query.offset }),
  render({ entries, overrides, next, ...waiting }, { query: { project, tab = "current" } }) {
    const open = waiting.unconfirmed.length + waiting.conflicts.length + waiting.changed.length;
    const choices = {
      current: "Current",
      inbox: ["Inbox ", open > 0 && badge(number(open), "accent")],
      history: "History",
    };
    const rows = entries.map((/** @type {Memory} */ memory) =>
      entry(
        memory,
        tab === "history"
          ? wrongButton(memory)
          : [overriding(memory, overrides), pinButton(memory), button("Edit", () => edit(memory))],
      ),
    );
    const none =
      tab === "history"
        ? "What is superseded or marked wrong is kept here."
        : "No knowledge yet. Add a rule or a decision, and every later session starts with it.";
    return page(
      el(
        "div",
        "toolbar",
        tabs("tab", choices, tab, { offset: null }),
        button("Add knowledge", () => addKnowledge(project), "primary"),
      ),
      tab === "inbox" ? inbox(waiting) : el("div", "card", list(rows, none)),
      tab !== "inbox" &&
        next &&
        el("div", "actions", el("a", { class: "button", href: linkHere({ offset: next }) }, "Older")),
    );
  },
};
