"""Events are stored many at a time, which must give what storing them one by one gives."""

import json
import os

import pytest

from tests.capture.test_history import everything, turns
from totalrecall import StoreUnavailable
from totalrecall.capture.withholding import Withholding


def worked(shop, *steps):
    """A transcript of a minute for each step: a tool, its input, and its error if it failed."""
    records = []
    for minute, (tool, given, error) in enumerate(steps, 1):
        place = {"sessionId": "s", "cwd": str(shop), "timestamp": f"2026-03-14T09:{minute:02}:00Z"}
        call = {"type": "tool_use", "id": f"call-{minute:020}", "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": error or "ok", "is_error": bool(error)}
        records += [place | {"type": "assistant", "message": {"content": [call]}}]
        records += [place | {"type": "user", "message": {"content": [result]}}]
    return turns(shop, "Mend the cart") + "".join(json.dumps(record) + "\n" for record in records)


def test_a_fault_in_one_event_costs_no_other(core, shop, tmp_path, monkeypatch):
    def applies_to(_, event):
        if getattr(event.action, "text", "") == "Broken":
            raise OSError

    monkeypatch.setattr(Withholding, "applies_to", applies_to)
    (path := tmp_path / "t.jsonl").write_text(turns(shop, "From now on, always use pnpm.", "Broken", "Go on"))
    assert core.history.read([path]).bad_lines == 1
    assert len(everything(core, "prompt")) == 2
    assert len(everything(core, "knowledge")) == 1


def test_a_link_that_may_not_be_read_is_taken_as_it_is_written(core, shop, tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    (link := tmp_path / "locked").symlink_to(shop)
    (path := tmp_path / "t.jsonl").write_text(worked(link, ("Bash", {"command": f"ls {link}/shop"}, "")))
    monkeypatch.setattr(os, "readlink", refuse)
    report = core.history.read([path], exclude=(str(tmp_path / "private"),))
    assert (report.events, report.bad_lines, report.unreadable) == (2, 0, [])


def test_a_fix_follows_its_sessions_later_edit(core, shop, tmp_path):
    file, tests = shop / "shop/cart.py", {"command": "pytest"}
    edit = ("Edit", {"file_path": str(file), "old_string": "a", "new_string": "b"}, "")
    steps = [("Bash", tests, "Exit code 1\nKeyError: 'tax'"), edit, ("Bash", tests, ""), edit]
    (path := tmp_path / "t.jsonl").write_text(worked(shop, *steps))
    os.utime(file, (last_edit := 1773479040, last_edit))
    core.history.read([path])
    [fix] = [memory.id for memory in everything(core) if memory.type == "fix"]
    assert list(core.store.file_links.digests([fix])[fix]) == ["shop/cart.py"]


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
