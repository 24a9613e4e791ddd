import shutil

import pytest

from tests.support import cli, cli_json, eventually, files_holding
from tests.support.sessions import deliver
from totalrecall import NotFound, create_total_recall


def test_forgetting_leaves_no_trace_and_it_stays_gone(core, session, memory, home, shop, model):
    said = {"session_id": session.id, "cwd": str(shop), "prompt_id": "p" * 20}
    said["prompt"] = "Ship it, and remember that the codename is bluefinch."
    deliver(core, "UserPromptSubmit", said)
    for number in range(60):
        session.edit(f"shop/file{number}.py")
    session.reply("Shipped the release.")
    hits = {hit.kind: hit for hit in memory.hybrid_search("bluefinch") if "bluefinch" in hit.content}
    assert set(hits) == {"prompt", "knowledge", "summary"}
    vectors = core.store.db.column("SELECT vector FROM embeddings WHERE memory_id = ?", hits["prompt"].id)

    forgotten = memory.forget(hits["prompt"].id)

    assert forgotten.ids == [hits["prompt"].id, hits["knowledge"].id]
    assert files_holding(home.root, "bluefinch") == []
    assert vectors[0][:64] not in home.database.read_bytes()
    deliver(core, "UserPromptSubmit", said)
    assert memory.search("bluefinch").summaries == []
    assert files_holding(home.root, "bluefinch") == []


def test_the_message_it_came_from_is_offered(session, memory, home):
    session.prompt("Decision: the codename is bluefinch.")
    hits = {hit.kind: hit.id for hit in memory.hybrid_search("bluefinch")}
    assert memory.forget(hits["knowledge"]).sources == [hits["prompt"]]
    saved = memory.store_knowledge("decision", "Codename", "The codename is bluefinch")
    assert memory.forget(saved, with_sources=True).ids == [saved, hits["prompt"]]
    assert files_holding(home.root, "bluefinch") == []


def test_saving_the_same_text_on_purpose_makes_a_new_memory(memory):
    first = memory.store_knowledge("decision", "Queue", "SQS")
    memory.forget(first)
    assert memory.store_knowledge("decision", "Queue", "SQS") > first


def test_an_older_copy_of_the_database_does_not_bring_it_back(home):
    with create_total_recall("shop") as memory:
        saved = memory.store_observation("note", "Codename", "bluefinch")
    home.backups.mkdir()
    backup = shutil.copy(home.database, home.backups / "backup-1.db")
    with create_total_recall("shop") as memory:
        assert memory.forget(saved).backups == [str(backup)]
    shutil.move(backup, home.database)
    with create_total_recall("shop") as memory:
        assert memory.hybrid_search("bluefinch") == []
    assert files_holding(home.root, "bluefinch") == []


def test_forgetting_beside_a_running_worker_leaves_no_trace(model, worker, home):
    saved = cli_json("add-knowledge", "decision", "Codename", "It is bluefinch")["id"]
    eventually(lambda: cli_json("status")["unembedded"] == 0)
    assert cli_json("search", "bluefinch")
    assert "--yes" in cli("forget", saved, status=1)
    cli("forget", saved, "--yes")
    assert files_holding(home.root, "bluefinch") == []


def test_an_unknown_id_is_reported(memory):
    with pytest.raises(NotFound, match="#999"):
        memory.forget(999)
    assert "not found" in cli("forget", 999, "--yes", status=1)


def test_a_forgotten_summary_takes_its_sources_and_later_work_is_summarised(session, new_session, memory, home):
    session.prompt("Please rename our client ospreycorp in the docs")
    session.edit("docs/index.md")
    memory.forget(memory.search("ospreycorp").summaries[0].id, with_sources=True)
    assert files_holding(home.root, "ospreycorp") == []
    session.prompt("Add an invoice exporter")
    session.edit("export.py")
    assert "Asked: Add an invoice exporter\nChanged: export.py\n" in new_session().start()
