/** One session: its summary and checkpoint, its steps, what was said, and what it was told. */

import { el } from "../dom.js";
import { count, number, projectLabel, time, unmarked, when } from "../format.js";
import { card, dotted, facts, figures, list, notice, page, row, tabs } from "../parts/basics.js";
import { memoryLine, wrongButton } from "../parts/memories.js";
import { markdown, outsideLinks } from "../parts/text.js";
import { linkHere, linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";
import { activeBadge, lengthOf } from "./sessions.js";

/** @type {Record<string, string>} */
const REASONS = {
  start: "The session started",
  compaction: "The conversation was compacted",
  subagent: "A subagent started",
  prompt: "A prompt resembled earlier work",
  file: "The assistant opened a file that these are tied to",
  failure: "A command failed with an error that was fixed before",
};

/** @param {string[]} paths */
const fileList = (paths) => paths.map((path) => el("div", "", el("code", "", path)));

/** @param {any} shown */
function overview({ summary, checkpoint }) {
  return el(
    "div",
    "two",
    card(
      "Summary",
      summary && el("a", { href: linkToMemory(summary.id) }, `Open #${summary.id}`),
      !summary
        ? el("p", "none", "There is none yet. It is written once something has been asked and answered.")
        : facts({
            Asked: summary.details.request,
            Outcome: unmarked(summary.details.completed ?? ""),
            Learned: summary.details.learned,
            "Looked at": summary.details.investigated,
            Next: summary.details.next_steps,
            Notes: summary.details.notes,
            Changed: fileList(summary.files_modified),
          }),
    ),
    card(
      "Checkpoint",
      checkpoint && el("span", "quiet", time(checkpoint.created_at)),
      !checkpoint
        ? el("p", "none", "This session has no checkpoint.")
        : facts({
            Task: checkpoint.task,
            Progress: unmarked(checkpoint.progress ?? ""),
            "Next steps": checkpoint.next_steps,
            Questions: checkpoint.open_questions,
            Files: fileList(checkpoint.relevant_files),
          }),
    ),
  );
}

/** @param {any} step */
function turn(step) {
  const speaker = step.kind === "prompt" || step.type === "user" ? "You" : "Assistant";
  const head = el("a", { class: "quiet", href: linkToMemory(step.id) }, `${speaker} · ${time(step.created_at)}`);
  return el("div", `turn ${speaker === "You" ? "yours" : ""}`, head, markdown(step.markdown));
}

/** @param {any} told */
function injection(told) {
  const size = el("span", "quiet", dotted(time(told.created_at), `≈ ${count(told.tokens, "token")}`));
  const rows = told.memories.map((/** @type {any} */ { id, score, memory }) =>
    memory
      ? row(
          memoryLine(memory),
          null,
          score !== null && el("span", "quiet", `score ${score.toFixed(2)}`),
          wrongButton(memory),
        )
      : el("span", "quiet", `#${id} is no longer stored.`),
  );
  return card(
    REASONS[told.trigger] ?? told.trigger,
    size,
    told.cause && el("p", "cause quiet", "After: ", el("a", { href: linkToMemory(told.cause.id) }, told.cause.title)),
    list(rows, "Only a warning was passed on."),
  );
}

/** @type {Record<string, {label: string, draw: (shown: any) => import("../dom.js").Child}>} */
const TABS = {
  summary: { label: "Summary", draw: overview },
  timeline: {
    label: "Timeline",
    draw: ({ steps }) =>
      el(
        "div",
        "card",
        list(
          steps.map((/** @type {any} */ step) =>
            row(memoryLine(step), null, el("span", "quiet", time(step.created_at))),
          ),
          "Nothing was recorded in this session.",
        ),
      ),
  },
  conversation: {
    label: "Conversation",
    draw: ({ steps }) =>
      steps.length ? steps.map(turn) : notice("Nothing was said", "No prompt or reply was recorded."),
  },
  injected: {
    label: "What it was told",
    draw: ({ injections }) =>
      injections.length
        ? injections.map(injection)
        : notice("It was told nothing", "Nothing relevant was remembered yet, or the session was imported."),
  },
};

/** @param {string} tab */
const tabOf = (tab) => (Object.hasOwn(TABS, tab) ? tab : "summary");

/** @type {import("./index.js").View} */
export const session = {
  title: "Session",
  load: ({ part, query }) => get(`/ui/sessions/${part}`, { tab: tabOf(query.tab), after: query.after }),
  render(shown, { query }) {
    const { session } = shown;
    const labels = Object.fromEntries(Object.entries(TABS).map(([name, { label }]) => [name, label]));
    return page(
      el(
        "div",
        "intro",
        el("a", { href: linkTo("sessions") }, "← Sessions"),
        el("h2", "", session.title || `Session ${session.id}`, " ", activeBadge(session)),
        el(
          "p",
          "quiet",
          dotted(projectLabel(session.project), session.branch, session.editor, when(session.started_at)),
        ),
        el("p", "", outsideLinks(shown.github)),
      ),
      figures({
        Length: lengthOf(session),
        Prompts: number(session.prompts),
        Memories: number(session.size),
        "Files changed": number(shown.summary?.files_modified.length ?? 0),
      }),
      tabs("tab", labels, tabOf(query.tab), { after: null }),
      TABS[tabOf(query.tab)].draw(shown),
      shown.next &&
        el("div", "actions", el("a", { class: "button", href: linkHere({ after: shown.next }) }, "Later steps")),
    );
  },
};
