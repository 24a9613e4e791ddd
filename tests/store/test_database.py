import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from tests.support import cli
from tests.support.faults import query
from tests.support.sessions import Session
from totalrecall import StoreUnavailable, create_total_recall
from totalrecall.capture.spool import events_in
from totalrecall.store import database, schema


@pytest.fixture
def saved():
    with create_total_recall("shop") as memory:
        return memory.store_observation("note", "Kept", "text")


@pytest.mark.posix
def test_it_is_private_marked_and_readable_by_any_client(saved, home):
    assert home.database.stat().st_mode & 0o777 == 0o600
    assert query(home.database, "PRAGMA application_id") == [(schema.APPLICATION_ID,)]
    assert query(home.database, "PRAGMA journal_mode") == [("wal",)]
    assert query(home.database, "SELECT title FROM memories") == [("Kept",)]


def test_a_foreign_database_is_refused_untouched(home):
    home.create()
    query(home.database, "CREATE TABLE recipes (name)")
    before = home.database.read_bytes()
    with pytest.raises(StoreUnavailable, match="another program"):
        create_total_recall()
    assert home.database.read_bytes() == before


def test_a_newer_database_is_refused_and_hooks_still_spool(saved, home, shop):
    query(home.database, f"PRAGMA user_version = {len(schema.MIGRATIONS) + 1}")
    before = home.database.read_bytes()
    assert "Upgrade Total Recall" in cli("worker", "start", status=1)
    Session.through_hooks(home, shop).prompt("hello there")
    assert len(events_in(home.spool)) == 1
    assert home.database.read_bytes() == before


def test_an_open_connection_stops_writing_once_a_newer_release_migrates(memory, home):
    query(home.database, "PRAGMA user_version = 99")
    with pytest.raises(StoreUnavailable, match="version 99"):
        memory.store_observation("note", "Late", "text")


def test_a_migration_backs_up_first_and_is_all_or_nothing(saved, home, tmp_path, monkeypatch):
    step = tmp_path / "next.sql"
    step.write_text("CREATE TABLE added (x); SELECT no_such_function();")
    version = len(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    with pytest.raises(StoreUnavailable, match="skip_migrations"):
        create_total_recall(skip_migrations=True)
    with pytest.raises(apsw.SQLError):
        create_total_recall()
    assert query(home.database, "PRAGMA user_version") == [(version,)]
    assert query(home.database, "SELECT 1 FROM sqlite_master WHERE name = 'added'") == []
    step.write_text("CREATE TABLE added (x);")
    create_total_recall().close()
    assert query(home.database, "SELECT count(*) FROM added") == [(0,)]
    [backup] = home.backups.iterdir()
    assert query(backup, "SELECT title, (SELECT * FROM pragma_user_version) FROM memories") == [("Kept", version)]


def test_eight_processes_on_an_empty_folder_lose_nothing(home):
    script = (
        "import sys, totalrecall\nmemory = totalrecall.create_total_recall('shop')\n"
        "for n in range(100): memory.store_observation('note', f'{sys.argv[1]} {n}', 'text')"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)], stderr=subprocess.PIPE) for n in range(8)]
    assert [writer.communicate()[1] for writer in writers] == [b""] * 8
    assert query(home.database, "SELECT count(*), count(DISTINCT project_id) FROM memories") == [(800, 1)]


def test_waiting_for_our_own_writer_is_no_trouble(core, home, shop):
    Session.through_hooks(home, shop).prompt("said meanwhile")
    with core.store.transaction(), ThreadPoolExecutor() as other_thread:
        assert other_thread.submit(core.catch_up).result() is None
    assert len(events_in(home.spool)) == 1


def test_a_lock_that_nobody_waits_for_any_more_is_not_reported(core, home, monkeypatch):
    monkeypatch.setattr(database, "_LONG_WAIT_SECONDS", 0)
    with closing(apsw.Connection(str(home.database))) as other:
        other.execute("BEGIN IMMEDIATE")
        with core.store.db.waiting_at_most(0.01), pytest.raises(StoreUnavailable):
            core.store.state.set("key", 1)
    assert "locked by another program" in core.store.db.write_problem
    monkeypatch.setattr(database, "_RETRIED_WITHIN_SECONDS", 0)
    assert core.store.db.write_problem is None


NOTE = "INSERT INTO state VALUES (?, '1')"


def noted(db):
    return db.column("SELECT key FROM state WHERE key GLOB 'note *' ORDER BY key")


def test_a_full_disk_is_named_inside_a_nested_transaction(core):
    db = core.store.db
    db.value("PRAGMA max_page_count = 1")
    with pytest.raises(StoreUnavailable, match="disk is full"), db.transaction(), db.transaction():
        db.run(NOTE, "note " * 1_000_000)
    assert "disk is full" in db.write_problem


def test_details_of_any_depth_are_read_back(core, memory):
    saved, deep = memory.store_observation("note", "Tax", "It is 20"), "[" * 300 + "]" * 300
    core.store.db.run("UPDATE memories SET details = ? WHERE id = ?", f'{{"ml": {{"topics": {deep}}}}}', saved)
    assert core.store.memories.require(saved).title == "Tax"
