"""From an event to the record of it. Hooks and transcripts share this one path."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count

from totalrecall.capture.keys import UNIQUE_ID_LENGTH, Replay, sameness
from totalrecall.capture.preparing import Prepared
from totalrecall.capture.revising import corrected, disowned_prompt, in_its_place, rewind, unclaimed_copies, withdraw
from totalrecall.capture.secrets import without_secrets
from totalrecall.editors import events
from totalrecall.editors.events import Event
from totalrecall.lessons.noticed import Record
from totalrecall.memory.digests import follow_own_edits
from totalrecall.memory.recurring import SessionSecrets
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import Writer, gid_for, prepare
from totalrecall.model.kinds import Prompt, PullRequest, TodoList
from totalrecall.model.records import MAX_ID, Draft, Scope, Session
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.exclusions import excluded_place, is_inside, touches_excluded_file
from totalrecall.projects.placing import Placing
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.times import SECOND

# When these come again, they may correct their record or add one beside it.
_WORTH_A_SECOND_LOOK = events.Prompted | events.Replied | events.Planned | events.CommandRan
_SHARED_WITH_THE_MAIN = ("project_id", "session_id", "branch", "prompt_number", "created_at")
_BETWEEN_HOOKS = 10 * SECOND  # at most, for two that tell of one call


@dataclass(frozen=True)
class Recorded:
    session_id: int
    since: int  # the time from which the session's story is out of date
    drafts: list[Draft] = field(default_factory=list)  # those stored; none for an event such as a session's start

    def note_in(self, changed: dict[int, int]) -> None:
        """Keep the earliest time from which each session's story is out of date."""
        changed[self.session_id] = min(self.since, changed.get(self.session_id, MAX_ID))


class Recorder:
    def __init__(
        self, store: Store, writer: Writer, projects: ProjectDirectory, placing: Placing, deriver: Deriver
    ) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self._noticing = deriver.noticing
        self.placing = placing

    def is_excluded(self, event: Event, checkout: Checkout, patterns: tuple[str, ...]) -> bool:
        """Return whether the settings keep an event out. A session that begins in an excluded folder stays excluded."""
        if not patterns:
            return False
        sessions, digest = self._store.sessions, gid_for(event.session)
        if (began_in := sessions.excluded_folder_of(digest)) and is_inside(began_in, patterns):
            return True
        place = excluded_place(event.folder, checkout, patterns)
        if place and not sessions.with_key(event.session):
            sessions.exclude(digest, place)
        return bool(place) or touches_excluded_file(event, patterns)

    def record(
        self, given: Prepared, checkout: Checkout, project: str = "", replay: Replay | None = None
    ) -> Recorded | None:
        """Store an event, and the rules and lessons that it shows. Call it inside a transaction.

        `project` overrides the checkout's own, for a session that is new. With `replay`, the event is from a
        transcript, and one that adds nothing gives None.
        """
        event = given.event
        if event.agent and isinstance(event.action, events.Writing):  # a subagent's plans are not the session's
            return None
        session = self._store.sessions.with_key(event.session)
        if isinstance(event.action, (events.RanByScript, events.Rewound)):
            return self._revise_session(event, session, replay or Replay()) if session else None
        if isinstance(event.action, events.Disowned):
            return self._disown(event, event.action, session, checkout) if session else None
        key = given.key
        if replay:
            was_known = replay.found.setdefault(event.session, session)
            key = (key and was_known and self._key_given_without_ids(given, replay)) or key
            if key and self._is_repeat(key, event.line):
                replay.trail.append((event.at, key))
                return self._look_again(given, key, session, checkout) if session else None
        session = session or self._open(event, checkout, project)
        checkout = self._projects.checkout_of(session, checkout)
        branch = checkout.branch if event.branch in ("", "HEAD") else event.branch
        if branch and branch != session.branch:
            session = replace(session, branch=redact(branch))
        at = replay.time_of(event) if replay else _after(session, event.at)
        given = given if given.root == checkout.root else Prepared(event, checkout.root)
        clean, revised_since = self._without_secrets(given, session)
        stored: list[Draft] = []
        if (draft := clean.draft) and not self._is_told_already(event, draft, session):
            is_known_new = bool(replay and key)
            key = key or self._key_from_content(
                event, given.draft or draft, replay
            )  # whatever secrets are known by now
            if replay:
                replay.trail.append((event.at, key))
            if not is_known_new and self._writer.has_seen(key):
                if (again := self._look_again(given, key, session, checkout)) or replay:
                    return again
            elif placed := self._placed(replace(draft, created_at=at), session, replay):
                for copy in (
                    unclaimed_copies(self._store, placed)
                    if replay and replay.found[event.session] and placed.kind == "prompt"
                    else ()
                ):
                    withdraw(self._store, self._writer, copy)
                stored = self._store_new(clean, key, placed, session, is_live=replay is None)
        if replay and not stored and revised_since == MAX_ID:
            return None
        self._store.sessions.touch(session.id, at, session.branch)
        if isinstance(event.action, events.SessionEnded):
            self._store.sessions.complete(session, at)
        return Recorded(session.id, min([revised_since, at, *(draft.created_at or at for draft in stored)]), stored)

    def _open(self, event: Event, checkout: Checkout, project: str) -> Session:
        owner, root = (self._projects.ensure(project), checkout.root) if project else self.placing.begin(checkout)
        session = self._store.sessions.open(event.session, owner.id, event.at, event.editor, root)
        if package := checkout.package_at(event.folder):
            self._store.terminals.set_package(session.id, package)
        return session

    def _without_secrets(self, given: Prepared, session: Session) -> tuple[Prepared, int]:
        """Return an event without its session's secrets, and the time of the first earlier record that held one."""
        known = SessionSecrets(self._store, session.key)
        values = (
            secret.value
            for secret in given.secrets
            if not (secret.may_be_a_word and known.is_used_elsewhere(secret.value))
        )
        holding = known.stored_with(known.learn(values))
        changed = [(old, clean) for old in holding if (clean := known.remove_from_draft(old)) != old]
        for old, clean in changed:
            self._writer.overwrite(old, clean)
            self._store.checkpoints.refresh_snapshots(clean)
        event = without_secrets(given.event, known)
        since = min((old.created_at for old, _ in changed), default=MAX_ID)
        return given if event is given.event else Prepared(event, given.root), since

    def _store_new(self, event: Prepared, key: str, draft: Draft, session: Session, *, is_live: bool) -> list[Draft]:
        gid, at = gid_for(key), draft.created_at or 0
        is_as_prepared = event.draft and event.draft.details is draft.details
        memory_id = self._writer.insert_prepared(gid, draft, (is_as_prepared and event.text) or prepare(draft))
        beside = self._store_beside(event, key, draft, memory_id)
        sessions = self._store.sessions
        if not session.is_own:
            sessions.mark_own(session.id)
        if _opens_a_turn(draft):
            sessions.count_prompt(session.id)
            if at < session.last_event_at:
                sessions.move_into_turn(session.id, session.prompts + 1, at)
        elif draft.type == "file-write":
            follow_own_edits(self._store, session.id, event.root, draft.files_modified, 0, at)
        elif draft.type == "command" and is_live:  # a formatter or a script may have changed any of them
            paths = self._store.file_links.paths_of_session(session.id)
            follow_own_edits(self._store, session.id, event.root, paths, session.last_event_at, at)
        if event.may_be_noticed:
            self._noticing.follow(Record(memory_id, gid, draft, event.root))
        return [draft, *beside]

    def _store_beside(self, event: Prepared, main_key: str, main: Draft, main_id: int) -> list[Draft]:
        """Store what an event leaves beside its main record, with which that is forgotten."""
        stored = []
        for suffix, (unplaced, text) in event.further.items():
            if not self._writer.has_seen(key := f"{main_key}:{suffix}"):
                stored.append(replace(unplaced, **{name: getattr(main, name) for name in _SHARED_WITH_THE_MAIN}))
                self._writer.insert_prepared(gid_for(key), stored[-1], text, [main_id])
        return stored

    def _look_again(self, given: Prepared, key: str, session: Session, checkout: Checkout) -> Recorded | None:
        """Correct a stored record, or add to it, by what its event shows the second time."""
        stored = (
            self._store.memories.with_gid(gid_for(key))
            if isinstance(given.event.action, _WORTH_A_SECOND_LOOK)
            else None
        )
        if not (stored and stored.state == "current" and stored.session_id == session.id):
            return None
        root = self._projects.checkout_of(session, checkout).root
        clean = self._without_secrets(given if given.root == root else Prepared(given.event, root), session)[0]
        if correction := corrected(stored, clean.event):
            self._writer.rewrite(stored, correction)
            self._noticing.revise(session.id, stored.created_at)
        # The user may have edited a plan out of its prompt.
        beside = [] if stored.reworded_by else self._store_beside(clean, key, stored, stored.id)
        return Recorded(session.id, stored.created_at, beside) if beside or correction else None

    def _revise_session(self, event: Event, session: Session, replay: Replay) -> Recorded | None:
        since = None
        if isinstance(event.action, events.Rewound):
            since = rewind(self._store, self._writer, session, event.action.since, replay)
        elif isinstance(event.action, events.RanByScript) and session.is_scripted != event.action.holds:
            self._store.sessions.mark_scripted(session.id, holds=event.action.holds)
            since = 0
        if since is None:
            return None
        self._noticing.revise(session.id, since)  # at once, or a rule that was undone would hide the next prompt's
        return Recorded(session.id, since)

    def _disown(self, event: Event, action: events.Disowned, session: Session, checkout: Checkout) -> Recorded | None:
        """Store a prompt again as its real sender's message."""
        if not (prompt := disowned_prompt(self._store, session, event, action.text)) or prompt.reworded_by:
            return None
        relayed = Prepared(replace(event, action=events.Relayed(prompt.content, action.sender)), checkout.root)
        if not (draft := relayed.draft):
            return None
        withdraw(self._store, self._writer, prompt)
        place = {name: getattr(prompt, name) for name in (*_SHARED_WITH_THE_MAIN, "message_index")}
        self._writer.record(relayed.key or self._key_from_content(relayed.event, draft, None), replace(draft, **place))
        return Recorded(session.id, prompt.created_at - 1)

    def _is_repeat(self, key: str, line: str) -> bool:
        """Return whether an event was seen before: by its key, or in a fork, by its line of the transcript."""
        if len(line) >= UNIQUE_ID_LENGTH:
            if self._writer.has_seen(f"line:{line}"):
                return True
            self._store.tombstones.add([gid_for(f"line:{line}")])
        return self._writer.has_seen(key)

    def _is_told_already(self, event: Event, draft: Draft, session: Session) -> bool:
        if isinstance(event.action, events.FileWritten) and event.action.may_repeat:
            just_now = Scope(session_id=session.id, type=draft.type, since=event.at - _BETWEEN_HOOKS)
            return any(m.files_modified == draft.files_modified for m in self._store.memories.oldest(just_now, -1))
        if not isinstance(link := event.action, events.PullRequestLinked):
            return False
        known = self._store.memories.oldest(Scope(session_id=session.id, type=PullRequest.form, history=True), -1)
        return any(memory.details_as(PullRequest).number == link.number for memory in known)

    def _placed(self, draft: Draft, session: Session, replay: Replay | None) -> Draft | None:
        """Return a draft with its session, its turn, and what else only the session's other records tell."""
        if (
            replay
            and not replay.has_times
            and (draft.kind == "message" or draft.type == draft.details.form != "command")
        ):
            if not (dated := in_its_place(self._store, draft, replay)):
                return None
            draft = dated
        at, number, details = draft.created_at or 0, session.prompts, draft.details
        if isinstance(details, TodoList) and not details.only_ticks:
            before = self._store.memories.newest(Scope(session_id=session.id, type=details.form, until=at + 1), 1)
            known = {todo.text for last in before for todo in last.details_as(TodoList).items}
            details = replace(details, only_ticks={todo.text for todo in details.items} <= known | {""})
        if _opens_a_turn(draft):
            number += 1
        elif at < session.last_event_at:  # filled in later
            number = self._store.sessions.prompt_number_at(session.id, at)
        return replace(
            draft,
            details=details,
            project_id=session.project_id,
            session_id=session.id,
            branch=session.branch,
            prompt_number=number,
            message_index=None if draft.kind == "observation" else self._store.sessions.next_message_index(session.id),
        )

    def _key_given_without_ids(self, given: Prepared, replay: Replay) -> str:
        """Return the key that a hook gave a message, if it lacked the ids that the transcript has."""
        if not isinstance(given.event.action, events.Speech) or self._writer.has_seen(given.key) or not given.draft:
            return ""
        same = sameness(given.event, given.draft)
        if not self._writer.has_seen(key := f"{same}:{replay.occurrences[same] + 1}"):
            return ""
        replay.occurrences[same] += 1
        return key

    def _key_from_content(self, event: Event, draft: Draft, replay: Replay | None) -> str:
        same = sameness(event, draft)
        if replay:
            replay.occurrences[same] += 1
            return f"{same}:{replay.occurrences[same]}"
        return f"{same}:{_first_free(lambda occurrence: self._writer.has_seen(f'{same}:{occurrence}'))}"


def _first_free(is_taken: Callable[[int], bool]) -> int:
    """Return the first number from 1 that is not taken. They are taken in order, so few need be asked about."""
    high = next(2**power for power in count() if not is_taken(2**power))
    return bisect_left(range(high), True, high // 2 + 1, key=lambda number: not is_taken(number))


def _after(session: Session, at: int) -> int:
    """Return the time of a live event. If the clock has gone back, it still follows the session's last."""
    return at if at >= session.last_event_at else session.last_event_at + 1


def _opens_a_turn(draft: Draft) -> bool:
    return isinstance(draft.details, Prompt) and not draft.details.occasion
