/** The report for a span of days, across all projects. The tray's weekly notification opens it. */

import { call } from "./api.js";
import { element, figureCards } from "./dom.js";

const LISTED = 20;

/**
 * @param {HTMLElement} page
 * @param {string} query as /api/report takes it
 */
export async function showReport(page, query) {
  const report = await call(`/api/report?${query}`);
  const { overview, period } = report;
  const figures = {
    Sessions: overview.sessions.toLocaleString(),
    Prompts: overview.prompts.toLocaleString(),
    Observations: overview.observations.toLocaleString(),
    Knowledge: overview.knowledgeCount.toLocaleString(),
  };
  /** @type {Record<string, string[]>} */
  const sections = {
    "Work done": report.completedTasks,
    Learnings: report.topLearnings,
    "Next steps": report.nextSteps,
    "Most changed files": report.fileHotspots.map((/** @type {any} */ spot) => `${spot.file} (${spot.count})`),
  };
  page.append(
    element("h2", {}, `Report, ${period.start} to ${period.end}`),
    element("dl", { className: "figures" }, ...figureCards(figures)),
  );
  for (const [heading, lines] of Object.entries(sections).filter(([, lines]) => lines.length > 0)) {
    const shown = lines.length > LISTED ? [...lines.slice(0, LISTED), `and ${lines.length - LISTED} more`] : lines;
    page.append(element("h2", {}, heading), element("ul", { className: "notice" }, ...shown.map((line) => element("li", {}, line))));
  }
  page.hidden = false;
}
