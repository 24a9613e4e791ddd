"""Every test gets a scratch home, a scratch data folder, and none of the caller's variables."""

import os
import shutil
import signal
import subprocess
import sys
import time
from functools import cache

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support import (
    CHECKOUT,
    EXAMPLES,
    MODELS,
    RELEASES,
    Clock,
    fetch_model,
    git,
    make_repository,
    notice_time_zone,
    scratch_environment,
)
from tests.support.forking import SubprocessThatForksWorkers
from tests.support.hook_copies import REAL_HOOK, copy_of_hook
from tests.support.sessions import Session
from totalrecall import create_total_recall, hook
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl

EVERYTHING = bool(os.environ.get("TOTALRECALL_TEST_EVERYTHING"))

# A run in the background ignores Ctrl+C, and so would every process that a test sends it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=EXAMPLES,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skips for a missing tool; under .ci/run, fails."""

    def check(present, reason):
        if not present:
            (pytest.fail if EVERYTHING else pytest.skip)(reason)
        return present

    return check


@pytest.fixture(scope="session")
def code_of(require, tmp_path_factory):
    """Gives a release's code and docs, in a folder to put on PYTHONPATH or to install from."""

    @cache
    def unpacked(version):
        found = subprocess.run(["git", "cat-file", "-e", RELEASES[version]], cwd=CHECKOUT, capture_output=True)
        require(found.returncode == 0, f"this clone lacks commit {RELEASES[version]} (git fetch --unshallow)")
        folder = tmp_path_factory.mktemp("release")
        packaged = ("pyproject.toml", "README.md", "docs", "packaging", "totalrecall", "tray", "webui")
        git(CHECKOUT, "archive", "-o", folder / "code.tar", RELEASES[version], *packaged, "tests/support")
        subprocess.run(["tar", "-xf", "code.tar"], cwd=folder, check=True)
        return folder

    return unpacked


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    environment = scratch_environment(tmp_path)
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("totalrecall.service.login._RUN_KEY", r"Software\Total Recall tests")  # not the real login's
    notice_time_zone()
    home = Home.locate()
    yield home
    if home.root.is_dir():
        WorkerControl(home).stop()


@pytest.fixture(scope="session")
def patient_hook_file(tmp_path_factory):
    return copy_of_hook(tmp_path_factory.mktemp("hook"), ASK_SECONDS=4.5, BRIEF_SECONDS=14)


@pytest.fixture(autouse=True)
def patient_hook(patient_hook_file, monkeypatch):
    """What a test registers with an editor waits longer than the real hook, so that a busy machine fails no test."""
    monkeypatch.setattr(hook, "__file__", patient_hook_file)


@pytest.fixture
def real_hook(patient_hook, monkeypatch):
    """The shipped file after all, for a test that needs no answer in time."""
    monkeypatch.setattr(hook, "__file__", REAL_HOOK)


@pytest.fixture
def hook_that_soon_stops_asking(patient_hook, tmp_path, monkeypatch):
    """For a worker that will never answer: the real deadline for asking it, and a long one for the stand-in."""
    monkeypatch.setattr(hook, "__file__", copy_of_hook(tmp_path / "hook", BRIEF_SECONDS=14))


@pytest.fixture
def time_zone(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("a process on Windows cannot change its time zone")

    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    return move_to


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, require):
    MODELS.mkdir(parents=True, exist_ok=True)
    with FileLock(MODELS.with_suffix(".lock")):
        problem = fetch_model(tmp_path_factory.mktemp("model"))
    require(not problem, problem)
    return MODELS


@pytest.fixture
def model(home, model_folder):
    """Puts the real embedding model in the data folder."""
    home.create()
    home.models.symlink_to(model_folder)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def core(home, clock):
    with Core(home, clock=clock) as core:
        yield core


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"shop/cart.py": "TAX = 20\n"})


@pytest.fixture
def memory(shop):
    with create_total_recall(str(shop)) as memory:
        yield memory


@pytest.fixture
def new_session(core, shop):
    return lambda folder=shop: Session.in_process(core, folder)


@pytest.fixture
def session(new_session):
    return new_session()


@pytest.fixture(autouse=True)
def forked_workers(monkeypatch):
    if sys.platform == "linux":  # Windows cannot fork, and the libraries of macOS do not survive it
        monkeypatch.setattr("totalrecall.service.control.subprocess", SubprocessThatForksWorkers())


@pytest.fixture
def fresh_interpreters(forked_workers, monkeypatch):
    """Each worker starts from nothing after all, for a test of its command line, libraries or memory."""
    monkeypatch.setattr("totalrecall.service.control.subprocess", subprocess)


@pytest.fixture
def worker(home):
    """A real worker process."""
    control = WorkerControl(home)
    control.start()
    return control


@pytest.fixture
def no_worker(home):
    """Stopped by the user, so that hooks start none."""
    WorkerControl(home).stop()


@pytest.fixture
def tool(core, shop):
    """Calls an MCP tool in this process, from the shop."""
    from totalrecall.mcp.toolbox import Call, Caller
    from totalrecall.mcp.tools import run_tool

    return lambda name, /, **arguments: run_tool(name, arguments, Call(core, Caller(folder=str(shop))))


@pytest.fixture
def app(core):
    from totalrecall.worker.app import create_app
    from totalrecall.worker.state import Worker

    return create_app(Worker(core, "test-token"))


@pytest.fixture
def api(app):
    client = app.test_client()
    client.environ_base["HTTP_X_WORKER_TOKEN"] = "test-token"
    return client


@pytest.fixture
def desktop(require, monkeypatch):
    from tests.support.desktop import PROGRAMS, Desktop

    missing = [name for name in PROGRAMS if not shutil.which(name)]
    require(not missing, f"a desktop needs {', '.join(missing)}")
    desktop = Desktop()
    try:
        desktop.start(monkeypatch)
        yield desktop
    finally:
        desktop.close()


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """The links that a browser has been asked to open."""
    browser, links = tmp_path / "browser", tmp_path / "links"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {links}\n')
    browser.chmod(0o755)
    links.touch()
    monkeypatch.setenv("BROWSER", str(browser))
    return lambda: links.read_text().split()


def pytest_collection_modifyitems(config, items):
    if not (EVERYTHING or config.getoption("--slow")):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip("slow: pass --slow, or run .ci/run"))
    # The folders with the longest tests go first, or one core would end the run alone.
    first = ("end_to_end", "dashboard", "faults", "worker", "plugins")
    items.sort(key=lambda item: first.index(folder) if (folder := item.path.parent.name) in first else len(first))


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX signals, permissions or shell")
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux's processes, services or desktop")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that only .ci/run runs otherwise")
    parser.addoption("--small-disk", action="store_true", help="for the fault tests, which run themselves again")
