"""Any derivation can be made again, and keeps its id and the user's verdicts when it is."""

import shutil
import uuid
from contextlib import closing

import apsw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import DATA, EXAMPLES, Clock, cli, eventually
from tests.support.sessions import Session
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.memory.records import Scope
from totalrecall.service.control import WorkerControl
from totalrecall.story import rules, summaries
from totalrecall.story.derived import VERSION
from totalrecall.upkeep.retention import one_age

RULE = "From now on, never use floats for money."
STEPS = [
    ("prompt", "Add partial refunds to the cart"),
    ("prompt", RULE),
    ("prompt", "Rename the tax module. From now on, always write docstrings for handlers."),
    ("prompt", "yes"),
    ("reply", "Partial refunds are written. The root cause was a rounded instalment."),
    ("reply", "The module is renamed.\n\nNext steps:\n- Document the refund endpoint"),
    ("read", "shop/cart.py"),
    ("edit", "shop/cart.py"),
    ("edit", "shop/refunds.py"),
    ("fail", "pytest", "KeyError: 'tax'"),
    ("fail", "pytest tests/test_refunds.py", "ValueError: negative refund"),
    ("run", "pytest", "3 passed"),
    ("run", "pip install requests"),
]


def everything(core):
    return core.store.memories.oldest(Scope(history=True), -1)


def derived(core):
    return [m for m in everything(core) if m.kind in ("summary", "knowledge") or m.type == "fix"]


def story_of(core):
    """All that is derived, without the ids that order of arrival gives."""
    return sorted(
        repr(
            (
                m.session,
                m.type,
                m.title,
                m.content,
                m.details,
                m.files,
                m.as_of,
                core.store.derivations.sources_of(m.id),
            )
        )
        for m in derived(core)
    )


def one(core, type):
    [found] = [memory for memory in everything(core) if memory.type == type]
    return found


@pytest.fixture
def worked(session):
    session.prompt(f"Add partial refunds. {RULE}")
    session.fail("pytest", "KeyError: 'tax'")
    session.edit("shop/cart.py")
    session.run("pytest", "1 passed")
    session.reply("Partial refunds are written, and the tests pass.")
    return session


@pytest.fixture
def better_release(monkeypatch):
    """One that words summaries differently, and notices no rule."""

    def upgrade():
        monkeypatch.setattr(summaries, "summary_text", lambda summary: "In the new words")
        monkeypatch.setattr(rules, "notice", lambda text, by_user: [])

    return upgrade


@settings(max_examples=max(EXAMPLES // 4, 1))
@given(st.lists(st.lists(st.sampled_from(STEPS), min_size=4, max_size=14), min_size=1, max_size=3))
def test_a_rebuilt_store_equals_one_that_was_filled_live(tmp_path, shop, sessions):
    with Core(Home(tmp_path / uuid.uuid4().hex), clock=Clock()) as core:
        for steps in sessions:
            session = Session.in_process(core, shop)
            for action, *arguments in steps:
                getattr(session, action)(*arguments)
        live, story, changes = everything(core), story_of(core), core.store.changes.latest()
        core.rebuilding.everything()
        assert (everything(core), core.store.changes.latest()) == (live, changes)

        for memory in derived(core):
            core.writer.delete(memory)
        core.rebuilding.everything()
        assert story_of(core) == story


def test_each_derivation_knows_its_sources_and_its_version(core, worked):
    prompt, failure, edit, passed, reply = (m.id for m in everything(core) if m not in derived(core))
    ledger = core.store.derivations
    assert {m.type: (sorted(ledger.sources_of(m.id)), ledger.version_of(m.id)) for m in derived(core)} == {
        "constraint": ([prompt], VERSION),
        "fix": ([failure, edit, passed], VERSION),
        "summary": ([prompt, failure, edit, passed, reply], VERSION),
    }


def test_a_better_release_improves_an_old_session_in_place(core, worked, better_release):
    summary, fix = one(core, "summary"), one(core, "fix")
    better_release()
    core.rebuilding.everything()
    assert [(m.id, m.gid, m.content) for m in derived(core)] == [
        (summary.id, summary.gid, "In the new words"),
        (fix.id, fix.gid, fix.content),
    ]


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    ("type", "verdict"),
    [
        ("constraint", "confirm"),
        ("constraint", "wrong"),
        ("constraint", {"content": "Money is integer cents"}),
        ("constraint", {"pinned": True}),
        ("fix", "wrong"),
        ("fix", {"content": "Give the cart a tax rate"}),
        ("summary", {"completed": "Refunds, at last"}),
    ],
)
def test_a_verdict_outlasts_a_rebuild(core, worked, better_release, type, verdict, is_upgraded):
    judge = core.reviewing.judge if isinstance(verdict, str) else core.editing.update
    judged = judge(one(core, type).id, verdict)
    if is_upgraded:
        better_release()
    core.rebuilding.everything()
    assert one(core, type) == judged


@pytest.mark.parametrize("type", ["constraint", "fix", "summary"])
def test_what_was_forgotten_is_not_made_again(core, worked, new_session, type):
    new_session().prompt(RULE)
    core.forgetting.forget(one(core, type).id)
    core.rebuilding.everything()
    assert type not in [memory.type for memory in everything(core)]


def test_editing_a_prompt_revises_what_was_derived_from_it(core, worked):
    core.editing.update(
        one(core, "prompt").id, {"content": "Add partial refunds. From now on, never use eval in views."}
    )
    assert "eval" in one(core, "constraint").content
    assert not [memory for memory in everything(core) if "floats" in memory.content]


def test_what_came_from_expired_records_is_left_alone(core, clock, worked, better_release):
    before = derived(core)
    clock.advance(days=40)
    core.retention.apply(one_age(0) | {"prompts": 30})
    better_release()
    core.rebuilding.everything()
    assert derived(core) == before


def test_a_fix_outlasts_the_consolidation_of_its_commands(core, clock, worked):
    worked.fail("pytest", "KeyError: 'tax'")
    worked.run("pytest", "1 passed")
    worked.end()
    fix = one(core, "fix")
    assert core.consolidation.run(Scope()).removed == 2
    core.rebuilding.everything()
    assert one(core, "fix") == fix


def test_what_was_derived_elsewhere_is_left_alone(core, home, tmp_path, better_release):
    with core.importer(dry_run=False) as importer:
        importer.file(DATA / "releases/0.1.0/export.jsonl")
    before = everything(core)
    better_release()
    core.rebuilding.everything()
    assert everything(core) == before


def test_an_interrupted_rebuild_leaves_each_session_whole(core, worked, new_session, better_release):
    other = new_session()
    other.prompt("Rename the tax module")
    other.edit("shop/tax.py")
    before = everything(core)
    better_release()

    def interrupt(steps):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.rebuilding.everything(interrupt)
    assert everything(core) == before
    core.rebuilding.everything()
    assert [m.content for m in everything(core) if m.kind == "summary"] == ["In the new words"] * 2


def test_the_newest_outdated_session_goes_first(core, worked, new_session, better_release):
    new_session().edit("shop/tax.py")
    core.store.db.run("UPDATE sessions SET derived_with = 1")
    better_release()
    assert core.rebuilding.next_outdated()
    assert [m.content == "In the new words" for m in everything(core) if m.kind == "summary"] == [False, True]
    assert [core.rebuilding.next_outdated(), core.rebuilding.next_outdated()] == [True, False]


def test_the_command_makes_lost_derivations_and_indexes_again(core, worked):
    story = story_of(core)
    for memory in derived(core):
        core.writer.delete(memory)
    core.store.db.run("DELETE FROM memory_words")
    assert "1 session" in cli("rebuild")
    assert (story_of(core), core.store.integrity.keyword_index_agrees()) == (story, True)


@pytest.fixture
def released(home):
    shutil.copytree(DATA / "releases/0.1.0/data", home.root, ignore=shutil.ignore_patterns("spool"), dirs_exist_ok=True)
    return home


def test_the_worker_rebuilds_a_released_store_unasked(released):
    with Core(released) as core:
        before = {memory.id: memory.gid for memory in derived(core)}
        summary = one(core, "summary")
        assert core.store.derivations.version_of(summary.id) == 1
        WorkerControl(released).start()
        eventually(lambda: core.store.derivations.version_of(summary.id) == VERSION)
        assert {memory.id: memory.gid for memory in derived(core)} == before


@pytest.mark.parametrize(
    "past",
    [
        "INSERT INTO tombstones SELECT gid, 0 FROM memories WHERE kind = 'prompt';"
        " DELETE FROM memories WHERE kind = 'prompt'",
        "UPDATE changes SET source = 'hub'",
        "UPDATE changes SET source = 'import'",
    ],
    ids=["expired", "from the hub", "from an export"],
)
def test_a_released_store_is_left_alone_where_it_cannot_be_made_whole(released, better_release, past):
    with closing(apsw.Connection(str(released.database))) as connection:
        connection.execute(past)
    with Core(released) as core:
        before = derived(core)
        better_release()
        core.rebuilding.everything()
        assert derived(core) == before
