"""What an assistant is told in the middle of a session: at a prompt, at a file, at a failure."""

from dataclasses import replace

from totalrecall.capture.observations import Note
from totalrecall.model.kinds import CommandRun, is_note_of
from totalrecall.model.records import Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.recall import relevance
from totalrecall.recall.at_prompt import Quoter
from totalrecall.recall.block import Block, quoted
from totalrecall.recall.briefing import Reader
from totalrecall.recall.entries import fix_entry, knowledge_line
from totalrecall.recall.unasked import worth_telling
from totalrecall.search.engine import Search
from totalrecall.store import Store
from totalrecall.story.fixes import signature
from totalrecall.story.standing import standing_in
from totalrecall.times import Clock

_TOKENS = 500
_PER_FILE, _TIED = 5, 50  # told, and looked at
_VERIFY = "verify before relying on it. Open any #id with get_observations."


class Reminders:
    def __init__(self, store: Store, search: Search, freshness: Freshness, clock: Clock) -> None:
        self._store = store
        self._search = search
        self._freshness = freshness
        self._clock = clock

    def for_prompt(self, reader: Reader, prompt: str) -> Block:
        block = Block(reader.project, f"From earlier sessions, and perhaps relevant; {_VERIFY}", _TOKENS)
        scope = Scope(project_id=reader.project_id, with_global=True, outside_session=reader.session_id)
        project = self._store.projects.get(reader.project_id)
        hits = relevance.relevant_to(prompt, self._search, scope, project.size if project else 0)
        hits = [hit for hit in hits if not is_note_of(reader.editor, hit.memory.details)]
        hits = [hit for hit in hits if worth_telling(self._store, [hit.memory], reader.root, reader.editor)]
        standing = standing_in(self._store, [hit.memory for hit in hits], reader.project_id)
        hits = [hit for hit in hits if hit.memory in standing]
        if hits:
            checked = self._freshness.checked([hit.memory for hit in hits], reader.root)
            hits = [replace(hit, memory=memory) for hit, memory in zip(hits, checked, strict=True)]
            for entry in Quoter(self._store, reader.project_id, reader.branch, prompt, self._clock()).entries(hits):
                # What has been told is not replaced by the next best.
                if not {entry.memory_id, *self._store.memories.derived_from([entry.memory_id])} & reader.told:
                    block.add("", entry.line, entry.memory_id, score=entry.score)
        return block

    def for_file(self, reader: Reader, path: str) -> Block:
        block = Block(reader.project, f"Known about {quoted(path, 200)}; {_VERIFY}", _TOKENS)
        scope = Scope(project_id=reader.project_id, kinds=("knowledge",), outside_session=reader.session_id)
        tied = self._store.memories.get_many(self._store.file_links.to_file(path, scope, _TIED + len(reader.told)))
        tied = worth_telling(self._store, tied, reader.root, reader.editor)
        for entry in self._freshness.checked([m for m in tied if m.id not in reader.told][:_PER_FILE], reader.root):
            block.add("", knowledge_line(self._store, entry, self._clock(), reader.project_id), entry.id)
        return block

    def for_failure(self, reader: Reader, failure: Note) -> Block:
        block = Block(reader.project, f"This error was fixed before; {_VERIFY}", _TOKENS)
        error = failure.details.error if isinstance(failure.details, CommandRun) else None
        mark = signature(error or "", failure.content)
        fix = self._store.memories.fix_for(mark, reader.project_id) if mark else None
        if fix and fix.id not in reader.told:
            [fix] = self._freshness.checked([fix], reader.root)
            block.add("", fix_entry(fix, self._clock(), reader.branch), fix.id)
        return block
