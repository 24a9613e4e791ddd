"""A project's own rule can take the place of a global one, which goes on holding everywhere else."""

from totalrecall.memory.writer import Writer
from totalrecall.model.records import GLOBAL_PROJECT, Memory
from totalrecall.model.verdicts import USER
from totalrecall.store import Store


def replace_by(
    store: Store, writer: Writer, old: Memory, new_id: int, *, everywhere: bool = False, who: str = USER
) -> None:
    """Retire one memory in favour of another. Unless `everywhere`, a global rule gives way only in that project."""
    new = store.memories.require(new_id)
    if everywhere or old.project_id != GLOBAL_PROJECT or new.project_id == GLOBAL_PROJECT:
        writer.judge(old, "replaced", new.gid, who=who)
        return
    writer.judge(old, "overridden", new.gid, who=who)
    if not new.confirmed:
        writer.judge(new, "confirmed", who=who)
