"""Lessons, workstreams, live sessions and what git says, in the browser."""

import pytest
from playwright.sync_api import expect

from tests.support import cli, git, make_repository
from tests.support.dashboard import FORM, HOSTILE
from totalrecall import create_total_recall

pytestmark = pytest.mark.slow

TEXTS = ["Seed the database first.", "Tags need a line in NEWS.", "Releases go in NEWS.", f"Mind {HOSTILE}"]


def test_with_no_lessons_the_page_says_how_to_get_some(ui):
    ui.go("lessons")
    ui.shows("learn from past sessions")


def test_lessons_are_gone_through_from_the_keyboard(ui, page, memory, shop):
    for text in reversed(TEXTS):
        memory.save_lesson("pitfall", text, commands=[f"make {len(text)}"])
    ui.go("lessons")
    page.keyboard.press("c")
    expect(page.locator(".lesson").first).to_contain_text("confirmed")
    page.keyboard.press("m")
    ui.fill_in("Merge")
    ui.lacks(TEXTS[1])
    page.keyboard.press("k")
    page.keyboard.press("j")
    page.keyboard.press("e")
    ui.fill_in(content="Each tag needs a line in NEWS.", errors="no entry\nfor this tag")
    ui.shows("errorfor this tag")
    for key in "jx":
        page.keyboard.press(key)
    ui.lacks("zeppelin")
    for key in "kka":
        page.keyboard.press(key)
    ui.shows("now say it", ".toast")
    assert TEXTS[0] in (shop / "CLAUDE.md").read_text()
    assert {lesson.text: (lesson.confirmed, sorted(lesson.commands)) for lesson in memory.get_lessons()} == {
        TEXTS[0]: (True, ["make 24"]),
        "Each tag needs a line in NEWS.": (True, ["make 20", "make 25"]),
    }
    assert ui.serious_violations() == []


def test_the_week_counts_what_was_told_and_names_errors_without_a_lesson(ui, page, memory, new_session):
    memory.save_lesson("pitfall", TEXTS[0], errors=["no such table"])
    for port in (8080, 8081):
        (session := new_session()).start()
        session.prompt("Run it")
        session.fail("./serve", f"OSError: port {port} is in use")
        session.fail("./report", "OperationalError: no such table")
    ui.go("lessons")
    ui.shows("Lessons learned1Lessons told2Sessions2")
    ui.shows("told in 2 sessions")
    page.get_by_text("1 error recurred with no lesson").click()
    ui.shows("port 8081 is in use")


def test_home_leads_with_who_is_working_and_the_standup_can_be_copied(ui, page, memory, shop, new_session):
    git(shop, "worktree", "add", "-b", "tax-rules", "../shop-tax")
    for folder, request in ((shop, "Round the discounts"), (shop.parent / "shop-tax", "Add reduced tax rates")):
        (session := new_session(folder)).prompt(request)
        session.edit("shop/cart.py", "TAX = 20", f"TAX = {len(request)}")
        session.reply("That is done.")
    memory.save_lesson("fact", TEXTS[0])
    ui.go("home")
    expect(page.locator(".now h2")).to_have_text(["Working now", "Workstreams", "Learned lately"])
    ui.shows("collision shop/cart.py was changed on")
    expect(page.locator(".now .badge", has_text="open")).to_be_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    ui.press("Copy")
    ui.shows("Copied", ".toast")
    assert page.evaluate("navigator.clipboard.readText()") == cli("standup", cwd=shop).strip()


def test_a_removed_name_is_labelled_and_leads_to_its_history(ui, page, shop, session, clock):
    (shop / "shop/cart.py").write_text("def legacy_total(): ...\n")
    git(shop, "commit", "-am", "Keep the old total")
    clock.advance(seconds=-60)
    session.prompt("How are carts summed?")
    session.reply("Carts are summed by `legacy_total`.")
    (shop / "shop/cart.py").write_text("def total(): ...\n")
    git(shop, "commit", "-am", "Drop the old total")
    ui.go("home?project=shop&search=carts summed")
    ui.shows("legacy_total removed in", "#hits")
    page.get_by_role("option").filter(has_text="removed in").first.click()
    page.get_by_role("link", name="legacy_total removed in").click()
    ui.shows("went Drop the old total")


def test_linking_and_forgetting_in_bulk(ui, page, memory, tmp_path):
    memory.store_observation("note", "Rota", "Ann is on call")
    with create_total_recall(str(make_repository(tmp_path / "gateway"))) as other:
        other.store_observation("note", "Channel", "The channel is 73")
    ui.go("projects")
    ui.press("Link", near="gateway")
    ui.fill_in("Link")
    ui.shows("Linked with shop")
    ui.press("Unlink shop")
    ui.lacks("Linked with")
    ui.press("Forget in bulk")
    ui.fill_in("Preview", matching="Ann")
    ui.shows("This would forget 1 observation", f"{FORM} .preview")
    assert memory.hybrid_search("rota")
    page.locator(FORM).get_by_role("button", name="Forget").click()
    ui.shows("Forgot 1 observation", ".toast")
    assert [hit.project for hit in memory.hybrid_search("rota")] == []
