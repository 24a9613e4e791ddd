"""Ordinary work, as people and assistants really word it, read back as the next session would."""

import pytest

from tests.support import make_repository
from totalrecall.model.records import Scope

QUESTION = "What did we decide about the refund queue, and why?"


@pytest.fixture
def story(model, core, clock, new_session):
    """Returns the briefing of the second day."""
    first = new_session()
    first.prompt("Add partial refunds in instalments.")
    first.read("refunds.py")
    first.edit("refunds.py")
    first.reply("Instalments now add up.")
    first.prompt("Where should we queue the refund jobs, Redis or Postgres?")
    first.reply("I'd pick Redis: you already run it for sessions. Postgres would need polling.")
    first.prompt("OK, go ahead with that. The staging line is 555-0142, call it for access.")
    first.edit("jobs.py")
    first.reply(
        "I added jobs.py with the address. I'll call 555-0142 for access.\n\nDecision: refund jobs are queued in Redis."
        "\n\nStill to do:\n- send the refund confirmation email\n- reject refunds larger than the order total"
    )
    first.prompt("thanks, that's it for today")
    first.reply("You're welcome! See you tomorrow.")
    clock.advance(days=1)
    briefing = (second := new_session()).start()
    second.prompt("Continue with the refunds: reject refunds larger than the order total.")
    second.edit("refunds.py")
    second.reply("Refunds above the order total now raise ValueError.")
    (third := new_session()).prompt("Change of plan: ops is retiring Redis. Move the refund queue to Postgres.")
    third.edit("jobs.py")
    third.reply("Switched jobs.py.\n\nDecision: refund jobs are queued in Postgres, because ops is retiring Redis.")
    clock.advance(days=1)
    assert core.indexer.embed_waiting(100)
    return briefing


def decisions(core):
    return [memory.id for memory in core.store.memories.oldest(Scope(type="decision"), 9)]


def test_a_list_of_open_work_and_a_farewell_are_no_outcome(story):
    assert "Open: send the refund confirmation email; reject refunds larger than the order total\n" in story
    assert ("Still to do" in story, "tomorrow" in story) == (False, False)


LEFT_OPEN = ["send the refund confirmation email", "reject refunds larger than the order total"]


def test_open_work_is_mentioned_for_two_weeks(story, new_session, core, clock):
    assert f" Left open: {'; '.join(LEFT_OPEN)}\n" in new_session().start()
    assert core.reports.report(None).next_steps == LEFT_OPEN
    clock.advance(days=14)
    assert "confirmation email" not in new_session().start()


def test_a_question_or_another_project_takes_up_no_open_work(story, new_session, core, clock, tmp_path):
    (asking := new_session()).prompt("Did we send the refund confirmation email?")
    asking.reply("No.")
    elsewhere = new_session(make_repository(tmp_path / "other"))
    elsewhere.prompt("Send the refund confirmation email.")
    elsewhere.edit("mail.py")
    elsewhere.reply("It is sent.")
    clock.advance(days=1)
    assert core.reports.report(None).next_steps == LEFT_OPEN


def test_a_reason_that_names_the_old_choice_hides_no_change(story, new_session, core):
    old, new = decisions(core)
    core.reviewing.judge(old, "confirm")
    session = new_session()
    assert f"may be outdated by #{new})" in session.start()
    told = session.prompt(QUESTION)
    assert ("queued in Postgres" in told, "pick Redis" in told) == (True, False)
    lines = [
        line
        for line in new_session().prompt("Do we already run Redis for sessions?").splitlines()
        if "pick Redis" in line
    ]
    assert [line.endswith(f"[may be outdated by #{new}]") for line in lines] == [True]
    found = [hit.memory.id for hit in core.search.find("refund queue decision", Scope(), 5)]
    assert [memory_id for memory_id in found if memory_id in (old, new)] == [new, old]
    core.reviewing.judge(new, "keep")
    session = new_session()
    assert all(f"[may be outdated by #{new}]" in line for line in session.start().splitlines() if "pick Redis" in line)
    assert "pick Redis" not in session.prompt(QUESTION)


def test_marking_a_decision_wrong_leaves_what_puts_it_right(story, new_session, core):
    old, new = decisions(core)
    core.reviewing.judge(new, "confirm")
    core.reviewing.judge(old, "wrong")
    briefing = new_session().start()
    assert (briefing.count("queued in Postgres, because"), "queued in Redis" in briefing) == (2, False)


def test_forgetting_names_what_repeats_a_number_but_leaves_it(story, core):
    prompt, reply = (
        m.id for m in core.store.memories.oldest(Scope(kinds=("prompt", "message")), 99) if "555" in m.content
    )
    forgotten = core.forgetting.forget(prompt, with_sources=True)
    assert (forgotten.ids, forgotten.sources) == ([prompt], [reply])


def test_forgetting_names_a_number_that_many_messages_repeat(story, core, new_session):
    session = new_session()
    for attempt in range(12):
        session.prompt(f"Attempt {attempt}: nobody answers at 555-0142.")
    first, *others = (
        m.id for m in core.store.memories.oldest(Scope(kinds=("prompt", "message")), 99) if "555" in m.content
    )
    assert sorted(core.forgetting.forget(first).sources) == sorted(others)


def test_that_a_file_was_read_is_no_answer(story, core):
    assert "file-read" not in [hit.memory.type for hit in core.search.find("refunds", Scope(), 8)]
