"""Learning a preference from what the user has to ask for again, in another session, once work is under way."""

import re

from totalrecall.language.similarity import compare
from totalrecall.language.text import sentences
from totalrecall.language.words import STOP_WORDS, WORD, specific_words
from totalrecall.lessons.noticed import Noticed, Record
from totalrecall.lessons.rule_cues import without_opening
from totalrecall.memory.contradictions import sentences_contradict
from totalrecall.model.kinds import Knowledge, Prompt
from totalrecall.model.records import LESSON_TYPES, Draft, Memory, Scope
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

_TYPED = 300  # characters; a longer prompt sets a task, or was pasted
_ALIKE = 0.55  # the share of their words that two wordings have in common
_CANDIDATES = 30
# Matches "could you add a changeset?", but not "could it be the cache?".
_ASKING = re.compile(
    r"(?i)(?:(?:can|could) (?:you|we)|did you|you (?:forgot to|did not|didn't)|let'?s|now|then) (?:also |please )?"
)
# A request has no verb of its own in these forms, and does not point at the work in hand.
# Matches "the build is red", but not "run the build".
_TELLS = re.compile(r"(?i)^(?:\S+ ){1,3}(?:is|are|was|were|has|fails?|failed)\b|\b(?:this|these|those|here)\b")


def requests_in(said: Draft) -> list[str]:
    """Return the sentences of a short prompt that ask for something to be done."""
    if said.kind != "prompt" or len(said.content) > _TYPED or said.details_as(Prompt).occasion == "answer":
        return []
    typed = (without_opening(sentence) for line in said.content.splitlines() for sentence in sentences(line))
    return [sentence for sentence in typed if _is_a_request(sentence)]


def repeated_requests_in(store: Store, said: Record) -> list[Noticed]:
    """Return a preference for each request that the user also made in another session."""
    prompt = said.draft
    requests = requests_in(prompt)
    if not requests or not _follows_work(store, prompt):
        return []
    noticed = []
    for request in requests:
        if other := next(
            (m for m in _prompts_like(store, request, prompt) if _is_a_repeat(store, request, prompt, m)), None
        ):
            draft = Draft(
                details=Knowledge(lesson=True),
                type=LESSON_TYPES["preference"],
                title=request,
                content=request,
                project_id=prompt.project_id,
                origin="user",
                session_id=prompt.session_id,
                branch=prompt.branch,
                prompt_number=prompt.prompt_number,
                confirmed=False,
                created_at=prompt.created_at,
            )
            noticed.append(Noticed(f"{said.gid}:asked:{request}", draft, [said.id, other.id]))
    return noticed


def is_same_request(old: Draft, new: Draft) -> bool:
    return _ask_the_same(old.content, new.content)


def _is_a_request(sentence: str) -> bool:
    asking = _ASKING.match(sentence)
    wish = sentence[asking.end() :] if asking else sentence
    words = WORD.findall(wish.lower())
    return (
        len(words) > 1
        and wish.split()[0].replace("'", "").isalpha()
        and (words[0] not in STOP_WORDS or words[0] in ("don", "do", "no"))
        and (bool(asking) or not sentence.endswith(("?", ":")))
        and not _TELLS.search(wish)
        and any(len(word) > 2 and word.isalpha() for word in specific_words(wish))
    )


def _ask_the_same(first: str, second: str) -> bool:
    overlap = compare(*(_ASKING.sub("", text) for text in (first, second)))
    is_alike = overlap.of_both >= _ALIKE and overlap.shared > 1 and specific_words(first) & specific_words(second)
    return bool(is_alike) and not sentences_contradict(first, second)


def _prompts_like(store: Store, request: str, prompt: Draft) -> list[Memory]:
    """Return the prompts of other sessions that have one of a request's specific words, the oldest first."""
    scope = Scope(project_id=prompt.project_id, kinds=("prompt",), outside_session=prompt.session_id)
    words = sorted({word for word in WORD.findall(request.lower()) if specific_words(word)}, key=lambda w: (-len(w), w))
    ids = {found for word in words[:2] for found in store.keywords.holding(Phrase(word), scope, _CANDIDATES)}
    return store.memories.get_many(sorted(ids))


def _is_a_repeat(store: Store, request: str, prompt: Draft, other: Memory) -> bool:
    if not any(_ask_the_same(request, earlier) for earlier in requests_in(other)) or not _follows_work(store, other):
        return False
    # A session that was forked or run again repeats its whole past.
    befores = [store.memories.newest(_before(one, "prompt"), 1) for one in (prompt, other)]
    return len({before.content for found in befores for before in found}) > 1


def _follows_work(store: Store, prompt: Draft) -> bool:
    """Return whether a prompt comes after the assistant has changed something, and answers no question of its."""
    replies = store.memories.newest(_before(prompt, "assistant"), 1)
    is_an_answer = any(reply.content.rstrip(" *\n").endswith("?") for reply in replies)
    return not is_an_answer and bool(store.memories.newest(_before(prompt, "file-write"), 1))


def _before(prompt: Draft, type: str) -> Scope:
    return Scope(session_id=prompt.session_id, type=type, until=prompt.created_at)
