"""The dashboard in a browser, as a person works it."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import CHECKOUT

HOSTILE = "<img src=x onerror=alert(1)><b>zeppelin"
MARKDOWN = f"**bold** {HOSTILE} [go](javascript:alert(1)) ![pixel](http://127.0.0.1:9/p.png) <script>alert(1)</script>"
PANEL, FORM = "dialog.panel[open]", "dialog.form[open]"  # a closed one stays in the page for a frame
expect.set_options(timeout=30_000)


@contextmanager
def running_demo():
    """Its process and its link. It is ended as Ctrl+C would end it."""
    command = [Path(sys.executable).with_name("totalrecall"), "demo", "--print"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield demo, demo.stdout.readline().strip()
        finally:
            demo.send_signal(signal.SIGINT)


def thing_at(url):
    """Its kind and id, such as `("memories", "7")`, which the API's and the dashboard's routes share."""
    return PurePosixPath(urlsplit(url).path).parts[-2:]


class Dashboard:
    """Fails a test that meets a console error, an alert or a request to anywhere else."""

    def __init__(self, page, link):
        self.page, self.url, self.trouble = page, link.partition("#")[0], []
        self.deleted = set()
        page.on("pageerror", lambda error: self.trouble.append(str(error)))
        page.on("console", self._note_message)
        page.on("dialog", lambda dialog: self.trouble.append(dialog.message))
        page.on("request", self._note_request)
        page.goto(link)

    def _note_request(self, request):
        if not request.url.startswith(self.url):
            self.trouble.append(request.url)
        elif request.method == "DELETE":
            self.deleted.add(thing_at(request.url))

    def _note_message(self, message):
        url = message.location["url"]
        # A redraw can cross the deletion of what it shows, and Chromium logs every 404.
        if message.type == "error" and not ("status of 404" in message.text and thing_at(url) in self.deleted):
            self.trouble.append(f"{message.text} at {url}")

    def go(self, place):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}#/{place}")
        expect(self.page.locator("main :is(.card, .feed-row, .chapter)").first).to_be_attached()
        expect(self.page.locator(".loading")).to_have_count(0)

    def press(self, name, near=""):
        place = self.page.locator(".row", has_text=near).first if near else self.page
        place.get_by_role("button", name=name, exact=True).last.click()

    def fill_in(self, verb="Save", **fields):
        for name, value in fields.items():
            self.page.locator(f"{FORM} [name={name}]").fill(value)
        self.page.locator(FORM).get_by_role("button", name=verb).click()

    def shows(self, text, where="main"):
        expect(self.page.locator(where)).to_contain_text(text)

    def lacks(self, text, where="main"):
        expect(self.page.locator(where)).not_to_contain_text(text)

    def serious_violations(self):
        self.page.evaluate((CHECKOUT / "node_modules/axe-core/axe.min.js").read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
