"""The SDK's methods for lessons."""

from totalrecall.operations.lessons import Lesson, ListLessons, SavedLesson, SaveLesson
from totalrecall.operations.results import Labels
from totalrecall.sdk.base import Connected


class Lessons(Connected):
    def save_lesson(
        self,
        kind: str,
        text: str,
        *,
        commands: Labels = None,
        files: Labels = None,
        errors: Labels = None,
        topics: Labels = None,
        replaces: int | None = None,
        content_session_id: str | None = None,
    ) -> SavedLesson:
        """Save a `preference`, a `pitfall` or a `fact` as the assistant's note, or strengthen the one that says it."""
        return SaveLesson(
            project=self._to_read(),
            session=content_session_id,
            kind=kind,
            text=text,
            commands=commands,
            files=files,
            errors=errors,
            topics=topics,
            replaces=replaces,
        ).run(self._core)

    def get_lessons(self) -> list[Lesson]:
        """Return the project's lessons, the strongest first."""
        return ListLessons(project=self._to_read()).run(self._core)
