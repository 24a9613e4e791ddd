"""Each view, worked in Chromium against a real worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import CHECKOUT, cli
from tests.support.dashboard import FORM, HOSTILE, MARKDOWN, PANEL, Dashboard, running_demo
from totalrecall.contexts.model import Fields
from totalrecall.operations.contexts import Library

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("place", "link", "leads_to"),
    [("knowledge", "Money", "memory=1"), ("feed", "Money", "memory=1"), ("sessions", "shop", "project=shop")],
    ids=["view", "feed", "sidebar"],
)
def test_news_that_arrives_during_a_click_does_not_swallow_it(ui, page, memory, place, link, leads_to):
    memory.store_knowledge("constraint", "Money", "Integer cents only")
    ui.go(place)
    page.get_by_role("link", name=link).first.hover()
    page.mouse.down()
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    page.wait_for_timeout(2500)  # time for a redraw, which must not come
    page.mouse.up()
    expect(page).to_have_url(re.compile(leads_to))


def test_the_briefing_and_what_a_session_was_told(ui, page, memory, new_session):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    ui.go("briefing")
    shown, session = page.locator("pre.briefing").text_content(), new_session()
    assert shown == session.start()
    ui.shows(f"Bytes{len(shown)}")
    session.prompt("Add partial refunds")
    session.edit("shop/cart.py", "TAX = 20", "TAX = 21")
    session.reply("Refunds are **written** and tested.")

    page.get_by_role("link", name="Sessions", exact=True).click()
    page.get_by_role("link", name="Add partial refunds").click()
    ui.shows("written", "main strong")
    page.get_by_text("1 edit").click()
    page.get_by_role("link", name="Edited shop/cart.py").click()
    ui.shows("TAX = 21", ".diff .added")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="What it was told").click()
    ui.shows("The session started")
    ui.press("This is wrong", near="Queue")
    ui.shows("marked wrong")
    assert "SQS" not in new_session().start()


def test_charts_filters_and_renaming(ui, page, memory):
    memory.store_observation("file-write", "Edited today", "", files=["shop/cart.py"])
    memory.store_observation("note", "Noted long ago", "", created_at="2024-03-05")
    ui.go("analytics?project=shop")
    ui.shows("shop/cart.py")
    page.locator(".heatmap a").hover()
    ui.shows("1 observation", ".tooltip")
    page.locator(".heatmap a").click()
    ui.shows("Clear filters")
    ui.shows("Edited today")
    ui.lacks("Noted long ago")
    page.get_by_text("Clear filters").click()
    page.locator(".chips").get_by_text("note").click()
    ui.lacks("Edited today")
    ui.shows("Noted long ago")
    page.get_by_label("From", exact=True).fill("2025-01-01")
    ui.shows("Nothing matches")
    ui.press("Rename the project")
    ui.fill_in(displayName="The shop")
    ui.shows("The shop", ".projects")


def test_a_failure_is_shown_with_its_cause(ui, page):
    ui.go("sessions/999")
    ui.shows("Session 999 was not found")
    ui.go("health")
    ui.press("Change", near="Size of a briefing")
    ui.fill_in(value="many")
    ui.shows("must be a whole number", FORM)
    ui.trouble[:] = [text for text in ui.trouble if not re.search("status of 40[04]", text)]


def test_hostile_text_in_every_field_stays_text(ui, page, core, memory, new_session):
    details = {"reason": HOSTILE, "alternatives": [HOSTILE], "context": HOSTILE}
    rule = core.save.knowledge(
        "shop", knowledge_type="decision", title=HOSTILE, content=MARKDOWN, metadata=details, files=[HOSTILE]
    ).id
    note = memory.store_observation(
        HOSTILE, HOSTILE, MARKDOWN, concepts=[HOSTILE], files_modified=[HOSTILE], narrative=HOSTILE
    )
    core.projects.set_display_name("shop", HOSTILE)
    core.save.observation(HOSTILE, type="note", title=HOSTILE, content=HOSTILE)
    fields = Fields(name=HOSTILE, content=MARKDOWN, description=HOSTILE, tags=[HOSTILE], category=HOSTILE)
    context = Library(core).create("shop", fields).id
    Library(core).update("shop", context, Fields(content=HOSTILE), HOSTILE, HOSTILE)
    session = new_session()
    session.start()
    session.prompt(f"Explain {MARKDOWN}")
    session.fail(HOSTILE, HOSTILE)
    session.reply(f"It is written. {MARKDOWN}")
    for place in (
        *("feed", "sessions", "knowledge", "briefing", "contexts", "analytics", "report"),
        *(f"sessions/1?tab={tab}" for tab in ("summary", "conversation", "injected")),
        *(f"feed?memory={rule}", f"feed?memory={note}", f"compare?old={rule}&new={note}"),
        *(f"contexts/{context}", f"contexts/{context}?old=1.0.0", f"feed?type={HOSTILE}"),
    ):
        ui.go(place)
        ui.shows(HOSTILE, PANEL if "memory" in place else "main")
        assert page.locator("body :is(img:not(.brand img), b, script, a[href^=javascript])").count() == 0, place
    page.keyboard.press("Meta+k")
    page.keyboard.type("zeppelin")
    ui.shows(HOSTILE, "#hits")


def test_without_its_token_the_page_says_how_to_get_in(page, worker):
    dashboard = Dashboard(page, worker.address().url + "/")
    dashboard.shows("totalrecall open")
    page.goto(cli("open", "--print").strip())
    dashboard.shows("Waiting for the first event")
    assert ("token" in page.url, dashboard.trouble) == (False, [])


@pytest.mark.parametrize(("theme", "width"), [("light", 1440), ("dark", 390)])
def test_the_demo_is_accessible_and_leaves_nothing_behind(page, require, home, tmp_path, monkeypatch, theme, width):
    require((CHECKOUT / "node_modules/axe-core").is_dir(), "axe-core is not installed (npm install)")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with running_demo() as (demo, address):
        ui = Dashboard(page, address)
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 900})
        ui.shows("Customs forms for parcels that leave the EU")
        for place, link in (
            *((view, "") for view in ("feed", "sessions", "knowledge?tab=inbox", "briefing", "analytics")),
            *((view, "") for view in ("report", "compare", "health", "welcome", "sessions/2?tab=injected")),
            ("home", ""),
            ("home", "labels.py"),
            ("sessions", "Share the rate cache"),
            ("contexts", "release-checklist"),
            ("feed", "Edited parcel/refunds.py"),
            ("knowledge", "Add knowledge"),
        ):
            ui.go(place)
            if link:
                page.get_by_text(link).first.click()
                page.wait_for_timeout(500)
            assert ui.serious_violations() == [], place
            assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth"), place
        page.keyboard.press("Control+k")
        page.keyboard.type("rate cache")
        ui.shows("Redis", "#hits")
        assert (ui.serious_violations(), ui.trouble) == ([], [])
    assert (demo.returncode, list(scratch.iterdir()), home.root.exists()) == (0, [], False)


def test_an_opened_commit_has_its_hash(ui, page, session):
    session.run('git commit -am "Split refunds"', "[main 4be1c09d] Split refunds")
    ui.go("feed?type=commit")
    page.get_by_text("Split refunds").click()
    ui.shows("Hash4be1c09d", "body")
