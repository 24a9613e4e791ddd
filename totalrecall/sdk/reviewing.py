"""The SDK's methods for what assistants are told, and for the user's verdicts on it."""

from totalrecall.operations.results import FileName, Ruling, WrittenDown
from totalrecall.operations.reviewing import Judge, ListInjections, ListQuestions, WriteDown
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Entry, Injection, ReviewItem


class Reviewing(Connected):
    def get_review_items(self) -> list[ReviewItem]:
        """Return unconfirmed knowledge, and pairs that seem to contradict each other."""
        return list(map(ReviewItem.of, ListQuestions(project=self._to_read()).run(self._core)))

    def review_memory(self, id: int, verdict: Ruling, *, everywhere: bool = False, over: int | None = None) -> Entry:
        """Give a verdict: `confirm`, `wrong`, `restore`, or for a conflict `keep` (this one) or `keep-both`."""
        return Entry.of(
            Judge(id=id, verdict=verdict, project=self._project, everywhere=everywhere, over=over).run(self._core)
        )

    def write_down(self, id: int, file: FileName | None = None) -> WrittenDown:
        """Add confirmed knowledge to the repository's CLAUDE.md or AGENTS.md, unless that says it already."""
        return WriteDown(id=id, file=file).run(self._core)

    def get_injections(self, limit: int = 10, *, session_id: int | str | None = None) -> list[Injection]:
        """Return what assistants were told, newest first."""
        listing = ListInjections(project=self._to_read(), session_id=session_id, limit=limit)
        return list(map(Injection.of, listing.run(self._core)))
