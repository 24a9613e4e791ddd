"""Edits and verdicts reach all that was made from a memory, and nothing else."""

import pytest

from tests.support import cli, files_holding
from tests.support.shortcuts import briefing_of
from totalrecall import InvalidInput, create_total_recall
from totalrecall.model.records import Scope

ASKED = "Add an invoice page for Maria Osprey. From now on, never email Maria Osprey directly."


@pytest.fixture
def stored(core):
    def of(kind, **filters):
        return core.store.memories.oldest(Scope(kinds=(kind,), history=True, **filters), -1)

    return of


@pytest.fixture
def briefing(core, shop):
    return lambda: briefing_of(core, str(shop))


@pytest.fixture
def turn(session, clock):
    def take(prompt, path, reply, session=session):
        for step, text in ((session.prompt, prompt), (session.edit, path), (session.reply, reply)):
            clock.advance(seconds=1)
            step(text)

    return take


def holds(core, text):
    core.store.db.erase_log()
    return files_holding(core.home.root, text) + files_holding(core.home.root, text.lower())


@pytest.mark.parametrize("verdict", [None, "confirm", "wrong"])
def test_a_name_edited_out_of_a_prompt_leaves_all_that_was_made_from_it(core, turn, stored, memory, briefing, verdict):
    turn(ASKED, "invoice.py", "Added the invoice page.")
    if verdict:
        memory.review_memory(stored("knowledge")[0].id, verdict)
        memory.update_memory(stored("summary")[0].id, notes="Ask finance first")

    memory.update_memory(stored("prompt")[0].id, content=ASKED.replace("Maria Osprey", "the client"))

    assert holds(core, "Osprey") == []
    [rule], [summary] = stored("knowledge"), stored("summary")
    assert "never email the client directly" in rule.content
    assert (rule.confirmed, rule.state == "wrong") == (verdict == "confirm", verdict == "wrong")
    assert summary.details.notes == ("Ask finance first" if verdict else "")
    assert "Asked: Add an invoice page for the client" in briefing()


def test_a_confirmed_rule_goes_with_its_sentence_and_a_reworded_one_stays(turn, stored, memory):
    turn("Add a cart. Never use floats for money. Always pin the Docker images.", "cart.py", "Added the cart.")
    floats, images = stored("knowledge")
    memory.review_memory(floats.id, "confirm")
    memory.update_memory(images.id, content="Pin images by digest.")
    memory.update_memory(stored("prompt")[0].id, content="Add a cart.")
    assert [rule.content for rule in stored("knowledge")] == ["Pin images by digest."]


def test_an_edit_reaches_the_plan_in_a_prompt(core, turn, stored, memory):
    plan = "Implement the following plan:\n\n# Invoices for Maria Osprey\n\n1. Add a page\n2. Tell Maria Osprey of it"
    turn(plan, "invoice.py", "Added the invoice page.")
    memory.update_memory(stored("prompt")[0].id, content=plan.replace("Maria Osprey", "the client"))
    assert stored("observation", type="plan")[0].title == "Invoices for the client"
    assert holds(core, "Osprey") == []


@pytest.mark.parametrize("is_judged", [False, True])
def test_an_edit_of_a_command_reaches_its_pitfall(core, session, stored, memory, is_judged):
    session.fail("pytest tests/test_invoice.py", "E   KeyError: 'no account for Osprey in ledger'\n1 failed")
    session.run("make fixtures")
    session.run("pytest tests/test_invoice.py", "1 passed")
    if is_judged:
        memory.review_memory(stored("knowledge")[0].id, "wrong")
    failure = stored("observation", type="command")[0]
    memory.update_memory(failure.id, content=failure.content.replace("Osprey", "someone"))
    assert "someone" in stored("knowledge")[0].title
    assert holds(core, "Osprey") == []


@pytest.mark.parametrize("is_last", [True, False])
@pytest.mark.parametrize(
    ("rule", "reply", "word"),
    [
        (", and never use pandas here", "Added the CSV export in export.py, without pandas.", "pandas"),
        (". From now on, always use tabs.", "Understood, tabs from here on. Added the CSV export.", "tabs"),
        (". Remember that we never deploy on Fridays.", "Noted: no Friday deploys. Added the CSV export.", "riday"),
        (". Never use pandas, numpy or scipy.", "Added the CSV export and I will avoid pandas and numpy.", "numpy"),
    ],
)
def test_a_dismissed_rule_is_told_nowhere_and_its_task_stays(
    turn, new_session, stored, memory, briefing, rule, reply, word, is_last
):
    turn(f"Add a CSV export{rule}", "export.py", reply)
    if not is_last:
        turn("Speed up the thumbnail cache", "thumbnails.py", "The cache is twice as quick.", new_session())
    before, [noticed] = briefing(), stored("knowledge")

    memory.review_memory(noticed.id, "wrong")

    assert word not in briefing()
    assert ("Asked: Add a CSV export" if is_last else ": Add a CSV export") in briefing()
    assert "CSV export" in briefing()
    assert word not in new_session().prompt("How does the CSV export in export.py work?")
    memory.review_memory(noticed.id, "restore")
    assert briefing() == before


@pytest.mark.parametrize("is_last", [True, False])
@pytest.mark.parametrize("said", ["Decision: let's use Redis for the job queue.", "Which broker suits us? Pick one."])
def test_a_replaced_decision_is_told_nowhere(
    turn, session, new_session, stored, memory, briefing, clock, said, is_last
):
    turn(f"Add a mail worker. {said}", "worker.py", "Wired Redis into worker.py. The mail worker runs.")
    session.run('git commit -m "Put jobs on Redis"', "[main 1a2b3c4] Put jobs on Redis")
    if not stored("knowledge"):
        memory.store_knowledge(
            "decision", "Job queue", "Jobs go to Redis", content_session_id=session.id, created_at=clock()
        )
    if not is_last:
        turn("Speed up the thumbnail cache", "thumbnails.py", "The cache is twice as quick.", new_session())

    memory.store_knowledge("decision", "Job queue", "Use SQS for the job queue", supersedes=stored("knowledge")[0].id)

    assert "Redis" not in briefing()
    assert "mail worker" in briefing()
    assert "Redis" not in new_session().prompt("How does the mail worker in worker.py get its jobs?")


def test_a_reworded_rule_is_told_only_in_its_new_words(turn, new_session, stored, memory, briefing):
    turn("Add a CSV export. From now on, never use pandas.", "export.py", "Added the CSV export. I won't use pandas.")
    memory.update_memory(stored("knowledge")[0].id, content="Prefer the standard library for tables.")
    assert "pandas" not in briefing()
    assert "Prefer the standard library" in briefing()
    assert "Asked: Add a CSV export.\nOutcome: Added the CSV export." in briefing()
    assert "pandas" not in new_session().prompt("How does the CSV export in export.py work?")


def test_restoring_brings_back_what_that_verdict_took_and_no_more(turn, stored, memory, briefing):
    turn("Add a cart. From now on, never use floats for money. Always pin the Docker images.", "cart.py", "Added it.")
    [prompt], (_, images) = stored("prompt"), stored("knowledge")
    memory.review_memory(images.id, "wrong")
    before = briefing()
    memory.review_memory(prompt.id, "wrong")
    assert "floats" not in briefing()
    memory.review_memory(prompt.id, "restore")
    assert [rule.state for rule in stored("knowledge")] == ["current", "wrong"]
    assert briefing() == before


def test_work_after_a_wrong_summary_is_summarised(core, turn, stored, memory, briefing):
    turn("Add an invoice page for Osprey", "invoice.py", "Added the invoice page.")
    [wrong] = stored("summary")
    memory.review_memory(wrong.id, "wrong")
    assert memory.get_latest_project_checkpoint() is None
    turn("Speed up the thumbnail cache", "thumbnails.py", "The cache is twice as quick.")
    assert memory.get_latest_project_checkpoint().task == "Speed up the thumbnail cache"
    assert "Asked: Speed up the thumbnail cache" in briefing()
    assert "invoice" not in briefing()

    memory.forget(stored("prompt")[0].id)
    assert holds(core, "Osprey") == []
    memory.review_memory(wrong.id, "restore")
    assert "Changed invoice.py" in briefing()


@pytest.fixture
def rivals(memory):
    """A global rule, and the rules of two projects that contradict it."""
    everywhere = memory.store_knowledge("constraint", "Indent", "Always indent with tabs", scope="global")
    own = [
        memory.store_knowledge("constraint", "Indent", "Never indent with tabs", project=name)
        for name in (None, "blog")
    ]
    return everywhere, *own


def test_a_projects_rule_replaces_a_global_one_only_there(core, memory, rivals, briefing, new_session):
    _, own, _ = rivals
    memory.review_memory(own, "keep")
    assert "Always indent" not in briefing()
    assert "Always indent" not in new_session().prompt("Should we always indent with tabs in the templates?")
    assert memory.get_review_items() == []
    assert "Always indent" in briefing_of(core, "blog")
    memory.review_memory(own, "wrong")
    assert "Always indent" in briefing()


def test_superseding_a_global_rule_from_a_project_changes_only_that(core, memory, rivals, briefing):
    memory.store_knowledge("constraint", "Layout", "The formatter decides", supersedes=rivals[0])
    assert "Always indent" not in briefing()
    assert "Always indent" in briefing_of(core, "blog")


def test_a_global_rule_is_kept_for_one_project_at_a_time(core, memory, rivals, briefing):
    with create_total_recall("wiki") as wiki, pytest.raises(InvalidInput, match="blog and shop"):
        wiki.review_memory(rivals[0], "keep")
    memory.review_memory(rivals[0], "keep")
    assert "Never indent" not in briefing()
    assert "Never indent" in briefing_of(core, "blog")


def test_the_user_can_settle_it_everywhere(core, rivals):
    cli("review", "keep", rivals[1], "--everywhere")
    assert "Always indent" not in briefing_of(core, "blog")


def test_a_dismissed_rule_that_is_said_again_takes_no_other_task_with_it(turn, new_session, stored, memory, briefing):
    turn("Add a CSV export, and never use pandas here", "export.py", "Added the CSV export.")
    memory.review_memory(stored("knowledge")[0].id, "wrong")
    turn("Add a sales chart, and never use pandas here", "chart.py", "Added the sales chart.", later := new_session())
    later.end()
    [line] = [line for line in briefing().splitlines() if "pandas" in line]
    assert line.startswith("Asked: Add a sales chart, and never use pandas here [may repeat #")
