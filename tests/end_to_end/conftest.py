import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import CHECKOUT

TOTALRECALL = [sys.executable, "-P", "-m", "totalrecall"]


class RealClaude:
    """The real client against a scripted model, in a network namespace with only loopback."""

    def __init__(self, binary, folder):
        self._binary = binary
        self._folder = folder

    def drive(self, project, *steps):
        script = self._folder / "script.json"
        environment = {name: value for name, value in os.environ.items() if name.startswith(("TOTALRECALL", "HF_"))}
        steps = [{"run": [*TOTALRECALL, "install", "--claude-code"]}, *steps, {"run": [*TOTALRECALL, "worker", "stop"]}]
        script.write_text(json.dumps({"env": environment, "steps": steps}))
        options = {"binary": self._binary, "home": self._folder / "client-home", "project": project, "script": script}
        command = [sys.executable, CHECKOUT / "tests/support/drive_client.py", "--out", self._folder / "out"]
        command += [part for name, value in options.items() for part in (f"--{name}", value)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr

    def requests(self, name, lane="main"):
        """Each request that the model got in a session, as text."""
        lines = map(json.loads, (self._folder / "out" / f"{name}.requests.jsonl").read_text().splitlines())
        return [json.dumps(line["body"], ensure_ascii=False) for line in lines if line["lane"].startswith(lane)]

    @staticmethod
    def command(*arguments):
        return {"run": [*TOTALRECALL, *arguments]}


@pytest.fixture
def claude(require, tmp_path):
    binaries = sorted(CHECKOUT.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"))
    require(binaries, "the Claude Code client is not installed (npm install, on Linux)")
    isolate = ["unshare", "--net", *["--map-root-user"] * bool(os.geteuid()), "true"]
    require(shutil.which("unshare") and not subprocess.run(isolate).returncode, "network namespaces are not available")
    return RealClaude(binaries[0], tmp_path)


@pytest.fixture
def page(require):
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        page.set_default_timeout(30_000)
        yield page
        browser.close()
