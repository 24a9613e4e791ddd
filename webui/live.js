/** The live feed's connection. It comes back by itself, from where it left off. */

import { call } from "./api.js";

const RETRY_MS = 1500;

/** @typedef {{seq: number, event: string, data: any}} Notice */

/**
 * @param {(notice: Notice) => void} onNotice
 * @param {() => void} onLost
 */
export function follow(onNotice, onLost) {
  let after = "";

  function retry() {
    onLost();
    setTimeout(() => connect().catch(retry), RETRY_MS);
  }

  async function connect() {
    const { ticket } = await call("/api/ticket", {});
    const socket = new WebSocket(`ws://${location.host}/ws?${new URLSearchParams({ ticket, after })}`);
    socket.onclose = retry;
    socket.onmessage = (message) => {
      const notice = JSON.parse(message.data);
      after = String(notice.seq);
      onNotice(notice);
    };
  }

  connect().catch(retry);
}
