import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import CHECKOUT, DATA, cli, cli_json, eventually, files_holding
from tests.support.sessions import Session, deliver
from tests.support.shortcuts import briefing_of
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.editors import EDITORS
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.operations.sessions import ReadConversation

TRANSCRIPTS = DATA / "transcripts"
PLACES = {
    "claude-code": ".claude/projects/-home-dev-shop",
    "codex": ".codex/sessions/2026/12/25",
    "gemini-cli": ".gemini/tmp/shop/chats",
}


def everything(core, *kinds):
    return core.store.memories.oldest(Scope(kinds=kinds), 100_000)


def turns(folder, *said, session="s", minute=0):
    """A Claude Code transcript."""
    records = (
        {
            "type": "assistant" if number % 2 else "user",
            "sessionId": session,
            "cwd": str(folder),
            "uuid": f"{session}-{number:020}",
            "timestamp": f"2026-03-14T09:{minute:02}:{number % 60:02}Z",
            "message": {"content": text},
        }
        for number, text in enumerate(said)
    )
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("saved_as", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")])
@pytest.mark.parametrize("editor", PLACES)
def test_each_editors_history_is_found_and_gives_the_same_story(core, editor, saved_as):
    (folder := Path.home() / PLACES[editor]).mkdir(parents=True)
    (folder.parent / ".project_root").write_text("/home/dev/shop")
    (folder / "t.jsonl").write_bytes(saved_as((TRANSCRIPTS / f"{editor}-main.jsonl").read_bytes()))
    assert core.history.read(find_transcripts(Home.locate())).bad_lines == 0
    briefing = briefing_of(core, "shop")
    for known in ("we keep money in integer cents", "Outcome: Fixed: total()", "shop/cart.py", "Passing: `python3"):
        assert known in briefing
    assert {m.created_at // 10**7 for m in everything(core)} == {179821}  # when they were recorded
    assert not any("Recalled from" in m.content or "_context>" in m.content for m in everything(core))


@pytest.mark.parametrize("editor", ["codex", "gemini-cli"])
def test_what_hooks_captured_is_not_stored_again(core, editor):
    for path in sorted((DATA / "hook-payloads" / editor).iterdir()):
        deliver(core, json.loads(path.read_text())["hook_event_name"], path.read_bytes(), editor)
    core.spool.drain(30)
    captured = [m.title for m in everything(core)]
    assert {"Failed: python3 -m unittest -q", "Edited shop/cart.py", "Created NOTES.md"} <= set(captured)
    assert core.history.read([TRANSCRIPTS / f"{editor}-main.jsonl"]).events == 0
    assert [m.title for m in everything(core)] == captured


@pytest.mark.parametrize("editor", PLACES)
def test_a_file_read_as_it_grows_gives_what_the_whole_gives(core, tmp_path, editor):
    data, file = (TRANSCRIPTS / f"{editor}-main.jsonl").read_bytes(), tmp_path / "t.jsonl"
    for end in [*range(0, len(data), 1500), len(data)]:
        file.write_bytes(data[:end])
        core.history.read([file])
    cli("import-history", file, "--project", "x")
    os.environ["TOTALRECALL_DATA_DIR"] = str(tmp_path / "whole")
    cli("import-history", file)
    assert cli_json("status")["memories"] == len(everything(core))


def test_a_fork_adds_only_its_own_turn(core):
    core.history.read([TRANSCRIPTS / "claude-code-main.jsonl"])
    before = {m.id for m in everything(core)}
    core.history.read([TRANSCRIPTS / "claude-code-fork.jsonl"])
    new = [m.content for m in everything(core, "prompt", "message", "observation") if m.id not in before]
    assert len(new) == 2
    assert not set(new) & {m.content for m in everything(core) if m.id in before}


def test_secrets_bad_lines_and_what_was_forgotten_stay_out(core, shop, home, tmp_path):
    said = ("export PAY_TOKEN=made-up-55aa66bb <private>my address</private>", "The codename is bluefinch.")
    (file := tmp_path / "t.jsonl").write_text("{oops\n" + turns(shop, *said) + "[]")
    assert "Skipped 2 lines" in cli("import-history", file)
    core.forgetting.forget(everything(core, "message")[0].id)
    shutil.copy(file, tmp_path / "copy.jsonl")
    assert cli_json("import-history", tmp_path / "copy.jsonl")["events"] == 0
    assert [files_holding(home.root, text) for text in ("55aa66bb", "my address", "bluefinch")] == [[], [], []]


def test_excluded_folders_are_neither_captured_nor_imported(core, shop, tmp_path, new_session):
    cli("config", "set", "capture.exclude", str(shop))
    session = new_session(shop / "shop")
    session.prompt("Plan the merger")
    session.folder = tmp_path
    session.prompt("And go on with it here")
    new_session(tmp_path).edit("shop/cart.py")
    (file := tmp_path / "t.jsonl").write_text(turns(shop, "Plan the merger"))
    assert (cli_json("import-history", file)["excluded"], everything(core)) == (1, [])
    cli("config", "set", "capture.exclude", f"{shop}ping")
    assert cli_json("import-history", file)["events"] == 1


def test_what_was_said_during_a_pause_is_not_imported(core, shop, home, tmp_path):
    home.pauses.write_text("1773478860000 1773478920000\n")  # 09:01 to 09:02
    (file := tmp_path / "t.jsonl").write_text(turns(shop, "Before") + turns(shop, "During", minute=1))
    core.history.read([file])
    assert [m.content for m in everything(core)] == ["Before"]


def test_the_newest_is_embedded_first(core, shop, tmp_path, model):
    for minute in (30, 10):
        (file := tmp_path / f"{minute}.jsonl").write_text(
            turns(shop, f"At {minute}", session=str(minute), minute=minute)
        )
        core.history.read([file])
    core.indexer.embed_waiting(1)
    assert [m.content for m in everything(core) if core.store.vectors.first_of(m.id)] == ["At 30"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
@pytest.mark.posix
def test_an_interrupted_import_resumes(core, shop, tmp_path, how):
    for name in "abc":
        said = (f"Rename the {name} widget number {number}" for number in range(2000))
        (tmp_path / f"{name}.jsonl").write_text(turns(shop, *said, session=name))
    files = sorted(tmp_path.glob("*.jsonl"))
    with subprocess.Popen([sys.executable, "-m", "totalrecall", "import-history", *files]) as process:
        eventually(core.store.memories.total)
        process.send_signal(how)
    assert core.store.memories.total() < 6003
    cli("import-history", *files)
    assert (core.store.memories.total(), core.store.integrity.keyword_index_agrees()) == (6003, True)


def test_the_worker_fills_in_what_hooks_missed(core, shop, home, tmp_path, worker):
    session = Session.through_hooks(home, shop)
    said = ("Add refunds", "Half way there.", "Go on with them", "Refunds are written.")
    (file := tmp_path / "t.jsonl").write_text(turns(shop, *said, session=session.id))
    session.send("Stop", last_assistant_message=said[3], prompt_id=f"{session.id}-{2:020}", transcript_path=str(file))
    eventually(lambda: tuple(m.content for m in ReadConversation(key=session.id).run(core)) == said)


def test_setup_offers_history_and_a_wrong_path_is_named(tmp_path):
    (folder := Path.home() / PLACES["codex"]).mkdir(parents=True)
    shutil.copy(TRANSCRIPTS / "codex-main.jsonl", folder)
    assert "totalrecall import-history" in cli("setup")
    assert "Read 1 transcript" in cli("setup", "--yes")
    assert "does not exist" in cli("import-history", tmp_path / "nothing", status=1)
    assert "Not a transcript" in cli("import-history", CHECKOUT / "README.md", status=1)


def test_the_public_transcripts_leave_no_machine_text(core):
    if not (public := CHECKOUT.parent / "shared/data/transcripts").is_dir():
        pytest.skip("the public transcripts are not beside this checkout")
    report = core.history.read(find_transcripts(Home.locate(), [public]))
    assert (report.bad_lines, [Path(name).name for name in report.not_transcripts]) == (
        0,
        ["windsurf-session-simple.jsonl"],
    )
    assert not [
        m.content for m in everything(core, "prompt") if m.content.startswith(("<", "Warmup", "Caveat", "[Req"))
    ]
    told = [
        line for project in core.store.projects.all() for line in briefing_of(core, project.name).splitlines()[1:-1]
    ]
    assert sum(line.startswith("Asked: ") for line in told) > 3
    assert not [line for line in told if '{"' in line or "</" in line]


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places_in(item)


ODD = st.sampled_from([None, 7, -1e99, True, "", "\0", "\ud800", "{", [], [None], ["x"], {}, {"text": 1}])


@given(st.sampled_from(sorted(PLACES)), st.data())
def test_no_change_of_shape_breaks_a_reader(name, data):
    [editor] = [editor for editor in EDITORS if editor.name == name]
    records = list(map(json.loads, (TRANSCRIPTS / f"{name}-main.jsonl").read_text().splitlines()))
    places = [place for record in records for place in places_in(record)]
    for number in data.draw(st.lists(st.integers(0, len(places) - 1), min_size=30, max_size=30)):
        places[number][0][places[number][1]] = data.draw(ODD)
    for reader in {editor.reader for editor in EDITORS} - {None}:  # another editor's reader too
        assert all(event.session for event in reader(editor.name, Path("a/b/t.jsonl"), 0).read(records))


@given(st.sampled_from(sorted((DATA / "hook-payloads").rglob("*.json"))), st.data())
def test_no_change_of_shape_breaks_a_hook_payload(path, data):
    payload = json.loads(path.read_text())
    parent, key = data.draw(st.sampled_from(list(places_in(payload))))
    parent[key] = data.draw(ODD)
    payload |= dict.fromkeys(("session_id", "trajectory_id", "taskId"), "s")
    for editor in EDITORS:
        assert all(event.session == "s" for name in editor.roles for event in editor.read_hook(name, payload, 0))


def test_a_transcript_that_names_its_folder_by_a_hash_is_excluded_too(core):
    core.config.set("capture.exclude", "/home/dev/shop")
    report = core.history.read([TRANSCRIPTS / "gemini-cli-main.jsonl"])
    assert (report.excluded > 0, core.store.memories.total()) == (True, 0)


def test_what_a_hook_injected_is_not_imported(core):
    file, injected = TRANSCRIPTS / "claude-code-main.jsonl", "Recalled from earlier sessions"
    assert any(injected in line for line in file.read_text().splitlines() if "hook_additional_context" in line)
    assert core.history.read([file]).events
    assert not files_holding(core.home.root, injected)


def test_an_old_session_has_ended_however_new_its_file_is(core, shop, tmp_path):
    (copied := tmp_path / "copied.jsonl").write_text(turns(shop, "Add refunds", "They are written."))
    cli("import-history", str(copied))
    session = core.store.sessions.with_key("s")
    assert session.completed_at == session.last_event_at
