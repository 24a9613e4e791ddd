/** What happened, day by day, beside what needs the user. */

import { el } from "../dom.js";
import { count, daysAgo, isoDay, longDay, projectLabel, shortDay, time } from "../format.js";
import { badge, card, dotted, foldedList, list, notice } from "../parts/basics.js";
import { baseName, fileLink } from "../parts/files.js";
import { taskRow } from "../parts/tasks.js";
import { linkHere, linkTo } from "../route.js";
import { get } from "../worker.js";
import { learnedCard, standupCard, workingCard, workstreamsCard } from "./home-now.js";
import { decisionsCard, openWorkCard, rulesCard } from "./home-needs.js";

const FILES_SHOWN = 2;

/**
 * @typedef {import("../parts/tasks.js").Task &
 *   {project: string, files: string[], is_minor: boolean, is_scripted: boolean}} Task
 */

/**
 * @param {Task} task
 * @param {string | undefined} chosen the project that the page is about
 */
function entry(task, chosen) {
  const unshown = task.files.length - FILES_SHOWN;
  return taskRow(
    task,
    time(task.ended_at),
    task.files.slice(0, FILES_SHOWN).map((path) => fileLink(task.project, path, baseName(path))),
    unshown > 0 && el("span", "", `and ${count(unshown, "more file")}`),
    isoDay(task.started_at) !== isoDay(task.ended_at) && el("span", "", `begun ${shortDay(task.started_at)}`),
    task.is_scripted && badge("scripted"),
    !chosen && el("span", "task-project", projectLabel(task.project)),
  );
}

/**
 * @param {Task[]} tasks of one day
 * @param {string | undefined} project
 * @param {boolean} isWhole whether these are all of the day's
 */
function dayCard(tasks, project, isWhole) {
  const at = tasks[0].ended_at;
  const near = { [daysAgo(0)]: "Today", [daysAgo(1)]: "Yesterday" }[isoDay(at)];
  const commits = tasks.flatMap((task) => task.commits).length;
  const requests = new Set(tasks.flatMap((task) => task.pull_requests.map(({ name }) => `${task.project} ${name}`)));
  const totals = dotted(
    count(tasks.length, "task"),
    commits > 0 && count(commits, "commit"),
    requests.size > 0 && count(requests.size, "pull request"),
  );
  const minor = tasks.some((task) => !task.is_minor) ? tasks.filter((task) => task.is_minor) : [];
  const rows = (/** @type {Task[]} */ some) => some.map((task) => entry(task, project));
  return card(
    near ? [near, el("span", "quiet", ` · ${longDay(at)}`)] : longDay(at),
    el("span", "quiet", isWhole ? totals : "Part of the day"),
    list(rows(tasks.filter((task) => !minor.includes(task)))),
    foldedList(rows(minor), `${minor.length} more with no file changed`),
  );
}

/**
 * A page ends with a day, unless that day alone overflows it.
 * @param {{tasks: Task[], next_ended_at: number | null}} shown
 * @param {Record<string, string>} query
 */
function days({ tasks, next_ended_at: next }, { project, before, rest_of: restOf }) {
  const byDay = Map.groupBy(tasks, (task) => isoDay(task.ended_at));
  const following = next === null ? "" : isoDay(next);
  if (byDay.size > 1) byDay.delete(following);
  const last = [...byDay.values()].at(-1)?.at(-1);
  const earlier = linkHere({ before: last?.id, rest_of: byDay.has(following) ? following : null });
  return [
    [...byDay].map(([day, some]) => dayCard(some, project, day !== following && day !== restOf)),
    el(
      "div",
      "actions",
      before && el("a", { class: "button", href: linkHere({ before: null, rest_of: null }) }, "Latest"),
      following && el("a", { class: "button", href: earlier }, "Earlier"),
    ),
  ];
}

/** @param {Record<string, string>} query */
function nothingHappened({ from, to, before }) {
  if (from || to || before) {
    return notice("No tasks in these days", "", el("a", { class: "button", href: linkTo("home") }, "Show the latest"));
  }
  return notice(
    "No tasks yet",
    "Each thing that you ask of your assistant appears here, with how it came out. To start from past sessions, run:",
    el("pre", "", "totalrecall import-history"),
    el("a", { href: linkTo("feed") }, "Everything that is stored is in the feed"),
  );
}

/**
 * @param {any} shown
 * @param {string | undefined} project
 */
const lead = (shown, project) => [workingCard(shown, project), workstreamsCard(shown, project), learnedCard(shown)];

/** @type {import("./index.js").View} */
export const home = {
  title: "Home",
  isPolled: true,
  load: async ({ query: { project, from, to, before } }) => ({
    ...(await get("/ui/home", { project, from, to, before })),
    today: daysAgo(0), // so that a page that was left open overnight is drawn again
  }),
  render: (shown, { query }) =>
    el(
      "div",
      "page home",
      el(
        "div",
        "stack",
        el("div", "stack now", ...(query.before || query.from || query.to ? [] : lead(shown, query.project))),
        el("div", "stack happened", ...(shown.tasks.length ? days(shown, query) : [nothingHappened(query)])),
      ),
      el(
        "div",
        "stack",
        el(
          "div",
          "stack needs",
          openWorkCard(shown, query.project),
          rulesCard(shown, query.project),
          standupCard(shown),
        ),
        el("div", "stack decided", decisionsCard(shown, query.project)),
      ),
    ),
};
