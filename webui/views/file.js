/** One file: why it is as it is, what is known of it, and its edits. */

import { el } from "../dom.js";
import { count, longDay, when } from "../format.js";
import { card, dotted, firstOf, list, notice, page, row } from "../parts/basics.js";
import { memoryLine } from "../parts/memories.js";
import { linkToPlace, taskRow } from "../parts/tasks.js";
import { diff } from "../parts/text.js";
import { linkHere, linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";

const ROWS_SHOWN = 6;

/** @param {string | undefined} line */
function lineForm(line) {
  const input = el("input", { type: "number", min: 1, max: 999_999_999, value: line, required: true });
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    location.hash = linkHere({ line: input.value });
  }
  return el(
    "form",
    { class: "actions line-form", submit },
    el("label", "quiet", "Line ", input),
    el("button", "button", "Trace"),
    line && el("a", { class: "button", href: linkHere({ line: null }) }, "Whole file"),
  );
}

/** @param {import("../parts/memories.js").Memory} memory */
function knowledgeRow(memory) {
  return row(memoryLine(memory), memory.content !== memory.title && el("div", "excerpt", memory.content));
}

/**
 * @typedef {{id: number, title: string, at: number, times: number, session_id: number | null, diff: any[] | null,
 *   text: string}} Edit
 */

/** @param {Edit} edit */
function editRow(edit) {
  const lines = edit.diff?.filter(({ text }) => text.join("").trim()) ?? [];
  const changed = lines.find(({ sign }) => sign === "+") ?? lines.find(({ sign }) => sign === "-");
  const sample = changed ? `${changed.sign} ${changed.text.join("").trim()}` : edit.title;
  return el(
    "details",
    { class: "edit", id: `edit-${edit.id}` },
    el(
      "summary",
      "clipped",
      el("span", "quiet", dotted(when(edit.at), edit.times > 1 && `${edit.times} edits`)),
      el("code", "", sample),
    ),
    edit.diff ? diff(edit.diff) : edit.text && el("pre", "", edit.text),
    dotted(
      el("a", { href: linkToMemory(edit.id) }, `#${edit.id}`),
      edit.session_id && el("a", { href: linkToPlace(edit.session_id, edit.id) }, "In its conversation"),
    ),
  );
}

/** @type {import("./index.js").View} */
export const file = {
  title: "File",
  load: async ({ query: { project, path, line } }) =>
    project && path ? get("/ui/file", { project, path, line }) : null,
  render(shown, { query: { line } }) {
    if (!shown) {
      const home = el("a", { class: "button", href: linkTo("home") }, "Home");
      return page(notice("No file is chosen", "A file's name, wherever it is shown, leads to its page.", home));
    }
    const { changes, total, knowledge, edits, former_paths: formerly } = shown;
    const tasks = changes.length < total ? `The latest ${changes.length} of ${total} tasks` : count(total, "task");
    const made = edits.reduce((/** @type {number} */ sum, /** @type {Edit} */ edit) => sum + edit.times, 0);
    const about = formerly.length > 0 && el("p", "quiet", `Formerly ${formerly.join(", ")}`);
    return el(
      "div",
      "page file",
      el("div", "toolbar", el("div", "intro", el("h2", "", shown.path), about), lineForm(line)),
      knowledge.length > 0 && card("Knowledge tied to it", null, list(knowledge.map(knowledgeRow))),
      card(
        shown.is_of_line ? `Why line ${line} is as it is` : "Why it is as it is",
        el("span", "quiet", tasks),
        shown.note && el("p", "cause", shown.note),
        firstOf(
          changes.map((/** @type {any} */ task) => taskRow(task, longDay(task.ended_at))),
          ROWS_SHOWN,
          "No recorded task has changed this file.",
        ),
      ),
      card(
        "Edits",
        el("span", "quiet", shown.has_more_edits ? `The latest ${made}` : count(made, "edit")),
        firstOf(edits.map(editRow), ROWS_SHOWN, "No edit of it is recorded."),
      ),
    );
  },
};
