import shutil

import pytest

from tests.support import DATA, backups_holding, cli, cli_json
from totalrecall import create_total_recall
from totalrecall.upkeep import backups

RELEASE = DATA / "releases" / "0.1.0"


@pytest.fixture
def backed_up(memory):
    memory.store_observation("note", "Stays", "The queue is slow")
    gone = memory.store_observation("note", "Goes", "The buyer is Quillfeather")
    cli("backup", "create")
    return gone


def test_a_rewritten_backup_keeps_its_date_and_all_else(backed_up, home, memory):
    [before] = cli_json("backup", "list")
    assert "were rewritten" in cli("forget", backed_up, "--backups", "--yes")
    assert backups_holding(home, "Quillfeather") == []
    [after] = cli_json("backup", "list")
    assert {key for key in before if before[key] != after[key]} <= {"stats"}
    cli("backup", "restore", *home.backups.glob("*.gz"), "--yes")
    assert [note.title for note in memory.get_recent_observations()] == ["Stays"]


def test_they_can_be_purged_afterwards_and_only_once(backed_up, home, memory):
    assert memory.forget(backed_up).backups
    assert backups_holding(home, "Quillfeather")
    assert "Rewrote" in cli("forget", "--backups", "--yes")
    assert backups_holding(home, "Quillfeather") == []
    assert "No backup holds" in cli("forget", "--backups", "--yes")


def test_an_earlier_releases_backups_are_rewritten_and_a_damaged_one_is_named(home):
    shutil.copytree(RELEASE / "data", home.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("spool"))
    home.backups.mkdir()
    shutil.copy(RELEASE / "backup.db.gz", home.backups / "backup-1.db.gz")
    (damaged := home.backups / "damaged-1.db").write_bytes(b"cut short")
    with create_total_recall("/home/dev/shop") as memory:
        assert backups_holding(home, "挨拶") == ["backup-1.db.gz", "before-migration-2.db"]
        forgotten = memory.forget(memory.hybrid_search("挨拶")[0].id, backups=True)
    assert (len(forgotten.rewritten), forgotten.backups) == (2, [str(damaged)])
    assert backups_holding(home, "挨拶") == []
    assert len(backups_holding(home, "The queue is SQS")) == 2


def test_a_failure_while_writing_leaves_the_backup_as_it_was(backed_up, home, api, monkeypatch):
    [backup] = home.backups.glob("*.gz")
    before = backup.read_bytes()
    monkeypatch.setattr(backups, "_pack", lambda snapshot, packed, compress: packed.write_bytes(before[:100]))
    answer = api.delete(f"/api/memories/{backed_up}?backups=true").json
    assert (answer["rewritten"], answer["backups"], backup.read_bytes()) == ([], [str(backup)], before)


def test_forgetting_in_bulk_says_how_to_reach_the_backups(backed_up):
    offer = "totalrecall forget --backups"
    assert offer in cli("forget", "--matching", "Quillfeather", "--yes")
    assert offer not in cli("forget", "--matching", "Quillfeather", "--yes")
    assert offer not in cli("forget", "--matching", "Stays", "--backups", "--yes")
