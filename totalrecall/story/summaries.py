"""One summary and one checkpoint per session, made of what was really said and run.

Both are worked out afresh from the session's memories, so what is forgotten drops out of them.
"""

import re
from dataclasses import dataclass, field

from totalrecall.language.commands import Command
from totalrecall.language.prose import Sentence, read_prose
from totalrecall.language.text import one_line, some_of
from totalrecall.language.words import content_words
from totalrecall.memory.kinds import CommandRun, Fix, Summary
from totalrecall.memory.records import OBSERVATIONS, Draft, Memory, Progress, Scope, Session
from totalrecall.memory.summary_text import summary_text
from totalrecall.memory.writer import SNAPSHOT_SIZE
from totalrecall.store import Store
from totalrecall.story.checks import check_results
from totalrecall.story.derived import Derived

_RECENT_MEMORIES = 400  # bounds the work that one event of a very long session causes
_SENTENCE = 300
_OUTCOME = 320

_SMALL_TALK = content_words(
    "ok okay yes yeah yep sure thanks thank great good nice perfect excellent cool fine hi hello hey go ahead"
    " continue proceed keep going next anything else left nothing looks sounds lgtm try retry right ready"
    " got welcome help today sorry absolutely work understood see tomorrow later soon bye goodbye"
)
_LEARNED = re.compile(
    r"(?i)\b(?:root cause|(?:issue|problem|bug|cause|culprit|reason) (?:was|is)|caused by|turn(?:s|ed) out"
    r"|(?:fail\w*|broke|happen\w*|crash\w*) because|(?:found|discovered|learned) that)\b|^(?:gotcha|lesson):"
)
_OPEN = re.compile(
    r"(?i)^(?:next(?: steps?| up)?|todo|remaining|left to do|follow-up)[:,]|\bnext step is\b"
    r"|\bstill (?:open|needs?|fail\w*|missing|to do|broken|pending|ha(?:s|ve) to)\b|\bnot (?:\w+ ){0,2}yet\b"
    r"|\b(?:have|has)(?:n't| not) (?:\w+ ){1,8}yet\b|\bremains? (?:open|to be)\b|\byou(?:'ll| will) need to\b"
)
_OPEN_HEADING = re.compile(r"(?i)\b(?:next steps?|remaining|to-?do|follow-ups?|still (?:open|to do)|left to do)\b")
_CHATTER = re.compile(r"(?i)^(?:let me|let's|(?:now )?i'll|i will|would you like|feel free|you're .{0,12}right)\b")


def summary_key(session: Session) -> str:
    return f"summary:{session.key}:{session.summarised_since}"


@dataclass
class _Turn:
    prompt: str = ""
    reply: list[Sentence] = field(default_factory=list)
    worked: bool = False
    edited: bool = False


def says_something(text: str, words: int) -> bool:
    opening = text[:60].rpartition(" ")[0]  # mostly enough, and quicker
    return any(len(content_words(part) - _SMALL_TALK) >= words for part in (opening, text[:1000]))


def _turns(memories: list[Memory]) -> list[_Turn]:
    turns = [_Turn()]
    for memory in memories:
        if memory.kind == "prompt" or memory.type == "user":
            turns.append(_Turn(memory.content))
        elif memory.type == "assistant":
            turns[-1].reply = read_prose(memory.content[:20_000])
        elif memory.files_modified or isinstance(memory.details, CommandRun):
            looked = not memory.files_modified and Command.parse(memory.details_as(CommandRun).command).only_looks
            turns[-1].worked |= not looked
            turns[-1].edited |= bool(memory.files_modified)
    return turns


def _is_open(sentence: Sentence) -> bool:
    under_heading = (sentence.listed or 0 < len(sentence.heading) < 30) and _OPEN_HEADING.search(sentence.heading)
    return bool(under_heading or _OPEN.search(sentence.text)) and not sentence.text.endswith(("?", ":"))


def _outcome(reply: list[Sentence]) -> str:
    """The opening of a reply, which is where assistants say how it went."""
    said = ""
    for sentence in reply:
        text = sentence.text
        if _CHATTER.match(text) or text.endswith("?") or not says_something(text, 1):
            continue
        if text.endswith(":") and _OPEN_HEADING.search(text):  # its list goes under next steps
            continue
        if said and (_is_open(sentence) or re.match(r"(?i)here(?:'s| is| are)\b.*:$", text)):
            continue
        # A list or a new section holds details, unless the opening leads into it or said little.
        is_detail = (sentence.listed or sentence.heading) and len(said) > 30 and said[-1] not in ":;"
        if said and (is_detail or len(said) + len(text) > _OUTCOME):
            break
        said += f" {text}" + ";" * (text[-1] not in ".!:;。")
    return one_line(said.rstrip(":;"), _OUTCOME) if says_something(said, 2) else ""


def _open_work(turns: list[_Turn]) -> list[str]:
    """What was last called open, unless files have been edited or it has been spoken of since."""
    said_since: set[str] = set()
    for turn in reversed(turns):
        items = [sentence.text for sentence in turn.reply if _is_open(sentence)]
        if items or turn.edited:
            return [item for item in items if 2 * len(content_words(item) & said_since) <= len(content_words(item))]
        said_since |= content_words(" ".join(sentence.text for sentence in turn.reply[:3]))
    return []


def _distinct(lines: list[str], most: int) -> list[str]:
    return list(dict.fromkeys(one_line(line, _SENTENCE) for line in lines))[-most:]


@dataclass(frozen=True)
class Composed:
    summary: Derived
    progress: Progress  # the checkpoint's text
    snapshot: list[Memory]


def compose(store: Store, session: Session) -> Composed | None:
    """None for a session in which nothing happened."""
    scope = Scope(session_id=session.id, since=session.summarised_since)
    recent = [m for m in store.memories.newest(scope, _RECENT_MEMORIES)[::-1] if m.kind != "summary"]
    turns = _turns(recent)
    opening = _turns(store.memories.oldest(scope, 20)) if session.size > _RECENT_MEMORIES else []
    asks = [turn.prompt for turn in opening + turns if says_something(turn.prompt, 1)]
    asks = [one_line(ask, _SENTENCE) for ask in [a for a in asks if says_something(a, 2)] or asks]

    answered = [(turn, outcome) for turn in turns if (outcome := _outcome(turn.reply))]
    telling = [pair for pair in answered if pair[0].worked or pair is answered[-1]]
    outcomes = [outcome for _, outcome in telling][-3:]
    changed = store.file_links.of_session(scope, modified=True, limit=50)
    checks = check_results(recent)
    passing, failing = ([run.check for run in runs] for runs in (checks.passing, checks.failing))
    if not (changed or passing or failing or (asks and any(turn.reply or turn.worked for turn in turns))):
        return None

    replies = [sentence.text for turn in turns for sentence in turn.reply]
    learned = [m.content for m in recent if m.kind == "knowledge"]
    learned += [text for text in replies if _LEARNED.search(text) and not text.endswith(("?", ":"))]
    next_steps = _distinct(_open_work(turns)[:5], 5)
    asked_back = [s.text for s in turns[-1].reply[-3:] if s.text.endswith("?") and says_something(s.text, 2)]
    looked_at = store.file_links.of_session(scope, modified=False, limit=50)
    researched = _distinct([m.title for m in recent if m.type in ("research", "delegation")], 4)

    if looked_at:
        researched.insert(0, f"Read {some_of(looked_at, 6)}")
    summary = Summary(
        request=asks[0] if asks else "",
        investigated="; ".join(researched),
        learned="\n".join(_distinct(learned, 5)),
        completed="\n".join(dict.fromkeys(outcomes)),
        open_work="\n".join(next_steps),
        last_request=asks[-1] if len(set(asks)) > 1 else "",
        passing=tuple(passing),
        failing=tuple(failing),
    )
    title = asks[0] if asks else f"Changed {some_of(changed, 3)}" if changed else str((failing + passing)[0])
    draft = Draft(
        type="summary",
        title=one_line(title, 120),
        content=summary_text(summary) or title,
        project_id=session.project_id,
        origin="assistant",
        session_id=session.id,
        branch=session.branch,
        files_modified=changed,
        details=summary,
        created_at=recent[-1].created_at,
        as_of=recent[-1].created_at,
    )
    progress = Progress(
        task=asks[-1] if asks else title,
        progress=summary.completed or None,
        next_steps=summary.next_steps or None,
        open_questions="\n".join(_distinct(asked_back, 3)) or None,
        relevant_files=(changed + looked_at)[:10],
    )
    sources = [m.id for m in recent if m.kind != "knowledge" and not isinstance(m.details, Fix)]
    return Composed(
        Derived(summary_key(session), draft, sources, quoted=[]),
        progress,
        [m for m in reversed(recent) if m.kind in OBSERVATIONS][:SNAPSHOT_SIZE],
    )
