"""Any derivation can be made again, and keeps its id and the user's verdicts when it is."""

import uuid
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import EXAMPLES, Clock, cli
from tests.support.sessions import Session
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.lessons import rules
from totalrecall.model.records import Scope
from totalrecall.story import summaries
from totalrecall.story.summaries import rendered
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
    ("run", "git commit -m 'Document the refund endpoint'", "[main 4be1c09] Document the refund endpoint"),
    ("prompt", "let's use SQS for the job queue"),
    ("prompt", "actually let's use Redis for the job queue instead"),
    ("prompt", "no, revert that"),
    ("reply", "All tests pass. Shall I go ahead?"),
    ("tool", "TodoWrite", {"todos": [{"content": "Round the last instalment", "status": "pending"}]}),
    ("tool", "TodoWrite", {"todos": [{"content": "Round the last instalment", "status": "completed"}]}),
]


def everything(core):
    return core.store.memories.oldest(Scope(history=True), -1)


def derived(core):
    return [m for m in everything(core) if m.kind in ("summary", "knowledge")]


def story_of(core):
    """All that is derived, without the ids that order of arrival gives."""
    facts = {
        m.id: [replace(fact, id=0, summary_id=0) for fact in core.store.facts.of_turns(m.id)] for m in derived(core)
    }
    return sorted(
        repr(
            (
                m.session,
                m.type,
                m.title,
                m.content,
                m.details,
                m.files,
                m.created_at,
                m.as_of,
                core.store.memories.sources(m.id),
                facts[m.id],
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
    session.edit("shop/cart.py")
    session.fail("pytest", "KeyError: 'tax'")
    session.run("make fixtures")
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
@given(st.lists(st.lists(st.sampled_from(STEPS), min_size=4, max_size=30), min_size=1, max_size=2))
def test_a_rebuilt_store_equals_one_that_was_filled_live(tmp_path, shop, monkeypatch, sessions):
    # So that short sessions pass each bound on what one event reads.
    monkeypatch.setattr("totalrecall.story.turns.LONGEST_TURN", 4)
    monkeypatch.setattr("totalrecall.story.deriving.TURNS_LOOKED_BACK", 2)
    monkeypatch.setattr("totalrecall.story.summaries._TURNS_AT_EACH_END", 2)
    with Core(Home(tmp_path / uuid.uuid4().hex), clock=Clock()) as core:
        for steps in sessions:
            session = Session.in_process(core, shop)
            for action, *arguments in steps:
                getattr(session, action)(*arguments)
        live, story, changes = everything(core), story_of(core), core.store.changes.latest()
        facts = core.store.db.rows("SELECT * FROM facts")
        core.rebuilding.everything()
        assert (everything(core), core.store.changes.latest()) == (live, changes)
        assert core.store.db.rows("SELECT * FROM facts") == facts

        for memory in derived(core):
            core.writer.delete(memory)
        core.rebuilding.everything()
        assert story_of(core) == story


def test_all_that_is_derived_knows_its_sources(core, worked):
    prompt, edit, failure, step, passed, reply = (m.id for m in everything(core) if m not in derived(core))
    assert [core.store.memories.sources(one(core, type).id) for type in ("constraint", "heuristic")] == [
        [prompt],
        [failure, step, passed],
    ]
    sources = {fact.kind: fact.source for fact in core.store.facts.of_turns(one(core, "summary").id)}
    assert [sources[kind] for kind in ("request", "change", "check", "outcome")] == [prompt, edit, passed, reply]


def test_a_better_release_improves_an_old_session_in_place(core, worked, better_release):
    summary, pitfall = one(core, "summary"), one(core, "heuristic")
    better_release()
    core.rebuilding.everything()
    assert [(m.id, m.gid, m.content) for m in derived(core)] == [
        (summary.id, summary.gid, "In the new words"),
        (pitfall.id, pitfall.gid, pitfall.content),
    ]


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    ("type", "verdict"),
    [
        ("constraint", "confirm"),
        ("constraint", "wrong"),
        ("constraint", {"content": "Money is integer cents"}),
        ("constraint", {"pinned": True}),
        ("heuristic", "wrong"),
        ("heuristic", {"content": "Give the cart a tax rate"}),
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


@pytest.mark.parametrize("type", ["constraint", "heuristic", "summary"])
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


def test_what_came_from_expired_records_is_left_alone(core, clock, worked):
    before = [rendered(core.store, memory) for memory in derived(core)]
    clock.advance(days=40)
    core.retention.apply(one_age(0) | {"prompts": 30})
    core.rebuilding.everything()
    assert [rendered(core.store, memory) for memory in derived(core)] == before


def test_a_pitfall_outlasts_the_consolidation_of_its_commands(core, clock, worked):
    worked.fail("pytest", "KeyError: 'tax'")
    worked.run("pytest", "1 passed")
    worked.end()
    pitfall = one(core, "heuristic")
    assert core.consolidation.run(Scope()).removed == 2
    core.rebuilding.everything()
    assert one(core, "heuristic") == pitfall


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


def test_the_command_makes_lost_derivations_and_indexes_again(core, worked):
    story = story_of(core)
    for memory in derived(core):
        core.writer.delete(memory)
    core.store.db.run("DELETE FROM memory_words")
    assert "1 session" in cli("rebuild")
    assert (story_of(core), core.store.integrity.keyword_index_agrees()) == (story, True)
