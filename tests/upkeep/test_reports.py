from datetime import UTC, date, datetime

from markdown_it import MarkdownIt

from tests.support import cli, cli_json
from totalrecall.upkeep.report_formats import as_markdown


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
    for line in ("Learnings\n- refunds round down.", "- Next: add the migration.", "shop/refunds.py: 2 changes"):
        assert line in text
    assert "Work done\n- Refunds are written." in text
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
