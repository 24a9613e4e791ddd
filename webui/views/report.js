/** The report for a week, a month or any days. The tray's weekly notification opens it. */

import { el } from "../dom.js";
import { count, daysAgo, isoDay, noon, number, projectLabel, shortDay } from "../format.js";
import { badge, button, card, dotted, firstOf, row, tabs } from "../parts/basics.js";
import { activityChart } from "../parts/charts.js";
import { act } from "../parts/dialogs.js";
import { deliveries, streamBadge } from "../parts/tasks.js";
import { markdownLine } from "../parts/text.js";
import { currentRoute, linkHere, linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";
import { hotspots, quietDays, reportFigures } from "./analytics.js";

const LISTED = 6;

/** @param {{project: string, day: string}} entry */
function whereAndWhen({ project, day }) {
  return el("span", "quiet", dotted(!currentRoute().query.project && projectLabel(project), shortDay(noon(day))));
}

/** @param {any} work */
function workRow(work) {
  const { session_id: session, memory_id: at } = work;
  const href = session ? linkTo(`sessions/${session}`, { at }) : linkToMemory(at);
  const outcome = work.outcome.map((/** @type {any} */ pieces) => el("div", "excerpt", markdownLine(pieces)));
  return row(
    el("a", { class: "work-title", href }, markdownLine(work.title)),
    [outcome, el("div", "task-facts", deliveries(work))],
    whereAndWhen(work),
  );
}

/** @param {any} stream */
function streamRow(stream) {
  const place = dotted(
    stream.branch,
    stream.pull_request && `pull request ${stream.pull_request}`,
    count(stream.tasks, "task"),
  );
  const title = el("a", { class: "task-title", href: linkToMemory(stream.memory_id) }, markdownLine(stream.title));
  return row(title, place, streamBadge(stream), whereAndWhen(stream));
}

/** @param {any} said */
function statementRow(said) {
  const label = said.label && badge(said.label.toLowerCase(), "warn");
  return row(
    [label, el("a", { href: linkToMemory(said.memory_id) }, markdownLine(said.text))],
    null,
    whereAndWhen(said),
  );
}

/**
 * @param {string} heading
 * @param {Node[]} rows
 */
function section(heading, rows) {
  return rows.length > 0 && card(heading, el("span", "quiet", number(rows.length)), firstOf(rows, LISTED));
}

/**
 * @param {string} name
 * @param {string} markdown
 */
function save(name, markdown) {
  const href = URL.createObjectURL(new Blob([markdown, "\n"], { type: "text/markdown" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {{start: string, end: string, days: number}} period
 * @param {string} [chosen]
 */
function periodChooser({ start, end, days }, chosen) {
  /** @param {number} later */
  const shifted = (later) => linkHere({ from: isoDay(noon(start, later)), to: isoDay(noon(end, later)) });
  const sinceMonday = (new Date(daysAgo(0)).getUTCDay() + 6) % 7;
  const current = { 7: "weekly", 30: "monthly" }[days] ?? chosen ?? "";
  return el(
    "div",
    "toolbar",
    tabs("period", { weekly: "Weekly", monthly: "Monthly" }, current, { from: null, to: null }),
    el(
      "div",
      "actions",
      el(
        "a",
        { class: "button", href: linkHere({ from: daysAgo(sinceMonday + 7), to: daysAgo(sinceMonday + 1) }) },
        "Last week",
      ),
      el("a", { class: "button", href: shifted(-days) }, "← Earlier"),
      end < daysAgo(0) && el("a", { class: "button", href: shifted(days) }, "Later →"),
    ),
  );
}

/** @param {any} report */
function heading({ period: { start, end }, headline, markdown, is_empty: isEmpty }) {
  const copy = act(() => navigator.clipboard.writeText(markdown), "Copied as Markdown.");
  return el(
    "div",
    "toolbar",
    el("div", "intro", el("h2", "", `Report, ${start} to ${end}`), headline && el("p", "quiet", `${headline}.`)),
    !isEmpty &&
      el(
        "div",
        "actions",
        button("Copy as Markdown", copy),
        button("Save as Markdown", () => save(`report-${start}-to-${end}.md`, markdown)),
      ),
  );
}

/** @type {import("./index.js").View} */
export const report = {
  title: "Reports",
  load: ({ query: { project, period, from, to } }) => get("/ui/report", { project, period, from, to }),
  render: (report, { query }) =>
    el(
      "div",
      "page report",
      periodChooser(report.period, query.period),
      heading(report),
      report.is_empty
        ? quietDays(report)
        : [
            section("Workstreams", report.story.workstreams.map(streamRow)),
            section("Finished", report.story.finished.map(workRow)),
            section("Decided", report.story.decided.map(statementRow)),
            section("Left open", report.story.left_open.map(statementRow)),
            section("Also worked on", report.story.worked_on.map(workRow)),
            section("Learnings", report.story.learned.map(statementRow)),
            reportFigures(report),
            el("div", "two", card("Activity", null, activityChart(report.timeline, report.period)), hotspots(report)),
          ],
    ),
};
