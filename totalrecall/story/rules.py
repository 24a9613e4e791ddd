"""The rules and decisions in a prompt or reply, as knowledge that waits to be confirmed."""

from totalrecall.language.words import claim
from totalrecall.memory.kinds import Knowledge
from totalrecall.memory.paths import files_named_in
from totalrecall.memory.records import Draft, Scope
from totalrecall.memory.writer import KNOWLEDGE_COMPARED
from totalrecall.store import Store
from totalrecall.story.derived import Derived, Record
from totalrecall.story.statements import notice


def rules_in(said: Record) -> list[Derived]:
    if said.draft.type == "system":  # another agent's, or a hook's
        return []
    return [
        Derived(
            f"{said.key}:said:{statement.text}",
            Draft(
                details=Knowledge(),
                type=statement.type,
                title=statement.text,
                content=statement.text,
                project_id=said.draft.project_id,
                origin=said.draft.origin,
                session_id=said.draft.session_id,
                branch=said.draft.branch,
                files_read=files_named_in(statement.text, said.root),
                prompt_number=said.draft.prompt_number,
                confirmed=False,
                created_at=said.draft.created_at,
            ),
            sources=[said.id],
            quoted=[said.id],
        )
        for statement in notice(said.draft.content, by_user=said.draft.origin == "user")
    ]


def is_known(store: Store, rule: Draft) -> bool:
    """History counts: repeating what was dismissed or replaced must not bring it back."""
    scope = Scope(project_id=rule.project_id, with_global=True, kinds=("knowledge",), history=True)
    words, known = claim(rule.content), store.memories.newest(scope, KNOWLEDGE_COMPARED)
    return any(words in (claim(entry.title), claim(entry.content[:1000])) for entry in known)
