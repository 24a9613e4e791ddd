"""Every reader gives one answer to what stands and what is open, and only links change it."""

import time

import pytest

from tests.capture.test_whole_story import Transcript
from tests.support import git
from tests.support.sessions import Session, deliver
from tests.support.shortcuts import briefing_of
from totalrecall.model.records import Scope
from totalrecall.operations.asking import BlameFile
from totalrecall.operations.briefing import AnswerHook
from totalrecall.operations.dashboard import session_card
from totalrecall.operations.overview import open_steps
from totalrecall.operations.reviewing import ListInjections
from totalrecall.operations.sessions import ListTasks, Resume

FAILED = "AssertionError: 333 != 334"


def list_to_do(session, text, status="pending"):
    session.tool("TodoWrite", {"todos": [{"content": text, "status": status}]})


@pytest.fixture
def readers_that_say(core, shop, session):
    """Gives, for the briefing, `resume`, `tasks`, the report and the dashboard, whether each has some open work."""

    def say(text):
        summaries = core.store.memories.summaries(Scope(), -1)
        return [
            text in briefing_of(core, str(shop)).replace(f"Asked: {text}", ""),
            text in (Resume(session_id=session.id).run(core).next_steps or ""),
            any(text in str(task.open_work + task.failing) for task in ListTasks(session=session.id).run(core)),
            any(text in step for step in core.reports.report(None).next_steps),
            any(text in step.text for step in open_steps(core, summaries)),
        ]

    return say


def test_a_reply_that_shares_its_words_closes_no_to_do(session, readers_that_say):
    session.prompt("Look into the sign-in page")
    list_to_do(session, "Fix the login redirect")
    session.edit("login.py")
    session.reply("The login redirect is still broken.")
    assert readers_that_say("Fix the login redirect") == [True] * 5


@pytest.mark.parametrize("how", ["ticked", "committed"])
def test_work_that_is_done_on_another_branch_is_closed_for_all(core, session, new_session, shop, readers_that_say, how):
    session.prompt("Add partial refunds")
    session.edit("refunds.py")
    list_to_do(session, step := "Document the refund endpoint")
    git(shop, "checkout", "-q", "-b", "manual")
    (later := new_session()).prompt("Go on with the manual")
    later.edit("README.md")
    assert readers_that_say(step) == [True] * 5
    if how == "ticked":
        list_to_do(later, step, "completed")
    else:
        later.run(f"git commit -am '{step}'", f"[manual 4be1c09] {step}")
    git(shop, "checkout", "-q", "main")
    assert readers_that_say(step)[1:] == [False] * 4
    assert f"pen: {step}" not in briefing_of(core, str(shop))


def test_replacing_a_decision_leaves_a_to_do_that_names_it(session, memory, readers_that_say):
    old = memory.store_knowledge("decision", "Job queue", "The job queue is SQS")
    session.prompt("Prepare the move")
    session.edit("jobs.py")
    list_to_do(session, "Drain the old SQS job queue")
    memory.store_knowledge("decision", "Job queue", "The job queue is Postgres", supersedes=old)
    assert readers_that_say("Drain the old SQS job queue") == [True] * 5


@pytest.mark.parametrize("is_of_one_pair", [False, True])
def test_keeping_the_newer_of_two_leaves_a_third_to_be_judged(memory, clock, is_of_one_pair):
    ids = [
        memory.store_knowledge("decision", "Timeout", f"The timeout is {n} seconds", created_at=1000 * n)
        for n in (30, 60, 90)
    ]
    memory.review_memory(ids[1], "keep", over=ids[0] if is_of_one_pair else None)
    assert [entry.state for entry in memory.get_observations_by_ids(ids)] == ["superseded", "current", "current"]
    assert [(item.older.id, item.memory.id) for item in memory.get_review_items()] == [(ids[1], ids[2])]


def test_marking_a_summary_wrong_affects_only_the_summary(core, session, shop):
    session.prompt("Add partial refunds")
    session.edit("refunds.py")
    session.reply("Refunds are split over the instalments.")
    core.reviewing.judge(core.store.memories.summary_of(1).id, "wrong")
    assert session_card(core, core.store.sessions.get(1)).files_changed == 1
    assert [change.task.title for change in BlameFile(project=str(shop), path="refunds.py").run(core).changes] == [
        "Add partial refunds"
    ]
    assert briefing_of(core, str(shop)) == ""


def test_both_hold_outlasts_an_edit(memory):
    old, new = (memory.store_knowledge("decision", "Timeout", f"The timeout is {n} seconds") for n in (30, 60))
    memory.review_memory(new, "keep-both")
    memory.update_memory(old, title="Timeout of requests")
    memory.update_memory(new, title="Timeout of requests")
    assert memory.get_review_items() == []


def test_an_answer_that_misses_the_deadline_is_told_at_the_next_chance(core, shop, memory):
    memory.store_knowledge("constraint", "Cents", "Money is integer cents", files=["cart.py"])
    deadlines = iter([-1, -1, 60, 60])
    session = Session(
        lambda *event: AnswerHook(record=deliver(core, *event), deadline=time.monotonic() + next(deadlines)).run(core),
        shop,
    )
    session.start()
    session.read("cart.py")
    assert ListInjections().run(core) == []
    assert "integer cents" in session.prompt("go on")
    assert session.read("cart.py") == ""


def test_a_pass_after_the_clock_has_gone_back_clears_a_failure(session, clock, readers_that_say):
    session.prompt("Mend the rounding")
    session.edit("refunds.py")
    session.fail("pytest", FAILED)
    assert readers_that_say(FAILED) == [True] * 5
    clock.advance(hours=-1)
    session.run("pytest", "3 passed")
    assert readers_that_say(FAILED) == [False] * 5


def test_so_does_one_in_a_transcript(core, shop):
    (transcript := Transcript(core, shop)).prompt("Mend the rounding")
    transcript.tool("Bash", {"command": "pytest"}, f"Exit code 1\n{FAILED}", is_error=True)
    core.clock.advance(hours=-1)
    transcript.tool("Bash", {"command": "pytest"}, "3 passed")
    transcript.read()
    assert "Passing: `pytest`" in briefing_of(core, str(shop))
