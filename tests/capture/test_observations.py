import json

import pytest

from tests.support import files_holding
from totalrecall.model.records import Scope


@pytest.fixture
def stored(core):
    return lambda kind="observation": core.store.memories.oldest(Scope(kinds=(kind,)), 100)


def test_an_edit_keeps_its_file_and_a_short_diff(session, stored):
    session.edit("shop/cart.py", "def total():\n    return 1", "def total():\n    return 2")
    [edit] = stored()
    assert (edit.type, edit.files_modified, edit.concepts) == ("file-write", ["shop/cart.py"], ["total", "cart"])
    assert edit.content == " def total():\n-    return 1\n+    return 2"
    assert edit.details.narrative == "Edited shop/cart.py: 1 line added, 1 line removed."


def test_the_text_of_a_read_file_is_never_stored(session, stored, home):
    session.read("notes.txt", "zanzibar")
    session.run("cat notes.txt", "zanzibar")
    session.tool("Grep", {"pattern": "bar"}, {"content": "notes.txt:1:zanzibar"})
    assert [(m.type, m.files_read) for m in stored()] == [
        (name, ["notes.txt"]) for name in ("file-read", "command", "research")
    ]
    assert files_holding(home.root, "zanzibar") == []


def test_of_a_file_of_secrets_only_the_names_are_kept(session, stored, home):
    session.edit(".env", "", "STRIPE=zanzibar\n")
    session.run("cat .env", "DB_PASSWORD=not-a-real-pw\nSTRIPE=zanzibar")
    assert [m.content for m in stored()] == ["Sets STRIPE", "$ cat .env\nSets DB_PASSWORD, STRIPE"]
    assert files_holding(home.root, "zanzibar") == []


def test_names_are_kept_from_coloured_output_too(session, stored):
    session.run("grep --color=always DB .env", "\x1b[01;31mDB_PASSWORD\x1b[m=not-a-real-pw")
    assert stored()[0].content.endswith("Sets DB_PASSWORD")


def test_a_failure_keeps_its_error_out_of_long_output(session, stored):
    noise = "\n".join(f"collected item {number}" for number in range(500))
    session.fail("pytest -q", f"{noise}\n\x1b[31mE   KeyError: 'tax'\x1b[0m\n{noise}\n1 failed")
    [run] = stored()
    assert (run.title, run.details.error) == ("Failed: pytest -q", "KeyError: 'tax'")
    assert len(run.content.splitlines()) < 20


def test_a_pipe_does_not_hide_a_failing_test_run(session, stored):
    session.run("pytest 2>&1 | tail -3", "FAILED tests/test_cart.py::test_tax\n1 failed, 3 passed")
    session.run("pytest 2>&1 | tail -3", "4 passed, 0 failed")
    assert [m.details.outcome for m in stored()] == ["failed", "passed"]


def test_a_commit_is_a_record_beside_its_command(session, stored, core):
    session.run("git add cart.py && git commit -m 'Round totals'", "[main 1a2b3c4] Round totals")
    command, commit = stored()
    assert (command.type, commit.type, commit.files_read) == ("command", "commit", ["cart.py"])
    assert core.store.memories.sources(commit.id) == [command.id]


def test_other_tools_json_is_made_readable(session, stored):
    session.tool("mcp__tracker__get", {"id": 7}, [{"type": "text", "text": json.dumps({"issue": {"state": "open"}})}])
    assert [(m.title, m.content) for m in stored()] == [("Asked tracker (get) id: 7", "state: open")]


def test_our_own_text_is_never_captured(session, new_session, memory, stored):
    memory.store_knowledge("constraint", "Package manager", "use pnpm here")
    sizes = set()
    for _ in range(5):
        later = new_session()
        briefing = later.start()
        sizes.add(len(briefing.partition("\n## Where")[0].removesuffix("\n</totalrecall>")))
        later.prompt(f"{briefing}\nrename foo to bar")
        later.tool("mcp__totalrecall__search", {"query": "manager"}, [{"text": "use pnpm here"}])
        later.run("totalrecall search manager", "use pnpm here")
    assert len(sizes) == 1
    assert [hit.kind for hit in memory.hybrid_search("pnpm")] == ["knowledge"]
    assert {prompt.content for prompt in stored("prompt")} == {"rename foo to bar"}


def test_a_lone_surrogate_is_replaced_and_blocks_nothing(session, memory):
    session.run("./odd", "ok \udc9f end")
    session.run("./after", "fine")
    assert memory.hybrid_search("odd")[0].content == "$ ./odd\nok \ufffd end"
    assert memory.hybrid_search("fine")


def test_a_huge_prompt_keeps_its_head_and_tail(session, stored):
    session.prompt("first " + "filler " * 100_000 + "last")
    [prompt] = stored("prompt")
    assert (prompt.content[:5], prompt.content[-4:]) == ("first", "last")
    assert len(prompt.content.encode()) <= 100 * 1024
