/** Views, projects, filters and the chosen project's figures. */

import { el, redraw, released, soon } from "../dom.js";
import { compact, daysAgo, number, projectLabel, projectLabels, typeName } from "../format.js";
import { announce, listen } from "../live.js";
import { badge, facts, iconButton } from "../parts/basics.js";
import { ask } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { currentRoute, linkHere, linkTo } from "../route.js";
import { MENU } from "../views/index.js";
import { get, send } from "../worker.js";

const LIVE_MS = 1500;
const POLL_MS = 15_000;
const DATED_VIEWS = ["home", "feed", "sessions", "analytics", "report"];

/** @typedef {{name: string, display_name: string | null, size: number}} Project */

/** @param {Record<string, unknown>} dates a link to this view if it goes by dates, and else to the feed */
function linkWithDates(dates) {
  const { view, part } = currentRoute();
  return DATED_VIEWS.includes(view) && !part ? linkHere({ ...dates, before: null }) : linkTo("feed", dates);
}

/** @param {Project} project */
function rename({ name, display_name: value }) {
  const fields = [{ name: "displayName", label: "Shown as", value: value ?? name, required: true }];
  ask(
    { title: `Rename ${name}`, text: "Only its label changes. Commands still know it by its name.", fields },
    async (body) => {
      await send("PUT", `/api/project-aliases/${encodeURIComponent(name)}`, body);
      return "Renamed.";
    },
  );
}

/** @param {Project[]} projects which may have been renamed, here or in another tab */
function followLabels(projects) {
  const renamed = projects.filter(({ name, display_name: label }) => (label ?? name) !== projectLabel(name));
  for (const { name, display_name: label } of renamed) projectLabels.set(name, label ?? name);
  if (renamed.length) announce({ event: "renamed" });
}

/** @param {any} data */
function viewLinks(data) {
  /** @type {Record<string, Node | false>} */
  const marks = {
    knowledge: data?.inbox > 0 && badge(data.inbox, "accent"),
    health: data?.paused ? badge("paused", "warn") : data?.problems > 0 && badge(data.problems, "bad"),
  };
  return MENU.map(({ name, title }) =>
    el(
      "a",
      { href: linkTo(name), "aria-current": name === currentRoute().view && "page" },
      icon(name),
      el("span", "clipped", title),
      marks[name],
    ),
  );
}

/** @param {{projects: Project[], everywhere: number}} data */
function projectLinks({ projects, everywhere }) {
  const { view, query } = currentRoute();
  const all = { name: "", display_name: "All projects", size: everywhere };
  return [all, ...projects].map((project) => {
    const isChosen = project.name === (query.project ?? "");
    const href = linkTo(view === "file" ? "home" : view, {
      project: project.name,
      from: query.from,
      to: query.to,
      type: view === "feed" ? query.type : null,
      tab: query.tab,
      term: query.term,
    });
    return el(
      "div",
      "project",
      el(
        "a",
        { href, "aria-current": isChosen && "true", title: project.name || null },
        el("span", "clipped", project.display_name ?? project.name),
        el("span", "quiet", compact(project.size)),
      ),
      isChosen && project.name && iconButton("edit", "Rename the project", () => rename(project)),
    );
  });
}

/** @param {{type: string, count: number}[]} types */
function typeLinks(types) {
  const { type: chosen, from, to } = currentRoute().query;
  const empty = chosen && !types.some(({ type }) => type === chosen) ? [{ type: chosen, count: 0 }] : [];
  if (!types.length && !chosen) return el("p", "quiet", "None");
  return [...types, ...empty].map(({ type, count }) =>
    el(
      "a",
      {
        href: linkTo("feed", { from, to, type: type === chosen ? null : type }),
        "aria-current": type === chosen && "true",
      },
      el("span", "clipped", typeName(type)),
      el("span", "quiet", compact(count)),
    ),
  );
}

/** The first day of a view that always shows a period, until dates are chosen. */
function usualStart() {
  const { view, query } = currentRoute();
  return { analytics: daysAgo(29), report: daysAgo(query.period === "monthly" ? 29 : 6) }[view];
}

function dateLinks() {
  const usual = usualStart();
  const { from = usual ?? "", to } = currentRoute().query;
  const widest = usual ? { Year: daysAgo(364) } : { All: "" };
  return Object.entries({ Today: daysAgo(0), "7 days": daysAgo(6), "30 days": daysAgo(29), ...widest }).map(
    ([label, start]) =>
      el(
        "a",
        { href: linkWithDates({ from: start, to: null }), "aria-current": !to && from === start && "true" },
        label,
      ),
  );
}

function dateInputs() {
  const [from, to] = [1, 2].map(() => el("input", { type: "date", min: "1970-01-02", max: "2999-12-31" }));
  const node = el("div", "", el("label", "date", "From", from), el("label", "date", "To", to));
  /** @param {EventTarget | null} focused dates in the wrong order are swapped, but not under the user's hands */
  function show(focused = document.activeElement) {
    if (focused === from || focused === to) return;
    from.value = currentRoute().query.from ?? "";
    to.value = currentRoute().query.to ?? "";
  }
  node.addEventListener("change", () => {
    // While a year is being typed, it passes through dates that are not valid.
    if (from.validity.valid && to.validity.valid) location.hash = linkWithDates({ from: from.value, to: to.value });
  });
  node.addEventListener("focusout", ({ relatedTarget }) => show(relatedTarget));
  return { node, show };
}

/** @param {any} data sessions, and what they were told, have no type */
function figuresOf({ memories, folded, overview, tokens }) {
  const { type } = currentRoute().query;
  return facts({
    Memories: number(memories),
    "Repeats folded in": folded > 0 && number(folded),
    Sessions: !type && number(overview.sessions),
    Knowledge: !type && number(overview.knowledge_count),
    "Tokens captured": `≈ ${compact(tokens.captured)}`,
    "Tokens injected": !type && `≈ ${compact(tokens.injected)}`,
  });
}

/** @param {{text: string, percent: number} | null} progress of an import, or of its embedding */
function progressOf(progress) {
  return progress && el("label", "underway", progress.text, el("progress", { max: 100, value: progress.percent }));
}

function filters() {
  const { project, type, from, to } = currentRoute().query;
  return { project, type, from: from || to ? from : usualStart(), to };
}

export function mountSidebar() {
  const views = el("nav", { class: "links", "aria-label": "Views" });
  const [projects, types, dates, totals] = ["links projects", "chips", "chips", ""].map((look) => el("div", look));
  const [inputs, progress] = [dateInputs(), el("div", "")];
  const node = el(
    "aside",
    { class: "sidebar", "aria-label": "Sidebar" },
    el("p", "brand", el("img", { src: "/static/icon.svg", alt: "", width: 20, height: 20 }), "Total Recall"),
    views,
    progress,
    el("h2", "", "Projects"),
    projects,
    el("h2", "", "Dates"),
    dates,
    inputs.node,
    el("h2", "", "Types"),
    types,
    el("h2", "", "Figures"),
    totals,
  );
  /** @type {any} */
  let data;
  let drawn = "";

  function draw() {
    const now = JSON.stringify([data, location.hash]);
    if (now === drawn) return;
    drawn = now;
    redraw(views, viewLinks(data));
    redraw(dates, dateLinks());
    inputs.show();
    if (!data) return;
    redraw(progress, progressOf(data.progress));
    const isFirst = !projects.children.length;
    redraw(projects, projectLinks(data));
    if (isFirst) projects.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    redraw(types, typeLinks(data.types));
    redraw(totals, figuresOf(data));
  }

  async function refresh() {
    await released(node);
    draw();
    const asked = filters();
    const answer = await get("/ui/sidebar", asked).catch(() => data); // the view shows the failure
    await released(node);
    if (answer) followLabels(answer.projects);
    if (JSON.stringify(asked) === JSON.stringify(filters()) || !data) data = answer;
    draw();
  }

  let isLost = false;
  const refreshSoon = soon(() => isLost || document.hidden || refresh(), LIVE_MS);
  listen(({ event }) => {
    isLost = event === "lost";
    if (event === "edited") refresh();
    else refreshSoon();
  });
  setInterval(refreshSoon, POLL_MS);
  return { node, refresh };
}
