/** Talking to the worker. The token arrives in the URL's fragment and stays in this origin's storage. */

const TOKEN_KEY = "totalrecall.token";

export class SignedOut extends Error {}

export function takeTokenFromAddress() {
  const token = /[#?&]token=(\w+)/.exec(location.hash);
  if (!token) return false;
  localStorage.setItem(TOKEN_KEY, token[1]);
  history.replaceState(null, "", location.pathname + location.hash.replace(token[0], ""));
  return true;
}

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", "X-Worker-Token": localStorage.getItem(TOKEN_KEY) ?? "" },
    body: body && JSON.stringify(body),
  });
  if (response.status === 401) throw new SignedOut();
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
