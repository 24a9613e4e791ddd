/** One session: its conversation, its summary and checkpoint, and what it was told. */

import { el } from "../dom.js";
import { count, projectLabel, time, when } from "../format.js";
import { button, card, dotted, facts, notice, page, tabs } from "../parts/basics.js";
import { conversation, pauseNote, showSought } from "../parts/conversation.js";
import { act } from "../parts/dialogs.js";
import { fileLink } from "../parts/files.js";
import { injection } from "../parts/injection.js";
import { markdown, outsideLinks } from "../parts/text.js";
import { linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";
import { activeBadge, editorOf, lengthOf, titleOf } from "./sessions.js";

/** @param {import("../parts/text.js").Piece[] | undefined} pieces */
const prose = (pieces) => pieces && markdown(pieces);

/** @param {any} shown the checkpoint has only what the summary does not say */
function overview({ session, summary, checkpoint }) {
  /** @param {string[]} [paths] */
  const fileList = (paths) => paths?.map((path) => el("div", "", fileLink(session.project, path)));
  return el(
    "div",
    "stack",
    card(
      "Summary",
      summary && el("a", { href: linkToMemory(summary.id) }, `Open #${summary.id}`),
      !summary
        ? el("p", "none", "There is none yet. It is written once something has been asked and answered.")
        : facts({
            Asked: prose(summary.request),
            Outcome: prose(summary.completed),
            Learned: prose(summary.learned),
            "Looked at": summary.investigated,
            Next: prose(summary.next_steps),
            Notes: prose(summary.notes),
            Changed: fileList(summary.files),
          }),
    ),
    checkpoint &&
      card(
        "Checkpoint",
        el("span", "quiet", dotted("What it adds to the summary", time(checkpoint.created_at))),
        facts({
          Task: prose(checkpoint.task),
          Progress: prose(checkpoint.progress),
          "Next steps": prose(checkpoint.next_steps),
          Questions: prose(checkpoint.open_questions),
          Files: fileList(checkpoint.files),
        }),
      ),
  );
}

/** @param {any} shown */
function reopening({ reopen_command: command, session }) {
  if (!command) return null;
  return el(
    "div",
    "reopen actions",
    el("code", "", command),
    button(
      "Copy",
      act(() => navigator.clipboard.writeText(command), "Copied."),
    ),
    el("small", "quiet", "Reopens it", session.root && ` when run in ${session.root}`),
  );
}

/** @type {Record<string, {label: string, draw: (shown: any) => import("../dom.js").Child}>} */
const TABS = {
  conversation: { label: "Conversation", draw: conversation },
  summary: { label: "Summary", draw: overview },
  injected: {
    label: "What it was told",
    draw: ({ injections, pauses }) =>
      injections.length || pauses.length
        ? [...pauses.map(pauseNote), ...injections.map(injection)]
        : notice("It was told nothing", "Nothing relevant was remembered yet, or the session was imported."),
  },
};

/** @param {string} tab */
const tabOf = (tab) => (Object.hasOwn(TABS, tab) ? tab : "conversation");

/** @type {import("./index.js").View} */
export const session = {
  title: "Session",
  load({ part, query: { tab, at, words } }) {
    return get(`/ui/sessions/${part}`, { tab: tabOf(tab), at: /^\d{1,15}$/.test(at) ? at : null, words });
  },
  arrive: showSought,
  render(shown, { query }) {
    const { session } = shown;
    const labels = Object.fromEntries(Object.entries(TABS).map(([name, { label }]) => [name, label]));
    return page(
      el(
        "div",
        "intro",
        el("a", { href: linkTo("sessions", { from: query.from, to: query.to }) }, "← Sessions"),
        el("h2", "", titleOf(session), " ", activeBadge(session)),
        el(
          "p",
          "quiet",
          dotted(projectLabel(session.project), session.branch, editorOf(session), when(session.started_at)),
        ),
        el(
          "p",
          "quiet",
          dotted(lengthOf(session), count(session.prompts, "prompt"), `${count(shown.files_changed, "file")} changed`),
        ),
        el("p", "", outsideLinks(shown.github)),
      ),
      reopening(shown),
      tabs("tab", labels, tabOf(query.tab), { at: null, words: null }),
      TABS[tabOf(query.tab)].draw(shown),
    );
  },
};
