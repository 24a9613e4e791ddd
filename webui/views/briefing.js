/** Exactly what the next session will be told. */

import { el } from "../dom.js";
import { number, projectLabel } from "../format.js";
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

/** @type {import("./index.js").View} */
export const briefing = {
  title: "Briefing",
  isPolled: true,
  load: ({ query }) => get("/ui/briefing", { project: query.project }),
  render({ project, text, bytes, tokens, budget, memories, is_on: isOn }) {
    if (!isOn) {
      const settings = el("a", { class: "button", href: linkTo("health") }, "Settings");
      return page(notice("Briefings are turned off", "The next session will be told nothing at its start.", settings));
    }
    if (!text)
      return page(
        notice("The next session will be told nothing", "A briefing appears after a project's first session."),
      );
    return page(
      figures({
        Project: projectLabel(project),
        "Tokens, estimated": [number(tokens), el("span", "quiet", ` of ${number(budget)}`)],
        Bytes: number(bytes),
        Memories: number(memories.length),
      }),
      card(
        "What the next session will be told",
        el("a", { href: linkTo("sessions", { project }) }, "Past sessions"),
        verbatim(text, memories),
      ),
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
