/** Line icons, each one path on a grid of 16. */

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  home: "M2.5 7.5L8 2.5l5.5 5v6h-4v-4h-3v4h-4z",
  lessons: "M6 14h4M6 11.5C6 9.5 4 9 4 6a4 4 0 0 1 8 0c0 3-2 3.5-2 5.5z",
  history: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.5V8l2.5 1.5",
  projects: "M6.5 9.5l3-3M7 4.5l1-1a3 3 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3 3 0 0 1 3.5 8l1-1",
  feed: "M1.5 8h3l2-5 3 10 2-5h3",
  sessions: "M2.5 3h11v7.5H7L4 13v-2.5H2.5z",
  knowledge: "M4 2h8v12l-4-3-4 3z",
  briefing: "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4",
  contexts: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  analytics: "M3 14V9M8 14V2M13 14V6",
  report: "M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v3M10.5 2v3",
  compare: "M2 5h10L9.5 2.5M14 11H4l2.5 2.5",
  health: "M2 4.5h6M12 4.5h2M10 2.5v4M2 11.5h2M8 11.5h6M6 9.5v4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3.5 3.5",
  menu: "M2 4h12M2 8h12M2 12h12",
  close: "M4 4l8 8M12 4l-8 8",
  edit: "M3 13l.5-3L11 2.5 13.5 5 6 12.5z",
  system: "M2 3h12v8H2zM5.5 14h5M8 11v3",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
