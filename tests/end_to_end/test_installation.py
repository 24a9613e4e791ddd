"""The ways to install, each from a copy of the checkout that is deleted afterwards."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
import uv

from tests.support import CHECKOUT, DOWNLOAD_VARIABLES, eventually, git, make_repository
from tests.support.sessions import CLAUDE, Session
from totalrecall.service.control import WorkerControl


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name, value in DOWNLOAD_VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIP_CACHE_DIR", str(CHECKOUT / ".cache" / "pip"))
    monkeypatch.setenv("PIP_COMPILE", "0")  # most of what is installed is never imported
    monkeypatch.setenv("UV_CACHE_DIR", str(CHECKOUT / ".cache" / "uv"))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    CLAUDE.folder.mkdir()
    folder = make_repository(tmp_path / "a clone")
    unwanted = shutil.ignore_patterns(".*", "node_modules", "tests", "build", "__pycache__", "*.egg-info")
    shutil.copytree(CHECKOUT, folder, ignore=unwanted, dirs_exist_ok=True)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "All")
    return folder


def run(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in files}


def assert_nothing_is_left_out():
    """pyproject.toml names each package and each kind of data file."""
    [packages] = Path.home().glob(".local/share/**/lib/python*/site-packages")
    folders = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
    for package, source in folders.items():
        assert files_in(CHECKOUT / source) - files_in(packages / package.replace(".", "/")) == set()


def assert_remembers(home, shop):
    assert_nothing_is_left_out()
    assert "~/.local/share/" in CLAUDE.registered_hooks()["SessionStart"]
    Session.through_hooks(home, shop).prompt("Decision: money is integer cents.")
    # The installed hook has the real deadlines, which a busy machine may miss.
    eventually(lambda: "money is integer cents" in Session.through_hooks(home, shop).start())
    assert httpx.get(f"{WorkerControl(home).address().url}/static/main.js", trust_env=False).status_code == 200


@pytest.mark.slow
@pytest.mark.posix
def test_the_readmes_command_installs_downloads_and_wires(clone, home, shop, monkeypatch, model_folder):
    monkeypatch.delenv("HF_HUB_OFFLINE")
    output = run(sys.executable, clone / "packaging" / "install.py", "--yes")
    assert "by meaning is ready" in output
    assert git(clone, "status", "--short", "--ignored") == ""
    shutil.rmtree(clone)
    assert "Claude Code" in run(Path.home() / ".local/bin/totalrecall", "status")
    assert_remembers(home, shop)


@pytest.mark.posix
def test_an_installation_that_fails_leaves_the_earlier_one(monkeypatch):
    earlier = Path.home() / ".local/share/totalrecall/venv/of-another-python"
    earlier.mkdir(parents=True)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    done = subprocess.run([sys.executable, CHECKOUT / "packaging" / "install.py"], capture_output=True, text=True)
    assert "pip could not install" in done.stderr
    assert list(earlier.parents[1].glob("*/*")) == [earlier]


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
@pytest.mark.posix
def test_uv_tool_install(clone, home, shop, tmp_path, source):
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(uv.find_uv_bin(), "build", "--wheel", "--out-dir", tmp_path / "dist", clone)
        [target] = (tmp_path / "dist").glob("*.whl")
    run(uv.find_uv_bin(), "tool", "install", target)
    shutil.rmtree(clone)
    run(os.path.expanduser("~/.local/bin/totalrecall"), "setup", "--yes")
    assert_remembers(home, shop)
