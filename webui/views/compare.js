/** The difference between two memories. */

import { el } from "../dom.js";
import { projectLabel, when } from "../format.js";
import { card, dotted, list, page, row } from "../parts/basics.js";
import { memoryLine } from "../parts/memories.js";
import { diff } from "../parts/text.js";
import { linkHere } from "../route.js";
import { get } from "../worker.js";

/** @typedef {import("../parts/memories.js").Memory} Memory */

/** @param {Memory} memory */
const placeOf = (memory) => dotted(projectLabel(memory.project), when(memory.created_at), `#${memory.id}`);

/**
 * @param {string} heading
 * @param {"old" | "new"} name
 * @param {any} shown
 */
function side(heading, name, shown) {
  const memory = shown[name];
  if (memory)
    return card(
      heading,
      el("a", { href: linkHere({ [name]: null }) }, "Change"),
      list([row(memoryLine(memory), placeOf(memory))]),
    );
  const input = el("input", {
    type: "number",
    min: 1,
    required: true,
    placeholder: "Id",
    "aria-label": `${heading}: a memory's id`,
  });
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    location.hash = linkHere({ [name]: input.value });
  }
  return card(
    heading,
    null,
    el("form", { class: "actions inset", submit }, input, el("button", "button", "Use this id")),
    shown.missing.includes(name) && el("p", { class: "none problem", role: "alert" }, "No memory has that id."),
  );
}

/** @param {any} shown */
function difference({ old, new: changed, diff: lines, edits, folded }) {
  if (folded) return card(`Both were folded into #${old.id}, which holds`, null, diff(folded));
  const swap = el("a", { href: linkHere({ old: changed.id, new: old.id }) }, "Swap");
  if (!edits) return card("Difference", swap, diff(lines));
  const remark = lines ? "Both left the same text." : "They changed different lines, so each is shown by itself.";
  return [
    el(
      "div",
      "two",
      card(`What #${old.id} changed`, null, diff(edits[0])),
      card(`What #${changed.id} changed`, null, diff(edits[1])),
    ),
    card("Difference in what they left", swap, lines?.length ? diff(lines) : el("p", "none", remark)),
  ];
}

/** @type {import("./index.js").View} */
export const compare = {
  title: "Compare",
  load: ({ query }) => get("/ui/compare", { project: query.project, old: query.old, new: query.new }),
  render(shown) {
    const { old, new: changed, candidates = [] } = shown;
    const rows = candidates.map((/** @type {Memory} */ memory) =>
      row(
        memoryLine(memory),
        placeOf(memory),
        el("a", { class: "button", href: linkHere({ [old ? "new" : "old"]: memory.id }) }, "Choose"),
      ),
    );
    return page(
      el("div", "two", side("Before", "old", shown), side("After", "new", shown)),
      old && changed
        ? difference(shown)
        : card(
            old || changed ? "Others of its type" : "Latest summaries",
            el("span", "quiet", "Any memory's panel has Compare"),
            list(rows, "There is nothing to offer yet. Give an id above."),
          ),
    );
  },
};
