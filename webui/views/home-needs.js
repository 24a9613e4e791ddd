/** The cards of Home that tell where things stand: open work, rules that wait for an answer, and new decisions. */

import { el } from "../dom.js";
import { ago, count, daysAgo, isoDay, projectLabel, shortDay } from "../format.js";
import { badge, card, dotted, firstOf, foldedList, list, row } from "../parts/basics.js";
import { act } from "../parts/dialogs.js";
import { verdictButton } from "../parts/memories.js";
import { linkToPlace } from "../parts/tasks.js";
import { markdownLine } from "../parts/text.js";
import { linkTo, linkToMemory } from "../route.js";
import { send } from "../worker.js";

const STEPS_SHOWN = 6;
const DECISIONS_SHOWN = 4;

/** @typedef {string | undefined} Chosen the project that the page is about */

/**
 * @param {{project: string, at: string | number}} place
 * @param {Chosen} chosen
 */
const whence = ({ project, at }, chosen) => el("small", "", dotted(!chosen && projectLabel(project), ago(at)));

/** @param {{last_work_at: number | null, recent_days: number}} shown */
function period({ last_work_at: at, recent_days: days }) {
  const isCurrent = at === null || isoDay(at) >= daysAgo(0);
  return el("span", "quiet", isCurrent ? `Last ${days} days` : `${days} days to ${shortDay(at)}`);
}

/**
 * @param {any} step
 * @param {Chosen} project
 */
function stepRow({ text, summary, mark, source, is_failure: isFailure, is_done: isDone }, project) {
  const words = markdownLine(text);
  const change = act(
    () => send("PUT", "/ui/open-work", { summary: summary.id, mark, done: !isDone }),
    isDone ? "It is open again." : "Ticked off. Briefings no longer mention it.",
  );
  const box = el("input", { type: "checkbox", checked: isDone, "aria-label": `Done: ${words.textContent}` });
  // It moves when the worker has agreed. The second of a double click would meet the row that has moved up.
  box.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail <= 1) change();
  });
  const href = source ? linkToPlace(summary.session_id, source) : linkToMemory(summary.id);
  const node = row(
    el("a", { class: "excerpt", href, title: words.textContent }, isFailure && [badge("failing", "bad"), " "], words),
    whence(summary, project),
  );
  node.prepend(box);
  node.classList.add("step");
  return node;
}

/**
 * @param {any} shown
 * @param {Chosen} project
 */
export function openWorkCard(shown, project) {
  /** @param {any} step */
  const standing = (step) => (step.is_done && "ticked") || (step.is_excused && "excused") || "open";
  const steps = Map.groupBy(/** @type {any[]} */ (shown.steps), standing);
  const [open, excused, ticked] = /** @type {const} */ (["open", "excused", "ticked"]).map((name) =>
    (steps.get(name) ?? []).map((step) => stepRow(step, project)),
  );
  return card(
    "Open work",
    period(shown),
    firstOf(open, STEPS_SHOWN, excused.length ? "Nothing else was left open." : "Nothing was left open."),
    foldedList(excused, `${count(excused.length, "failing check")}, said to have another cause`),
    foldedList(ticked, `${ticked.length} ticked off`),
  );
}

/**
 * @param {{rules: any[], rules_waiting: number, conflicts: number}} shown
 * @param {Chosen} project
 */
export function rulesCard({ rules, rules_waiting: waiting, conflicts }, project) {
  const rows = rules.map(({ memory, text }) =>
    row(
      el("a", { href: linkToMemory(memory.id) }, markdownLine(text)),
      el(
        "div",
        "actions rule-verdict",
        whence({ project: memory.project, at: memory.created_at }, project),
        verdictButton("Yes", memory, "confirm"),
        verdictButton("No", memory, "wrong"),
      ),
    ),
  );
  const rest = [
    waiting > rules.length && count(waiting - rules.length, "more rule"),
    conflicts > 0 && count(conflicts, "conflict"),
  ].filter(Boolean);
  const href = linkTo("knowledge", { tab: "inbox" });
  const inbox = rest.length > 0 && [el("a", { class: "to-inbox", href }, `${rest.join(" and ")} in the inbox`)];
  const heading = rules.length ? "Is this a standing rule?" : "To settle";
  return (rules.length > 0 || inbox) && card(heading, null, list([...rows, ...(inbox || [])]));
}

/**
 * @param {any} shown
 * @param {Chosen} project
 */
export function decisionsCard(shown, project) {
  const rows = /** @type {any[]} */ (shown.decisions).map((decision) => {
    const href = decision.is_saved ? linkToMemory(decision.id) : linkToPlace(decision.session_id, decision.id);
    const rejected = decision.is_rejection && [badge("rejected"), " "];
    return row(el("a", { class: "excerpt", href }, rejected, markdownLine(decision.text)), [
      decision.reason.length > 0 && el("div", "excerpt", markdownLine(decision.reason)),
      whence(decision, project),
    ]);
  });
  return rows.length > 0 && card("New decisions", period(shown), firstOf(rows, DECISIONS_SHOWN));
}
