"""The SDK's methods that answer a developer's questions."""

import os

from totalrecall.operations.asking import BlameFile, ListRoutines, TraceTerm
from totalrecall.sdk.answers import Blame, Milestone, Routine
from totalrecall.sdk.base import Connected


class Asking(Connected):
    def blame(self, path: str | os.PathLike[str], *, limit: int = 10) -> Blame:
        """Return the tasks that changed a file, newest first, or with `PATH:LINE`, the one behind that line."""
        given = os.fspath(path) if isinstance(path, os.PathLike) else path
        return Blame.of(BlameFile(project=self._to_read(), path=given, limit=limit).run(self._core))

    def history(self, term: str) -> list[Milestone]:
        """Return when a name or a decision came, changed and went, from commits and sessions, oldest first."""
        return list(map(Milestone.of, TraceTerm(project=self._to_read(), term=term).run(self._core).milestones))

    def how(self, topic: str | None = None, *, limit: int = 20) -> list[Routine]:
        """Return the commands that work here: for test, lint, types, build or run, or those with some word."""
        return list(map(Routine.of, ListRoutines(project=self._to_read(), topic=topic, limit=limit).run(self._core)))
