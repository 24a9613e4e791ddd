"""What is read first, and the rest of a history going on behind `setup`."""

import os
import shlex
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.capture.test_history import everything, turns
from tests.support import cli, cli_json, eventually, make_repository
from totalrecall.capture.backlog import TurnWanted
from totalrecall.capture.survey import by_urgency, glance_at
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.home import Home
from totalrecall.hook import is_locked
from totalrecall.projects.checkout import Checkout
from totalrecall.service.control import WorkerControl
from totalrecall.worker.children import Children

REPLY = "It is written and tested, and the manual has a section on it. " * 3


@pytest.fixture
def write():
    (folder := Path.home() / ".claude/projects/work").mkdir(parents=True)

    def write(name, text, changed_at):
        (file := folder / f"{name}.jsonl").write_text(text)
        os.utime(file, (changed_at, changed_at))
        return file

    return write


@pytest.fixture
def history(write, shop, tmp_path, monkeypatch):
    """Three sessions, of which setup reads one by itself."""
    monkeypatch.setattr("totalrecall.operations.history.BYTES_AT_ONCE", 1)
    blog = make_repository(tmp_path / "blog")
    work = [(shop, "Add gift vouchers"), (shop, "Split refunds over instalments"), (blog, "Add an Atom feed")]
    return [
        write(f"s{n}", turns(folder, asked, REPLY, session=f"s{n}", minute=n), 1000 + n)
        for n, (folder, asked) in enumerate(work)
    ]


def order(folder):
    return [glance.path.stem for glance in by_urgency(find_transcripts(Home.locate()), Checkout.at(str(folder)))]


def test_this_repository_comes_first_and_then_the_newest(history, write, shop, tmp_path):
    assert (order(shop), order(tmp_path)) == (["s1", "s0", "s2"], ["s2", "s1", "s0"])
    os.utime(history[0], (2000, 2000))  # resumed since
    assert order(tmp_path) == ["s2", "s0", "s1"]
    write("junk", "no transcript", 0)
    assert order(tmp_path)[-1] == "junk"


def test_a_fork_is_read_after_its_parent(core, write, shop):
    parent = turns(shop, "Add gift vouchers", REPLY, session="parent")
    write("parent", parent, 1000)
    copied = parent.replace('"sessionId": "parent"', '"sessionId": "fork"')
    write("fork", copied + turns(shop, "Let them expire", REPLY, session="fork", minute=9), 2000)
    cli("import-history")
    prompts = {memory.content: memory.session for memory in everything(core, "prompt")}
    assert prompts == {"Add gift vouchers": "parent", "Let them expire": "fork"}


def test_setup_shows_what_it_found_and_the_worker_reads_the_rest(history, core, shop):
    output = cli("setup", "--yes", cwd=shop)
    assert "Read 1 transcript" in output
    assert "learn-from-past-sessions" in output.splitlines()[-1]
    assert "3 sessions in 2 projects" in output
    assert "Asked: Split refunds over instalments" in output
    suggested = shlex.split(output.partition("Try: totalrecall ")[2].splitlines()[0])
    assert suggested == ["search", "split refunds over instalments"]
    assert "Split refunds" in cli(*suggested, cwd=shop)

    [notice] = eventually(core.store.notices.waiting)
    assert (notice.body, cli_json("status")["progress"]) == ("3 sessions can be searched.", None)
    assert len(everything(core, "summary")) == 3


def test_outside_a_known_project_setup_shows_the_last_one(history):
    output = cli("setup", "--yes")
    assert "Your next session in blog" in output
    assert "Add an Atom feed" in cli(*shlex.split(output.partition("Try: totalrecall ")[2].splitlines()[0]))


def test_the_import_is_left_to_report_once_nothing_waits(history, core):
    core.backlog.replace([glance_at(file) for file in history])
    with closing(Children(core)) as children:
        with core.backlog.turn_to_read():
            children.step()
            core.backlog.replace([])
            children.step()
        [notice] = eventually(core.store.notices.waiting, 60)
    assert notice.title == "Your history is imported"


def test_what_waits_is_shown_and_outlasts_a_stopped_worker(history, core, home):
    core.backlog.replace([glance_at(file) for file in history])
    assert "Importing history: 0%. It goes on once the worker runs" in cli("status")
    history[0].unlink()
    WorkerControl(home).start()
    [notice] = eventually(core.store.notices.waiting)
    assert notice.body.startswith("2 sessions can be searched. 1 file could not be read")


def test_a_command_takes_over_from_the_import_in_the_background(history, core, home, monkeypatch):
    core.backlog.replace([glance_at(file) for file in history])
    command = threading.Thread(target=core.import_history, args=(history, "", id))
    unread = core.backlog.unread

    def once_the_command_waits():
        monkeypatch.setattr(core.backlog, "unread", unread)
        command.start()
        eventually(lambda: is_locked(str(home.import_queue_lock)))
        return unread()

    monkeypatch.setattr(core.backlog, "unread", once_the_command_waits)
    with pytest.raises(TurnWanted):
        core.backlog.read()
    command.join()
    assert (core.backlog.progress(), len(everything(core, "prompt"))) == (None, 3)


def test_long_work_ends_its_batch_when_a_hook_has_run(core, home, monkeypatch):
    monkeypatch.setattr("totalrecall.store._BATCH_SECONDS", 600)
    seen = []

    def steps():
        for step in range(3):
            with core.store.db.separate_connection() as other:
                seen.append(other.execute("SELECT value FROM state WHERE key = 'step'").get)
            core.store.state.set("step", step)
            if step == 1:
                os.utime(home.spool, (5, 5))
            yield

    core.store.in_batches(steps(), "import")
    assert seen == [None, None, "1"]


@pytest.mark.parametrize(("hook_runs", "batches"), [(False, 5), (True, 12)])
def test_batches_grow_only_while_no_editor_is_in_use(core, home, monkeypatch, hook_runs, batches):
    now, commits = [0.0], set()
    monkeypatch.setattr("totalrecall.store.time", SimpleNamespace(monotonic=lambda: now[0], sleep=id))

    def steps():
        for step in range(12):
            with core.store.db.separate_connection() as other:
                commits.add(other.execute("SELECT value FROM state WHERE key = 'step'").get)
            core.store.state.set("step", step)
            if hook_runs and not step:
                os.utime(home.spool, (5, 5))
            now[0] += 0.25
            yield

    core.store.in_batches(steps(), "import")
    assert len(commits) == batches
