"""A summary that has outlived some of its records, and so can be added to but not made again.

What is taken back must still leave it. So we note which of its words the remaining records hold, and drop each line
with a word that they have lost since.
"""

import hashlib
import re
from dataclasses import replace
from typing import Any

from totalrecall.language.text import keep_ends
from totalrecall.language.words import content_words
from totalrecall.memory.checks import MAX_LABELS
from totalrecall.memory.kinds import Summary
from totalrecall.memory.records import MAX_CONTENT, Draft, Memory, Scope
from totalrecall.memory.summary_text import summary_text
from totalrecall.store import Store
from totalrecall.story.retractions import Retractions
from totalrecall.story.turns import is_record

_ADDED_TO = ("investigated", "learned", "completed", "notes", "delivered")
_LATEST = ("open_work", "last_request", "passing", "failing")
_FIELD_BYTES = MAX_CONTENT // 6


def is_watched(store: Store, session_id: int) -> bool:
    return store.state.get(f"watched_in.{session_id}") is not None


def watch(store: Store, session_id: int) -> None:
    """What the summary says and no record does is inherited from those that have gone."""
    told, held = _told(store, session_id), _held(store, session_id)
    _note(store, session_id, told, held, inherited=told - held)


def keep_watching(store: Store, session_id: int) -> None:
    """A later record that happens to use inherited words is not their source."""
    if is_watched(store, session_id):
        inherited = set(store.state.get(f"inherited_in.{session_id}") or ())
        _note(store, session_id, _told(store, session_id), _held(store, session_id), inherited)


def _note(store: Store, session_id: int, told: set[str], held: set[str], inherited: set[str]) -> None:
    store.state.set(f"watched_in.{session_id}", sorted((told & held) - inherited) if told else None)
    store.state.set(f"inherited_in.{session_id}", sorted(told & inherited))


def hold_as_it_is(store: Store, session_id: int) -> None:
    """While its records are expiring, until `watch`."""
    store.state.set(f"watched_in.{session_id}", [])


def stop_watching(store: Store, session_id: int) -> None:
    if is_watched(store, session_id):
        _note(store, session_id, set(), set(), set())


def tells_more(store: Store, summary: Memory, from_records: Draft | None) -> bool:
    """Whether it was written where there were records that are not here."""
    if from_records is None or (summary.files_modified and not from_records.files_modified):
        return True
    request = summary.details_as(Summary).request
    if request == from_records.details_as(Summary).request:
        return False
    # Another release may have picked other words of the same prompts, and cut the last one short.
    prompts = store.memories.oldest(Scope(session_id=summary.session_id, kinds=("prompt",), history=True), -1)
    said = content_words("\n".join(prompt.full_text for prompt in prompts))
    return not content_words(re.sub(r"\w+\.\.\.$", "", request)) <= said


def carried_on(store: Store, summary: Memory, from_records: Draft | None) -> Draft | None:
    """The summary itself if nothing has changed, and None if nothing of it is left."""
    session_id = summary.session_id or 0
    lost = set(store.state.get(f"watched_in.{session_id}") or ()) - _held(store, session_id)
    has_gone_on = from_records is not None and (from_records.as_of or 0) > summary.as_of
    if not lost and not has_gone_on:
        return summary

    def kept(items: Any) -> list[Any]:
        return [item for item in items if lost.isdisjoint(_marks(str(item)))]

    old, new = summary.details_as(Summary), from_records.details_as(Summary) if from_records else Summary()
    fields: dict[str, Any] = {"request": "".join(kept([old.request])) or new.request, "edited": False}
    for name in _ADDED_TO:
        lines = [*kept(getattr(old, name).splitlines()), *getattr(new, name).splitlines()]
        fields[name] = keep_ends("\n".join(dict.fromkeys(lines)), _FIELD_BYTES)
    for name in _LATEST:
        was = getattr(old, name)
        left = "\n".join(kept(was.splitlines())) if isinstance(was, str) else tuple(kept(was))
        fields[name] = getattr(new, name) or left
    if has_gone_on and new.request not in ("", fields["request"]):
        fields["last_request"] = new.last_request or new.request
    details = replace(old, **fields)
    files = [*kept(summary.files_modified), *(from_records.files_modified if from_records else [])]
    text = keep_ends(summary_text(details), MAX_CONTENT)
    title = "".join(kept([summary.title])) or (from_records.title if from_records else "")
    if not (text or title):
        return None
    return replace(
        summary,
        details=details,
        title=title,
        content=text or title,
        files_modified=list(dict.fromkeys(files))[:MAX_LABELS],
        as_of=max(summary.as_of, (from_records and from_records.as_of) or 0),
    )


def _told(store: Store, session_id: int) -> set[str]:
    scope = Scope(session_id=session_id, kinds=("summary",), history=True)
    return {mark for summary in store.memories.oldest(scope, -1) for mark in _marks_of(summary)}


def _held(store: Store, session_id: int) -> set[str]:
    memories = store.memories.oldest(Scope(session_id=session_id), -1)
    as_told = Retractions(store, session_id).as_told
    told = [as_told(memory) if is_record(memory) else memory for memory in memories if memory.kind != "summary"]
    return {mark for memory in told for mark in _marks_of(memory)}


def _marks_of(memory: Memory) -> set[str]:
    summary = memory.details_as(Summary)
    beside = [summary.last_request, summary.delivered, *map(str, summary.passing)]
    return _marks("\n".join([memory.title, memory.full_text, *memory.files, *beside]))


def _marks(text: str) -> set[str]:
    """Digests of its telling words, and of every three in a row."""
    words = re.findall(r"\w+", text.casefold())
    phrases = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return {hashlib.blake2s(part.encode(), digest_size=4).hexdigest() for part in {*content_words(text), *phrases}}
