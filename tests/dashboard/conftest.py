import shutil

import pytest

from tests.support import scratch_environment
from tests.support.dashboard import Dashboard


@pytest.fixture(scope="module")  # while Playwright runs, no other test could start an event loop
def browser(require, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium is not installed")
    with sync_playwright() as playwright:
        environment = scratch_environment(tmp_path_factory.mktemp("browser"))
        with playwright.chromium.launch(executable_path=chromium, env=environment) as browser:
            yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}, timezone_id="UTC") as context:
        context.set_default_timeout(30_000)
        yield context.new_page()


@pytest.fixture
def ui(page, worker):
    dashboard = Dashboard(page, worker.dashboard_link(worker.address()))
    dashboard.shows("Live", "header")
    yield dashboard
    assert dashboard.trouble == []
