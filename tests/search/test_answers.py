"""A search quotes the passage that answers, whole, with who said it and in which task."""

import pytest

from tests.support import cli, cli_json
from totalrecall.model.records import Scope

CAUSE = "Rounding each instalment by itself loses a cent on 3 x 33.33, so the last one takes the remainder."
FILLER = "\n\n".join(
    f"## Part {n}\n\n" + f"The admin page number {n} lists every order with its state. " * 7 for n in range(6)
)
QUESTION = "why does the last instalment take the remainder?"


@pytest.fixture
def refunds(session):
    session.prompt("Partial refunds for orders")
    session.run("grep -rn 'instalment remainder' shop")
    session.edit("shop/refunds.py", "old", "remainder = total - instalment * count")
    session.run('git commit -am "Split refunds"', "[main 4be1c09] Split refunds")
    session.reply(f"{FILLER}\n\n## Why\n\n{CAUSE}\n\n{FILLER}")
    return session


def test_every_adapter_quotes_the_passage(refunds, memory, tool, api, shop):
    for reply in (tool("search", query=QUESTION), cli("search", QUESTION, cwd=shop)):
        assert ' assistant, today, "Split refunds" (commit 4be1c09)\n' in reply
        assert (f"> {CAUSE}" in reply, "admin page number 1" in reply) == (True, False)
    best = memory.hybrid_search(QUESTION)[0]
    assert (CAUSE in best.passage, len(best.passage) < 700, best.speaker) == (True, True, "assistant")
    assert (FILLER in best.content, best.task) == (True, "Split refunds")
    assert api.post("/api/memories/search", json={"query": QUESTION}).json[0]["passage"] == best.passage
    shown = api.post("/ui/search", json={"query": QUESTION}).json[0]["passage"]["markdown"]
    assert CAUSE in "".join(piece.get("text", "") for piece in shown)


def test_a_reply_keeps_to_its_size(memory, tool):
    for number in range(40):
        memory.store_observation("note", f"Note {number}", f"Zeppelin {number} needs a new mooring line. " * 12)
    assert 3000 < len(tool("search", query="zeppelin")) <= 4000
    assert 500 < len(tool("search", query="zeppelin", characters=1500)) <= 1500


def test_commands_lead_only_when_the_query_is_about_them(refunds, memory):
    assert memory.hybrid_search("instalment and its remainder")[0].type == "assistant"
    assert memory.hybrid_search("grep -rn instalment")[0].type == "command"


def test_everyday_words_that_a_command_printed_are_answered_with_prose(session, memory):
    session.prompt("Why is the nightly run red?")
    session.fail("pytest", "build error: 2 tests failed")
    session.reply("The build error comes from the clock: two tests fail when the run passes midnight.")
    for query in ("tests fail", "build error"):
        assert memory.hybrid_search(query)[0].type != "command"
    assert memory.hybrid_search("2 tests failed")[0].type == "command"


def test_a_command_that_printed_the_query_leads_however_much_prose_has_its_words(session, memory):
    for number in range(60):
        memory.store_observation(
            type="note",
            title=f"Entry {number}",
            content=f"Lorry {number} left the depot this morning, and found the gate shut behind it",
        )
    session.run("make deliver", "depot gate shut lorry left")
    assert memory.hybrid_search("depot gate shut lorry left")[0].type == "command"


def test_a_weak_match_is_read_if_its_session_has_a_strong_one(core, session, memory):
    for number in range(60):
        memory.store_observation(type="note", title=f"Entry {number}", content=f"Lorry {number} is late at the depot")
    session.prompt("Why is the lorry late at the depot on Fridays?")
    session.reply("The bridge closes for the market, so the lorry goes round by the ring road.")

    def speakers(**options):
        hits = core.search.find(
            "lorry late depot fridays", Scope(kinds=("prompt", "message", "observation")), 10, **options
        )
        return {hit.memory.type for hit in hits}

    assert speakers() - speakers(thorough=False) == {"assistant"}


def test_a_decisions_alternatives_are_quoted_as_such(memory, tool):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS", reason="No broker", alternatives=["Kafka", "NATS"])
    assert "> Jobs go to SQS\n> Why: No broker\n> Also considered: Kafka; NATS" in tool("search", query="kafka")


def test_a_commit_leads_the_command_that_made_it(session, memory):
    session.prompt("Tidy up")
    session.run('git commit -am "Retire the paper catalogue"', "[main 4be1c09] Retire the paper catalogue")
    first, *_, last = memory.hybrid_search("retire the paper catalogue")
    assert (first.type != "command", last.type, last.score < 0.6 * first.score) == (True, "command", True)


def test_a_prompt_is_told_the_cause_and_not_a_title(model, refunds, new_session, core):
    core.indexer.embed_waiting(100)
    assert CAUSE in new_session().prompt("Round each instalment by itself, and drop the remainder logic")
    assert new_session().prompt("Translate the newsletter into Polish") == ""


def test_an_earlier_request_is_not_told(session, new_session):
    session.prompt("Invoices for Portugal need the ATCUD code in their footer")
    session.edit("shop/footer.py")
    session.reply("Done.")
    assert "in their footer" not in new_session().prompt("Portugal invoices: the ATCUD code")


def test_what_was_reversed_ranks_below_and_says_so(session, memory, tool, new_session):
    session.prompt("Speed up the product page")
    session.edit("shop/page.py")
    session.reply("Product prices are now cached in Redis for a minute.")
    session.prompt("no, revert that")
    session.edit("shop/page.py")
    hits = [hit for hit in memory.hybrid_search("are product prices cached in Redis?") if hit.kind != "summary"]
    assert [(hit.type, hit.reversed_by) for hit in hits[:2]] == [("prompt", None), ("assistant", hits[0].id)]
    assert f"later reversed by #{hits[0].id}" in tool("search", query="are product prices cached in Redis?")
    assert "now cached" not in new_session().prompt("Are product prices cached in Redis?")


@pytest.mark.parametrize("by", ["file", "session"])
def test_a_search_can_be_narrowed(refunds, new_session, memory, tool, api, shop, by):
    other = new_session()
    other.prompt("Show the remainder of each instalment plan")
    other.edit("shop/plans.py")
    other.reply("The plan page shows the remainder of the last instalment.")
    value = "shop/refunds.py" if by == "file" else refunds.id[:13]
    assert {hit.session for hit in memory.hybrid_search(QUESTION)} == {refunds.id, other.id}
    assert {hit.session for hit in memory.hybrid_search(QUESTION, **{by: value})} == {refunds.id}
    assert {hit["session"] for hit in cli_json("search", QUESTION, f"--{by}", value, cwd=shop)} == {refunds.id}
    assert {hit["session"] for hit in api.post("/api/memories/search", json={"query": QUESTION, by: value}).json} == {
        refunds.id
    }
    reply = tool("search", query=QUESTION, **{by: value})
    assert (CAUSE in reply, "plan page" in reply) == (True, False)


def test_a_memory_opened_alone_comes_with_the_talk_around_it(session, memory, tool):
    session.prompt("Which port does the staging gateway use?")
    session.reply("It is 8443, behind the load balancer.")
    asked = memory.hybrid_search("staging gateway", type="prompt")[0].id
    assert "8443" in tool("get_observations", ids=[asked])
    assert "8443" not in tool("get_observations", ids=[asked, 999])


def test_only_prose_is_embedded(model, refunds, core):
    core.indexer.embed_waiting(100)
    sql = "SELECT DISTINCT type FROM memories m JOIN embeddings e ON e.memory_id = m.id"
    assert set(core.store.db.column(sql)) == {"prompt", "assistant", "commit", "summary"}
    assert core.store.vectors.backlog() == 0


def test_an_assistant_is_not_given_the_prompt_that_it_is_answering(refunds, new_session, tool, shop):
    refunds.end()
    new_session().prompt(QUESTION)
    found = tool("search", query=QUESTION, limit=1)
    assert (QUESTION in found, CAUSE in found) == (False, True)
    assert QUESTION in cli("search", QUESTION, cwd=shop)


@pytest.mark.parametrize(("by_user", "is_reversed"), [(True, True), (False, False)])
def test_only_the_users_change_of_mind_reverses_another_session(session, new_session, memory, by_user, is_reversed):
    session.prompt("Export the invoices as CSV")
    session.reply("The invoices are exported as CSV.")
    later = new_session()
    later.prompt(f"{'Change of plan: ' * by_user}from next quarter, the bank wants us to export invoices in Parquet")
    later.reply("Done, and I amended the commit." * (not by_user))
    hits = memory.hybrid_search("export invoices")
    assert any(hit.reversed_by for hit in hits) == is_reversed


@pytest.mark.parametrize("given", ["4be1c09", "4be1c09d", "4be1c09d5e6f70819a2b3c4d5e6f708192a3b4c5"])
def test_a_commit_is_found_by_its_hash_at_any_length(session, memory, given):
    session.run('git commit -am "Split refunds"', "[main 4be1c09d] Split refunds")
    session.run('git commit -am "Round totals"', "[main 4be7d11e] Round totals")
    assert [hit.title for hit in memory.hybrid_search(given) if hit.type == "commit"] == ["Split refunds"]
