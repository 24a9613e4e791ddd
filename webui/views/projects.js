/** Linking projects, and forgetting in bulk. */

import { el } from "../dom.js";
import { projectLabel } from "../format.js";
import { button, card, list, page, row } from "../parts/basics.js";
import { act, ask } from "../parts/dialogs.js";
import { BACKUPS_FIELD } from "../parts/memories.js";
import { get, send } from "../worker.js";

/** @param {string[]} names */
const labelled = (names) => Object.fromEntries(names.map((name) => [name, projectLabel(name)]));

/**
 * @param {string} project
 * @param {string[]} others that it is not linked with
 */
function link(project, others) {
  const text = "Search, history and recall in each will reach the other.";
  const fields = [{ name: "other", label: "With", choices: labelled(others) }];
  ask({ title: `Link ${projectLabel(project)}`, text, fields, verb: "Link" }, async ({ other }) => {
    await send("PUT", "/api/project-links", { project, other });
    return "Linked.";
  });
}

/**
 * @param {string} project
 * @param {Record<string, string[]>} links
 */
function projectRow(project, links) {
  const linked = links[project];
  const others = Object.keys(links).filter((name) => name !== project && !linked.includes(name));
  /** @param {string} other */
  const unlink = (other) =>
    act(() => send("PUT", "/api/project-links", { project, other, linked: false }), "Unlinked.");
  return row(
    projectLabel(project),
    linked.length > 0 && `Linked with ${linked.map(projectLabel).join(", ")}`,
    linked.map((other) => button(`Unlink ${projectLabel(other)}`, unlink(other))),
    others.length > 0 && button("Link", () => link(project, others)),
  );
}

/**
 * Asks what to forget, and then shows it. The token makes sure that only what was shown is erased.
 * @param {string[]} names
 * @param {string | undefined} chosen
 */
function forgetMany(names, chosen) {
  const fields = [
    { name: "matching", label: "Only what holds these whole words (optional)" },
    { name: "project", label: "In", value: chosen, choices: { "": "Every project", ...labelled(names) } },
    { name: "before", label: "Only what is older than this day, as 2026-03-14 (optional)" },
    BACKUPS_FIELD,
  ];
  ask({ title: "Forget in bulk", fields, verb: "Preview" }, async ({ keep_backups: keep, ...filters }) => {
    const given = Object.entries(filters).filter(([, value]) => value.trim());
    const selection = { ...Object.fromEntries(given), keep_backups: keep === "true" };
    const { text, token, is_empty: isEmpty } = await send("POST", "/ui/forget", selection);
    if (isEmpty) throw new Error(text);
    const body = el("pre", { class: "preview", tabindex: 0 }, text);
    const question = { title: "Forget this for good?", body, verb: "Forget", isDangerous: true };
    ask(question, async () => (await send("POST", "/ui/forget", { ...selection, token, confirm: true })).text);
    return "";
  });
}

/** @type {import("./index.js").View} */
export const projects = {
  title: "Link and forget",
  load: () => get("/api/project-links"),
  render(links, { query }) {
    const names = Object.keys(links);
    const rows = names.map((name) => projectRow(name, links));
    return page(
      card("Linked projects", el("span", "quiet", "Others stay walled off"), list(rows, "There are no projects yet.")),
      card(
        "Forgetting",
        button("Forget in bulk", () => forgetMany(names, query.project), "danger"),
        el("p", "none", "By words, by project or by age. You see what would go before anything does."),
      ),
    );
  },
};
