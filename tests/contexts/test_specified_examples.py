"""Each example of the specification, with its arguments as it gives them."""

import json
import re
from pathlib import Path

from tests.support import reccall

MESSAGES = [{"role": "user", "content": "Review handlers for unchecked input, because the parser trusts it."}]


def test_the_command_line(memory, shop, monkeypatch):
    monkeypatch.chdir(shop)
    template = "# My Template\\n\\nThis is a template..."
    reccall(
        "context",
        "create",
        "my-template",
        "--content",
        template,
        "--source",
        "global",
        "--tags",
        "template",
        "--category",
        "guidelines",
    )
    created = reccall(
        "context",
        "create",
        "my-context",
        "--content",
        "# API testing",
        "--source",
        "global",
        "--tags",
        "development",
        "--category",
        "guides",
    )
    context_id = re.search(r"ctx_\w+", created)[0]
    memory.contexts.create_from_conversation("api-review", MESSAGES, source="global")
    assert len(reccall("context", "list").splitlines()) == 1 + 3
    assert "api-review" not in reccall("context", "list", "--type", "static", "--source", "global")
    for query in ("testing", "API testing"):
        assert "my-context" in reccall("context", "search", query).splitlines()[1]
    assert re.findall(
        r"(?m)^[a-z-]+", reccall("context", "search", "api", "--type", "dynamic", "--source", "global")
    ) == ["api-review"]
    assert [reccall("context", "get", name) for name in ("my-context", "my-template")] == ["# API testing", template]
    assert re.search(r"Total contexts: +3", reccall("context", "stats"))
    assert re.search(r"Usage count: +1\nPlatforms: +cli", reccall("context", "stats", context_id))
    reccall("context", "delete", context_id, "--force")
    assert "No context" in reccall("context", "get", context_id, status=1)


def test_the_routes(api):
    body = {
        "name": "my-context",
        "content": "# My Context on testing",
        "source": "global",
        "tags": ["dev"],
        "category": "guides",
    }
    created = api.post("/api/reccall/contexts", json=body)
    assert (created.status_code, created.json["context"] | body) == (201, created.json["context"])
    one = f"/api/reccall/contexts/{created.json['context']['id']}"
    assert [context["name"] for context in api.get("/api/reccall/contexts?tags=dev").json["contexts"]] == ["my-context"]
    assert api.get(one).json["context"]["usageCount"] == 1
    assert len(api.get("/api/reccall/contexts/search?q=testing").json["results"]) == 1
    assert api.get("/api/reccall/contexts/stats").json["stats"]["bySource"] == {"local": 0, "global": 1, "remote": 0}
    assert api.get(f"{one}/stats").json["stats"]["syncStatus"] == "local"
    assert api.put(one, json={"content": "# New", "changes": "Shorter"}).json["context"]["version"] == "1.0.1"
    assert api.get(f"{one}/history").json["history"][0]["changes"] == "Shorter"
    assert api.post(f"{one}/rollback", json={"version": "1.0.0"}).json["context"]["content"] == body["content"]
    hybrid = {"name": "h", "templateName": "my-context", "messages": MESSAGES}
    assert api.post("/api/reccall/contexts/enhance", json=hybrid).json["context"]["type"] == "hybrid"
    assert api.post("/api/reccall/contexts/from-conversation", json=hybrid).json["context"]["type"] == "dynamic"
    assert (api.delete(one).json["success"], api.get(one).status_code) == (True, 404)


def test_the_tools(tool):
    created = tool("rec_context_create", name="guide", content="# Testing\r\n", source="local", tags=["qa"])
    tool("rec_context_from_conversation", name="talk", messages=MESSAGES, source="global")
    assert tool("rec_context_get", identifier="guide") == "# Testing\r\n"
    assert json.loads(tool("rec_context_list", source="all", type="dynamic"))["contexts"][0]["name"] == "talk"
    assert json.loads(tool("rec_context_search", query="qa"))["contexts"][0]["tags"] == ["qa"]
    tool("rec_context_delete", id=re.search(r"ctx_\w+", created)[0])
    assert json.loads(tool("rec_context_list"))["count"] == 1


def test_the_sdk(memory):
    contexts = memory.contexts
    template = contexts.create("code-review-template", "# Review", tags=["review"])
    hybrid = contexts.enhance_context(
        name="code-review-enhanced", template_name="code-review-template", messages=MESSAGES, source="local"
    )
    assert (hybrid.type, hybrid.tags, hybrid.content.startswith("# Review\n")) == ("hybrid", ["review"], True)
    assert contexts.get(template.id).content == "# Review"
    assert (
        contexts.version(template.id, "Added new section on testing").version_history[0].changes
        == "Added new section on testing"
    )
    (Path.home() / ".reccall.json").write_text('{"lint": "Run ruff and fix every warning."}')
    assert contexts.migrate_shortcuts_to_contexts(source="local", dry_run=False).migrated == 1
