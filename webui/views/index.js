/** Every view, by its name in the address. */

import { notice, page } from "../parts/basics.js";
import { analytics } from "./analytics.js";
import { briefing } from "./briefing.js";
import { compare } from "./compare.js";
import { context, contexts } from "./contexts.js";
import { feed } from "./feed.js";
import { file } from "./file.js";
import { health } from "./health.js";
import { history } from "./history.js";
import { home } from "./home.js";
import { knowledge } from "./knowledge.js";
import { lessons } from "./lessons.js";
import { projects } from "./projects.js";
import { report } from "./report.js";
import { session } from "./session.js";
import { sessions } from "./sessions.js";
import { welcome } from "./welcome.js";

/** @typedef {import("../route.js").Route} Route */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {(route: Route) => Promise<any>} load called again after every change in the store
 * @property {(data: any, route: Route, signal: AbortSignal) => Node} render called when `load` gives something new
 * @property {(main: HTMLElement) => void} [arrive] called once it is first drawn, unless the user has come back to it
 * @property {boolean} [isPolled] it also shows what the live feed does not announce
 * @property {boolean} [isStill] it is too costly to load again at every change
 */

const IN_MENU = {
  home,
  lessons,
  feed,
  sessions,
  knowledge,
  briefing,
  contexts,
  analytics,
  report,
  history,
  compare,
  projects,
  health,
};
const VIEWS = new Map(Object.entries({ ...IN_MENU, welcome, file, "sessions/": session, "contexts/": context }));

/** @type {View} */
const missing = {
  title: "Not found",
  load: async () => null,
  render: () => page(notice("There is no such page", "Choose a view from the menu.")),
};

export const MENU = Object.entries(IN_MENU).map(([name, { title }]) => ({
  name: /** @type {keyof typeof IN_MENU} */ (name),
  title,
}));

/** @param {Route} route */
export const viewAt = ({ view, part }) =>
  (view !== "sessions" || /^\d*$/.test(part) ? VIEWS.get(part ? `${view}/` : view) : null) ?? missing;
