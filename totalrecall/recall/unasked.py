"""Which knowledge an assistant is told without asking for it."""

from totalrecall.curation.instructions import Instructions
from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.model.records import Memory
from totalrecall.store import Store


def waits_in_inbox(store: Store, memory: Memory) -> bool:
    """Return whether a rule was only noticed, and the user has neither asked to keep it nor said it again."""
    return memory.is_tentative and not store.verdicts.on(memory.gid, "repeated")


def _is_overruled(store: Store, memory: Memory) -> bool:
    """Return whether a note seems to contradict standing knowledge, which it must not outrank."""
    return memory.is_only_a_note and bool(store.conflicts.involving(memory.id))


def in_instructions(memories: list[Memory], root: str | None, editor: str) -> set[int]:
    """Return the ids of the knowledge that the editor reads from the repository anyway."""
    knowledge = [memory for memory in memories if memory.kind == "knowledge"]
    names = next((known.instruction_files for known in EDITORS if known.name == editor), Editor.instruction_files)
    instructions = Instructions(root if knowledge else None, names)
    return {memory.id for memory in knowledge if instructions.say(memory.statement)}


def worth_telling(store: Store, memories: list[Memory], root: str | None, editor: str) -> list[Memory]:
    """Leave out what waits in the inbox, and the knowledge that the editor reads from the repository anyway."""
    kept = [memory for memory in memories if not (waits_in_inbox(store, memory) or _is_overruled(store, memory))]
    said = in_instructions(kept, root, editor)
    return [memory for memory in kept if memory.id not in said]
