/** Exactly what the next session will be told. */

import { el } from "../dom.js";
import { count, number, projectLabel } from "../format.js";
import { card, figures, list, notice, page, row } from "../parts/basics.js";
import { memoryLine, wrongButton } from "../parts/memories.js";
import { linkTo, linkToMemory } from "../route.js";
import { get } from "../worker.js";

/**
 * @param {string} text
 * @param {{id: number}[]} memories whose ids become links
 */
function verbatim(text, memories) {
  const ids = new Set(memories.map(({ id }) => `#${id}`));
  return el(
    "pre",
    "briefing",
    text.split(/(^## .*|#\d+)/m).map((part) => {
      if (ids.has(part)) return el("a", { href: linkToMemory(Number(part.slice(1))) }, part);
      return part.startsWith("## ") ? el("strong", "", part) : part;
    }),
  );
}

/** @param {any} briefing */
function cutsCard({ cuts, more_cuts: more, budget, most_tokens: most }) {
  const rows = cuts.map((/** @type {any} */ { memory, reason }) => row(memoryLine(memory), reason));
  if (more) rows.push(el("span", "quiet", `There is no room for ${count(more, "more entry", "more entries")}.`));
  const size =
    budget < most
      ? el("a", { href: linkTo("health") }, `Raise its size, up to ${number(most)} tokens`)
      : el("span", "quiet", "It is as large as editors accept");
  return cuts.length > 0 && card("Shortened or left out", size, list(rows));
}

/** @type {import("./index.js").View} */
export const briefing = {
  title: "Briefing",
  isPolled: true,
  load: ({ query }) => get("/ui/briefing", { project: query.project }),
  render(data) {
    const { project, text, bytes, tokens, budget, memories, cuts, more_cuts: more, is_on: isOn } = data;
    if (!isOn) {
      const settings = el("a", { class: "button", href: linkTo("health") }, "Settings");
      return page(notice("Briefings are turned off", "The next session will be told nothing at its start.", settings));
    }
    if (!text)
      return page(
        notice(
          "The next session will be told nothing",
          cuts.length ? "Nothing fits in its size." : "A briefing appears after a project's first session.",
        ),
        cutsCard(data),
      );
    return page(
      figures({
        Project: projectLabel(project),
        "Tokens, estimated": [number(tokens), el("span", "quiet", ` of ${number(budget)}`)],
        Bytes: number(bytes),
        Memories: number(memories.length),
        "Shortened or left out": number(cuts.length + more),
      }),
      card(
        "What the next session will be told",
        el("a", { href: linkTo("sessions", { project }) }, "Past sessions"),
        verbatim(text, memories),
      ),
      cutsCard(data),
      card(
        "Where it comes from",
        null,
        list(
          memories.map((/** @type {any} */ memory) => row(memoryLine(memory), null, wrongButton(memory))),
          "It holds only a warning.",
        ),
      ),
    );
  },
};
