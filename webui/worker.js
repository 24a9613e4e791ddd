/** Talking to the worker. The token arrives in the URL's fragment and stays in this origin's storage. */

const TOKEN_KEY = "totalrecall.token";

export class SignedOut extends Error {}
export class EditedMeanwhile extends Error {}
export class NotFound extends Error {}

/** @returns {boolean} whether the address held one */
export function takeTokenFromAddress() {
  const token = /[#?&]token=(\w+)/.exec(location.hash);
  if (!token) return false;
  localStorage.setItem(TOKEN_KEY, token[1]);
  history.replaceState(null, "", location.pathname + location.hash.replace(token[0], ""));
  return true;
}

/** @param {Record<string, unknown>} values those that are empty are left out */
export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-Worker-Token": localStorage.getItem(TOKEN_KEY) ?? "" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The worker does not answer. Start it from the tray, or run: totalrecall worker start");
  });
  if (response.status === 401) throw new SignedOut("This browser is signed out. Run: totalrecall open");
  const answer = await response.json();
  if (response.status === 409) throw new EditedMeanwhile(answer.error);
  if (!response.ok) throw new (response.status === 404 ? NotFound : Error)(answer.error);
  return answer;
}

/**
 * @param {string} path
 * @param {Record<string, unknown>} [query]
 */
export function get(path, query = {}) {
  return send("GET", path + queryString(query));
}
