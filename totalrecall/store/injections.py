"""The log of what assistants were told. It holds ids, never text."""

from dataclasses import dataclass

from totalrecall.store.database import Database


@dataclass(frozen=True)
class Injection:
    id: int
    session: str
    agent: str
    trigger: str
    created_at: int
    bytes: int
    scores: dict[int, float | None]  # by memory id; None where a rule chose it, not a search


class Injections:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, session_id: int, agent: str, trigger: str, at: int, text: str, scores: dict[int, float | None]
    ) -> None:
        with self._db.transaction():
            injection_id = self._db.value(
                "INSERT INTO injections (session_id, agent, trigger, created_at, bytes)"
                " VALUES (?, ?, ?, ?, ?) RETURNING id",
                *(session_id, agent, trigger, at, len(text.encode())),
            )
            rows = [(injection_id, memory_id, score) for memory_id, score in scores.items()]
            self._db.run_each("INSERT INTO injection_items VALUES (?, ?, ?)", rows)
