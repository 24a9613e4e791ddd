"""The part of a migration that runs in Python."""

import shutil
import subprocess
import sys
from contextlib import closing

import apsw
import pytest

from tests.support import DATA
from tests.support.faults import query
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.story.reading import tasks_of
from totalrecall.story.summaries import rendered


@pytest.fixture
def released(home):
    shutil.copytree(DATA / "releases/0.2.0/data", home.root, ignore=shutil.ignore_patterns("spool"), dirs_exist_ok=True)
    return home


def stories(home):
    with Core(home) as core:
        return [
            (m.id, rendered(core.store, m).content, tasks_of(core.store, m))
            for m in core.store.memories.summaries(Scope(), -1)
        ]


@pytest.mark.parametrize("sessions_done", [0, 1])
def test_a_kill_in_the_middle_loses_nothing(released, tmp_path, sessions_done):
    shutil.copytree(released.root, untouched := tmp_path / "untouched")
    dying = f"""
import os, itertools
from totalrecall import store
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.story.deriving import Deriver
store._BATCH_SECONDS, calls, update = 0, itertools.count(), Deriver.update
Deriver.update = lambda *given: update(*given) or (next(calls) == {sessions_done} and os._exit(9))
Core(Home.locate())
"""
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert query(released.database, "SELECT 1 FROM old_sessions")
    assert stories(released) == stories(Home(untouched))
    assert not query(released.database, "SELECT 1 FROM sqlite_schema WHERE name = 'old_sessions'")


def test_a_summary_whose_records_have_expired_keeps_its_text_and_its_tasks(released):
    with closing(apsw.Connection(str(released.database))) as connection:
        connection.execute("INSERT INTO state SELECT 'expired_in.' || id, 'true' FROM sessions")
        connection.execute("DELETE FROM memories WHERE kind IN ('prompt', 'message')")
    texts = query(released.database, "SELECT id, content FROM memories WHERE kind = 'summary'")
    titles = query(released.database, "SELECT title, details ->> '$.request.text' FROM tasks")
    after = stories(released)
    assert {(id, text) for id, text, _ in after} == set(texts)
    assert (
        {(task.title, task.request and task.request.text) for *_, tasks in after for task in tasks}
        == set(titles)
        != set()
    )
