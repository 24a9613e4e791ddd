/** File names, which lead to their page. */

import { el } from "../dom.js";
import { linkTo } from "../route.js";
import { GLOBAL_PROJECT } from "./memories.js";

/**
 * @param {string} project
 * @param {string} path from the project's root
 */
export function fileLink(project, path, label = path) {
  const name = el("code", "", label);
  // Knowledge can be tied to a folder, or belong to no project.
  if (path.endsWith("/") || project === GLOBAL_PROJECT) return name;
  return el("a", { class: "file-link", href: linkTo("file", { project, path }), title: path }, name);
}

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
