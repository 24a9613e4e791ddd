"""From an empty dashboard to a live one."""

import re

from tests.support.sessions import Session


def test_the_first_event_turns_the_page_green_and_the_feed_outlives_a_restart(
    ui, page, worker, home, shop, monkeypatch
):
    ui.shows("Waiting for the first event")
    assert page.url.endswith("#/welcome")
    session = Session.through_hooks(home, shop)
    session.prompt("Explain the cart")
    ui.shows("It works")
    ui.shows("Claude Code")
    page.get_by_text("Open the feed").click()
    for name in "abc":
        session.read(f"shop/{name}.py")
    ui.shows("Read 3 files")
    ui.lacks("Read shop/b.py")
    page.get_by_text("Read 3 files").click()
    ui.shows("Read shop/b.py")
    assert ui.trouble == []

    monkeypatch.setenv("TOTALRECALL_WORKER_PORT", str(worker.address().port))
    worker.stop()
    ui.shows("Reconnecting", "header")
    session.edit("shop/cart.py")
    worker.start()
    ui.shows("Edited shop/cart.py")
    ui.shows("Live", "header")
    ui.trouble[:] = [text for text in ui.trouble if not re.search("net::ERR_|WebSocket", text)]
