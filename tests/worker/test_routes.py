import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from pydantic import BaseModel

NOTE = {"project": "acme/api", "title": "Slow query", "content": "An index", "concepts": ["db", "speed"]}


def test_rows_have_the_originals_shapes(api):
    assert api.post("/api/observations", json=NOTE | {"files": ["a.py", "b.py"]}).json["success"] is True
    assert api.post("/api/memory/save", json=NOTE).json["id"] == 2
    assert api.post("/api/memory/save", json=NOTE).json.items() >= {"id": 2, "success": True, "duplicate": True}.items()
    rule = NOTE | {"knowledge_type": "constraint", "reason": "Speed"}
    assert api.post("/api/knowledge", json=rule).json["knowledge_type"] == "constraint"
    api.post("/api/summaries", json={"project": "acme/api", "sessionId": "s", "nextSteps": "Vacuum the index"})

    first = api.get("/api/observations?limit=2&project=")
    assert (first.headers["X-Total-Count"], first.json["has_more"]) == ("3", True)
    assert json.loads(first.json["data"][0]["facts"]) == {
        "knowledgeType": "constraint",
        "severity": "soft",
        "reason": "Speed",
    }
    [row] = api.get(f"/api/observations?cursor={first.json['next_cursor']}").json["data"]
    assert (row["type"], row["text"], row["concepts"], row["files_modified"]) == (
        "manual",
        "An index",
        "db, speed",
        "a.py, b.py",
    )
    assert api.get("/api/observations?offset=2").json["data"] == [row]
    assert api.post("/api/observations/batch", json={"ids": [1, 99]}).json["observations"][0]["id"] == 1
    assert api.get("/api/search?q=vacuum").json["summaries"][0]["next_steps"] == "Vacuum the index"
    hit = api.get("/api/hybrid-search?q=slow&type=manual&project=acme/api").json["results"][0]
    assert (hit["id"], hit["signals"]["projectMatch"], hit["signals"]["fts5"]) == ("1", 1, 1)
    assert [entry["id"] for entry in api.get("/api/timeline?anchor=2").json["timeline"]] == [1, 2, 3]
    assert len(api.get("/api/context/acme%2Fapi").json["observations"]) == 3
    assert api.get("/api/concepts?limit=1").json == [{"concept": "db", "count": 3}]
    assert api.get("/api/stats/acme/api").json["tokenEconomics"]["savings"] is None
    assert api.get("/api/analytics/overview").json["tokenEconomics"]["reductionPct"] is None
    api.put("/api/project-aliases/acme/api", json={"displayName": "The API"})
    assert (api.get("/api/projects").json, api.get("/api/project-aliases").json) == (
        ["acme/api"],
        {"acme/api": "The API"},
    )


def test_a_captured_session_through_its_routes(api, session):
    assert api.get("/api/checkpoint?project=shop").status_code == 404
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.reply("Refunds are written.")
    session.end()
    [row] = api.get("/api/sessions?project=shop").json
    assert (row["content_session_id"], row["status"], row["user_prompt"]) == (
        session.id,
        "completed",
        "Add partial refunds",
    )
    checkpoint = api.get(f"/api/sessions/{row['id']}/checkpoint").json
    assert checkpoint == api.get("/api/checkpoint?project=shop").json
    assert json.loads(checkpoint["context_snapshot"])[0]["title"] == "Edited shop/refunds.py"
    messages = api.get(f"/api/session-messages/{session.id}").json["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"]
    assert api.get(f"/api/sessions/{row['id']}/messages").json == {"session": row, "messages": messages}
    assert api.get("/api/prompts").json["data"][0]["prompt_number"] == 1
    assert api.get("/api/analytics/types").json == [{"type": "file-write", "count": 1}]
    assert api.get("/api/analytics/sessions").json["completed"] == 1


def test_one_memory_is_read_edited_and_deleted(api):
    api.post("/api/memory/save", json=NOTE)
    assert api.patch("/api/memories/1", json={"title": "Fast query"}).json["title"] == "Fast query"
    assert api.get("/api/memories/1").json["content"] == "An index"
    assert api.delete("/api/memories/1").json["ids"] == [1]
    assert [api.open("/api/memories/1", method=method).status_code for method in ("GET", "DELETE")] == [404, 404]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/api/observations?limit=abc", None, "limit"),
        ("/api/observations?cursor=abc", None, "cursor"),
        ("/api/search", None, "q"),
        ("/api/report?from=2026-02-30", None, "from"),
        ("/api/report?from=2026-03-02&to=2026-03-01", None, "to"),
        (f"/api/memories/{2**70}", None, "id"),
        ("/events?after=x", None, "after"),
        ("/api/observations", "{", "body"),
        ("/api/observations", "[]", "body"),
        pytest.param("/api/observations", "[" * 100_000, "body", id="deep"),
        ("/api/observations", json.dumps({"title": "t"}), "project"),
        pytest.param("/api/observations", json.dumps(NOTE | {"content": "x" * 200_000}), "content", id="long"),
        ("/api/knowledge", json.dumps(NOTE | {"knowledge_type": "opinion"}), "knowledge_type"),
    ],
)
def test_bad_input_names_its_field(api, path, body, field):
    response = api.post(path, data=body, content_type="application/json") if body else api.get(path)
    assert (response.status_code, response.json["error"].partition(":")[0]) == (400, field)


def test_a_body_over_the_limit_is_refused(api):
    response = api.post("/api/observations", data=b" " * (50 * 1024 * 1024 + 1), content_type="application/json")
    assert (response.status_code, "50 MB" in response.json["error"]) == (413, True)


def test_no_two_models_share_a_name(app):
    """The OpenAPI document knows a model by its name alone."""
    models = {
        model
        for module in sys.modules.copy().values()
        if module.__name__.startswith("totalrecall.worker.api")
        for model in vars(module).values()
        if isinstance(model, type) and issubclass(model, BaseModel)
    }
    names = Counter(model.__name__ for model in models)
    assert [name for name in app.api_doc["components"]["schemas"] if names[name] > 1] == []


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(worker, session, home):
    session.prompt("Decision: refunds round down.")
    session.edit("shop/refunds.py")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{worker.address().url}/api/docs/openapi.json"]
    command += ["--header", f"X-Worker-Token: {worker.token()}", "--seed", "1", "--max-examples", "20"]
    command += ["--exclude-path-regex", "/enable$"]  # each call would start a process
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--phases", "coverage,fuzzing"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-6000:] + (home.logs / "worker.log").read_text()[-3000:]
