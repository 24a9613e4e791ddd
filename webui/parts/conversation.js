/** A session as a conversation, by task. */

import { el } from "../dom.js";
import { count, isoDay, longDay, time, when } from "../format.js";
import { linkHere, linkTo, linkToMemory } from "../route.js";
import { badge, dotted, notice, typeBadge } from "./basics.js";
import { injection } from "./injection.js";
import { bodyOf, markdown, markdownLine, tickBox } from "./text.js";

/** @typedef {import("../dom.js").Child} Child */

/** @type {Map<string, [string, string?]>} what a run's calls are counted as, by their type */
const CALLS = new Map([
  ["file-write", ["edit"]],
  ["command", ["command"]],
  ["file-read", ["read"]],
  ["research", ["search", "searches"]],
  ["delegation", ["subagent"]],
  ["todos", ["to-do update"]],
]);
/** @type {Record<string, "good" | "bad">} */
const PLAN_TONES = { approved: "good", rejected: "bad" };
const ABOVE_A_MATCH = 120; // pixels

/** @param {any} step */
const retired = (step) => step.is_retired && badge("no longer recalled", "bad");

/** @param {any} step a name that git has since removed leads to its history */
function gitLabels({ labels, removed, project }) {
  return labels.map((/** @type {string} */ label) => {
    const term = removed.find((/** @type {string} */ name) => label.includes(name));
    return badge(term ? el("a", { href: linkTo("history", { term, project }) }, label) : label, "warn");
  });
}

/**
 * @param {any} step
 * @param {Child} heading
 * @param {...Child} content
 */
function turn(step, heading, ...content) {
  const toggle = el("summary", "", el("span", "", "Show all"), el("span", "", "Show less"));
  return el(
    "div",
    { class: `turn ${step.look}`, id: `step-${step.id}` },
    el(
      "p",
      "speaker",
      heading,
      el("a", { class: "quiet", href: linkToMemory(step.id) }, time(step.at)),
      retired(step),
      gitLabels(step),
    ),
    ...content,
    step.is_long && el("details", { class: "rest", id: `rest-${step.id}` }, toggle),
  );
}

/** @param {any} step */
function call(step) {
  return el(
    "div",
    { class: `call ${step.has_failed ? "failed" : ""}`, id: `step-${step.id}` },
    el("a", { href: linkToMemory(step.id) }, typeBadge(step), el("span", "clipped", step.title), retired(step)),
    step.body && bodyOf(step.body),
  );
}

/** @param {any} work */
function run({ id, steps }) {
  /** @type {any[]} */
  const calls = steps.filter((/** @type {any} */ step) => step.look === "call");
  /** @param {(step: any) => boolean} isCounted one step may stand for several that were consolidated */
  const total = (isCounted) => calls.filter(isCounted).reduce((sum, step) => sum + step.times, 0);
  const counted = [...CALLS].map(([type, names]) => {
    const many = total((step) => step.type === type);
    return many > 0 && count(many, ...names);
  });
  const others = total((step) => !CALLS.has(step.type));
  const failures = total((step) => step.has_failed);
  const summary = el(
    "summary",
    "quiet",
    dotted(...counted, others > 0 && count(others, "other step")),
    failures > 0 && badge(`${failures} failed`, "bad"),
  );
  return el("details", { class: "work", id: `work-${id}` }, summary, el("div", "", steps.map(part)));
}

/** @param {{text: import("./text.js").Piece[], state: string}} item */
function todo({ text, state }) {
  const mark = (state === "in_progress" && badge("in progress", "accent")) || (state === "cancelled" && badge(state));
  return el("li", "", tickBox(state === "completed"), markdownLine(text), " ", mark);
}

/** @type {Record<string, (step: any) => HTMLElement>} */
const LOOKS = {
  prompt: (step) =>
    turn(step, "You", step.about.length > 0 && el("p", "quiet", markdownLine(step.about)), markdown(step.markdown)),
  reply: (step) => turn(step, "Assistant", markdown(step.markdown)),
  document(step) {
    const heading = step.status
      ? ["Plan", badge(step.status, PLAN_TONES[step.status])]
      : "The assistant's summary, when its context was full";
    return turn(step, heading, markdown(step.markdown));
  },
  todos(step) {
    const done = step.items.filter((/** @type {any} */ item) => item.state === "completed").length;
    const items = el("div", "markdown", el("ul", "", step.items.map(todo)));
    return turn(step, `To-do list, ${done} of ${step.items.length} done`, items);
  },
  remark: (step) => el("div", { class: "remark", id: `step-${step.id}` }, markdown(step.markdown)),
  call,
  milestone: call,
  work: run,
};

/** @param {any} step */
const part = (step) => LOOKS[step.look](step);

/** @param {any} told */
function foldedInjection(told) {
  const what = told.memories.length ? count(told.memories.length, "memory", "memories") : "a warning";
  return el(
    "details",
    { class: "work told", id: `told-${told.id}` },
    el("summary", "", `Total Recall passed on ${what}`),
    injection(told),
  );
}

/** @param {any} task */
function aboutTask({ started_at: startedAt, files, commits, pull_requests: requests }) {
  return dotted(
    when(startedAt),
    files > 0 && `${count(files, "file")} changed`,
    commits > 0 && count(commits, "commit"),
    ...requests.map((/** @type {string} */ name) => `pull request ${name}`),
  );
}

/** @param {any[]} tasks */
function outline(tasks) {
  const links = tasks.map(({ id, title }) => {
    const href = linkHere({ at: id, words: null });
    // A link to the present address does nothing by itself.
    const click = () => href === location.hash && document.querySelector(".sought")?.scrollIntoView();
    return el("li", "", el("a", { href, click }, markdownLine(title)));
  });
  return el("nav", { class: "outline", "aria-label": "Tasks" }, el("h2", "quiet", "Tasks"), el("ol", "", links));
}

/** @param {[number, number | null]} pause */
export function pauseNote([since, until]) {
  const period = until ? `from ${when(since)} to ${when(until)}` : `on ${when(since)}`;
  return el("p", "pause-note", `Capture was paused ${period}. What was done or told meanwhile is not recorded.`);
}

/**
 * @param {[number, number | null][]} pauses
 * @returns {(at: number | undefined) => Child} gives, for each step in turn, the pauses and the change of day before it
 */
function gapMarker(pauses) {
  const waiting = [...pauses];
  let day = "";
  return (at) => {
    if (at === undefined) return null;
    const past = waiting.splice(0, waiting.filter(([since]) => since <= at).length);
    const isNewDay = day && Number.isFinite(at) && day !== isoDay(at);
    if (Number.isFinite(at)) day = isoDay(at);
    return [...past.map(pauseNote), isNewDay && el("p", "day-change", longDay(at))];
  };
}

/** @param {any} shown */
export function conversation({ tasks, chapters, injections, pauses, sought, earlier, later }) {
  if (!chapters.length) return notice("Nothing was said", "No prompt, reply or tool call was recorded.");
  const gapsBefore = gapMarker(pauses);
  const sections = /** @type {any[]} */ (chapters).map(({ task: opening, parts }) => {
    const task = /** @type {any[]} */ (tasks).find(({ id }) => id === opening);
    return el(
      "section",
      "chapter",
      task && el("div", "chapter-head", el("h2", "", markdownLine(task.title)), el("small", "quiet", aboutTask(task))),
      parts.flatMap((/** @type {any} */ step) => [
        gapsBefore(step.at),
        step.look === "told"
          ? foldedInjection(injections.find((/** @type {any} */ told) => told.id === step.id))
          : part(step),
      ]),
    );
  });
  /** @type {(label: string, at: number) => Child} */
  const more = (label, at) =>
    at && el("p", "", el("a", { class: "button", href: linkHere({ at, words: null }) }, label));
  const text = el(
    "div",
    "chapters",
    more("Earlier steps", earlier),
    sections,
    later ? more("Later steps", later) : gapsBefore(Infinity),
  );
  text.querySelector(`#step-${sought}`)?.classList.add("sought");
  return el("div", "conversation", tasks.length > 1 && outline(tasks), text);
}

/** @param {Element} block */
const wordsMarkedIn = (block) => new Set([...block.querySelectorAll("mark")].map((mark) => mark.textContent)).size;

/**
 * Unfolds the step that the address names, and scrolls to its part that has most of the marked words.
 * @param {HTMLElement} main
 */
export function showSought(main) {
  const step = main.querySelector(".sought");
  if (!step) return;
  const blocks = [...step.querySelectorAll(":is(p, li, tr, pre, h3, h4, .diff > div):has(mark)")];
  const [best] = blocks.sort((one, other) => wordsMarkedIn(other) - wordsMarkedIn(one));
  step.closest("details")?.setAttribute("open", "");
  if (best) step.querySelector("details")?.setAttribute("open", "");
  step.scrollIntoView();
  const match = best?.querySelector("mark")?.getBoundingClientRect();
  const frame = main.getBoundingClientRect();
  if (match && match.bottom > frame.bottom - ABOVE_A_MATCH) main.scrollBy(0, match.top - frame.top - ABOVE_A_MATCH);
}
