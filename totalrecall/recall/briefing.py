"""What a session is told at its start: standing knowledge, where work stopped, and what came before."""

from dataclasses import replace

from totalrecall.language.text import count
from totalrecall.lessons.asking import INVITATION
from totalrecall.lessons.choosing import Chooser
from totalrecall.lessons.pitfalls import without_restated
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.recall import how
from totalrecall.recall.block import WARNINGS, Block, quoted
from totalrecall.recall.entries import (
    LESSONS,
    NEWS,
    knowledge_line,
    lesson_line,
    news_line,
    note_line,
    removal_labels,
    session_line,
)
from totalrecall.recall.left_off import left_off_lines
from totalrecall.recall.live_sessions import working_line, working_now
from totalrecall.recall.pinned import PINNED, add_pinned, room_wanted
from totalrecall.recall.reader import Reader
from totalrecall.recall.recaps import Recap, recent_recaps
from totalrecall.recall.unasked import in_instructions, waits_in_inbox, worth_telling
from totalrecall.repository.present import Present
from totalrecall.search.echoes import RetiredClaims
from totalrecall.store import Store
from totalrecall.story.standing import standing_in
from totalrecall.times import DAY, Clock, describe_day

PREFACE = "Records from earlier sessions; verify before relying on them. get_observations opens an #id."

_KNOWLEDGE, _EARLIER = "Standing knowledge", "Earlier"
_HOW, _WORKING = "How things are run here", "Working now"
_IN_PACKAGE, _OTHERS_NAMED = 5, 3
_TYPE_ORDER = {"constraint": 0, "decision": 1, "rejected": 2, "heuristic": 3}
_KNOWLEDGE_READ = 500
_EARLIER_SESSIONS, _SCRIPTED_SESSIONS = 2, 1
_OPEN_FOR = 14 * DAY  # after which a step that nobody took up is no longer mentioned
_NOTES, _RECAPS_LABELLED = 5, 8
_ROOM_TO_INVITE = 300  # tokens
_LESSONS_READ, _LESSON_BYTES = 40, 1200
_WORK_SHARE = 0.3  # of the budget, at most, is held back from knowledge for where work stopped
_PINNED_SHARE = 0.4  # and for pinned contexts
_IDS_OF_THE_REST = 200  # bytes


def _with_scripted_last(earlier: list[Recap], last: Recap | None) -> list[Recap]:
    """Return the sessions to list. What scripts ran takes no line from a person's work."""
    scripted = [recap for recap in earlier if recap.is_scripted]
    if last and not last.is_scripted:
        scripted = [recap for recap in scripted if recap.summary.files_modified]
    peoples = [recap for recap in earlier if not recap.is_scripted][:_EARLIER_SESSIONS]
    return peoples + scripted[: _EARLIER_SESSIONS if last and last.is_scripted else _SCRIPTED_SESSIONS]


def _with_removals(line: str, present: Present, recap: Recap) -> str:
    """Return a line of a session's story with a note of each name in it that has gone since."""
    return line + "".join(f" [{label}]" for label in removal_labels(present.removed_from(line, recap.summary.as_of)))


class Briefing:
    def __init__(self, store: Store, freshness: Freshness, clock: Clock) -> None:
        self._store = store
        self._freshness = freshness
        self._clock = clock

    def compose(
        self, reader: Reader, tokens: int, warnings: list[str], *, knowledge_only: bool = False, invites: bool = False
    ) -> Block:
        """Return a briefing. With `invites`, one that says anything also says which lessons are worth saving."""
        now = self._clock()
        # A session is told its own story only when compaction has taken it away.
        scope = Scope(project_id=reader.project_id, outside_session=None if reader.compacted else reader.session_id)
        recaps = [] if knowledge_only else recent_recaps(self._store, scope, reader.branch, now)
        in_package = (
            self._store.terminals.summaries_in(reader.project_id, reader.package, _IN_PACKAGE) if reader.package else []
        )
        own = [] if knowledge_only else self._own_recaps(reader, scope, [summary for summary, _ in in_package], now)
        recaps = own + [recap for recap in recaps if all(recap.summary.id != other.summary.id for other in own)]
        last = self._left_off(own or recaps, reader)
        if last and last.summary.id in reader.told:  # a resumed session
            last, recaps = None, []
        elif last and reader.told and not last.did_work:  # which did not leave off at a question asked meanwhile
            recaps = [recap for recap in recaps if recap.summary.as_of >= last.summary.as_of]
            last = None
        present = Present(self._store, reader.project_id, reader.root)
        for recap in recaps[:_RECAPS_LABELLED] + ([last] if last else []):
            recap.summary = present.labelled(recap.summary, recap.summary.title)
        if last and self._is_elsewhere(last, reader):  # a line about it will do
            recaps, last = [last, *(recap for recap in recaps if recap is not last)], None
        heading = self._heading(last, now) if last else ""
        block = Block(
            reader.project, f"{PREFACE} {INVITATION}" if invites and tokens >= _ROOM_TO_INVITE else PREFACE, tokens
        )
        block.order(WARNINGS, _KNOWLEDGE, PINNED, LESSONS, NEWS, _WORKING, _HOW, heading, _EARLIER)
        for warning in warnings:
            block.add(WARNINGS, f"- {quoted(warning, 400)}")

        knowledge = self._knowledge(reader)
        retired = RetiredClaims.of(self._store, reader.project_id)
        work = (
            [_with_removals(line, present, last) for line in left_off_lines(last, knowledge, retired)] if last else []
        )
        waiting = 0 if knowledge_only or reader.told else sum(waits_in_inbox(self._store, m) for m in knowledge)
        untold = [m for m in knowledge if m.id not in reader.told]
        knowledge = worth_telling(self._store, untold, reader.root, reader.editor)
        if len(knowledge) < len(untold):
            block.cuts |= dict.fromkeys(in_instructions(untold, reader.root, reader.editor), "in_instructions")
        held_back = min(len("\n".join([heading, *work]).encode()) + 5, int(block.capacity * _WORK_SHARE))
        pinned = [] if knowledge_only else self._store.memories.pinned(reader.project_id, "context")
        pinned = [context for context in pinned if context.id not in reader.told]
        for_pinned = min(room_wanted(pinned), int(block.capacity * _PINNED_SHARE))
        self._add_knowledge(
            block, list(map(present.labelled, knowledge)), reader, now, for_pinned + (held_back if work else 0)
        )
        if waiting:
            rules = count(waiting, "noticed rule waits", "noticed rules wait")
            block.add(_KNOWLEDGE, f"({rules} for the user's `totalrecall review`.)", leaving=for_pinned)
        for line in work:
            block.add(heading, line, last.summary.id if last else None, leaving=for_pinned)
        if not reader.told:
            self._add_lessons(block, reader, present, for_pinned)
        if not knowledge_only and (news := present.news()):
            block.add(NEWS, news_line(news, reader.branch), leaving=for_pinned)
        if not knowledge_only:
            self._add_others(block, reader, now, for_pinned)
        if not (knowledge_only or reader.told):
            sessions = [session for _, session in in_package if session]
            if commands := how.briefing_line(self._store, reader.project_id, reader.package, sessions):
                block.add(_HOW, commands, leaving=for_pinned)
        add_pinned(block, pinned)
        earlier = [recap for recap in recaps if recap is not last and recap.summary.id not in reader.told]
        for recap in [] if reader.compacted and last else _with_scripted_last(earlier, last):
            is_recent = recap.summary.as_of > now - _OPEN_FOR
            steps = [item.text for item in recap.open_work if not item.check] if is_recent else []
            block.add(_EARLIER, session_line(recap, now, reader.branch, steps, retired), recap.summary.id)
        notes = [] if knowledge_only else self._store.memories.saved_notes(reader.project_id, _NOTES)
        for note in self._freshness.checked([note for note in notes if note.id not in reader.told], reader.root):
            block.add(_EARLIER, retired.labelled(note_line(present.labelled(note), now, reader.branch)), note.id)
        return block

    def _own_recaps(self, reader: Reader, scope: Scope, in_package: list[int], now: int) -> list[Recap]:
        """Return the work that is the reader's more than any other: its terminal's, or else its package's."""
        cleared = self._store.memories.summary_of(reader.follows) if reader.follows else None
        if reader.compacted or not (ids := [cleared.id] if cleared else in_package):
            return []
        return recent_recaps(self._store, replace(scope, among=frozenset(ids)), reader.branch, now)

    def _add_others(self, block: Block, reader: Reader, now: int, held_back: int) -> None:
        others = [
            other
            for other in working_now(self._store, now, [reader.project_id, *reader.linked])
            if other.session_id not in (reader.session_id, reader.follows)
            and (other.files or other.folder != reader.root)  # talk here is in no one's way
            and not reader.has_left(other.folder, other.branch)
        ]
        for other in others[:_OTHERS_NAMED]:
            block.add(_WORKING, f"- {working_line(other, now, reader.root)}", leaving=held_back)
        if unnamed := others[_OTHERS_NAMED:]:
            block.add(_WORKING, f"- {len(unnamed)} more; working_now lists them.", leaving=held_back)

    def _knowledge(self, reader: Reader) -> list[Memory]:
        """Return knowledge, the most binding first. Types are read apart, so many of one cannot hide another."""
        scopes = (
            Scope(
                project_id=reader.project_id,
                with_global=True,
                linked=reader.linked,
                kinds=("knowledge",),
                type=name,
                lessons=False,
            )
            for name in _TYPE_ORDER
        )
        entries = [entry for scope in scopes for entry in self._store.memories.newest(scope, _KNOWLEDGE_READ)]
        entries += [m for m in self._store.memories.pinned(reader.project_id, "knowledge") if m not in entries]
        entries = standing_in(self._store, entries, reader.project_id)
        # The newer of two that conflict goes first, even if it is only unconfirmed.
        outdated = {older for older, _ in self._store.conflicts.among(entry.id for entry in entries)}
        return sorted(
            entries,
            key=lambda m: (
                m.project_id in reader.linked,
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
            [checked] = self._freshness.checked([entry], reader.root, reader.linked)
            line = knowledge_line(self._store, checked, now, reader.project_id)
            spare = 0 if entry is entries[-1] else min(_IDS_OF_THE_REST, block.capacity // 10)
            if not block.add(_KNOWLEDGE, line, entry.id, leaving=held_back + spare):
                rest = [f"#{other.id}" for other in entries[position:]]
                pointer = f"- {count(len(rest), 'more entry', 'more entries')}: {', '.join(rest[:15])}"
                block.add(_KNOWLEDGE, f"{pointer}, ..." if len(rest) > 15 else pointer, leaving=held_back)
                block.cuts |= dict.fromkeys((other.id for other in entries[position:]), "no_room")
                return
            if entry.is_cut_in_briefing:
                block.cuts[entry.id] = "too_long"

    def _add_lessons(self, block: Block, reader: Reader, present: Present, held_back: int) -> None:
        ranked = {one.id: one for one in Chooser(self._store, reader.project_id).for_briefing()[:_LESSONS_READ]}
        lessons = [lesson for lesson in self._store.memories.get_many(ranked) if lesson.id not in block.scores]
        lessons, room = [lesson for lesson in lessons if not present.labelled(lesson).removed], _LESSON_BYTES
        for lesson in worth_telling(self._store, without_restated(lessons, []), reader.root, reader.editor):
            line = lesson_line(lesson, ranked[lesson.id].sessions, reader.project_id)
            if (room := room - len(line.encode())) < 0 or not block.add(LESSONS, line, lesson.id, leaving=held_back):
                return

    @staticmethod
    def _left_off(recaps: list[Recap], reader: Reader) -> Recap | None:
        """Return the session to go on from. A quick question does not displace the work shortly before it."""
        if not recaps:
            return None
        own = [recap for recap in recaps if reader.compacted and recap.summary.session_id == reader.session_id]
        recaps = [recap for recap in recaps if not recap.is_scripted] or recaps
        first = recaps[0].summary
        lately = (r for r in recaps if r.summary.branch == first.branch and r.summary.as_of > first.as_of - 3 * DAY)
        return next(iter(own or (recap for recap in lately if recap.did_work)), recaps[0])

    @staticmethod
    def _is_elsewhere(recap: Recap, reader: Reader) -> bool:
        """Return whether a session's work is on another branch than the reader is."""
        is_own = recap.summary.session_id in (reader.session_id, reader.follows or reader.session_id)
        return (
            not is_own and None not in (reader.branch, recap.summary.branch) and recap.summary.branch != reader.branch
        )

    @staticmethod
    def _heading(recap: Recap, now: int) -> str:
        summary = recap.summary
        facts = [
            quoted(summary.branch or "", 60),
            "not merged" * summary.is_unmerged,
            describe_day(summary.as_of, now),
            f"#{summary.id}",
        ]
        if recap.is_scripted:
            facts.append("run by a script")
        return f"Where you left off ({', '.join(filter(None, facts))})"
