"""Health, the settings, and the frame around every view."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import DATA, eventually
from tests.support.dashboard import FORM
from tests.support.sessions import Session
from totalrecall.capture.survey import glance_at
from totalrecall.contexts.model import Fields
from totalrecall.operations.contexts import Library

pytestmark = pytest.mark.slow


def test_health_settings_theme_and_the_drawer(ui, page, core):
    page.set_viewport_size({"width": 390, "height": 844})
    ui.press("Menu")
    page.get_by_role("link", name="Health and settings").click()
    ui.press("Pause capture")
    ui.shows("Resume capture")
    page.get_by_role("switch", name="Brief each session").click()
    expect(page.get_by_role("switch", name="Brief each session")).not_to_be_checked()
    page.get_by_role("switch", name="github").click()
    ui.shows("active")
    ui.press("Back up now")
    ui.shows(".db.gz")
    assert (core.pause.is_on, core.config.settings.recall_at_start) == (True, False)
    ui.press("Theme: system")
    ui.press("Theme: light")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_pause_and_a_size_that_editors_do_not_accept_are_named(ui, page, home, shop):
    Session.through_hooks(home, shop).prompt("Explain the cart")
    ui.go("health")
    ui.shows("recording")
    ui.press("Pause capture")
    expect(page.locator(".row", has_text="Claude Code")).to_contain_text("paused")
    ui.lacks("recording")
    ui.press("Change", near="Size of a briefing")
    ui.fill_in(value="5000")
    ui.shows("Editors accept 2,225 tokens at most", ".toast")
    ui.shows("Editors accept 2,225 tokens at most")


def test_the_header_stays_usable_in_a_narrow_window(ui, page):
    for width in (799, 700, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("body > header").bounding_box()["width"] == width
        for part in page.locator(".top > *").all():
            expect(part).to_be_in_viewport(ratio=1)
        assert page.locator(".top h1").evaluate("title => title.scrollWidth <= title.clientWidth")
    ui.press("Menu")
    page.get_by_role("link", name="Contexts").click()
    ui.shows("Contexts", ".top h1")


def test_every_view_follows_a_projects_new_name(ui, page, core, session):
    session.prompt("Never use floats for money.")
    session.edit("cart.py")
    session.reply("Totals are in cents.")
    core.projects.set_display_name("shop", "Old name")
    context = Library(core).create("shop", Fields(name="release", content="Tag the commit")).id
    ui.go("contexts?project=shop")
    ui.press("Rename the project")
    ui.fill_in(displayName="Emporium")
    ui.shows("Emporium")
    ui.press("New context")
    ui.shows("It belongs to Emporium", FORM)
    menu = [link.get_attribute("href")[2:].partition("?")[0] for link in page.locator("nav.links a").all()]
    for place in (*menu, f"contexts/{context}", "sessions/1"):
        ui.go(place)
        # The briefing is verbatim, and assistants know a project by its name.
        shown = page.locator("body").inner_text().replace('project="shop"', "")
        assert not re.search(r"Old name|(?<!/)\bshop\b", shown), place


def test_an_import_shows_how_far_it_is(ui, page, core):
    with core.backlog.turn_to_read():
        core.backlog.replace([glance_at(DATA / "transcripts/claude-code-main.jsonl")])
        page.reload()
        expect(page.get_by_role("progressbar", name="Importing history: 0%")).to_be_visible()
    eventually(core.store.notices.waiting)
    expect(page.get_by_role("progressbar")).to_have_count(0)
