"""What a turn decides, and what it gives up."""

import re

from totalrecall.language.prose import read_prose
from totalrecall.language.similarity import compare
from totalrecall.language.text import one_line
from totalrecall.language.words import specific_words
from totalrecall.memory.contradictions import sentences_contradict
from totalrecall.model.records import Memory
from totalrecall.model.story import Fact, mark_of
from totalrecall.story.turns import READ, EarlierTurn, Turn, fact_from
from totalrecall.story.wording import is_assent

_TYPED = 400  # characters; a longer prompt is mostly pasted
_CHOOSING = r"(?:go (?:with|for)|use|switch(?: \S+)? to|stick (?:with|to)|stay with|settle on|pick|choose)"
# Matches "Shall I go with SQS?", but not "Shall I go on?".
_PROPOSES = re.compile(
    rf"(?i)\b(?:shall (?:i|we)|should (?:i|we)|(?:want|like) me to|ok(?:ay)? to) (?P<choice>{_CHOOSING} [^?]+)\?$"
)
# Matches "let's use SQS", but not "we use SQS".
_CHOOSES = re.compile(
    rf"(?i)(?:^|[,;] |\b(?:no|ok|okay|yeah|yes|then|actually|and) )(?:(?:let'?s|we'll|we will) (?:just )?{_CHOOSING}"
    r"|(?:just )?(?:go with|stick with|stay with)"
    r"|(?:use|switch to|make it)(?=.* (?:instead|after all)\b)) (?P<choice>.+)"
)
# Matches "SQS after all", but not "SQS after the release".
_SECOND_THOUGHT = re.compile(r"(?i)\b(?:after all|instead|actually|second thought|changed? (?:my|of) (?:mind|plan))")
# Matches "please revert that", but not "the revert button".
_ASKS_TO_REVERT = re.compile(
    r"(?i)(?:^|[,;] |\b(?:no|nah|please|let'?s|can you|just|so|and) )(?:revert|undo|roll ?back|back out)\b(?! /)"
)
# Matches "I tried a lock, but it deadlocks", but not "I tried a lock".
_HAS_GIVEN_UP = re.compile(
    r"(?i)^(?:reverted|rolled back|backed out) \S+ \S|\bi(?:'ve| have)? (?:reverted|rolled back|backed out|abandoned)\b"
    r"|\bi (?:first |initially )?tried\b.+\bbut\b"
)
# Matches "Key decisions:", but not "Decision tree".
_DECISIONS_HEADING = re.compile(r"(?i)(?:\w+ ){0,2}decisions(?: made| captured| so far)?:?")


def _typed_sentences(turn: Turn) -> list[str]:
    return [sentence.text for sentence in read_prose(turn.asked)] if len(turn.asked) <= _TYPED else []


def discussion_facts(turn: Turn, earlier: list[EarlierTurn], standing: list[Fact]) -> list[Fact]:
    """Return a turn's decisions, what it gives up, and the records that it overturns.

    `standing` are the session's latest decisions that no turn has given up yet.
    """
    facts: list[Fact] = []
    before = earlier[-1] if earlier else EarlierTurn([])
    if prompt := turn.prompt:
        for text in _decided_by_user(turn, before):
            for old in _overturned_by(text, standing, earlier):
                standing = [other for other in standing if other is not old]
                facts += _giving_up(old, prompt, text, _replies_that_tell_of(old, text, earlier))
            facts.append(fact_from(prompt, "decision", text, mark_of(text)))
        facts += _plan_turned_down(turn, prompt, before)
    facts += _reverted(turn, earlier)
    if turn.reply and turn.did_work:
        listed = (s.text for s in turn.reply_prose if s.listed and _DECISIONS_HEADING.fullmatch(s.heading))
        facts += [
            fact_from(turn.reply, "decision", text, mark_of(text)) for text in listed if not text.endswith((":", "?"))
        ]
    return facts


def _giving_up(old: Fact, prompt: Memory, why: str, also_overturned: list[str]) -> list[Fact]:
    """Return the fact that gives up an earlier one, and a reversal for each record that told of that."""
    details = {"why": why, "by": prompt.gid}
    given_up = Fact("given up", old.text, old.source, old.source_gid, prompt.created_at, old.subject, details)
    return [
        given_up,
        *(fact_from(prompt, "reversal", "", gid) for gid in dict.fromkeys([old.source_gid, *also_overturned])),
    ]


def _decided_by_user(turn: Turn, before: EarlierTurn) -> list[str]:
    if turn.occasion.occasion == "answer":  # mostly to a passing question
        return []
    questions = [sentence.text for sentence in read_prose(before.replied)[-4:] if sentence.text.endswith("?")]
    if questions and is_assent(turn.asked) and (proposal := _PROPOSES.search(questions[-1])):
        is_one_choice = " or " not in proposal["choice"] and specific_words(proposal["choice"])
        return [proposal["choice"]] if is_one_choice else []
    choices = ((text, _CHOOSES.search(text)) for text in _typed_sentences(turn) if not text.endswith(("?", ":")))
    return [text for text, found in choices if found and specific_words(found["choice"])]


def _overturned_by(decision: str, standing: list[Fact], earlier: list[EarlierTurn]) -> list[Fact]:
    """Return the decisions that a new one contradicts or, as a second thought, takes the place of."""
    if contradicted := [old for old in standing if sentences_contradict(old.text, decision)]:
        return contradicted
    if not _SECOND_THOUGHT.search(decision):
        return []
    # It is the one that it names or was offered beside, or else the last one if that has only just been made.
    words = specific_words(decision)
    for place in reversed(range(len(earlier))):
        for old in (old for old in standing if (prompt := earlier[place].prompt) and old.source == prompt.id):
            offer = earlier[place - 1].replied[-1500:] if place else ""
            if words & specific_words(f"{old.text} {offer}") or (place >= len(earlier) - 3 and len(words) <= 3):
                return [old]
    return []


def _replies_that_tell_of(old: Fact, decision: str, earlier: list[EarlierTurn]) -> list[str]:
    dropped = specific_words(old.text) - specific_words(decision)
    return [turn.reply.gid for turn in earlier if turn.reply and dropped & specific_words(turn.replied[:400])]


def _reverted(turn: Turn, earlier: list[EarlierTurn]) -> list[Fact]:
    """Return the work that the user had reverted, or else what the assistant says that it gave up."""
    last = next((other for other in reversed(earlier) if other.tally.did_work), EarlierTurn([]))
    tried, files = last.of_kind("outcome"), {fact.subject for fact in last.of_kind("change")}
    # To undo one file's change leaves the rest of that work standing.
    undoes_all = turn.did_work and (not turn.edits or files.issubset(turn.edits))
    if tried and turn.prompt and undoes_all and any(map(_ASKS_TO_REVERT.search, _typed_sentences(turn))):
        return _giving_up(tried[0], turn.prompt, one_line(turn.asked, _TYPED), [])
    signs = ("everted", "olled back", "acked out", "abandoned", " tried ")  # far quicker than reading all as Markdown
    return [
        fact_from(message, "given up", sentence.text)
        for message in turn.messages
        if any(sign in message.content for sign in signs)
        for sentence in read_prose(message.content[:READ])
        if not sentence.text.endswith(("?", ":")) and _HAS_GIVEN_UP.search(sentence.text)
    ]


def _plan_turned_down(turn: Turn, prompt: Memory, before: EarlierTurn) -> list[Fact]:
    """Return the plan that this turn refuses with a reason, unless it goes on to revise that plan."""
    plans = before.of_kind("plan")
    if (
        turn.occasion.occasion != "refusal"
        or "?" in turn.asked
        or not plans
        or plans[-1].details["status"] != "rejected"
    ):
        return []
    if any(compare(plans[-1].text, revised.title).of_first > 0.5 for revised in turn.plans):
        return []
    return _giving_up(plans[-1], prompt, one_line(turn.asked, _TYPED), [])[:1]
