/** Asking the user, and saying how an action went. */

import { el, fill } from "../dom.js";
import { announce } from "../live.js";
import { button, messageOf } from "./basics.js";

const TOAST_MS = 6000;

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [value]
 * @property {number} [rows] makes it a text area
 * @property {Record<string, string>} [choices] makes it a list of these labels, by value
 * @property {boolean} [required]
 */

/** Refuses a form, and offers somewhere else to go. */
export class Detour extends Error {
  /**
   * @param {string} message
   * @param {string} label
   * @param {string} href
   */
  constructor(message, label, href) {
    super(message);
    /** @type {HTMLElement} */
    this.link = el("a", { href, click: () => this.link.closest("dialog")?.close() }, label);
  }
}

/**
 * A modal dialog, which leaves the page when it closes.
 * @param {string} look
 * @param {string} label
 * @param {...import("../dom.js").Child} children
 */
export function openDialog(look, label, ...children) {
  const dialog = el("dialog", { class: look, "aria-label": label }, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  // A stray click must not throw away what was typed into a form.
  if (look !== "form") dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} text
 * @param {boolean} [isFailure]
 */
export function toast(text, isFailure = false) {
  document.querySelector(".toast")?.remove();
  const node = el("p", { class: "toast", role: isFailure ? "alert" : "status", popover: "manual" }, text);
  document.body.append(node);
  node.showPopover();
  setTimeout(() => node.remove(), isFailure ? 2 * TOAST_MS : TOAST_MS);
}

/**
 * @param {() => Promise<unknown>} action
 * @param {string} done
 * @returns {() => Promise<void>} runs it, and says how it went
 */
export function act(action, done) {
  return async () => {
    try {
      await action();
      toast(done);
    } catch (error) {
      toast(messageOf(error), true);
    }
    announce({ event: "edited" });
  };
}

/** @param {Field} field */
function control({ name, label, value = "", rows, choices, required }) {
  const options = Object.entries(choices ?? {}).map(([value, text]) => el("option", { value }, text));
  const attributes = { name, required, id: `field-${name}`, rows, autocomplete: "off" };
  const input = el(choices ? "select" : rows ? "textarea" : "input", attributes, options);
  if (value || !choices) input.value = value;
  return el("div", "field", el("label", { for: input.id }, label), input);
}

/**
 * A form that stays open, with the reason, when it is refused.
 * @param {{title: string, text?: string, body?: Node | false, fields?: Field[], verb?: string,
 *   isDangerous?: boolean}} question
 * @param {(values: Record<string, string>) => Promise<string>} submit returns what to tell the user
 */
export function ask({ title, text, body, fields = [], verb = "Save", isDangerous }, submit) {
  const problem = el("p", { class: "problem", role: "alert" });
  const confirm = el("button", `button ${isDangerous ? "danger" : "primary"}`, verb);
  const actions = el(
    "div",
    "actions",
    button("Cancel", () => dialog.close()),
    confirm,
  );
  const form = el(
    "form",
    "",
    el("h2", "", title),
    text && el("p", "quiet", text),
    body,
    fields.map(control),
    problem,
    actions,
  );
  const dialog = openDialog("form", title, form);
  let isTypedIn = false;
  form.addEventListener("input", () => (isTypedIn = true));
  dialog.addEventListener("cancel", (event) => {
    if (!isTypedIn) return;
    event.preventDefault();
    isTypedIn = false;
    fill(problem, "Press Escape again to discard what you typed.");
  });
  addEventListener("hashchange", () => isTypedIn || dialog.close(), { once: true });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      const done = await submit(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
      dialog.close();
      if (done) toast(done);
      announce({ event: "edited" });
    } catch (error) {
      fill(problem, messageOf(error), error instanceof Detour && [" ", error.link]);
      confirm.disabled = false;
    }
  });
}

/** @param {string} text items with commas between them */
export const commaList = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
