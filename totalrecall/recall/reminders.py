"""What an assistant is told in the middle of a session: on a cue, and at a prompt."""

from dataclasses import replace
from itertools import islice

from totalrecall.language.words import specific_words
from totalrecall.lessons.choosing import CUE_TRIGGERS, Chooser
from totalrecall.lessons.cues import CueIndexes, CueKind, Situation
from totalrecall.lessons.pitfalls import identifies_alone, without_restated
from totalrecall.model.kinds import Knowledge, is_note_of
from totalrecall.model.records import Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.recall import relevance
from totalrecall.recall.at_prompt import Quoter
from totalrecall.recall.block import Block
from totalrecall.recall.collisions import Collisions
from totalrecall.recall.entries import LESSONS, NEWS, knowledge_line, lesson_line, news_line, removal_labels
from totalrecall.recall.reader import Reader
from totalrecall.recall.unasked import worth_telling
from totalrecall.repository.present import Present
from totalrecall.search.engine import Search
from totalrecall.search.indexer import Indexer
from totalrecall.store import Store
from totalrecall.story.standing import standing_in
from totalrecall.times import Clock

_TOKENS = 500
_MOST_CUED, _CUED_READ = 3, 12
_MOST_COLLISIONS, _OWN_EDITS_READ = 2, 20
_SIDE_BY_SIDE = "Other work on this file"
_BRIEF_PROMPT = 80  # characters; so short a prompt is near to little
_PROMPT_READ = 600  # characters, for topics; what follows is mostly pasted
# A topic's word in a prompt that means something else is no cue. A very near meaning needs no word.
_NEAR_WITH_A_TOPIC, _NEAR_WHEN_BRIEF, _NEAR_ALONE = 0.35, 0.25, 0.55
_EARLIER = "From earlier sessions (verify; get_observations opens an #id)"


class Reminders:
    def __init__(self, store: Store, search: Search, indexer: Indexer, freshness: Freshness, clock: Clock) -> None:
        self._store = store
        self._search = search
        self._indexer = indexer
        self._cues = CueIndexes(store)
        self._freshness = freshness
        self._clock = clock

    def for_prompt(self, reader: Reader, prompt: str) -> Block:
        block = self.on_cue(reader, Situation(prompt=prompt[:_PROMPT_READ], output=prompt))
        self._add_late_news(block, reader)
        reader = replace(reader, told=reader.told.union(block.scores))
        scope = Scope(
            project_id=reader.project_id, with_global=True, linked=reader.linked, outside_session=reader.session_id
        )
        project = self._store.projects.get(reader.project_id)
        size = project.size if project else 0
        hits = relevance.relevant_to(prompt, self._search, scope, size, reader.root)
        hits = [hit for hit in hits if not (hit.memory.is_lesson or is_note_of(reader.editor, hit.memory.details))]
        hits = [hit for hit in hits if worth_telling(self._store, [hit.memory], reader.root, reader.editor)]
        standing = standing_in(self._store, [hit.memory for hit in hits], reader.project_id)
        hits = [hit for hit in hits if hit.memory in standing]
        if hits:
            checked = self._freshness.checked([hit.memory for hit in hits], reader.root, reader.linked)
            hits = [replace(hit, memory=memory) for hit, memory in zip(hits, checked, strict=True)]
            for entry in Quoter(self._store, reader, prompt, self._clock()).entries(hits, size):
                # What has been told is not replaced by the next best.
                if not {entry.memory_id, *self._store.memories.derived_from([entry.memory_id])} & reader.told:
                    block.add(_EARLIER, entry.line, entry.memory_id, score=entry.score)
        return block

    def on_cue(self, reader: Reader, situation: Situation) -> Block:
        """Return the knowledge and the lessons whose cues match what has just happened."""
        block = Block("", "", _TOKENS)
        self._add_collisions(block, reader, situation)
        room = _MOST_CUED - self._add_cued(block, reader, reader.project_id, situation, _MOST_CUED)
        # Another project has other commands and other files.
        for project_id in reader.linked if situation.prompt or situation.output else ():
            room -= self._add_cued(
                block, reader, project_id, Situation(prompt=situation.prompt, output=situation.output), room
            )
        return block

    def _add_late_news(self, block: Block, reader: Reader) -> None:
        """At the first prompt, tell what git had not yet been asked at the briefing, as after `git pull && claude`."""
        session = self._store.sessions.get(reader.session_id or 0)
        if not (session and session.prompts == 1 and reader.told):
            return
        present = Present(self._store, reader.project_id, reader.root)
        if not (present.was_looked_at_after(session.started_at) and (news := present.news(session.id))):
            return
        block.add(NEWS, news_line(news, reader.branch))
        for told in map(present.labelled, self._store.memories.get_many(reader.told)):
            if told.removed:
                block.add(NEWS, f"- #{told.id} is out of date: {'; '.join(removal_labels(told.removed))}.")

    def _add_collisions(self, block: Block, reader: Reader, situation: Situation) -> None:
        """Tell once of each other session's changes to the files at hand. At a prompt, those last changed are."""
        store, paths = self._store, situation.paths
        collisions = Collisions(store, reader, self._clock())
        if situation.prompt and collisions.live:
            own = store.memories.newest(Scope(session_id=reader.session_id or 0, type="file-write"), _OWN_EDITS_READ)
            paths = tuple(path for edit in own for path in edit.files_modified)
        found = (one for path in dict.fromkeys(paths) for one in collisions.at(path))
        for collision in islice(found, _MOST_COLLISIONS):
            block.add(_SIDE_BY_SIDE, collisions.line(collision), collision.edits[0].id)

    def _add_cued(self, block: Block, reader: Reader, project_id: int, situation: Situation, most: int) -> int:
        """Add what is cued of one project, and return how many entries that is."""
        store, every = self._store, self._cued(project_id, situation)
        before = reader.told.union(block.scores)
        if not (cued := {memory_id: kinds for memory_id, kinds in every.items() if kinds and memory_id not in before}):
            return 0
        told = store.lessons.count_told(reader.session_id or 0, reader.agent, CUE_TRIGGERS)
        standing = store.memories.newest(
            Scope(
                project_id=project_id,
                with_global=True,
                kinds=("knowledge",),
                lessons=False,
                among=frozenset(cued),
            ),
            -1,
        )
        lessons = {memory_id: list(kinds) for memory_id, kinds in cued.items()}
        ranked = {one.id: one for one in Chooser(store, project_id).on_cue(lessons, told)}
        best = [
            memory
            for memory in store.memories.get_many(list(ranked)[:_CUED_READ])
            if memory.is_lesson and _is_apt(memory, cued[memory.id])
        ]
        best = [one for one in best if project_id == reader.project_id or not one.details_as(Knowledge).commands]
        best = without_restated(best, store.memories.get_many(reader.told.intersection(every)))
        # A session knows what it has learned itself.
        others = [m for m in standing + best if m.session_id != reader.session_id or reader.agent]
        chosen = worth_telling(store, standing_in(store, others, reader.project_id), reader.root, reader.editor)
        chosen = list(map(Present(store, project_id, reader.root).labelled, chosen))
        chosen = [memory for memory in chosen if not (memory.is_lesson and memory.removed)]
        for memory in self._freshness.checked(chosen[:most], reader.root, reader.linked):
            if memory.is_lesson:
                block.add(LESSONS, lesson_line(memory, ranked[memory.id].sessions, reader.project_id), memory.id)
            else:
                block.add(_EARLIER, knowledge_line(store, memory, self._clock(), reader.project_id), memory.id)
        return len(chosen[:most])

    def _cued(self, project_id: int, situation: Situation) -> dict[int, dict[CueKind, int]]:
        """Return what is cued. At a prompt, its meaning has a say beside its words."""
        index = self._cues.of(project_id)
        cued = index.cued_by(situation)
        if (
            index.lesson_ids
            and specific_words(situation.prompt)
            and (vector := self._indexer.query_vector(situation.prompt))
        ):
            least = _NEAR_WITH_A_TOPIC if len(situation.prompt) > _BRIEF_PROMPT else _NEAR_WHEN_BRIEF
            for memory_id, cosine in self._store.vectors.cosines(vector, index.lesson_ids).items():
                if cosine >= _NEAR_ALONE:
                    cued.setdefault(memory_id, {}).setdefault("topic", 0)
                elif cosine < least and cued.get(memory_id, {}).get("topic") == 1:
                    del cued[memory_id]["topic"]
        return cued


def _is_apt(lesson: Memory, cues: dict[CueKind, int]) -> bool:
    """Return whether a lesson applies. One that was only observed is of use only when its error has come back."""
    if lesson.origin != "tool" or lesson.reworded_by:
        return True
    return "error" in cues and ("command" in cues or identifies_alone(cues["error"]))
