"""Verdicts, ticks, repeats and pauses reach another store, by an export and by the hub."""

import io

import pytest

from tests.capture.test_whole_story import Transcript
from tests.support import Clock, make_repository
from tests.support.machines import settle
from tests.support.sessions import Session
from tests.support.shortcuts import briefing_of, import_into
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.model.story import mark_of
from totalrecall.operations.exchanging import Export
from totalrecall.operations.reviewing import TickOff
from totalrecall.times import DAY

STEP = "Document the refund endpoint"


@pytest.fixture(params=["export", "hub"])
def stores(request, tmp_path):
    """Two machines, and what carries the first one's memory to the second."""
    if request.param == "hub":
        first, second = (request.getfixturevalue("machine")() for _ in range(2))
        yield first.core, first.clone, second.core, second.clone, lambda: settle(first, second)
        return
    clone = make_repository(tmp_path / "clone")
    with Core(Home(tmp_path / "first"), clock=Clock()) as first, Core(Home(tmp_path / "second")) as second:
        yield (
            first,
            clone,
            second,
            clone,
            lambda: import_into(second, io.BytesIO("".join(Export().run(first)).encode())),
        )


def test_a_repeated_rule_and_a_tick(stores):
    first, here, second, there, carry = stores
    for _ in range(2):
        (session := Session.in_process(first, here)).prompt("Never use floats for money.")
    session.edit("refunds.py")
    session.reply(f"Refunds work.\n\nNext steps:\n- {STEP}\n- Translate the receipt")
    TickOff(summary_id=first.store.memories.summaries(Scope(), 1)[0].id, mark=mark_of(STEP), is_done=True).run(first)
    carry()
    told = briefing_of(second, str(there))
    assert ('constraint: "Never use floats' in told, "Open: Translate the receipt\n" in told) == (True, True)


def test_a_verdict_that_is_given_and_taken_back_later(stores):
    first, here, second, there, carry = stores
    saved = first.save.knowledge(str(here), knowledge_type="decision", title="Queue", content="It is SQS", metadata={})
    for verdict, is_told in (("confirm", True), ("wrong", False), ("restore", True)):
        first.reviewing.judge(saved.id, verdict)
        carry()
        assert ("It is SQS" in briefing_of(second, str(there))) == is_told


def test_paused_talk_is_not_imported_there(stores):
    first, here, second, _, carry = stores
    (transcript := Transcript(first, here)).prompt("Add partial refunds")
    transcript.read()
    paused_at = first.clock()
    transcript.prompt("Now something private")
    first.pause.add(paused_at, first.clock())
    transcript.prompt("Now the tests")
    carry()
    second.history.read([transcript.path])
    prompts = second.store.memories.oldest(Scope(kinds=("prompt",)), -1)
    assert [prompt.content for prompt in prompts] == ["Add partial refunds", "Now the tests"]


def test_a_story_that_has_outlived_its_records(stores):
    first, here, second, there, carry = stores
    (session := Session.in_process(first, here)).prompt("Add partial refunds")
    session.edit("refunds.py")
    session.reply("Refunds are split over the instalments.")
    first.retention.apply({"observations": 1, "summaries": 0, "prompts": 1}, first.clock() + 2 * DAY)
    carry()
    assert "Outcome: Refunds are split over the instalments." in briefing_of(second, str(there))
