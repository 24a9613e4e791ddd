"""The SDK's methods for what assistants are told, and for the user's verdicts on it."""

from totalrecall.memory.checks import check_number
from totalrecall.memory.reviewing import Verdict
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Entry, Injection, ReviewItem


class Reviewing(Connected):
    def get_review_items(self) -> list[ReviewItem]:
        """Unconfirmed knowledge, and pairs that seem to contradict each other."""
        return list(map(ReviewItem.of, self._core.reviewing.questions(self._project_id())))

    def review_memory(self, id: int, verdict: Verdict) -> Entry:
        """`confirm`, `wrong`, `restore`, or for a conflict `keep` (this one) or `keep-both`."""
        return Entry.of(self._core.reviewing.judge(id, verdict))

    def get_injections(self, limit: int = 10, *, session_id: int | None = None) -> list[Injection]:
        """What assistants were told, newest first."""
        check_number("limit", limit, 1)
        return list(map(Injection.of, self._core.store.injections.latest(self._project_id(), session_id, limit)))
