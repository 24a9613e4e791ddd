/** Activity over time, by type and by file. */

import { el } from "../dom.js";
import { daysAgo, duration, number, typeName } from "../format.js";
import { card, figures, notice, page } from "../parts/basics.js";
import { activityChart, barChart, heatmap } from "../parts/charts.js";
import { linkTo } from "../route.js";
import { get } from "../worker.js";

/** @param {any} report */
export function reportFigures({ overview, sessionStats }) {
  return figures({
    Sessions: number(overview.sessions),
    "Mean session": sessionStats.completed ? duration(sessionStats.avgDurationMinutes) : "–",
    Prompts: number(overview.prompts),
    Observations: number(overview.observations),
    Knowledge: number(overview.knowledgeCount),
  });
}

/** @param {any} report */
export function hotspots({ fileHotspots }) {
  const rows = fileHotspots.map((/** @type {any} */ { file, count }) => ({ label: file, count }));
  return card(
    "File hotspots",
    el("span", "quiet", "Edits"),
    barChart(rows, "edit", "No file was changed in this period."),
  );
}

/** @type {import("./index.js").View} */
export const analytics = {
  title: "Analytics",
  load: ({ query: { project, from, to } }) =>
    Promise.all([
      get("/api/report", { project, from: from ?? (to ? null : daysAgo(29)), to, period: "monthly" }),
      get("/api/analytics/heatmap", { project, months: 13 }),
    ]),
  render([report, { days }]) {
    if (!days.length && !report.timeline.length)
      return page(notice("Nothing to chart yet", "Figures appear after the first session."));
    const { start: from, end: to } = report.period;
    const types = report.typeDistribution.map((/** @type {any} */ { type, count }) => ({
      label: typeName(type),
      count,
      href: linkTo("feed", { type, from, to }),
    }));
    return page(
      reportFigures(report),
      card("Activity", el("span", "quiet", `${from} to ${to}`), activityChart(report.timeline, report.period)),
      el(
        "div",
        "two",
        card(
          "Types",
          el("span", "quiet", "Observations"),
          barChart(types, "observation", "Nothing was observed in this period."),
        ),
        hotspots(report),
      ),
      card("The last year", el("span", "quiet", "Choose a day to see its memories"), heatmap(days)),
    );
  },
};
