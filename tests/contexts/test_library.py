import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli, cli_json, files_holding
from totalrecall import InvalidInput, NotFound, create_total_recall
from totalrecall.memory.redaction import redact

TALK = [
    ("user", "Hi there, good morning! Why are checkout totals off by one cent?"),
    ("assistant", "Hello! Happy to help. The cause is float arithmetic in lines 10-14 of shop/pricing.py."),
    ("user", "The weather here is lovely today. Could Decimal work for checkout?"),
    (
        "assistant",
        "We decided to compute checkout totals with Decimal. "
        "In `shop/cart.py:7`:\n\n~~~python\ntotal.quantize(CENT)\n~~~\n\nAll totals match now.",
    ),
    ("user", "Thanks so much, have a nice day!"),
]


def test_lookup_prefers_local_lists_namesakes_and_keeps_projects_apart(memory):
    everywhere = memory.contexts.create("guide", "global", source="global")
    memory.contexts.create("guide", "local")
    assert memory.contexts.get("Guide").content == "local"
    with create_total_recall("other") as other:
        assert [context.id for context in other.contexts.list()] == [everywhere.id]
    twin = memory.contexts.create("guide", "local too")
    with pytest.raises(InvalidInput, match=twin.id):
        memory.contexts.get("guide")


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=60).filter(str.strip))
def test_content_comes_back_as_written(memory, content):
    assert memory.contexts.get(memory.contexts.create("c", content).id).content == redact(content)


def test_a_removed_secret_is_reported_and_a_deletion_leaves_no_version(memory, home, shop, tmp_path):
    (file := tmp_path / "c.md").write_bytes(b"\xef\xbb\xbfbluefinch\nPAY_TOKEN=made-up-55aa66bb\n")
    assert "A secret was removed" in cli("context", "create", "deploy", "--file", file, cwd=shop)
    assert memory.contexts.update("deploy", content="Nothing secret").secrets_removed is False
    memory.contexts.delete("deploy")
    assert files_holding(home.root, "55aa66bb") == files_holding(home.root, "bluefinch") == []


def test_every_change_of_content_is_a_version_by_any_route(memory):
    context = memory.contexts.create("guide", "one")
    memory.contexts.update("guide", tags=["x"])
    memory.contexts.update("guide", content="two", changes="Second", author="a teammate")
    memory.update_memory(context.memory_id, content="three")
    assert memory.contexts.diff("guide").endswith("-two\n+three")
    assert memory.contexts.roll_back("guide", "1.0.0").content == "one"
    history = memory.contexts.history("guide")
    assert [(entry.version, entry.content) for entry in history] == [
        ("1.0.0", "one"),
        ("1.0.1", "two"),
        ("1.0.2", "three"),
    ]
    assert (history[0].changes, history[0].author) == ("Second", "a teammate")
    with pytest.raises(NotFound, match=r"1\.0\.3"):
        memory.contexts.roll_back("guide", "9")


@pytest.mark.parametrize("has_model", [True, False])
def test_a_conversation_gives_its_outcome_topics_and_code(request, memory, has_model):
    if has_model:
        request.getfixturevalue("model")
    ml = memory.contexts.create_from_conversation("cents", [{"role": r, "content": c} for r, c in TALK]).ml
    assert "The cause is float arithmetic" in ml.summary
    assert "We decided to compute" in ml.summary
    assert not any(word in ml.summary for word in ("Hello", "Thanks", "weather"))
    assert {"checkout", "totals"} <= set(ml.topics[:3])
    assert [(r.file_path, r.line_range, r.language, r.snippet) for r in ml.code_refs] == [
        ("shop/pricing.py", (10, 14), None, ""),
        ("shop/cart.py", (7, 7), "python", "total.quantize(CENT)\n"),
    ]
    assert len(ml.embedding) == 384 * has_model


def test_a_context_from_a_session_is_forgotten_with_its_messages(session, memory, shop, home):
    session.prompt("Name the release train")
    session.reply("The release train is now called bluefinch.")
    made = cli_json("context", "from-session", "train", cwd=shop)
    assert "bluefinch" in made["ml"]["summary"]
    memory.forget(memory.get_conversation_messages(session.id)[1].id)
    assert files_holding(home.root, "bluefinch") == []


def test_contexts_are_searched_recalled_and_when_pinned_briefed(model, memory, new_session, core):
    memory.contexts.create(
        "releasing", "# Steps\nTag the commit, then upload the wheel", description="Shipping a version", category="ops"
    )
    assert [c.name for c in memory.contexts.search("publish a new package release", category="OPS")] == ["releasing"]
    assert memory.contexts.search("wheel", tags=["absent"]) == []
    assert memory.hybrid_search("wheel")[0].kind == "context"
    assert "#1 context" in new_session().prompt("How do we upload the wheel after tagging?")
    assert new_session().start() == ""
    memory.contexts.update("releasing", pinned=True)
    assert "## Pinned contexts\n- #1 releasing:\n  > # Steps\n  > Tag the commit" in new_session().start()


def test_the_second_of_two_editors_is_told(api, memory):
    context = memory.contexts.create("review", "First")
    route = f"/api/reccall/contexts/{context.id}"
    assert api.put(route, json={"content": "One tab", "baseVersion": "1.0.0"}).status_code == 200
    refused = api.put(route, json={"content": "Another tab", "baseVersion": "1.0.0"})
    assert (refused.status_code, memory.contexts.get("review").content) == (409, "One tab")
    assert "now version 1.0.1" in refused.json["error"]
    assert api.put(route, json={"content": "A script", "version": "1.0.0"}).status_code == 200


def test_a_name_that_is_taken_is_reported_or_on_request_refused(api, memory, tool, shop):
    route, first = "/api/reccall/contexts", memory.contexts.create("review", "First")
    other = memory.contexts.create("other", "Second")
    assert (first.namesake, other.namesake) == (None, None)
    body = {"name": "Review", "content": "Third", "project": "shop", "unique": True}
    for refused in (api.post(route, json=body), api.put(f"{route}/{other.id}", json=body)):
        assert (refused.status_code, refused.json["namesake"]) == (409, first.id)
    assert api.put(f"{route}/{first.id}", json=body).status_code == 200
    assert api.post(route, json=body | {"project": "blog"}).status_code == 201
    assert memory.contexts.create("review", "Twin").namesake == first.id
    assert first.id in tool("rec_context_create", name="review", content="Twin")
    said = cli("context", "create", "review", "--content", "Long. " * 600, "--pin", cwd=shop)
    assert f"{first.id} has the same name" in said
    assert "3,000 bytes" in said


def test_the_files_of_a_conversation_are_one_list_before_its_code(memory):
    said = "See shop/cart.py.\n\nRound it so:\n\n```python\nround(total)\n```\n\nThen shop/tax.py follows."
    context = memory.contexts.create_from_conversation("rounding", [{"role": "assistant", "content": said}])
    assert "## Code\n\n- `shop/cart.py`\n- `shop/tax.py`\n\nRound it so:\n\n```python" in context.content
