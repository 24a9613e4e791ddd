"""The manual's examples run, and its tables leave nothing out."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import CHECKOUT
from tests.support.reference import current_pages
from totalrecall.cli.main import cli
from totalrecall.sdk import TotalRecall

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]
COMMAND = re.compile(r"(?m)(?:^|^\$ |`)totalrecall ([^`\n]+)")


def page(name):
    return (CHECKOUT / "docs/reference" / name).read_text()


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


def test_the_reference_tables_are_those_of_the_code(app):
    stale = [file.name for file, text in current_pages(app.api_doc) if file.read_text("utf-8") != text]
    assert stale == [], "run: python -m tests.support.reference"


def test_every_method_of_the_sdk_is_in_the_manual():
    assert [name for name in dir(TotalRecall) if name[0] != "_" and f"`{name}`" not in page("sdk.md")] == []


def test_the_guides_commands_and_options_exist():
    lines = [line for file in PAGES if file.parent.name == "guide" for line in COMMAND.findall(file.read_text("utf-8"))]
    assert len(lines) > 50
    for line in lines:
        command, words = cli, shlex.split(line, comments=True)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        assert command is not cli, line
        assert {word for word in words if word[0] == "-"} <= {flag for one in command.params for flag in one.opts}, line


def test_the_readmes_lesson_is_learned_and_recalled(new_session, tool):
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    [call] = re.findall(r"```json\n(.*?)```", readme, re.DOTALL)
    with_database = new_session()
    with_database.prompt("Add partial refunds")
    tool("save_lesson", **json.loads(call))
    with_database.end()
    (later := new_session()).prompt("Fix the voucher bug")
    _, heading, lesson, _ = later.fail("pytest -q", "psycopg.OperationalError: connection refused").splitlines()
    assert f"{heading}\n{re.sub('#[0-9]+', '#8', lesson)}" in readme


def test_links_lead_somewhere():
    for file in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", file.read_text("utf-8")):
            target = file.parent / path if path else file
            assert target.exists(), (file, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (file, anchor)


def test_the_layout_is_the_documented_one():
    listed = set(re.findall(r"`(totalrecall/\w+(?:/|\.py))`", page("../internals/architecture.md")))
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
