/** Light, dark, or as the system has it. */

import { fill } from "../dom.js";
import { iconButton } from "../parts/basics.js";
import { icon } from "../parts/icons.js";

const THEME_KEY = "totalrecall.theme";
const THEMES = /** @type {const} */ (["system", "light", "dark"]);

const chosen = () => THEMES.find((theme) => theme === localStorage.getItem(THEME_KEY)) ?? "system";

export function applyTheme() {
  document.documentElement.dataset.theme = chosen();
}

export function themeButton() {
  const node = iconButton(chosen(), `Theme: ${chosen()}`, () => {
    localStorage.setItem(THEME_KEY, THEMES[(THEMES.indexOf(chosen()) + 1) % THEMES.length]);
    applyTheme();
    node.title = node.ariaLabel = `Theme: ${chosen()}`;
    fill(node, icon(chosen()));
  });
  return node;
}
