from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from markdown_it import MarkdownIt

from tests.support import cli, cli_json, make_repository
from totalrecall.model.records import Scope
from totalrecall.upkeep.report_formats import as_markdown, as_text


def test_a_weekly_report_holds_the_weeks_work(memory, session, new_session, shop):
    memory.store_observation("note", "Old", "text", created_at="2020-01-01")
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.edit("shop/refunds.py")
    session.reply("Refunds are written.\n\nDecision: refunds round down.\n\nNext: add the migration.")
    session.end()
    new_session().start()
    report = memory.generate_report()
    assert (report.period.days, report.overview.observations, report.session_stats.completed) == (7, 3, 1)
    assert report.estimated_tokens.injected > 0
    text = cli("report", cwd=shop)
    assert text.split("\n\n")[1:5] == [
        "1 decision, 1 left open.",
        "Decided\n- refunds round down.",
        "Left open\n- Next: add the migration.",
        "Also worked on\n- Add partial refunds — Refunds are written. Decision: refunds round down.",
    ]
    assert "shop/refunds.py: 2 changes" in text
    assert (report.top_learnings, report.next_steps) == (["refunds round down."], ["Next: add the migration."])
    assert cli_json("report", cwd=shop)["fileHotspots"] == [{"file": "shop/refunds.py", "count": 2}]
    assert memory.generate_report(start_date=date(2020, 1, 1), end_date="2020/01/01").overview.observations == 1


def test_every_surface_agrees_on_the_local_day(time_zone, memory, api, tool, clock, shop):
    time_zone("Asia/Tokyo")
    clock.now = round(datetime(2031, 3, 2, 12, tzinfo=UTC).timestamp() * 1000)
    memory.store_observation("note", "Late", "zeppelin", created_at="2031-03-01T16:30:00Z")
    for day, expected in (("2031-03-01", 0), ("2031-03-02", 1)):
        assert len(memory.search_advanced("zeppelin", date_start=day, date_end=day).observations) == expected
        assert len(cli_json("search", "zeppelin", "--from", day, "--to", day, cwd=shop)) == expected
        assert api.get(f"/api/hybrid-search?q=zeppelin&from={day}&to={day}").json["count"] == expected
    assert api.get("/api/analytics/heatmap").json == {
        "days": [{"date": "2031-03-02", "count": 1, "projects": ["shop"]}]
    }
    assert api.get("/api/analytics/overview").json["observationsToday"] == 1
    assert "2031-03-02: 1" in tool("generate_report")


def test_stored_text_makes_no_markup_in_a_report(memory):
    memory.store_summary(completed="![x](http://x.example) <img src=x> [a](b)\n# Big\n``<b>` `<i>\n`ok_code`")
    html = MarkdownIt().render(as_markdown(memory.generate_report()))
    assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<i>", "<h1>Big"))
    assert "<code>ok_code</code>" in html


def at(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def titles(works):
    return [work.title for work in works]


def test_a_resumed_sessions_work_counts_in_the_weeks_in_which_it_was_done(core, clock, session, api):
    clock.now = at("2031-03-04T10:00Z")
    session.prompt("Add partial refunds")
    for _ in range(3):
        clock.advance(seconds=20 * 60)
        session.edit("shop/refunds.py")
    session.reply("Refunds are written.\n\nThe root cause was a rounding error in the instalments.")
    session.end()
    first_week = core.reports.report(None, end="2031-03-09")
    clock.now = at("2031-03-19T10:00Z")
    session.start("resume")
    session.prompt("Translate the checkout page into Welsh")
    clock.advance(seconds=10 * 60)
    session.edit("shop/cy.po")
    session.reply("The checkout page is translated.")
    session.end()

    first, between, last = (core.reports.report(None, end=f"2031-03-{day}") for day in ("09", "16", "23"))
    assert (first.story, first.session_stats) == (first_week.story, first_week.session_stats)
    assert (titles(first.story.worked_on), first.session_stats.avg_duration_minutes) == (["Add partial refunds"], 60)
    assert (len(first.story.learned), last.story.learned) == (1, [])
    assert (between.is_empty, between.overview.sessions) == (True, 0)
    assert api.get("/ui/sessions?from=2031-03-10&to=2031-03-16").json["sessions"] == []
    assert titles(last.story.worked_on) == ["Translate the checkout page into Welsh"]
    assert last.session_stats.avg_duration_minutes == 10
    assert api.get("/api/analytics/sessions").json["avgDurationMinutes"] == 70
    assert round(core.reports.minutes_worked(1)) == 70


def test_a_question_and_work_that_is_left_failing_are_not_called_finished(core, new_session):
    (asking := new_session()).prompt("Where is the tax rate kept?")
    asking.reply("The rate is kept in the cart module.")
    (breaking := new_session()).prompt("Add partial refunds")
    breaking.edit("shop/refunds.py")
    breaking.fail("pytest", "AssertionError: 333 != 334")
    breaking.reply("Refunds are written.")
    report = core.reports.report(None)
    assert (report.story.finished, len(report.story.worked_on)) == ([], 2)
    assert report.next_steps == ["Still failing: `pytest`: AssertionError: 333 != 334"]


def test_an_edited_summary_overrules_its_tasks_and_a_wrong_one_is_left_out(core, session):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.reply("Refunds are written.")
    [summary] = core.store.memories.summaries(Scope(), 1)
    core.editing.update(summary.id, {"completed": "Only the sums are written."})
    assert core.reports.report(None).completed_tasks == ["Only the sums are written."]
    core.reviewing.judge(summary.id, "wrong")
    assert core.reports.report(None).completed_tasks == []


@pytest.mark.slow
def test_a_busy_week_is_complete_or_marked_as_cut(core, memory, session, tool):
    for subject in ("refunds", "vouchers", "invoices", "wishlists", "parcels"):
        session.prompt(f"Implement {subject} with {subject}_{subject} storage")
        session.edit(f"{subject}.py")
        session.reply(f"The {subject} are written.")
    for number in range(210):
        memory.store_summary(completed=f"Wrote page {number}", next_steps=f"Proofread chapter{number} appendix{number}")
    core.clock.advance(hours=1)
    report = core.reports.report(None, start="2020-01-01")
    assert (len(report.story.finished), len(report.story.worked_on)) == (210, 5)
    assert (len(report.completed_tasks), len(report.next_steps)) == (215, 210)
    assert all(line in as_markdown(report) for line in report.completed_tasks + report.next_steps)
    assert "- and 198 more" in as_text(report)
    assert "## Left open" in tool("generate_report")


def test_consolidating_changes_no_figure_of_any_day(core, clock, session, api):
    clock.now = at("2031-03-04T23:00Z")
    session.prompt("Add partial refunds")
    for step in range(6):
        clock.advance(seconds=20 * 60)
        session.edit("shop/refunds.py", new=f"step {step % 2}")
        if step == 3:
            core.store.analytics.tally()
    session.reply("Refunds are written.")
    clock.advance(days=1)
    session.read("shop/cart.py")  # all that this day holds
    clock.advance(days=1)
    session.read("shop/cart.py")
    session.end()

    def figures():
        days = [core.reports.report(None, start=f"2031-03-0{day}", end=f"2031-03-0{day}") for day in range(4, 8)]
        days = [replace(day, story=day.story.finished) for day in days]
        return days, api.get("/api/analytics/heatmap").json, api.get("/api/analytics/types").json

    before = figures()
    assert core.consolidation.run(Scope(since=at("2031-03-04T23:30Z"))).removed == 5
    assert figures() == before
    assert core.consolidation.run(Scope()).removed == 1
    assert figures() == before
    core.store.analytics.tally_again()
    assert figures() == before
    assert core.reports.overview(Scope()).observations == 2


def test_two_projects_files_of_one_name_are_two_hotspots(core, new_session, tmp_path, api):
    new_session().edit("README.md")
    new_session(make_repository(tmp_path / "blog")).edit("README.md")
    assert api.get("/api/report").json["fileHotspots"] == [
        {"file": "README.md", "count": 1, "project": project} for project in ("blog", "shop")
    ]
    assert "README.md (blog): 1 change" in as_text(core.reports.report(None))
