"""The feed, search, the sidebar's filters and comparing, worked in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import eventually
from tests.support.dashboard import PANEL

pytestmark = pytest.mark.slow


def test_a_long_feed_draws_only_what_is_in_sight_and_keeps_the_place(ui, page, memory):
    with memory._core.store.transaction():
        for number in range(1200):
            memory.store_observation("note", f"Note {number}", "", created_at=1_700_000_000_000 + number * 1000)
    ui.go("feed")
    feed = page.get_by_role("region", name="Feed")
    while not page.get_by_text("Note 0", exact=True).count():
        feed.evaluate("list => list.scrollTo(0, list.scrollHeight)")
        page.wait_for_timeout(100)
    assert page.locator(".feed-row").count() < 60
    reading = page.get_by_text("Note 5", exact=True)
    place = reading.bounding_box()
    page.get_by_role("link", name="Knowledge").click()
    page.go_back()
    eventually(lambda: reading.bounding_box() == place)
    reading.click()
    ui.shows("Note 5", PANEL)
    page.reload()
    ui.shows("Note 5", PANEL)
    page.go_back()
    eventually(lambda: reading.bounding_box() == place)
    ui.shows("Live", "header")
    memory.store_observation("note", "Fresh", "")
    ui.shows("1 new memory")
    assert reading.bounding_box() == place
    page.get_by_text("1 new memory").click()
    expect(page.get_by_text("Fresh")).to_be_in_viewport()


def test_search_by_keyboard_then_compare(model, ui, page, memory):
    for title, content in (("Retry once", "Webhooks retry once"), ("Retry twice", "Webhooks retry twice")):
        memory.store_observation("note", title, content)
    ui.go("feed")
    page.keyboard.press("Control+k")
    page.keyboard.type("webhook twice")
    expect(page.get_by_role("option").first.locator("mark")).to_have_text(["twice", "Webhooks", "twice"])
    expect(page.get_by_role("option").first).to_contain_text(re.compile("hybrid|keyword"))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    ui.shows("Retry once", PANEL)
    page.locator(PANEL).get_by_role("link", name="Compare").click()
    page.get_by_role("link", name="Choose").click()
    expect(page.locator(".diff .added mark")).to_have_text(["twice", "twice"])


def test_a_number_is_searched_as_text_and_the_search_outlasts_back_and_reload(ui, page, memory):
    memory.store_observation("note", "Unrelated", "It only has the id")
    memory.store_observation("note", "Replicas", "We run 1 replica")
    ui.go("feed")
    page.keyboard.press("Control+k")
    page.keyboard.type("1")
    options = page.get_by_role("option")
    expect(options).to_contain_text(["We run 1 replica", "It only has the id"])
    options.last.click()
    ui.shows("Unrelated", PANEL)
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.get_by_role("combobox")).to_have_value("1")
        expect(options.last).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("#/feed$"))


def test_the_sidebar_counts_the_rows_and_swaps_dates_in_the_wrong_order(ui, page, memory):
    for kind, day in (("note", "02"), ("note", "10"), ("note", "11"), ("idea", "10"), ("note", "20")):
        memory.store_observation(kind, f"The {kind} of day {day}", "", created_at=f"2026-03-{day}T12:00")
    ui.go("feed?project=shop&type=note&to=2026-03-05")
    page.get_by_label("From", exact=True).fill("2026-03-15")
    ui.shows("from 2026-03-05 to 2026-03-15")
    expect(page.locator(".feed-row")).to_have_count(2)
    for count in ("All projects2", "shop2", "note2", "idea1", "Memories2"):
        ui.shows(count, ".sidebar")
    page.locator("main").focus()
    expect(page.get_by_label("From", exact=True)).to_have_value("2026-03-05")
    ui.go("report")  # which is of the last seven days until dates are chosen
    ui.shows("All projects0", ".sidebar")


def test_two_edits_are_compared_counted_and_shown_as_two_even_once_folded(ui, page, memory, session):
    session.edit("shop/cart.py", "TAX = 20", "TAX = 21")
    session.edit("shop/cart.py", "TAX = 21", "TAX = 23")
    session.end()
    old, new = sorted(hit.id for hit in memory.search("TAX").observations if hit.type == "file-write")
    ui.go(f"compare?old={old}&new={new}")
    expect(page.locator(".diff .added")).to_have_text([re.compile(rf"\+TAX = {tax}$") for tax in (21, 23, 23)])
    expect(page.locator(".diff mark")).to_have_text(["21", "23"])
    assert memory.consolidate_observations().removed == 1
    ui.shows(f"Both were folded into #{new}")
    expect(page.locator(".diff .added")).to_have_text(["+TAX = 21", "+TAX = 23"])

    ui.go("feed?type=file-write")
    expect(page.locator(".feed-row")).to_have_count(1)
    for count in ("All projects1", "shop1", "Memories1", "Repeats folded in1"):
        ui.shows(count, ".sidebar")
    ui.go("file?project=shop&path=shop/cart.py")
    ui.shows("2 edits", ".edit summary")
    expect(page.locator(".edit .added")).to_have_text(["+TAX = 21", "+TAX = 23"])
    ui.go("sessions/1")
    ui.shows("2 edits", ".work > summary")
