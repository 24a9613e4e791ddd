"""Keeping a text that a sync or an assistant is about to overwrite."""

from dataclasses import replace

from totalrecall.memory.records import Memory
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.store import Store


def keep_as_superseded(store: Store, writer: Writer, memory: Memory, text_digest: str) -> None:
    """Store the memory as it was, as its own predecessor. The copy is forgotten with the memory."""
    if not store.memories.is_known(gid := gid_for(f"lost:{memory.gid}:{text_digest}")):
        with store.changes.coming_from("derived"):
            copy = writer.insert(gid, replace(memory, message_index=None), [memory.id])
            writer.set_state(store.memories.require(copy), "superseded", memory.id, at=memory.updated_at)
