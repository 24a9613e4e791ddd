/** Starts the dashboard, and shows the view that the address names. */

import { el, fill, redraw, released, soon } from "./dom.js";
import { projectLabels, useZone } from "./format.js";
import { connect, listen } from "./live.js";
import { failure, loading, notice } from "./parts/basics.js";
import { watchTooltips } from "./parts/charts.js";
import { Stranger, dropToken, takeTokenFromAddress } from "./proof.js";
import { enterPlace, hasPanels, leavePlace, returnToPlace } from "./place.js";
import { currentRoute } from "./route.js";
import { showMemory } from "./shell/memory-panel.js";
import { mountShell } from "./shell/shell.js";
import { showSearch } from "./shell/spotlight.js";
import { applyTheme } from "./shell/theme.js";
import { viewAt } from "./views/index.js";
import { NotFound, get } from "./worker.js";

const LOADING_SHOWN_MS = 150;
const LIVE_MS = 700;
const POLL_MS = 5000;

/** @param {Node} content */
function showAlone(content) {
  fill(document.body, el("main", "page alone", el("h1", "", "Total Recall"), content));
}

function showSignedOut() {
  const command = el("pre", "", "totalrecall open");
  showAlone(
    notice(
      "Open the dashboard from your terminal",
      "This command signs the browser in:",
      command,
      el("p", "quiet", "So does Open dashboard in the tray. Your memory is private, even from other programs here."),
    ),
  );
}

/**
 * Draws a view, and draws it again whenever what it shows has changed.
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 */
async function showView(main, signal) {
  const route = currentRoute();
  const view = viewAt(route);
  let drawn = "";
  let latest = 0;
  let underWay = 0;
  async function draw() {
    const turn = ++latest;
    underWay++;
    try {
      const data = await view.load(route);
      await released(main);
      if (signal.aborted || turn !== latest || JSON.stringify(data) === drawn) return;
      drawn = JSON.stringify(data);
      redraw(main, view.render(data, route, signal));
    } catch (error) {
      if (signal.aborted || turn !== latest) return;
      // What is drawn outlasts a restart of the worker, but not its own deletion.
      if (error instanceof NotFound) drawn = "";
      if (!drawn) fill(main, failure(error, draw));
    } finally {
      underWay--;
    }
  }
  const drawSoon = soon(() => {
    if (signal.aborted || view.isStill || document.hidden || getSelection()?.toString()) return;
    // In a stream of changes, each load would overtake the one before, and none be drawn.
    if (underWay) drawSoon();
    else draw();
  }, LIVE_MS);
  listen(({ event }) => {
    if (event === "renamed") drawn = "";
    if (event === "edited" || event === "renamed") draw();
    else if (event !== "lost") drawSoon();
  }, signal);
  const poll = setInterval(() => view.isPolled && drawSoon(), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(poll));
  document.addEventListener("visibilitychange", drawSoon, { signal });

  const slow = setTimeout(() => signal.aborted || fill(main, loading()), LOADING_SHOWN_MS);
  await draw();
  clearTimeout(slow);
}

async function start() {
  const { signed_in: isSignedIn, is_empty: isEmpty, labels, zone } = await get("/ui/access");
  if (!isSignedIn) return showSignedOut();
  useZone(zone);
  for (const [name, label] of labels) projectLabels.set(name, label);
  const { main, showPlace } = mountShell();
  let leaving = new AbortController();
  let shown = "";
  /** @param {HashChangeEvent} [event] */
  function navigate(event) {
    if (!currentRoute().view) history.replaceState(null, "", isEmpty && !shown ? "#/welcome" : "#/home");
    const route = currentRoute();
    const { memory, search, ...query } = route.query;
    const place = JSON.stringify({ ...route, query });
    if (shown) leavePlace(main);
    const before = new URLSearchParams(event?.oldURL.split("?").at(-1));
    const followsView = !before.has("search") && (!before.has("memory") || hasPanels());
    enterPlace(place === shown, place === shown && Boolean(memory) && followsView);
    showMemory(memory);
    showSearch(search);
    if (place === shown) return;
    shown = place;
    leaving.abort();
    leaving = new AbortController();
    showPlace(viewAt(route).title);
    showView(main, leaving.signal).then(() => place !== shown || returnToPlace(main) || viewAt(route).arrive?.(main));
  }
  addEventListener("pagehide", () => leavePlace(main));
  addEventListener("hashchange", navigate);
  listen(({ event }) => ["store-restored", "signed-out"].includes(event) && location.reload());
  listen(({ event }) => event === "renamed" && showPlace(viewAt(currentRoute()).title));
  watchTooltips();
  navigate();
  connect();
}

/** It tries again without a reload, which would run the script of whoever has the port by then. */
function startOrExplain() {
  start().catch((error) => {
    if (!(error instanceof Stranger)) return showAlone(failure(error, startOrExplain));
    dropToken(); // it is that of another data folder, or of another address
    startOrExplain();
  });
}

applyTheme();
takeTokenFromAddress();
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());
startOrExplain();
