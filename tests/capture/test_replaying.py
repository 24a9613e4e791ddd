"""Events are stored many at a time, which must give what storing them one by one gives."""

import os

import pytest

from tests.capture.test_history import everything, turns
from tests.capture.test_whole_story import Transcript
from totalrecall import StoreUnavailable
from totalrecall.capture.recorder import Recorder
from totalrecall.capture.withholding import Withholding


def test_a_fault_in_one_event_costs_no_other(core, shop, tmp_path, monkeypatch):
    def applies_to(_, event):
        if getattr(event.action, "text", "") == "Broken":
            raise OSError

    monkeypatch.setattr(Withholding, "applies_to", applies_to)
    (path := tmp_path / "t.jsonl").write_text(turns(shop, "From now on, always use pnpm.", "Broken", "Go on"))
    assert core.history.read([path]).bad_lines == 1
    assert len(everything(core, "prompt")) == 2
    assert len(everything(core, "knowledge")) == 1


def test_a_summary_of_what_could_not_be_checked_for_exclusion_is_withheld(core, shop, monkeypatch):
    def is_excluded(_, event, *rest):
        if "payroll" in getattr(event.action, "command", ""):
            raise OSError

    monkeypatch.setattr(Recorder, "is_excluded", is_excluded)
    transcript = Transcript(core, shop)
    transcript.prompt("Mend the cart")
    transcript.tool("Bash", {"command": "cat ../payroll/rates.csv"}, "lead,91000")
    transcript.prompt("The lead earns 91000.", isCompactSummary=True)
    transcript.read()
    assert [memory.type for memory in everything(core, "prompt", "observation")] == ["prompt"]


def test_a_link_that_may_not_be_read_is_taken_as_it_is_written(core, shop, tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    (link := tmp_path / "locked").symlink_to(shop)
    transcript = Transcript(core, link)
    transcript.prompt("Mend the cart")
    transcript.tool("Bash", {"command": f"ls {link}/shop"}, "ok")
    monkeypatch.setattr(os, "readlink", refuse)
    core.config.set("capture.exclude", [str(tmp_path / "private")])
    report = core.history.read([transcript.path])
    assert (report.events, report.bad_lines, report.unreadable) == (2, 0, [])


@pytest.mark.parametrize("spare_pages", [0, 3, 10, 30])
def test_a_full_disk_is_named_and_the_next_import_completes(core, shop, tmp_path, spare_pages):
    said = [f"Part {number}. " + "Check the totals again. " * 200 for number in range(60)]
    (path := tmp_path / "t.jsonl").write_text(turns(shop, *said))
    db = core.store.db
    db.value(f"PRAGMA max_page_count = {db.value('PRAGMA page_count') + spare_pages}")
    with pytest.raises(StoreUnavailable, match="disk is full"):
        core.history.read([path])
    db.value("PRAGMA max_page_count = 1000000")
    core.history.read([path])
    assert len(everything(core, "prompt", "message")) == len(said)
