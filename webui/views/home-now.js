/** The cards with which Home leads: who is working now, the workstreams, what was learned, and the standup. */

import { el } from "../dom.js";
import { ago, count, projectLabel } from "../format.js";
import { badge, button, card, dotted, firstOf, list, row } from "../parts/basics.js";
import { act } from "../parts/dialogs.js";
import { fileLink } from "../parts/files.js";
import { linkToPlace, streamBadge } from "../parts/tasks.js";
import { markdownLine } from "../parts/text.js";
import { linkTo, linkToMemory } from "../route.js";

const STREAMS_SHOWN = 4;
const CLASHES_SHOWN = 3;

/** @typedef {string | undefined} Chosen the project that the page is about */

/**
 * @param {any} clash
 * @param {any[]} working
 */
function clashRow({ path, project, session_id: session, other }, working) {
  const own = working.find((one) => one.session_id === session);
  const here = own.branch && own.branch !== other.branch ? `on ${own.branch}` : "in one session";
  const there = other.branch && own.branch !== other.branch ? `on ${other.branch}` : "in another";
  return row([badge("collision", "bad"), " ", fileLink(project, path), ` was changed ${here} and ${there}`], null, [
    el("a", { class: "button", href: linkToMemory(other.id) }, "See the change"),
  ]);
}

/**
 * @param {{working: any[], clashes: any[]}} shown
 * @param {Chosen} chosen
 */
export function workingCard({ working, clashes }, chosen) {
  const rows = working.map((one) =>
    row(
      el("a", { class: "task-title", href: linkToPlace(one.session_id, one.task_id) }, markdownLine(one.task)),
      dotted(
        one.editor,
        !chosen && projectLabel(one.project),
        one.branch,
        `${count(one.files.length, "file")} changed`,
      ),
      el("span", "quiet", ago(one.last_event_at)),
    ),
  );
  const collisions = clashes.map((clash) => clashRow(clash, working));
  const warning = collisions.length > 0 && el("div", "clashes", firstOf(collisions, CLASHES_SHOWN));
  return rows.length > 0 && card("Working now", null, list(rows), warning);
}

/**
 * @param {{workstreams: any[]}} shown
 * @param {Chosen} chosen
 */
export function workstreamsCard({ workstreams }, chosen) {
  const rows = workstreams.map((stream) =>
    row(
      el(
        "a",
        { class: "task-title", href: linkToPlace(stream.session_id, stream.opened_by) },
        markdownLine(stream.title),
      ),
      dotted(
        !chosen && projectLabel(stream.project),
        stream.branch,
        stream.pull_request && `pull request ${stream.pull_request}`,
        count(stream.tasks, "task"),
        ago(stream.ended_at),
      ),
      streamBadge(stream),
    ),
  );
  return rows.length > 0 && card("Workstreams", null, firstOf(rows, STREAMS_SHOWN));
}

/** @param {{lessons: any[]}} shown */
export function learnedCard({ lessons }) {
  const rows = lessons.map(({ id, text, at, confirmed }) =>
    row(
      el("a", { class: "excerpt", href: linkToMemory(id) }, markdownLine(text)),
      el("small", "", dotted(ago(at), !confirmed && "unconfirmed")),
    ),
  );
  return rows.length > 0 && card("Learned lately", el("a", { href: linkTo("lessons") }, "All lessons"), list(rows));
}

/** @param {{standup: string}} shown */
export function standupCard({ standup }) {
  const copy = act(() => navigator.clipboard.writeText(standup), "Copied.");
  return standup && card("Standup", button("Copy", copy), el("p", "standup", standup));
}
