/** The report for a week, a month or any days. The tray's weekly notification opens it. */

import { el } from "../dom.js";
import { isoDay, noon, unmarked } from "../format.js";
import { card, list, notice, page, tabs } from "../parts/basics.js";
import { activityChart } from "../parts/charts.js";
import { linkHere } from "../route.js";
import { get } from "../worker.js";
import { hotspots, reportFigures } from "./analytics.js";

const LISTED = 12;

/**
 * @param {string} heading
 * @param {string[]} lines
 */
function section(heading, lines) {
  const rest = lines.slice(LISTED);
  const more = rest.length > 0 && el("details", "more", el("summary", "", `${rest.length} more`), list(rest));
  return lines.length > 0 && card(heading, null, list(lines.slice(0, LISTED)), more);
}

/** @type {import("./index.js").View} */
export const report = {
  title: "Reports",
  load: ({ query: { project, period, from, to } }) => get("/api/report", { project, period, from, to }),
  render(report, { query }) {
    const { start, end, days } = report.period;
    /** @param {number} later */
    const shifted = (later) => linkHere({ from: isoDay(noon(start, later)), to: isoDay(noon(end, later)) });
    const isEmpty = !report.overview.observations && !report.overview.summaries && !report.overview.prompts;
    return page(
      el(
        "div",
        "toolbar",
        tabs("period", { weekly: "Weekly", monthly: "Monthly" }, query.period ?? (days === 7 ? "weekly" : ""), {
          from: null,
          to: null,
        }),
        el(
          "div",
          "actions",
          el("a", { class: "button", href: shifted(-days) }, "← Earlier"),
          end < isoDay(Date.now()) && el("a", { class: "button", href: shifted(days) }, "Later →"),
        ),
      ),
      el("div", "intro", el("h2", "", `Report, ${start} to ${end}`)),
      isEmpty
        ? notice("Nothing happened in these days", "No session was recorded.")
        : [
            reportFigures(report),
            el("div", "two", card("Activity", null, activityChart(report.timeline, report.period)), hotspots(report)),
            section("Work done", report.completedTasks.map(unmarked)),
            section("Learnings", report.topLearnings),
            section("Next steps", report.nextSteps),
          ],
    );
  },
};
