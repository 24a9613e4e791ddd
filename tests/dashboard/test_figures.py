"""Analytics and the report, worked in Chromium against a real worker."""

import sys
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support import cli, eventually, make_repository
from tests.support.dashboard import Dashboard
from totalrecall.model.records import Scope
from totalrecall.service.control import WorkerControl

pytestmark = pytest.mark.slow
TUESDAY = round(datetime(2026, 3, 3, 10, tzinfo=UTC).timestamp() * 1000)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "<+14>-14"])
def test_a_browser_in_another_zone_shows_the_workers_days_and_times(page, home, time_zone, memory, zone):
    time_zone(zone)
    memory.store_observation("note", "Written before breakfast", "", created_at="2026-03-02T17:30:00Z")
    worker = WorkerControl(home)
    worker.start()
    ui = Dashboard(page, worker.dashboard_link(worker.address(), "/analytics?from=2026-03-01&to=2026-03-07"))
    page.get_by_label("1 observation · Tue, Mar 3, 2026").first.click()
    ui.shows("Written before breakfast")
    ui.shows("Tue, Mar 3, 2026")
    ui.shows("7:30")
    page.get_by_text("Written before breakfast").click()
    ui.shows("7:30 AM GMT+14", "dialog.panel[open]")
    assert ui.trouble == []


def figure(page, name):
    return page.locator(".figures > div", has_text=name).locator("dd")


def test_a_busy_week_with_a_resumed_session_two_projects_and_a_consolidation(
    ui, page, core, clock, session, new_session, tmp_path
):
    clock.now = TUESDAY
    subjects = ["refunds", "vouchers", "invoices", "wishlists", "parcels", "reviews", "returns"]
    for subject in subjects:
        session.prompt(f"Implement {subject} with {subject}_{subject} storage")
        clock.advance(seconds=10 * 60)
        session.edit(f"{subject}.py")
        session.run(f"git commit -am 'Add {subject}'", f"[main 4be1c0{subjects.index(subject)}] Add {subject}")
        session.reply(f"The `{subject}` are written.")
    for day in range(3):
        clock.now = TUESDAY + (day * 24 + 3) * 3_600_000
        session.edit("README.md")
    clock.advance(days=7)
    session.prompt("Translate the checkout page into Welsh")
    session.edit("cy.po")
    session.reply("The checkout page is translated.")
    session.end()
    clock.now = TUESDAY
    new_session(make_repository(tmp_path / "blog")).edit("README.md")
    assert core.consolidation.run(Scope()).removed == 2

    ui.go("report")
    page.get_by_text("Show the latest work").click()
    ui.shows("Translate the checkout page")
    ui.lacks("refunds")

    ui.go("report?from=2026-03-02&to=2026-03-08")
    ui.shows("7 tasks finished.")
    ui.lacks("Welsh")
    page.get_by_text("1 more").click()
    for subject in subjects:
        expect(page.locator("main code", has_text=subject)).to_be_visible()
    expect(figure(page, "Observations")).to_have_text("25")
    expect(page.locator(".plot a")).to_have_count(3)
    expect(page.locator(".of-file", has_text="README.md")).to_have_text(["shopREADME.md3", "blogREADME.md1"])

    markdown = cli("report", "--all-projects", "--from", "2026-03-02", "--to", "2026-03-08", "--format", "md")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    ui.press("Copy as Markdown")
    ui.shows("Copied", ".toast")
    assert page.evaluate("navigator.clipboard.readText()") == markdown.strip()
    with page.expect_download() as saving:
        ui.press("Save as Markdown")
    assert saving.value.suggested_filename == "report-2026-03-02-to-2026-03-08.md"
    assert saving.value.path().read_text(encoding="utf-8").strip() == markdown.strip()

    ui.go("analytics?project=shop&from=2026-03-02&to=2026-03-08")
    expect(figure(page, "Mean session")).to_have_text("1 h 10 min")
    ui.go("sessions?project=shop")
    ui.shows("1 h 10 min", "main .list")


def test_a_reports_counts_go_past_two_hundred(ui, page, memory):
    with memory._core.store.transaction():
        for number in range(205):
            memory.store_summary(request=f"Chore {number}", completed=f"Part {number} is done", created_at=TUESDAY)
    ui.go("report?from=2026-03-02&to=2026-03-08")
    ui.shows("205 tasks finished.")
    page.get_by_text("199 more").click()
    expect(page.locator(".work-title:visible")).to_have_count(205)


def test_the_weekly_job_notifies_and_the_notification_opens_that_weeks_report(
    page, desktop, opened, core, clock, session
):
    clock.now = TUESDAY
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.run("git commit -am 'Add partial refunds'", "[main 4be1c09] Add partial refunds")
    session.reply("Refunds are written.\n\nDecision: refunds round down.\n\nNext steps:\n- add the migration")
    session.end()
    core.store.state.set("job.weekly.until", TUESDAY - 1)  # switched off since then, so today's date does not matter

    desktop.start_panel("xembed")
    desktop.spawn(sys.executable, "-m", "totalrecall", "tray")
    eventually(lambda: desktop.dunstctl("count", "displayed").strip() == "1")
    desktop.dunstctl("action")
    [link] = eventually(opened)
    [(title, body)] = desktop.past_notifications()
    assert title == "Weekly report"
    assert body.startswith("2 Mar to 8 Mar: 1 task finished, 1 decision, 1 left open.\nFinished: Add partial refunds")

    ui = Dashboard(page, link)
    ui.shows("Report, 2026-03-02 to 2026-03-08")
    expect(page.locator("main .card h2")).to_contain_text(["Finished", "Decided", "Left open"])
    for text in ("Refunds are written.", "refunds round down", "add the migration"):
        ui.shows(text)
    page.get_by_role("link", name="Add partial refunds").click()
    page.wait_for_url("**/sessions/1*")
    ui.shows("Refunds are written.")
    assert ui.trouble == []
