/** The list of sessions. */

import { el } from "../dom.js";
import { ago, count, duration, number, projectLabel } from "../format.js";
import { badge, card, dotted, figures, list, page, row } from "../parts/basics.js";
import { markdownLine } from "../parts/text.js";
import { currentRoute, linkHere, linkTo } from "../route.js";
import { get } from "../worker.js";

const ACTIVE_MS = 30 * 60_000;

/** @param {any} session */
export const lengthOf = (session) => duration(session.minutes);

/** @param {any} session */
export const titleOf = ({ id, title }) => (title.length ? markdownLine(title) : `Session ${id}`);

/** @param {any} session */
export const editorOf = ({ editor, is_scripted }) => (is_scripted ? `${editor}, scripted` : editor);

/** @param {any} session an editor that is closed may never say so */
export function activeBadge(session) {
  return session.completed_at === null && Date.now() - session.last_event_at < ACTIVE_MS && badge("active", "good");
}

/** @param {any} session */
function sessionRow(session) {
  const { from, to } = currentRoute().query;
  const title = el("a", { href: linkTo(`sessions/${session.id}`, { from, to }) }, titleOf(session));
  const size = `${count(session.prompts, "prompt")}, ${count(session.size, "memory", "memories")}`;
  const editor = editorOf(session);
  return row(
    el("span", "memory-line", title, activeBadge(session), session.is_failing && badge("left failing", "bad")),
    [
      el("div", "clipped", markdownLine(session.outcome)),
      el("small", "", dotted(projectLabel(session.project), session.branch, editor, size, lengthOf(session))),
    ],
    el("span", "quiet", ago(session.last_event_at)),
  );
}

/** @type {import("./index.js").View} */
export const sessions = {
  title: "Sessions",
  load: ({ query: { project, from, to, before } }) => get("/ui/sessions", { project, from, to, before }),
  render: ({ stats, prompts, sessions, next }, { query }) =>
    page(
      figures({
        Sessions: number(stats.total),
        Ended: number(stats.completed),
        "Mean length": stats.avg_duration_minutes ? duration(stats.avg_duration_minutes) : "–",
        Prompts: number(prompts),
      }),
      card(
        query.before ? "Earlier sessions" : "Latest sessions",
        null,
        list(
          sessions.map(sessionRow),
          query.from || query.to
            ? "No sessions in these days."
            : "No sessions here yet. Start one in your editor, or run: totalrecall import-history",
        ),
      ),
      el(
        "div",
        "actions",
        query.before && el("a", { class: "button", href: linkHere({ before: null }) }, "Latest"),
        next && el("a", { class: "button", href: linkHere({ before: next }) }, "Earlier"),
      ),
    ),
};
