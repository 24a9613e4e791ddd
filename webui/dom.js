/** Building nodes. Stored text is untrusted, so it only ever enters the page through here, as text. */

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, unknown>} attributes a class name, or attributes; a function is a listener
 * @param {...Child} children
 */
export function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(
    typeof attributes === "string" ? { class: attributes || null } : attributes,
  )) {
    if (typeof value === "function") node.addEventListener(name, /** @type {EventListener} */ (value));
    else if (name === "style")
      Object.assign(node.style, value); // the policy forbids the attribute
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, String(value));
  }
  return fill(node, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const given = /** @type {Leaf[]} */ (children.flat(4)).filter((child) => child || child === 0);
  parent.replaceChildren(...given.map((child) => (child instanceof Node ? child : String(child))));
  return parent;
}

const CONTROLS = "a, button, input, select, summary, [tabindex]";
const PRESS_POLL_MS = 50;

/**
 * @param {HTMLElement} parent
 * @returns {Map<string, HTMLElement>} each by the row that it is in, and its place there
 */
function controlsOf(parent) {
  const named = new Map();
  const counts = new Map();
  for (const control of parent.querySelectorAll(CONTROLS)) {
    const row = control.closest(".row");
    const name = row?.querySelector("a")?.href ?? row?.firstChild?.firstChild?.textContent ?? "";
    counts.set(name, (counts.get(name) ?? 0) + 1);
    named.set(`${name} ${counts.get(name)}`, control);
  }
  return named;
}

/** @param {HTMLElement} parent */
function foldsOf(parent) {
  let unnamed = 0;
  return [...parent.querySelectorAll("details")].map((fold) => ({ fold, name: fold.id || String(unnamed++) }));
}

/** @param {HTMLElement} parent */
export const unfoldedIn = (parent) => foldsOf(parent).flatMap(({ fold, name }) => (fold.open ? [name] : []));

/**
 * @param {HTMLElement} parent
 * @param {string[]} names from `unfoldedIn`
 */
export function unfold(parent, names) {
  for (const { fold, name } of foldsOf(parent)) fold.open = names.includes(name);
}

/**
 * Replaces what a node holds, and keeps the focus and whatever was unfolded.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function redraw(parent, ...children) {
  const [focused] = [...controlsOf(parent)].find(([, control]) => control === document.activeElement) ?? [];
  const unfolded = unfoldedIn(parent);
  const read = [...parent.querySelectorAll("details[open][id]:not(details:not([open]) *)")].map(({ id }) => id);
  fill(parent, ...children);
  unfold(parent, unfolded);
  // What was being read may have been pushed into a list's fold.
  for (const id of read) document.getElementById(id)?.parentElement?.closest("details")?.setAttribute("open", "");
  if (focused) (controlsOf(parent).get(focused) ?? parent).focus({ preventScroll: true });
}

/**
 * Waits while something in a node is held down, as a redraw would swallow that click.
 * @param {HTMLElement} node
 */
export async function released(node) {
  while (node.matches(":active")) await new Promise((resume) => setTimeout(resume, PRESS_POLL_MS));
}

/**
 * @param {() => void} action
 * @param {number} milliseconds
 * @returns {() => void} runs the action that much later, once for all calls in between
 */
export function soon(action, milliseconds) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      action();
    }, milliseconds);
  };
}
