"""Carrying an edit of a record into what quotes it and will not be derived again."""

from dataclasses import replace
from typing import Any

from totalrecall.language.quotations import Revision, is_quoted_from, words_of
from totalrecall.memory.attribution import attributed
from totalrecall.memory.kinds import Fix, Summary
from totalrecall.memory.records import Memory, Origin, Scope
from totalrecall.memory.summary_text import summary_text
from totalrecall.memory.writer import Writer
from totalrecall.store import Store


def requote(store: Store, writer: Writer, old: Memory, content: str, by: Origin) -> None:
    """`old` is the record as it was, and `content` is its text now."""
    if not (quoting := _quoting(store, old)):
        return
    revision = Revision(old.content, content)
    for memory in quoting:
        if (new := attributed(revised(memory, revision), memory, by)) == memory:
            continue
        # What is left of a rule whose sentence was taken out would not be what the user judged.
        if memory.kind == "knowledge" and 2 * len(words_of(new.content)) < len(words_of(memory.content)):
            writer.delete(memory)
        else:
            writer.rewrite(memory, replace(new, title=new.title or new.type, content=new.content or new.type))
            store.checkpoints.refresh_snapshots(store.memories.require(memory.id))


def revised(memory: Memory, revision: Revision) -> Memory:
    # A single word is a status or an id.
    prose = {name: text for name, text in vars(memory.details).items() if isinstance(text, str) and " " in text}
    texts: dict[str, Any] = {name: revision.applied_to(text) for name, text in prose.items()}
    details = replace(memory.details, **texts)
    content = summary_text(details) if isinstance(details, Summary) else revision.applied_to(memory.content)
    return replace(memory, title=revision.applied_to(memory.title), content=content, details=details)


def _quoting(store: Store, record: Memory) -> list[Memory]:
    """A rule that the user has reworded is their own text, and so is a context."""
    found = store.memories.get_many(store.memories.derived_from([record.id]))
    remade: set[int] = set()
    if record.session_id:
        remade = store.derivations.replaceable(record.session_id)
        for memory in store.memories.oldest(Scope(session_id=record.session_id, history=True), -1):
            is_its_fix = isinstance(memory.details, Fix) and record.id in store.derivations.sources_of(memory.id)
            if memory.details_as(Summary).edited or (is_its_fix and memory not in found):
                found.append(memory)
    return [
        memory
        for memory in found
        if memory.id not in remade
        and memory.replaced_by != record.id  # its earlier text, which is history
        and memory.kind != "context"
        and (memory.kind != "knowledge" or is_quoted_from(memory.content, record.content))
    ]
