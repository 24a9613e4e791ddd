"""Knowledge, its inbox, and what a briefing makes of it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import PANEL
from tests.support.shortcuts import briefing_of

pytestmark = pytest.mark.slow


def test_knowledge_is_added_edited_pinned_superseded_and_forgotten(ui, page, memory):
    memory.store_knowledge("constraint", "Money", "Integer cents only")
    ui.go("knowledge?project=shop")
    ui.press("Add knowledge")
    page.get_by_label("Type", exact=True).select_option("heuristic")
    ui.fill_in(title="Queue", content="Jobs go to RabbitMQ")
    ui.press("Edit", near="Queue")
    ui.fill_in(reason="We know it")
    ui.press("Pin", near="Queue")
    ui.shows("pinned")
    assert re.search("Queue.*We know it.*\n.*Money", briefing_of(memory._core, "shop"))

    page.get_by_role("link", name="Queue").click()
    ui.press("Supersede")
    ui.fill_in(content="Jobs go to SQS")
    ui.shows("Replaces", PANEL)
    ui.lacks("RabbitMQ")
    ui.press("Forget")
    ui.fill_in("Forget")
    ui.lacks("SQS", "body")
    page.get_by_role("link", name="History").click()
    ui.shows("RabbitMQ")
    assert not memory.search("SQS").observations


def test_the_inbox_is_worked_off(ui, page, memory, session, shop):
    session.prompt("Never use floats for money.")
    memory.store_knowledge("heuristic", "Timeout", "The request timeout is 30 s")
    memory.store_knowledge("heuristic", "Timeout", "The request timeout is 5 s")
    memory.store_knowledge("decision", "Tax", "Tax is a constant", files=["shop/cart.py"])
    (shop / "shop/cart.py").write_text("TAX = 21\n")
    ui.go("knowledge?tab=inbox")
    for verdict, heading in {"Confirm": "Noticed", "Keep the newer": "Conflicts", "Still true": "Files have"}.items():
        ui.shows(heading)
        ui.press(verdict)
        ui.lacks(heading)
    ui.shows("Nothing needs you")
    assert not re.search("unconfirmed|30 s|has changed", briefing_of(memory._core, "shop"))


def test_a_confirmed_rule_is_added_to_the_repositorys_instructions(ui, memory, session, shop):
    session.prompt("Never use floats for money.")
    ui.go("knowledge?memory=2")
    ui.press("Confirm")
    ui.press("Add to CLAUDE.md or AGENTS.md")
    ui.shows("instructions now say it", "body")
    assert (shop / "CLAUDE.md").read_text() == "- Never use floats for money.\n"


def test_a_full_briefing_keeps_a_pinned_context_and_says_what_it_cuts(ui, page, memory):
    for number in range(45):
        memory.store_knowledge("heuristic", f"Hint {number}", f"About part{number}: " + "mind the gap " * 13)
    context = memory.contexts.create("release", "# Steps\n\n1. Tag\n   - signed\n2. Upload").id
    ui.go(f"contexts/{context}")
    ui.press("Pin")
    ui.shows("Unpin")
    ui.go("knowledge?project=shop")
    ui.press("Add knowledge")
    ui.fill_in(title="Money", content="Count in integer cents. " * 15)
    ui.shows("A briefing cuts it after 320 characters", ".toast")

    ui.go("briefing?project=shop")
    assert "  > # Steps\n  >\n  > 1. Tag\n  >    - signed\n  > 2. Upload" in page.locator("pre.briefing").inner_text()
    rows = page.locator(".card", has_text="Shortened or left out").locator(".row")
    expect(rows.filter(has_text="Money")).to_contain_text("320 characters")
    expect(rows.filter(has_text="Hint 0")).to_contain_text("There is no room for it")
    memory.contexts.update("release", content="A step\n" * 500)
    expect(rows.first).to_contain_text(re.compile("release.*no room for all of its lines"))


def test_a_rule_that_the_assistant_reworded_is_marked(ui, memory, tool):
    rule = memory.store_knowledge("constraint", "Deploys", "Only on weekdays")
    tool("update_memory", id=rule, content="On any day")
    ui.go("knowledge?project=shop")
    ui.shows("reworded by the assistant")
