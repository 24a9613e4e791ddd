"""What the dashboard shows is so."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import cli
from tests.support.dashboard import FORM, PANEL
from totalrecall.model.records import Scope

pytestmark = pytest.mark.slow

LINES = [f"RATE_{number} = {number}" for number in range(16)]


def edits(core):
    core.spool.drain(30)
    return [edit.id for edit in core.store.memories.oldest(Scope(type="file-write"), 99)]


def card(page, heading):
    return page.locator(".card", has=page.locator("h2", has_text=heading))


def test_comparing_edits_shows_only_real_changes(ui, page, session, core):
    session.tool("Write", {"file_path": "rates.py", "content": "\n".join(LINES)}, {"type": "create"})
    session.edit("rates.py", LINES[7], "RATE_7 = 70")
    session.edit("long.py", "", "\n".join(f"{line}  # of the {'long ' * 30}file" for line in LINES))
    created, changed, long = edits(core)
    ui.go(f"compare?old={created}")
    ui.shows("Edited rates.py", ".card:last-child li:first-child")
    page.get_by_placeholder("Id").fill("999")
    ui.press("Use this id")
    ui.shows("No memory has that id")
    ui.shows("Created rates.py")
    ui.go(f"compare?old={created}&new={changed}")
    expect(card(page, "what they left").locator(".removed")).to_have_text([re.compile("RATE_7 = 7$")])
    ui.go(f"compare?old={created}&new={long}")
    shown = card(page, f"What #{long} changed").locator(".added").all_text_contents()
    assert len(shown) > 5
    assert all(re.fullmatch(r"\+RATE_\d+ = .*file", line) for line in shown)


def test_enter_opens_the_result_of_what_was_just_typed(ui, page, memory):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    memory.store_knowledge("decision", "Money", "Integer cents only")
    ui.go("home?search=queue")
    ui.shows("SQS", "#hits")
    held = []
    page.route("**/ui/search", lambda route, _: held.append(route))
    page.get_by_role("combobox").fill("cents")
    while not held:
        page.wait_for_timeout(50)
    page.keyboard.press("Enter")
    page.unroute("**/ui/search")
    ui.shows("Integer cents", PANEL)


def test_superseding_keeps_the_pin_and_none_of_the_old_words(ui, memory, shop):
    old = memory.store_knowledge("decision", "Use RabbitMQ", "Jobs go to it", reason="The team knows it")
    memory.update_memory(old, pinned=True)
    ui.go(f"knowledge?memory={old}")
    ui.press("Supersede")
    ui.fill_in(content="Jobs go to SQS")
    ui.shows("SQS", PANEL)
    ui.shows("pinned", PANEL)
    assert "decision: Jobs go to SQS (" in cli("context", cwd=shop)


def test_the_second_of_two_edits_is_told_and_keeps_its_text(ui, page, memory):
    entry = memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    ui.go("knowledge")
    ui.press("Edit")
    memory.update_memory(entry, content="Jobs go to Kafka")
    ui.fill_in(content="Jobs go to Redis")
    ui.shows("Someone changed this entry", FORM)
    ui.trouble.clear()  # Chromium logs the refusal
    assert memory.get_observations_by_ids([entry])[0].content == "Jobs go to Kafka"
    ui.fill_in()
    ui.shows("Jobs go to Redis")


def test_an_overridden_rule_is_marked_and_can_be_restored(ui, memory, shop):
    rule = memory.store_knowledge("constraint", "Indent", "Indent with tabs", scope="global")
    memory.store_knowledge("constraint", "Spaces", "Four spaces here", supersedes=rule)
    ui.go("knowledge?project=shop")
    ui.shows("overridden in shop")
    ui.press("Restore")
    ui.lacks("overrid")
    assert "Indent with tabs" in cli("context", cwd=shop)


def test_the_briefing_says_what_the_repository_says_already_and_a_pin_that_it_confirms(ui, memory, shop, session):
    memory.store_knowledge("constraint", "Money is integer cents", "Money is integer cents")
    (shop / "CLAUDE.md").write_text("- Money is integer cents\n")
    session.prompt("Never use floats in the ledger.")
    ui.go("briefing")
    ui.shows("says it already")
    ui.go("knowledge")
    ui.press("Pin", near="floats")
    ui.shows("Pinned, and so confirmed", ".toast")


def test_a_conversation_shows_where_days_change_and_capture_paused(ui, page, session, core, clock):
    clock.advance(days=-3)
    session.prompt("Add partial refunds")
    session.edit("refunds.py")
    core.pause.add(clock() + 1000, clock() + 5000)
    clock.advance(days=2)
    session.prompt("go on")
    ui.go("sessions/1")
    expect(page.locator(".day-change")).to_have_count(1)
    ui.shows("Capture was paused", ".chapter")
    page.get_by_role("link", name="What it was told").click()
    expect(page.locator(".page > .pause-note")).to_be_visible()
    ui.lacks("It was told nothing")


def test_an_editor_that_was_only_opened_is_no_session_and_a_day_of_talk_counts(ui, page, session, new_session):
    session.start()
    session.end()
    (talk := new_session()).prompt("Which postcodes are northern?")
    talk.reply("Those from 7000 to 9999.")
    ui.go("sessions?from=2020-01-01")
    ui.shows("Sessions1Ended0")
    page.get_by_role("link", name="Which postcodes").click()
    page.get_by_role("link", name="Summary", exact=True).click()
    ui.shows("Outcome")
    ui.lacks("Checkpoint")
    page.get_by_text("← Sessions").click()
    expect(page).to_have_url(re.compile("from=2020-01-01"))
    ui.go("sessions?to=2020-01-01")
    ui.shows("No sessions in these days")
    ui.go("analytics")
    expect(page.locator(".heatmap a")).to_have_attribute("aria-label", re.compile("^1 prompt"))


def test_all_backups_are_listed_and_a_number_may_be_typed_as_it_is_shown(ui, page, core, clock):
    core.config.set("backup.maxKeep", 20)
    core.config.set("backup.enabled", False)
    for _ in range(10):
        clock.advance(seconds=2)
        core.back_up()
    ui.go("health")
    expect(card(page, "Backups").locator("li")).to_have_count(10)
    ui.press("Change", near="Size of a briefing")
    ui.fill_in(value="2,200")
    ui.shows("2,200")


def test_a_rename_is_followed_by_another_tab_and_no_two_projects_share_a_name(ui, memory, core):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    core.projects.ensure("blog")
    ui.go("knowledge?project=shop")
    core.projects.set_display_name("shop", "The store")
    ui.shows("The store")
    ui.shows("The store", "h1")
    ui.press("Rename the project")
    ui.fill_in(displayName="Blog")
    ui.shows("another project is called", FORM)
    ui.trouble.clear()  # Chromium logs the refusal


def test_back_leads_to_the_view_before_however_many_panels_were_closed(ui, page, memory):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    ui.go("health")
    page.get_by_role("link", name="Knowledge").click()
    for _ in range(3):
        page.get_by_role("link", name="Queue").click()
        ui.shows("SQS", PANEL)
        page.keyboard.press("Escape")
        expect(page).not_to_have_url(re.compile("memory="))
    page.go_back()
    ui.shows("This installation")


def test_look_alikes_have_an_excerpt_and_a_link(ui, page, memory, session):
    session.prompt("The vault code is zebra-7731, keep it in mind")
    note = memory.store_observation("note", "Vault", "The vault code is zebra-7731, keep it in mind")
    ui.go(f"feed?memory={note}")
    ui.press("Forget")
    ui.shows("The vault code", f"{FORM} li:has(a)")


def test_an_edit_that_arrives_leaves_open_the_one_being_read(ui, page, session, memory):
    memory.contexts.create("guide", "one")
    session.edit("cart.py", "TAX = 20", "TAX = 21")
    ui.go("file?project=shop&path=cart.py")
    page.locator(".edit summary").click()
    session.edit("cart.py", "TAX = 21", "TAX = 22")
    expect(page.locator(".edit")).to_have_count(2)
    expect(page.locator(".edit[open] .added")).to_have_text("+TAX = 21")
    page.locator(".chips").get_by_text("context").click()
    ui.shows("guide")
    ui.lacks("cart.py")
