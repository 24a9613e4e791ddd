"""The checkpoints that were saved on purpose, each with a snapshot of the observations that came just before it."""

import json

from totalrecall.model.records import Checkpoint, Memory, Progress, SnapshotItem
from totalrecall.store.database import Database


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, session_id: int, text: Progress, snapshot: list[SnapshotItem], at: int) -> int:
        checkpoint_id: int = self._db.value(
            "INSERT INTO checkpoints (session_id, created_at, task, progress, next_steps, open_questions,"
            " relevant_files) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *(session_id, at, text.task, text.progress, text.next_steps, text.open_questions),
            json.dumps(text.relevant_files, ensure_ascii=False),
        )
        self._db.run_each(
            "INSERT INTO checkpoint_items VALUES (?, ?, ?, ?, ?)",
            [(checkpoint_id, item.id, item.type, item.title, item.text) for item in snapshot],
        )
        return checkpoint_id

    def refresh_snapshots(self, memory: Memory) -> None:
        sql = "UPDATE checkpoint_items SET type = ?, title = ?, text = ? WHERE memory_id = ?"
        self._db.run(sql, memory.type, memory.title, SnapshotItem.of(memory).text, memory.id)

    def latest_of_session(self, session_id: int) -> Checkpoint | None:
        return next(iter(self.of_session(session_id, 1)), None)

    def of_session(self, session_id: int, limit: int = -1) -> list[Checkpoint]:
        return self._latest("c.session_id = ?", session_id, limit)

    def latest_of_project(self, project_id: int | None, outside_session: int | None = None) -> Checkpoint | None:
        return next(iter(self._latest("s.project_id = ? AND s.id IS NOT ?", project_id, outside_session, 1)), None)

    def _latest(self, where: str, *values: int | None) -> list[Checkpoint]:
        """Return the latest checkpoints that meet a condition. The last value is the limit."""
        rows = self._db.rows(
            "SELECT c.id, c.session_id, p.name, c.created_at, c.task, c.progress, c.next_steps,"
            " c.open_questions, c.relevant_files FROM checkpoints c JOIN sessions s ON s.id = c.session_id"
            f" JOIN projects p ON p.id = s.project_id WHERE {where}"
            " ORDER BY c.created_at DESC, c.id DESC LIMIT ?",
            *values,
        )
        items = "SELECT memory_id, type, title, text FROM checkpoint_items WHERE checkpoint_id = ? ORDER BY rowid"
        return [
            Checkpoint(
                id=checkpoint_id,
                session_id=session_id,
                project=project,
                created_at=at,
                automatic=False,
                task=task,
                progress=progress,
                next_steps=next_steps,
                open_questions=questions,
                relevant_files=json.loads(files),
                snapshot=[SnapshotItem(*row) for row in self._db.rows(items, checkpoint_id)],
            )
            for checkpoint_id, session_id, project, at, task, progress, next_steps, questions, files in rows
        ]
