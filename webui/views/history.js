/** When a name or a decision came, changed and went. */

import { el } from "../dom.js";
import { longDay, projectLabel } from "../format.js";
import { badge, card, dotted, list, notice, page, row } from "../parts/basics.js";
import { markdownLine } from "../parts/text.js";
import { linkHere, linkToMemory } from "../route.js";
import { get } from "../worker.js";

/** @type {Record<string, "good" | "bad" | "accent">} */
const TONES = { came: "good", went: "bad", decided: "accent" };

/** @param {string | undefined} term */
function termForm(term) {
  const label = "A name in the code, a file, or a few words";
  const input = el("input", { value: term, required: true, maxlength: 200, placeholder: label, "aria-label": label });
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    location.hash = linkHere({ term: input.value });
  }
  return el("form", { class: "actions term-form", submit }, input, el("button", "button primary", "Trace"));
}

/** @param {any} point */
function milestone({ at, what, text, why, commit, files, id, speaker, project }) {
  const source = commit ? `commit ${commit.slice(0, 7)}` : el("a", { href: linkToMemory(id) }, `#${id} ${speaker}`);
  return row(
    [badge(what, TONES[what]), " ", markdownLine(text)],
    [
      markdownLine(why),
      el("div", "", el("small", "", dotted(source, project && projectLabel(project), ...files.slice(0, 3)))),
    ],
    el("span", "quiet", longDay(at)),
  );
}

/** @type {import("./index.js").View} */
export const history = {
  title: "Trace a name",
  isStill: true,
  load: async ({ query: { project, term } }) =>
    project && term?.trim() ? get("/ui/history", { project, term }) : null,
  render(shown, { query: { project, term } }) {
    if (!project) return page(notice("Choose a project", "A history comes from one project's commits and sessions."));
    if (!shown)
      return page(termForm(term), notice("When and why did it change?", "Git and your sessions are both asked."));
    const rows = list(shown.milestones.map(milestone), "Neither commits nor sessions speak of it.");
    return page(termForm(term), card(`History of ${term}`, el("span", "quiet", shown.note), rows));
  },
};
