"""Scrolling the dashboard's feed in Chromium, with its first page loaded and with all of 100,000 memories."""

import shutil

from playwright.sync_api import sync_playwright

from tests.benchmarks import scale, stores
from tests.benchmarks.timing import p50_and_p95

_LOAD_ALL = """async list => {
  for (let height = 0, idle = 0; idle < 40; idle = height === list.scrollHeight ? idle + 1 : 0) {
    height = list.scrollHeight;
    list.scrollTo(0, height);
    await new Promise(done => setTimeout(done, 50));
  }
}"""
_FRAMES = """async list => {
  const times = [];
  list.scrollTop = (list.scrollHeight - 12000) / 2;
  for (let frame = 0; frame <= 200; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    list.scrollTop += 40;
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def run(folder, options):
    worker = scale.Worker(stores.of_size(scale.MAIN_SIZE, folder, options))
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(worker.control.dashboard_link(worker.address, "/feed"))
            page.wait_for_selector(".feed-row")
            feed = page.get_by_role("region", name="Feed")
            at_first = p50_and_p95(feed.evaluate(_FRAMES))
            feed.evaluate(_LOAD_ALL)
            p50, p95 = p50_and_p95(feed.evaluate(_FRAMES))
            height, rows = feed.evaluate("list => list.scrollHeight"), page.locator(".feed-row").count()
            print(f"A list of {height:,} pixels, with {rows} rows drawn. A frame takes {p50:.1f} ms, p95 {p95:.1f} ms")
            print(f"That is {p50 / at_first[0]:.2f} x and {p95 / at_first[1]:.2f} x the time with one page loaded")
    finally:
        worker.control.stop(for_good=False)
