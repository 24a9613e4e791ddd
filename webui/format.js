/** Numbers, times and kinds of memory, in words. */

/** @typedef {string | number} Moment an ISO time, or epoch milliseconds */

const DAY_MS = 86_400_000;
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

/** @param {string} [timeZone] the browser's, if none is given */
function formatsIn(timeZone) {
  /** @param {Intl.DateTimeFormatOptions} options */
  const format = (options) => new Intl.DateTimeFormat(undefined, { ...options, timeZone });
  return {
    time: format({ hour: "numeric", minute: "2-digit" }),
    shortDay: format({ day: "numeric", month: "short" }),
    longDay: format({ weekday: "short", day: "numeric", month: "short", year: "numeric" }),
    month: format({ month: "short" }),
    weekday: format({ weekday: "short" }),
    zone: format({ timeZoneName: "short" }),
    // Swedish writes a date in the order of ISO 8601.
    iso: new Intl.DateTimeFormat("sv", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" }),
  };
}

const browsers = formatsIn();
let formats = browsers;

/**
 * The worker counts days and filters by them in its own zone, so every time is shown in that.
 * @param {string} zone a name, or an offset such as +05:30
 */
export function useZone(zone) {
  try {
    formats = formatsIn(zone);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // a zone that is newer than the browser
  }
}

/** @param {Moment} at */
export const time = (at) => formats.time.format(new Date(at));

/** @param {Moment} at */
export const shortDay = (at) => formats.shortDay.format(new Date(at));

/** @param {Moment} at */
export const longDay = (at) => formats.longDay.format(new Date(at));

/** @param {Moment} at */
export const month = (at) => formats.month.format(new Date(at));

/** @param {Moment} at */
export const weekday = (at) => formats.weekday.format(new Date(at));

/** @param {Moment} at @returns {string} with the zone, if the browser's clock would show another time */
export function when(at) {
  const date = new Date(at);
  const zone = formats.zone.formatToParts(date).find(({ type }) => type === "timeZoneName")?.value;
  return `${longDay(at)}, ${time(at)}${time(at) === browsers.time.format(date) ? "" : ` ${zone}`}`;
}

/** @param {Moment} at @returns {string} its day, as 2026-03-14 */
export const isoDay = (at) => formats.iso.format(new Date(at));

/**
 * @param {string} day as 2026-03-14
 * @returns {number} a moment in the day that is so many days later
 */
export function noon(day, later = 0) {
  const at = Date.parse(`${day}T12:00Z`) + later * DAY_MS;
  // From twelve hours east of Greenwich on, that is the next day already.
  return isoDay(at) === new Date(at).toISOString().slice(0, 10) ? at : at - DAY_MS / 4;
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
  const days = Math.round((noon(daysAgo(0)) - noon(isoDay(at))) / DAY_MS);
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
