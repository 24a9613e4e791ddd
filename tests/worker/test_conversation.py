"""What the dashboard is given of a session, and of a search."""

import pytest

from totalrecall.search.snippets import highlighted


def words_of(pieces):
    return "".join(piece.get("text", "") for piece in pieces)


def parts_of(shown):
    return [part for chapter in shown["chapters"] for part in chapter["parts"]]


def test_each_task_has_its_turns_with_the_work_between_folded(api, session):
    session.prompt("Add partial refunds to the cart")
    for state in ("pending", "completed"):
        session.tool("TodoWrite", {"todos": [{"content": "Split the amount", "status": state}]}, {})
        session.edit("shop/cart.py", state, "done")
    session.run("git commit -m 'Split refunds'", "[main 4be1c09] Split refunds\n 1 file changed")
    session.reply("Refunds are written.")
    session.prompt("Explain the timeouts of the nightly invoice export")
    session.reply("The backup runs then.")
    shown = api.get("/ui/sessions/1").json
    refunds, export = ([part["look"] for part in chapter["parts"]] for chapter in shown["chapters"])
    assert (refunds, export) == (["prompt", "work", "todos", "work", "milestone", "told", "reply"], ["prompt", "reply"])
    assert [chapter["task"] for chapter in shown["chapters"]] == [task["id"] for task in shown["tasks"]]
    assert [(words_of(item["text"]), item["state"]) for item in parts_of(shown)[2]["items"]] == [
        ("Split the amount", "completed")
    ]


def test_a_plan_that_was_handed_over_is_shown_once(api, session):
    editors_note = "If you need specific details from before exiting plan mode, read the transcript."
    session.prompt(f"Implement the following plan:\n\n# Refunds\n\nSplit the amount.\n\n{editors_note}")
    prompt, plan = parts_of(api.get("/ui/sessions/1").json)
    assert (words_of(prompt["markdown"]), plan["status"]) == ("Implement the following plan:", "approved")


def test_a_long_session_is_read_in_stretches_that_miss_nothing(api, session, monkeypatch):
    monkeypatch.setattr("totalrecall.worker.dashboard.sessions._STEPS", 2)
    asked = [f"Question {number}" for number in range(5)]
    for question in asked:
        session.prompt(question)
    stretches = [api.get("/ui/sessions/1?at=999").json]
    while later := stretches[-1]["later"]:
        stretches.append(api.get(f"/ui/sessions/1?at={later}").json)
    assert [words_of(part["markdown"]) for shown in stretches for part in parts_of(shown)] == asked
    assert api.get(f"/ui/sessions/1?at={stretches[2]['earlier']}").json["chapters"] == stretches[1]["chapters"]


def test_the_command_that_reopens_a_session_quotes_its_id(api, session):
    session.id = "a; touch gone"
    session.prompt("Add refunds")
    assert api.get("/ui/sessions/1").json["reopen_command"] == "claude --resume 'a; touch gone'"


@pytest.mark.parametrize(("query", "ids"), [("1", [2, 1]), ("#1", [1, 2]), ("8443", [2])])
def test_a_number_is_text_first_unless_it_is_written_as_an_id(api, memory, query, ids):
    memory.store_observation("note", "Unrelated", "It only has the id")
    memory.store_observation("note", "Proxy", "Replica 1 listens on 8443")
    assert [hit["id"] for hit in api.post("/ui/search", json={"query": query}).json] == ids


def test_a_result_does_not_repeat_its_title(api, memory):
    memory.store_knowledge("decision", "The queue", "# The queue\n\nJobs go to SQS")
    [hit] = api.post("/ui/search", json={"query": "jobs"}).json
    assert words_of(hit["passage"]["markdown"]) == "Jobs go to SQS"


def test_words_are_marked_inside_identifiers():
    marked = highlighted("getRefundRate ROUNDING rounds, but not around", "refund rounding")[1::2]
    assert marked == ["Refund", "ROUNDING", "rounds"]


def test_a_checkpoint_does_not_repeat_the_steps_that_are_still_open(api, session):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.reply("Refunds are split.\n\nNext steps:\n- Refund gift vouchers\n- Archive old ledgers")
    step = api.get("/ui/home").json["steps"][0]
    api.put("/ui/open-work", json={"summary": step["summary"]["id"], "mark": step["mark"], "done": True})
    shown = api.get("/ui/sessions/1?tab=summary").json
    assert ("next_steps" in shown["summary"], shown.get("checkpoint")) == (True, None)
