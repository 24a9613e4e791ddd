"""What an assistant is told in the middle of a session: at a prompt, at a file, at a failure."""

from dataclasses import replace

from totalrecall.capture.observations import Note
from totalrecall.language.words import content_words
from totalrecall.memory.kinds import CommandRun, Summary, is_note_of
from totalrecall.memory.records import Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.recall import relevance
from totalrecall.recall.block import Block, quoted
from totalrecall.recall.briefing import Reader
from totalrecall.recall.entries import drift_note, fix_entry, gist, knowledge_line, when_and_where
from totalrecall.recall.standing import worth_telling
from totalrecall.search.engine import Search
from totalrecall.search.retired import Retired, claim_words
from totalrecall.search.snippets import snippet
from totalrecall.store import Store
from totalrecall.story.fixes import signature
from totalrecall.times import Clock

_TOKENS = 500
_PER_FILE, _TIED = 5, 50  # told, and looked at
_EXCERPT = 360
_VERIFY = "verify before relying on it. Open any #id with get_observations."


def _findings(summary: Summary) -> str:
    return "\n".join([summary.completed, summary.learned, summary.next_steps, summary.notes]).strip()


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
        hits = [hit for hit in hits if worth_telling(self._store, [hit.memory], reader.root)]
        retired = Retired.of(self._store, reader.project_id) if hits else None
        # A session's summary, prompt and reply tell one story, so one of them is enough.
        told = self._store.memories.get_many(reader.told) if hits else []
        sessions = {memory.session_id for memory in told if memory.kind in ("prompt", "message")}
        for hit in sorted(hits, key=lambda hit: hit.memory.kind != "knowledge"):
            memory = hit.memory
            is_story = (memory.kind != "knowledge" and memory.origin != "user") or memory.kind == "prompt"
            said_already = {memory.id, *self._store.memories.derived_from([memory.id])} & {*reader.told, *block.scores}
            if said_already or (is_story and memory.session_id and memory.session_id in sessions):
                if is_story:
                    sessions.add(memory.session_id)
                continue
            if len(block.scores) < relevance.MOST and retired and (line := self._line(memory, reader, prompt, retired)):
                block.add("", line, memory.id, score=hit.score)
                sessions.add(memory.session_id)
        return block

    def for_file(self, reader: Reader, path: str) -> Block:
        block = Block(reader.project, f"Known about {quoted(path, 200)}; {_VERIFY}", _TOKENS)
        scope = Scope(project_id=reader.project_id, kinds=("knowledge",), outside_session=reader.session_id)
        tied = self._store.memories.get_many(self._store.file_links.to_file(path, scope, _TIED + len(reader.told)))
        tied = worth_telling(self._store, tied, reader.root)
        for entry in self._freshness.checked([m for m in tied if m.id not in reader.told][:_PER_FILE], reader.root):
            block.add("", knowledge_line(self._store, entry, self._clock()), entry.id)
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

    def _line(self, memory: Memory, reader: Reader, prompt: str, retired: Retired) -> str:
        [memory] = self._freshness.checked([memory], reader.root)
        if memory.kind == "knowledge":
            return knowledge_line(self._store, memory, self._clock())
        content = retired.remove_from(memory.content[:20_000])
        if memory.kind == "prompt":
            # A request says little without its answer, and so does a question.
            replies = [m for m in self._store.memories.around(memory, 1) if m.id > memory.id and m.type == "assistant"]
            answer = retired.remove_from(replies[0].content[:2000]) if replies else ""
            asks = content.endswith("?") or content.casefold() == prompt.strip().casefold()
            alone = "" if asks else content
            text = f"{snippet('', content, prompt, 160)} -> {answer}" if answer and content else alone
        elif memory.kind in ("observation", "context"):
            title = retired.remove_from(memory.title)
            text = title and gist(replace(memory, content=snippet(title, content, prompt, _EXCERPT)), _EXCERPT)
        elif isinstance(memory.details, Summary) and not retired.remove_from(_findings(memory.details)):
            text = ""  # only its question is left
        else:
            text = snippet("", content, prompt, _EXCERPT)
        place = when_and_where(memory, self._clock(), reader.branch)
        kind = "context" if memory.kind == "context" else quoted(memory.type, 40)
        label = f"#{memory.id} {kind} ({place})"
        return text and f"- {label}: {quoted(text, _EXCERPT + 100)}{drift_note(memory)}{self._doubt(memory, text)}"

    def _doubt(self, memory: Memory, text: str) -> str:
        """The talk that led to a decision is as outdated as the decision."""
        for pair in self._store.conflicts.from_session(memory.session_id) if memory.session_id else []:
            older, newer = map(self._store.memories.require, pair)
            if (claim_words(older) - claim_words(newer)) & content_words(text):
                return f" [may be outdated by #{newer.id}]"
        return ""
