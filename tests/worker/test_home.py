from functools import partial

from tests.support.sessions import Session
from tests.support.story import RULE, deliver_refunds
from totalrecall.worker.dashboard import home as home_view


def text_of(pieces):
    return "".join(piece.get("text", "") for piece in pieces)


def test_home_tells_of_the_last_work_however_old_it_is(api, session, clock):
    deliver_refunds(session)
    clock.advance(days=200)
    shown = api.get("/ui/home").json
    (task,) = shown["tasks"]
    assert (text_of(task["title"]), task["files"]) == ("Partial refunds", ["billing/refunds.py"])
    assert (task["commits"][0]["name"], task["pull_requests"][0]["name"]) == ("4be1c09", "212")
    assert [text_of(step["text"]) for step in shown["steps"]] == ["Document the refund endpoint"]
    assert shown["decisions"] == []  # an answer to a question is none
    assert [text_of(rule["text"]) for rule in shown["rules"]] == [RULE]
    elsewhere = api.get("/ui/home?project=other").json
    assert [elsewhere[name] for name in ("tasks", "steps", "decisions", "rules")] == [[], [], [], []]


def test_a_decision_says_what_was_decided_and_not_only_its_topic(api, core):
    core.save.knowledge("shop", knowledge_type="decision", metadata={}, title="Queue", content="Jobs go to SQS")
    assert [text_of(one["text"]) for one in api.get("/ui/home").json["decisions"]] == ["Queue: Jobs go to SQS"]


def test_a_superseded_decision_is_not_news(api, core):
    decide = partial(core.save.knowledge, "shop", knowledge_type="decision", metadata={})
    old = decide(title="The queue is Redis", content="Redis")
    decide(title="The queue is SQS", content="SQS", supersedes=old.id)
    assert [text_of(one["text"]) for one in api.get("/ui/home").json["decisions"]] == ["The queue is SQS"]


def test_pages_hold_each_task_once_even_of_one_moment(api, core, shop, monkeypatch):
    monkeypatch.setattr(home_view, "_TASKS", 2)
    for name in ("taxes", "coupons", "stock"):
        session = Session.in_process(core, shop)
        session.prompt(f"Cache the {name} table")
        session.edit(f"{name}.py")
        session.end()
    first = api.get("/ui/home").json
    second = api.get(f"/ui/home?before={first['tasks'][-1]['id']}").json
    assert [task["files"] for task in first["tasks"] + second["tasks"]] == [["stock.py"], ["coupons.py"], ["taxes.py"]]
    assert (first["next_ended_at"], second["next_ended_at"]) == (second["tasks"][0]["ended_at"], None)
    assert api.get("/ui/home?to=2001-01-01").json["tasks"] == []


def test_a_files_page_keeps_to_its_project(api, core, session, shop):
    deliver_refunds(session)
    core.save.knowledge(
        str(shop), knowledge_type="constraint", title="Cents", content="Cents", files=["billing"], metadata={}
    )
    shown = api.get("/ui/file?project=shop&path=billing/refunds.py").json
    assert ([entry["title"] for entry in shown["knowledge"]], shown["total"], len(shown["edits"])) == (["Cents"], 1, 1)
    assert text_of(shown["changes"][0]["outcome"]).startswith("refunds.py splits each amount")
    elsewhere = api.get("/ui/file?project=other&path=billing/refunds.py").json
    assert [elsewhere[name] for name in ("knowledge", "changes", "edits")] == [[], [], []]
    assert api.get("/ui/file?project=shop&path=").status_code == 400
