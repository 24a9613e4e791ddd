"""Knowledge that stays true."""

import re

import pytest

from tests.support import cli, cli_json, make_repository
from totalrecall import InvalidInput


def test_a_rule_is_quoted_unconfirmed_until_the_user_decides(session, new_session, shop):
    session.prompt("No, remember that we use pnpm here.")
    session.prompt("Never use floats for money. And don't commit yet.")
    assert '#2 constraint: "we use pnpm here." (the user in #1, today, unconfirmed)' in new_session().start()
    pnpm, floats = (item["memory"]["id"] for item in cli_json("review", cwd=shop))
    cli("review", "confirm", pnpm)
    cli("review", "dismiss", floats)
    new_session().prompt("never use floats for money")
    briefing = new_session().start()
    assert "#2 constraint: we use pnpm here. (the user, today)" in briefing
    assert "floats" not in briefing
    assert "Nothing needs a review" in cli("review", cwd=shop)


def test_confirming_the_prompt_that_a_briefing_names_confirms_its_rule(session, new_session, shop):
    session.prompt("No, remember that we use pnpm here.")
    cli("review", "confirm", 1)
    assert "#2 constraint: we use pnpm here. (the user, today)" in new_session().start()


def test_an_assistants_rewording_is_not_briefed_as_the_users_words(tool, new_session, shop):
    cli("add-knowledge", "constraint", "Deploys", "Deploy only on weekdays", cwd=shop)
    tool("update_memory", id=1, concepts=["release"])
    assert "on weekdays (the user, today)" in new_session().start()
    tool("update_memory", id=1, content="Deploy on any day")
    cli("update", 1, "--pin", "--reason", "Hotfixes")
    assert "on any day. Why: Hotfixes (the user, today, reworded by the assistant)" in new_session().start()
    assert "reworded by the assistant" in cli("show", 1)
    cli("update", 1, "--content", "Deploy from Monday to Thursday")
    assert "to Thursday. Why: Hotfixes (the user, today)" in new_session().start()


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_nor_is_a_rule_whose_prompt_it_has_edited(session, new_session, tool, is_confirmed):
    session.prompt("No, remember that we use pnpm here.")
    if is_confirmed:
        cli("review", "confirm", 2)
    tool("update_memory", id=1, content="No, remember that we use yarn here.")
    [rule] = (line for line in new_session().start().splitlines() if "constraint:" in line)
    assert "we use yarn here" in rule
    assert "reworded by the assistant" in rule


def test_an_assistants_edit_keeps_the_users_text_as_history(memory, tool):
    rule = memory.store_knowledge("constraint", "Deploys", "Never deploy on Fridays")
    assert f"kept in history as #{rule + 1}" in tool("update_memory", id=rule, content="Deploy on any day")
    assert "Never deploy on Fridays" in tool("search", query="Fridays", history=True)
    assert memory.forget(rule).ids == [rule, rule + 1]


def test_an_assistant_may_reword_its_own_entry_without_a_remark(tool, new_session):
    tool("store_knowledge", knowledge_type="heuristic", title="Ports", content="Staging is on 8080")
    tool("update_memory", id=1, content="Staging is on 8443")
    assert "8443 (the assistant, today)" in new_session().start()


def test_global_knowledge_reaches_every_project(shop, tmp_path, new_session):
    cli("add-knowledge", "constraint", "Spelling", "Write British English", "--global", cwd=shop)
    other = make_repository(tmp_path / "other")
    assert "British English (the user, today, all projects)" in new_session(other).start()
    assert len(cli_json("search", "british", cwd=other)) == 1


@pytest.mark.parametrize("surface", ["sdk", "cli", "mcp", "rest"])
def test_a_superseded_decision_stays_only_in_history(memory, session, new_session, tool, api, shop, surface):
    session.prompt("Decision: the queue is RabbitMQ.")
    session.edit("queue.py")
    session.reply("Jobs now go to the RabbitMQ queue. The retry logic is written.")
    new = {"knowledge_type": "decision", "title": "Queue", "content": "The queue is SQS", "supersedes": 2}
    {
        "sdk": lambda: memory.store_knowledge(**new),
        "cli": lambda: cli("add-k", "decision", "Queue", "The queue is SQS", "--supersedes=2", cwd=shop),
        "mcp": lambda: tool("store_knowledge", **new),
        "rest": lambda: api.post("/api/knowledge", json=new | {"project": "shop"}),
    }[surface]()
    for briefing in (session.start("compact"), new_session().start()):
        assert "The queue is SQS" in briefing
        assert "replaces #2" in briefing
        assert "The retry logic is written." in briefing
        assert "RabbitMQ" not in briefing
    assert "RabbitMQ" not in new_session().prompt("Do jobs go to the rabbitmq queue?")
    assert 2 not in [hit.id for hit in memory.hybrid_search("queue RabbitMQ")]
    assert [hit.state for hit in memory.hybrid_search("RabbitMQ", type="decision", history=True)] == ["superseded"]


def test_a_supersession_that_makes_no_sense_stores_nothing(memory):
    old = memory.store_knowledge("decision", "Queue", "RabbitMQ")
    new = memory.store_knowledge("decision", "Queue", "SQS", supersedes=old)
    with pytest.raises(InvalidInput, match=f"replaced by #{new}"):
        memory.store_knowledge("decision", "Queue", "Kafka", supersedes=old)
    assert memory.hybrid_search("Kafka") == []


@pytest.mark.parametrize(("verdict", "left"), [("keep", 1), ("keep-both", 2)])
def test_a_contradiction_is_suggested_flagged_and_ranked_newer_first(memory, new_session, verdict, left):
    old = memory.store_knowledge("decision", "Timeout", "request timeout is 30 s")
    new = memory.store_knowledge("decision", "Limit on waiting", "request timeout is 5 s")
    assert [entry.id for entry in new.conflicts] == [old]
    assert [hit.id for hit in memory.hybrid_search("timeout 30 s")] == [new, old]
    briefing = new_session().start()
    assert briefing.index("5 s") < briefing.index("30 s") < briefing.index(f"may be outdated by #{new}")
    assert [(item.memory.id, item.older.id) for item in memory.get_review_items()] == [(new, old)]
    memory.review_memory(new, verdict)
    assert (memory.get_review_items(), len(memory.hybrid_search("timeout"))) == ([], left)


def test_an_assistant_can_act_on_the_suggestion(tool, memory):
    decision = {"knowledge_type": "decision", "title": "Queue"}
    tool("store_knowledge", **decision, content="The queue is RabbitMQ")
    assert "seems to contradict #1" in tool("store_knowledge", **decision, content="The queue is SQS")
    assert tool("store_knowledge", **decision, content="The queue is SQS", supersedes=1) == "Already saved as #2."
    assert [hit.id for hit in memory.hybrid_search("queue")] == [2]


def test_a_wrong_answer_appears_only_in_history(memory, session, new_session):
    session.prompt("staging port?")
    session.reply("There is no record of a staging port.")
    right = memory.store_knowledge("decision", "Staging", "staging port is 8443")
    memory.review_memory(2, "wrong")
    assert memory.hybrid_search("staging port")[0].id == right
    assert not any("no record" in hit.content for hit in memory.hybrid_search("staging port"))
    assert "no record" not in new_session().start() + new_session().prompt("Is there a record of the staging port?")
    assert 2 in [hit.id for hit in memory.hybrid_search("staging port", history=True)]


@pytest.mark.parametrize(
    ("change", "label"),
    [
        (lambda file: file.write_text("TAX = 5\n"), "today) [shop/cart.py has changed since]"),
        (lambda file: file.unlink(), "today) [shop/cart.py is missing now]"),
        (lambda file: file.touch(), "today)"),
    ],
)
def test_a_note_says_when_its_file_has_changed(memory, new_session, shop, change, label):
    saved = memory.store_knowledge("decision", "Tax", "It is 20", files=["shop/cart.py"])
    change(shop / "shop/cart.py")
    for told in (new_session().start(), new_session().read("shop/cart.py")):
        assert told.splitlines()[-2].endswith(label)
    assert ("shop/cart.py" in cli("show", saved).splitlines()[1]) == ("[" in label)


def test_a_sessions_own_edits_do_not_outdate_its_knowledge(session, new_session, tool, shop):
    def write(by, text):
        (shop / "shop/cart.py").write_text(text)
        by()

    session.start()
    tool("store_knowledge", knowledge_type="decision", title="Tax", content="Whole percents", files=["shop/cart.py"])
    write(lambda: session.edit("shop/cart.py"), "TAX = 21\n")
    write(lambda: session.run("black ."), "TAX = 22\n")
    other = new_session()
    assert "changed since" not in other.start()
    write(lambda: other.edit("shop/cart.py"), "TAX = 0.2\n")
    assert "changed since" in new_session().start()


def test_a_wrong_claim_is_not_volunteered_however_often_it_was_repeated(memory, new_session):
    for port in (9999, 9999, 6432):
        session = new_session()
        session.prompt("Which port does the staging gateway use?")
        session.reply(f"The staging gateway port is {port}.")
    memory.review_memory(min(hit.id for hit in memory.hybrid_search("9999") if hit.type == "assistant"), "wrong")
    told = new_session().start() + new_session().prompt("Tell me the staging gateway port")
    assert ("9999" in told, "6432" in told) == (False, True)
    assert "9999" not in memory.hybrid_search("staging gateway port")[0].content


def test_only_what_repeats_a_retired_claim_is_labelled(memory, session, new_session):
    session.prompt("Set up the storage layer")
    session.reply("Sessions live in Redis. Rate limit counters are stored in Redis. I set the client timeout to 30s.")
    for old, new in (
        ("Sessions are stored in Redis", "Sessions are stored in Postgres"),
        ("The timeout is 30 seconds", "The timeout is 5 seconds"),
    ):
        memory.store_knowledge("decision", new, new, supersedes=memory.store_knowledge("decision", old, old))
    [outcome] = [line for line in new_session().start().splitlines() if line.startswith("Outcome: ")]
    assert re.sub(r"#\d+", "#", outcome) == (
        "Outcome: Sessions live in Redis. [may be outdated by #] Rate limit counters are stored in Redis."
        " I set the client timeout to 30s. [may be outdated by #]"
    )


def test_one_projects_conflict_puts_a_global_rule_in_no_doubt_elsewhere(memory, new_session, tmp_path):
    memory.store_knowledge("decision", "Queue", "The queue is SQS", scope="global")
    memory.store_knowledge("decision", "Queue", "The queue is RabbitMQ")
    here, elsewhere = new_session().start(), new_session(make_repository(tmp_path / "blog")).start()
    assert ("may be outdated" in here, "SQS" in elsewhere, "may be outdated" in elsewhere) == (True, True, False)
