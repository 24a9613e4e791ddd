import json

import pytest

from tests.capture.test_history import TRANSCRIPTS, everything, turns
from totalrecall.capture.transcripts import open_transcript


def line(**record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def read(path):
    opened = open_transcript(path)
    return list(opened.events), opened.source.skipped


@pytest.mark.parametrize(
    ("editor", "unstored"),
    [
        ("claude-code", line(cwd="C:\\shop", type="progress", data={"message": {"type": "user"}})),
        ("claude-code", line(type="file-history-snapshot", snapshot={})),
        ("codex", line(timestamp="", type="response_item", payload={"type": "reasoning", "content": "Hm."})),
        ("codex", line(timestamp="", type="event_msg", payload={"type": "token_count"})),
    ],
)
def test_they_count_as_skipped_only_if_they_were_cut_off(tmp_path, editor, unstored):
    transcript, path = (TRANSCRIPTS / f"{editor}-main.jsonl").read_text(), tmp_path / "t.jsonl"
    path.write_text(transcript)
    events, _ = read(path)
    path.write_text(transcript + unstored + unstored[:-3])
    assert read(path) == (events, 1)


def test_a_title_may_name_such_a_line_as_its_sessions_last(core, shop, tmp_path):
    last = line(type="progress", data={"uuid": "inner"}, uuid="last") + line(type="file-history-snapshot", snapshot={})
    titles = line(type="summary", summary="Cart repaired", leafUuid="last")
    titles += line(type="summary", summary="Another session", leafUuid="elsewhere")
    (path := tmp_path / "t.jsonl").write_text(turns(shop, "Fix the cart", "Done.") + last + titles)
    core.history.read([path])
    assert [memory.title for memory in everything(core) if memory.type == "title"] == ["Cart repaired"]


def test_a_line_that_only_holds_such_a_mark_is_stored(core, shop, tmp_path):
    quoted = 'Why is "type":"progress" logged twice?'
    asked = {"sessionId": "s", "cwd": str(shop), "uuid": "u" * 20}
    nested = line(**asked, message={"content": quoted, "extra": {"type": "progress"}}, type="user")
    (path := tmp_path / "t.jsonl").write_text(turns(shop, "Hello there", "Hello.") + nested)
    core.history.read([path])
    assert [prompt.content for prompt in everything(core, "prompt")][-1] == quoted
