/** Talking to the worker, which proves itself before every request. */

import { NoAnswer, provenPass } from "./proof.js";

export class SignedOut extends Error {}
export class EditedMeanwhile extends Error {}
export class NotFound extends Error {}
/** Its cause is the id of what has the name. */
export class NameTaken extends Error {}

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
  const pass = await provenPass();
  const headers = { "Content-Type": "application/json", "X-Worker-Token": pass };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new NoAnswer();
  });
  // A pass is refused only if the worker that it was made for has just gone.
  if (response.status === 401 && pass) throw new NoAnswer();
  if (response.status === 401) throw new SignedOut("This browser is signed out. Run: totalrecall open");
  const answer = await response.json();
  if (response.status === 409 && answer.namesake) throw new NameTaken(answer.error, { cause: answer.namesake });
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
