from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli, cli_json
from tests.support.shortcuts import briefing_of
from totalrecall import create_total_recall
from totalrecall.model.records import Scope


def test_near_repeats_fold_and_knowledge_never_does(memory):
    for number in range(3):
        memory.store_observation("file-write", f"Edit {number} of cart", f"change-{number}", files=["cart.py"])
        memory.store_knowledge("decision", "Timeout", f"The request timeout is {number} s")
    memory.store_observation("file-write", "Add tax", "Unrelated work", files=["cart.py"])
    before = memory.get_recent_observations(50)
    assert vars(memory.consolidate_observations(dry_run=True)) == {"merged": 1, "removed": 2}
    assert memory.get_recent_observations(50) == before
    assert vars(memory.consolidate_observations()) == {"merged": 1, "removed": 2}
    [folded] = memory.search_advanced("change", type="file-write").observations
    assert folded.title == "[consolidated x3] Edit 2 of cart"
    assert folded.content == "Edit 0 of cart\nchange-0\n---\nEdit 1 of cart\nchange-1\n---\nchange-2"
    assert len(memory.get_recent_observations(50)) == 5
    assert memory.consolidate_observations().merged == 0
    assert memory.get_observations_by_ids([1])[0].id == folded.id
    assert memory.generate_report().file_hotspots[0].count == 4


def test_a_finished_sessions_repeats_fold_and_its_summary_holds(core, session):
    session.prompt("Fix the tax test")
    for step, output in ((session.fail, "AssertionError: no"), (session.fail, "AssertionError: no"), (session.run, "")):
        session.read("shop/cart.py")
        step("pytest", output)
    assert core.consolidation.run(Scope()).merged == 0
    session.end()
    before = briefing_of(core, "shop")
    assert vars(core.consolidation.run(Scope())) == {"merged": 2, "removed": 3}
    core.deriver.rebuild(1)
    assert briefing_of(core, "shop") == before


WORDS = st.lists(st.sampled_from(["cart", "tax", "price", "refund", "12", "é"]), min_size=1, max_size=4).map(" ".join)


@given(st.lists(st.tuples(WORDS, WORDS, WORDS), max_size=6), st.uuids())
def test_consolidation_loses_no_text(notes, project):
    with create_total_recall(str(project)) as memory:
        for title, content, narrative in notes:
            memory.store_observation("note", title, content, narrative=narrative, files=["a.py"])
            memory.consolidate_observations()
        left = "\n".join(f"{m.title}\n{m.content}\n{m.narrative}" for m in memory.get_recent_observations(50))
    assert all(text in left for note in notes for text in note)


def test_status_accounts_for_what_was_folded(memory):
    for number in range(3):
        memory.store_observation("file-write", f"Edit {number} of cart", f"change-{number}", files=["cart.py"])
    assert "Repeats" not in cli("status")
    memory.consolidate_observations()
    assert (cli_json("status")["memories"], "Repeats:   2 more" in cli("status")) == (1, True)


def test_resume_names_folded_steps_once(core, session, shop):
    session.prompt("Fix the tax test")
    for output in ("AssertionError: 19 != 20", "AssertionError: 21 != 20"):
        session.edit("shop/cart.py", new=output)
        session.fail("pytest", output)
    session.end()
    assert core.consolidation.run(Scope()).removed == 2
    assert cli("resume", cwd=shop).count("Edited shop/cart.py") == 1


def test_tasks_are_told_the_same_after_their_edits_are_folded(core, session, memory):
    for request, subject in (("Round the cart's totals", "Round totals"), ("Show prices in euros", "Show euros")):
        session.prompt(request)
        session.edit("shop/cart.py", new=subject)
        session.run(f'git commit -am "{subject}"', f"[main 4be1c09] {subject}\n 1 file changed")
        session.reply(f"The cart can now {subject.lower()}.")
    session.end()
    before = memory.get_tasks(session.id)
    assert [task.files for task in before] == [["shop/cart.py"]] * 2
    assert core.consolidation.run(Scope()).removed == 1
    core.deriver.rebuild(1)
    assert memory.get_tasks(session.id) == before
