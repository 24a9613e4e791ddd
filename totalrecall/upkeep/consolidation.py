"""Folding near-repeats into one entry that holds all of their text. Knowledge is never touched."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from totalrecall.language.similarity import compare
from totalrecall.language.words import content_words
from totalrecall.memory.checks import MAX_LABELS
from totalrecall.memory.folding import originals_of, own_title, title_prefix
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import CommandRun, Observation
from totalrecall.model.records import MAX_CONTENT, MAX_TITLE, Memory, Scope
from totalrecall.store import Store
from totalrecall.times import HOUR, Clock, local_day

_SEPARATOR = "\n---\n"
_ALIKE = 0.6  # the share of their words that two texts have in common
_PAGE = 500
_OPEN_GROUPS = 50  # compared with each new observation
_LARGEST_GROUP = 200
_STILL_WORKING = HOUR


@dataclass(frozen=True)
class Consolidated:
    merged: int  # entries that took others in
    removed: int


def folded_texts(memory: Memory) -> list[str]:
    """Return the text of each entry that it holds, oldest first."""
    return memory.content.split(_SEPARATOR) if memory.details_as(Observation).folded else [memory.content]


def _words(text: str) -> set[str]:
    return {word for word in content_words(text[:2000]) if not word.isdecimal()}


def _text_beside(memory: Memory, successor: Memory) -> str:
    """Return a memory's text, under whatever of its day and title differs from the one that takes it in."""
    day, title = local_day(memory.created_at), own_title(memory)
    heading = [day.isoformat()] if day != local_day(successor.created_at) else []
    if title != own_title(successor):
        heading.append(title)
    return "\n".join(filter(None, [" ".join(heading), memory.full_text]))


@dataclass
class _Group:
    title: set[str]
    words: set[str]
    members: list[Memory] = field(default_factory=list)
    size: int = 0

    def takes(self, other: "_Group", memory: Memory) -> bool:
        if self.size + other.size > MAX_CONTENT or len(self.members) >= _LARGEST_GROUP:
            return False
        if memory.origin == "tool":
            return own_title(memory) == own_title(self.members[0])
        # A title says enough only where a file says what it is about.
        same_subject = bool(memory.files) and self.title == other.title
        return same_subject or compare(self.words, other.words).of_both > _ALIKE


class Consolidation:
    def __init__(self, store: Store, writer: Writer, clock: Clock) -> None:
        self._store = store
        self._writer = writer
        self._clock = clock

    def run(
        self,
        scope: Scope,
        *,
        dry_run: bool = False,
        only_captured: bool = False,
        on_read: Callable[[int], None] = lambda _: None,
    ) -> Consolidated:
        merged = removed = 0
        # Two machines could fold the same entries in two ways, and each delete what the other kept.
        synced = {share.project_id for share in self._store.hub.shares() if not share.knowledge_only}
        for page in self._pages(replace(scope, kinds=("observation",))):
            wanted = [m for m in page if m.project_id not in synced and (m.origin == "tool" or not only_captured)]
            for members in self._groups(wanted):
                if dry_run or self._fold(members):
                    merged, removed = merged + 1, removed + len(members) - 1
            on_read(len(page))
        return Consolidated(merged, removed)

    def _pages(self, scope: Scope) -> Iterator[list[Memory]]:
        after = None
        while page := self._store.memories.oldest(scope, _PAGE, after=after):
            after = (page[-1].created_at, page[-1].id)
            yield page

    def _groups(self, page: list[Memory]) -> list[list[Memory]]:
        """Group repeats within one session, so that each keeps its own story.

        A session that is being written is left out.
        """
        recent = self._store.sessions.recent(None, 100)
        working = {
            s.id for s in recent if s.editor and not s.completed_at and s.last_event_at > self._clock() - _STILL_WORKING
        }
        groups: dict[object, list[_Group]] = defaultdict(list)
        for memory in page:
            if memory.session_id in working or type(memory.details) not in (Observation, CommandRun):
                continue
            text = f"{local_day(memory.created_at)} {memory.title}\n{memory.full_text}{_SEPARATOR}"
            words = _words(text) if memory.origin != "tool" else set()
            alone = _Group(_words(own_title(memory)), words, [memory], len(text.encode()))
            subject = (memory.type, memory.origin, memory.stale, *map(frozenset, (memory.files, memory.files_modified)))
            peers = groups[memory.project_id, memory.session_id, subject]
            if group := next((group for group in peers[-_OPEN_GROUPS:] if group.takes(alone, memory)), None):
                group.members.append(memory)
                group.size += alone.size
            else:
                peers.append(alone)
        return [group.members for peers in groups.values() for group in peers if len(group.members) > 1]

    def _fold(self, members: list[Memory]) -> bool:
        """Merge a group into its newest member. Return False if any of them has changed since it was read."""
        *older, successor = members
        texts = [_text_beside(member, successor) for member in older] + [successor.content]
        distinct = dict.fromkeys(part for text in texts for part in text.split(_SEPARATOR))
        folded = [gid for m in members for gid in m.details_as(Observation).folded] + [m.gid for m in older]
        originals = [one for m in members for one in originals_of(m)[:-1]] + [originals_of(m)[-1] for m in members]
        concepts = list(dict.fromkeys(concept for m in members for concept in m.concepts))
        title, details = title_prefix(folded) + own_title(successor), successor.details_as(Observation)
        with self._store.transaction():
            current = self._store.memories.get_many(m.id for m in members)
            unchanged = [(m.content_hash, m.state) for m in current] == [(m.content_hash, m.state) for m in members]
            if not unchanged or max(len(folded), len(concepts)) > MAX_LABELS:
                return False
            draft = replace(
                successor,
                title=title if len(title) <= MAX_TITLE else successor.title,
                content=_SEPARATOR.join(text for text in distinct if text and text != details.narrative),
                concepts=concepts,
                details=replace(details, folded=tuple(folded), originals=tuple(originals)),
            )
            self._writer.rewrite(successor, draft)
            self._store.tombstones.add(m.gid for m in older)  # or an import would store them again
            for memory in older:
                self._writer.fold(memory, successor)
        self._store.db.let_others_write()
        return True
