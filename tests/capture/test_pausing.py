import pytest

from tests.support import cli, cli_json
from tests.support.sessions import Session
from totalrecall import RecallError
from totalrecall.capture.spool import events_in


def test_a_pause_records_nothing_at_all(home, shop, worker, memory, tool, core):
    memory.store_knowledge("decision", "Queue", "The queue is SQS")
    cli("pause")
    session = Session.through_hooks(home, shop)
    assert "The queue is SQS" in session.start()
    session.prompt("Decision: this is private.")
    session.reply("Understood, it is private.")
    with pytest.raises(RecallError, match="paused"):
        tool("save_memory", title="t", content="c")
    assert (events_in(home.spool), core.store.sessions.recent(None, 9), cli_json("status")["paused"]) == ([], [], True)
    cli("unpause")
    session.prompt("Add partial refunds")
    assert [hit.kind for hit in memory.hybrid_search("refunds private")] == ["prompt"]
