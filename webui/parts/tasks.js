/** How a task reads in a list: what it was, how it came out, and what it delivered. */

import { el } from "../dom.js";
import { count } from "../format.js";
import { linkTo, linkToMemory } from "../route.js";
import { badge } from "./basics.js";
import { markdownLine, outsideLinks } from "./text.js";

const COMMITS_SHOWN = 3;

/** @typedef {{name: string, title: string, source: number, url?: string}} Delivery */

/**
 * @typedef {object} Task
 * @property {number} id
 * @property {import("./text.js").Piece[]} title
 * @property {import("./text.js").Piece[]} outcome
 * @property {number} session_id
 * @property {number} opened_by
 * @property {number} started_at
 * @property {number} ended_at
 * @property {Delivery[]} commits
 * @property {Delivery[]} pull_requests
 */

/**
 * @param {number} sessionId
 * @param {number | null} at the record at which the conversation opens
 */
export const linkToPlace = (sessionId, at) => linkTo(`sessions/${sessionId}`, { at });

/** @param {Delivery} request */
function pullRequest({ name, title, source, url }) {
  const label = name ? `Pull request ${name}` : "Pull request";
  const link = /^https?:/i.test(url ?? "") ? outsideLinks({ [label]: String(url) }) : null;
  return el("span", { class: "delivery request", title }, link ?? el("a", { href: linkToMemory(source) }, label));
}

/** @param {Delivery} commit */
function commit({ name, title, source }) {
  return el("a", { class: "delivery", href: linkToMemory(source), title }, name.slice(0, 7) || "commit");
}

/** @param {{commits: Delivery[], pull_requests: Delivery[]}} work */
export function deliveries({ commits, pull_requests: requests }) {
  const unshown = commits.length - COMMITS_SHOWN;
  return [
    ...requests.map(pullRequest),
    ...commits.slice(-COMMITS_SHOWN).map(commit),
    unshown > 0 && el("span", "", `and ${count(unshown, "earlier commit")}`),
  ];
}

/**
 * @param {Task} task
 * @param {string} moment
 * @param {...import("../dom.js").Child} facts
 */
export function taskRow(task, moment, ...facts) {
  return el(
    "div",
    "row task",
    el("span", "task-time quiet", moment),
    el(
      "div",
      "row-text",
      el("a", { class: "task-title", href: linkToPlace(task.session_id, task.opened_by) }, markdownLine(task.title)),
      task.outcome.length > 0 && el("div", "excerpt quiet", markdownLine(task.outcome)),
      el("div", "task-facts quiet", deliveries(task), ...facts),
    ),
  );
}

/** @param {{state: string}} stream git may never have had its branch */
export function streamBadge({ state }) {
  return state !== "unknown" && badge(state, state === "merged" ? "good" : state === "open" ? "accent" : "");
}
