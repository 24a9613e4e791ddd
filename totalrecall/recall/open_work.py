"""Which next steps are still open, now that later sessions have run."""

from collections.abc import Iterator

from totalrecall.records import Memory
from totalrecall.words import content_words

_TAKEN_UP = ("request", "last_request", "completed", "next_steps")
_OPEN_WORDS = content_words("still open next step todo remaining left need yet")


def still_open(summaries: list[Memory]) -> Iterator[tuple[Memory, str]]:
    """From summaries that come newest first. A step that a later session took up is that session's to tell of."""
    later: list[set[str]] = []
    checks_since: list[str] = []
    for summary in summaries:
        details = summary.details
        for step in filter(str.strip, details.get("next_steps", "").split("\n")):
            if step.startswith("Still failing: "):
                is_settled = any(step.removeprefix("Still failing: ").startswith(check) for check in checks_since)
            else:
                words = content_words(step) - _OPEN_WORDS
                is_settled = any(2 * len(words & said) > len(words) for said in later)
            if not is_settled:
                yield summary, step
        later.append(content_words(" ".join(details.get(name, "") for name in _TAKEN_UP)))
        checks_since += details.get("passing", []) + [line.partition("`:")[0] for line in details.get("failing", [])]
