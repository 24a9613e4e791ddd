/** The live feed's connection. It comes back by itself, from where it left off. */

import { provenPass } from "./proof.js";
import { SignedOut, send } from "./worker.js";

const RETRY_MS = 1500;
const PULSE_MS = 2000;
const SILENCE_MS = 4000;

/** @typedef {{event: string, data?: any}} Notice the worker's events, `lost` with its cause, `signed-out` and `edited` */

/** @type {Set<(notice: Notice) => void>} */
const listeners = new Set();

/**
 * @param {(notice: Notice) => void} listener
 * @param {AbortSignal} [until]
 */
export function listen(listener, until) {
  if (until?.aborted) return;
  listeners.add(listener);
  until?.addEventListener("abort", () => listeners.delete(listener));
}

/** @param {Notice} notice */
export function announce(notice) {
  for (const listener of [...listeners]) listener(notice);
}

/**
 * A worker that is suspended or stuck keeps its socket open, so it is asked.
 * @param {WebSocket} socket
 */
async function watchPulse(socket) {
  const isOpen = () => socket.readyState === WebSocket.OPEN;
  let isSilent = false;
  function fallSilent() {
    isSilent = true;
    if (isOpen()) announce({ event: "lost", data: "silent" });
  }
  for (;;) {
    await new Promise((resume) => setTimeout(resume, PULSE_MS));
    if (!isOpen()) return;
    if (document.hidden) continue;
    const late = setTimeout(fallSilent, SILENCE_MS);
    try {
      await provenPass();
      if (isSilent && isOpen()) announce({ event: "connected" });
      isSilent = false;
    } catch {
      fallSilent();
    }
    clearTimeout(late);
  }
}

export function connect(after = "") {
  /** @param {unknown} cause */
  function retry(cause) {
    if (cause instanceof SignedOut) return announce({ event: "signed-out" });
    announce({ event: "lost", data: cause });
    setTimeout(() => connect(after), RETRY_MS);
  }
  send("POST", "/api/ticket", {}).then(({ ticket }) => {
    const socket = new WebSocket(`ws://${location.host}/ws?${new URLSearchParams({ ticket, after })}`);
    socket.onopen = () => watchPulse(socket);
    socket.onclose = retry;
    socket.onmessage = (message) => {
      const notice = JSON.parse(message.data);
      after = String(notice.seq);
      announce(notice);
    };
  }, retry);
}
