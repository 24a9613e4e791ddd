/** Charts, made of plain elements so that they follow the page's width and theme. */

import { el } from "../dom.js";
import { count, daysAgo, isoDay, longDay, month, noon, number, shortDay, weekday } from "../format.js";
import { linkTo } from "../route.js";

const MOST_COLUMNS = 92;
const SHADES = 4;
const WEEKS = 53;

/** @param {number} share */
const percent = (share) => `${100 * share}%`;

/** Shows `data-tip` above whatever is pointed at or has the focus. */
export function watchTooltips() {
  const tip = document.body.appendChild(el("div", { class: "tooltip", role: "tooltip", hidden: true }));
  /** @param {Event} event */
  function show({ target }) {
    const owner = target instanceof Element && target.closest("[data-tip]");
    tip.hidden = !owner;
    if (!owner) return;
    tip.textContent = owner.getAttribute("data-tip");
    const { left, width, top } = owner.getBoundingClientRect();
    const centred = left + (width - tip.offsetWidth) / 2;
    tip.style.left = `${Math.max(4, Math.min(centred, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${top - tip.offsetHeight - 6}px`;
  }
  for (const name of ["pointerover", "focusin", "scroll", "hashchange"]) addEventListener(name, show, true);
}

/**
 * A mark that leads to the memories of its days.
 * @param {{from: string, to: string, total: number, what?: string}} span
 * @param {Record<string, unknown>} attributes
 * @param {...Node} children
 */
function mark({ from, to, total, what = count(total, "observation") }, attributes, ...children) {
  const days = from === to ? longDay(noon(from)) : `${shortDay(noon(from))} to ${longDay(noon(to))}`;
  const tip = `${what} · ${days}`;
  const link = total && { href: linkTo("feed", { from, to }), "aria-label": tip, tabindex: -1 };
  return el(link ? "a" : "span", { ...attributes, ...link, "data-tip": tip }, ...children);
}

/**
 * One stop for the Tab key; the arrow keys move between the marks.
 * @param {string} look
 * @param {...import("../dom.js").Child} children
 */
function marks(look, ...children) {
  const node = el("div", look, ...children);
  const links = [...node.querySelectorAll("a")];
  links.at(-1)?.removeAttribute("tabindex");
  node.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    links[links.findIndex((link) => link === event.target) + step]?.focus();
  });
  return node;
}

/** @param {number} most @returns {number} the round step of an axis with four */
function axisStep(most) {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  return unit * ([1, 2, 3, 5].find((factor) => 4 * factor * unit >= most) ?? 10);
}

/**
 * @param {{day: string, count: number}[]} timeline
 * @param {{start: string, days: number}} period
 */
export function activityChart(timeline, { start, days }) {
  const width = days <= MOST_COLUMNS ? 1 : 7 * Math.ceil(days / 7 / MOST_COLUMNS);
  const spans = Array.from({ length: Math.ceil(days / width) }, (_, place) => {
    const [from, to] = [place * width, Math.min((place + 1) * width, days) - 1].map((later) =>
      isoDay(noon(start, later)),
    );
    const within = timeline.filter(({ day }) => from <= day && day <= to);
    return { from, to, total: within.reduce((sum, day) => sum + day.count, 0) };
  });
  const step = axisStep(Math.max(1, ...spans.map(({ total }) => total)));
  const every = Math.ceil(spans.length / 5);
  return el(
    "figure",
    "columns",
    el("figcaption", "", `Observations per ${width === 1 ? "day" : width === 7 ? "week" : `${width} days`}`),
    el(
      "div",
      "y-axis",
      [4, 3, 2, 1, 0].map((line) => el("span", "", number(line * step))),
    ),
    marks(
      "plot",
      spans.map((span) => mark(span, {}, el("i", { style: { height: percent(span.total / step / 4) } }))),
    ),
    el(
      "div",
      "x-axis",
      spans.map(({ from }, place) =>
        el(
          "span",
          "",
          place % every === Math.floor((every - 1) / 2) && (days > 366 ? from.slice(0, 7) : shortDay(noon(from))),
        ),
      ),
    ),
  );
}

/**
 * @param {{label: string, count: number, href?: string, place?: string}[]} rows those of files have a place
 * @param {string} unit
 * @param {string} otherwise
 */
export function barChart(rows, unit, otherwise) {
  if (!rows.length) return el("p", "none", otherwise);
  const most = Math.max(...rows.map((row) => row.count));
  return el(
    "div",
    "bars",
    rows.map(({ label, count: value, href, place }) =>
      el(
        href ? "a" : "div",
        { href, class: place !== undefined && "of-file", "data-tip": `${label}: ${count(value, unit)}` },
        el(
          "span",
          "bar-label",
          place && el("span", "quiet clipped", place),
          el("span", "clipped", el("bdi", "", label)),
        ),
        el("span", "", el("i", { style: { width: percent(value / most) } })),
        el("span", "quiet", number(value)),
      ),
    ),
  );
}

/**
 * The last year. Each shade holds a quarter of the active days, so that one huge day does not pale the rest.
 * @param {{date: string, observations: number, prompts: number}[]} active
 */
export function heatmap(active) {
  const totals = new Map(active.map((day) => [day.date, day.observations + day.prompts]));
  const described = new Map(
    active.map(({ date, observations, prompts }) => [
      date,
      [observations && count(observations, "observation"), prompts && count(prompts, "prompt")]
        .filter(Boolean)
        .join(", "),
    ]),
  );
  const sorted = [...totals.values()].sort((a, b) => a - b);
  const bounds = Array.from(
    { length: SHADES },
    (_, shade) => sorted[Math.ceil(((shade + 1) * sorted.length) / SHADES) - 1],
  );
  const length = 7 * (WEEKS - 1) + ((new Date(daysAgo(0)).getUTCDay() + 6) % 7) + 1;
  const days = Array.from({ length }, (_, place) => daysAgo(length - 1 - place));
  const cells = days.map((day, place) => {
    const total = totals.get(day) ?? 0;
    const shade = total && 1 + bounds.findIndex((bound) => total <= bound);
    const style = { gridArea: `${2 + (place % 7)} / ${2 + Math.floor(place / 7)}` };
    return mark({ from: day, to: day, total, what: described.get(day) ?? "Nothing" }, { "data-shade": shade, style });
  });
  const months = days.map(
    (day, place) =>
      place % 7 === 0 &&
      Number(day.slice(8)) <= 7 &&
      place < length - 14 &&
      el("small", { style: { gridArea: `1 / ${2 + place / 7} / 2 / span 3` } }, month(noon(day))),
  );
  const weekdays = [0, 2, 4].map((place) =>
    el("small", { style: { gridArea: `${2 + place} / 1` } }, weekday(noon(days[place]))),
  );
  const key = [0, ...bounds].map((bound, shade) =>
    el("span", {
      "data-shade": shade,
      "data-tip": bound ? `Up to ${count(bound, "observation or prompt", "observations and prompts")}` : "None",
    }),
  );
  return [
    el(
      "div",
      { class: "heatmap-window", tabindex: 0, role: "group", "aria-label": "Days of the last year" },
      marks("heatmap", months, weekdays, cells),
    ),
    el("div", "heatmap-key quiet", "Less", key, "More"),
  ];
}
