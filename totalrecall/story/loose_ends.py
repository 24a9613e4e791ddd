"""The work that a session leaves open: unticked to-dos, plans not carried out, and what was called open or put off."""

import re
from dataclasses import dataclass
from functools import lru_cache

from totalrecall.language.commands import Command
from totalrecall.language.prose import Sentence, read_prose, table_rows
from totalrecall.language.screens import Screen, Screened
from totalrecall.language.text import one_line
from totalrecall.language.words import content_words, specific_words
from totalrecall.memory.kinds import CommandRun, Commit, Plan, Todo, TodoList
from totalrecall.memory.records import Quote
from totalrecall.story.turns import Turn
from totalrecall.story.wording import LONGEST_QUOTATION, is_assent, is_narration

OPEN_HEADING = re.compile(
    r"(?i)(?:(?:suggested|recommended|what(?:'s| is)?|work|items?|still) )*"
    r"(?:next(?: steps?| up)?|remain(?:s|ing)(?: (?:work|tasks?|steps?|items?|to do))?|to[- ]?dos?|follow-?ups?"
    r"|left(?: to do| open)?|open(?: (?:items|work|points))?|outstanding|deferred"
    r"|not (?:yet )?(?:done|implemented)(?: yet)?"
    r"|(?:what )?you(?:'ll| still)? need to do(?: next)?)\W*(?:\(.*\)\W*)?"
)
_CALLED_OPEN = Screened(
    r"(?i)^(?:(?:next(?: steps?| up)?|todo|remaining(?: work| tasks)?|left to do|still to do|follow-up"
    r"|not done(?: yet)?)[:,] |(?:filed|logged|tracked) (?:it )?as\b)"
    r"|\b(?:next step is|(?:is|are) still (?:open|missing|to do|pending)|still needs? (?:to be|\w+ing)"
    r"|(?:is|are)(?: not|n't) (?:yet )?(?:done|written|implemented|wired up|covered|handled) yet"
    r"|i (?:have|did)(?:n't| not) (?:\S+ ){1,8}yet|remains? (?:open|to be done)|you(?:'ll| will) (?:still )?need to"
    r"|(?:is|as|for) an? (?:\w+ )?follow-up(?! (?:commit|question|prompt|message)))\b"
)
_OPEN_STATE = "(?i)(?:deferred|postponed|to-?do|not (?:done|started)|follow-up)"
_OPEN_CELL, _MAY_HAVE_AN_OPEN_CELL = re.compile(rf"{_OPEN_STATE}(?:$| ?[—–:(-])"), Screen(_OPEN_STATE)
_PUTS_OFF = re.compile(
    r"(?i)\b(?:leave|park|do|handle|tackle|look at|come back to|revisit|save|keep|fix|add)\b[^,;]{0,80}"
    r"\b(?:later|tomorrow|(?:for|in) (?:a|the) (?:future|follow-?up|separate (?:pr|task|session))"
    r"|(?:another|next) (?:time|day|pr|session|week))\b|\bcan wait\b|^(?:let'?s )?(?:postpone|defer|park)\b"
)
_IS_MEANT = re.compile(
    r"(?i)\W*(?:\w+\W+){0,3}?(?:let'?s|we(?:'ll| will| can)|i'll|leave|park|postpone|defer|do)\b|.*can wait"
)
_AWAITS_A_YES = re.compile(r"(?i)(?:want me to|shall i|should i) (?:go ahead|proceed|implement)\b(?:(?! or ).){12,}\?$")
_ABOUT_BEING_OPEN = content_words("still open next step todo remaining left need yet later leave look follow-up plan")
_RUNS_CHECKS = re.compile(r"(?i)run\b.*\b(?:tests?|lint\w*|checks?|build)\b")
_CHANGES_UNTIL_STALE = 8  # with so many more and no tick, a to-do list is no longer being kept
_TYPED = 400


@dataclass(frozen=True)
class _Item:
    quote: Quote
    turn: int
    # Advice is mostly taken or dropped once work goes on. What was listed or put off stays until it is done.
    is_advice: bool = False


def is_open(sentence: Sentence) -> bool:
    is_an_item = sentence.listed and OPEN_HEADING.fullmatch(sentence.heading)
    return bool(is_an_item or _CALLED_OPEN.search(sentence.text)) and not sentence.text.endswith("?")


def is_covered(item: str, said: set[str]) -> bool:
    """Whether most of an open item's words are among these."""
    words = _subject_of(item)
    return 2 * len(words & said) > len(words)


@lru_cache(maxsize=16)  # one item is held against all that was said since
def _subject_of(item: str) -> set[str]:
    return content_words(item) - _ABOUT_BEING_OPEN


def left_open(turns: list[Turn]) -> list[Quote]:
    items = [item for place in range(len(turns)) for item in _raised_in(turns, place)]
    still_open = [item.quote for item in items if not _is_closed(item, turns[item.turn + 1 :])]
    todos = [quote for quote, todo in to_dos(turns) if todo.state in ("pending", "in_progress")]
    todos = [quote for quote in todos if not _was_done_unticked(quote, turns)]
    return list({quote.text: quote for quote in todos + _waiting_plans(turns) + still_open}.values())


def to_dos(turns: list[Turn]) -> list[tuple[Quote, Todo]]:
    """As the list stands at the end. Each one's source is the record that last told of it."""
    standing: dict[str, tuple[Quote, Todo]] = {}
    for record in (record for turn in turns for record in turn.records):
        if isinstance(record.details, TodoList):
            if not record.details.is_update:
                standing = {name: entry for name, entry in standing.items() if entry[1].state == "completed"}
            for todo in record.details.items:
                name = todo.id if record.details.is_update else todo.text
                if text := todo.text or (standing[name][0].text if name in standing else ""):
                    standing[name] = Quote(one_line(text, LONGEST_QUOTATION), record.id), todo
    return list(standing.values())


def _was_done_unticked(todo: Quote, turns: list[Turn]) -> bool:
    """Assistants often finish an item, or the whole list, without going back to tick it."""
    records = [record for turn in turns for record in turn.records]
    last_update = max(place for place, record in enumerate(records) if isinstance(record.details, TodoList))
    since = records[last_update:]
    if sum(bool(m.files_modified) or m.type in ("commit", "delegation") for m in since) > _CHANGES_UNTIL_STALE:
        return True
    runs = (m.details for m in since if isinstance(m.details, CommandRun) and m.details.outcome == "passed")
    if _RUNS_CHECKS.match(todo.text) and any(Command.parse(run.command).is_check for run in runs):
        return True
    start = next(place for place, turn in enumerate(turns) if any(r.id == todo.source for r in turn.records))
    return any(is_covered(todo.text, _reported_done(turn, asked_too=False)) for turn in turns[start:])


def _waiting_plans(turns: list[Turn]) -> list[Quote]:
    """The last plan, unless files were changed after it or the user said what was wrong with it."""
    for turn in reversed(turns):
        for record in reversed(turn.records):
            if isinstance(record.details, Plan):
                return [Quote(f"Plan: {record.title.removeprefix('Plan: ')}", record.id)]
            if set(record.files_modified).intersection(turn.edits):
                return []
        if turn.occasion.occasion == "refusal":
            return []
    return []


def _raised_in(turns: list[Turn], place: int) -> list[_Item]:
    turn, found = turns[place], []
    if turn.prompt and len(turn.asked) <= _TYPED and turn.occasion.occasion != "answer":
        for sentence in (s.text for s in read_prose(turn.asked) if not s.text.endswith("?")):
            if _PUTS_OFF.search(sentence) and _IS_MEANT.match(sentence):
                text = (
                    sentence
                    if len(specific_words(sentence) - _ABOUT_BEING_OPEN) > 2
                    else _with_subject(sentence, turns[:place])
                )
                found.append(_Item(_quote(text, turn.prompt), place))
    if turn.reply:
        for sentence_ in filter(is_open, turn.reply_prose):
            is_advice = not sentence_.listed or not turn.did_work
            found.append(_Item(_quote(sentence_.text.rstrip(":"), turn.reply), place, is_advice))
        table = table_rows(turn.reply.text) if _MAY_HAVE_AN_OPEN_CELL.may_match(turn.reply.text) else []
        rows = (row for row in table if any(map(_OPEN_CELL.match, row[1:])))
        texts = ("; ".join(cell for cell in row if cell and not cell.isdigit()) for row in rows)
        found += [_Item(_quote(text, turn.reply), place, is_advice=turn.asks_leave) for text in texts]
        last = turn.reply_prose[-1].text if turn.reply_prose else ""
        if turn is turns[-1] and not turn.edits and _AWAITS_A_YES.match(last):
            found.append(_Item(_quote(last, turn.reply), place))
    return found


def _with_subject(sentence: str, earlier: list[Turn]) -> str:
    """A sentence such as "leave that for later" says nothing without what it answers."""
    said = [s.text for turn in earlier[-1:] for s in turn.reply_prose if not is_narration(s.text)]
    subjects = [text for text in said if text.endswith("?") and specific_words(text)][-1:] or said[:1]
    return f'{sentence} (after "{subjects[0]}")' if subjects else sentence


def _quote(text: str, said_in: Quote) -> Quote:
    return Quote(one_line(text, LONGEST_QUOTATION), said_in.source)


def _is_closed(item: _Item, later: list[Turn]) -> bool:
    if later and later[0].did_work and is_assent(later[0].asked):
        return True
    if item.is_advice and any(turn.edits for turn in later):
        return True
    return any(is_covered(item.quote.text, _reported_done(turn, asked_too=True)) for turn in later)


def _reported_done(turn: Turn, *, asked_too: bool) -> set[str]:
    """To ask about a step is not to do it, and neither is to call it open again."""
    told = [sentence.text for sentence in turn.reply_prose if not is_open(sentence) and not sentence.text.endswith("?")]
    told = told if turn.did_work else told[:3]
    told += [record.title for record in turn.records if isinstance(record.details, Commit)]
    return content_words(" ".join([*told, turn.asked[:_TYPED] if asked_too and turn.edits else ""]))
