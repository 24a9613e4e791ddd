/** How a memory reads in a list, and what the user can do to it. */

import { el } from "../dom.js";
import { KNOWLEDGE_TYPES, count, projectLabel, unmarked } from "../format.js";
import { linkToMemory } from "../route.js";
import { EditedMeanwhile, get, send } from "../worker.js";
import { badge, button, list, typeBadge } from "./basics.js";
import { act, ask, commaList } from "./dialogs.js";

/**
 * @typedef {object} Memory
 * @property {number} id
 * @property {string} kind
 * @property {string} type
 * @property {string} title
 * @property {string} content
 * @property {string} project
 * @property {string} created_at
 * @property {string} updated_at
 * @property {string | null} reworded_by
 * @property {string} state
 * @property {string} origin
 * @property {boolean} confirmed
 * @property {Record<string, string>} drift
 * @property {string[]} files_read
 * @property {string[]} files_modified
 * @property {Record<string, any>} details
 */

export const GLOBAL_PROJECT = "(global)";

/** @param {Memory} memory */
export function standing({ state, confirmed, drift, details, project, reworded_by: rewordedBy }) {
  return [
    details.pinned && badge("pinned", "accent"),
    rewordedBy === "assistant" && badge("reworded by the assistant"),
    details.severity === "hard" && badge("hard rule"),
    project === GLOBAL_PROJECT && badge("all projects"),
    state !== "current" && badge(state === "wrong" ? "marked wrong" : state, "bad"),
    !confirmed && badge("unconfirmed", "warn"),
    Object.keys(drift).length > 0 && badge("files changed", "warn"),
  ];
}

/** @param {{kind: string, title: string}} memory a reply's title is the start of its Markdown */
export const titleOf = ({ kind, title }) => (kind === "message" ? unmarked(title) : title);

/** @param {Memory} memory */
export function memoryLine(memory) {
  return el(
    "span",
    "memory-line",
    typeBadge(memory),
    el("a", { href: linkToMemory(memory.id) }, titleOf(memory)),
    standing(memory),
  );
}

/**
 * @param {string} label
 * @param {{id: number}} memory
 * @param {"confirm" | "wrong" | "restore" | "keep" | "keep-both"} verdict
 * @param {{project?: string, everywhere?: boolean, over?: number}} [reach] which conflict is settled, and where
 */
export function verdictButton(label, { id }, verdict, reach = {}) {
  const done = {
    confirm: `#${id} is confirmed.`,
    wrong: `#${id} is marked wrong, and will not be recalled. Knowledge, History can restore it.`,
    restore: `#${id} is current again.`,
    keep: `#${id} stands, and replaces the other.`,
    "keep-both": "Both stand.",
  };
  return button(
    label,
    act(() => send("POST", `/api/memories/${id}/review`, { verdict, ...reach }), done[verdict]),
  );
}

/** @param {Memory} memory */
export function writeDownButton({ id }) {
  return button(
    "Add to CLAUDE.md or AGENTS.md",
    act(() => send("POST", `/api/memories/${id}/write-down`, {}), "The repository's instructions now say it."),
  );
}

/** @param {Memory} memory */
export function wrongButton(memory) {
  return memory.state === "current"
    ? verdictButton("This is wrong", memory, "wrong")
    : verdictButton("Restore", memory, "restore");
}

/** @param {Memory} memory */
export function pinButton({ id, details, confirmed }) {
  const pinned = `${confirmed ? "Pinned" : "Pinned, and so confirmed"}. It comes first in every briefing.`;
  const done = details.pinned ? "Unpinned." : pinned;
  return button(
    details.pinned ? "Unpin" : "Pin",
    act(() => send("PATCH", `/api/memories/${id}`, { pinned: !details.pinned }), done),
  );
}

/**
 * @param {Memory} [memory]
 * @returns {import("./dialogs.js").Field[]}
 */
function knowledgeFields(memory) {
  return [
    {
      name: "type",
      label: "Type",
      value: memory?.type,
      choices: Object.fromEntries(KNOWLEDGE_TYPES.map((t) => [t, t])),
    },
    { name: "title", label: "Title", value: memory?.title, required: true },
    { name: "content", label: "What to remember", value: memory?.content, rows: 4, required: true },
    { name: "reason", label: "Why (optional)", value: memory?.details.reason },
    { name: "files", label: "Files it is about, with commas between (optional)", value: memory?.files_read.join(", ") },
  ];
}

/** @param {import("./dialogs.js").Field} field the old title and reason would be told inside the new entry */
function withoutOldWords(field) {
  if (field.name === "title") return { name: field.name, label: "Title (optional)" };
  return field.name === "reason" ? { ...field, value: "" } : field;
}

/**
 * @param {string} [project]
 * @param {Memory} [replaced]
 */
export async function addKnowledge(project, replaced) {
  /** @type {string[]} */
  const names = await get("/api/projects").catch(() => []);
  const choices = {
    ...Object.fromEntries(names.map((name) => [name, projectLabel(name)])),
    [GLOBAL_PROJECT]: "All projects",
  };
  const place = { name: "project", label: "Applies to", value: project, choices };
  const question = {
    title: replaced ? `Supersede #${replaced.id}` : "Add knowledge",
    text: replaced && "The old entry stays in history, and assistants are told only the new one.",
    fields: replaced ? knowledgeFields(replaced).map(withoutOldWords) : [place, ...knowledgeFields()],
  };
  ask(question, async ({ type, files, ...values }) => {
    values.title ||= values.content.slice(0, 300);
    const fields = { project, ...values, knowledge_type: type, files: commaList(files), supersedes: replaced?.id };
    const saved = await send("POST", "/api/knowledge", {
      ...fields,
      scope: fields.project === GLOBAL_PROJECT ? "global" : "project",
    });
    if (replaced) location.hash = linkToMemory(saved.id);
    const doubt = saved.conflicts.length ? " It seems to contradict another entry: see the inbox." : "";
    return `${saved.duplicate ? "Already saved" : "Saved"} as #${saved.id}.${aboutSecrets(saved)}${aboutLength(saved)}${doubt}`;
  });
}

/** @param {{secrets_removed: boolean}} saved */
export function aboutSecrets(saved) {
  return saved.secrets_removed ? " Part of it looked like a secret or was marked private, and was left out." : "";
}

/** @param {{cut_in_briefing: boolean}} saved */
function aboutLength(saved) {
  return saved.cut_in_briefing ? " A briefing cuts it after 320 characters, and its reason after 160." : "";
}

export const BACKUPS_FIELD = {
  name: "keep_backups",
  label: "Backups",
  choices: { false: "Rewrite them without it", true: "Leave them as they are" },
};

/**
 * @param {{id: number, updated_at: string}} memory as it was when its form opened
 * @returns {(changes: object) => Promise<any>} saves changes, but the first time not over someone else's
 */
export function patcher({ id, updated_at: updatedAt }) {
  /** @type {string | undefined} */
  let base = updatedAt;
  return (changes) =>
    send("PATCH", `/api/memories/${id}`, { ...changes, base_updated_at: base }).catch((error) => {
      if (!(error instanceof EditedMeanwhile)) throw error;
      base = undefined;
      const advice = "Your text is still here. Save again to replace theirs.";
      throw new Error(`Someone changed this entry while you edited it. ${advice}`, { cause: error });
    });
}

/** @param {Memory} memory */
export function edit(memory) {
  const patch = patcher(memory);
  const content = { name: "content", label: "Content", value: memory.content, rows: 10 };
  const titled = [{ name: "title", label: "Title", value: memory.title, required: true }, content];
  const fields =
    memory.kind === "knowledge" ? knowledgeFields(memory) : memory.kind === "observation" ? titled : [content];
  ask({ title: `Edit #${memory.id}`, fields }, async (values) => {
    const changed = fields.filter(({ name, value = "" }) => values[name] !== value);
    const changes = changed.map(({ name }) => [name, name === "files" ? commaList(values.files) : values[name]]);
    if (!changes.length) return "Nothing was changed.";
    const saved = await patch(Object.fromEntries(changes));
    return `${memory.confirmed ? "Saved" : "Saved, and so confirmed"}.${aboutSecrets(saved)}${aboutLength(saved)}`;
  });
}

/**
 * @typedef {object} Consequences what the user should know before forgetting a memory
 * @property {number} quotes how many messages or commands it came from
 * @property {{id: number, excerpt: string}[]} look_alikes others with the same text, which stay
 * @property {{id: number, excerpt: string} | null} reply the assistant's reply, if it is a prompt
 * @property {string[]} reach what forgetting does to other machines
 */

/**
 * @param {number} id
 * @param {Consequences} consequences
 */
export function forget(id, { quotes, look_alikes: lookAlikes, reply, reach }) {
  const others = lookAlikes.map(({ id, excerpt }) => [el("a", { href: linkToMemory(id) }, `#${id}`), ` ${excerpt}`]);
  const notes = [
    "It is erased for good, with everything that was made from it. This cannot be undone.",
    ...reach,
    ...(reply ? [`The reply to it was: “${reply.excerpt}”`] : []),
    ...(others.length ? ["The same text, or a name or number from it, stays in these:"] : []),
  ];
  const sources = { true: `Also forget the ${count(quotes, "message")} that it came from`, false: "Forget only this" };
  const replies = { false: "Keep the reply", true: "Also forget the reply" };
  const question = {
    title: `Forget #${id}?`,
    text: notes.join(" "),
    body: others.length > 0 && el("div", { class: "preview", tabindex: 0 }, list(others)),
    fields: [
      ...(quotes ? [{ name: "sources", label: "Where it came from", choices: sources }] : []),
      ...(reply ? [{ name: "reply", label: "The reply", choices: replies }] : []),
      BACKUPS_FIELD,
    ],
    verb: "Forget",
    isDangerous: true,
  };
  ask(question, async ({ sources: withSources = "false", reply: withReply, keep_backups: keep }) => {
    if (reply && withReply === "true") await send("DELETE", `/api/memories/${reply.id}?keep_backups=${keep}`);
    const path = `/api/memories/${id}?with_sources=${withSources}&keep_backups=${keep}`;
    const { ids, sources, backups, rewritten } = await send("DELETE", path);
    /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog.panel"))?.close();
    const said = [`Forgot ${count(ids.length, "memory", "memories")}.`];
    if (sources.length) said.push(`Some of its text still stands in ${count(sources.length, "other")}.`);
    if (rewritten.length) said.push(`Rewrote ${count(rewritten.length, "backup")} without it.`);
    if (backups.length) said.push(`These may still hold it: ${backups.join(", ")}`);
    return said.join(" ");
  });
}
