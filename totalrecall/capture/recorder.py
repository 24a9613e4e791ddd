"""From an event to the record of it. Hooks and transcripts share this one path."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

from totalrecall.capture.drafts import Further, Sketch, draft_of, further_drafts
from totalrecall.capture.keys import UNIQUE_ID_LENGTH, Replay, key_from_ids, sameness
from totalrecall.capture.redacted_otherwise import is_known_otherwise
from totalrecall.capture.revising import corrected, in_its_place, reconsider_after, rewind
from totalrecall.capture.secrets import without_secrets
from totalrecall.editors import events
from totalrecall.editors.events import Event
from totalrecall.memory.digests import follow_own_edits
from totalrecall.memory.kinds import CommandRun, Prompt, PullRequest, TodoList
from totalrecall.memory.records import Draft, Scope, Session
from totalrecall.memory.recurring import SessionSecrets
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.exclusions import excluded_place, is_inside, touches_excluded_file
from totalrecall.projects.placing import Placing
from totalrecall.store import Store
from totalrecall.story.derived import Record
from totalrecall.times import SECOND

# When these come again, they may correct their record or add one beside it.
_WORTH_A_SECOND_LOOK = events.Prompted | events.Replied | events.Planned | events.CommandRan
_SHARED_WITH_THE_MAIN = ("project_id", "session_id", "branch", "prompt_number", "created_at")
_BETWEEN_HOOKS = 10 * SECOND  # at most, for two that tell of one call


@dataclass(frozen=True)
class Recorded:
    session_id: int  # whose summary is now due
    records: list[Record] = field(default_factory=list)  # none for an event such as a session's start
    has_revised: bool = False  # earlier records, so that what was derived from them is out of date


@dataclass
class _AtHand:
    """What is known of the last event's session, so that it need not be read for the next."""

    session: Session
    next_message_index: int = 0  # until it is first asked for


class Recorder:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory, placing: Placing) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self.placing = placing
        self._at_hand: _AtHand | None = None  # guarded by the transaction

    def is_excluded(self, event: Event, checkout: Checkout, patterns: tuple[str, ...]) -> bool:
        """A session that begins in an excluded folder stays excluded, wherever the assistant goes."""
        if not patterns:
            return False
        mark = f"excluded.{gid_for(event.session)}"
        if (began_in := self._store.state.get(mark)) and is_inside(began_in, patterns):
            return True
        place = excluded_place(event.folder, checkout, patterns)
        if place and not self._store.sessions.with_key(event.session):
            self._store.state.set(mark, place)
        return bool(place) or touches_excluded_file(event, patterns)

    def record(
        self, event: Event, checkout: Checkout, project: str = "", replay: Replay | None = None
    ) -> Recorded | None:
        """Store an event.

        `project` overrides the checkout's own, for a session that is new. With `replay`, the event is from a
        transcript, and one that adds nothing gives None.
        """
        with self._store.db.joined():
            self._at_hand = None
            return self.record_next(event, checkout, project, replay)

    @contextmanager
    def in_one_go(self, expected: Iterable[tuple[Event, Sketch | None]]) -> Iterator[None]:
        """For calls of `record_next`, which then share their lookups and their writes."""
        keys = [key for event, sketch in expected if sketch for key in _keys_asked_about(event, sketch) if key]
        with self._writer.adding_many(keys):
            self._at_hand = None
            yield

    def record_next(
        self, event: Event, checkout: Checkout, project: str, replay: Replay | None, sketch: Sketch | None = None
    ) -> Recorded | None:
        """A `sketch` only saves time."""
        if event.agent and isinstance(event.action, events.Writing):  # a subagent's plans are not the session's
            return None
        if isinstance(event.action, (events.RanByScript, events.Rewound)):
            return self._revise_session(event, replay or Replay())
        key = sketch.key if sketch else key_from_ids(event)
        if replay and event.session not in replay.found:
            replay.found[event.session] = self._store.sessions.with_key(event.session)
        if replay and key:
            key = self._key_given_without_ids(event, key, checkout, replay) or key
        if replay and key and self._is_repeat(key, event.line):
            replay.trail.append((event.at, key))
            return self._look_again(event, key, checkout, replay)
        at_hand = self._session_of(event, checkout, project)
        session, checkout = at_hand.session, self._projects.checkout_of(at_hand.session, checkout)
        branch = checkout.branch if event.branch in ("", "HEAD") else event.branch
        if branch and branch != session.branch:
            session = replace(session, branch=redact(branch))
        records = []
        sketch = sketch if sketch and sketch.root == checkout.root else None
        original, (event, has_revised) = event, self._without_secrets(event)
        sketch = sketch if event is original else None
        draft = sketch.draft if sketch else draft_of(event, checkout.root)
        if draft and not self._is_told_already(event, draft := _within(session, draft), session):
            is_known_new = bool(replay and key)
            # A key must not depend on which secrets are known by now.
            key = key or self._key_from_content(
                original, draft if event is original else draft_of(original, checkout.root) or draft, replay
            )
            if replay:
                replay.trail.append((event.at, key))
                if replay.is_upgrade and not is_known_new and self._was_keyed_otherwise(draft, event, replay):
                    self._store.tombstones.add([] if self._writer.has_seen(key) else [gid_for(key)])
            if not is_known_new and self._writer.has_seen(key):
                if (again := self._look_again(event, key, checkout, replay or Replay())) or replay:
                    return again
            elif replay and is_known_otherwise(self._store, original, draft, key, replay):
                return None
            elif draft := self._completed(draft, at_hand, replay):
                memory_id = self._insert(gid_for(key), draft, sketch)
                records = [Record(memory_id, draft, key, checkout.root, not sketch or sketch.may_give_more)]
                further = sketch.further if sketch else further_drafts(event, draft, checkout.root)
                records += self._add_beside(records[0], further)
                session = self._keep_account(records[0], session, is_live=replay is None)
        if replay and not records:
            return None
        self._store.sessions.touch(session.id, event.at, session.branch)
        at_hand.session = replace(session, last_event_at=max(session.last_event_at, event.at))
        if isinstance(event.action, events.SessionEnded):
            self._store.sessions.complete(session, event.at)
        return Recorded(session.id, records, has_revised)

    def _without_secrets(self, event: Event) -> tuple[Event, bool]:
        """Return the event without its session's secrets, and whether one of them had to leave earlier records."""
        known = SessionSecrets(self._store, event.session)
        event, new = without_secrets(event, known)
        changed = [(old, clean) for old in known.stored_with(new) if (clean := known.remove_from_draft(old)) != old]
        for old, clean in changed:
            self._writer.overwrite(old, clean)
            self._store.checkpoints.refresh_snapshots(clean)
        return event, bool(changed)

    def _insert(self, gid: str, draft: Draft, sketch: Sketch | None) -> int:
        sketched = sketch and sketch.draft and sketch.draft.details
        if sketch and sketch.text and (sketched is draft.details or sketched == draft.details):
            return self._writer.insert_prepared(gid, draft, sketch.text)
        return self._writer.insert(gid, draft)

    def _add_beside(self, main: Record, further: Further) -> list[Record]:
        """They are forgotten with the main record."""
        records = []
        for suffix, unplaced, text in further:
            draft = replace(unplaced, **{name: getattr(main.draft, name) for name in _SHARED_WITH_THE_MAIN})
            if not self._writer.has_seen(key := _key_beside(main.key, suffix)):
                memory_id = self._writer.insert_prepared(gid_for(key), draft, text, [main.id])
                records.append(Record(memory_id, draft, key, main.root))
        return records

    def _look_again(self, event: Event, key: str, checkout: Checkout, replay: Replay) -> Recorded | None:
        stored = self._store.memories.with_gid(gid_for(key)) if isinstance(event.action, _WORTH_A_SECOND_LOOK) else None
        if not (stored and stored.state == "current" and stored.session == event.session):
            return None
        session = self._session_of(event, checkout, "").session
        checkout = self._projects.checkout_of(session, checkout)
        event = self._without_secrets(event)[0]
        if correction := corrected(stored, event):
            self._writer.rewrite(stored, correction)
            reconsider_after(self._store, stored, replay)
        main = Record(stored.id, correction or stored, key, checkout.root)
        records = self._add_beside(main, further_drafts(event, main.draft, main.root))
        return Recorded(session.id, records, has_revised=bool(correction)) if records or correction else None

    def _revise_session(self, event: Event, replay: Replay) -> Recorded | None:
        if not (session := self._store.sessions.with_key(event.session)):
            return None
        if isinstance(event.action, events.Rewound):
            has_revised = rewind(self._store, self._writer, session, event.action.since, replay)
        elif has_revised := not session.is_scripted:
            self._store.sessions.mark_scripted(session.id)
        return Recorded(session.id, has_revised=True) if has_revised else None

    def _is_repeat(self, key: str, line: str) -> bool:
        if line_key := _line_key(line):
            if self._writer.has_seen(line_key):
                return True
            self._store.tombstones.add([gid_for(line_key)])
        return self._writer.has_seen(key)

    def _is_told_already(self, event: Event, draft: Draft, session: Session) -> bool:
        if isinstance(event.action, events.FileWritten) and event.action.may_repeat:
            just_now = Scope(session_id=session.id, type=draft.type, since=event.at - _BETWEEN_HOOKS)
            return any(m.files_modified == draft.files_modified for m in self._store.memories.oldest(just_now, -1))
        if not isinstance(link := event.action, events.PullRequestLinked):
            return False
        known = self._store.memories.oldest(Scope(session_id=session.id, type=PullRequest.form, history=True), -1)
        return any(memory.details_as(PullRequest).number == link.number for memory in known)

    def _session_of(self, event: Event, checkout: Checkout, project: str) -> _AtHand:
        if not self._at_hand or self._at_hand.session.key != event.session:
            self._at_hand = None  # as placing a session may move the last one
            session = self._store.sessions.with_key(event.session) or self._open(event, checkout, project)
            self._at_hand = _AtHand(session)
        return self._at_hand

    def _open(self, event: Event, checkout: Checkout, project: str) -> Session:
        owner, root = (self._projects.ensure(project), checkout.root) if project else self.placing.begin(checkout)
        return self._store.sessions.open(event.session, owner.id, event.at, event.editor, root)

    def _completed(self, draft: Draft, at_hand: _AtHand, replay: Replay | None) -> Draft | None:
        """With what only the session's other records tell."""
        if isinstance(todos := draft.details, TodoList) and not todos.only_ticks:
            scope = Scope(session_id=draft.session_id, type=todos.form, until=(draft.created_at or 0) + 1)
            known = {t.text for last in self._store.memories.newest(scope, 1) for t in last.details_as(TodoList).items}
            draft = replace(draft, details=replace(todos, only_ticks={t.text for t in todos.items} <= known | {""}))
        is_untimed = replay and not replay.has_times and (draft.kind == "message" or draft.details.form)
        placed = in_its_place(self._store, draft, replay) if replay and is_untimed else draft
        return placed and self._in_its_turn(placed, at_hand)

    def _in_its_turn(self, draft: Draft, at_hand: _AtHand) -> Draft:
        session, number, index = at_hand.session, at_hand.session.prompts, None
        if _opens_a_turn(draft):
            number += 1
        elif (at := draft.created_at or 0) < session.last_event_at:  # filled in later
            number = self._store.sessions.prompt_number_at(session.id, at)
        if draft.kind != "observation":
            index = at_hand.next_message_index or self._store.sessions.next_message_index(session.id)
            at_hand.next_message_index = index + 1
        return replace(draft, prompt_number=number, message_index=index)

    def _keep_account(self, record: Record, session: Session, *, is_live: bool) -> Session:
        draft, at = record.draft, record.draft.created_at or 0
        if _opens_a_turn(draft):
            self._store.sessions.count_prompt(session.id)
            if not is_live and at < session.last_event_at:
                self._store.sessions.move_into_turn(session.id, session.prompts + 1, at)
            return replace(session, prompts=session.prompts + 1)
        if draft.type == "command" and is_live:  # a formatter or a script may have changed any of them
            paths = self._store.file_links.paths_of_session(session.id)
            follow_own_edits(self._store, session.id, record.root, paths, session.last_event_at, at)
        return session

    def _key_given_without_ids(self, event: Event, key: str, checkout: Checkout, replay: Replay) -> str:
        """A transcript has ids for what the editor's hooks may have sent with none. Empty if they did not."""
        session = replay.found[event.session]
        if not (session and isinstance(event.action, events.Speech)) or self._writer.has_seen(key):
            return ""
        if not (draft := draft_of(event, checkout.root)):
            return ""
        same = sameness(event, draft)
        if not self._writer.has_seen(given := f"{same}:{replay.occurrences[same] + 1}"):
            return ""
        replay.occurrences[same] += 1
        return given

    def _was_keyed_otherwise(self, draft: Draft, event: Event, replay: Replay) -> bool:
        """A command without an id is keyed by the telling lines of its output, and release 0.1.0 chose others."""
        session = replay.found[event.session]
        if not (session and isinstance(draft.details, CommandRun) and event.at <= session.last_event_at):
            return False
        return self._store.memories.has_run(session.id, draft.details.command)

    def _key_from_content(self, event: Event, draft: Draft, replay: Replay | None) -> str:
        same = sameness(event, draft)
        if replay:
            replay.occurrences[same] += 1
            return f"{same}:{replay.occurrences[same]}"
        return next(key for occurrence in count(1) if not self._writer.has_seen(key := f"{same}:{occurrence}"))


def _keys_asked_about(event: Event, sketch: Sketch) -> tuple[str, ...]:
    return sketch.key, _line_key(event.line), *(_key_beside(sketch.key, suffix) for suffix, _, _ in sketch.further)


def _key_beside(main_key: str, suffix: str) -> str:
    return f"{main_key}:{suffix}"


def _line_key(line: str) -> str:
    return f"line:{line}" if len(line) >= UNIQUE_ID_LENGTH else ""


def _within(session: Session, draft: Draft) -> Draft:
    return replace(draft, project_id=session.project_id, session_id=session.id, branch=session.branch)


def _opens_a_turn(draft: Draft) -> bool:
    return isinstance(draft.details, Prompt) and not draft.details.occasion
