import json
import subprocess
import sys

import apsw
import pytest
from hypothesis import given
from hypothesis import strategies as st

from totalrecall import InvalidInput, create_total_recall
from totalrecall.model.records import Scope
from totalrecall.search.embedder import Embedder
from totalrecall.service.schedule import jobs_of


@pytest.fixture
def notes(memory):
    texts = ["The login token is refreshed five minutes early", "Invoices are rounded half-even", "CI runs on Debian"]
    return [memory.store_observation("note", text, text) for text in texts]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("node-07 ran out of disk", "node-07"),
        ("uses std::vector here", "std::vector"),
        ("written in C++ mostly", "C++"),
        ("see src/a.py", "a.py"),
        ('they say "hi" a lot', 'say "hi'),
        ("a (draft) plan", "(draft"),
        ("NOT ready", "NOT"),
        ("calls parseHTTPResponse twice", "http response"),
        ("calls parse_http_response twice", "parseHttpResponse"),
        ("the café in Łódź", "cafe lodz"),
        ("the cafe\u0301 opens", "CAFÉ"),
        ("キャッシュ削除の手順を確認した", "キャッシュ"),
        ("修复了支付回调的重试逻辑", "支付回调"),
        ("修复了支付回调的重试逻辑", "回调"),
        ("修复了Redis的锁", "锁"),
        ("修复了Redis的锁", "redis"),
        ("캐시를 삭제했다", "캐시"),
        ("แก้ไขการชำระเงิน", "ชำระเงิน"),
        ("भुगतान की जाँच", "भुगतान"),
    ],
)
def test_it_is_found_by_keyword(memory, notes, text, query):
    saved = memory.store_observation("note", "A note", text)
    best = memory.hybrid_search(query)[0]
    assert (best.id, best.source) == (saved, "keyword")


@given(st.text(st.characters(), max_size=60) | st.text('"*^():-+ANDORNEAR{}\0 a', max_size=20))
def test_any_text_is_a_valid_query(memory, notes, query):
    assert {hit.id for hit in memory.hybrid_search(query)} <= set(notes)


def test_a_query_past_the_limit_is_refused(memory):
    assert memory.hybrid_search("a b " * 2500) == []
    with pytest.raises(InvalidInput, match="10,000"):
        memory.hybrid_search("a" * 10_001)


def test_meaning_is_found_without_a_shared_word(model, memory, notes):
    [hit] = memory.hybrid_search("authentication credentials renewal")
    assert (hit.id, hit.source) == (notes[0], "vector")
    assert memory.hybrid_search("login token")[0].source == "hybrid"
    assert memory.hybrid_search("zebra photography") == []


def test_meaning_is_found_deep_in_a_long_text(model, memory, notes):
    saved = memory.store_observation(
        "note", "Log", "Compiled a module. " * 150 + "The kitten sleeps on the sofa. " * 20
    )
    assert memory.semantic_search("cat napping on a couch")[0].id == saved


def test_every_kind_of_memory_is_searched(session, memory):
    session.prompt("Decision: zeppelins carry the mail.")
    session.run("make zeppelins")
    session.reply("The zeppelins are built.")
    kinds = {hit.kind for hit in memory.hybrid_search("zeppelin")}
    assert kinds == {"prompt", "knowledge", "observation", "message", "summary"}


def test_without_the_model_no_vector_is_made_up_and_they_follow_later(memory, notes, home, core, model_folder):
    assert memory.initialize_embeddings() is False
    assert memory.backfill_embeddings() == 0
    assert memory.hybrid_search("invoice")[0].id == notes[1]
    assert core.store.db.value("SELECT count(*) FROM embeddings") == 0
    home.models.rename(home.root / "failed")
    home.models.symlink_to(model_folder)
    assert memory.backfill_embeddings() == 3
    assert memory.get_embedding_stats().percentage == 100


@pytest.mark.slow
def test_a_failing_embedder_is_retried_only_a_few_times_a_day(model, core, clock, monkeypatch, caplog):
    caplog.set_level("ERROR", "totalrecall.search")  # or pytest formats and keeps 30,000 warnings
    calls = []
    monkeypatch.setattr(Embedder, "embed", lambda *_, **__: calls.append(1) or 1 / 0)
    with core.store.transaction():
        for number in range(5000):
            core.save.observation("shop", type="note", title=f"Note number{number}", content="")
    for days in (0, 60):
        clock.advance(days=days)
        assert "embedding backfill" in jobs_of(core).run_due()
        calls.clear()
        assert [core.indexer.embed_waiting(100_000) for _ in range(5)] == [0] * 5
        assert len(calls) == 3 * 5000
    assert core.search.find("number4999", Scope(), 1, "keyword")[0].memory.title == "Note number4999"
    assert core.health.status().unembedded == 5000


def test_pythons_own_sqlite3_is_not_needed(model, notes, shop):
    """Many builds of it cannot load extensions."""
    script = "import sys; sys.modules['sqlite3'] = None; from totalrecall.cli.main import main; main()"
    found = subprocess.check_output(
        [sys.executable, "-c", script, "search", "renewing credentials", "--json"], cwd=shop
    )
    assert [(hit["id"], hit["source"]) for hit in json.loads(found)][:1] == [(notes[0], "vector")]


@pytest.mark.parametrize("has_vectors", [False, True])
def test_everything_but_meaning_works_when_sqlite_vec_does_not_load(model, monkeypatch, has_vectors):
    def refuse():
        raise apsw.ExtensionLoadingError("wrong architecture")

    with create_total_recall("shop") as memory:
        old = memory.store_observation("note", "Old", "bluefinch")
        assert not has_vectors or memory.backfill_embeddings() == 1
    with monkeypatch.context() as broken:
        broken.setattr("totalrecall.store.database.vector_extension", refuse)
        with create_total_recall("shop") as memory:
            new = memory.store_observation("note", "New", "bluefinch again")
            memory.forget(old)
            assert [hit.id for hit in memory.hybrid_search("bluefinch")] == [new]
            assert "wrong architecture" in memory._core.indexer.problem
    with create_total_recall("shop") as memory:
        assert [hit.id for hit in memory.semantic_search("bluefinch")] == [new]
        assert memory._core.store.db.value("SELECT count(*) FROM embedding_signs") == 1


def test_a_text_is_embedded_once_and_what_waits_is_told(model, core, monkeypatch):
    monkeypatch.setattr("totalrecall.search.indexer._WORTH_TELLING", 2)
    assert core.indexer.start()
    embed, embedded = core.embedder.embed, []
    monkeypatch.setattr(core.embedder, "embed", lambda text: embedded.append(text) or embed(text))
    ids = [core.save.observation(project, type="note", title="Tokens expire", content="").id for project in "abcd"]
    assert core.health.status().progress.text == "Preparing search by meaning: 0%"
    assert core.indexer.embed_waiting(2) == 2
    assert core.health.status().progress.text == "Preparing search by meaning: 50%, under a minute left"
    assert (core.indexer.embed_waiting(2), core.health.status().progress) == (2, None)
    assert (embedded, set(map(core.store.vectors.first_of, ids))) == (["Tokens expire"], {embed("Tokens expire")})
