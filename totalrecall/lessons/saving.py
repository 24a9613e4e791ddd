"""Saving what an assistant says that it has learned. It can only add to one project, and never speaks for the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from totalrecall.errors import InvalidInput
from totalrecall.language.similarity import compare
from totalrecall.language.text import one_line
from totalrecall.language.words import claim, content_words
from totalrecall.memory.checks import Labels, check_number, check_text, choose, labels
from totalrecall.memory.contradictions import sentences_contradict
from totalrecall.memory.paths import relative_path
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import LESSON_TYPES, SECRETS_REMOVED, Draft, Memory, Project, Scope, Session
from totalrecall.model.verdicts import ASSISTANT
from totalrecall.store import Store
from totalrecall.times import DAY, MINUTE, Clock

MAX_TEXT, MAX_CUES, MAX_CUE = 400, 10, 200
MAX_IN_A_SESSION = 25  # in one day
_CUES = ("commands", "errors", "topics")
_COMPARED = 5000
_SAME_WORDS, _SAME_MEANING = 0.7, 0.8  # a share of words, and a cosine
_NEAR_WORDS, _NEAR_MEANING = 0.35, 0.53
_MOST_SHOWN = 3
# Matches "use `uv sync` or max_items", but not "use the usual limit".
_PARTICULAR = re.compile(r"`([^`]+)`|(--[\w-]+|\w+(?:[_./:]\w+)+|\b\d+\b|\b[a-z]+[A-Z]\w+)")


@dataclass(frozen=True, kw_only=True)
class NewLesson:
    kind: str
    text: str
    commands: Labels = None
    files: Labels = None
    errors: Labels = None
    topics: Labels = None
    replaces: int | None = None

    def checked(self) -> "NewLesson":
        """Return it tidied, or raise if it is past a limit."""
        check_text("text", self.text, MAX_TEXT, required=True)
        check_number("replaces", 0 if self.replaces is None else self.replaces)
        cues: dict[str, Any] = {name: _checked(name, getattr(self, name)) for name in (*_CUES, "files")}
        return replace(self, kind=choose("kind", self.kind), text=" ".join(self.text.split()), **cues)


@dataclass(frozen=True)
class SavedLesson:
    id: int
    created: bool
    message: str  # what became of it, for whoever saved it
    sessions: int  # in which it has been learned
    may_contradict: list[int]


class LessonSaver:
    def __init__(self, store: Store, writer: Writer, clock: Clock) -> None:
        self._store = store
        self._writer = writer
        self._clock = clock

    def save(self, lesson: NewLesson, project: Project, session: Session | None, vector: bytes | None) -> SavedLesson:
        """Store a lesson, or strengthen the one that says the same. `vector` is its text's, if there is a model."""
        draft = self._draft(lesson.checked(), project, session)
        with self._store.transaction():
            old = self._to_replace(lesson.replaces, project)
            near = [pair for pair in self._near(draft, vector) if not old or pair[0].id != old.id]
            same = next((known for known, cosine in near if _say_the_same(known, draft, cosine)), None)
            if same:
                memory, lines = same, [self._strengthen(same, draft, session)]
            else:
                self._check_number_saved(draft)
                saved = self._writer.save(draft)
                memory = self._store.memories.require(saved.id)
                lines = [f"Saved as #{saved.id}." if saved.created else f"Already saved as #{saved.id}."]
                lines += [SECRETS_REMOVED] if saved.secrets_removed else []
                near = [(other, 1.0) for other in saved.conflicts] + near
            if old and old.id != memory.id and memory.state == "current":
                lines.append(self._replace(old, memory))
            rivals = list({m.id: m for m, _ in near if m.state == "current" and not same}.values())[:_MOST_SHOWN]
            lines += [_describe_rival(rival) for rival in rivals]
            lines += [_describe_refuted(m) for m, _ in near[:1] if m.state == "wrong" and not same]
            if any(rival.is_only_a_note for rival in rivals):
                lines.append(
                    "If one of the notes is now wrong, make the same call again with `replaces` set to its id."
                )
            sessions = sum(strength.sessions for strength in self._store.lessons.strengths([memory.id]))
            return SavedLesson(
                memory.id, not same and saved.created, "\n".join(lines), sessions, [m.id for m in rivals]
            )

    def merge(self, lesson_id: int, into_id: int) -> None:
        """Retire one lesson in favour of another, at the user's word."""
        with self._store.transaction():
            old, kept = map(self._store.memories.require, (lesson_id, into_id))
            are_lessons = all(one.is_lesson and one.state == "current" for one in (old, kept))
            if not are_lessons or old.id == kept.id or old.project_id != kept.project_id:
                raise InvalidInput("into", "name two current lessons of one project.")
            self._add_cues(kept, old)
            repeats = [verdict.other for verdict in self._store.verdicts.on(old.gid, "repeated")]
            for session in filter(None, [old.session, *repeats]):
                self._writer.judge(kept, "repeated", session)
            self._writer.judge(old, "replaced", kept.gid)

    def _draft(self, lesson: NewLesson, project: Project, session: Session | None) -> Draft:
        text, cues = lesson.text, {name: getattr(lesson, name) for name in _CUES}
        return Draft(
            details=Knowledge.from_dict({"lesson": True, **cues}),
            type=LESSON_TYPES[lesson.kind],
            title=text,
            content=text,
            project_id=project.id,
            origin="assistant",
            session_id=session.id if session else None,
            branch=session.branch if session else None,
            files_read=[relative_path(path, (session and session.root) or project.root) for path in lesson.files or ()],
            prompt_number=session.prompts if session else 0,
            confirmed=False,
            # What is learned from an old session is as old as that.
            created_at=min(self._clock(), session.last_event_at + MINUTE) if session else None,
        )

    def _check_number_saved(self, draft: Draft) -> None:
        since = (draft.created_at or self._clock()) - DAY
        if self._store.lessons.count_saved(draft.project_id, draft.session_id, since) >= MAX_IN_A_SESSION:
            raise InvalidInput("text", f"was not saved: a session can save {MAX_IN_A_SESSION} lessons a day. Carry on.")

    def _to_replace(self, memory_id: int | None, project: Project) -> Memory | None:
        if memory_id is None:
            return None
        old = self._store.memories.require(memory_id)
        if old.project_id != project.id or old.kind != "knowledge" or (old.confirmed and not old.is_lesson):
            raise InvalidInput("replaces", f"#{old.id} is no lesson of this project. Leave it out, and tell the user.")
        return old

    def _replace(self, old: Memory, new: Memory) -> str:
        if old.state != "current":
            return f"#{old.id} was retired already."
        if not old.is_only_a_note:
            self._store.conflicts.flag(*sorted((old.id, new.id)))
            return f"#{old.id} is the user's word, and stands until they settle it with `totalrecall review`."
        self._writer.judge(old, "replaced", new.gid, who=ASSISTANT)
        return f"It replaces #{old.id}."

    def _near(self, draft: Draft, vector: bytes | None) -> list[tuple[Memory, float]]:
        """Return the knowledge on the same subject with its cosine, the nearest first. What is wrong counts too."""
        scope = Scope(project_id=draft.project_id, with_global=True, kinds=("knowledge",), history=True)
        leads, words = self._store.memories.newest_leads(scope, _COMPARED), content_words(redact(draft.content))
        cosines = self._store.vectors.cosines(vector, (lead.id for lead in leads)) if vector else {}
        nearness = {
            lead.id: max(compare(words, lead.content).of_both / _NEAR_WORDS, cosines.get(lead.id, 0) / _NEAR_MEANING)
            for lead in leads
        }
        ids = sorted((one for one in nearness if nearness[one] >= 1), key=lambda one: -nearness[one])
        found = self._store.memories.get_many(ids[: 4 * _MOST_SHOWN])
        return [(m, cosines.get(m.id, 0)) for m in found if m.state != "superseded" and not m.is_tentative]

    def _strengthen(self, known: Memory, draft: Draft, session: Session | None) -> str:
        quotation = f"#{known.id}: {one_line(known.statement, MAX_TEXT)}"
        if known.state == "wrong":
            return f"Not saved. The user marked this wrong, as {quotation}"
        if not known.is_lesson:
            return f"Already known, as {quotation}"
        if session and session.id != known.session_id:
            self._writer.judge(known, "repeated", session.key, who=ASSISTANT)
        if known.origin == "assistant" and not known.confirmed:
            self._add_cues(known, draft)
        return f"Already known, and now strengthened, as {quotation}"

    def _add_cues(self, known: Memory, other: Draft) -> None:
        cues = {name: _joined(getattr(known.details, name), getattr(other.details, name)) for name in _CUES}
        details = known.details.from_dict(known.details.as_dict() | cues)
        self._writer.rewrite(known, replace(known, details=details, files_read=_joined(known.files, other.files)))


def _checked(name: str, given: Labels) -> list[str]:
    cues = list(dict.fromkeys(filter(None, labels(name, [given] if isinstance(given, str) else given))))
    if len(cues) > MAX_CUES or any(len(cue) > MAX_CUE for cue in cues):
        raise InvalidInput(name, f"takes at most {MAX_CUES} cues of {MAX_CUE} characters each. Keep the telling ones.")
    return cues


def _joined(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))[:MAX_CUES]


def _say_the_same(known: Memory, draft: Draft, cosine: float) -> bool:
    """Return whether a lesson adds nothing to a known one. To a model, a changed value looks much like a repeat."""
    old, new = known.statement, redact(draft.content)
    if sentences_contradict(old, new):
        return False
    if claim(old) == claim(new):
        return True
    overlap = compare(old, new)
    swaps_a_word = overlap.swaps_a_word or (overlap.of_both == 1 and overlap.shared < 6)  # or turns them round
    adds_a_particular = any("".join(found) not in known.full_text for found in _PARTICULAR.findall(new))
    is_alike = overlap.of_both >= _SAME_WORDS or cosine >= _SAME_MEANING
    return is_alike and not (swaps_a_word or adds_a_particular)


def _describe_rival(rival: Memory) -> str:
    whose = "the note" if rival.is_only_a_note else "standing knowledge, which comes first,"
    return f"It may contradict {whose} #{rival.id}: {one_line(rival.statement, MAX_TEXT)}"


def _describe_refuted(lesson: Memory) -> str:
    return (
        f"The user marked a similar one wrong, #{lesson.id}: {one_line(lesson.statement, MAX_TEXT)}"
        " If yours says the same, mark it wrong with update_memory."
    )
