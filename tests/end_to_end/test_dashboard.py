from tests.support import cli
from tests.support.sessions import Session

HOSTILE = "<img src=x onerror=alert(1)> zeppelin"


def test_status_search_and_a_feed_that_outlives_a_restart(page, worker, home, shop, monkeypatch):
    errors = []
    page.on("pageerror", errors.append)
    page.goto(cli("open", "--print").strip())
    page.get_by_text("Nothing is remembered yet").wait_for()
    assert "token" not in page.url

    session = Session.through_hooks(home, shop)
    session.prompt(f"Explain {HOSTILE}")
    page.locator("#feed .title", has_text=HOSTILE).wait_for()
    monkeypatch.setenv("TOTALRECALL_WORKER_PORT", str(worker.address().port))
    worker.stop()
    page.get_by_text("Reconnecting").wait_for()
    session.edit("shop/cart.py")
    worker.start()
    page.locator("#feed .title", has_text="Edited shop/cart.py").wait_for()

    page.get_by_label("Search memories").fill("zeppelin")
    page.locator("#results .title", has_text=HOSTILE).first.wait_for()
    assert page.locator("main img").count() == 0
    assert errors == []


def test_without_its_token_the_page_says_how_to_get_in(page, worker):
    page.goto(worker.address().url)
    page.get_by_text("totalrecall open").wait_for()
    assert not page.get_by_label("Search memories").is_visible()


def test_the_link_of_a_weekly_notification_opens_its_report(page, worker, memory):
    memory.store_summary(completed=HOSTILE, created_at="2026-03-03")
    page.goto(worker.dashboard_link(worker.address(), "/report?from=2026-03-02&to=2026-03-08"))
    page.get_by_text("Report, 2026-03-02 to 2026-03-08").wait_for()
    assert page.locator("#report li").all_inner_texts() == [HOSTILE]
    assert "token" not in page.url
