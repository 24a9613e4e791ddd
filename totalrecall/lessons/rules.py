"""The rules and decisions in a prompt or reply, as knowledge that waits to be confirmed."""

from totalrecall.language.similarity import compare
from totalrecall.language.words import specific_words
from totalrecall.lessons.noticed import Noticed, Record
from totalrecall.lessons.statements import notice
from totalrecall.memory.contradictions import asserted, sentences_contradict
from totalrecall.memory.paths import files_named_in
from totalrecall.memory.writer import KNOWLEDGE_COMPARED
from totalrecall.model.kinds import Knowledge, Prompt
from totalrecall.model.records import Draft, Memory, Scope
from totalrecall.store import Store

_CORRECTION = 300  # characters
_ALIKE = 0.6  # the share of their words that two wordings of a rule have in common


def rules_in(said: Record) -> list[Noticed]:
    if said.draft.type == "system":  # another agent's, or a hook's
        return []
    return [
        Noticed(
            f"{said.gid}:said:{statement.text}",
            Draft(
                details=Knowledge(explicit=statement.is_explicit and not _is_an_answer(said)),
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
        )
        for statement in notice(said.draft.content, by_user=said.draft.origin == "user")
        if statement.is_explicit or not _is_an_answer(said)  # which is mostly a label that the assistant wrote
    ]


def known_as(store: Store, rule: Draft) -> Memory | None:
    """Return the entry that has a rule's words. History counts, or repeating a dismissed rule would bring it back."""
    words = asserted(rule.content)
    same = (entry for entry in _known(store, rule) if words in (asserted(entry.title), asserted(entry.content[:1000])))
    return next((entry for entry in same if not sentences_contradict(rule.content, entry.content)), None)


def repeated_by(store: Store, rule: Draft, said: Record) -> list[Memory]:
    """Return the noticed rules that this one repeats: as the same correction in another session, or as explicit."""
    # A long prompt that comes twice is a template, and "don't run tests" is said for the moment, however often.
    is_a_correction = (
        len(said.draft.content) <= _CORRECTION and specific_words(rule.content) and not _is_an_answer(said)
    )
    if rule.origin != "user" or (rule.is_tentative and not is_a_correction):
        return []
    return [
        entry
        for entry in _known(store, rule)
        if entry.is_tentative
        and _say_the_same(rule.content, entry.content)
        and (entry.session_id != rule.session_id or not rule.is_tentative)
        and all(source < said.id for source in store.memories.sources(entry.id))
    ]


def _say_the_same(first: str, second: str) -> bool:
    a, b = set(asserted(first)), set(asserted(second))
    overlap = compare(a, b)
    is_alike = overlap.of_both >= _ALIKE and overlap.of_shorter == 1 and "not" not in a ^ b
    return is_alike and not sentences_contradict(first, second)


def _known(store: Store, rule: Draft) -> list[Memory]:
    scope = Scope(project_id=rule.project_id, with_global=True, kinds=("knowledge",), lessons=False, history=True)
    return store.memories.newest(scope, KNOWLEDGE_COMPARED)


def _is_an_answer(said: Record) -> bool:
    return said.draft.details_as(Prompt).occasion == "answer"
