import multiprocessing
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from tests.capture.test_history import TRANSCRIPTS, turns
from tests.support import eventually
from totalrecall.capture import reading_ahead
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Scope

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def imported(folder, files, **options):
    with Core(Home(folder)) as core:
        report = core.history.read(files, **options)
        memories = core.store.memories.in_order_of_id(Scope(history=True), 0, 1000)
        hits = core.search.find("discount", Scope(), 100, "keyword")
        return report, [replace(memory, updated_at=0) for memory in memories], [hit.memory.id for hit in hits]


@pytest.fixture
def helpers_at_once(monkeypatch):
    monkeypatch.setattr(reading_ahead, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(reading_ahead, "_HEAD_START", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 3)


def test_helpers_give_the_store_that_one_process_gives(tmp_path, shop, monkeypatch, helpers_at_once):
    (leaky := tmp_path / "leaky.jsonl").write_text(turns(shop, f"Deploy with {SECRET}", "Deployed.") + "{oops\n")
    (damaged := tmp_path / "damaged.jsonl.zst").write_text("not compressed")
    (stranger := tmp_path / "stranger.jsonl").write_text('{"colour": "red"}\n')
    files = [*find_transcripts(Home.locate(), [TRANSCRIPTS]), leaky, damaged, stranger, tmp_path / "gone.jsonl"]
    alone = imported(tmp_path / "alone", files)
    insert, prepared = Writer.insert_prepared, []
    monkeypatch.setattr(Writer, "insert_prepared", lambda *given: prepared.append(1) or insert(*given))
    report, memories, hits = helped = imported(tmp_path / "helped", files, with_helpers=True)
    assert helped == alone
    assert (report.bad_lines, len(report.unreadable), bool(hits)) == (1, 2, True)
    assert len(prepared) > report.events / 2
    assert not any(SECRET in memory.content for memory in memories)


def test_nothing_is_lost_with_a_helper_that_dies(tmp_path, helpers_at_once):
    files, killed = find_transcripts(Home.locate(), [TRANSCRIPTS]), []

    def kill_helpers(_):
        for helper in multiprocessing.active_children():
            killed.append(helper.pid)
            helper.kill()

    helped = imported(tmp_path / "helped", files, on_file=kill_helpers, with_helpers=True)
    assert killed
    assert helped == imported(tmp_path / "alone", files)


def test_a_helper_that_dies_as_it_starts_holds_up_no_import(tmp_path):
    (script := tmp_path / "dying.py").write_text(
        "import os, pathlib\n"
        "if __name__ != '__main__': os._exit(1)\n"
        "from totalrecall.capture.reading_ahead import read_ahead\n"
        "os.cpu_count = lambda: 2\n"
        "print(set(read_ahead({pathlib.Path(f'{number:0200}'): 100_000 for number in range(5000)})))"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60).stdout == "{None}\n"


@pytest.mark.slow
def test_helpers_end_with_an_import_that_is_killed(core, tmp_path, shop):
    for number in range(10):
        said = [f"Paragraph {part}. " * 1000 for part in range(100)]
        (tmp_path / f"{number}.jsonl").write_text(turns(shop, *said, session=f"long-{number}"))
    script = "import os; os.cpu_count = lambda: 2; from totalrecall.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, "import-history", *tmp_path.glob("*.jsonl")]) as process:
        eventually(core.store.memories.total)
        helpers = psutil.Process(process.pid).children()
        process.kill()
    assert helpers
    eventually(lambda: not any(map(is_running, helpers)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
