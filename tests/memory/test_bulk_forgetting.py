import pytest

from tests.support import cli, cli_json, files_holding
from totalrecall import InvalidInput, NotFound, create_total_recall
from totalrecall.operations.forgetting import ForgetMany
from totalrecall.story import summaries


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
    assert "Heron" not in core.next_briefing(str(shop))
    memory.forget_many(project="shop", before=boundary, confirm=True)
    assert "Plover" not in (briefing := core.next_briefing(str(shop)))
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

    assert f"#{plover} note: Plover" in tool("forget_many", matching="plover")
    assert "Forgot 1 observation" in tool("forget_many", matching="plover", project="shop", confirm=True)

    assert api.post("/api/memories/forget", json={"project": "shop", "text": "x", "confirm": True}).status_code == 400
    assert api.post("/api/memories/forget", json={"matching": "avocet"}).json["forgotten"] is None
    assert api.post("/api/memories/forget", json={"project": "shop", "confirm": True}).json["ids"] == [avocet]


def test_each_session_is_derived_once(core, session, monkeypatch):
    for _ in range(5):
        work(session, "Heron")
    composed, compose = [], summaries.compose
    monkeypatch.setattr(summaries, "compose", lambda *given: composed.append(given) or compose(*given))
    assert len(ForgetMany(matching="heron", confirm=True).run(core).ids) == 10
    assert len(composed) == 1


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
