/** The token, which never leaves the page, and the proof that whoever answers has it too. See worker/proof.py. */

const TOKEN_KEY = "totalrecall.token";
const PATIENCE_MS = 20_000;

export class NoAnswer extends Error {
  message = "The worker does not answer. Start it from the tray, or run: totalrecall worker restart";
}
export class Stranger extends Error {
  message = "What answers at this address is not your worker, so it is sent nothing. Run: totalrecall open";
}

/** @type {string | null} */
let token = null;

/** @returns {boolean} whether the address held one */
export function takeTokenFromAddress() {
  const given = /[#?&]token=(\w+)/.exec(location.hash);
  if (!given) return false;
  localStorage.setItem(TOKEN_KEY, given[1]);
  history.replaceState(null, "", location.pathname + location.hash.replace(given[0], ""));
  return true;
}

export function dropToken() {
  token = null;
}

/** @param {Uint8Array} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {string} secret
 * @param {...string} lines
 */
async function signed(secret, ...lines) {
  const text = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", text.encode(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return hex(new Uint8Array(await crypto.subtle.sign("HMAC", key, text.encode(lines.join("\n")))));
}

/** @param {unknown} url */
function isThisPage(url) {
  const hosts = location.hostname === "localhost" ? ["127.0.0.1", "[::1]"] : [location.hostname];
  return hosts.some((host) => url === `http://${host}:${location.port || 80}`);
}

/**
 * @param {string} challenge
 * @returns {Promise<any>} null if it is no JSON
 */
async function answerTo(challenge) {
  try {
    const response = await fetch(`/ui/proof?challenge=${challenge}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    return JSON.parse(await response.text());
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw new NoAnswer();
  }
}

/**
 * Has the worker prove itself afresh.
 * @returns {Promise<string>} the pass that this run of it takes for the token; empty if the page has no token
 */
export async function provenPass() {
  const secret = (token = localStorage.getItem(TOKEN_KEY) ?? token);
  const challenge = hex(crypto.getRandomValues(new Uint8Array(16)));
  const { url, run, proof } = (await answerTo(challenge)) ?? {};
  if (!secret) return "";
  const stored = localStorage.getItem(TOKEN_KEY);
  if (!isThisPage(url) || proof !== (await signed(secret, "proof", url, String(run), challenge))) {
    // After a reload, the stranger's own script could read the storage. Until the worker is back, only this page knows.
    if (stored === secret) localStorage.removeItem(TOKEN_KEY);
    throw new Stranger();
  }
  if (!stored) localStorage.setItem(TOKEN_KEY, secret);
  return signed(secret, "pass", run);
}
