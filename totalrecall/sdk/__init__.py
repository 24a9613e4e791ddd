"""The Python SDK. It opens the database itself, so it works with or without a worker, from any thread."""

from typing import TYPE_CHECKING

from totalrecall.operations.lessons import Lesson, SavedLesson
from totalrecall.operations.reading import Page
from totalrecall.operations.results import Consolidated, DecayStats, EmbeddingStats, Forgotten, Report, Standup, Sweep
from totalrecall.sdk.answers import Blame, FileChange, Milestone, Routine
from totalrecall.sdk.asking import Asking
from totalrecall.sdk.lessons import Lessons
from totalrecall.sdk.reading import Reading
from totalrecall.sdk.results import (
    Checkpoint,
    Context,
    Edited,
    Entry,
    Injection,
    KnowledgeId,
    Matches,
    Message,
    Observation,
    Prompt,
    ReviewItem,
    SearchResult,
    Session,
    SmartContext,
    StoredId,
    Summary,
    Task,
)
from totalrecall.sdk.reviewing import Reviewing
from totalrecall.sdk.searching import Searching
from totalrecall.sdk.sessions import Sessions
from totalrecall.sdk.storing import Storing
from totalrecall.sdk.upkeep import Upkeep

if TYPE_CHECKING:
    from totalrecall.sdk.contexts import Contexts

__all__ = [
    "Blame",
    "Checkpoint",
    "Consolidated",
    "Context",
    "DecayStats",
    "Edited",
    "EmbeddingStats",
    "Entry",
    "FileChange",
    "Forgotten",
    "Injection",
    "KnowledgeId",
    "Lesson",
    "Matches",
    "Message",
    "Milestone",
    "Observation",
    "Page",
    "Prompt",
    "Report",
    "ReviewItem",
    "Routine",
    "SavedLesson",
    "SearchResult",
    "Session",
    "SmartContext",
    "Standup",
    "StoredId",
    "Summary",
    "Sweep",
    "Task",
    "TotalRecall",
]


class TotalRecall(Storing, Searching, Reading, Asking, Sessions, Lessons, Reviewing, Upkeep):
    """One project's memory. `totalrecall.create_total_recall` opens it."""

    @property
    def contexts(self) -> "Contexts":
        from totalrecall.sdk.contexts import Contexts

        return Contexts(self._core, self._project)
