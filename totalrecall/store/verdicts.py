"""The verdicts on memories, open work and sessions."""

from dataclasses import astuple, replace

from totalrecall.model.records import Session
from totalrecall.model.verdicts import Verdict, VerdictKind
from totalrecall.store.database import Database
from totalrecall.store.ledgers import Changes

_SELECT = "SELECT subject, kind, other, holds, revision, who, at FROM verdicts"


class Verdicts:
    """A verdict on a memory is given through `memory.writer`, which also brings the memory's state into line."""

    def __init__(self, db: Database, changes: Changes) -> None:
        self._db = db
        self._changes = changes

    def give(self, verdict: Verdict, session: Session | None = None) -> bool:
        """Store a verdict as the next revision of its kind. Returns False if that would change nothing.

        With a `session`, the verdict travels with that session.
        """
        old = self._find(verdict)
        if (
            (old.holds, old.who) == (verdict.holds, verdict.who)
            if old
            else not (verdict.holds or verdict.kind == "confirmed")
        ):
            return False
        return self.merge(replace(verdict, revision=old.revision + 1 if old else 1), session)

    def skip(self, session: Session, start: int, end: int) -> None:
        """Say that a session's transcript must add nothing of a period."""
        self.give(Verdict(session.key, "skipped", f"{start} {end}", at=end), session)

    def merge(self, verdict: Verdict, session: Session | None = None) -> bool:
        """Take in a verdict from elsewhere, unless a later revision is here. Returns whether it was taken."""
        if (old := self._find(verdict)) and (old.revision, old.holds) >= (verdict.revision, verdict.holds):
            return False
        with self._db.joined():
            sql = "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            self._db.run(sql, *astuple(verdict), session.id if session else None)
            if session:
                self._changes.add("session", "updated", session.id, session.key)
        return True

    def on(self, subject: str, *kinds: VerdictKind) -> list[Verdict]:
        """Return the verdicts that hold of a subject: all of them, or those of some kinds."""
        return [
            verdict for verdict in self._select("subject = ? AND holds", subject) if not kinds or verdict.kind in kinds
        ]

    def ever_on(self, subject: str) -> list[Verdict]:
        """Return a subject's verdicts, also those that were taken back."""
        return self._select("subject = ?", subject)

    def naming(self, other: str, kind: VerdictKind) -> list[Verdict]:
        """Return the verdicts of one kind that name `other`, also those that were taken back."""
        return self._select("other = ? AND other != '' AND kind = ?", other, kind)

    def travelling_with(self, gid: str) -> list[Verdict]:
        """Return the verdicts that go to other stores with a memory. An override goes with the project's own rule."""
        own = [verdict for verdict in self.ever_on(gid) if verdict.kind != "overridden"]
        return own + self.naming(gid, "overridden") + self.naming(gid, "ticked")

    def of_session(self, session_id: int) -> list[Verdict]:
        """Return those that travel with a session."""
        return self._select("session_id = ?", session_id)

    def overridden_in(self, project_id: int) -> dict[str, int]:
        """Return the global ids of the global rules that a project's current rules override, each with that rule."""
        return dict(
            self._db.rows(
                "SELECT rule.gid, own.id FROM memories rule INDEXED BY memories_by_kind"
                " CROSS JOIN verdicts v ON v.subject = rule.gid AND v.kind = 'overridden' AND v.holds"
                " CROSS JOIN memories own ON own.gid = v.other"
                " WHERE rule.project_id = 0 AND rule.kind = 'knowledge'"
                " AND own.project_id = ? AND own.state = 'current'",
                project_id,
            )
        )

    def delete_about(self, gid: str) -> None:
        """Delete the verdicts on a memory that is forgotten, and the repeats that it made."""
        self._db.run("DELETE FROM verdicts WHERE subject = ?", gid)
        self._db.run("DELETE FROM verdicts WHERE other = ? AND other != '' AND kind = 'repeated'", gid)

    def _find(self, like: Verdict) -> Verdict | None:
        return next(
            iter(self._select("subject = ? AND kind = ? AND other = ?", like.subject, like.kind, like.other)), None
        )

    def _select(self, where: str, *values: object) -> list[Verdict]:
        rows = self._db.rows(f"{_SELECT} WHERE {where} ORDER BY subject, kind, other", *values)
        return [Verdict(subject, kind, other, bool(holds), *rest) for subject, kind, other, holds, *rest in rows]
