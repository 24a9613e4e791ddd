"""The manual's examples run, and its tables leave nothing out."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import CHECKOUT
from totalrecall.cli.main import cli
from totalrecall.mcp.tools import TOOLS
from totalrecall.sdk import TotalRecall
from totalrecall.settings import Settings


def page(name):
    return (CHECKOUT / "docs" / name).read_text()


def examples(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("name", ["sdk.md", "contexts.md"])
def test_the_python_examples(name):
    for example in examples(name, "python"):
        exec(example, {})


@pytest.mark.parametrize("name", ["cli.md", "rest.md", "contexts.md"])
@pytest.mark.slow
@pytest.mark.posix
def test_the_shell_examples(name, shop, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    done = subprocess.run(["bash", "-ec", "\n".join(examples(name, "sh"))], cwd=shop, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Jobs go to SQS" in done.stdout


def test_the_mcp_examples(tool):
    for call, reply in zip(map(json.loads, examples("mcp.md", "json")), examples("mcp.md", "text"), strict=True):
        assert reply.strip() in tool(call["name"], **call["arguments"])


def test_everything_public_is_in_the_manual(app):
    expected = {
        "sdk.md": [f"`{name}`" for name in dir(TotalRecall) if not name.startswith("_")],
        "cli.md": [f"`{name}`" for name in cli.commands],
        "mcp.md": [f"`{name}`" for name in TOOLS],
        "rest.md": [f"{path}`" for path in app.api_doc["paths"]],
        "configuration.md": [f"`{key}`" for key in Settings().by_key()],
    }
    assert [(name, item) for name, items in expected.items() for item in items if item not in page(name)] == []


def test_links_lead_somewhere():
    for file in [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", file.read_text()):
            assert (file.parent / target).exists(), (file, target)


def test_the_layout_is_the_documented_one():
    listed = set(re.findall(r"`(totalrecall/\w+(?:/|\.py))`", page("architecture.md")))
    packages = {f"totalrecall/{file.parent.name}/" for file in CHECKOUT.glob("totalrecall/*/__init__.py")}
    assert (packages - listed, [path for path in listed if not (CHECKOUT / path).exists()]) == (set(), [])


def test_adapters_reach_nothing_behind_the_core():
    allowed = {"catch_up", "clock", "close", "config", "drain", "home", "prepare_to_search"}
    files = [
        file for name in ("cli", "mcp", "sdk", "worker") for file in (CHECKOUT / "totalrecall" / name).rglob("*.py")
    ]
    reached = {name for file in files for name in re.findall(r"core(?:\(\))?\.([a-z_]+)", file.read_text())}
    assert "catch_up" in reached
    assert reached <= allowed
