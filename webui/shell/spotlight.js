/** Search, in a dialog that works by keyboard alone. */

import { el, fill } from "../dom.js";
import { ago, projectLabel } from "../format.js";
import { badge, dotted, messageOf, typeBadge } from "../parts/basics.js";
import { openDialog } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { marked } from "../parts/text.js";
import { currentRoute, linkToMemory } from "../route.js";
import { send } from "../worker.js";

const TYPING_MS = 120;
const HINT = "Search by keyword and by meaning: a decision, an error, a file.";

/**
 * @param {any} hit
 * @param {() => void} click
 */
function option(hit, click) {
  return el(
    "div",
    { role: "option", id: `hit-${hit.id}`, click },
    el(
      "div",
      "hit-head",
      typeBadge(hit),
      el("span", "", marked(hit.title)),
      badge(hit.source, hit.source === "hybrid" ? "accent" : ""),
    ),
    hit.snippet.join("") && el("div", "quiet snippet", marked(hit.snippet)),
    el("small", "quiet", dotted(hit.speaker, projectLabel(hit.project), ago(hit.created_at), `#${hit.id}`)),
    hit.reversed_by && badge(`later reversed by #${hit.reversed_by}`),
  );
}

export function openSpotlight() {
  if (document.querySelector("dialog.spotlight")) return;
  const { project } = currentRoute().query;
  const input = el("input", {
    role: "combobox",
    "aria-label": "Search memories",
    "aria-controls": "hits",
    "aria-expanded": "false",
    placeholder: `Search ${projectLabel(project ?? "every project")}`,
    autocomplete: "off",
    maxlength: 10_000,
  });
  const results = el("div", { id: "hits", role: "listbox", "aria-label": "Results", hidden: true });
  const status = el("p", { class: "none", role: "status" }, HINT);
  const keys = el(
    "p",
    "keys quiet",
    el("kbd", "", "↑ ↓"),
    "move",
    el("kbd", "", "Enter"),
    "open",
    el("kbd", "", "Esc"),
    "close",
  );
  const dialog = openDialog("spotlight", "Search", el("div", "query", icon("search"), input), results, status, keys);
  let chosen = 0;
  let typing = 0;

  /** @param {number} place */
  function choose(place) {
    const options = [...results.children];
    chosen = (place + options.length) % options.length || 0;
    options.forEach((node, at) => node.setAttribute("aria-selected", String(at === chosen)));
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function search() {
    typing = 0;
    const query = input.value;
    let said = query.trim() ? "Nothing matches. Try other words." : HINT;
    /** @type {any[]} */
    const hits = !query.trim()
      ? []
      : await send("POST", "/ui/search", { query, project }).catch((error) => {
          said = messageOf(error);
          return [];
        });
    if (query !== input.value) return; // a later search is under way
    fill(
      results,
      hits.map((hit) =>
        option(hit, () => {
          dialog.close();
          location.hash = linkToMemory(hit.id);
        }),
      ),
    );
    fill(status, !hits.length && said);
    results.hidden = !hits.length;
    input.ariaExpanded = String(hits.length > 0);
    choose(0);
  }

  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MS);
  });
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key !== "Enter") return choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    clearTimeout(typing);
    if (typing) await search(); // Enter came before the results of what was typed
    /** @type {HTMLElement | undefined} */ (results.children[chosen])?.click();
  });
}
