"""The texts that can be forgotten though they are no memories: a context's earlier versions, and saved checkpoints."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from totalrecall.store.database import Database

AttachmentKind = Literal["earlier version", "checkpoint"]
_TABLES = {"earlier version": "versions", "checkpoint": "checkpoints"}
_SELECT = """
SELECT 'earlier version', v.rowid, m.gid, m.project_id, m.session_id, v.created_at,
       concat_ws(char(10), v.content, v.changes, v.author)
FROM versions v JOIN memories m ON m.id = v.memory_id
UNION ALL
SELECT 'checkpoint', c.id, s.key, s.project_id, s.id, c.created_at,
       concat_ws(char(10), c.task, c.progress, c.next_steps, c.open_questions, c.relevant_files)
FROM checkpoints c JOIN sessions s ON s.id = c.session_id"""


def attachment_gid(owner: str, created_at: int) -> str:
    """Return the global id of what was attached to a context or a session at this time."""
    return f"attached-{hashlib.sha256(f'{owner}:{created_at}'.encode()).hexdigest()[:32]}"


def is_attachment(gid: str) -> bool:
    return gid.startswith("attached-")


@dataclass(frozen=True)
class Attachment:
    kind: AttachmentKind
    row: int
    owner: str  # the context's global id, or the session's key
    project_id: int
    session_id: int | None
    created_at: int
    text: str

    @property
    def gid(self) -> str:
        return attachment_gid(self.owner, self.created_at)


class Attachments:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Attachment]:
        return [Attachment(*row) for row in self._db.rows(_SELECT)]

    def delete(self, attachment: Attachment) -> None:
        self._db.run(f"DELETE FROM {_TABLES[attachment.kind]} WHERE rowid = ?", attachment.row)
