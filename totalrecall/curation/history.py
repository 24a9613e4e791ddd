"""Keeping account of a memory's text: who changed it, and what it was before."""

from dataclasses import replace

from totalrecall.memory.writer import Writer, gid_for
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import Draft, Memory
from totalrecall.model.verdicts import ASSISTANT
from totalrecall.store import Store


def note_rewording(writer: Writer, before: Memory, edited: Draft, by: str) -> None:
    """Give the verdict that someone has reworded a memory, if the edit changes what a reader is told."""

    def grounds(memory: Draft) -> tuple[str, str]:
        return memory.type, memory.details_as(Knowledge).reason

    # Any edit of these must outlast a rebuild.
    is_derived = before.kind == "summary" or (before.is_lesson and before.origin != "assistant")
    if is_derived or edited.statement != before.statement or (by == ASSISTANT and grounds(edited) != grounds(before)):
        writer.judge(before, "reworded", who=by)


def keep_as_superseded(store: Store, writer: Writer, memory: Memory, text_digest: str) -> None:
    """Store a memory as it was, as its own predecessor. The copy is forgotten with the memory."""
    if not store.memories.is_known(gid := gid_for(f"lost:{memory.gid}:{text_digest}")):
        with store.changes.coming_from("derived"):
            copy = store.memories.require(writer.insert(gid, replace(memory, message_index=None), [memory.id]))
            writer.judge(copy, "replaced", memory.gid)
            writer.set_past(copy.id, memory.updated_at, 0, None)
