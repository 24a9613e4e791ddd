"""What travels: one entry for each memory and session, and the digests by which versions are told apart."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, unquote

from pydantic import BaseModel

from totalrecall.exchange.portable import (
    PortableCheckpoint,
    PortableMemory,
    PortableSession,
    portable_checkpoint,
    portable_memory,
    portable_session,
)
from totalrecall.memory.records import Memory
from totalrecall.store import Store
from totalrecall.store.attachments import is_attachment
from totalrecall.store.hub import SESSION_KEY, Agreed, HubShare
from totalrecall.store.tombstones import Erasure

# The kinds of an entry without a body. What was removed may come again; what was forgotten never does.
REMOVED, FORGOTTEN = "removed", "forgotten"
ANY_VERSION = -1  # in place of the number of the version that an entry was made from
_BY, _KEEPS_BACKUPS = "by:", "keeps-backups"  # among the edits of a forgetting
_LOCAL_DETAILS = ("platforms",)
_EDITS_KEPT = 200
_ANY_PROJECT = "shared"


@dataclass(frozen=True)
class Entry:
    key: str
    seq: int  # on its way to the hub, that of the version which it was made from
    kind: str
    edits: str  # the ids of the versions that led to it, and last its own
    body: str | None

    @property
    def edit(self) -> str:
        return last_edit(self.edits)

    @property
    def forgotten_by(self) -> str | None:
        """Return the role that made this forgetting, if the entry names it."""
        return next((unquote(word.removeprefix(_BY)) for word in self.edits.split() if word.startswith(_BY)), None)

    @property
    def erasure(self) -> Erasure:
        return Erasure(self.key, to_hub=True, keeps_backups=_KEEPS_BACKUPS in self.edits.split())


class SessionBody(BaseModel):
    session: PortableSession
    checkpoints: list[PortableCheckpoint]


def last_edit(edits: str) -> str:
    return edits.rpartition(" ")[2]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Version:
    """A memory's text and its standing merge apart, so an edit here and a verdict there both hold."""

    memory: PortableMemory

    @cached_property
    def text(self) -> str:
        m = self.memory
        details = {name: value for name, value in m.details.items() if name not in _LOCAL_DETAILS}
        versions = sorted((version.version, version.content) for version in m.versions)
        return digest(m.type, m.title, m.content, m.concepts, m.files_read, m.files_modified, details, versions)

    @cached_property
    def standing(self) -> str:
        m = self.memory
        return digest(m.state, m.confirmed, m.replaced_by, sorted(gid for gid, gone in m.conflicts.items() if gone))

    @property
    def edit(self) -> str:
        # The time only tells a return to earlier text from that text itself. It orders nothing.
        return digest(self.text, self.standing, self.memory.updated_at)


def is_for_a_team(kind: str, is_confirmed: bool) -> bool:
    """Return whether a knowledge-only share carries it: only what its author saved on purpose or confirmed."""
    return kind == "knowledge" and is_confirmed


def is_shared(store: Store, share: HubShare, memory: Memory) -> bool:
    """Return whether the hub gets this memory. What came from a git repository reaches each machine by git."""
    in_git = memory.kind in ("knowledge", "context") and store.sharing.share_of(memory.gid)
    is_wanted = not share.knowledge_only or is_for_a_team(memory.kind, memory.confirmed)
    return is_wanted and memory.state != "held" and not (in_git and in_git.incoming)


def version_of(store: Store, share: HubShare, memory: Memory) -> Version:
    """Without what is true of this machine alone."""
    portable = portable_memory(store, memory)
    portable.project_gid, portable.use_count, portable.last_used_at, portable.stale = _ANY_PROJECT, 0, None, False
    if share.knowledge_only:
        sources = store.memories.with_gids(portable.sources) if portable.sources else []
        portable.session, portable.sources = None, [source.gid for source in sources if source.kind == "knowledge"]
    return Version(portable)


def outgoing(store: Store, share: HubShare, key: str, base: Agreed | None, role: str) -> tuple[Entry, Agreed] | None:
    """The entry to send, and what is agreed once it has arrived. None if the hub need not hear of it."""
    text = standing = ""
    seq = base.seq if base else 0
    if base and base.seq and last_edit(base.edits) == FORGOTTEN:  # its author may have restored it, for themselves
        return None
    if erasure := store.tombstones.erasure_of(key):
        if not (erasure.to_hub and (base or is_attachment(key))):
            return None
        line = " ".join([f"{_BY}{quote(role)}", *([_KEEPS_BACKUPS] if erasure.keeps_backups else []), FORGOTTEN])
        return Entry(key, seq, FORGOTTEN, line, None), Agreed(key, seq, line, "", "")
    if key.startswith(SESSION_KEY):
        if not (body := _session_body(store, share, key.removeprefix(SESSION_KEY))):
            return None
        kind, edit = "session", digest(body)
    elif (memory := store.memories.with_gid(key)) and memory.project_id == share.project_id:
        if is_shared(store, share, memory):
            version = version_of(store, share, memory)
            version.memory.author = memory.author or role
            kind, body = memory.kind, version.memory.model_dump_json(exclude_defaults=True)
            edit, text, standing = version.edit, version.text, version.standing
        elif base and memory.kind == "summary" and store.state.get(f"forgotten_in.{memory.session_id}"):
            # It was sent before the share was narrowed, and may quote what has been forgotten. Its new text is not
            # ours to send, so it is taken off, and a machine that shares the session writes it again.
            if version_of(store, share, memory).text == base.text:
                return None
            kind, edit, body, seq = REMOVED, REMOVED, None, ANY_VERSION
        else:
            return None
    elif base and key not in store.tombstones:
        kind, edit, body = REMOVED, REMOVED, None
        if share.knowledge_only and store.changes.was_deleted("summary", key):
            seq = ANY_VERSION  # as its versions are not pulled
        elif not base.edits:
            return None
    else:  # it was never sent, or has only expired here
        return None
    edits = base.edits.split() if base else []
    if base and base.seq and last_edit(base.edits) == edit:
        return None
    line = " ".join([*(earlier for earlier in edits[-_EDITS_KEPT:] if earlier != edit), edit])
    return Entry(key, seq, kind, line, body), Agreed(key, seq, line, text, standing, base.links if base else None)


def _session_body(store: Store, share: HubShare, key: str) -> str | None:
    session = store.sessions.with_key(key)
    if share.knowledge_only or session is None or session.project_id != share.project_id:
        return None
    saved = [checkpoint for checkpoint in store.checkpoints.of_session(session.id) if not checkpoint.automatic]
    return SessionBody(
        session=portable_session(store, session).model_copy(update={"root": None, "project_gid": _ANY_PROJECT}),
        checkpoints=[portable_checkpoint(store, session, checkpoint) for checkpoint in reversed(saved)],
    ).model_dump_json()
