"""The SDK's methods for sessions, checkpoints and conversations."""

from os import PathLike
from pathlib import Path

from totalrecall.errors import NotFound
from totalrecall.model.records import Progress
from totalrecall.operations.history import ImportConversation
from totalrecall.operations.results import Labels, check_number, labels
from totalrecall.operations.sessions import (
    CompleteSession,
    ListTasks,
    OpenSession,
    ReadConversation,
    Resume,
    SaveCheckpoint,
)
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Checkpoint, Message, Session, Task
from totalrecall.times import Moment


class Sessions(Connected):
    def get_or_create_session(self, content_session_id: str, *, created_at: Moment | None = None) -> Session:
        self._core.catch_up()
        return Session.of(
            OpenSession(project=self._project, session=content_session_id, created_at=created_at).run(self._core)
        )

    def complete_session(self, session_id: int | str) -> None:
        CompleteSession(session=session_id).run(self._core)

    def create_checkpoint(
        self,
        session_id: int | str,
        task: str,
        *,
        progress: str | None = None,
        next_steps: str | None = None,
        open_questions: str | None = None,
        relevant_files: Labels = None,
        created_at: Moment | None = None,
    ) -> int:
        """Save a checkpoint, with a snapshot of the project's last ten observations."""
        text = Progress(
            task=task,
            progress=progress,
            next_steps=next_steps,
            open_questions=open_questions,
            relevant_files=labels("relevant_files", relevant_files),
        )
        return SaveCheckpoint(session=session_id, progress=text, created_at=created_at).run(self._core)

    def get_checkpoint(self, session_id: int | str) -> Checkpoint | None:
        if not isinstance(session_id, str):
            check_number("session_id", session_id)
        self._core.catch_up()
        try:
            checkpoint = Resume(session_id=session_id).run(self._core)
        except NotFound:
            return None
        return Checkpoint.of(checkpoint) if checkpoint else None

    def get_latest_project_checkpoint(self) -> Checkpoint | None:
        checkpoint = Resume(project=self._to_read()).run(self._core)
        return Checkpoint.of(checkpoint) if checkpoint else None

    def get_tasks(self, session: str | int | None = None) -> list[Task]:
        """Return the tasks of one session, by default the project's latest."""
        listing = ListTasks(project=self._to_read(), session=None if session is None else str(session))
        return list(map(Task.of, listing.run(self._core)))

    def get_conversation_messages(self, content_session_id: str) -> list[Message]:
        self._core.catch_up()
        return list(map(Message.of, ReadConversation(key=content_session_id).run(self._core)))

    def import_conversation_transcript(self, content_session_id: str, transcript_path: str | PathLike[str]) -> int:
        """Store an editor's transcript, tool uses included. Returns how many messages were new."""
        return ImportConversation(project=self._project, session=content_session_id, path=Path(transcript_path)).run(
            self._core
        )
