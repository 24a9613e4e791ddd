/** Where the user was in each entry of the tab's history, so that Back and a reload return there. */

import { unfold, unfoldedIn } from "./dom.js";

/**
 * @typedef {object} Place
 * @property {number} [top] how far the view was scrolled
 * @property {string[]} [unfolded]
 * @property {number} [hit] the search result that was opened
 * @property {{anchor: import("./parts/long-list.js").Anchor, oldest: number}} [feed]
 * @property {number[]} [runs] of reads that are unfolded in the feed
 */

let entry = "";
/** @type {Place} */
let place = {};
let isDrawn = false;
let panels = 0;

/** What a view or a dialog notes here is there again when the user comes back. */
export const kept = () => place;

/** Whether the view itself is in the history, behind the panels that were opened from it. */
export const hasPanels = () => panels > 0;

/** Goes back to the view itself, so that Back then leads to the view before. */
export const leavePanels = () => history.go(-panels);

/**
 * @param {boolean} isSameView a panel that opens beside a view leaves the user where they are
 * @param {boolean} opensPanel whether going back would close it and do nothing else
 */
export function enterPlace(isSameView, opensPanel) {
  panels = history.state?.panels ?? (opensPanel ? panels + 1 : 0);
  if (!isSameView) {
    entry = history.state?.entry ?? `totalrecall.place.${Math.random()}`;
    place = JSON.parse(sessionStorage.getItem(entry) ?? "{}");
    isDrawn = false;
  }
  history.replaceState({ entry, panels }, "");
}

/** @param {HTMLElement} main */
export function leavePlace(main) {
  if (isDrawn) Object.assign(place, { top: main.scrollTop, unfolded: unfoldedIn(main) });
  sessionStorage.setItem(entry, JSON.stringify(place));
}

/**
 * @param {HTMLElement} main with its view drawn
 * @returns {boolean} whether the user has been here before
 */
export function returnToPlace(main) {
  isDrawn = true;
  if (place.unfolded) unfold(main, place.unfolded);
  main.scrollTo(0, place.top ?? 0);
  return place.top !== undefined;
}
