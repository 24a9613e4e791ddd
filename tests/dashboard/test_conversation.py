"""A session's page, worked in Chromium."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

FILLER = "\n\n".join(f"Step {number} went as planned, and there is nothing more to tell of it." for number in range(60))


def test_a_session_reads_as_a_conversation_that_search_opens_at_its_place(ui, page, memory, session):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS", files=["shop/cart.py"])
    session.start()
    session.prompt("Add partial refunds")
    session.tool("ExitPlanMode", {"plan": "# Split the amount\n\n- [ ] by instalment"}, {})
    todos = [{"content": "Write `refund`", "status": "completed"}, {"content": "Document it", "status": "pending"}]
    session.tool("TodoWrite", {"todos": todos}, {})
    session.edit("shop/cart.py", "TAX = 20", "TAX = 21")
    session.fail("pytest", "AssertionError: 333 != 334")
    session.reply(f"{FILLER}\n\nThe last instalment takes the **remainder**.\n\n{FILLER}")

    ui.go("sessions/1")
    ui.shows("Split the amount", ".document h3")
    expect(page.locator(".todos li:has(:checked)")).to_have_text("Write refund")
    page.get_by_text("Total Recall passed on 1 memory").click()
    expect(page.get_by_role("link", name="Queue")).to_be_visible()
    edit = page.get_by_role("link", name="Edited shop/cart.py")
    expect(edit).to_be_hidden()
    page.get_by_text("1 edit · 1 command").click()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    ui.press("Copy")
    ui.shows("Copied", "body")
    assert page.evaluate("navigator.clipboard.readText()") == f"claude --resume {session.id}"
    assert ui.serious_violations() == []

    reading = page.get_by_text("Step 40 went").first
    reading.scroll_into_view_if_needed()
    page.reload()
    expect(reading).to_be_in_viewport()
    expect(edit).to_be_visible()

    page.keyboard.press("Control+k")
    page.keyboard.type("remainder")
    found = page.get_by_role("option").filter(has=page.locator("[data-type=assistant]"))
    expect(found.locator("strong mark")).to_be_in_viewport()
    found.click()
    expect(page.locator(".sought strong mark")).to_be_in_viewport()

    page.keyboard.press("Control+k")
    page.keyboard.type("TAX")
    page.get_by_role("option").filter(has=page.locator("[data-type=file-write]")).click()
    expect(page.locator(".sought .added mark")).to_be_in_viewport()

    page.get_by_role("link", name="Summary", exact=True).click()
    ui.shows("AskedAdd partial refunds")
    page.get_by_role("link", name="shop/cart.py").click()  # the checkpoint does not repeat it
    ui.shows("Knowledge tied to it")
    ui.shows("Jobs go to SQS")


def test_the_list_of_tasks_leads_to_each_however_often_it_is_clicked(ui, page, session):
    for asked in ("Add partial refunds to the cart", "Explain the timeouts of the nightly invoice export"):
        session.prompt(asked)
        session.reply(FILLER)
    ui.go("sessions/1")
    second = page.locator(".turn.prompt").last
    for _ in range(2):
        page.locator("main").evaluate("main => main.scrollTo(0, 0)")
        expect(second).not_to_be_in_viewport()
        page.get_by_role("navigation", name="Tasks").get_by_role("link").last.click()
        expect(page.locator(".sought")).to_be_in_viewport()


def test_a_scripts_session_says_so_on_its_own_page(ui, core, session):
    session.prompt("Bump the packages")
    core.store.sessions.mark_scripted(1)
    ui.go("sessions/1")
    ui.shows("Claude Code, scripted", "main")
