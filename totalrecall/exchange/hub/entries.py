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
from totalrecall.model.kinds import Story
from totalrecall.model.records import Memory
from totalrecall.model.verdicts import USER
from totalrecall.store import Store
from totalrecall.store.hub import SESSION_KEY, Agreed, HubShare
from totalrecall.store.tombstones import Erasure

# The kinds of an entry without a body. What was removed may come again; what was forgotten never does.
REMOVED, FORGOTTEN = "removed", "forgotten"
ANY_VERSION = -1  # in place of the number of the version that an entry was made from
_BY, _KEEPS_BACKUPS = "by:", "keeps-backups"  # among the edits of a forgetting
_NOT_TEXT = ("platforms", "pinned")  # the first is true of one machine, and the second is a verdict
BEHIND = "behind"  # in place of an edit's id, so that whatever is here counts as new to the hub
_EDITS_KEPT = 200
FORMAT = 2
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
    format: int = FORMAT
    session: PortableSession
    checkpoints: list[PortableCheckpoint]


def last_edit(edits: str) -> str:
    return edits.rpartition(" ")[2]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Version:
    """A memory as the hub has it. Text and verdicts merge apart, so an edit here and a verdict there both hold."""

    memory: PortableMemory

    @cached_property
    def text(self) -> str:
        m = self.memory
        if self.is_story:  # its title and content are rendered by each machine
            return digest([fact.model_dump() for fact in m.facts])
        details = {name: value for name, value in m.details.items() if name not in _NOT_TEXT}
        versions = sorted((version.version, version.content) for version in m.versions)
        return digest(m.type, m.title, m.content, m.concepts, m.files_read, m.files_modified, details, versions)

    @cached_property
    def standing(self) -> str:
        return digest(sorted((v.subject, v.kind, v.other, v.holds, v.revision) for v in self.memory.verdicts))

    @property
    def is_story(self) -> bool:
        return self.memory.details.get("form") == Story.form

    @property
    def edit(self) -> str:
        # The time only tells a return to earlier text from that text itself. It orders nothing.
        return digest(self.text, self.standing, self.is_story or self.memory.updated_at)


def is_for_a_team(kind: str, is_confirmed: bool) -> bool:
    """Return whether a knowledge-only share carries it: only what its author saved on purpose or confirmed."""
    return kind == "knowledge" and is_confirmed


def is_shared(store: Store, share: HubShare, memory: Memory) -> bool:
    """Return whether the hub gets this memory. What came from a git repository reaches each machine by git."""
    in_git = memory.kind in ("knowledge", "context") and store.sharing.share_of(memory.gid)
    is_wanted = not share.knowledge_only or is_for_a_team(memory.kind, memory.confirmed)
    if is_wanted and isinstance(memory.details, Story):
        # Each machine derives a story from the records, so it travels only if some had expired before they could.
        session = store.sessions.get(memory.session_id or 0)
        gone = (
            [fact.source_gid for fact in store.facts.without_sources(memory.id)]
            if session and session.story_kept_until
            else []
        )
        return not set(gone) <= store.hub.agreed(share, gone).keys()
    return is_wanted and memory.state != "held" and not (in_git and in_git.incoming)


def version_of(store: Store, share: HubShare, memory: Memory) -> Version:
    """Return a memory as it travels, without what is true of this machine alone."""
    portable = portable_memory(store, memory)
    portable.project_gid, portable.use_count, portable.last_used_at, portable.stale = _ANY_PROJECT, 0, None, False
    # A prompt's id says nothing to a team that does not get the prompt.
    private = ("hidden", "restated") if share.knowledge_only else ("hidden",)
    portable.verdicts = [v for v in portable.verdicts if v.kind not in private]
    if portable.facts and not store.facts.without_sources(memory.id):
        portable.facts = []
    if share.knowledge_only:
        sources = store.memories.with_gids(portable.sources) if portable.sources else []
        portable.session, portable.sources = None, [source.gid for source in sources if source.kind == "knowledge"]
    return Version(portable)


def outgoing(store: Store, share: HubShare, key: str, base: Agreed | None, role: str) -> tuple[Entry, Agreed] | None:
    """Return the entry to send, and what is agreed once it has arrived. None if the hub need not hear of it."""
    text = standing = ""
    seq = base.seq if base else 0
    if base and base.seq and last_edit(base.edits) == FORGOTTEN:  # its author may have restored it, for themselves
        return None
    if erasure := store.tombstones.erasure_of(key):
        if not (erasure.to_hub and base):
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
            for verdict in version.memory.verdicts:
                verdict.who = role if verdict.who == USER else verdict.who
            kind, body = memory.kind, json.dumps({"format": FORMAT} | version.memory.model_dump(exclude_defaults=True))
            edit, text, standing = version.edit, version.text, version.standing
        elif base and memory.kind == "summary" and version_of(store, share, memory).text != base.text:
            # The hub's copy may quote what has been forgotten since, and its new text is not to be sent.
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
    is_the_same = text and base and (base.text, base.standing) == (text, standing) and edits[-1:] != [BEHIND]
    if base and base.seq and (is_the_same or edits[-1:] == [edit]):
        return None
    line = " ".join([*(earlier for earlier in edits[-_EDITS_KEPT:] if earlier != edit), edit])
    return Entry(key, seq, kind, line, body), Agreed(key, seq, line, text, standing, base.links if base else None)


def _session_body(store: Store, share: HubShare, key: str) -> str | None:
    session = store.sessions.with_key(key)
    if share.knowledge_only or session is None or session.project_id != share.project_id:
        return None
    saved = store.checkpoints.of_session(session.id)
    return SessionBody(
        session=portable_session(store, session).model_copy(
            update={"root": None, "project_gid": _ANY_PROJECT, "is_incomplete": False}
        ),
        checkpoints=[portable_checkpoint(store, session, checkpoint) for checkpoint in reversed(saved)],
    ).model_dump_json()
