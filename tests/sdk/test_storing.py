import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from totalrecall import InvalidInput, StoreUnavailable, create_total_recall


def test_a_repeat_gives_minus_one_but_another_edit_does_not(memory):
    def store(content, at):
        return memory.store_observation("file-write", "Edited a.py", content, files=["a.py"], created_at=at)

    noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
    assert [store("+1", noon), store("+1", noon), store("+2", noon)] == [1, -1, 2]
    assert store("+1", noon + timedelta(hours=1)) == 3


def test_a_rotated_secret_does_not_make_a_note_new(memory):
    assert memory.store_observation("note", "Deploy", "API_TOKEN=made-up-1111") > 0
    assert memory.store_observation("note", "Deploy", "API_TOKEN=made-up-2222") == -1


def test_knowledge_keeps_its_metadata_and_relative_paths(memory, shop):
    metadata = {"reason": "ACID", "alternatives": ["MongoDB"]}
    memory.store_knowledge("Decision", "Database", "PostgreSQL", metadata=metadata, files=[str(shop / "db.py")])
    [found] = memory.search("mongodb").observations
    assert (found.type, found.details["reason"], found.files_read) == ("decision", "ACID", ["db.py"])


def test_a_summary_keeps_every_field(memory):
    memory.store_summary("Added login", learned="Tokens expire", next_steps="Add logout")
    [found] = memory.search("logout").summaries
    assert (found.notes, found.learned, found.next_steps, found.request) == (
        "Added login",
        "Tokens expire",
        "Add logout",
        None,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"title": "x" * 501}, "title.*500"),
        ({"title": " "}, "title"),
        ({"content": "é" * 60_000}, "content.*100 KB"),
        ({"content": None}, "content"),
        ({"concepts": [1]}, "concepts"),
        ({"created_at": "01/02/2026"}, "created_at"),
    ],
)
def test_bad_input_is_refused_by_name_and_stores_nothing(memory, core, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        memory.store_observation(**{"type": "note", "title": "t", "content": "c"} | arguments)
    assert core.store.projects.all() == []


def test_input_at_the_limits_is_kept_whole(memory):
    memory.store_observation("note", "t" * 500, "word " * 20_480)
    [found] = memory.hybrid_search("word")
    assert (len(found.title), len(found.content)) == (500, 102_400)


def test_the_repeated_hour_is_stored_as_utc(memory, time_zone):
    time_zone("America/New_York")
    for at in ("2031-11-02T06:15Z", "2031-11-02T05:45Z"):
        memory.store_observation("note", at, "clocks", created_at=at)
    found = sorted(memory.search("clocks").observations, key=lambda note: note.created_at)
    assert [f"{note.created_at:%H:%M%z}" for note in found] == ["05:45+0000", "06:15+0000"]


def test_one_instance_serves_many_threads(memory):
    def work(number):
        saved = memory.store_observation("note", f"Note n{number}", "text")
        return memory.hybrid_search(f"n{number}")[0].id == saved

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(100)))


def test_a_closed_memory_says_so():
    with create_total_recall("shop") as memory:
        pass
    with pytest.raises(StoreUnavailable, match="closed"):
        memory.search("x")


@pytest.mark.parametrize("code", ["import totalrecall.sdk", "import totalrecall.cli.main"])
def test_importing_loads_nothing_heavy(code):
    script = f"{code}; import sys; print({{'flask', 'numpy', 'onnxruntime', 'pydantic'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_what_only_looks_like_a_repeat_is_kept(memory):
    assert memory.store_summary("Ran nightly", created_at="2026-01-01") != memory.store_summary("Ran nightly")
    assert min(memory.store_observation("note", "Same", "text", content_session_id=key) for key in "ab") > 0
    rule = memory.store_knowledge("constraint", "Money", "Integer cents")
    memory.store_knowledge("constraint", "Money", "Integer cents", severity="hard")
    assert memory.get_observations_by_ids([rule])[0].details["severity"] == "hard"


def test_a_message_index_is_used_once(memory):
    memory.store_conversation_message("s", "user", "first", 0)
    with pytest.raises(InvalidInput, match="message_index"):
        memory.store_conversation_message("s", "user", "second", 0)
    assert len(memory.get_conversation_messages("s")) == 1
