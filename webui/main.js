/** The dashboard: status, search and the live feed. */

import { SignedOut, call, takeTokenFromAddress } from "./api.js";
import { byId, element, figureCards } from "./dom.js";
import { follow } from "./live.js";
import { findRow, memoryRow, showNewest } from "./memories.js";
import { showReport } from "./report.js";

const STATUS_MS = 5000;
const TYPING_MS = 150;

const query = /** @type {HTMLInputElement} */ (byId("query"));
const feed = byId("feed");
const results = byId("results");

/** @param {string[]} problems */
function showProblems(problems) {
  byId("problems").replaceChildren(...problems.map((text) => element("p", { className: "notice" }, text)));
}

/** @param {Error} error */
function showFailure(error) {
  if (!(error instanceof SignedOut)) return showProblems([`The worker did not answer: ${error.message}`]);
  byId("signed-out").hidden = false;
  byId("signed-in").hidden = true;
}

async function refreshStatus() {
  const status = await call("/api/status");
  const figures = {
    Memories: status.memories.toLocaleString(),
    "Waiting to be stored": status.spooled.toLocaleString(),
    "Waiting to be embedded": status.unembedded.toLocaleString(),
    Search: status.semantic ? "Hybrid" : "Keyword only",
  };
  byId("status").replaceChildren(...figureCards(figures));
  showProblems([...status.problems, ...(status.model_problem ? [status.model_problem] : [])]);
}

function showList() {
  const searching = query.value.trim() !== "";
  feed.hidden = searching;
  results.hidden = !searching;
  byId("list-title").textContent = searching ? "Results" : "Live feed";
  byId("empty").hidden = (searching ? results : feed).children.length > 0;
  byId("empty").textContent = searching
    ? "Nothing matches. Try other words."
    : "Nothing is remembered yet. Start a session in your editor, and it appears here.";
}

async function search() {
  const text = query.value;
  const found = text.trim() ? await call("/api/memories/search", { query: text }) : [];
  if (text !== query.value) return; // a later search is under way
  results.replaceChildren(...found.map(memoryRow));
  showList();
}

/** @param {boolean} isLive */
function showConnection(isLive) {
  byId("connection").textContent = isLive ? "● Live" : "○ Reconnecting";
  byId("connection").classList.toggle("live", isLive);
}

/** @param {import("./live.js").Notice} notice */
async function onNotice({ event, data }) {
  if (event === "connected") {
    showConnection(true);
    if (feed.children.length === 0) {
      const latest = /** @type {import("./memories.js").Memory[]} */ ((await call("/api/memories")).data);
      feed.append(...latest.filter(({ id }) => !findRow(feed, id)).map(memoryRow));
    }
  } else if (event === "store-restored") {
    location.reload();
  } else if (event.endsWith("-deleted")) {
    for (const list of [feed, results]) findRow(list, data.id)?.remove();
  } else if (!event.startsWith("session-")) {
    showNewest(feed, data);
  }
  showList();
}

async function start() {
  if (location.hash.startsWith("#/report")) return showReport(byId("report"), location.hash.split("?")[1] ?? "");
  await refreshStatus();
  byId("signed-in").hidden = false;
  let typing = 0;
  query.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => search().catch(showFailure), TYPING_MS);
  });
  setInterval(() => refreshStatus().catch(showFailure), STATUS_MS);
  follow(
    (notice) => onNotice(notice).catch(showFailure),
    () => showConnection(false),
  );
}

takeTokenFromAddress();
addEventListener("hashchange", () => location.reload());
start().catch(showFailure);
