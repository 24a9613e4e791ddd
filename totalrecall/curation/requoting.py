"""Carrying an edit of a record into what quotes it and will not be derived again."""

from dataclasses import replace
from typing import Any

from totalrecall.curation.history import note_rewording
from totalrecall.language.quotations import Revision, is_quoted_from, words_of
from totalrecall.lessons.noticing import is_judged, may_be_noticed
from totalrecall.memory.summary_text import summary_text
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import KNOWLEDGE_LISTS, Knowledge, Story, Summary
from totalrecall.model.records import Memory
from totalrecall.store import Store


def requote(store: Store, writer: Writer, old: Memory, content: str, by: str) -> None:
    """Change the quotations of a record, which was `old` and now says `content`."""
    made = store.memories.get_many(store.memories.derived_from([old.id]))
    quoting = [memory for memory in made if _quotes(store, memory, old)] + written_summaries(store, old.session_id)
    revision = Revision(old.content, content) if quoting else None
    for memory in quoting:
        if not revision or (new := revised(memory, revision)) == memory:
            continue
        # What is left of a rule whose sentence was taken out would not be what the user judged.
        if memory.kind == "knowledge" and 2 * len(words_of(new.content)) < len(words_of(memory.content)):
            writer.delete(memory)
            continue
        writer.rewrite(memory, replace(new, title=new.title or new.type, content=new.content or new.type))
        if memory.kind == "knowledge":
            note_rewording(writer, memory, new, by)
        store.checkpoints.refresh_snapshots(store.memories.require(memory.id))


def written_summaries(store: Store, session_id: int | None) -> list[Memory]:
    """Return the summaries that were made from a session's records, and have been kept as text since."""
    summaries = store.memories.summaries_of(session_id) if session_id else []
    return [
        summary for summary in summaries if summary.origin == "assistant" and not isinstance(summary.details, Story)
    ]


def revised(memory: Memory, revision: Revision) -> Memory:
    # A single word is a status or an id.
    prose = {name: text for name, text in vars(memory.details).items() if isinstance(text, str) and " " in text}
    texts: dict[str, Any] = {name: revision.applied_to(text) for name, text in prose.items()}
    if isinstance(memory.details, Knowledge):
        texts |= {
            name: tuple(filter(None, map(revision.applied_to, getattr(memory.details, name))))
            for name in KNOWLEDGE_LISTS
        }
    details = replace(memory.details, **texts)
    content = summary_text(details) if isinstance(details, Summary) else revision.applied_to(memory.content)
    return replace(memory, title=revision.applied_to(memory.title), content=content, details=details)


def _quotes(store: Store, memory: Memory, record: Memory) -> bool:
    """Return whether a memory that was made from a record quotes it, and will not be noticed again."""
    if memory.replaced_by == record.id or memory.kind == "context":  # its earlier text, or the user's own
        return False
    session = store.sessions.get(memory.session_id or 0)
    is_remade = session and session.is_own and memory.created_at > session.story_kept_until
    if is_remade and may_be_noticed(memory) and not is_judged(store, memory):
        return False
    return memory.kind != "knowledge" or memory.origin == "tool" or is_quoted_from(memory.content, record.content)
