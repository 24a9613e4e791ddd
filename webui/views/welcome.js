/** The first run: what is connected, and whether anything has arrived. */

import { el } from "../dom.js";
import { ago } from "../format.js";
import { badge, card, list, notice, page, row } from "../parts/basics.js";
import { linkTo } from "../route.js";
import { get } from "../worker.js";

/**
 * @param {any[]} editors
 * @param {boolean} isPaused
 */
export function editorList(editors, isPaused) {
  const rows = editors.map(({ name, label, connected, last_capture: at, steps }) => {
    if (!connected) {
      const how = ["Connect it with ", el("code", "", `totalrecall install --${name}`)];
      return row(label, [at !== null && `Last capture ${ago(at)}. `, how], badge("not connected"));
    }
    const detail = [at === null ? "Nothing has been captured yet. " : `Last capture ${ago(at)}. `, steps.join(" ")];
    if (isPaused) return row(label, detail, badge("paused", "warn"));
    return row(label, detail, at === null || steps.length ? badge("waiting", "warn") : badge("recording", "good"));
  });
  return list(rows, "No editor was found. Once one is installed, run: totalrecall setup");
}

/** @type {import("./index.js").View} */
export const welcome = {
  title: "Welcome",
  isPolled: true,
  load: () => get("/ui/health"),
  render({ status, editors }) {
    const isWorking = status.last_capture !== null;
    const banner = isWorking
      ? notice(
          "It works",
          "The first event has arrived. From now on, each session starts where the last one stopped.",
          el("a", { class: "button primary", href: linkTo("feed") }, "Open the feed"),
        )
      : notice(
          "Waiting for the first event",
          status.paused
            ? "Capture is paused. End the pause under Health and settings."
            : "Start a new session in a connected editor. This page turns green when it arrives.",
        );
    banner.classList.add(isWorking ? "working" : "waiting");
    return page(
      el("div", { role: "status" }, banner),
      card("Editors", null, editorList(editors, status.paused)),
      card(
        "In the meantime",
        null,
        list([
          row("Start with the history that you already have", el("code", "", "totalrecall import-history")),
          row("Look around an invented project", el("code", "", "totalrecall demo")),
          row("Try every part, if nothing arrives", el("code", "", "totalrecall doctor")),
        ]),
      ),
    );
  },
};
