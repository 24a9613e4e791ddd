/** Activity over time, by type and by file. */

import { el } from "../dom.js";
import { daysAgo, duration, isoDay, longDay, noon, number, projectLabel, typeName } from "../format.js";
import { card, figures, notice, page } from "../parts/basics.js";
import { activityChart, barChart, heatmap } from "../parts/charts.js";
import { linkHere, linkTo } from "../route.js";
import { get } from "../worker.js";

/** @param {any} report */
export function reportFigures({ overview, minutes }) {
  return figures({
    Sessions: number(overview.sessions),
    "Mean session": minutes ? duration(minutes) : "–",
    Prompts: number(overview.prompts),
    Observations: number(overview.observations),
    Knowledge: number(overview.knowledge_count),
  });
}

/** @param {{hotspots: {file: string, count: number, project: string | null}[]}} report */
export function hotspots({ hotspots }) {
  const rows = hotspots.map(({ file, count, project }) => ({
    label: file,
    place: project ? projectLabel(project) : "",
    count,
    href: linkTo("file", { ...(project && { project }), path: file }),
  }));
  return card(
    "File hotspots",
    el("span", "quiet", "Edits"),
    barChart(rows, "edit", "No file was changed in this period."),
  );
}

/** @param {any} report of days in which nothing happened */
export function quietDays({ period, last_worked: day }) {
  if (!day) return notice("Nothing happened in these days", "Figures appear after the first session.");
  const href = linkHere({ from: isoDay(noon(day, 1 - period.days)), to: day });
  return notice(
    "Nothing happened in these days",
    `The latest work was on ${longDay(noon(day))}.`,
    el("a", { class: "button", href }, "Show the latest work"),
  );
}

/** @param {any} report */
function charts(report) {
  const { start: from, end: to } = report.period;
  const types = report.types.map((/** @type {any} */ { type, count }) => ({
    label: typeName(type),
    count,
    href: linkTo("feed", { type, from, to }),
  }));
  return [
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
  ];
}

/** @type {import("./index.js").View} */
export const analytics = {
  title: "Analytics",
  load: ({ query: { project, from, to } }) =>
    Promise.all([
      get("/ui/figures", { project, from: from ?? (to ? null : daysAgo(29)), to, period: "monthly" }),
      get("/ui/heatmap", { project }),
    ]),
  render: ([report, days]) =>
    page(
      report.is_empty ? quietDays(report) : charts(report),
      days.length > 0 && card("The last year", el("span", "quiet", "Choose a day to see its memories"), heatmap(days)),
    ),
};
