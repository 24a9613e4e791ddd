/** What an assistant was told at one moment, and why. */

import { el } from "../dom.js";
import { count, time } from "../format.js";
import { linkToMemory } from "../route.js";
import { card, dotted, list, row } from "./basics.js";
import { memoryLine, wrongButton } from "./memories.js";

/** @type {Record<string, string>} */
const REASONS = {
  start: "The session started",
  compaction: "The conversation was compacted",
  subagent: "A subagent started",
  prompt: "A prompt bore on earlier work",
  file: "The assistant opened a file that these are tied to",
  command: "The assistant ran a command that is a cue for these",
  failure: "A tool failed, and these are about that",
  ask: "The assistant was asked for lessons",
};

/** @param {any} told */
export function injection(told) {
  const size = el("span", "quiet", dotted(time(told.created_at), `≈ ${count(told.tokens, "token")}`));
  const rows = told.memories.map((/** @type {any} */ { id, score, memory }) =>
    memory
      ? row(
          memoryLine(memory),
          null,
          score !== null && el("span", "quiet", `score ${score.toFixed(2)}`),
          wrongButton(memory),
        )
      : el("span", "quiet", `#${id} is no longer stored.`),
  );
  return card(
    REASONS[told.trigger] ?? told.trigger,
    size,
    told.cause && el("p", "cause quiet", "After: ", el("a", { href: linkToMemory(told.cause.id) }, told.cause.title)),
    list(rows, told.trigger === "ask" ? "No memory was passed on." : "Only a warning was passed on."),
  );
}
