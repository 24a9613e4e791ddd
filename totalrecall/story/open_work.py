"""Which next steps are still open, now that later sessions have run."""

from collections import defaultdict
from collections.abc import Iterator

from totalrecall.language.words import content_words
from totalrecall.memory.records import Memory

_ASKED, _REPORTED = ("request", "last_request"), ("completed", "next_steps")
_OPEN_WORDS = content_words("still open next step todo remaining left need yet")


def still_open(summaries: list[Memory]) -> Iterator[tuple[Memory, str]]:
    """Newest first. A step that a later session of its project took up is that session's to tell of."""
    said_in: dict[int, list[set[str]]] = defaultdict(list)
    checked_in: dict[int, list[str]] = defaultdict(list)
    for summary in sorted(summaries, key=lambda summary: summary.as_of, reverse=True):
        details, later, checks_since = summary.details, said_in[summary.project_id], checked_in[summary.project_id]
        for step in filter(str.strip, details.get("next_steps", "").split("\n")):
            if step.startswith("Still failing: "):
                is_settled = any(step.removeprefix("Still failing: ").startswith(check) for check in checks_since)
            else:
                words = content_words(step) - _OPEN_WORDS
                is_settled = any(2 * len(words & said) > len(words) for said in later)
            if not is_settled:
                yield summary, step
        taken_up = _ASKED + _REPORTED if summary.files_modified else _REPORTED  # to ask about a step is not to do it
        later.append(content_words(" ".join(details.get(name, "") for name in taken_up)))
        checks_since += details.get("passing", []) + [line.partition("`:")[0] for line in details.get("failing", [])]
