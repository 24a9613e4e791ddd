import pytest

from tests.support import cli, cli_json

ERROR = 'File "{}/shop/db.py", line {}, in connect\nOperationalError: no table orders in /tmp/pytest-{}/db after {}s'


@pytest.fixture(params=["with the model", "by keyword"])
def embed(request, core):
    if request.param == "with the model":
        request.getfixturevalue("model")
    return lambda: core.indexer.embed_waiting(10_000)


@pytest.fixture
def cron_note(memory):
    text = "The cron scheduler test is flaky because it depends on the wall clock; freeze the time."
    saved = memory.store_observation("note", "Flaky cron test", text, created_at="2020-01-01")
    for topic in ("invoices", "login", "search", "emails", "uploads", "billing", "themes", "exports", "roles"):
        memory.store_observation("note", f"Fixed the {topic} page", f"The tests for {topic} pass again.")
    return saved


def test_a_prompt_gets_what_is_clearly_relevant_once_until_compaction(cron_note, session, embed):
    embed()
    assert [session.prompt(text) for text in ("run the tests and fix the errors", "Draw a zebra logo")] == ["", ""]
    ask = "Why is the cron scheduler flaky?"
    assert f"- #{cron_note} note" in session.prompt(ask)
    assert session.prompt(ask) == ""
    session.start("compact")
    assert "freeze the time" in session.prompt(ask)


def test_one_huge_session_does_not_win(cron_note, new_session, memory):
    huge = new_session()
    words = ["flaky", "cron", "scheduler", "test", *(f"word{number}" for number in range(996))]
    for number in range(200):
        huge.reply(f"Part {number}: {' '.join(words)}")
    assert memory.hybrid_search("flaky cron test")[0].id == cron_note
    assert (
        new_session()
        .prompt("What about that flaky cron scheduler test?")
        .splitlines()[2]
        .startswith(f"- #{cron_note} ")
    )


def test_an_old_question_comes_with_its_answer_and_never_from_this_session(session, new_session, embed):
    session.prompt("Which port does the staging gateway listen on?")
    session.reply("It is 8443, behind the load balancer.")
    embed()
    ask = "Which port is the staging gateway on?"
    assert session.prompt(ask) == ""
    told = new_session().prompt(ask)
    assert "8443" in told
    assert told.count("\n- #") == 1


def test_picking_from_a_list_does_not_recall_an_earlier_pick(cron_note, session, new_session, embed):
    session.prompt("How could the export be made quicker?")
    session.reply("1. Stream the rows. 2. Cache the header. 3. Compress the file.")
    session.prompt("do 1 and 3")
    session.reply("Done with 1 and 3: the export streams its rows into a compressed file.")
    embed()
    assert new_session().prompt("1 and 3 please") == ""


def test_at_most_three_memories_answer_a_prompt(memory, session, embed):
    for topic in "abcdefgh":
        memory.store_observation("note", f"Zeppelin mooring mast {topic}", "The zeppelin mooring mast needs grease")
    for number in range(200):
        memory.store_observation("note", f"Errand {number}", "Water the plants")
    embed()
    assert session.prompt("Does the zeppelin mooring mast need grease?").count("\n- #") == 3


def test_a_file_brings_its_knowledge_once(memory, session, shop):
    memory.store_knowledge("heuristic", "Tax", "Rates are whole percents", files=["shop/cart.py"])
    memory.store_knowledge("constraint", "Vendor", "Never edit these", files=["vendor"])
    assert session.read("shop/other.py") == ""
    assert "Rates are whole percents" in session.read("shop/cart.py")
    assert session.edit("shop/cart.py") == ""
    assert "Never edit these" in session.edit("vendor/lib/a.js")
    assert "whole percents" in session.tool("Read", {"file_path": str(shop / "shop/cart.py")}, agent_id="helper")


def test_what_the_briefing_said_is_not_said_again_even_on_resume(memory, session):
    memory.store_knowledge("heuristic", "Tax", "Rates are whole percents", files=["shop/cart.py"])
    assert "whole percents" in session.start()
    assert [session.read("shop/cart.py"), session.start("resume")] == ["", ""]
    assert "whole percents" in session.start("compact")


@pytest.fixture
def fixed(session, shop):
    session.fail("pytest tests/test_db.py", ERROR.format(shop, 12, 7, 0.31))
    session.run("alembic upgrade head")
    session.run("pytest", "3 passed")


@pytest.mark.parametrize("switch", ["briefing", "prompts", "files", "failures"])
def test_each_moment_has_its_own_off_switch(fixed, cron_note, memory, new_session, core, shop, switch):
    memory.store_knowledge("heuristic", "Tax", "Rates are whole percents", files=["shop/cart.py"])
    core.config.set(f"recall.{switch}", False)
    told = {
        "briefing": new_session().start(),
        "prompts": new_session().prompt("Why is the cron scheduler flaky?"),
        "files": new_session().read("shop/cart.py"),
        "failures": new_session().fail("pytest", ERROR.format(shop, 1, 1, 1)),
    }
    assert [name for name, text in told.items() if not text] == [switch]


def test_injections_are_logged_and_are_not_uses(cron_note, session, memory, shop):
    told = session.prompt("Why is the cron scheduler flaky?")
    [logged] = cli_json("why", cwd=shop)
    assert (logged["trigger"], logged["bytes"], logged["memories"][0]["id"]) == ("prompt", len(told), cron_note)
    assert f"#{cron_note} note: Flaky cron test (score " in cli("why", cwd=shop)
    assert memory.get_decay_stats().recently_accessed == 0
