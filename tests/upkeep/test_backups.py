import gzip
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import cli, cli_json, eventually, files_holding
from totalrecall import StoreUnavailable, create_total_recall


def titles():
    with create_total_recall("shop") as memory:
        return [note.title for note in memory.get_recent_observations(1000)]


def save(title):
    with create_total_recall("shop") as memory:
        return memory.store_observation("note", title, "text")


def test_a_backup_taken_during_writes_restores_whole_beside_a_running_worker(model, worker, core):
    script = "import totalrecall\nm = totalrecall.create_total_recall('shop')\n"
    script += "for n in range(10**6): m.store_observation('note', f'Note {n}', 'The login token')"
    with subprocess.Popen([sys.executable, "-c", script]) as writer:
        try:
            eventually(lambda: core.store.memories.total() > 100)
            made = worker.call("POST", "/api/backup/create")
            eventually(lambda: core.store.memories.total() > made["stats"]["observations"] + 10)
        finally:
            writer.kill()
    highest = core.store.db.value("SELECT max(id) FROM memories")
    cli("backup", "restore", made["filename"], "--yes")
    assert core.store.db.column("SELECT title FROM memories ORDER BY id") == [
        f"Note {n}" for n in range(made["stats"]["observations"])
    ]
    assert (
        worker.call("POST", "/api/memory/save", {"project": "shop", "title": "After", "content": "c"})["id"] > highest
    )
    eventually(lambda: cli_json("status")["unembedded"] == 0)
    assert cli_json("search", "credentials renewal for authentication", "--all-projects")
    assert (
        core.store.integrity.damage(),
        core.store.integrity.keyword_index_agrees(),
        core.store.integrity.vector_index_agrees(),
    ) == ([], True, True)


def test_restoring_saves_the_current_state_and_does_not_bring_back_the_forgotten(api, home):
    save("Kept")
    secret = save("bluefinch")
    name = api.post("/api/backup/create").json["filename"]
    assert name in cli("forget", secret, "--yes")
    save("Later")
    assert api.post("/api/backup/restore", json={"file": f"../backups/{name}"}).status_code == 404
    assert api.post("/api/backup/restore", json={"file": name}).json["success"]
    assert (titles(), files_holding(home.root, "bluefinch")) == (["Kept"], [])
    [before] = (b["filename"] for b in api.get("/api/backup/list").json["backups"] if b["filename"] != name)
    cli("backup", "restore", before, "--yes")
    assert titles() == ["Later", "Kept"]


def foreign(_):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
        return gzip.compress(connection.serialize())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"not gzip",
        lambda data: gzip.compress(gzip.decompress(data)[:-8192]),
        lambda data: gzip.compress((plain := gzip.decompress(data))[:63] + b"\x63" + plain[64:]),
        foreign,
    ],
    ids=["truncated", "empty", "text", "truncated-inside", "newer", "foreign"],
)
def test_a_bad_file_is_refused_and_changes_nothing(home, tmp_path, spoil):
    save("First")
    cli("backup", "create")
    [backup] = home.backups.glob("*.gz")
    save("Second")
    (bad := tmp_path / "bad.db.gz").write_bytes(spoil(backup.read_bytes()))
    before = (home.database.read_bytes(), sorted(home.backups.iterdir()))
    assert "nothing has changed" in cli("backup", "restore", bad, "--yes", status=1)
    assert (home.database.read_bytes(), sorted(home.backups.iterdir())) == before


def test_a_damaged_database_is_set_aside_and_restored(home):
    save("Kept")
    name = cli_json("backup", "create")["filename"]
    lost = save("Lost")
    home.database.write_bytes(b"garbage" * 1000)
    assert "backup restore" in cli("doctor", status=1)
    assert [backup["filename"] for backup in cli_json("backup", "list")] == [name]
    assert "--yes" in cli("backup", "restore", name, status=1)
    assert "damaged-" in cli("backup", "restore", name, "--yes")
    assert (titles(), save("New") > lost) == (["Kept"], True)


def test_a_lost_database_is_noticed_and_its_last_backup_outlives_rotation(home, no_worker):
    for number in range(5):
        save(f"Note {number}")
    cli("config", "set", "backup.maxKeep", 1)
    good = cli_json("backup", "create")["filename"]
    with create_total_recall("shop") as still_open:
        for file in home.root.glob("totalrecall.db*"):
            file.unlink()
        with pytest.raises(StoreUnavailable, match="replaced"):
            still_open.store_observation("note", "Into the void", "text")
    assert "backups of an earlier one" in cli("doctor", status=1)
    save("New")
    cli("backup", "create")
    assert good in [backup["filename"] for backup in cli_json("backup", "list")]


def test_the_dashboard_counts_every_memory_in_a_backup(session, api):
    session.prompt("Why is the cart slow?")
    session.reply("It loads each price by itself.")
    api.post("/api/backup/create")
    health = api.get("/ui/health").json
    assert [backup["size"] for backup in health["backups"]] == [health["status"]["memories"]]
