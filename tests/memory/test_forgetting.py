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


def test_only_a_link_erases_and_a_shared_sentence_is_none(session, memory):
    session.prompt("Rename the tables. The codename is bluefinch. Then migrate the data.")
    [prompt] = [hit.id for hit in memory.hybrid_search("bluefinch") if hit.kind == "prompt"]
    saved = memory.store_knowledge("decision", "Codename", "The codename is bluefinch.", content_session_id=session.id)
    forgotten = memory.forget(saved, with_sources=True)
    assert (forgotten.ids, [other.id for other in forgotten.look_alikes]) == ([saved], [prompt])


def test_the_command_that_made_a_commit_is_its_source(session, memory, home):
    session.run('git commit -m "Add the export" -m "Asked for by Quillfeather"', "[main 1a2b3c4] Add the export")
    hits = {hit.type: hit.id for hit in memory.hybrid_search("Quillfeather")}
    assert memory.forget(hits["commit"], with_sources=True).ids == [hits["commit"], hits["command"]]
    assert files_holding(home.root, "Quillfeather") == []


def test_the_reply_to_a_forgotten_prompt_is_offered_with_its_text_and_becomes_no_title(session, memory):
    session.prompt("Draft the notice that Quillfeather is leaving the billing team")
    session.edit("notice.md")
    session.reply("Drafted the notice that Quillfeather is leaving the billing team.")
    hits = {hit.kind: hit.id for hit in memory.hybrid_search("Quillfeather")}
    said = cli("forget", hits["prompt"], "--yes")
    assert f'The reply to it, #{hits["message"]}, can be forgotten too: "Drafted the notice that Quillfeather' in said
    assert [summary.title for summary in memory.get_recent_summaries()] == ["Changed notice.md"]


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
        assert memory.forget(saved, keep_backups=True).backups == [str(backup)]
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


def test_sessions_that_end_alike_are_named_and_not_erased(new_session, memory, api):
    sessions = [new_session() for _ in range(20)]
    for number, session in enumerate(sessions):
        session.prompt(f"Add exporter number {number}")
        session.edit(f"export{number}.py")
        session.reply("All tests pass and the work is complete.")
    replies = [entry for entry in api.get("/api/memories?limit=200").json["data"] if entry["kind"] == "message"]
    [summary] = [entry for entry in memory.list_summaries(limit=50).data if "number 19" in entry.request]

    shown = api.get(f"/ui/memories/{replies[1]['id']}").json
    assert shown["quotes"] == 0
    assert {other["session"] for other in shown["look_alikes"]} == {s.id for s in sessions} - {sessions[18].id}
    assert memory.forget(replies[1]["id"], with_sources=True).ids == [replies[1]["id"]]

    forgotten = memory.forget(summary.id, with_sources=True)
    assert len(forgotten.ids) == 3
    assert len(forgotten.look_alikes) == 18
    assert f"(session {sessions[0].id[:8]})" in forgotten.describe()
    assert len(memory.get_observations_by_ids([reply["id"] for reply in replies[2:]])) == 18


def test_a_summary_takes_a_prompt_of_several_lines(session, memory, home):
    session.prompt("Rename the client:\n\n- **ospreycorp** in the docs\n- and   in\nthe invoices")
    session.edit("docs/index.md")
    session.reply("Renamed the client in the docs.\n\nThe root cause was a hard-coded ospreycorp constant.")
    memory.forget(memory.search("ospreycorp").summaries[0].id, with_sources=True)
    assert files_holding(home.root, "ospreycorp") == []
