/** The address: `#/view/part?filters`. All that the page shows follows from it. */

import { queryString } from "./worker.js";

/** @typedef {{view: string, part: string, query: Record<string, string>}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [path, query] = location.hash.slice(1).split("?");
  const [, view = "", part = ""] = path.split("/");
  const fields = Object.fromEntries(new URLSearchParams(query));
  if (fields.from && fields.to && fields.from > fields.to) [fields.from, fields.to] = [fields.to, fields.from];
  return { view, part: part.replace(/[^\w-]/g, ""), query: fields };
}

/**
 * A link to a view, in the same project.
 * @param {string} path
 * @param {Record<string, unknown>} [query]
 */
export function linkTo(path, query = {}) {
  return `#/${path}${queryString({ project: currentRoute().query.project, ...query })}`;
}

/**
 * A link to this view, with some of its query changed.
 * @param {Record<string, unknown>} changes
 */
export function linkHere(changes) {
  const { view, part, query } = currentRoute();
  return linkTo(part ? `${view}/${part}` : view, { ...query, memory: null, search: null, ...changes });
}

/** @param {number} id a link that opens a memory beside this view */
export const linkToMemory = (id) => linkHere({ memory: id });

/**
 * A link that opens a session's conversation at a memory.
 * @param {number} session
 * @param {number} at
 * @param {string} [words] to mark there
 */
export const linkToStep = (session, at, words) => linkTo(`sessions/${session}`, { at, words });
