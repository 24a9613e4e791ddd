"""SIGKILL, at any moment, loses nothing and doubles nothing."""

import json
import random
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import pytest

from tests.support import DATA, cli, cli_json, eventually
from tests.support.faults import EFFORT, contents, query
from tests.support.forking import Forked
from tests.support.sessions import Session
from totalrecall import create_total_recall
from totalrecall.capture.spool import events_in
from totalrecall.core import Core
from totalrecall.service.control import WorkerControl
from totalrecall.store import schema

pytestmark = pytest.mark.linux

HOOKS, KILLS = 16, 50


@pytest.mark.slow
def test_sixteen_hooks_at_once_while_the_worker_is_killed_fifty_times(home, shop, model):
    done, chance, control = threading.Event(), random.Random(1), WorkerControl(home)
    Core(home).close()
    Session.through_hooks(home, shop).run("true")  # registers the hooks
    sent, turn = ["true"], threading.Barrier(HOOKS + 1)

    def editor(number):
        session = Session.through_hooks(home, shop)
        steps = cycle((session.prompt, session.run) if number % 2 else (session.run, session.prompt))
        while turn.wait(120) is not None and not done.is_set():
            next(steps)(text := f"deploy service{number}x{len(sent)}")
            sent.append(text)

    def stored():
        return query(home.database, "SELECT count(*) FROM memories")[0][0]

    with ThreadPoolExecutor(HOOKS) as editors:
        running = [editors.submit(editor, number) for number in range(HOOKS)]
        try:
            for kill in range(KILLS):
                worker = Forked("totalrecall.worker", cwd=home.root)
                if dies_at_work := kill % 5:  # the rest die on their way up
                    eventually(control.address)
                before = stored()
                turn.wait(120)
                if dies_at_work:
                    eventually(lambda before=before: stored() > before)
                time.sleep(chance.uniform(0, 0.4))
                worker.kill()
                assert worker.wait() == -signal.SIGKILL
        finally:
            done.set()
            turn.wait(120)
    assert [future.exception() for future in running] == [None] * HOOKS
    control.start()
    eventually(lambda: not events_in(home.spool) and not control.call("GET", "/api/status")["unembedded"], 180)
    assert len(contents(home)) == len(sent) > KILLS * HOOKS
    titles = query(home.database, "SELECT title FROM memories WHERE kind != 'summary'")
    assert sorted(title.removeprefix("Passed: ") for (title,) in titles) == sorted(sent)
    assert cli_json("status")["problems"] == []


def run_until(step, *arguments):
    """Returns the command's exit status, and what it printed."""
    process = Forked("tests.support.dying", step, *arguments, output=(output := Path("output.txt")))
    return process.wait(), output.read_text()


@pytest.fixture
def killed(home, tmp_path):
    """Yields after each death of a command, which always starts from the same data folder."""

    def deaths(*arguments):
        shutil.copytree(home.root, start := tmp_path / "start")
        status, printed = run_until(0, *arguments)
        assert status == 0, printed
        steps, chance = printed.split()[-1], random.Random(1)
        # Before and after what makes a change last, and anywhere at all.
        edges = sorted({n + after for n, kind in enumerate(steps, 1) if kind in "cf" for after in (0, 1)})
        chosen = set()
        for among, count in ((edges, 5), (range(1, len(steps)), 2)):
            chosen.update(chance.sample(among, min(len(among), round(count * EFFORT))))
        outcomes = set()
        for step in sorted(chosen):
            shutil.rmtree(home.root)
            shutil.copytree(start, home.root)
            outcomes.add(run_until(step, *arguments)[0])
            yield
        assert outcomes - {0} == {-signal.SIGKILL}  # batches go by time, so the last steps may not come

    return deaths


def save(*texts):
    with create_total_recall("shop") as memory:
        for text in texts:
            memory.store_observation("note", f"About {text}", text)
    return sorted(texts)


def back_up(home):
    with Core(home) as core:
        return core.back_up()[0].path


NOTES = [f"note number {number}" for number in range(40)]


def test_a_kill_during_a_migration(killed, home, tmp_path, monkeypatch):
    before, version = save(*NOTES), len(schema.MIGRATIONS)
    (step := tmp_path / "next.sql").write_text("CREATE TABLE added AS SELECT id FROM memories; DELETE FROM changes;")
    monkeypatch.setenv("EXTRA_MIGRATION", str(step))
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    state = "SELECT user_version, (SELECT count(*) FROM sqlite_master WHERE name = 'added') FROM pragma_user_version"
    for _ in killed("projects"):
        assert query(home.database, state) in ([(version, 0)], [(version + 1, 1)])
        assert contents(home) == before
        assert query(home.database, "SELECT count(*) FROM added") == [(len(NOTES),)]
        [backup] = home.backups.glob("*.db")
        assert query(backup, "SELECT count(*), (SELECT * FROM pragma_user_version) FROM memories") == [(40, version)]


def test_a_kill_while_the_database_is_first_made(killed, home):
    home.create()
    for _ in killed("add-observation", "First", "the first"):
        assert contents(home) in ([], ["the first"])


def test_a_kill_during_a_backup(killed, home):
    before = save(*NOTES)
    cli("config", "set", "backup.maxKeep", 1)
    back_up(home)
    for _ in killed("backup", "create"):
        with Core(home) as core:
            assert core.backups.all()
            for backup in core.backups.all():
                core.backups.verify(backup.path)
        assert contents(home) == before
        back_up(home)  # clears away what the killed one left
        assert {file.suffix for file in home.backups.iterdir()} <= {".gz", ".json"}
        assert not list(home.backups.glob(".work-*"))


def test_a_kill_during_a_restore(killed, home):
    old, backup = save(*NOTES), back_up(home)
    new = sorted(old + save("saved since"))
    for _ in killed("backup", "restore", backup, "--yes"):
        if contents(home) != new:
            assert contents(home) == old
            with Core(home) as core:
                core.backups.restore(*home.backups.glob("before-restore-*.gz"))
            assert contents(home) == new


def test_a_kill_while_a_damaged_database_is_replaced(killed, home):
    old, backup = save(*NOTES), back_up(home)
    home.database.write_bytes(damaged := b"not a database" * 1000)
    for _ in killed("backup", "restore", backup, "--yes"):
        # Never no database, which would be taken for a new and empty memory.
        assert home.database.read_bytes() == damaged or contents(home) == old
        assert damaged in [file.read_bytes() for file in (home.database, *home.backups.glob("damaged-*.db"))]


@pytest.mark.parametrize(
    "command",
    [("import-history", DATA / "transcripts"), ("import", DATA / "original" / "totalrecall-4.export.jsonl")],
    ids=["history", "export"],
)
def test_a_kill_during_an_import(killed, home, tmp_path, command):
    save("already here")
    outcomes = []
    for _ in killed(*command):
        assert "already here" in contents(home)
        cli(*command)
        outcomes.append(json.dumps([contents(home), query(home.database, "SELECT count(*) FROM memories")]))
    shutil.rmtree(home.root)
    save("already here")
    cli(*command)
    assert set(outcomes) == {json.dumps([contents(home), query(home.database, "SELECT count(*) FROM memories")])}


def test_a_kill_during_consolidation(killed, home):
    texts = [f"{file} change {number}." for file in "abcd" for number in range(4)]
    with create_total_recall("shop") as memory:
        for text in texts:
            memory.store_observation("file-write", f"Edit of {text[0]}", text, files=[f"{text[0]}.py"])
    for _ in killed("decay", "consolidate", "--project", "shop"):
        left = "\n".join(contents(home))
        assert [left.count(text) for text in texts] == [1] * len(texts)
        with create_total_recall("shop") as memory:
            memory.consolidate_observations()
        assert len(contents(home)) == 4
