"""The library of contexts, and one context's page."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import FORM
from totalrecall.contexts.model import Fields
from totalrecall.operations.contexts import Library

pytestmark = pytest.mark.slow


def test_a_context_is_made_edited_compared_read_as_it_was_and_rolled_back(ui, page):
    ui.go("contexts")
    ui.press("New context")
    ui.fill_in(name="release", content="# Steps\n\nTag the commit")
    ui.shows("Steps", ".markdown h3")
    ui.press("Edit")
    ui.fill_in(content="# Steps\n\nSign the commit", changes="Sign it")
    page.get_by_role("link", name="Diff").click()
    expect(page.locator(".diff mark")).to_have_text(["Tag", "Sign"])
    page.get_by_role("link", name="Read 1.0.0").click()
    ui.shows("Tag the commit", ".markdown")
    ui.lacks("Rolled back")
    ui.press("Back to 1.0.0")
    ui.shows("Version 1.0.2")
    ui.shows("Tag the commit", ".markdown")
    ui.press("Delete")
    ui.fill_in("Delete")
    ui.shows("A context is a named page")


def test_an_edit_that_would_overwrite_another_is_held_back_with_its_text(ui, page, core):
    context = Library(core).create("shop", Fields(name="release", content="Tag the commit")).id
    ui.go(f"contexts/{context}")
    ui.press("Edit")
    Library(core).update(None, context, Fields(content="Push the tag"))
    ui.fill_in(content="Sign the commit")
    expect(page.locator("dialog .problem")).to_contain_text("Someone changed this context")
    expect(page.locator("#field-content")).to_have_value("Sign the commit")
    assert Library(core).get(None, context).content == "Push the tag"
    ui.fill_in()
    ui.shows("Sign the commit", ".markdown")
    assert "status of 409" in ui.trouble.pop()


def test_a_context_that_is_deleted_elsewhere_leaves_its_page(ui, worker, core):
    context = Library(core).create("shop", Fields(name="release", content="Tag the commit")).id
    ui.go(f"contexts/{context}")
    ui.shows("Tag the commit")
    ui.deleted.add(("contexts", context))
    worker.call("DELETE", f"/api/reccall/contexts/{context}")
    ui.shows("No context is called")
    ui.lacks("Tag the commit")


def test_a_name_that_is_taken_is_refused_with_a_link_to_the_first(ui, page, core):
    Library(core).create("shop", Fields(name="release", content="Tag the commit"))
    ui.go("contexts")
    ui.press("New context")
    ui.fill_in(name="Release ", content="Sign the commit")
    ui.shows("A context called release exists already", FORM)
    page.get_by_role("link", name="Open it").click()
    ui.shows("Tag the commit", ".markdown")
    expect(page.locator(FORM)).to_have_count(0)
    assert Library(core).stats(None).total_contexts == 1
    assert "status of 409" in ui.trouble.pop()
