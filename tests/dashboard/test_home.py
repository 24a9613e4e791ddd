import re
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support import eventually
from tests.support.dashboard import PANEL
from tests.support.sessions import Session, deliver
from tests.support.story import RULE, deliver_refunds
from totalrecall.core import Core

pytestmark = pytest.mark.slow


@pytest.fixture
def live(home, worker):
    with Core(home) as core:
        yield core


def test_home_follows_the_work_and_takes_verdicts(ui, page, live, shop):
    ui.go("home")
    ui.shows("No tasks yet")
    deliver_refunds(Session.in_process(live, shop))
    for text in ("Today", "Partial refunds", "refunds.py splits each amount", "4be1c09", "Pull request 212"):
        ui.shows(text, ".happened")
    expect(page.locator("main img")).to_have_count(0)

    page.get_by_role("checkbox").click()
    ui.shows("Nothing was left open")
    assert "endpoint" not in Session.in_process(live, shop).start()
    page.get_by_text("1 ticked off").click()
    page.get_by_role("checkbox", checked=True).click()
    ui.lacks("ticked off")
    assert "endpoint" in Session.in_process(live, shop).start()

    ui.press("Yes", near=RULE)
    ui.lacks("Is this a standing rule?")
    assert live.reviewing.questions(None) == []

    page.get_by_role("link", name="4be1c09").click()
    ui.shows("Split refunds over instalments", PANEL)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="refunds.py", exact=True).click()
    ui.shows("Why it is as it is")
    page.locator(".edit summary").click()
    expect(page.locator(".edit .added")).to_be_visible()
    page.get_by_label("Line").fill("3")
    ui.press("Trace")
    ui.shows("Line 3 cannot be traced")
    page.get_by_role("link", name="Partial refunds").click()
    ui.shows("can you add partial refunds")


def test_a_failure_that_was_put_down_to_something_else_is_folded(ui, page, session):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.fail("pytest", "FAILED tests/test_mail.py::test_send\nOSError: no mail server")
    session.reply("Refunds are written. The failing test is unrelated to this change.\n\nNext: add the migration.")
    session.end()
    ui.go("home")
    expect(page.locator(".step:visible")).to_have_text([re.compile("add the migration")])
    page.get_by_text("1 failing check, said to have another cause").click()
    expect(page.locator(".step:visible")).to_have_count(2)


def test_home_pages_back_by_whole_days(ui, page, core, clock, shop):
    def spool_only(event, payload):
        deliver(core, event, payload)

    for day in range(2):
        clock.advance(days=2)
        for number in range(26):
            session = Session(spool_only, shop)
            session.prompt(f"Cache the table prices_{day}_{number}")
            session.edit("prices.py")
            session.end()
    core.catch_up()
    ui.go("home")
    for shown, hidden, link in (("prices_1_0", "prices_0_", "Earlier"), ("prices_0_25", "prices_1_", "Latest")):
        ui.shows(shown)
        ui.shows("26 tasks")
        ui.lacks(hidden)
        page.get_by_role("link", name=link).click()


def test_a_slow_view_is_drawn_during_a_stream_of_changes(ui, page, memory):
    page.add_init_script("""{
        const quick = fetch;
        fetch = async (path, options) => {
            if (String(path).includes("/ui/home")) await new Promise((resume) => setTimeout(resume, 2000));
            return quick(path, options);
        };
    }""")
    page.goto("about:blank")
    page.goto(f"{ui.url}#/home")
    numbers = count()

    def is_drawn_after_another_change():
        memory.store_observation(type="note", title=f"Note {next(numbers)}", content="")
        return page.get_by_text("No tasks yet").count()

    assert eventually(is_drawn_after_another_change)
