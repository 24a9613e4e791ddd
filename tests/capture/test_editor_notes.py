from pathlib import Path

import pytest

from tests.capture.test_history import turns
from tests.support import cli, cli_json, eventually, files_holding
from tests.support.sessions import context_of, deliver
from tests.support.shortcuts import answer_hook
from totalrecall.model.records import Scope
from totalrecall.service.control import WorkerControl

NOTE = """---
name: Ledger exports
description: Why exports wait
type: project
---
The ledger export deadlocks unless the reconciler is paused first.
"""


@pytest.fixture
def note(shop):
    (folder := Path.home() / ".claude/projects/-shop/memory").mkdir(parents=True)
    (folder.parent / "0a1b2c3d-0000-4000.jsonl").write_text(turns(shop, "Hello", "Hi.", session="0a1b2c3d-0000-4000"))
    (folder / "MEMORY.md").write_text("# Memory\n\n- [Ledger exports](ledger.md) - why they wait\n")
    (path := folder / "ledger.md").write_text(NOTE)
    return path


def notes(core):
    return core.store.memories.oldest(Scope(type="editor-note"), 10)


@pytest.mark.parametrize("saved", [NOTE.encode(), NOTE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_note_joins_the_project_of_its_transcripts_and_is_left_as_it_is(note, core, tool, saved):
    note.write_bytes(saved)
    assert cli_json("import-history")["notes"] == 1
    [stored] = notes(core)
    assert (stored.project, stored.title, stored.details.subtitle) == ("shop", "Ledger exports", "Why exports wait")
    assert stored.content == NOTE.splitlines()[-1]
    assert all(isinstance(value, str) for value in stored.details.as_dict().values())
    assert f"#{stored.id}" in tool("search", query="reconciler")
    assert cli_json("import-history")["notes"] == 0
    assert note.read_bytes() == saved


def test_front_matter_that_is_not_yaml_loses_no_text_and_secrets_stay_out(note, core, home):
    secret = "ghp_" + "a1B2" * 9
    note.write_text(NOTE.replace("Why exports", "Why: exports") + secret)
    cli("import-history")
    assert "Why: exports wait" in notes(core)[0].content
    assert not files_holding(home.root, secret)


def test_it_follows_its_file_until_it_is_forgotten(note, core):
    cli("import-history")
    [first] = notes(core)
    note.write_text(NOTE.replace("paused", "drained"))
    core.editor_notes.follow()
    assert [(one.id, "drained" in one.content) for one in notes(core)] == [(first.id, True)]
    note.unlink()
    core.editor_notes.follow()
    assert notes(core) == []
    note.write_text(NOTE)
    core.editor_notes.follow()
    core.forgetting.forget(notes(core)[0].id)
    for step in (lambda: note.write_text(f"{NOTE}More."), note.unlink, lambda: note.write_text(NOTE)):
        step()
        core.editor_notes.follow()
        assert notes(core) == []


def test_an_excluded_folders_notes_stay_out(note, core, shop):
    cli("import-history", "--exclude", shop)
    core.editor_notes.follow()
    cli("import-history")  # which does not forget the option
    assert notes(core) == []
    cli("config", "set", "capture.exclude", "")
    cli("import-history")
    cli("config", "set", "capture.exclude", shop)
    note.write_text(f"{NOTE}Private.")
    cli("import-history")
    assert "Private" not in notes(core)[0].content


def test_the_worker_reads_them_unasked(note, core, home):
    core.history.read(list(note.parent.parent.glob("*.jsonl")))
    assert notes(core) == []
    WorkerControl(home).start()
    eventually(lambda: notes(core))


def test_only_other_editors_are_reminded_of_it(note, core, session, shop):
    cli("import-history")
    prompt = "Why does the ledger export deadlock with the reconciler?"
    assert "paused first" not in session.start() + session.prompt(prompt)
    payload = {"session_id": "other", "cwd": str(shop), "hook_event_name": "UserPromptSubmit", "prompt": prompt}
    assert "paused first" in context_of(answer_hook(core, deliver(core, "UserPromptSubmit", payload, "codex")))
