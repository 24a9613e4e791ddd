"""A story outlives the records that retention deletes. Forgetting must still take all that was meant, and no more."""

from datetime import timedelta

import pytest

from tests.support import cli, files_holding
from totalrecall.model.records import Scope
from totalrecall.times import to_datetime


@pytest.fixture
def old(session, clock, core, shop, monkeypatch, no_worker):
    monkeypatch.chdir(shop)
    clock.advance(days=-100)
    session.prompt("Please fix the invoice export. Let's use Redis for the queue.")
    session.edit("shop/export.py")
    session.fail("pytest tests/test_export.py", "AssertionError: customer Zebulon not found\n1 failed")
    session.reply("The invoice export writes totals now.")
    session.prompt("Actually, let's use Postgres for the queue instead, as Thistlewood does.")
    session.edit("shop/queue.py")
    session.reply("The queue is in Postgres now.")
    session.prompt("Now add a coupon table to the database schema")
    session.edit("shop/coupon.py")
    session.reply("Coupons have a table, as Quillfeather has.")
    session.end()
    clock.advance(days=100)
    return session


def expire(core, prompts=30):
    core.retention.apply({"observations": 30, "summaries": 0, "prompts": prompts})


@pytest.mark.parametrize("word", ["Zebulon", "Thistlewood", "Quillfeather"])
def test_a_word_goes_from_a_kept_story_and_the_rest_stays(old, core, home, word):
    expire(core)
    cli("forget", "--matching", word, "--yes")
    assert not files_holding(home.root, word)
    assert "The invoice export writes totals now." in cli("tasks")


@pytest.mark.parametrize("selection", ["--project", "--session"])
def test_a_kept_story_goes_with_its_project_or_session(old, core, home, selection):
    expire(core, prompts=0)
    cli("forget", selection, {"--project": "shop", "--session": old.id}[selection], "--yes")
    assert not files_holding(home.root, "Zebulon")


def test_forgetting_before_a_date_spares_the_later_work_of_the_same_story(old, core, home, clock):
    expire(core)
    old.start("resume")
    old.prompt("Now add shipping labels to the order page")
    old.edit("shop/labels.py")
    old.reply("Shipping labels print on the order page.")
    cli("forget", "--before", str((to_datetime(clock()) - timedelta(10)).date()), "--yes")
    assert not files_holding(home.root, "Quillfeather")
    assert "Shipping labels print" in cli("tasks", old.id)


def test_the_words_that_gave_a_decision_up_go_with_their_prompt(old, core, home):
    expire(core, prompts=0)
    [prompt] = [m for m in core.store.memories.newest(Scope(type="prompt"), 9) if "Thistlewood" in m.content]
    cli("forget", str(prompt.id), "--yes")
    assert not files_holding(home.root, "Thistlewood")


def test_tagging_a_record_leaves_its_kept_story_whole(old, core):
    core.retention.apply({"observations": 0, "summaries": 0, "prompts": 30})
    before = cli("tasks")
    [edit] = core.store.memories.newest(Scope(type="file-write"), 1)
    cli("update", str(edit.id), "--concepts", "schema")
    assert cli("tasks") == before
