/** Whether the page is live, and what to do if it is not. */

import { el, fill } from "../dom.js";
import { listen } from "../live.js";
import { Stranger } from "../proof.js";

/**
 * @param {unknown} cause
 * @returns {[string, string]} a label, and advice
 */
function describeLoss(cause) {
  if (cause instanceof Stranger) return ["Not your worker", cause.message];
  const outdated = "The worker does not answer, so this may be out of date.";
  return cause === "silent"
    ? ["No answer", `${outdated} It is suspended or very busy. If this lasts, run: totalrecall worker restart`]
    : ["Reconnecting", `${outdated} Start it from the tray, or run: totalrecall worker start`];
}

export function mountConnection() {
  const light = el("p", { class: "connection", role: "status" }, "Connecting");
  const banner = el("p", { class: "away", role: "alert", hidden: true });
  listen(({ event, data }) => {
    if (event !== "connected" && event !== "lost") return;
    const isLive = event === "connected";
    const [label, advice] = isLive ? ["Live", ""] : describeLoss(data);
    if (label === light.textContent) return; // or a screen reader would repeat it at every try
    fill(light, label).classList.toggle("live", isLive);
    fill(banner, advice).hidden = isLive;
  });
  return { light, banner };
}
