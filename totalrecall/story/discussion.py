"""How a discussion ended: what was decided, and what was given up on the way."""

import re
from dataclasses import dataclass, field, replace

from totalrecall.language.prose import read_prose
from totalrecall.language.text import one_line
from totalrecall.language.words import content_words, specific_words
from totalrecall.memory.contradictions import sentences_contradict
from totalrecall.memory.kinds import Plan
from totalrecall.memory.records import Quote
from totalrecall.story.loose_ends import is_covered
from totalrecall.story.outcomes import outcome_of
from totalrecall.story.turns import Turn
from totalrecall.story.wording import LONGEST_QUOTATION, is_assent

_TYPED = 400  # characters; a longer prompt is mostly pasted
_CHOOSING = r"(?:go (?:with|for)|use|switch(?: \S+)? to|stick (?:with|to)|stay with|settle on|pick|choose)"
_PROPOSES = re.compile(
    rf"(?i)\b(?:shall (?:i|we)|should (?:i|we)|(?:want|like) me to|ok(?:ay)? to) (?P<choice>{_CHOOSING} [^?]+)\?$"
)
_CHOOSES = re.compile(
    rf"(?i)(?:^|[,;] |\b(?:no|ok|okay|yeah|yes|then|actually|and) )(?:(?:let'?s|we'll|we will) (?:just )?{_CHOOSING}"
    r"|(?:just )?(?:go with|stick with|stay with)"
    r"|(?:use|switch to|make it)(?=.* (?:instead|after all)\b)) (?P<choice>.+)"
)
_SECOND_THOUGHT = re.compile(r"(?i)\b(?:after all|instead|actually|second thought|changed? (?:my|of) (?:mind|plan))")
_PICKS = re.compile(
    r"(?i:(?:(?:ok|okay|yes|yeah|let'?s|do|go|with|for|i like|please)\W+)*(?:option )?)#?([1-9A-D]|(?<=option )[a-d])"
    r"(?:[.),]|\s*$| (?:for now|please|is|then)\b)"
)
_ASKS = re.compile(r"\?(?![^\s*])")  # numbered questions are answered by number too
_ASKS_TO_REVERT = re.compile(
    r"(?i)(?:^|[,;] |\b(?:no|nah|please|let'?s|can you|just|so|and) )(?:revert|undo|roll ?back|back out)\b(?! /)"
)
_HAS_GIVEN_UP = re.compile(
    r"(?i)^(?:reverted|rolled back|backed out) \S+ \S|\bi(?:'ve| have)? (?:reverted|rolled back|backed out|abandoned)\b"
    r"|\bi (?:first |initially )?tried\b.+\bbut\b"
)
_DECISIONS_HEADING = re.compile(r"(?i)(?:\w+ ){0,2}decisions(?: made| captured| so far)?:?")


@dataclass
class Discussion:
    decisions: list[Quote] = field(default_factory=list)
    given_up: list[Quote] = field(default_factory=list)
    # The records that tell of what no longer stands, each with the prompt that overturned it.
    undone: dict[int, int] = field(default_factory=dict)


def follow(turns: list[Turn]) -> Discussion:
    """A later turn can overturn a decision of any earlier one."""
    discussion = Discussion()
    for place, turn in enumerate(turns):
        for decision in _decided_by_user(turn, turns[place - 1] if place else Turn()):
            _decide(discussion, decision, turns[:place])
        _note_reversal(discussion, turn, turns[:place])
        discussion.given_up += _plans_turned_down(turn, turns[place + 1 :])
        if turn.reply and turn.did_work:
            listed = (s.text for s in turn.reply_prose if s.listed and _DECISIONS_HEADING.fullmatch(s.heading))
            discussion.decisions += [_quote(text, turn.reply) for text in listed if not text.endswith((":", "?"))]
    return discussion


def _quote(text: str, said_in: Quote) -> Quote:
    return Quote(one_line(text, LONGEST_QUOTATION), said_in.source)


def _typed_sentences(turn: Turn) -> list[str]:
    return [sentence.text for sentence in read_prose(turn.asked)] if len(turn.asked) <= _TYPED else []


def _decided_by_user(turn: Turn, before: Turn) -> list[Quote]:
    if turn.prompt is None:
        return []
    if turn.occasion.occasion == "answer":
        is_a_choice = "?" not in turn.asked and len(turn.asked) < _TYPED // 2
        return [_quote(f"{turn.occasion.about} {turn.asked}", turn.prompt)] if is_a_choice else []
    questions = [sentence.text for sentence in before.reply_prose[-4:] if sentence.text.endswith("?")]
    if before.reply and questions and (picked := _PICKS.match(turn.asked)):
        return [_quote(option, turn.prompt) for option in _option(before.reply.text, picked[1])]
    if questions and is_assent(turn.asked) and (proposal := _PROPOSES.search(questions[-1])):
        is_one_choice = " or " not in proposal["choice"] and specific_words(proposal["choice"])
        return [_quote(proposal["choice"], turn.prompt)] if is_one_choice else []
    choices = ((text, _CHOOSES.search(text)) for text in _typed_sentences(turn) if not text.endswith(("?", ":")))
    return [_quote(text, turn.prompt) for text, found in choices if found and specific_words(found["choice"])]


def _option(reply: str, label: str) -> list[str]:
    """The line of a reply that offers the option with this number or letter."""
    named = re.findall(rf"(?im)^[#*\s-]*option {label}\b[*:.)\s—–-]*(\S.*)", reply)
    numbered = re.findall(rf"(?im)^[#*-]*\s?\**\(?{label}[.)]\**\s+(\S.*)", reply)
    offered = (line.replace("**", "") for line in (named or numbered)[-1:])
    return [line for line in offered if not _ASKS.search(line) and not line.rstrip("* ").endswith(":")]


def _decide(discussion: Discussion, decision: Quote, earlier: list[Turn]) -> None:
    standing = discussion.decisions
    replaced = [old for old in standing if "?" not in old.text and sentences_contradict(old.text, decision.text)]
    if not replaced and standing and _SECOND_THOUGHT.search(decision.text.rpartition("?")[2]):
        replaced = _thought_better_of(decision, standing, earlier)
    for old in replaced:
        standing.remove(old)
        discussion.given_up.append(replace(old, why=decision.text))
        dropped = specific_words(old.text) - specific_words(decision.text)
        replies = (turn.reply for turn in earlier if turn.reply)
        overturned = [old, *(reply for reply in replies if dropped & specific_words(reply.text[:400]))]
        discussion.undone |= {quote.source: decision.source for quote in overturned}
    standing.append(decision)


def _thought_better_of(decision: Quote, standing: list[Quote], earlier: list[Turn]) -> list[Quote]:
    """The decision that it names or was offered beside; or else the last one, if that has only just been made."""
    words = specific_words(decision.text)
    for place in reversed(range(len(earlier))):
        for old in (old for old in standing if (prompt := earlier[place].prompt) and old.source == prompt.source):
            offer = earlier[place - 1].reply if place else None
            beside = specific_words(f"{old.text} {offer.text[-1500:] if offer else ''}")
            if words & beside or (place >= len(earlier) - 3 and len(words) <= 3):
                return [old]
    return []


def _note_reversal(discussion: Discussion, turn: Turn, earlier: list[Turn]) -> None:
    was_asked = any(map(_ASKS_TO_REVERT.search, _typed_sentences(turn)))
    tried = next((other for other in reversed(earlier) if other.did_work), None)
    if was_asked and turn.prompt and turn.did_work and tried and (outcome := outcome_of(tried)):
        discussion.given_up.append(replace(outcome, why=one_line(turn.asked, _TYPED)))
        discussion.undone[outcome.source] = turn.prompt.source
        return
    for message in (message for message in turn.messages if _may_tell_of_giving_up(message.text)):
        told = (sentence.text for sentence in read_prose(message.text) if not sentence.text.endswith(("?", ":")))
        discussion.given_up += [_quote(text, message) for text in told if _HAS_GIVEN_UP.search(text)]


def _may_tell_of_giving_up(message: str) -> bool:
    """Far quicker than reading every remark as Markdown."""
    return any(word in message for word in ("everted", "olled back", "acked out", "abandoned", " tried "))


def _plans_turned_down(turn: Turn, following: list[Turn]) -> list[Quote]:
    """A plan that is refused is mostly revised, or with no reason given, taken to a fresh session."""
    reason = following[0].asked if following and following[0].occasion.occasion == "refusal" else ""
    if not reason or "?" in reason or not turn.plans or turn.plans[-1].details_as(Plan).status != "rejected":
        return []
    plan = turn.plans[-1]
    revised = (content_words(later.title) for other in following for later in other.plans)
    if any(is_covered(plan.title, words) for words in revised):
        return []
    return [Quote(plan.title, plan.id, one_line(reason, _TYPED))]
