/** Whether everything works, and the settings. */

import { el } from "../dom.js";
import { ago, count, number, when } from "../format.js";
import { badge, button, card, facts, figures, list, page, row } from "../parts/basics.js";
import { act, ask } from "../parts/dialogs.js";
import { get, send } from "../worker.js";
import { editorList } from "./welcome.js";

/** @type {Record<string, string>} */
const SETTINGS = {
  "recall.briefing": "Brief each session at its start",
  "recall.prompts": "Recall what is relevant to a prompt",
  "recall.files": "Tell of lessons and collisions at a file",
  "recall.failures": "Tell lessons at a command or an error",
  "context.tokens": "Size of a briefing, in tokens",
  "embeddings.enabled": "Search by meaning",
  "backup.enabled": "Back up regularly",
  "backup.maxKeep": "Backups to keep",
};

/**
 * @param {string} label
 * @param {boolean} isOn
 * @param {(isOn: boolean) => Promise<unknown>} set
 */
function toggle(label, isOn, set) {
  const click = act(() => set(!isOn), `${label}: ${isOn ? "off" : "on"}.`);
  return el("button", { class: "switch", role: "switch", "aria-checked": String(isOn), "aria-label": label, click });
}

/**
 * @param {string} key
 * @param {boolean | number} value
 * @param {string | null} [warning]
 */
function settingRow(key, value, warning) {
  const label = SETTINGS[key];
  /** @param {unknown} value */
  const set = (value) => send("PUT", "/ui/settings", { key, value });
  const fields = [{ name: "value", label, value: String(value), required: true }];
  const change = () =>
    ask({ title: "Change a setting", fields }, async ({ value }) => {
      const digits = value.trim().replace(/(?<=\d)[\s,.'’](?=\d{3}(?!\d))/g, ""); // as it is shown: 2,000
      return `Saved. ${(await set(digits)).warning ?? ""}`;
    });
  return row(
    label,
    [el("code", "", key), warning && el("div", "problem", warning)],
    typeof value === "boolean" ? toggle(label, value, set) : [number(value), button("Change", change)],
  );
}

/** @param {any} job */
function jobRow({ name, last_success: at, error }) {
  return row(
    name[0].toUpperCase() + name.slice(1),
    error,
    el("span", "quiet", ago(at)),
    error ? badge("failed", "bad") : badge("ok", "good"),
  );
}

/** @param {any} plugin */
function pluginRow({ name, description, enabled, state, error }) {
  /** @param {boolean} isOn */
  async function set(isOn) {
    const { success, plugin } = await send(
      "POST",
      `/api/plugins/${encodeURIComponent(name)}/${isOn ? "enable" : "disable"}`,
    );
    if (!success) throw new Error(`${name} could not start. ${plugin.error}`);
  }
  const detail = [description, error && el("div", "problem", error)];
  return row(name, detail, enabled && badge(state, state === "error" ? "bad" : "good"), toggle(name, enabled, set));
}

/** @param {any} hub */
function hubLine({ shared, last_sync: at, error }) {
  return shared ? `${count(shared, "project")} shared. Last sync: ${ago(at)}. ${error ?? ""}` : "Nothing is shared";
}

/** @type {import("./index.js").View} */
export const health = {
  title: "Health and settings",
  isPolled: true,
  load: () => get("/ui/health"),
  render({ status, editors, jobs, backups, settings, warnings, plugins, hub, model, version }) {
    const pause = act(
      () => send("PUT", "/ui/pause", { paused: !status.paused }),
      status.paused ? "Capture is on again." : "Capture is paused.",
    );
    const hasEditor = editors.some((/** @type {any} */ editor) => editor.connected);
    const doubt = status.paused ? "paused" : !hasEditor && "no editor is connected";
    const state = [
      doubt && badge(doubt, "warn"),
      " ",
      status.problems.length ? badge("needs attention", "bad") : !doubt && badge("all is well", "good"),
    ];
    const backUp = act(() => send("POST", "/api/backup/create", {}), "A backup was made, and checked.");
    return page(
      card(
        ["Capture ", state],
        button(status.paused ? "Resume capture" : "Pause capture", pause, status.paused ? "primary" : ""),
        list(
          status.problems,
          status.paused ? "Nothing is recorded until you resume." : `Last capture: ${ago(status.last_capture)}.`,
        ),
      ),
      figures({
        Memories: number(status.memories),
        "In the spool": number(status.spooled),
        "Set aside": number(status.set_aside),
        "To be embedded": number(status.unembedded),
      }),
      el(
        "div",
        "two",
        el(
          "div",
          "stack",
          card("Editors", null, editorList(editors, status.paused)),
          card(
            "Settings",
            null,
            list(Object.keys(SETTINGS).map((key) => settingRow(key, settings[key], warnings[key]))),
          ),
          card(
            "This installation",
            null,
            facts({
              Search: status.semantic
                ? `By keyword and meaning, with ${model}`
                : `By keyword only. ${status.model_problem ?? "The model is loading."}`,
              Data: el("code", "", status.data_dir),
              Hub: hubLine(hub),
              Version: version,
              API: el("a", { href: "/api/docs" }, "Every route"),
            }),
          ),
        ),
        el(
          "div",
          "stack",
          card(
            "Backups",
            button("Back up now", backUp),
            list(
              backups.map((/** @type {any} */ { name, created_at: at, size }) =>
                row(when(at), name, el("span", "quiet", count(size, "entry", "entries"))),
              ),
              "There is none yet.",
            ),
          ),
          card("Plugins", null, list(plugins.map(pluginRow))),
          card(
            "Jobs",
            null,
            list(jobs.map(jobRow), "None has run yet. The first run a few seconds after the worker starts."),
          ),
        ),
      ),
    );
  },
};
