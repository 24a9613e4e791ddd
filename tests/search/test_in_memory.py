"""A large store is searched through a copy in memory, which must find what SQLite's own indexes find."""

import random

import pytest

from totalrecall.core import Core
from totalrecall.model.records import Scope
from totalrecall.operations.projects import MergeProjects
from totalrecall.search import file_array, gathering, shortlist

WORDS = [
    "refund",
    "invoice",
    "queue",
    "cache",
    "login",
    "tax",
    "parcel",
    "export",
    "schema",
    "timeout",
    "locale",
    "webhook",
]
QUERIES = ["refund timeout", "parcel tax export", "a customer wants money back", "kumquat"]


@pytest.fixture
def core(home, clock, model):
    with Core(home, clock=clock) as core:
        assert core.indexer.start()
        yield core


def test_the_copy_follows_every_kind_of_change(core, clock, monkeypatch):
    monkeypatch.setattr(file_array, "BLOCK", 8)
    chance = random.Random(1)

    def save(project, count):
        for _ in range(count):
            clock.advance(hours=5)
            title, content = " ".join(chance.sample(WORDS, 2)), " ".join(chance.choices(WORDS, k=6))
            core.save.observation(project, type=chance.choice(["note", "bugfix"]), title=title, content=content)

    def pick():
        return chance.choice(core.store.memories.newest(Scope(), 100)).id

    def found(large):
        monkeypatch.setattr(gathering, "LARGE", large)
        shop, week = core.projects.id_of("shop"), clock.now - 7 * 24 * 3_600_000
        scopes = [Scope(), Scope(project_id=shop), Scope(type="bugfix"), Scope(since=week), Scope(history=True)]
        return [
            {hit.memory.id: round(hit.score, 2) for hit in core.search.find(query, scope, 100, mode)}
            for query in QUERIES
            for scope in scopes
            for mode in ("hybrid", "keyword")
        ]

    save("shop", 30)
    backup = core.back_up()[0].path
    changes = {
        "saving": lambda: (save("shop", 10), save("blog", 20)),
        "editing": lambda: core.editing.update(pick(), {"content": "kumquat refund"}),
        "marking wrong": lambda: core.reviewing.judge(pick(), "wrong"),
        "forgetting": lambda: [core.forgetting.forget(pick()) for _ in range(5)],
        "merging": lambda: MergeProjects(source="blog", target="shop").run(core),
        "expiring": lambda: core.retention.apply({"observations": 10, "summaries": 0, "prompts": 0}),
        "restoring": lambda: core.backups.restore(backup),
        "saving after a restore": lambda: save("shop", 5),
        "ids beyond 32 bits": lambda: (core.writer.reserve_id(2**33), save("shop", 5)),
    }
    found(0)
    for name, change in changes.items():
        change()
        for _ in ("before its vectors", "with them"):
            from_sqlite = found(10**9)
            assert any(from_sqlite)
            assert found(0) == [pytest.approx(scores, abs=0.02) for scores in from_sqlite], name
            core.indexer.embed_waiting(100)


def test_words_too_common_to_count_or_look_up_still_count_as_evidence(core, monkeypatch):
    for number in range(60):
        words = ["ledger"] * (number % 2) + ["kumquat"] * (number in (10, 11))
        core.save.observation("shop", type="note", title=f"Entry {number}", content=" ".join(words))

    def coverages():
        hits = core.search.find("kumquat ledgers", Scope(), 2, "keyword", weighed=2)
        return {hit.memory.title: hit.signals["coverage"] for hit in hits}

    exact = coverages()
    monkeypatch.setattr(gathering, "LARGE", 0)
    monkeypatch.setattr(shortlist, "_COMMON", 5)
    monkeypatch.setattr(shortlist, "POSTINGS_BUDGET", 10)
    assert exact["Entry 10"] < exact["Entry 11"] == 1
    assert coverages() == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("large", [0, 10**9])
def test_a_days_commands_leave_room_for_what_was_said(core, session, clock, monkeypatch, large):
    monkeypatch.setattr(gathering, "LARGE", large)
    session.prompt("Move the depot to Leeds")
    session.reply("The depot is in Leeds now.")
    for number in range(120):
        session.run(f"cat routes/{number}.txt", "north")
    clock.advance(hours=24)
    core.search.keep_warm()
    hits = core.search.find("yesterday", Scope(), 3, "keyword", thorough=False)
    assert {hit.memory.type for hit in hits} == {"prompt", "assistant", "summary"}
