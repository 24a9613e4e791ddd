/** Numbers, times and kinds of memory, in words. */

/** @typedef {string | number} Moment an ISO time, or epoch milliseconds */

const TIME = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const DATE = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", year: "numeric" });
const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const TYPE_NAMES = new Map([
  ["file-write", "edit"],
  ["file-read", "read"],
  ["assistant", "reply"],
]);

export const KNOWLEDGE_TYPES = ["constraint", "decision", "heuristic", "rejected"];

/** @param {string} type */
export const typeName = (type) => TYPE_NAMES.get(type) ?? type;

/** @param {number} value */
export const number = (value) => value.toLocaleString();

/** @param {number} value */
export const compact = (value) => COMPACT.format(value);

/**
 * @param {number} value
 * @param {string} one
 */
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** @param {Moment} at */
export const time = (at) => TIME.format(new Date(at));

/** @param {Moment} at */
export const shortDay = (at) => DAY.format(new Date(at));

/** @param {Moment} at */
export const longDay = (at) => DATE.format(new Date(at));

/** @param {Moment} at */
export const when = (at) => `${longDay(at)}, ${time(at)}`;

/** @param {Moment} at @returns {string} its local day, as 2026-03-14 */
export function isoDay(at) {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/**
 * @param {string} day as 2026-03-14
 * @returns {number} local noon, that many days later
 */
export function noon(day, later = 0) {
  const date = new Date(`${day}T12:00`);
  return date.setDate(date.getDate() + later);
}

/** @param {number} days */
export const daysAgo = (days) => isoDay(noon(isoDay(Date.now()), -days));

/** @param {Moment | null} at */
export function ago(at) {
  if (at === null) return "never";
  const minutes = (Date.now() - new Date(at).getTime()) / 60_000;
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-Math.floor(minutes), "minute");
  if (minutes < 24 * 60) return RELATIVE.format(-Math.floor(minutes / 60), "hour");
  const days = Math.round((noon(daysAgo(0)) - noon(isoDay(at))) / 86_400_000);
  return days < 14 ? RELATIVE.format(-days, "day") : longDay(at);
}

/** @param {number} minutes */
export function duration(minutes) {
  const whole = Math.round(minutes);
  return whole < 60 ? `${whole || "<1"} min` : `${Math.floor(whole / 60)} h ${whole % 60} min`;
}

/** @type {Map<string, string>} */
export const projectLabels = new Map();

/** @param {string} name */
export const projectLabel = (name) => projectLabels.get(name) ?? name;

/** @param {string} line of Markdown, for where it is shown as plain text */
export const unmarked = (line) => line.replace(/\*\*(?=\S)(.+?)\*\*|`(.+?)`/g, "$1$2");
