import json
import shutil
from pathlib import Path

import pytest

from tests.support import DATA, reccall


@pytest.fixture
def tree(shop, monkeypatch):
    monkeypatch.chdir(shop)
    return shutil.copytree(DATA / "reccall/contexts", Path.home() / ".reccall/contexts")


def migrate(*arguments, status=0):
    return json.JSONDecoder().raw_decode(reccall("migrate", "--json", *arguments, status=status))[0]


def files_of(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.json")}


def test_the_tree_keeps_ids_history_and_counts_and_exports_the_same(tree, memory, tmp_path):
    (tree / "index.json").write_text('{"version": "1.0.0", "contexts": []}')
    before = files_of(tree)
    assert (migrate("--dry-run")["migrated"], memory.contexts.list()) == (4, [])
    assert [migrate()["migrated"], migrate()["skipped"]] == [4, 4]
    stats = memory.contexts.stats()
    assert (stats.by_type, stats.by_source) == (
        {"static": 2, "dynamic": 1, "hybrid": 1},
        {"local": 2, "global": 2, "remote": 0},
    )
    assert files_of(tree) == before
    reccall("export", tmp_path / "out")
    for name, data in before.items():
        theirs, ours = json.loads(data), json.loads((tmp_path / "out" / name).read_text().replace('Z"', '.000Z"'))
        if name.parent.name:
            theirs.get("ml", {})["embedding"] = []
            assert {key: ours[key] for key in theirs} == theirs
    assert len(json.loads((tmp_path / "out/index.json").read_text())["contexts"]) == 4


@pytest.mark.parametrize(("file", "names"), [("v1", ["api-testing", "release", "review"]), ("v2", ["lint", "standup"])])
@pytest.mark.parametrize("saved_as", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")])
def test_both_forms_of_shortcuts(memory, file, names, saved_as):
    original = (DATA / f"reccall/shortcuts-{file}.json").read_bytes()
    (Path.home() / ".reccall.json").write_bytes(saved_as(original))
    assert memory.contexts.migrate_shortcuts_to_contexts().migrated == len(names)
    texts = {name: value if file == "v1" else value["context"] for name, value in json.loads(original).items()}
    assert {context.name: context.content for context in memory.contexts.list()} == texts
    memory.contexts.delete(names[0])
    assert memory.contexts.migrate_shortcuts_to_contexts().migrated == 0


def test_each_entry_that_cannot_be_read_is_named_and_the_rest_migrate(tree):
    (Path.home() / ".reccall.json").write_text('{"good": "Some text", "bad": 5}')
    cut, lost = sorted((tree / "local").iterdir())
    cut.write_text("{")
    lost.unlink()
    result = migrate(status=1)
    assert (result["migrated"], [error["shortcut"] for error in result["errors"]]) == (3, [lost.stem, "bad", str(cut)])
