"""The public sets, stored through the SDK. Each has a part that ranking was tuned on, and a held-out part."""

import json
import random
import re
import sqlite3
import tarfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support import git
from totalrecall import create_total_recall
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.home import Home
from totalrecall.language.words import STOP_WORDS


@dataclass
class Question:
    text: str
    relevant: set
    held_out: bool
    obsolete: set = field(default_factory=set)


class Corpus:
    """One store, and a plain BM25 index of the same text. Labels never reach either."""

    def __init__(self, folder, project="bench"):
        self._place = (project, folder)
        self.memory = create_total_recall(*self._place)
        self.labels = {}
        self.questions = []
        self._plain = sqlite3.connect(":memory:")
        self._plain.execute("CREATE VIRTUAL TABLE texts USING fts5 (text, label UNINDEXED, tokenize = porter)")

    def note(self, memory_id, label):
        self.labels[memory_id] = label

    def add_plain(self, text, label):
        self._plain.execute("INSERT INTO texts VALUES (?, ?)", (text, label))

    def reopen(self):
        self.memory.close()
        self.memory = create_total_recall(*self._place)

    def embed(self):
        while self.memory.backfill_embeddings(1000):
            pass
        return self

    def ours(self, text):
        return list(dict.fromkeys(self.labels[hit.id] for hit in self.memory.hybrid_search(text, limit=50)))

    def bm25(self, text):
        words = [f'"{word}"' for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS]
        rows = self._plain.execute("SELECT label FROM texts(?) ORDER BY rank LIMIT 50", (" OR ".join(words),))
        return list(dict.fromkeys(label for (label,) in rows))


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def repository_of(commit_id):
    return commit_id.rpartition("-")[0]


def commit_questions(data):
    lines = json_lines(data / "commit-recall/queries.jsonl")
    return [Question(line["query"], set(line["relevant"]), number % 2 == 1) for number, line in enumerate(lines)]


def commits(data, folder, project="bench", keep=lambda commit_id: True):
    corpus = Corpus(folder, project)
    for commit in json_lines(data / "commit-recall/memories.jsonl"):
        if keep(commit["id"]):
            title, content, files = commit["title"][:500], commit["content"], commit["files"]
            saved = corpus.memory.store_observation(
                "commit", title, content, files_modified=files, created_at=commit["created_at"]
            )
            corpus.note(saved, commit["id"])
            corpus.add_plain(" ".join([title, content, *files]), commit["id"])
    corpus.questions = commit_questions(data)
    return corpus


def unrelated_questions(data):
    """LoCoMo's are about people's lives, of which a store of code knows nothing."""
    samples = json.loads((data / "locomo/locomo-first5.json").read_text())
    return [Question(asked["question"], set(), False) for sample in samples for asked in sample["qa"][::5]]


def locomo(data, folder):
    """One store per conversation; the last two conversations are held out."""
    for number, sample in enumerate(json.loads((data / "locomo/locomo-first5.json").read_text())):
        corpus, conversation = Corpus(folder / str(number)), sample["conversation"]
        for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
            at = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for index, turn in enumerate(conversation[name]):
                text = f"{turn['speaker']}: {turn['text']}"
                role = "user" if turn["speaker"] == conversation["speaker_a"] else "assistant"
                corpus.note(corpus.memory.store_conversation_message(name, role, text, index, created_at=at), name)
                corpus.add_plain(text, name)
        for asked in sample["qa"]:
            if sessions := {f"session_{n}" for n in re.findall(r"D:?(\d+):", " ".join(asked.get("evidence", [])))}:
                corpus.questions.append(Question(asked["question"], sessions, number >= 3))
        yield corpus


def amended(data, folder):
    """The chats have no dates. They get seeded ones over a year, with each `#0` before its `#1`."""
    source = json.loads((data / "amended-decisions/retrieval.json").read_text())
    corpus, chance = Corpus(folder), random.Random(1)
    days = {chat["id"]: chance.uniform(0, 365) for chat in source["sessions"]}
    for later in [name for name in days if name.endswith("#1")]:
        earlier = later[:-1] + "0"
        days[earlier], days[later] = sorted((days[earlier], days[later]))
    for number, chat in enumerate(sorted(source["sessions"], key=lambda chat: days[chat["id"]])):
        at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=days[chat["id"]])
        for index, turn in enumerate(chat["turns"]):
            saved = corpus.memory.store_conversation_message(
                f"s{number}", turn["role"], turn["text"], index, created_at=at
            )
            corpus.note(saved, chat["id"])
        corpus.add_plain(" ".join(turn["text"] for turn in chat["turns"]), chat["id"])
    replaced = [query["id"] for query in source["queries"] if query["superseded"]]
    for number, query in enumerate(source["queries"]):
        place = replaced.index(query["id"]) if query["superseded"] else number
        corpus.questions.append(Question(query["query"], set(query["gold"]), place % 2 == 1, set(query["superseded"])))
    return corpus


def unpack_sessions(archive, folder, checkout):
    """One repository's real sessions, as if all had been run in the one checkout."""
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    files = find_transcripts(Home.locate(), [folder])
    for file in files:
        text = file.read_text()
        file.write_text(text.replace(re.search(r'"cwd": ?"([^"]+)"', text)[1], str(checkout)))
    return files


def lay_out_history(data, folder):
    """All the real sessions, where `setup` looks for them, each repository's in a checkout of its own."""
    files = []
    for archive in sorted((data / "real-sessions").glob("*.tar.xz")):
        git(folder, "init", "-q", "-b", "main", checkout := folder / archive.name.partition(".")[0])
        for file in unpack_sessions(archive, folder / "unpacked" / checkout.name, checkout):
            (place := Path.home() / ".claude/projects" / checkout.name).mkdir(parents=True, exist_ok=True)
            files.append(file.rename(place / file.name))
    return files
