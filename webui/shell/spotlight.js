/** Search, in a dialog that works by keyboard alone. */

import { el, fill } from "../dom.js";
import { ago, projectLabel } from "../format.js";
import { badge, dotted, messageOf, typeBadge } from "../parts/basics.js";
import { openDialog } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { bodyOf, markdownLine } from "../parts/text.js";
import { kept } from "../place.js";
import { currentRoute, linkHere, linkTo, linkToMemory, linkToStep } from "../route.js";
import { send } from "../worker.js";

const TYPING_MS = 120;
const HINT = "Search by keyword and by meaning: a decision, an error, a file.";

/** @type {{dialog: HTMLDialogElement, closing: AbortController} | undefined} */
let open;

/**
 * @param {any} hit
 * @param {() => void} click
 */
function option(hit, click) {
  // The whole result is one link, so those in its text are drawn as words.
  const markdown = hit.passage.markdown?.map((/** @type {object} */ piece) => ({ ...piece, href: undefined }));
  const speaker = hit.speaker === "user" ? "you" : hit.speaker !== hit.type && hit.speaker;
  return el(
    "div",
    { role: "option", id: `hit-${hit.id}`, click },
    el(
      "div",
      "hit-head",
      typeBadge(hit),
      el("span", "clipped", markdownLine(hit.title)),
      badge(hit.source, hit.source === "hybrid" ? "accent" : ""),
    ),
    el("div", "passage", bodyOf({ ...hit.passage, markdown })),
    el("small", "quiet", dotted(speaker, projectLabel(hit.project), ago(hit.created_at), `#${hit.id}`)),
    hit.labels.map((/** @type {string} */ label) => badge(label, "warn")),
    hit.reversed_by && badge(`later reversed by #${hit.reversed_by}`),
  );
}

/**
 * What was said or done opens in its conversation, and what was saved opens by itself.
 * @param {any} hit
 * @param {string} words
 */
function linkToHit({ id, kind, session_id: session, source }, words) {
  if (!session || source === "id" || ["knowledge", "context"].includes(kind)) return linkToMemory(id);
  return kind === "summary" ? linkTo(`sessions/${session}`, { tab: "summary" }) : linkToStep(session, id, words);
}

/** @param {string | null} search kept in the address, so that Back and a reload find it again */
function note(search) {
  history.replaceState(history.state, "", linkHere({ memory: currentRoute().query.memory, search }));
}

/** @param {string | undefined} search as the address has it */
export function showSearch(search) {
  open?.closing.abort();
  open?.dialog.close();
  open = undefined;
  if (search) openSpotlight(search);
}

export function openSpotlight(earlier = "") {
  if (open?.dialog.open) return;
  const { project } = currentRoute().query;
  const input = el("input", {
    role: "combobox",
    "aria-label": "Search memories",
    "aria-controls": "hits",
    "aria-expanded": "false",
    placeholder: `Search ${projectLabel(project ?? "every project")}`,
    autocomplete: "off",
    maxlength: 1000,
    value: earlier,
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
  open?.closing.abort();
  const closing = new AbortController();
  open = { dialog, closing };
  dialog.addEventListener("close", () => note(null), { signal: closing.signal });
  let chosen = 0;
  let typing = 0;
  let answered = "";

  /** @param {number} place */
  function choose(place) {
    const options = [...results.children];
    chosen = (place + options.length) % options.length || 0;
    options.forEach((node, at) => node.setAttribute("aria-selected", String(at === chosen)));
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function search(first = 0) {
    if (!dialog.open) return;
    const query = input.value;
    note(query);
    let said = query.trim() ? "Nothing matches. Try other words." : HINT;
    /** @type {any[]} */
    const hits = !query.trim()
      ? []
      : await send("POST", "/ui/search", { query, project }).catch((error) => {
          said = messageOf(error);
          return [];
        });
    if (query !== input.value) return; // a later search is under way
    answered = query;
    fill(
      results,
      hits.map((hit, place) =>
        option(hit, () => {
          kept().hit = place;
          location.hash = linkToHit(hit, query);
        }),
      ),
    );
    fill(status, !hits.length && said);
    results.hidden = !hits.length;
    input.ariaExpanded = String(hits.length > 0);
    // A long passage is cut off, so it begins near its first match.
    for (const passage of results.querySelectorAll(".passage")) {
      const { offsetTop = 0 } = passage.querySelector("mark") ?? {};
      if (offsetTop > passage.clientHeight / 2) passage.scrollTop = offsetTop - 2;
    }
    choose(first);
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
    if (answered !== input.value) await search(); // Enter came before the results of what was typed
    if (answered !== input.value) return;
    /** @type {HTMLElement | undefined} */ (results.children[chosen])?.click();
  });
  if (!earlier) return;
  input.select();
  search(kept().hit);
}
