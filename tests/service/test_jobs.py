"""Jobs, on a clock that is moved by hand."""

import os
from datetime import UTC, datetime

import pytest

from tests.support import cli
from tests.support.sessions import CLAUDE
from totalrecall.errors import StoreClosed
from totalrecall.model.records import Scope
from totalrecall.service.schedule import jobs_of
from totalrecall.upkeep.jobs import Job, Jobs


@pytest.fixture
def jobs(core, clock):
    clock.now = round(datetime(2031, 3, 5, 12, tzinfo=UTC).timestamp() * 1000)  # a Wednesday
    return jobs_of(core)


@pytest.fixture
def note(core):
    return lambda title="Note": core.save.observation("shop", type="note", title=title, content="text").id


def notices(core):
    waiting = core.store.notices.waiting()
    for notice in waiting:
        core.store.notices.shown(notice.id)
    return waiting


def test_three_weeks_switched_off_gives_one_report_and_each_job_once(jobs, core, clock, note):
    note()
    first = jobs.run_due()
    assert (notices(core), jobs.run_due()) == ([], [])
    clock.advance(days=21)
    assert (jobs.run_due(), jobs.run_due()) == (first, [])
    [notice] = notices(core)
    assert (notice.title, notice.page) == ("Weekly report", "/report?from=2031-03-03&to=2031-03-09")
    clock.advance(days=7)
    jobs.run_due()
    assert notices(core) == []


def test_the_report_comes_on_monday_morning(jobs, core, clock, note):
    note()
    counts = []
    for hours in (4 * 24 + 20, 2, 24):  # Monday at 8, at 10, and Tuesday
        clock.advance(hours=hours)
        jobs.run_due()
        counts.append(len(notices(core)))
    assert counts == [0, 1, 0]


def test_a_job_that_a_stop_cuts_short_is_no_failure(core, clock, caplog):
    def work():
        core.store.db.close()
        core.store.memories.total()

    with pytest.raises(StoreClosed):
        Jobs(core.store, lambda: [Job("long", 1, work)], clock).run_due()
    assert not caplog.records


def test_a_failing_job_is_reported_once_stops_no_other_and_is_retried(jobs, core, clock, note, home):
    note()
    home.backups.write_text("in the way")
    assert {"backup", "decay", "optimisation"} <= set(jobs.run_due())
    assert [notice.title for notice in notices(core)] == ["Backup failed"]
    assert "The backup job failed" in core.health.status().problems[0]
    clock.advance(hours=1)
    assert ("backup" in jobs.run_due(), notices(core)) == (True, [])
    home.backups.unlink()
    clock.advance(hours=1)
    jobs.run_due()
    assert (len(core.backups.all()), core.health.status().problems) == (1, [])


def test_daily_backups_are_rotated_even_when_the_clock_goes_back(jobs, core, clock, note):
    note()
    for days in [1] * 9 + [-100]:
        clock.advance(days=days)
        assert "backup" in jobs.run_due()
    backups = core.backups.all()
    assert (len(backups), backups[-1].created_at < backups[-2].created_at - 90 * 86_400_000) == (7, True)


def test_nothing_is_deleted_by_age_until_retention_is_on(jobs, core, clock, note, session, api):
    note()
    session.prompt("Never use floats for money.")
    clock.advance(days=400)
    kept = note("Recent")
    jobs.run_due()
    expected = {"observations": 1, "summaries": 0, "prompts": 1, "knowledge": 0, "total": 2}
    assert api.get("/api/retention/preview").json["wouldDelete"] == expected
    assert api.post("/api/retention/cleanup", json={"dryRun": True}).json["wouldDelete"] == expected
    core.config.set("retention.autoCleanupEnabled", True)
    jobs.run_due()
    assert [(m.id == kept, m.kind) for m in core.store.memories.newest(Scope(), 9)] == [
        (True, "observation"),
        (False, "knowledge"),
    ]


def test_a_clock_that_jumps_ahead_does_not_expire_everything(jobs, core, clock, note):
    core.config.set("retention.autoCleanupEnabled", True)
    note()
    jobs.run_due()
    clock.advance(days=3650)
    left = []
    for _ in range(12):
        assert "retention" in jobs.run_due()
        left.append(core.store.memories.total())
        clock.advance(days=1)
    assert left == [1] * 11 + [0]  # its 90 days are made up eight at a time


def test_captured_repeats_fold_after_a_week_and_stale_notes_are_marked(jobs, core, clock, session, shop):
    for _ in range(3):
        session.read("shop/cart.py")
        core.save.observation(str(shop), type="note", title="Tax", content=f"{clock()}", files=["shop/cart.py"])
    (shop / "shop/cart.py").unlink()
    jobs.run_due()
    assert vars(core.decay.stats(None))["total"] == 6
    clock.advance(days=8)
    jobs.run_due()
    assert (core.decay.stats(None).total, core.decay.stats(None).stale) == (4, 3)


def test_an_editor_that_is_used_but_silent_raises_a_notice(jobs, core, clock):
    cli("install", "--claude-code")
    transcript = CLAUDE.folder / "projects/shop/s.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.touch()
    jobs.run_due()
    assert notices(core) == []
    os.utime(transcript, (clock.now / 1000,) * 2)
    clock.advance(hours=1)
    jobs.run_due()
    [notice] = notices(core)
    assert (notice.title, "doctor --fix" in notice.body) == ("Capture has stopped working", True)


def test_a_mistake_in_the_settings_deletes_nothing(jobs, core, clock, note, home):
    note()
    core.config.set("backup.maxKeep", 30)
    for _ in range(9):
        core.back_up()
    home.config.write_text('{"retention.autoCleanupEnabled": true, "retention.observations.maxAgeDays": -1}')
    clock.advance(days=400)
    jobs.run_due()
    assert (core.store.memories.total(), len(core.backups.all())) == (1, 10)


def test_the_notification_tells_the_weeks_story_but_nothing_forgotten(jobs, core, clock, session, api):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.run("git commit -am Work", "[main 4be1c09] Work")
    session.reply("Refunds are written.\n\nDecision: refunds round down.\n\nNext: add the migration.")
    clock.advance(days=7)
    jobs.run_due()
    assert api.get("/api/notices").json[0]["body"].splitlines() == [
        "3 Mar to 9 Mar: 1 task finished, 1 decision, 1 left open.",
        "Finished: Add partial refunds",
        "Decided: refunds round down.",
        "Open: Next: add the migration.",
    ]
    core.forgetting.forget(1)
    assert "partial refunds" not in api.get("/api/notices").json[0]["body"]
