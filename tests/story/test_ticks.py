import pytest

from totalrecall.errors import NotFound
from totalrecall.model.records import Scope
from totalrecall.model.story import mark_of
from totalrecall.operations.reviewing import TickOff
from totalrecall.operations.sessions import ListTasks, Resume

STEP, OTHER = "Document the refund endpoint", "Translate the receipt template"
FAILURE = "Still failing: `pytest -q`: AssertionError: 333 != 334"


def leave_open(session):
    session.prompt("Add partial refunds for instalment orders")
    session.edit("refunds.py")
    session.fail("pytest -q", "AssertionError: 333 != 334")
    session.reply(f"Refunds are split over the instalments.\n\n## Next steps\n- {STEP}\n- {OTHER}")
    session.end()


def set_done(core, step, is_done=True):
    (summary,) = core.store.memories.summaries(Scope(), 1)
    TickOff(summary_id=summary.id, mark=mark_of(step), is_done=is_done).run(core)


def test_what_is_ticked_off_stays_so_through_a_rebuild_until_it_is_unticked(core, session, new_session):
    def told():
        return [new_session().start(), Resume(session_id=session.id).run(core).next_steps]

    leave_open(session)
    set_done(core, STEP)
    set_done(core, FAILURE)
    core.deriver.rebuild(core.store.sessions.with_key(session.id).id)
    assert all(OTHER in text and STEP not in text and "Still failing" not in text for text in told())
    (task,) = ListTasks(session=session.id).run(core)
    assert ([quote.text for quote in task.open_work], task.failing) == ([OTHER], [])
    set_done(core, STEP, is_done=False)
    assert all(STEP in text for text in told())


def test_a_step_that_two_sessions_left_open_is_ticked_off_once(core, new_session, clock):
    for _ in range(2):
        leave_open(new_session())
        clock.advance(days=1)
    set_done(core, STEP)
    assert STEP not in new_session().start()


def test_only_open_work_can_be_ticked_off(core, session):
    leave_open(session)
    with pytest.raises(NotFound, match="no longer has that open work"):
        set_done(core, "Something else")


def test_a_check_that_fails_anew_after_a_tick_is_open_until_the_next(core, session, new_session):
    leave_open(session)
    set_done(core, FAILURE)
    session.prompt("Rework the rounding of refunds")
    session.run("pytest -q", "3 passed")
    leave_open(session)
    assert FAILURE in new_session().start()
    set_done(core, FAILURE)
    assert FAILURE not in new_session().start()


def test_a_later_pass_closes_the_failure_in_an_edited_summary(core, session, new_session):
    leave_open(session)
    (summary,) = core.store.memories.summaries(Scope(), 1)
    core.editing.update(summary.id, {"notes": "Finance wants it by Friday."})
    assert FAILURE in Resume(session_id=session.id).run(core).next_steps
    later = new_session()
    later.prompt("Make the refund tests pass")
    later.run("pytest -q", "3 passed")
    later.end()
    assert Resume(session_id=session.id).run(core).next_steps == f"{STEP}\n{OTHER}"


@pytest.mark.parametrize(
    ("subject", "closes"), [(f"docs: {STEP}", True), (f"Revert {STEP}", False), (f"Do not {STEP} yet", False)]
)
def test_only_a_commit_that_says_the_step_closes_it(core, session, new_session, subject, closes):
    leave_open(session)
    later = new_session()
    later.prompt("Commit what I wrote by hand")
    later.run(f"git commit -am '{subject}'", f"[main 4be1c09] {subject}")
    later.end()
    assert (STEP not in Resume(session_id=session.id).run(core).next_steps) == closes


def test_a_commit_of_the_same_for_another_thing_closes_nothing(core, session, new_session):
    session.prompt("Add exports")
    session.edit("shop/exports.py")
    session.tool("TodoWrite", {"todos": [{"content": "Add tests for CSV export", "status": "pending"}]})
    session.end()
    (later := new_session()).prompt("Commit what I wrote by hand")
    later.run("git commit -am 'Add tests for PDF export'", "[main 4be1c09] Add tests for PDF export")
    assert "CSV export" in Resume(session_id=session.id).run(core).next_steps
