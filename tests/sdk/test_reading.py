import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, files_holding
from tests.support.sessions import deliver
from totalrecall import InvalidInput, NotFound

TRANSCRIPT = DATA / "transcripts" / "claude-code-main.jsonl"


def notes(memory, count, **options):
    return [memory.store_observation("note", f"Note {number}", "text", **options) for number in range(count)]


def test_pages_neither_skip_nor_repeat_under_writes(memory):
    stored = notes(memory, 25, created_at="2026-01-01")  # all in one millisecond
    seen, cursor = [], None
    for number in range(7):
        page = memory.list_observations(limit=4, cursor=cursor)
        seen += [note.id for note in page.data]
        memory.store_observation("note", f"Meanwhile {number}", "text")
        memory.forget(page.data[-1].id)
        cursor = page.next_cursor
    assert (seen, page.has_more, cursor) == (stored[::-1], False, None)


def test_a_summary_that_grows_keeps_its_place_in_the_pages(memory, new_session):
    sessions = [new_session() for _ in range(3)]
    for session in sessions:
        session.edit("a.py")
    first = memory.list_summaries(limit=1)
    sessions[0].edit("b.py")
    rest = memory.list_summaries(cursor=first.next_cursor)
    assert [summary.session for summary in first.data + rest.data] == [s.id for s in reversed(sessions)]


@given(st.text(min_size=1, max_size=12))
def test_a_made_up_cursor_is_refused(memory, cursor):
    with pytest.raises(InvalidInput, match="cursor"):
        memory.list_observations(cursor=cursor + "!é")


def test_context_timeline_and_ids(memory):
    ids = notes(memory, 5)
    memory.store_summary("Did things")
    memory.store_prompt("s", 1, "Do things")
    context = memory.get_context()
    assert (context.project, [note.id for note in context.relevant_observations]) == ("shop", ids[::-1])
    assert (context.relevant_summaries[0].notes, context.recent_prompts[0].prompt_text) == ("Did things", "Do things")
    assert [note.id for note in memory.get_timeline(ids[2], 1, 5)] == ids[1:]
    assert [note.id for note in memory.get_observations_by_ids([3, 99, 1])] == [3, 1]
    assert vars(memory.get_decay_stats()) == {"total": 5, "stale": 0, "never_accessed": 3, "recently_accessed": 2}


def test_smart_context_ranks_within_its_budget(memory):
    rule = memory.store_knowledge("constraint", "Money", "Integer cents")
    wanted = memory.store_observation("note", "Login", "Tokens expire", created_at="2020-01-01")
    notes(memory, 30)
    assert memory.get_smart_context().items[0].id == rule
    assert memory.get_smart_context(query="login").items[0].id == wanted
    small = memory.get_smart_context(token_budget=10, include_knowledge=False)
    assert 0 < small.tokens_used <= 10
    assert {item.kind for item in small.items} == {"observation"}


def test_a_session_with_its_checkpoint_and_conversation(memory):
    session = memory.get_or_create_session("abc")
    assert (memory.get_checkpoint(session.id), memory.get_latest_project_checkpoint()) == (None, None)
    ids = notes(memory, 12)
    memory.create_checkpoint(session.id, task="Add login", relevant_files=["auth.py"])
    for index, role in ((1, "assistant"), (0, "user"), (0, "user"), (2, "user")):
        memory.store_conversation_message("abc", role, "yes", index)
    memory.complete_session(session.id)
    checkpoint = memory.get_latest_project_checkpoint()
    assert [item.id for item in checkpoint.context_snapshot] == ids[:1:-1]
    assert (checkpoint.task, checkpoint.relevant_files) == ("Add login", ["auth.py"])
    assert [m.role for m in memory.get_conversation_messages("abc")] == ["user", "assistant", "user"]
    assert memory.get_or_create_session("abc").status == "completed"
    with pytest.raises(NotFound):
        memory.complete_session(99)


def test_an_update_is_redacted_and_reaches_both_indexes(model, memory, home):
    saved = memory.store_knowledge("decision", "Choice", "The kitten sleeps on bluefinch", reason="Cosy")
    assert memory.semantic_search("cat napping")
    updated = memory.update_memory(saved, content="Invoices use PAY_TOKEN=made-up-55aa66bb", reason="")
    assert (updated.content, "reason" in updated.details) == ("Invoices use PAY_TOKEN=[REDACTED]", False)
    assert memory.hybrid_search("cat napping kitten") == []
    assert memory.hybrid_search("invoice")[0].id == saved
    with pytest.raises(InvalidInput, match="learned"):
        memory.update_memory(saved, learned="x")


def test_an_edited_summary_is_not_overwritten(memory, session):
    session.prompt("Add partial refunds")
    session.edit("a.py")
    memory.update_memory(memory.get_recent_summaries()[0].id, next_steps="Ask finance")
    session.edit("b.py")
    [summary] = memory.get_recent_summaries()
    assert (summary.request, summary.next_steps) == ("Add partial refunds", "Ask finance")


@pytest.mark.parametrize(
    "saved_as", [lambda data: data, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n{oops\r\n")]
)
def test_a_transcript_is_imported_once_without_machine_text(memory, tmp_path, saved_as):
    (file := tmp_path / "t.jsonl").write_bytes(saved_as(TRANSCRIPT.read_bytes()))
    assert [memory.import_conversation_transcript("s", file) for _ in range(2)] == [8, 0]
    said = [message.content for message in memory.get_conversation_messages("s")]
    assert said[4:] == ["Thanks. Anything left?", "Nothing is left.", "Add a to-do for tax.", "Added."]
    assert "shop/cart.py" in memory.get_recent_summaries()[0].files_modified


def test_a_transcript_adds_only_its_remarks_to_what_hooks_captured(memory, core):
    for path in sorted((DATA / "hook-payloads/claude-code").iterdir())[:64]:
        deliver(core, json.loads(path.read_text())["hook_event_name"], path.read_bytes())
    core.spool.drain(30)
    before = core.store.memories.total()
    assert memory.import_conversation_transcript(core.store.sessions.get(1).key, TRANSCRIPT) == 2
    assert core.store.memories.total() == before + 2


def test_a_transcript_is_redacted_and_a_wrong_file_named(memory, tmp_path, home):
    prompt = "export PAY_TOKEN=made-up-55aa66bb <private>my address</private>"
    (file := tmp_path / "t.jsonl").write_text(json.dumps({"type": "user", "message": {"content": prompt}}))
    assert memory.import_conversation_transcript("s", file) == 1
    assert files_holding(home.root, "55aa66bb") == files_holding(home.root, "my address") == []
    file.write_text("plain text")
    for wrong, cause in ((file, "no JSON lines"), (tmp_path / "missing", "cannot be read")):
        with pytest.raises(InvalidInput, match=cause):
            memory.import_conversation_transcript("s", wrong)


def test_a_summarys_content_can_be_edited_as_it_was_shown_or_as_notes(memory):
    saved = memory.store_summary("Free text", request="Add refunds", learned="Wrong")
    assert (
        memory.update_memory(saved, content="A note").content == "Request: Add refunds\nLearned: Wrong\nNotes: A note"
    )
    assert memory.update_memory(saved, content="Request: Add refunds\nLearned: Right").details["learned"] == "Right"


def test_text_that_an_update_removes_leaves_checkpoints_too(memory):
    saved = memory.store_observation("note", "Door", "zebra4411")
    memory.create_checkpoint(memory.get_or_create_session("s").id, "Lock up")
    memory.update_memory(saved, content="removed")
    assert [item.text for item in memory.get_latest_project_checkpoint().context_snapshot] == ["removed"]
