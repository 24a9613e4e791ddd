"""What a release stored still opens, whole, and what it offered is still there. Its sample is never edited."""

import json
import shutil

import pytest

from tests.support import CHECKOUT, DATA, cli, cli_json, files_holding
from tests.support.faults import contents, query
from tests.support.surface import is_shown, manual_in, surface
from totalrecall import create_total_recall
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.version import __version__

RELEASES = sorted((DATA / "releases").iterdir())
STORED_OTHERWISE = {"state", "replaced_by", "conflicts", "is_spent", "summarised_since", "losses", "automatic"}
STORED_OTHERWISE |= {"originals", "items", "edited", "details", "signature"}
SHOP = "/home/dev/shop"


@pytest.fixture(params=RELEASES, ids=[folder.name for folder in RELEASES])
def release(request):
    return request.param


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    return now == then


def as_released(line):
    """Return what must be the same of an export's line in any later release. A derived summary's text may improve."""
    memory = line.get("memory", {})
    is_derived = line["_type"] == "summary" and memory["origin"] == "assistant" and not memory["details"].get("edited")
    if is_derived:
        return {"_type": "summary", "id": line["id"], "memory": {"gid": memory["gid"], "session": memory["session"]}}
    memory = {
        name: value for name, value in memory.items() if name != "sources" or line.get("type") != "fix"
    }  # it has more
    details = {name: value for name, value in memory.get("details", {}).items() if name not in STORED_OTHERWISE}
    kept = {name: value for name, value in memory.items() if name not in STORED_OTHERWISE} | (
        {"details": details} if details else {}
    )
    return {name: value for name, value in line.items() if name not in STORED_OTHERWISE} | (
        {"memory": kept} if memory else {}
    )


def assert_whole(release, home):
    now = [json.loads(line) for line in cli("export").split("\n") if line]
    heading, *then, _ = map(json.loads, (release / "export.jsonl").read_bytes().splitlines())
    then = [line for line in then if not line.get("automatic")]  # those are rendered now
    assert len(then) >= 20
    assert [line for line in map(as_released, then) if not any(holds(other, line) for other in now)] == []
    standing = "SELECT gid, state, (SELECT gid FROM memories new WHERE new.id = m.replaced_by) FROM memories m"
    # Later formats have verdicts in place of a state, and those were compared above.
    memories = [line["memory"] for line in then if "memory" in line and heading["_meta"]["format"] == 1]
    assert {(m["gid"], m.get("state", "current"), m.get("replaced_by")) for m in memories} <= set(
        query(home.database, standing)
    )
    briefing = cli("context", "--project", SHOP)
    assert ("The queue is SQS" in briefing, "RabbitMQ" in briefing) == (True, False)
    with create_total_recall(SHOP) as memory:
        assert memory.hybrid_search("挨拶")[0].title == "Greeting"
        assert memory.contexts.get("release-steps").content == "1. Test\r\n2. Tag\r\n"
    assert contents(home)
    assert not files_holding(home.root, "bluefinch")


def test_its_data_folder_opens(release, home, model, tmp_path):
    shutil.copytree(release / "data", home.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("spool"))
    assert cli_json("status")["unembedded"] <= len(cli_json("summaries", "9", "--project", SHOP))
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


def test_the_names_that_its_docs_show_are_still_offered(release, api, code_of):
    docs = manual_in(CHECKOUT if release.name == __version__ else code_of(release.name))
    promised = {line for line in (release / "surface.txt").read_text().splitlines() if is_shown(line, docs)}
    assert len(promised) > 800
    assert promised - set(surface(api.get("/api/docs/openapi.json").json)) == set()
