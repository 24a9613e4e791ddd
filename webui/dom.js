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
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes || null } : attributes)) {
    if (typeof value === "function") node.addEventListener(name, /** @type {EventListener} */ (value));
    else if (name === "style") Object.assign(node.style, value); // the policy forbids the attribute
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

/**
 * Replaces what a node holds, and gives the focus to whatever takes the place of the control that had it.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function redraw(parent, ...children) {
  const controls = () => [...parent.querySelectorAll("a, button, input, select, [tabindex]")];
  const place = controls().findIndex((control) => control === document.activeElement);
  fill(parent, ...children);
  /** @type {HTMLElement | undefined} */ (controls()[place])?.focus({ preventScroll: true });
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
