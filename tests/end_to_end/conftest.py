import json
import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.clients import client_named
from tests.support import CHECKOUT, cli, unshare

TOTALRECALL = [sys.executable, "-P", "-m", "totalrecall"]


class RealClient:
    """The real client against a scripted model, in a network namespace with only loopback."""

    def __init__(self, name, folder):
        self._name = name
        self._client = client_named(name)
        self._folder = folder
        self.home = folder / "client-home"

    def drive(self, project, *steps, install=True):
        script = self._folder / "script.json"
        environment = {name: value for name, value in os.environ.items() if name.startswith(("TOTALRECALL", "HF_"))}
        if install:
            self._install()
        steps = [*steps, self.command("worker", "stop")]
        script.write_text(json.dumps({"env": environment, "steps": steps}))
        options = {"client": self._name, "home": self.home, "project": project, "script": script}
        command = [sys.executable, "-m", "tests.clients.drive", "--out", self._folder / "out"]
        command += [part for name, value in options.items() for part in (f"--{name}", value)]
        done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr

    def _install(self):
        self.home.mkdir(exist_ok=True)
        with patch.dict(os.environ, HOME=str(self.home), **self._client.environment(self.home)):
            cli("install", self._client.install_flag, "--yes")

    def requests(self, name, lane="main"):
        """Each request that the model got in a session, as text."""
        lines = map(json.loads, (self._folder / "out" / f"{name}.requests.jsonl").read_text().splitlines())
        return [json.dumps(line["body"], ensure_ascii=False) for line in lines if line["lane"].startswith(lane)]

    @staticmethod
    def command(*arguments):
        return {"run": [*TOTALRECALL, *arguments]}


@pytest.fixture
def client(require, tmp_path):
    def named(name):
        require(client_named(name).binary(), f"the {name} client is not installed (.ci/run installs it, on Linux)")
        return RealClient(name, tmp_path)

    isolate = [*unshare("--net"), "true"]
    require(shutil.which("unshare") and not subprocess.run(isolate).returncode, "network namespaces are not available")
    return named


@pytest.fixture
def claude(client):
    return client("claude")
