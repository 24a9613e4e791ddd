"""What a session is told at its start: standing knowledge, where work stopped, and what came before."""

import heapq
from dataclasses import dataclass, replace
from typing import Any

from totalrecall.language.text import count
from totalrecall.memory.kinds import Knowledge, Summary
from totalrecall.memory.records import Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.recall import how
from totalrecall.recall.block import WARNINGS, Block, quoted
from totalrecall.recall.entries import knowledge_line, note_line, session_line
from totalrecall.recall.left_off import deliveries, left_off_lines
from totalrecall.recall.pinned import PINNED, add_pinned, room_wanted
from totalrecall.recall.standing import waits_in_inbox, worth_telling
from totalrecall.search.retired import Retired
from totalrecall.store import Store
from totalrecall.story.open_work import still_open, without_what_was_finished
from totalrecall.story.ticks import as_it_stands
from totalrecall.times import DAY, HOUR, Clock, describe_day

PREFACE = "Records from earlier sessions; verify before relying on them. Open any #id with get_observations."

_KNOWLEDGE, _EARLIER = "Standing knowledge", "Earlier"
_HOW = "How things are run here"
_TYPE_ORDER = {"constraint": 0, "decision": 1, "rejected": 2, "heuristic": 3}
_KNOWLEDGE_READ = 500
_SUMMARIES_READ = 30
_EARLIER_SESSIONS, _SCRIPTED_SESSIONS = 5, 2
_OPEN_FOR = 14 * DAY  # after which a step that nobody took up is no longer mentioned
_NOTES = 5
_WORK_SHARE = 0.3  # of the budget, at most, is held back from knowledge for where work stopped
_PINNED_SHARE = 0.4  # and for pinned contexts
_IDS_OF_THE_REST = 200  # bytes


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Who is being told something."""

    project_id: int
    project: str
    root: str | None = None
    branch: str | None = None
    session_id: int | None = None
    editor: str = ""
    compacted: bool = False
    told: frozenset[int] = frozenset()  # the memories that it still has before it


def _did_work(memory: Memory) -> bool:
    summary = memory.details_as(Summary)
    left_something = memory.files_modified or summary.next_steps or summary.learned
    return bool(left_something or summary.passing or len(summary.completed) > 150)


def _says_something(memory: Memory) -> bool:
    return _did_work(memory) or bool(memory.details_as(Summary).completed)


def _is_scripted(memory: Memory) -> bool:
    return memory.details_as(Summary).scripted


def _with_scripted_last(earlier: list[Memory], last: Memory | None) -> list[Memory]:
    """What scripts ran takes no line from a person's work."""
    peoples = [summary for summary in earlier if not _is_scripted(summary)][:_EARLIER_SESSIONS]
    return (
        peoples
        + list(filter(_is_scripted, earlier))[
            : _EARLIER_SESSIONS if last and _is_scripted(last) else _SCRIPTED_SESSIONS
        ]
    )


class Briefing:
    def __init__(self, store: Store, freshness: Freshness, clock: Clock) -> None:
        self._store = store
        self._freshness = freshness
        self._clock = clock

    def compose(self, reader: Reader, tokens: int, warnings: list[str], *, knowledge_only: bool = False) -> Block:
        now = self._clock()
        summaries, notes = ([], []) if knowledge_only else self._past(reader)
        last = self._left_off(summaries, reader)
        if last and last.id in reader.told:  # a resumed session
            last, summaries = None, []
        elif last and reader.told and not _did_work(last):  # which did not leave off at a question asked meanwhile
            summaries = [summary for summary in summaries if summary.as_of >= last.as_of]
            last = None
        heading = self._heading(last, reader, now) if last else ""
        block = Block(reader.project, PREFACE, tokens)
        block.order(WARNINGS, _KNOWLEDGE, PINNED, _HOW, heading, _EARLIER)
        for warning in warnings:
            block.add(WARNINGS, f"- {quoted(warning, 400)}")

        knowledge = self._knowledge(reader)
        current = Retired.of(self._store, reader.project_id).remove_from
        tasks = self._store.tasks.of_summary(last.id) if last else []
        standing = last and without_what_was_finished(self._store, as_it_stands(self._store, last))
        work = left_off_lines(standing, tasks, knowledge, current) if standing else []
        waiting = 0 if knowledge_only or reader.told else sum(waits_in_inbox(self._store, m) for m in knowledge)
        knowledge = worth_telling(
            self._store, [m for m in knowledge if m.id not in reader.told], reader.root, reader.editor
        )
        held_back = min(len("\n".join([heading, *work]).encode()) + 5, int(block.capacity * _WORK_SHARE))
        pinned = [] if knowledge_only else self._store.memories.pinned(reader.project_id, "context")
        pinned = [context for context in pinned if context.id not in reader.told]
        for_pinned = min(room_wanted(pinned), int(block.capacity * _PINNED_SHARE))
        self._add_knowledge(block, knowledge, reader, now, for_pinned + (held_back if work else 0))
        if waiting:
            rules = count(waiting, "noticed rule waits", "noticed rules wait")
            block.add(_KNOWLEDGE, f"({rules} for the user's `totalrecall review`.)", leaving=for_pinned)
        for line in work:
            block.add(heading, line, last.id if last else None, leaving=for_pinned)
        if not (knowledge_only or reader.told) and (commands := how.briefing_line(self._store, reader.project_id)):
            block.add(_HOW, commands, leaving=for_pinned)
        add_pinned(block, pinned)
        earlier = [summary for summary in summaries if summary is not last and summary.id not in reader.told]
        lately = [summary for summary in summaries if summary.as_of > now - _OPEN_FOR]
        left_open = {memory.id: rest.open_work.splitlines() for memory, rest in still_open(self._store, lately)}
        for summary in _with_scripted_last(earlier, last):
            delivered = deliveries(self._store.tasks.of_summary(summary.id))
            block.add(
                _EARLIER,
                session_line(summary, now, reader.branch, left_open.get(summary.id, []), delivered),
                summary.id,
            )
        for note in notes:
            block.add(_EARLIER, note_line(note, now, reader.branch), note.id)
        return block

    def _knowledge(self, reader: Reader) -> list[Memory]:
        """Most binding first. Each type is read on its own, so that many of one cannot hide another."""
        scopes = (
            Scope(project_id=reader.project_id, with_global=True, kinds=("knowledge",), type=name)
            for name in _TYPE_ORDER
        )
        entries = [entry for scope in scopes for entry in self._store.memories.newest(scope, _KNOWLEDGE_READ)]
        entries += [m for m in self._store.memories.pinned(reader.project_id, "knowledge") if m not in entries]
        overridden = self._store.memories.overridden_in(reader.project_id)
        entries = [entry for entry in entries if entry.gid not in overridden]
        # The newer of two that conflict goes first, even if it is only unconfirmed.
        outdated = {older for older, _ in self._store.conflicts.among(entry.id for entry in entries)}
        return sorted(
            entries,
            key=lambda m: (
                not m.details_as(Knowledge).pinned,
                _TYPE_ORDER[m.type] > 1,
                m.id in outdated,
                not m.confirmed,
                _TYPE_ORDER[m.type],
                m.details_as(Knowledge).severity != "hard",
            ),
        )

    def _add_knowledge(self, block: Block, entries: list[Memory], reader: Reader, now: int, held_back: int) -> None:
        for position, entry in enumerate(entries):
            line = knowledge_line(self._store, self._freshness.checked([entry], reader.root)[0], now, reader.project_id)
            spare = 0 if entry is entries[-1] else min(_IDS_OF_THE_REST, block.capacity // 10)
            if not block.add(_KNOWLEDGE, line, entry.id, leaving=held_back + spare):
                rest = [f"#{other.id}" for other in entries[position:]]
                pointer = f"- {count(len(rest), 'more entry', 'more entries')}: {', '.join(rest[:15])}"
                block.add(_KNOWLEDGE, f"{pointer}, ..." if len(rest) > 15 else pointer, leaving=held_back)
                block.cuts |= dict.fromkeys((other.id for other in entries[position:]), "no_room")
                return
            if entry.is_cut_in_briefing:
                block.cuts[entry.id] = "too_long"

    def _past(self, reader: Reader) -> tuple[list[Memory], list[Memory]]:
        """Summaries and saved notes, without the sentences that restate retired knowledge."""
        current = Retired.of(self._store, reader.project_id).remove_from

        def cleaned(memory: Memory) -> Memory:
            details = memory.details
            if isinstance(details, Summary):
                texts: dict[str, Any] = {
                    name: current(text) for name, text in vars(details).items() if isinstance(text, str)
                }
                details = replace(details, **texts)
            return replace(memory, title=current(memory.title), content=current(memory.content[:2000]), details=details)

        notes = [m for m in self._store.memories.saved_notes(reader.project_id, _NOTES) if m.id not in reader.told]
        notes = [note for note in map(cleaned, self._freshness.checked(notes, reader.root)) if note.title]
        summaries = map(cleaned, self._summaries(reader))
        return [m for m in summaries if m.title or _says_something(m)], notes

    def _summaries(self, reader: Reader) -> list[Memory]:
        """This branch first. A session is told its own story only when compaction has taken it away."""
        own = None if reader.compacted else reader.session_id
        scope = Scope(project_id=reader.project_id, outside_session=own)
        recent = self._latest(scope)
        if any(map(_is_scripted, recent)):
            peoples = self._store.memories.summaries(scope, _SUMMARIES_READ, with_scripted=False)
            recent = peoples + list(filter(_is_scripted, recent))
        # An imported session can have a summary for each turn, of which the last covers the rest.
        newest = {summary.session_id: summary for summary in reversed(recent)}
        recent = [m for m in recent if m.origin != "import" or not m.session_id or newest[m.session_id] is m]
        said_something = [m for m in recent if _says_something(m)] or recent[:1]
        if not any(summary.branch == reader.branch for summary in said_something if summary.branch):
            return said_something
        return sorted(said_something, key=lambda summary: summary.branch not in (None, reader.branch))

    def _latest(self, scope: Scope) -> list[Memory]:
        """By time. Once a clock has been put back, those dated in the future are placed by their order of arrival."""
        latest, soon = self._store.memories.summaries(scope, _SUMMARIES_READ), self._clock() + HOUR
        if not latest or latest[0].as_of < soon:
            return latest
        past = self._store.memories.summaries(replace(scope, until=soon), _SUMMARIES_READ)
        future = sorted(
            (summary for summary in latest if summary not in past and summary.as_of >= soon), key=lambda m: -m.id
        )
        return list(heapq.merge(past, future, key=lambda m: -m.id))

    @staticmethod
    def _left_off(summaries: list[Memory], reader: Reader) -> Memory | None:
        """A quick question does not displace the work that came shortly before it."""
        if not summaries:
            return None
        own = [m for m in summaries if reader.compacted and m.session_id == reader.session_id]
        summaries = [summary for summary in summaries if not _is_scripted(summary)] or summaries
        first = summaries[0]
        lately = [m for m in summaries if m.branch == first.branch and m.as_of > first.as_of - 3 * DAY]
        return next(iter(own or filter(_did_work, lately)), first)

    @staticmethod
    def _heading(summary: Memory, reader: Reader, now: int) -> str:
        facts = [quoted(summary.branch or "", 60), describe_day(summary.as_of, now), f"#{summary.id}"]
        if _is_scripted(summary):
            facts.append("run by a script")
        elsewhere = summary.branch and reader.branch and summary.branch != reader.branch
        title = "Work on another branch" if elsewhere else "Where you left off"
        return f"{title} ({', '.join(filter(None, facts))})"
