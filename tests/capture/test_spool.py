import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, files_holding
from tests.support.sessions import deliver
from totalrecall import hook
from totalrecall.capture.spool import events_in
from totalrecall.model.records import Scope

PAYLOADS = [json.loads(path.read_text()) for path in sorted((DATA / "hook-payloads/claude-code").iterdir())]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "content", "lines"]), inner),
    max_leaves=5,
)


def command(shop, **fields):
    return {"session_id": "s", "cwd": str(shop), "tool_name": "Bash", "tool_input": {"command": "make"}} | fields


def count(core, kind="observation"):
    return core.store.memories.count(Scope(kinds=(kind,)))


def test_an_event_seen_twice_is_stored_once_and_a_command_run_twice_twice(core, shop):
    for call in ("toolu_0123456789abcdef", "toolu_0123456789abcdef", "toolu_fedcba9876543210", None, None):
        deliver(core, "PostToolUse", command(shop, tool_use_id=call))
    core.spool.drain(30)
    assert count(core) == 4


def test_a_crash_between_commit_and_deletion_repeats_nothing(core, shop, home):
    deliver(core, "PostToolUse", command(shop))
    [file] = home.spool.iterdir()
    record = file.read_bytes()
    core.spool.drain(30)
    file.write_bytes(record)
    core.spool.drain(30)
    assert (count(core), events_in(home.spool)) == (1, [])


@pytest.mark.parametrize("prefix", [b"\xef\xbb\xbf", b"\xef\xbb\xbf" * 2, b"\r\n"])
def test_a_payload_behind_a_bom_or_blank_line_is_read(core, shop, prefix):
    deliver(core, "PostToolUse", prefix + json.dumps(command(shop), indent=1).replace("\n", "\r\n").encode())
    core.spool.drain(30)
    assert count(core) == 1


def test_a_malformed_event_is_set_aside_redacted_and_blocks_no_other(core, shop, home):
    deliver(core, "PostToolUse", b'{"stdout": "a\\nDB_PASSWORD=not-a-real-pw-7731\\n')
    deliver(core, "PostToolUse", command(shop))
    core.spool.drain(30)
    assert count(core) == 1
    assert files_holding(home.set_aside, "DB_PASSWORD")
    assert files_holding(home.root, "not-a-real-pw") == []
    assert "not valid JSON" in core.health.problems()[0]


def test_events_that_keep_failing_are_kept_reported_and_replayed(core, session, new_session, home, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("totalrecall.capture.drafts.describe", lambda *_: 1 / 0)
        for number in range(20):
            session.run(f"make {number}", "PAY_TOKEN=made-up-55aa66bb")
        assert "could not process 20 events" in new_session().start()
    assert files_holding(home.root, "55aa66bb") == []
    core.spool.retry_set_aside()
    core.spool.drain(30)
    assert (count(core), core.health.problems()) == (20, [])


def test_a_payload_cut_at_the_limit_still_gives_its_command(core, shop, monkeypatch):
    monkeypatch.setattr(hook, "MAX_INPUT", 5000)
    deliver(core, "PostToolUse", json.dumps(command(shop, tool_response={"stdout": "x\n" * 9000})).encode()[:5000])
    core.spool.drain(30)
    assert (count(core), core.health.problems()) == (1, [])


@given(st.sampled_from(PAYLOADS), st.data())
def test_a_field_of_any_shape_never_crashes_capture(core, home, payload, data):
    changed = json.loads(json.dumps(payload))
    holder = data.draw(st.sampled_from([changed, *(v for v in changed.values() if isinstance(v, dict) and v)]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(JSON)
    deliver(core, payload["hook_event_name"], changed)
    core.spool.drain(30)
    assert events_in(home.spool) == events_in(home.set_aside) == []


@pytest.mark.parametrize("field", ["cwd", "transcript_path", "session_id", "prompt"])
def test_a_nul_in_any_field_is_stored_and_can_be_forgotten(core, clock, shop, field):
    payload = {"session_id": "s", "cwd": str(shop), "transcript_path": "/t.jsonl", "prompt": "rename foo to bar"}
    deliver(core, "UserPromptSubmit", payload | {field: f"{payload[field]} \0 and more"})
    core.spool.drain(30)
    clock.advance(hours=1)
    core.history.fill_in()
    assert (core.store.memories.total(), core.health.problems()) == (1, [])
    saved = core.save.observation("shop", type="note", title="Nul", content="some words \0 and some more words")
    assert core.forgetting.forget(saved.id).ids == [saved.id]


def test_capture_leaves_the_repository_byte_for_byte_the_same(session, shop):
    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in shop.rglob("*")}

    before = snapshot()
    for number in range(10):
        session.read(f"folder{number}/a.py")
        session.edit(f"folder{number}/a.py")
    session.reply("Edited ten files.")
    assert snapshot() == before
