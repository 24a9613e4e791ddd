"""The one way to change a memory. Whatever is stored has been validated, redacted, deduplicated and indexed here."""

import getpass
import hashlib
import uuid
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from totalrecall.language.text import well_formed
from totalrecall.memory.checks import check_labels, check_text
from totalrecall.memory.cleaning import clean_labels, cleaned
from totalrecall.memory.contradictions import contradicts
from totalrecall.memory.recurring import SessionSecrets
from totalrecall.memory.redaction import holds_secret, redact_values
from totalrecall.model.kinds import Context, Details, Knowledge
from totalrecall.model.records import (
    MAX_TITLE,
    OBSERVATIONS,
    Draft,
    Memory,
    Progress,
    Saved,
    Scope,
    Session,
    SnapshotItem,
)
from totalrecall.model.verdicts import USER, Verdict, VerdictKind
from totalrecall.store import Store
from totalrecall.store.attachments import attachment_gid
from totalrecall.store.memory_changes import MemoryChanges
from totalrecall.store.stored_text import StoredText
from totalrecall.store.versions import Version
from totalrecall.times import SECOND, Clock

SNAPSHOT_SIZE = 10
KNOWLEDGE_COMPARED = 500  # the newest entries, with each new one
_BOOKKEEPING = (
    "exhausted",
    "repeated",
    "restated",
    "overridden",
)  # verdicts that do not count as a change of their memory
_MOST_CONFLICTS = 3
_MANY = 100  # to delete at once: at least so many, and one in so many of the store

# Saving the same observation again within this many seconds is a repeat.
_REPEAT_SECONDS = {"file-write": 10, "file-read": 60, "delegation": 60, "research": 120}
_DEFAULT_REPEAT_SECONDS = 30


def gid_for(key: str) -> str:
    """Return the global id for an event's key.

    The same event has the same global id on every machine, however it arrived.
    """
    return hashlib.sha256(well_formed(key).encode()).hexdigest()[:32]


def prepare(draft: Draft) -> StoredText:
    """Do the costly part of inserting, which can be done ahead and in another process."""
    return StoredText.of(*cleaned(draft))


class Writer:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._table = MemoryChanges(store)

    def save(self, draft: Draft) -> Saved:
        """Store what someone asked to keep. A repeat returns the original with created=False."""
        given, draft = draft, self._without_known_secrets(draft)
        removed = holds_secret(given.texts) or draft.texts != given.texts
        draft, content_hash = cleaned(draft)
        is_cut = draft.is_cut_in_briefing
        with self._store.transaction():
            if original := self._original_of(draft, content_hash):
                if draft.confirmed and not original.confirmed:
                    self.judge(original, "confirmed")
                if draft.kind == "knowledge":  # its severity or confidence may be new
                    self.rewrite(original, replace(original, details=_merged(original.details, draft.details)))
                return Saved(original.id, created=False, secrets_removed=removed, cut_in_briefing=is_cut)
            memory_id = self._add(draft, uuid.uuid4().hex, content_hash)
            conflicts = self.conflicts_of(memory_id) if draft.kind == "knowledge" else []
            return Saved(memory_id, True, conflicts, removed, is_cut)

    def conflicts_of(self, memory_id: int) -> list[Memory]:
        pairs = self._store.conflicts.involving(memory_id)
        return self._store.memories.get_many(other for pair in pairs for other in pair if other != memory_id)

    def record(self, key: str, draft: Draft, sources: Iterable[int] = ()) -> int | None:
        """Store what happened, once per key. None if it is stored already, or was forgotten."""
        with self._store.db.joined():
            if self.has_seen(key):
                return None
            return self.insert(gid_for(key), draft, sources)

    def insert(self, gid: str, draft: Draft, sources: Iterable[int] = ()) -> int:
        """Store what has its global id already."""
        draft, content_hash = cleaned(draft)
        with self._store.db.joined():
            memory_id = self._add(draft, gid, content_hash)
            self._table.add_sources(memory_id, sources)
            return memory_id

    def insert_prepared(self, gid: str, place: Draft, text: StoredText, sources: Iterable[int] = ()) -> int:
        """Store a captured record whose text has been through `prepare`. Call it inside a transaction."""
        memory_id = self._table.add(place, gid, text, self._time_of(place))
        self._table.add_sources(memory_id, sources)
        return memory_id

    def keep_version(self, memory_id: int, version: Version) -> None:
        """Store an earlier version of a context, unless it was forgotten."""
        owner = self._store.memories.gids_of([memory_id])[memory_id]
        if attachment_gid(owner, version.created_at) not in self._store.tombstones:
            self._store.versions.add(memory_id, Version(**redact_values(vars(version))))

    def has_seen(self, key: str) -> bool:
        return self._store.memories.is_known(gid_for(key))

    def rewrite(self, memory: Memory, draft: Draft, *, changes: str = "", author: str | None = None) -> None:
        """Change a memory. A context gets a new version if its content changes, or `changes` describes one."""
        draft, content_hash = cleaned(self._without_known_secrets(draft))
        if isinstance(draft.details, Context) and (changes or draft.content != memory.content):
            check_text("changes", changes, MAX_TITLE)
            check_text("author", author or "", MAX_TITLE)
            number = memory.details_as(Context).version
            self.keep_version(
                memory.id, Version(number, self._clock(), changes or "Edited", author or login_name(), memory.content)
            )
            head, _, patch = number.rpartition(".")
            draft = replace(draft, details=replace(draft.details, version=f"{head}.{int(patch) + 1}"))
        self._overwrite(memory, draft, content_hash)

    def overwrite(self, memory: Memory, draft: Draft) -> None:
        """Overwrite a memory with text that was edited elsewhere, and has had its version there."""
        self._overwrite(memory, *cleaned(draft))

    def _overwrite(self, memory: Memory, draft: Draft, content_hash: str) -> None:
        new = (draft.project_id, content_hash, draft.details, draft.as_of or memory.as_of)
        if new != (memory.project_id, memory.content_hash, memory.details, memory.as_of):
            with self._store.transaction():
                self._table.rewrite(memory, draft, content_hash, self._clock())
                if _is_pinned(draft) != _is_pinned(memory):
                    self.judge(memory, "pinned", holds=_is_pinned(draft))
                if draft.kind == "knowledge" and content_hash != memory.content_hash:
                    self._store.conflicts.clear(memory.id)
                    self._flag_conflicts(memory.id, draft)

    def judge(self, memory: Memory, kind: VerdictKind, other: str = "", *, holds: bool = True, who: str = USER) -> None:
        """Give a verdict on a memory, or with `holds=False` take one back."""
        verdict = Verdict(memory.gid, kind, other, holds, who=who, at=self._clock())
        # Each machine makes a session's summary by itself, so what is said of one travels with the session.
        session = self._store.sessions.get(memory.session_id or 0) if memory.kind == "summary" else None
        with self._store.db.joined():
            if self._store.verdicts.give(verdict, session):
                self._table.apply_verdicts(memory.gid, None if kind in _BOOKKEEPING else verdict.at)
                if kind == "overridden":  # it travels with the project's own rule
                    self.apply_verdicts(other)

    def restore(self, memory: Memory) -> None:
        """Take back every verdict that retires a memory."""
        for verdict in self._store.verdicts.on(memory.gid, "wrong", "replaced", "overridden"):
            self.judge(memory, verdict.kind, verdict.other, holds=False)

    def merge_verdicts(self, verdicts: Iterable[Verdict], session: Session | None = None) -> bool:
        """Take in verdicts that were given elsewhere, whose subjects may arrive later. Returns whether any was new."""
        subjects = {verdict.subject for verdict in verdicts if self._store.verdicts.merge(verdict, session)}
        for subject in subjects:
            self.apply_verdicts(subject)
        return bool(subjects)

    def apply_verdicts(self, gid: str) -> None:
        """Bring a memory into line with verdicts that were stored before it, or before what replaces it."""
        self._table.apply_verdicts(gid, None)

    def delete(self, memory: Memory) -> None:
        with self._store.db.joined():
            self._table.delete(memory)

    def delete_all(self, memories: list[Memory]) -> None:
        with self._store.db.joined():
            if len(memories) >= max(_MANY, self._store.memories.total() // _MANY):
                self._store.keywords.remove_many([memory.id for memory in memories])
            for memory in memories:
                self._table.delete(memory)

    def fold(self, memory: Memory, successor: Memory) -> None:
        """Delete a memory whose text `successor` has taken in. Its id leads there from now on."""
        self._table.hand_over(memory, successor)
        self._table.delete(memory)

    def link(self, memory_id: int, sources: Iterable[int]) -> None:
        """Note that a memory was made from others, so that it is forgotten with them."""
        self._table.add_sources(memory_id, sources)

    def count_use(self, ids: Iterable[int]) -> None:
        self._table.count_use(ids, self._clock())

    def set_platforms(self, context_id: int, platforms: list[str]) -> None:
        self._table.set_platforms(context_id, clean_labels(platforms))

    def set_past(self, memory_id: int, updated_at: int, use_count: int, last_used_at: int | None) -> None:
        """Restore the update time and usage counts of an imported memory."""
        self._table.set_past(memory_id, updated_at, use_count, last_used_at)

    def reserve_id(self, memory_id: int) -> None:
        """Have the next memory take this id, unless that has been given out."""
        self._table.skip_to(memory_id)

    def redirect(self, old_ids: list[int], successor_id: int) -> None:
        """Make these ids lead to the memory that they were consolidated into elsewhere."""
        self._table.add_folded(old_ids, successor_id)

    def checkpoint(self, session_id: int, progress: Progress, snapshot: list[Memory], at: int) -> int:
        """Store a checkpoint, with the observations that came just before it."""
        check_text("task", progress.task, required=True)
        check_labels("relevant_files", progress.relevant_files)
        for name in ("progress", "next_steps", "open_questions"):
            check_text(name, getattr(progress, name) or "")
        session = self._store.sessions.get(session_id)
        texts = SessionSecrets(self._store, session.key if session else "").remove_from(redact_values(vars(progress)))
        return self._store.checkpoints.add(session_id, Progress(**texts), list(map(SnapshotItem.of, snapshot)), at)

    def _without_known_secrets(self, draft: Draft) -> Draft:
        session = self._store.sessions.get(draft.session_id) if draft.session_id else None
        return SessionSecrets(self._store, session.key).remove_from_draft(draft) if session else draft

    def _add(self, draft: Draft, gid: str, content_hash: str) -> int:
        memory_id = self._table.add(draft, gid, StoredText.of(draft, content_hash), self._time_of(draft))
        self._flag_conflicts(memory_id, draft)
        if _is_pinned(draft) and not self._store.verdicts.ever_on(gid):
            self._store.verdicts.give(Verdict(gid, "pinned", at=self._time_of(draft)))
        return memory_id

    def _flag_conflicts(self, memory_id: int, draft: Draft) -> None:
        if draft.kind != "knowledge":
            return
        scope = Scope(project_id=draft.project_id, with_global=True, kinds=("knowledge",))
        # Lessons are many, and are compared with each other when they are saved.
        leads = self._store.memories.newest_leads(replace(scope, lessons=False), KNOWLEDGE_COMPARED)
        leads += (
            []
            if draft.is_lesson
            else self._store.memories.newest_leads(replace(scope, lessons=True), KNOWLEDGE_COMPARED)
        )
        others = (other for other in leads if other.id != memory_id)
        for other in islice((other for other in others if contradicts(draft, other)), _MOST_CONFLICTS):
            in_time = sorted([(other.created_at, other.id), (self._time_of(draft), memory_id)])
            self._store.conflicts.flag(in_time[0][1], in_time[1][1])

    def _time_of(self, draft: Draft) -> int:
        return self._clock() if draft.created_at is None else draft.created_at

    def _original_of(self, draft: Draft, content_hash: str) -> Memory | None:
        scope = Scope(project_id=draft.project_id, session_id=None if draft.kind == "knowledge" else draft.session_id)
        if draft.kind == "observation" or (draft.kind == "summary" and draft.session_id is None):
            at = self._time_of(draft)
            window = _REPEAT_SECONDS.get(draft.type, _DEFAULT_REPEAT_SECONDS) * SECOND
            scope = replace(scope, since=at - window, until=at + window)
        place = (draft.prompt_number, draft.message_index)
        for twin in self._store.memories.with_content(content_hash, scope):
            # Saying "yes" twice is not a repeat, unless it is the same turn.
            if twin.is_lesson != draft.is_lesson:  # or a note could change what the user said
                continue
            if draft.kind in OBSERVATIONS or (twin.prompt_number, twin.message_index) == place:
                return twin
        return None


def _is_pinned(draft: Draft) -> bool:
    return isinstance(draft.details, Knowledge | Context) and draft.details.pinned


def _merged(old: Details, new: Details) -> Details:
    return old.from_dict(old.as_dict() | new.as_dict())


def login_name() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return None
