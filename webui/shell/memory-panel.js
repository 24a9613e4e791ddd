/** One memory, whole, beside whichever view is open. */

import { el, fill, redraw, released } from "../dom.js";
import { count, projectLabel, when } from "../format.js";
import { listen } from "../live.js";
import { button, facts, failure, iconButton, loading, typeBadge } from "../parts/basics.js";
import { openDialog } from "../parts/dialogs.js";
import { fileLink } from "../parts/files.js";
import {
  addKnowledge,
  edit,
  forget,
  pinButton,
  standing,
  verdictButton,
  writeDownButton,
  wrongButton,
} from "../parts/memories.js";
import { bodyOf, outsideLinks } from "../parts/text.js";
import { hasPanels, leavePanels } from "../place.js";
import { currentRoute, linkHere, linkTo, linkToMemory, linkToStep } from "../route.js";
import { get } from "../worker.js";

/** @type {Record<string, string>} */
const ORIGINS = { user: "You", assistant: "The assistant", tool: "A tool", import: "An import" };

/** @type {{dialog: HTMLDialogElement, closing: AbortController} | undefined} */
let open;

/** @param {number[]} ids */
const links = (ids) => ids.map((id) => [el("a", { href: linkToMemory(id) }, `#${id}`), " "]);

/** @param {{memory: import("../parts/memories.js").Memory, context: string | null} & import("../parts/memories.js").Consequences} shown */
function actions({ memory, context, ...consequences }) {
  const isCurrentKnowledge = memory.kind === "knowledge" && memory.state === "current";
  return el(
    "div",
    "actions",
    context
      ? el("a", { class: "button", href: linkTo(`contexts/${context}`) }, "Open context")
      : button("Edit", () => edit(memory)),
    isCurrentKnowledge && [
      memory.confirmed ? writeDownButton(memory) : verdictButton("Confirm", memory, "confirm"),
      pinButton(memory),
      button("Supersede", () => addKnowledge(memory.project, memory)),
    ],
    el("a", { class: "button", href: linkTo("compare", { old: memory.id }) }, "Compare"),
    wrongButton(memory),
    button("Forget", () => forget(memory.id, consequences), "danger"),
  );
}

/** @param {any} shown */
function content(shown) {
  const { memory, body } = shown;
  /** @type {string[]} */
  const files = [...new Set([...memory.files_modified, ...memory.files_read])];
  const isSaid = ["prompt", "message"].includes(memory.kind);
  return [
    el("div", "memory-line", typeBadge(memory), el("span", "quiet", `#${memory.id}`), standing(memory)),
    !isSaid && el("h2", "", memory.title),
    bodyOf(body),
    facts({
      Hash: memory.details.hash,
      Commands: memory.details.commands?.join("; "),
      Errors: memory.details.errors?.join("; "),
      Topics: memory.details.topics?.join("; "),
      Why: memory.details.reason,
      Alternatives: memory.details.alternatives?.join("; "),
      Context: memory.details.context,
      Subtitle: memory.details.subtitle,
      Narrative: memory.details.narrative,
      Facts: memory.details.facts,
      Files: files.map((path) =>
        el("div", "", fileLink(memory.project, path), memory.drift[path] && ` (${memory.drift[path]} since)`),
      ),
      Concepts: memory.concepts.join(", "),
      GitHub: outsideLinks(shown.github),
      Project: projectLabel(memory.project),
      Branch: memory.branch,
      When: when(memory.created_at),
      From: ORIGINS[memory.origin],
      "Said in": links(shown.sources),
      Replaces: links(shown.predecessors),
      "Replaced by": links(memory.replaced_by ? [memory.replaced_by] : []),
      Session:
        shown.session_id && el("a", { href: linkToStep(shown.session_id, memory.id) }, `Session ${shown.session_id}`),
      Opened: memory.use_count > 0 && count(memory.use_count, "time"),
    }),
    actions(shown),
  ];
}

/** @param {string | undefined} id with none, the panel closes */
export function showMemory(id) {
  open?.closing.abort();
  open?.dialog.close();
  open = undefined;
  if (!id) return;

  const body = el("div", "panel-body", loading());
  const dialog = openDialog(
    "panel",
    `Memory ${id}`,
    iconButton("close", "Close", () => dialog.close()),
    body,
  );
  const closing = new AbortController();
  open = { dialog, closing };
  dialog.addEventListener("close", () => (hasPanels() ? leavePanels() : location.replace(linkHere({}))), {
    signal: closing.signal,
  });

  let latest = 0;
  async function draw() {
    if (currentRoute().query.memory !== id) return;
    const turn = ++latest;
    try {
      const shown = await get(`/ui/memories/${encodeURIComponent(String(id))}`);
      await released(body);
      if (turn === latest) redraw(body, ...content(shown));
    } catch (error) {
      fill(body, failure(error, draw));
    }
  }
  listen(({ event, data }) => {
    const isAboutThis = String(data?.id) === id && !event.startsWith("session-");
    if (isAboutThis && event.endsWith("-deleted")) dialog.close();
    else if (isAboutThis || event === "edited" || event === "connected") draw();
  }, closing.signal);
  draw();
}
