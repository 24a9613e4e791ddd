import json
import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, cli, cli_json, files_holding, make_repository
from tests.support.shortcuts import briefing_of, import_into
from totalrecall import create_total_recall
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import OBSERVATIONS, Scope

DATABASE, EXPORT = DATA / "original/totalrecall-4.db", DATA / "original/totalrecall-4.export.jsonl"
TYPES = {"command": 4, "file-write": 3, "file-read": 2, "research": 2, "delegation": 1, "note": 1, "tool-use": 1}
TYPES |= dict.fromkeys(("constraint", "decision", "heuristic", "rejected"), 1)


def everything(core, *kinds):
    return core.store.memories.oldest(Scope(kinds=kinds, history=True), 1000)


def with_a_row_only_in_its_log(target):
    """As the original leaves it when its worker is stopped."""
    shutil.copyfile(DATABASE, live := target.with_name("live.db"))
    with closing(sqlite3.connect(live)) as connection:
        connection.execute("PRAGMA journal_mode = wal")
        with connection:
            connection.execute(
                "UPDATE prompts SET prompt_text = 'Add a feed. DB_PASSWORD=not-a-real-pw-7731' WHERE id = 4"
            )
        for ending in ("", "-wal"):
            shutil.copyfile(f"{live}{ending}", f"{target}{ending}")
    live.unlink()


def test_the_originals_database_is_accounted_for(core, tmp_path):
    cli("add-observation", "Here", "already", cwd=make_repository(tmp_path / "shop-api"))
    counts = {table: (n["imported"], n["skipped"]) for table, n in cli_json("import", DATABASE)["by_type"].items()}
    assert counts == {
        "sessions": (3, 0),
        "prompts": (4, 0),
        "conversation_messages": (3, 5),  # two are copies, and three are the prompts again
        "observations": (18, 0),
        "summaries": (4, 0),
        "checkpoints": (4, 0),
        "github_links": (2, 0),
        "project_aliases": (1, 0),
    }
    assert Counter(m.type for m in everything(core, *OBSERVATIONS)) == TYPES | {"manual": 1}
    assert [(p.name, p.display_name) for p in core.store.projects.all()] == [("blog", None), ("shop-api", "Shop API")]
    assert [m.type for m in core.store.memories.conversation(1)] == ["prompt", "assistant"] * 2
    assert not [m.id for m in everything(core) if '{"' in m.full_text]
    briefing = cli("context", cwd=tmp_path / "shop-api")
    assert "Ops will not run another service" in briefing
    assert "/home/dev" not in briefing
    assert cli_json("import", DATABASE)["imported"] == cli_json("import", EXPORT)["imported"] == 0


@pytest.mark.parametrize("saved_as", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")])
def test_the_originals_export(core, tmp_path, saved_as):
    (file := tmp_path / "e.jsonl").write_bytes(saved_as(EXPORT.read_bytes()))
    assert (cli_json("import", file, "--dry-run")["imported"], everything(core)) == (26, [])
    cli("import", file)
    assert Counter(m.type for m in everything(core)) == TYPES | {"summary": 4, "prompt": 4}


def test_its_database_is_adopted_with_its_log_but_not_while_its_worker_runs(home):
    home.create()
    with_a_row_only_in_its_log(home.database)
    untouched = home.database.read_bytes()
    (home.root / "worker.pid").write_text(str(os.getpid()))
    assert "worker is running" in cli("search", "feed", status=1)
    assert home.database.read_bytes() == untouched
    (home.root / "worker.pid").unlink()
    assert "DB_PASSWORD=[REDACTED]" in cli("search", "feed", "--all-projects")
    [copy] = home.backups.glob("original-*.db")
    assert (copy.read_bytes(), files_holding(home.root, "not-a-real-pw")) == (untouched, [f"{copy}-wal"])


def test_an_export_round_trips_without_loss(core, session, memory, tmp_path):
    session.start()
    session.prompt("Fix the tests. Never use floats for money.")
    session.fail("pytest", "AssertionError: 333 != 334")
    session.edit("shop/cart.py")
    session.run("pytest", "1 passed")
    session.reply("Rounding is fixed, and the tests pass.")
    old = memory.store_knowledge("decision", "Queue", "RabbitMQ", files=["shop/cart.py"], alternatives=["Kafka"])
    memory.store_knowledge("decision", "Queue", "SQS\u2028日本語 🧾", supersedes=old, scope="global")
    for seconds in (30, 5):
        memory.store_knowledge("constraint", "Timeout", f"The request timeout is {seconds} s")
    memory.contexts.create("guide", "one\r\n")
    memory.contexts.update("guide", content="two")
    memory.forget(memory.store_observation("note", "Gone", "bluefinch"))
    session.start("compact")
    session.end()
    cli("import", DATABASE)
    cli("export", "-o", first := tmp_path / "first.jsonl")
    kinds = {json.loads(line).get("_type") for line in first.read_text().splitlines()}
    assert {"context", "message", "checkpoint", "injection", "github_link", "tombstones"} <= kinds

    os.environ["TOTALRECALL_DATA_DIR"] = str(tmp_path / "second")
    rehearsed = cli_json("import", first, "--dry-run")
    assert cli_json("import", first) == rehearsed | {"dry_run": False}
    assert cli("export").splitlines()[1:] == first.read_text().splitlines()[1:]
    assert cli_json("import", first)["imported"] == 0
    with Core(Home.locate()) as second:
        assert briefing_of(second, "shop") == briefing_of(core, "shop")
        asked = [[(q.about, q.memory.id) for q in store.reviewing.questions(None)] for store in (core, second)]
        assert (asked[0], [about for about, _ in asked[0]]) == (asked[1], ["unconfirmed", "conflict"])


@pytest.mark.parametrize(
    "file", [DATABASE, EXPORT, DATA / "releases/0.1.0/export.jsonl"], ids=["database", "its export", "our export"]
)
def test_a_dry_run_of_many_batches_foretells_the_import_and_leaves_nothing(core, home, monkeypatch, file):
    monkeypatch.setattr("totalrecall.store._BATCH_SECONDS", 0)
    rehearsed = import_into(core, file, dry_run=True)
    assert (core.store.projects.all(), list(home.backups.iterdir())) == ([], [])
    assert import_into(core, file, dry_run=False) == replace(rehearsed, dry_run=False)
    assert import_into(core, file, dry_run=True).skipped == rehearsed.total > 0


@given(st.text(st.characters(), min_size=1).filter(str.strip), st.text(st.characters()))
def test_any_text_round_trips(api, memory, core, title, content):
    saved = core.store.memories.get(memory.store_observation("note", f"a{title}"[:500], content))
    if saved:
        lines = api.get("/api/export?format=jsonl").data
        with core.store.transaction():
            core.writer.delete(saved)
        assert api.post("/api/import", data=lines).json["errors"] == 0
        back = core.store.memories.with_gid(saved.gid)
        assert (back.title, back.content) == (saved.title, saved.content)
        core.forgetting.forget(back.id)


def test_bad_lines_are_named_and_the_rest_is_taken(api, tmp_path):
    good = {"_type": "observation", "project": "shop", "type": "note", "title": "Kept \ud83d"}
    lines = ["# a comment", json.dumps(good), "{oops", "", json.dumps(good | {"title": None}), '{"_type": "cake"}']
    (file := tmp_path / "e.jsonl").write_text("\n".join(lines))
    printed = cli("import", file, "--dry-run", status=1)
    assert all(place in printed for place in ("line 3: It is not valid JSON", "line 5: title", "line 6: _type"))
    for body in ({"json": {"content": file.read_text()}}, {"data": file.read_text(), "content_type": "text/plain"}):
        answer = api.post("/api/import?dry_run=1", **body).json
        assert (answer["imported"], [problem["line"] for problem in answer["errorDetails"]]) == (1, [3, 5, 6])
    assert api.post("/api/import", data='{"_meta": {"format": 99}}').status_code == 400
    assert api.get("/api/observations").json["data"] == []


def test_filters_and_formats(api):
    for project, kind, day in (("shop", "note", 1), ("shop", "bug", 2), ("shop", "note", 3), ("blog", "note", 1)):
        with create_total_recall(project) as memory:
            memory.store_observation(kind, f"<b>{project} {day}", "```\n# no heading", created_at=f"2026-03-0{day}")
    filters = ("--project", "shop", "--type", "note", "--to", "2026-03-02")
    assert [row["title"] for row in json.loads(cli("export", "--format", "json", *filters))["observations"]] == [
        "<b>shop 1"
    ]
    markdown = api.get("/api/export?format=md&project=blog&from=2026-03-01").text
    assert "note: \\<b\\>blog 1\n\n````text\n" in markdown
    assert api.get("/api/export").json["observations"] == []  # the last 30 days


def test_an_export_that_is_cut_short_or_of_another_form_says_so(memory, tmp_path):
    memory.store_observation("note", "Slow query", "An index")
    cli("export", "-o", whole := tmp_path / "all.jsonl")
    cli("export", "-o", tmp_path / "all.json")
    (tmp_path / "cut.jsonl").write_text("".join(whole.read_text().splitlines(keepends=True)[:2]))
    (tmp_path / "wide.jsonl").write_text(whole.read_text(), encoding="utf-16")
    (tmp_path / "none.jsonl").touch()
    (tmp_path / "odd.jsonl").write_text('{"_meta": {"format": "1"}}')
    causes = {"cut.jsonl": "cut short", "all.json": "--format jsonl", "wide.jsonl": "UTF-16", "none.jsonl": "is empty"}
    (tmp_path / "all.md").write_text("- The parcels leave at noon.\n" * 50)
    assert cli("import", tmp_path / "all.md", status=1).count("not valid JSON") == 3
    for name, cause in (causes | {"odd.jsonl": "whole number", "all.md": "Only JSONL"}).items():
        assert cause in cli("import", tmp_path / name, status=1)


@pytest.mark.parametrize("older_copy", ["backup", "export", "export, first"])
def test_a_forgetting_is_as_strong_in_a_new_folder(core, session, tmp_path, older_copy):
    session.prompt("Fix the tests. Never use floats for money.")
    session.reply("The rounding for bluefinch is fixed, and the tests pass.")
    backup, _ = core.back_up()
    cli("export", "-o", older := tmp_path / "older.jsonl")
    last = core.save.observation("shop", type="note", title="The last", content="").id
    gone = [*everything(core, "knowledge", "message"), core.store.memories.require(last)]
    for memory in gone:
        core.forgetting.forget(memory.id)
    cli("export", "-o", newer := tmp_path / "newer.jsonl")

    os.environ["TOTALRECALL_DATA_DIR"] = str(tmp_path / "new")
    if older_copy == "export, first":
        cli("import", older)
        assert "Would forget 2 memories" in cli("import", newer, "--dry-run")
    cli("import", newer)
    with Core(Home.locate()) as new:
        [prompt] = everything(new, "prompt")
        assert new.store.verdicts.on(prompt.gid, "exhausted")
        assert new.store.sessions.get(prompt.session_id).is_incomplete
        if older_copy != "export, first":
            assert new.save.observation("shop", type="note", title="The next", content="").id > last
        if older_copy == "backup":
            new.backups.restore(backup.path)
        else:
            cli("import", older)
        assert all(new.store.tombstones.erasure_of(memory.gid) for memory in gone)
        assert everything(new, "knowledge", "message") == []
    assert files_holding(tmp_path / "new", "bluefinch") == []
