import shutil

import pytest

from tests.support import DATA, backups_holding, cli, cli_json
from totalrecall import create_total_recall
from totalrecall.service.schedule import jobs_of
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
    assert "were rewritten" in cli("forget", backed_up, "--yes")
    assert backups_holding(home, "Quillfeather") == []
    [after] = cli_json("backup", "list")
    assert {key for key in before if before[key] != after[key]} <= {"stats"}
    cli("backup", "restore", *home.backups.glob("*.gz"), "--yes")
    assert [note.title for note in memory.get_recent_observations()] == ["Stays"]


def test_they_can_be_purged_afterwards_and_only_once(backed_up, home, memory):
    assert memory.forget(backed_up, keep_backups=True).backups
    memory.forget(memory.store_observation("note", "Later", "Another forgetting leaves it there"))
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
        forgotten = memory.forget(memory.hybrid_search("挨拶")[0].id)
    assert (len(forgotten.rewritten), forgotten.backups) == (2, [str(damaged)])
    assert backups_holding(home, "挨拶") == []
    assert len(backups_holding(home, "The queue is SQS")) == 2


def test_a_failure_while_writing_leaves_the_backup_as_it_was(backed_up, home, api, monkeypatch):
    [backup] = home.backups.glob("*.gz")
    before = backup.read_bytes()
    monkeypatch.setattr(backups, "_pack", lambda snapshot, packed, compress: packed.write_bytes(before[:100]))
    answer = api.delete(f"/api/memories/{backed_up}").json
    assert (answer["rewritten"], answer["backups"], backup.read_bytes()) == ([], [str(backup)], before)


def test_a_text_that_only_a_backup_holds_is_found_and_erased(backed_up, home, memory):
    memory.update_memory(backed_up, content="The buyer is a client")
    assert "in 1 backup" in cli("forget", "--matching", "Quillfeather", status=1)
    assert "were rewritten" in cli("forget", "--matching", "Quillfeather", "--yes")
    assert backups_holding(home, "Quillfeather") == []
    assert cli_json("show", backed_up)["content"] == "The buyer is a client"
    assert "Nothing matches" in cli("forget", "--matching", "Quillfeather", "--yes")


def test_an_interruption_among_the_backups_is_not_called_an_abort(backed_up, home, core, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(backups, "_pack", interrupt)
        said = cli("forget", backed_up, "--yes", status=130)
    assert ("forgotten before the interruption" in said, "Aborted" in said) == (True, False)
    jobs_of(core).run_due()
    assert backups_holding(home, "Quillfeather") == []
