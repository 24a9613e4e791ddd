"""The main flows once more, in Firefox."""

import os
import shutil
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from tests.support import CHECKOUT, DATA, cli, eventually
from tests.support.dashboard import running_demo
from tests.support.firefox import open_firefox

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(require, tmp_path):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not installed")
    places = f"{CHECKOUT / '.cache/geckodriver/bin'}{os.pathsep}{os.environ['PATH']}"
    geckodriver = require(shutil.which("geckodriver", path=places), "geckodriver is not installed")
    with open_firefox(program, geckodriver, tmp_path / "profile") as firefox:
        yield firefox
        assert firefox.trouble == []


def work_the_main_flows(firefox, link, *, task, word, file, days=""):
    firefox.driver.get(link)
    firefox.shows("Live", "header")
    firefox.click(".happened .task-title", task)
    firefox.shows("Assistant", ".turn .speaker")
    firefox.click(".work:not(.told) > summary")
    firefox.shows("", ".work .call")

    firefox.type("body", Keys.CONTROL, "k")
    firefox.type(".spotlight input", word)
    firefox.click("#hits > :has([data-kind=message]) .passage mark", word)
    firefox.shows(word, ".sought mark")
    firefox.driver.back()
    firefox.shows(word, "#hits mark")
    firefox.type(".spotlight input", Keys.ESCAPE)

    firefox.click("nav.links a", "Home")
    firefox.click(".happened .file-link", file)
    firefox.shows("", ".file .task-title")
    firefox.click(".edit summary")
    firefox.shows("", ".edit .added")

    firefox.driver.get(f"{link.partition('#')[0]}#/report{days}")
    firefox.shows("", ".report .work-title")
    firefox.click("button", "Copy as Markdown")
    firefox.shows("Copied", ".toast")


def test_the_main_flows_on_imported_transcripts_and_on_the_demo(firefox, worker, memory, tmp_path, monkeypatch):
    (folder := Path.home() / ".claude/projects/-home-dev-shop").mkdir(parents=True)
    shutil.copy(DATA / "transcripts/claude-code-main.jsonl", folder)
    cli("import-history")
    link, days = cli("open", "--print").strip(), "?from=2026-12-21&to=2026-12-27"
    work_the_main_flows(firefox, link, task="discount", word="percentage", file="cart.py", days=days)
    firefox.click("nav.links a", "Feed")
    firefox.shows("", ".feed-row")
    memory.store_observation("note", "Fresh from the live feed", "")
    firefox.shows("Fresh from the live feed")

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running_demo() as (_, address):
        work_the_main_flows(firefox, address, task="customs", word="Redis", file="labels.py")
        firefox.driver.set_window_size(700, 900)
        firefox.click("[aria-label=Menu]")
        firefox.click("nav.links a", "Home")
        firefox.shows("", ".happened .task-title")
        eventually(lambda: not firefox.overflows(), 30)
