import json
from contextlib import contextmanager

import apsw
import pytest

from tests.support import cli, cli_json
from tests.support.sessions import CLAUDE
from totalrecall.operations.doctor import examine


def outcomes(*arguments, status=0):
    output = cli("doctor", "--json", *arguments, status=status)
    checks = json.JSONDecoder().raw_decode(output)[0]
    assert all(check["remedy"] for check in checks if check["outcome"] != "ok")
    return {check["name"]: check["outcome"] for check in checks}


@pytest.fixture
def healthy(model, memory):
    memory.store_observation("note", "Zeppelins", "They float")
    memory.backfill_embeddings()
    cli("install", "--claude-code")
    cli("backup", "create")


def test_a_healthy_installation_passes_and_the_trials_leave_no_memory(healthy, core):
    found = outcomes()
    assert set(found.values()) == {"ok"}
    assert {"Claude Code hooks", "Claude Code MCP", "Database", "Model", "Spool", "Backups", "Permissions"} <= set(
        found
    )
    assert (core.store.memories.total(), core.store.sessions.recent(None, 9)) == (1, [])


def test_commands_need_no_vector_but_prose_does(model, session, core):
    session.run("make zeppelin")
    session.prompt("Why does it float?")
    core.indexer.embed_waiting(10)
    assert core.store.integrity.vector_index_agrees()
    core.store.vectors.remove(core.store.db.value("SELECT min(memory_id) FROM embeddings"))
    assert not core.store.integrity.vector_index_agrees()


@pytest.mark.posix
def test_each_fault_is_found_and_fixed(healthy, core, home, shop, no_worker):
    settings = CLAUDE.folder / "settings.json"
    settings.write_text(settings.read_text().replace(" -I -S ", " -I -S /gone", 1))
    CLAUDE.mcp_file.write_text(CLAUDE.mcp_file.read_text().replace("mcp-server", "gone"))
    core.store.db.run("DELETE FROM memory_words")
    core.store.db.run("DELETE FROM embedding_signs")
    home.database.chmod(0o644)
    next(home.backups.glob("*.gz")).write_bytes(b"cut")
    failed = [name for name, outcome in outcomes(status=1).items() if outcome == "failed"]
    assert failed == ["Permissions", "Keyword index", "Vector index", "Claude Code hooks", "Claude Code MCP", "Backups"]
    assert "failed" not in outcomes("--fix").values()
    assert cli_json("search", "zeppelins", cwd=shop)[0]["source"] == "hybrid"


def test_hooks_that_were_removed_behind_our_back_are_put_back(no_worker):
    cli("install", "--claude-code")
    (CLAUDE.folder / "settings.json").write_text("{}")
    assert outcomes(status=1)["Claude Code hooks"] == "failed"
    assert outcomes("--fix")["Claude Code hooks"] == "ok"


def test_it_names_why_sqlite_vec_does_not_load(home, no_worker, monkeypatch):
    def refuse():
        raise apsw.ExtensionLoadingError("wrong architecture")

    monkeypatch.setattr("totalrecall.store.database.vector_extension", refuse)
    [check] = (check for check in examine(home, fix=False) if check.name == "Model")
    assert "wrong architecture" in check.remedy


def test_a_bar_shows_while_the_model_is_fetched(no_worker, monkeypatch):
    bars, shown_meanwhile = [], []

    @contextmanager
    def progress_bar(label, total):
        bars.append(label)
        yield
        bars.pop()

    def start(self, download=False):
        shown_meanwhile.extend(bars if download else [])
        return False

    monkeypatch.setattr("totalrecall.cli.safekeeping.progress_bar", progress_bar)
    monkeypatch.setattr("totalrecall.search.indexer.Indexer.start", start)
    cli("doctor", "--fix")
    assert shown_meanwhile == ["Mending: Model"]
