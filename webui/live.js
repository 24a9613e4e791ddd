/** The live feed's connection. It comes back by itself, from where it left off. */

import { SignedOut, send } from "./worker.js";

const RETRY_MS = 1500;

/** @typedef {{event: string, data?: any}} Notice the worker's events, and `lost`, `signed-out` and `edited` */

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

export function connect(after = "") {
  /** @param {unknown} cause */
  function retry(cause) {
    if (cause instanceof SignedOut) return announce({ event: "signed-out" });
    announce({ event: "lost" });
    setTimeout(() => connect(after), RETRY_MS);
  }
  send("POST", "/api/ticket", {}).then(({ ticket }) => {
    const socket = new WebSocket(`ws://${location.host}/ws?${new URLSearchParams({ ticket, after })}`);
    socket.onclose = retry;
    socket.onmessage = (message) => {
      const notice = JSON.parse(message.data);
      after = String(notice.seq);
      announce(notice);
    };
  }, retry);
}
