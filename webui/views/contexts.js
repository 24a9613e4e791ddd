/** Named contexts: the library, and one context with its versions. */

import { el } from "../dom.js";
import { ago, count, number, projectLabel, when } from "../format.js";
import { badge, button, card, dotted, facts, figures, list, page, row } from "../parts/basics.js";
import { Detour, act, ask, commaList } from "../parts/dialogs.js";
import { diff, markdown } from "../parts/text.js";
import { linkHere, linkTo } from "../route.js";
import { EditedMeanwhile, NameTaken, get, send } from "../worker.js";

const ROUTE = "/api/reccall/contexts";
/** @type {Record<string, "good" | "warn" | "bad">} */
const SYNC_TONES = { synced: "good", pending: "warn", conflict: "bad" };

/** @param {any} context */
function badges({ pinned, type, source, syncStatus }) {
  return [
    pinned && badge("pinned", "accent"),
    badge(type),
    badge(source),
    syncStatus !== "local" && badge(syncStatus, SYNC_TONES[syncStatus]),
  ];
}

/**
 * @param {any} [context]
 * @returns {import("../parts/dialogs.js").Field[]}
 */
function fieldsOf(context) {
  return [
    { name: "name", label: "Name", value: context?.name, required: true },
    { name: "description", label: "Description (optional)", value: context?.description ?? "" },
    { name: "tags", label: "Tags, with commas between (optional)", value: context?.tags.join(", ") },
    { name: "content", label: "Content, in Markdown", value: context?.content, rows: 12, required: true },
  ];
}

/** @param {any} context */
const saved = ({ version, secretsRemoved }) =>
  `Saved as version ${version}.${secretsRemoved ? " A secret was removed from it." : ""}`;

/**
 * @param {string} method
 * @param {string} path
 * @param {object} fields
 */
async function write(method, path, fields) {
  try {
    return (await send(method, path, { ...fields, unique: true })).context;
  } catch (error) {
    if (!(error instanceof NameTaken)) throw error;
    throw new Detour(error.message, "Open it", linkTo(`contexts/${error.cause}`));
  }
}

/** @param {{project: string | null}} context */
const placeOf = ({ project }) => (project ? projectLabel(project) : "All projects");

/** @param {string | undefined} project */
function create(project) {
  const text = project
    ? `It belongs to ${projectLabel(project)}.`
    : "It is global. For a local one, choose a project first.";
  ask({ title: "New context", text, fields: fieldsOf() }, async ({ tags, ...values }) => {
    const context = await write("POST", ROUTE, {
      ...values,
      tags: commaList(tags),
      project,
      source: project ? "local" : "global",
    });
    location.hash = linkTo(`contexts/${context.id}`);
    return saved(context);
  });
}

/** @param {any} context */
function edit(context) {
  const fields = [...fieldsOf(context), { name: "changes", label: "What changed (optional)" }];
  let baseVersion = context.version;
  ask({ title: `Edit ${context.name}`, fields }, async (values) => {
    const changed = fields.filter(({ name, value = "" }) => values[name] !== value);
    const changes = changed.map(({ name }) => [name, name === "tags" ? commaList(values.tags) : values[name]]);
    try {
      const body = { ...Object.fromEntries(changes), baseVersion };
      return saved(await write("PUT", `${ROUTE}/${context.id}`, body));
    } catch (error) {
      if (!(error instanceof EditedMeanwhile)) throw error;
      baseVersion = undefined;
      const advice = "Your text is still here. Save again to replace theirs, which stays in the history.";
      throw new Error(`Someone changed this context while you edited it. ${advice}`, { cause: error });
    }
  });
}

/** @param {any} context */
function remove({ id, name }) {
  const text = "It is erased for good, with all of its versions.";
  ask({ title: `Delete ${name}?`, text, verb: "Delete", isDangerous: true }, async () => {
    const { message } = await send("DELETE", `${ROUTE}/${id}`);
    history.replaceState(null, "", linkTo("contexts"));
    dispatchEvent(new HashChangeEvent("hashchange")); // at once, before this view asks for what is gone
    return message;
  });
}

/** @param {Record<string, string>} [shown] a version, or two to compare */
const linkToVersions = (shown) => linkHere({ version: null, old: null, new: null, ...shown });

/**
 * @param {string} id
 * @param {string} version
 */
function backButton(id, version) {
  async function rollBack() {
    await send("POST", `${ROUTE}/${id}/rollback`, { version });
    location.hash = linkToVersions();
  }
  return button(`Back to ${version}`, act(rollBack, `The content of ${version} is back.`));
}

/** @param {any} context */
function versionRows({ id, version: current, versionHistory }) {
  return versionHistory
    .map((/** @type {any} */ { version, changes, author, createdAt }, /** @type {number} */ place) => {
      const next = versionHistory[place + 1]?.version ?? current;
      return row(
        `${version} → ${next}: ${changes}`,
        dotted(author, when(createdAt)),
        el("a", { class: "button", href: linkToVersions({ version }) }, `Read ${version}`),
        el("a", { class: "button", href: linkToVersions({ old: version, new: next }) }, "Diff"),
        backButton(id, version),
      );
    })
    .reverse();
}

/**
 * @param {any} data
 * @param {Record<string, string>} query
 */
function contentCard({ context, markdown: pieces, diff: lines }, query) {
  const { version = context.version } = query;
  const latest = el("a", { class: "button", href: linkToVersions() }, "Show the latest");
  if (lines) return card(`From ${query.old} to ${query.new ?? context.version}`, latest, diff(lines));
  if (version === context.version) return card(`Version ${version}`, null, markdown(pieces));
  const actions = el("div", "actions", latest, backButton(context.id, version));
  return card([`Version ${version} `, badge("earlier", "warn")], actions, markdown(pieces));
}

/** @type {import("./index.js").View} */
export const contexts = {
  title: "Contexts",
  load: ({ query: { project } }) => Promise.all([get(ROUTE, { project }), get(`${ROUTE}/stats`, { project })]),
  render: ([{ contexts }, { stats }], { query }) =>
    page(
      figures({
        Contexts: number(stats.totalContexts),
        Uses: number(stats.totalUses),
        Synced: number(stats.bySyncStatus.synced ?? 0),
        "Pending or in conflict": number((stats.bySyncStatus.pending ?? 0) + (stats.bySyncStatus.conflict ?? 0)),
      }),
      card(
        "Library",
        button("New context", () => create(query.project), "primary"),
        list(
          contexts.map((/** @type {any} */ context) =>
            row(
              el(
                "span",
                "memory-line",
                el("a", { href: linkTo(`contexts/${context.id}`) }, context.name),
                badges(context),
              ),
              [
                el("div", "clipped", context.description),
                el("small", "", dotted(placeOf(context), `version ${context.version}`, context.tags.join(", "))),
              ],
              el("span", "quiet", count(context.usageCount, "use")),
            ),
          ),
          "A context is a named page of Markdown, such as a checklist, that assistants can call up.",
        ),
      ),
    ),
};

/** @type {import("./index.js").View} */
export const context = {
  title: "Context",
  load: ({ part, query }) => get(`/ui/contexts/${part}`, { old: query.old, new: query.new, version: query.version }),
  render(data, { query }) {
    const { context } = data;
    const pin = () => send("PUT", `${ROUTE}/${context.id}`, { pinned: !context.pinned });
    return page(
      el(
        "div",
        "toolbar",
        el(
          "div",
          "intro",
          el("a", { href: linkTo("contexts") }, "← Contexts"),
          el("h2", "memory-line", context.name, badges(context)),
          el("p", "quiet", context.description),
        ),
        el(
          "div",
          "actions",
          button("Edit", () => edit(context), "primary"),
          button(
            context.pinned ? "Unpin" : "Pin",
            act(pin, context.pinned ? "Unpinned." : "Pinned. Briefing shows how much of it a session is told."),
          ),
          button("Delete", () => remove(context), "danger"),
        ),
      ),
      contentCard(data, query),
      el(
        "div",
        "two",
        card("Versions", null, list(versionRows(context), "It has not been changed yet.")),
        card(
          "Usage and sync",
          null,
          facts({
            Uses: number(context.usageCount),
            "Last used": ago(context.lastUsedAt),
            Platforms: context.platforms.join(", "),
            Project: placeOf(context),
            Tags: context.tags.join(", "),
            Category: context.category,
            Topics: context.ml?.topics.join(", "),
            Sync: context.syncStatus === "local" ? "Not shared" : context.syncStatus,
            Repository: context.repository,
            Id: el("code", "", context.id),
          }),
        ),
      ),
    );
  },
};
