"""Linked projects reach each other. Others stay walled off."""

import json

import pytest

from tests.support import cli, git, make_repository
from totalrecall import create_total_recall

FINDING = "The webhook retries because the gateway times out after nine seconds"


@pytest.fixture
def gateway(tmp_path, memory):
    memory.store_observation("note", "Plants", "Water them")
    with create_total_recall(str(make_repository(tmp_path / "gateway"))) as other:
        other.store_observation("note", "Retries", FINDING)
        other.store_knowledge("constraint", "Ids", "Payment ids are opaque strings")
        other.save_lesson("pitfall", "Signatures fail unless the clock is synced.", errors=["signature has expired"])
        other.save_lesson(
            "pitfall", "Run make seed before the tests.", errors=["no such table"], commands=["make test"]
        )
        yield other


def test_an_unlinked_project_is_named_but_never_quoted(gateway, tool, session):
    assert tool("search", query="webhook retries").endswith("There are matches in gateway.")
    assert "Nothing found in shop. There are matches in gateway." in cli("search", "webhook", "--project", "shop")
    assert "opaque" not in session.start()
    assert session.prompt("Why does the webhook retry when the gateway times out?") == ""


def test_a_link_reaches_search_history_and_recall_until_it_is_undone(gateway, memory, tool, session):
    own = memory.store_observation("note", "Retries", "The webhook is slow")
    assert cli("projects", "link", "shop", "gateway") == "shop and gateway are linked.\n"
    found = json.loads(cli("search", "webhook retries", "--project", "shop", "--json"))
    assert [(hit["id"] == own, hit["project"]) for hit in found] == [(True, "shop"), (False, "gateway")]
    assert ", in gateway" in tool("search", query="nine seconds")
    assert f"in gateway: {FINDING}" in tool("history", term="webhook")
    assert "Payment ids are opaque strings (the user, today, in gateway)" in session.start()
    assert "clock is synced. (in gateway)" in session.fail("./pay", "Error: signature has expired")
    assert session.fail("make test", "Error: no such table") == ""
    cli("projects", "unlink", "gateway", "shop")
    assert "Nothing found" in tool("search", query="nine seconds")


def test_links_survive_an_export(gateway, tmp_path, monkeypatch):
    cli("projects", "link", "shop", "gateway")
    cli("export", "--format", "jsonl", "--output", str(tmp_path / "all.jsonl"))
    monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(tmp_path / "other"))
    cli("import", str(tmp_path / "all.jsonl"))
    assert [project["linked"] for project in json.loads(cli("projects", "--json"))] == [["shop"], ["gateway"]]


def test_a_submodule_is_linked_with_its_parent_unless_the_user_says_otherwise(memory, shop, tmp_path, new_session):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    charts = make_repository(tmp_path / "charts", {"chart.py": ""})
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", charts, "vendor/charts")
    assert "Money is integer cents (the user, today, in shop)" in new_session(shop / "vendor/charts").start()
    cli("projects", "unlink", "shop", "charts")
    assert "cents" not in new_session(shop / "vendor/charts").start()
