"""Large stores of one project, made by recombining the public sets.

A memory is a real text with a sentence of another and a made-up identifier. Its passages' vectors are not computed:
they are those of the two texts, mixed and perturbed. One repository's commits stay out of the mixture and are planted
once each, as they are and with their real vectors, so that what a search should find is known.
"""

import json
import random
import shutil
import uuid
from dataclasses import replace
from functools import cache

import numpy

from tests.benchmarks.datasets import json_lines, repository_of
from totalrecall import times
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.language.text import one_line, sentences
from totalrecall.model.kinds import Knowledge, Summary, details_from
from totalrecall.model.records import Draft, Scope
from totalrecall.search.passages import texts_to_embed
from totalrecall.store.memory_changes import MemoryChanges
from totalrecall.store.stored_text import StoredText

PROJECT, PLANTED = "bench", "sqlite-utils"
_PER_DAY, _PER_SESSION, _KNOWLEDGE_EVERY, _BATCH = 1000, 80, 500, 2000
_SECOND_TEXT, _NOISE = 0.45, 0.015


class Material:
    def __init__(self, data, folder):
        def draft(kind, type_, title, content, **more):
            return Draft(
                details=details_from(kind, {}), type=type_, title=title[:500], content=content, project_id=0, **more
            )

        self.planted, commits = {}, []
        for commit in json_lines(data / "commit-recall/memories.jsonl"):
            made = draft(
                "observation",
                "commit",
                commit["title"],
                commit["content"],
                origin="user",
                files_modified=commit["files"][:20],
            )
            if repository_of(commit["id"]) == PLANTED:
                self.planted[commit["id"]] = made
            else:
                commits.append(made)
        said = [
            draft(
                *(("prompt", "prompt") if turn["role"] == "user" else ("message", "assistant")),
                one_line(turn["text"], 100),
                turn["text"],
                origin=turn["role"],
            )
            for chat in json.loads((data / "amended-decisions/retrieval.json").read_text())["sessions"]
            for turn in chat["turns"]
        ]
        with Core(Home(folder)) as core:
            core.history.read(find_transcripts(Home.locate(), [data / "transcripts/public"]))
            captured = core.store.memories.newest(Scope(kinds=("observation", "prompt", "message")), 10_000)
            assert core.indexer.start()
            self.model = core.embedder.name
            self.mixed = [*commits, *said[:1500], *captured * 3]
            embed = cache(lambda text: numpy.frombuffer(core.embedder.embed(text), "<f4"))
            self._vectors = {
                id(made): {place: embed(text) for place, text in texts_to_embed(made).items()}
                for made in [*self.mixed, *self.planted.values()]
            }

    def vectors(self, draft):
        """By place. Commands and edits have none."""
        return self._vectors[id(draft)]

    def memories(self, size):
        """Each with its global id and vectors."""
        chance, noise = random.Random(1), numpy.random.default_rng(1)
        planted = dict(zip(chance.sample(range(size), len(self.planted)), self.planted, strict=True))
        for number in range(size):
            if name := planted.get(number):
                yield name, self.planted[name], self.vectors(self.planted[name])
                continue
            first, second = chance.choices(self.mixed, k=2)
            added = chance.choice(sentences(second.content[:600]) or [second.title])
            made = replace(first, content=f"{first.content}\n{added} item{chance.randrange(size):x}")
            if number % _KNOWLEDGE_EVERY == 0:
                made = replace(made, details=Knowledge(), type=chance.choice(["constraint", "decision"]), origin="user")
            elif number % _PER_SESSION == _PER_SESSION - 1:
                made = replace(made, type="summary", details=Summary(request=first.title, completed=added))
            shift = _SECOND_TEXT * next(iter(self.vectors(second).values()), 0) + noise.normal(0, _NOISE, 384)
            yield uuid.uuid4().hex, made, {place: _unit(real + shift) for place, real in self.vectors(first).items()}


def _unit(vector):
    return (vector / numpy.linalg.norm(vector)).astype("<f4")


def build(material, home, size):
    """Up to today, at a thousand memories a day. The text is clean already, so it goes straight to the store."""
    with Core(home) as core:
        store, project = core.store, core.projects.ensure(PROJECT)
        store.vectors.prepare_for(material.model, 384)
        memories, start = enumerate(material.memories(size)), times.now() - size * times.DAY // _PER_DAY
        for _ in range(0, size, _BATCH):
            with store.keywords.in_bulk():
                for _, (number, (gid, draft, vectors)) in zip(range(_BATCH), memories, strict=False):
                    at, place = start + number * times.DAY // _PER_DAY, number % _PER_SESSION
                    if not place:
                        session = store.sessions.open(f"s{number}", project.id, at, "claude-code")
                        store.sessions.complete(session, ending := at + (_PER_SESSION - 1) * times.DAY // _PER_DAY)
                        store.sessions.touch(session.id, ending, "main")
                    index = place if draft.kind in ("prompt", "message") else None
                    placed = replace(draft, project_id=project.id, session_id=session.id, message_index=index, as_of=at)
                    memory_id = MemoryChanges(store).add(placed, gid, StoredText.of(placed, gid), at)
                    store.vectors.put(memory_id, material.model, {n: v.tobytes() for n, v in vectors.items()})
        store.integrity.optimise()
        store.db.erase_log()


def of_size(size, folder, options):
    """Built once, if there is a folder to keep it in."""
    home = Home((options.keep or folder) / f"store-{size}")
    if not (finished := home.root / "finished").exists():
        shutil.rmtree(home.root, ignore_errors=True)
        options.material = getattr(options, "material", None) or Material(options.data, folder / "material")
        build(options.material, home, size)
        finished.touch()
    return home
