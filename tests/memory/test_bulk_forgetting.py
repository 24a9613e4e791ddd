import json
import re
import uuid

import pytest

from tests.support import cli, cli_json, files_holding, git, read_due_transcripts
from tests.support.shortcuts import briefing_of
from totalrecall import InvalidInput, NotFound, create_total_recall
from totalrecall.errors import StoreUnavailable
from totalrecall.language.whole_words import WholeWords
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Scope
from totalrecall.operations.forgetting import ForgetMany
from totalrecall.times import to_datetime, to_iso


def token_in(preview):
    return re.search(r'token "(.+)"', preview)[1]


def work(session, client):
    session.prompt(f"Add an invoice for {client}")
    session.edit("invoice.py")
    session.reply(f"Added the invoice for {client}.")


def test_a_text_goes_from_everywhere_and_the_rest_of_its_session_stays(session, new_session, memory, home):
    work(session, "OspreyCorp")
    session.prompt("Now speed up the thumbnail cache")
    session.edit("thumbnails.py")
    session.reply("The thumbnail cache is twice as quick.")
    memory.create_checkpoint(session.id, "Bill ospreycorp")
    with create_total_recall("blog") as blog:
        blog.store_knowledge("decision", "Sponsor", "It is ospreycorp")

    preview = memory.forget_many(matching="ospreycorp")
    assert preview.by_kind == {"prompt": 1, "message": 1, "knowledge": 1, "checkpoint": 1}
    assert files_holding(home.root, "ospreycorp")

    assert memory.forget_many(matching="ospreycorp", confirm=True).ids == preview.ids
    assert files_holding(home.root, "ospreycorp") == files_holding(home.root, "OspreyCorp") == []
    assert "Outcome: The thumbnail cache is twice as quick." in new_session().start()


def test_the_filters_narrow_each_other(core, new_session, memory, clock, shop):
    first, second = new_session(), new_session()
    work(first, "Heron")
    work(second, "Plover")
    clock.advance(days=2)
    boundary = clock()
    work(second, "Avocet")
    with create_total_recall("blog") as blog:
        kept = blog.store_observation("note", "Old", "Curlew", created_at=boundary - 1)

    assert memory.forget_many(session=first.id, matching="Plover").ids == []
    memory.forget_many(session=first.id, confirm=True)
    assert "Heron" not in briefing_of(core, str(shop))
    memory.forget_many(project="shop", before=boundary, confirm=True)
    assert "Plover" not in (briefing := briefing_of(core, str(shop)))
    assert "Avocet" in briefing
    memory.forget_many(project="shop", confirm=True)
    assert core.store.db.column("SELECT id FROM memories") == [kept]


@pytest.mark.parametrize("filters", [{}, {"matching": " "}, {"project": ""}, {"session": ""}, {"before": ""}])
def test_no_filter_or_a_blank_one_is_refused(session, memory, api, filters):
    work(session, "Heron")
    with pytest.raises((InvalidInput, NotFound)):
        memory.forget_many(**filters, confirm=True)
    assert api.post("/api/memories/forget", json=filters | {"confirm": True}).status_code in (400, 404)
    assert memory.search("Heron").summaries


def test_every_adapter_shows_before_it_erases(memory, tool, api):
    heron, plover, avocet = (memory.store_observation("note", name, name) for name in ("Heron", "Plover", "Avocet"))
    assert "--yes" in cli("forget", "--matching", "heron", status=1)
    assert cli_json("forget", "--matching", "heron")["examples"] == [f"#{heron} note: Heron"]
    assert "Forgot 1 observation, in shop (1)." in cli("forget", "--matching", "heron", "--project", "shop", "--yes")
    assert "either an ID" in cli("forget", "--yes", status=2)
    assert "either an ID" in cli("forget", plover, "--matching", "plover", "--yes", status=2)

    assert f"#{plover} note: Plover" in (shown := tool("forget_many", matching="plover"))
    assert "Forgot 1 observation" in tool("forget_many", matching="plover", confirm=True, token=token_in(shown))

    assert api.post("/api/memories/forget", json={"project": "shop", "text": "x", "confirm": True}).status_code == 400
    assert api.post("/api/memories/forget", json={"matching": "avocet"}).json["forgotten"] is None
    assert api.post("/api/memories/forget", json={"project": "shop", "confirm": True}).json["ids"] == [avocet]


def test_each_session_is_derived_once(core, session, monkeypatch):
    for _ in range(5):
        work(session, "Heron")
    derived, update = [], core.deriver.update
    monkeypatch.setattr(core.deriver, "update", lambda *given: derived.append(given) or update(*given))
    assert len(ForgetMany(matching="heron", confirm=True).run(core).ids) == 10
    assert len(derived) == 1


def test_hundreds_leave_no_trace_in_the_keyword_index(core, memory, home):
    kept, later = (memory.store_observation("note", "Kept", text) for text in ("avocet", "zzplover"))
    for number in range(150):
        memory.store_observation("note", f"Invoice {number}", f"For ospreycorp, reference qqheron{number}")
    assert len(memory.forget_many(matching="ospreycorp", confirm=True).ids) == 150
    assert files_holding(home.root, "spreycorp") == files_holding(home.root, "qheron") == []
    assert [found.id for found in memory.search("avocet").observations] == [kept]
    memory.forget(later)
    assert files_holding(home.root, "zplover") == []
    core.store.db.run("INSERT INTO memory_words (memory_words) VALUES ('integrity-check')")


def test_an_assistant_erases_whole_words_of_its_own_project_after_a_preview(core, memory, tool, session):
    rule = memory.store_knowledge("constraint", "Money", "We cannot use floats")
    note = memory.store_observation("note", "Leave", "Ann's leave begins in May")
    with create_total_recall("radio") as radio:
        others = [radio.store_observation("note", "Dial", text) for text in ("channel 73", "Ann has the night shift")]
    session.prompt("Tidy up your memory")

    shown = tool("forget_many", matching="Ann", confirm=True)
    assert "Nothing is erased yet" in shown
    with pytest.raises(InvalidInput, match="token"):
        tool("forget_many", matching="floats", confirm=True, token=token_in(shown))
    with pytest.raises(InvalidInput, match="current one"):
        tool("forget_many", matching="Ann", project="radio")
    session.reply("One note names Ann. Shall I erase it?")
    tool("forget_many", matching="Ann", confirm=True, token=token_in(shown))
    kept = {memory.id: memory.content for memory in core.store.memories.newest(Scope(), 100)}
    assert ({rule, *others} <= set(kept), note in kept, "One note" in str(kept)) == (True, False, False)


def test_a_token_does_not_cover_what_was_saved_after_its_preview(memory):
    memory.store_observation("note", "Leave", "Ann is away in May")
    preview = memory.forget_many(matching="Ann")
    memory.store_observation("note", "Desk", "Ann sits by the window")
    with pytest.raises(InvalidInput, match="Nothing was erased"):
        memory.forget_many(matching="Ann", confirm=True, token=preview.token)
    assert len(memory.forget_many(matching="Ann").ids) == 2


@pytest.mark.parametrize(
    ("phrase", "text", "is_there"),
    [
        *(("Ann", text, True) for text in ("ANN", "(Ann)", "ann_notes.md", "exportForAnn", "AnnExport", "to\\nAnn")),
        *(("Ann", text, False) for text in ("cannot", "Anna", "Joann", "Ann\u00e9e")),
        ("Jos\u00e9", "ask Jose\u0301 first", True),
        ("Jose\u0301", "ask JOS\u00c9 first", True),
        ("Jose", "ask Jose\u0301 first", False),
        ("blue finch", "blue\n  fin\u200bch", True),
        ("支付", "修复了支付回调", True),
        ("73", "channel 731", False),
    ],
)
def test_matching_is_by_whole_words_however_they_are_spelled(phrase, text, is_there):
    assert WholeWords(phrase).occur_in(text) == is_there


def test_matching_reaches_a_contexts_versions_notes_and_category_and_a_branchs_name(memory, home, session, shop):
    memory.contexts.create("billing", "Bill Quillfeather monthly")
    memory.contexts.update("billing", content="Bill the client monthly")
    memory.contexts.update("billing", content="Bill the client weekly", changes="As Quillfeather asked")
    memory.contexts.update("billing", content="Bill the client daily")
    memory.contexts.create("rates", "Ten a day", category="Quillfeather")
    git(shop, "checkout", "-q", "-b", "quillfeather-export")
    work(session, "Heron")

    swept = memory.forget_many(matching="Quillfeather", confirm=True)
    assert (swept.by_kind["earlier version"], swept.by_kind["context"], swept.by_kind["branch name"]) == (2, 1, 1)
    assert files_holding(home.root, "Quillfeather") == []
    assert memory.contexts.get("billing").content == "Bill the client daily"


def test_the_unread_end_of_a_transcript_does_not_bring_a_text_back(core, session, shop, tmp_path, home):
    transcript = tmp_path / f"{session.id}.jsonl"
    line = {"sessionId": session.id, "cwd": str(shop), "timestamp": to_iso(to_datetime(core.clock()))}
    remark = {"role": "assistant", "content": [{"type": "text", "text": "Looking up Quillfeather's account."}]}
    asked = {"role": "user", "content": "Close the account of Quillfeather"}
    said = (line | {"type": one["role"], "uuid": str(uuid.uuid4()), "message": one} for one in (asked, remark))
    transcript.write_text("".join(json.dumps(one) + "\n" for one in said))
    session.send("UserPromptSubmit", prompt="Close the account of Quillfeather", transcript_path=str(transcript))

    assert ForgetMany(matching="Quillfeather", confirm=True).run(core).by_kind["message"] == 1
    read_due_transcripts(core)
    assert files_holding(home.root, "Quillfeather") == []


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), StoreUnavailable("The disk is full.")])
def test_a_forgetting_that_was_aborted_is_not_carried_out_later(memory, monkeypatch, failure):
    ids = [memory.store_observation("note", f"Invoice {number}", "For Heron") for number in range(3)]
    delete_all = Writer.delete_all

    def fail_at_the_end(*given):
        delete_all(*given)
        raise failure

    with monkeypatch.context() as patched:
        patched.setattr(Writer, "delete_all", fail_at_the_end)
        cli("forget", "--matching", "Heron", "--yes", status=1)
    assert cli_json("forget", "--matching", "Heron")["ids"] == ids
