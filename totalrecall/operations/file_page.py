"""What is recorded of one file, beside its blame."""

from totalrecall.core import Core
from totalrecall.model.records import MAX_ID, Memory, Scope

_KNOWLEDGE_READ = 200


def knowledge_of(core: Core, project_id: int, names: list[str]) -> list[Memory]:
    """Return the knowledge tied to a file under any of its names, or to a folder that it is in, with its drift."""
    scope = Scope(project_id=project_id, with_global=True, kinds=("knowledge",))
    ids = (found for name in names for found in core.store.file_links.to_file(name, scope, _KNOWLEDGE_READ))
    return core.freshness.checked(core.store.memories.get_many(ids))


def edits_of(core: Core, project_id: int, names: list[str], limit: int) -> list[Memory]:
    """Return a file's edits, the newest first."""
    ids = (found for name in names for found in core.store.file_links.changing(name, project_id, MAX_ID, limit))
    return sorted(core.store.memories.get_many(ids), key=lambda edit: (edit.created_at, edit.id), reverse=True)[:limit]
