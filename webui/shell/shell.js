/** What surrounds every view: the sidebar, which is a drawer on a phone, and the bar at the top. */

import { el, fill } from "../dom.js";
import { projectLabel } from "../format.js";
import { iconButton } from "../parts/basics.js";
import { openDialog } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { currentRoute } from "../route.js";
import { mountConnection } from "./connection.js";
import { mountSidebar } from "./sidebar.js";
import { openSpotlight } from "./spotlight.js";
import { themeButton } from "./theme.js";

export function mountShell() {
  const sidebar = mountSidebar();
  const dock = el("div", "dock", sidebar.node);
  const heading = el("h1", "clipped");
  const main = el("main", { tabindex: 0 });
  /** @type {HTMLDialogElement | undefined} */
  let drawer;
  const menu = iconButton("menu", "Menu", () => {
    drawer = openDialog("drawer", "Menu", sidebar.node);
    drawer.addEventListener("close", () => dock.append(sidebar.node));
  });
  menu.classList.add("menu");
  sidebar.node.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest("a") && drawer?.close(),
  );

  const shortcut = el("kbd", "", /Mac|iP/.test(navigator.userAgent) ? "⌘K" : "Ctrl K");
  const search = el(
    "button",
    { class: "search-button", title: "Search", click: () => openSpotlight() },
    icon("search"),
    el("span", "", "Search"),
    shortcut,
  );
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "k") return;
    event.preventDefault();
    openSpotlight();
  });

  const skip = el("button", { class: "button skip", click: () => main.focus() }, "Skip to content");
  const { light, banner } = mountConnection();
  const bar = el("div", "top", menu, heading, light, search, themeButton());
  fill(document.body, skip, dock, el("header", "", bar, banner), main);

  /** @param {string} title */
  function showPlace(title) {
    const { project } = currentRoute().query;
    fill(heading, title, project && el("span", "quiet", ` / ${projectLabel(project)}`));
    document.title = `${title} · Total Recall`;
    sidebar.refresh();
  }
  return { main, showPlace };
}
