"""Codex compresses a rollout after a week, and unpacks it again when its session is resumed."""

import os
import sys
from pathlib import Path

import pytest

from tests.support import DATA, cli
from totalrecall.capture import history
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.home import Home

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WHOLE = (DATA / "transcripts/codex-main.jsonl").read_bytes()
FIRST_PART = b"".join(WHOLE.splitlines(keepends=True)[:20])


@pytest.fixture
def rollout():
    (folder := Path.home() / ".codex/sessions/2026/01/02").mkdir(parents=True)
    return folder / "rollout-2026-01-02T10-00-00-a.jsonl"


def compress(plain, *, keep_time=True):
    packed, status = Path(f"{plain}.zst"), plain.stat()
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    os.utime(packed, ns=(status.st_atime_ns, status.st_mtime_ns - (0 if keep_time else 10**9)))
    plain.unlink()
    return packed


def imported(core, *paths):
    report = core.history.read(find_transcripts(Home.locate(), paths))
    assert (report.unreadable, report.not_transcripts, report.bad_lines) == ([], [], 0)
    return report


def test_it_gives_all_that_the_plain_file_does(core, rollout):
    rollout.write_bytes(WHOLE)
    compress(rollout)
    assert imported(core).events > 5
    assert imported(core, Path.home()).unchanged == 1
    rollout.write_bytes(WHOLE)
    os.utime(rollout, (1, 1))
    again = imported(core)
    assert (again.files, again.unchanged, again.events) == (1, 0, 0)


@pytest.mark.parametrize("keep_time", [True, False])
def test_compressing_adds_nothing_and_resuming_adds_the_rest(core, rollout, keep_time):
    rollout.write_bytes(FIRST_PART)
    assert imported(core).events
    packed = compress(rollout, keep_time=keep_time)
    assert core.history.unread(find_transcripts(Home.locate())) == []
    report = imported(core)
    assert (report.events, report.unchanged) == (0, int(keep_time))
    packed.unlink()
    rollout.write_bytes(WHOLE)
    compress(rollout)
    assert imported(core).events
    assert len(core.store.sessions.recent(None, 9)) == 1


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"x" + data])
def test_a_damaged_one_is_named_each_time_until_it_is_restored(core, rollout, damage):
    rollout.write_bytes(WHOLE)
    packed = compress(rollout)
    packed.write_bytes(damage(intact := packed.read_bytes()))
    for _ in range(2):
        assert f"{packed.name}: is damaged" in cli("import-history", status=1)
    packed.write_bytes(intact)
    assert imported(core).events


def test_it_counts_as_unpacked_when_the_import_decides_what_to_hold_in_memory(core, rollout, monkeypatch):
    rollout.write_bytes(WHOLE)
    packed, read_ahead, counted = compress(rollout), history.read_ahead, {}
    monkeypatch.setattr(history, "read_ahead", lambda sizes: counted.update(sizes) or read_ahead(sizes))
    assert core.history.read([packed], with_helpers=True).events > 5
    assert len(WHOLE) / 3 < counted[packed] < 3 * len(WHOLE)
