"""A project's own rule can take the place of a global one, which goes on holding everywhere else."""

from dataclasses import replace

from totalrecall.memory.kinds import Knowledge
from totalrecall.memory.records import GLOBAL_PROJECT, Memory
from totalrecall.memory.writer import Writer
from totalrecall.store import Store


def replace_by(store: Store, writer: Writer, old: Memory, new_id: int, *, everywhere: bool = False) -> None:
    new = store.memories.require(new_id)
    if everywhere or old.project_id != GLOBAL_PROJECT or new.project_id == GLOBAL_PROJECT:
        writer.set_state(old, "superseded", new.id)
        return
    details = new.details_as(Knowledge)
    overrides = " ".join(dict.fromkeys([*details.overrides.split(), old.gid]))
    writer.rewrite(new, replace(new, details=replace(details, overrides=overrides)))
    if not new.confirmed:
        writer.confirm(new)
    store.conflicts.dismiss(old.id, new.id)
    store.conflicts.dismiss(new.id, old.id)
