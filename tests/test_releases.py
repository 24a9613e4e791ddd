"""What a release stored still opens, whole, and what it offered is still there. Its sample is never edited."""

import json
import shutil

import pytest

from tests.support import DATA, cli, cli_json, files_holding
from tests.support.faults import contents, query
from tests.support.surface import surface
from totalrecall import create_total_recall
from totalrecall.core import Core
from totalrecall.home import Home

RELEASES = sorted((DATA / "releases").iterdir())
SHOP = "/home/dev/shop"


@pytest.fixture(params=RELEASES, ids=[folder.name for folder in RELEASES])
def release(request):
    return request.param


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    return now == then


def assert_whole(release, home):
    now = [json.loads(line) for line in cli("export").split("\n") if line]
    _, *then, _ = map(json.loads, (release / "export.jsonl").read_bytes().splitlines())
    assert len(then) > 20
    assert [record for record in then if not any(holds(other, record) for other in now)] == []
    briefing = cli("context", "--project", SHOP)
    assert ("The queue is SQS" in briefing, "RabbitMQ" in briefing) == (True, False)
    with create_total_recall(SHOP) as memory:
        assert memory.hybrid_search("挨拶")[0].title == "Greeting"
        assert memory.contexts.get("release-steps").content == "1. Test\r\n2. Tag\r\n"
    assert contents(home)
    assert not files_holding(home.root, "bluefinch")


def test_its_data_folder_opens(release, home, model, tmp_path):
    shutil.copytree(release / "data", home.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("spool"))
    assert cli_json("status")["unembedded"] == 0
    assert_whole(release, home)
    assert cli("config", "get", "context.tokens").strip() == "1500"
    assert cli_json("search", "give customers their money back", "--project", SHOP)[0]["source"] != "keyword"
    shutil.copytree(release / "data" / "spool", home.spool, dirs_exist_ok=True)
    assert cli_json("search", "spool", "--project", SHOP)[0]["content"] == "Still in the spool"

    Core(fresh := Home(tmp_path / "fresh")).close()
    schema = "SELECT name, sql FROM sqlite_master WHERE tbl_name NOT LIKE 'embedding_signs%' ORDER BY name"
    assert query(home.database, schema) == query(fresh.database, schema)


def test_its_export_is_imported(release, home):
    assert cli_json("import", release / "export.jsonl")["errors"] == 0
    assert_whole(release, home)


def test_its_backup_is_restored(release, home):
    cli("backup", "restore", release / "backup.db.gz", "--yes")
    assert_whole(release, home)


def test_its_names_are_still_offered(release, api):
    offered = surface(api.get("/api/docs/openapi.json").json)
    assert set((release / "surface.txt").read_text().splitlines()) - set(offered) == set()
