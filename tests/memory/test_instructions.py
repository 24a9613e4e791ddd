"""The repository's own instructions are not repeated, and are added to only on request."""

import pytest

from tests.support import cli
from tests.support.sessions import deliver
from tests.support.shortcuts import answer_hook
from totalrecall import InvalidInput
from totalrecall.errors import RecallError

RULE = "Never use floats for money."


@pytest.fixture
def rule(memory, session):
    session.start()
    return memory.store_knowledge("constraint", RULE, RULE, files=["shop/cart.py"])


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
@pytest.mark.parametrize(
    ("text", "is_told"),
    [
        ("# Style\n\n- **Never** use floats for money values. Round late.\n", False),
        ("Use floats for money.", True),
        ("Never use floats for weights.\nMoney is shown in euros.", True),
    ],
)
def test_what_the_repository_says_is_not_told_again(rule, new_session, shop, name, text, is_told):
    (shop / name).write_text(text)
    told = [new_session().start(), new_session().read("shop/cart.py"), new_session().prompt("Floats for money?")]
    assert [RULE in text for text in told] == [is_told] * 3


@pytest.mark.parametrize(
    ("editor", "name", "is_told"),
    [
        ("codex", "AGENTS.md", False),
        ("codex", "CLAUDE.md", True),
        ("gemini-cli", "GEMINI.md", False),
        ("gemini-cli", "AGENTS.md", True),
    ],
)
def test_an_editor_is_told_what_stands_in_a_file_that_it_does_not_read(rule, core, shop, editor, name, is_told):
    (shop / name).write_text(RULE)
    record = deliver(core, "SessionStart", {"session_id": "next", "cwd": str(shop), "source": "startup"}, editor)
    assert (RULE in answer_hook(core, record)) == is_told


@pytest.mark.parametrize("surface", ["sdk", "cli", "rest"])
def test_a_rule_is_added_once_with_the_files_line_endings(rule, memory, api, shop, surface):
    (shop / "AGENTS.md").write_bytes(b"# Shop\r\n\r\nRun make.")
    for _ in range(2):
        {
            "sdk": lambda: memory.write_down(rule),
            "cli": lambda: cli("review", "write-down", rule, cwd=shop),
            "rest": lambda: api.post(f"/api/memories/{rule}/write-down", json={}),
        }[surface]()
        assert (shop / "AGENTS.md").read_bytes() == b"# Shop\r\n\r\nRun make.\r\n\r\n- Never use floats for money.\r\n"
    assert not (shop / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    ("files", "holding"),
    [
        ({}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "", "AGENTS.md": ""}, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": ""}, ["AGENTS.md"]),
    ],
)
def test_it_goes_where_every_editor_reads_it(rule, memory, shop, files, holding):
    for name, text in files.items():
        (shop / name).write_text(text)
    memory.write_down(rule)
    assert [file.name for file in sorted(shop.glob("*.md")) if RULE in file.read_text()] == holding


def test_a_noticed_rule_is_confirmed_first_and_confirming_writes_nothing(memory, session, shop):
    session.prompt(RULE)
    with pytest.raises(InvalidInput, match="confirm it first"):
        memory.write_down(2)
    memory.review_memory(2, "confirm")
    assert not (shop / "CLAUDE.md").exists()


def test_a_file_that_cannot_take_it_is_left_alone(rule, memory, shop, tmp_path):
    (tmp_path / "elsewhere").write_text("mine")
    (shop / "CLAUDE.md").symlink_to(tmp_path / "elsewhere")
    (shop / "AGENTS.md").write_text("Café", encoding="utf-16")
    for name, problem in (("CLAUDE.md", "leaves the repository"), ("AGENTS.md", "not UTF-8")):
        before = (shop / name).read_bytes()
        with pytest.raises(RecallError, match=problem):
            memory.write_down(rule, name)
        assert (shop / name).read_bytes() == before
