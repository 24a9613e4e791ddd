"""The rules and decisions in a prompt or reply, as knowledge that waits to be confirmed."""

from totalrecall.language.words import specific_words
from totalrecall.memory.contradictions import asserted, sentences_contradict
from totalrecall.memory.kinds import Knowledge, Prompt
from totalrecall.memory.paths import files_named_in
from totalrecall.memory.records import Draft, Memory, Scope
from totalrecall.memory.writer import KNOWLEDGE_COMPARED
from totalrecall.store import Store
from totalrecall.story.derived import Derived, Record
from totalrecall.story.statements import notice

_CORRECTION = 300  # characters
_ALIKE = 0.6  # the share of their words that two wordings of a rule have in common


def rules_in(said: Record) -> list[Derived]:
    if said.draft.type == "system":  # another agent's, or a hook's
        return []
    return [
        Derived(
            f"{said.key}:said:{statement.text}",
            Draft(
                details=Knowledge(
                    explicit=statement.is_explicit and not _is_an_answer(said),
                    reworded_by_assistant=said.draft.details_as(Prompt).reworded_by_assistant,
                ),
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
        if statement.is_explicit or not _is_an_answer(said)  # which is mostly a label that the assistant wrote
    ]


def is_known(store: Store, rule: Draft) -> bool:
    """History counts: repeating what was dismissed or replaced must not bring it back."""
    words = asserted(rule.content)
    return any(
        words in (asserted(entry.title), asserted(entry.content[:1000]))
        and not sentences_contradict(rule.content, entry.content)
        for entry in _known(store, rule)
    )


def repeated_by(store: Store, rule: Draft, said: Record) -> list[int]:
    """The noticed rules to which this one gives weight: as the same correction in another session, or as explicit."""
    # A long prompt that comes twice is a template, and "don't run tests" is said for the moment, however often.
    is_a_correction = (
        len(said.draft.content) <= _CORRECTION and specific_words(rule.content) and not _is_an_answer(said)
    )
    if rule.origin != "user" or (rule.is_tentative and not is_a_correction):
        return []
    return [
        entry.id
        for entry in _known(store, rule)
        if entry.is_tentative
        and _say_the_same(rule.content, entry.content)
        and (entry.session_id != rule.session_id or not rule.is_tentative)
        and all(source < said.id for source in store.memories.sources(entry.id))
    ]


def _say_the_same(first: str, second: str) -> bool:
    a, b = set(asserted(first)), set(asserted(second))
    is_alike = len(a & b) >= _ALIKE * len(a | b) and (a <= b or b <= a) and "not" not in a ^ b
    return is_alike and not sentences_contradict(first, second)


def _known(store: Store, rule: Draft) -> list[Memory]:
    scope = Scope(project_id=rule.project_id, with_global=True, kinds=("knowledge",), history=True)
    return store.memories.newest(scope, KNOWLEDGE_COMPARED)


def _is_an_answer(said: Record) -> bool:
    return said.draft.details_as(Prompt).occasion == "answer"
