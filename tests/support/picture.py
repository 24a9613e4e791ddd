"""`python -m tests.support.picture` draws docs/dashboard.png from the demo: Home, above four other views."""

import io
import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support import CHECKOUT, move_to_scratch
from tests.support.dashboard import Dashboard, running_demo

WIDE, NARROW, GAP = (1440, 780), (714, 560), 12
AFTERNOON = 15


def views(ui):
    def shot(size, theme):
        ui.page.set_viewport_size({"width": size[0], "height": size[1]})
        ui.page.emulate_media(color_scheme=theme)
        ui.page.mouse.move(0, 0)
        ui.page.wait_for_timeout(2000)  # for the sidebar, which follows later
        return Image.open(io.BytesIO(ui.page.screenshot()))

    ui.shows("Refunds add up to the cent")  # the end of the session that is played live
    yield shot(WIDE, "light")
    ui.page.set_viewport_size({"width": NARROW[0], "height": NARROW[1]})
    ui.page.get_by_role("link", name="Customs forms").first.click()
    ui.page.locator(".sought").evaluate("prompt => prompt.closest('.chapter').scrollIntoView()")
    yield shot(NARROW, "dark")
    ui.go("home?search=rate cache")
    ui.shows("Redis", "#hits")
    yield shot(NARROW, "dark")
    for place in ("lessons?project=parcel-api", "file?project=parcel-api&path=parcel/labels.py"):
        ui.go(place)
        yield shot(NARROW, "light")


def draw():
    os.environ["TZ"] = f"Etc/GMT{(datetime.now(UTC).hour - AFTERNOON + 12) % 24 - 12:+d}"
    with running_demo() as (_, link), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        home, *others = views(Dashboard(browser.new_page(), link))
    picture = Image.new("RGB", (WIDE[0], WIDE[1] + 2 * (GAP + NARROW[1])), "#8c8f9e")
    picture.paste(home)
    for place, view in enumerate(others):
        row, column = divmod(place, 2)
        picture.paste(view, (column * (NARROW[0] + GAP), WIDE[1] + GAP + row * (NARROW[1] + GAP)))
    picture.save(CHECKOUT / "docs/dashboard.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        move_to_scratch(Path(folder))
        draw()
