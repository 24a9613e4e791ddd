"""Three machines and a real PostgreSQL."""

import random
import shutil
import subprocess
import sys
from contextlib import suppress
from unittest.mock import patch

import pytest

from tests.support import EXAMPLES, cli, cli_json, eventually, files_holding
from tests.support.machines import Machine, on_hub, settle
from tests.support.postgres import PASSWORD, sql
from totalrecall.contexts.model import Fields
from totalrecall.errors import RecallError
from totalrecall.exchange.hub.postgres import HubUnavailable, Postgres
from totalrecall.model.records import Progress
from totalrecall.operations.contexts import Library
from totalrecall.operations.hub import Hub
from totalrecall.operations.projects import MergeProjects
from totalrecall.operations.sessions import SaveCheckpoint

SEEDS = EXAMPLES // 20


def test_a_decision_and_where_work_stopped_reach_another_briefing(machine, url):
    laptop, desktop = machine(), machine()
    laptop.decide("Jobs go to SQS")
    key = laptop.work("coupons").id
    SaveCheckpoint(session=laptop.core.store.sessions.with_key(key).id, progress=Progress(task="Half way")).run(
        laptop.core
    )
    laptop.core.save.observation("diary", type="note", title="Private thought", content="")
    settle(laptop, desktop)
    assert "Jobs go to SQS" in desktop.briefing()
    assert "Outcome: The cart now handles coupons" in desktop.briefing()
    session = desktop.core.store.sessions.with_key(key)
    assert (session.editor, bool(session.completed_at)) == ("claude-code", True)
    assert len(desktop.core.store.checkpoints.of_session(session.id)) == 1
    assert not any(text in on_hub(url) for text in ("Private thought", str(laptop.clone)))


def test_knowledge_only_holds_in_both_directions(machine, url):
    sparing, whole = machine(knowledge_only=True), machine()
    sparing.work("coupons")
    sparing.decide("Jobs go to SQS")
    whole.work("refunds")
    settle(sparing, whole)
    assert ("coupons" in on_hub(url), "SQS" in whole.briefing(), "refunds" in str(sparing.state())) == (
        False,
        True,
        False,
    )


def test_of_two_edits_one_stands_and_the_other_stays_in_history_until_it_is_forgotten(machine, url):
    first, second = machine(), machine()
    first.decide("Retry once")
    context = Library(first.core).create(str(first.clone), Fields(name="guide", content="Draft")).id
    settle(first, second)
    for one, text in ((first, "Retry twice"), (second, "Retry bluefinch times")):
        one.core.editing.update(one.holding("Retry").id, {"content": text})
        Library(one.core).update(None, context, Fields(content=f"Guide {len(text)}"))
    settle(first, second)
    assert first.state() == second.state()
    assert {m.content: m.state for m in first.memories(kinds=("knowledge",))} == {
        "Retry twice": "current",
        "Retry bluefinch times": "superseded",
    }
    assert [v.content for v in Library(first.core).get(None, context).version_history] == ["Draft", "Guide 21"]

    assert "the hub" in first.core.forgetting.forget(first.holding("twice").id).describe()
    settle(first, second)
    assert "Retry" not in on_hub(url)
    assert files_holding(second.home.root, "bluefinch") == []


def test_an_edit_here_and_a_verdict_there_both_hold(machine):
    first, second = machine(), machine()
    first.decide("Retry once")
    settle(first, second)
    first.core.editing.update(first.holding("Retry").id, {"content": "Retry twice"})
    second.core.reviewing.judge(second.holding("Retry").id, "wrong")
    settle(first, second)
    assert [(m.content, m.state) for one in (first, second) for m in one.memories()] == [("Retry twice", "wrong")] * 2


def test_a_restored_backup_and_a_copied_folder_neither_lose_nor_double(machine, tmp_path):
    first, second = machine(), machine()
    number = first.decide("One")
    backup, _ = first.core.back_up()
    for text in ("Two", "Three"):
        first.sync()
        first.core.editing.update(number, {"content": text})
    first.work("coupons")
    first.sync()
    before = first.state()
    first.core.backups.restore(backup.path)
    first.sync()
    assert first.state() == before

    first.decide("Not sent before the copy")
    for one in (first, second):
        one.core.close()
    shutil.rmtree(second.home.root)
    shutil.copytree(first.home.root, second.home.root)
    for one, text in ((first, "Left"), (second, "Right")):
        one.restart()
        one.decide(text)
    settle(first, second)
    assert first.state() == second.state()
    assert len(first.state()) == len(before) + 3


def test_a_hub_that_was_restored_is_brought_up_to_date(machine, url):
    first, second = machine(), machine()
    number, secret = first.decide("One"), first.decide("bluefinch")
    first.sync()
    for table in ("entries", "batches"):
        sql(url, f"CREATE TABLE old_{table} AS TABLE totalrecall_{table}")
    first.core.editing.update(number, {"content": "Two"})
    first.core.forgetting.forget(secret)
    first.decide("Later")
    first.sync()
    for table in ("entries", "batches"):
        sql(url, f"TRUNCATE totalrecall_{table}; INSERT INTO totalrecall_{table} TABLE old_{table}")
    for text in "abcde":
        second.decide(text)
    settle(second, first)
    assert first.state() == second.state()
    assert sorted(m.content for m in second.memories()) == ["Later", "Two", *"abcde"]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.slow
def test_three_machines_converge_and_lose_nothing(machine, url, seed):
    chance, machines = random.Random(seed), [machine() for _ in range(3)]
    made, forgotten = set(), set()

    def cut_off(one, text):
        """The connection drops at some statement, also just after a commit."""
        calls, name = iter(range(chance.randrange(3))), chance.choice(["push", "entries"])
        real = getattr(Postgres, name)

        def dropping(hub, *arguments, **options):
            answer = real(hub, *arguments, **options)
            if next(calls, None) is None:
                raise HubUnavailable("dropped")
            return answer

        with patch.object(Postgres, name, dropping), suppress(HubUnavailable):
            one.sync()

    def change(how):
        def step(one, text):
            if found := [m for m in one.memories() if m.state == "current" and m.kind != "summary"]:
                how(one, chance.choice(sorted(found, key=lambda m: m.content)[:6]), text)

        return step

    def forget(one, memory, text):
        before = set(one.state())
        one.core.forgetting.forget(memory.id)
        forgotten.update(gid for gid in before - set(one.state()) if one.core.store.tombstones.erasure_of(gid))

    def edit(one, memory, text):
        one.core.editing.update(memory.id, {"content": text})
        last_texts[memory.gid] = text

    def supersede(one, memory, text):
        one.decide(text, supersedes=memory.id if memory.kind == "knowledge" else None)

    last_texts = {}
    steps = {
        Machine.decide: 3,
        Machine.work: 1,
        lambda one, text: Library(one.core).create(str(one.clone), Fields(name=text, content=text)): 1,
        change(edit): 6,
        change(supersede): 1,
        change(lambda one, memory, text: one.core.reviewing.judge(memory.id, "wrong")): 1,
        change(forget): 1,
        lambda one, text: one.sync(): 6,
        cut_off: 3,
        lambda one, text: one.restart(): 1,
    }
    for number in range(120):
        one = chance.choice(machines)
        chance.choices(list(steps), steps.values())[0](one, f"w{chance.randrange(100)}x{number}")
        made |= {m.gid for m in one.memories() if m.kind != "summary" and m.state == "current"}
    settle(*machines)

    state = machines[0].state()
    for other in (one.state() for one in machines[1:]):
        assert [(state.get(gid), other.get(gid)) for gid in state | other if state.get(gid) != other.get(gid)] == []
    assert made - forgotten <= set(state)
    assert not forgotten & set(state)
    assert [text for gid, text in last_texts.items() if gid not in forgotten and f"'{text}'" not in str(state)] == []
    on_hub = sql(url, "SELECT key FROM totalrecall_entries WHERE body IS NOT NULL AND kind != 'session'")
    # Each machine derives the summaries for itself.
    assert {key for (key,) in on_hub} == {m.gid for m in machines[0].memories() if m.kind != "summary"}
    assert all(one.core.store.integrity.keyword_index_agrees() for one in machines)


@pytest.mark.slow
def test_a_first_sync_that_is_killed_goes_on(machine, monkeypatch):
    first, second = machine(), machine()
    with first.core.store.transaction():
        for number in range(3000):
            first.core.save.observation("clone0", type="note", title=f"Note {number}", content="")
    first.sync()
    monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(second.home.root))
    with subprocess.Popen([sys.executable, "-m", "totalrecall", "sync", "now"]) as process:
        eventually(second.core.store.memories.total)
        process.kill()
    had = second.core.store.memories.total()
    assert (had + second.sync().received, second.state()) == (3000, first.state())


def test_a_role_that_may_only_read_gets_everything_and_is_told_why_it_cannot_send(machine, server, url):
    writer, reader = machine(), machine()
    sql(url, f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
    Hub(reader.core).add(url.replace("owner", "reader"))
    writer.decide("Jobs go to SQS")
    writer.sync()
    reader.decide("Mine")
    with pytest.raises(RecallError, match=r"permission denied.*grants"):
        reader.sync()
    assert ("SQS" in reader.briefing(), Hub(reader.core).status().projects[0].pending) == (True, 1)


def test_the_commands_and_the_worker_through_an_outage(machine, server, url, home, shop, memory, worker, api):
    other = machine()
    assert "no hub" in cli("sync", "now", status=1)
    for wrong in (
        url.replace(PASSWORD, "made-up-wrong"),
        f"mysql://me:{PASSWORD}@x",
        url.replace(PASSWORD, "a@made-up"),
    ):
        assert "made-up" not in cli("sync", "hub", "add", wrong, status=1)
    said = cli("sync", "hub", "add", "-", input=url) + cli("sync", "hub", "share", "shop", "--as", "clone0", cwd=shop)
    cli("config", "set", "hub.intervalSeconds", "1")
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    eventually(lambda: "SQS" in on_hub(url))

    server.stop()
    try:
        memory.store_knowledge("decision", "Cache", "Rates are kept in Redis")
        said += cli("sync", "now", status=1) + cli("sync", "status")
        assert cli_json("sync", "status")["projects"] == [{"project": "shop", "knowledge_only": False, "pending": 1}]
    finally:
        server.start()
    other.decide("Money is integer cents")
    other.sync()
    eventually(lambda: "Redis" in on_hub(url) and "integer cents" in cli("context", cwd=shop))
    said += cli("config", "list") + cli("export") + api.get("/ui/health").text
    assert (PASSWORD in said, files_holding(home.root, PASSWORD)) == (False, [str(home.config)])
    cli("sync", "hub", "unshare", cwd=shop)
    assert "No project is shared" in cli("sync", "now")


def test_neither_a_restore_nor_a_merge_shares_what_is_not_shared(machine, url):
    one = machine()
    one.core.save.observation("diary", type="note", title="Private thought", content="")
    with pytest.raises(RecallError, match="unshare"):
        MergeProjects(source="clone0", target="diary").run(one.core)
    backup, _ = one.core.back_up()
    Hub(one.core).unshare("clone0")
    one.core.backups.restore(backup.path)
    assert Hub(one.core).status().projects == []


def test_an_edit_made_while_a_project_was_not_shared_travels_and_a_forgetting_does_not(machine, url):
    one = machine()
    kept, secret = one.decide("Retry once"), one.decide("bluefinch")
    one.sync()
    Hub(one.core).unshare("clone0")
    one.core.editing.update(kept, {"content": "Retry twice"})
    one.core.forgetting.forget(secret)
    Hub(one.core).share("clone0", knowledge_only=False)
    settle(one)
    assert ([m.content for m in one.memories()], "bluefinch" in on_hub(url)) == (["Retry twice"], True)
    assert "Retry twice" in on_hub(url)


def test_opposite_verdicts_and_twins_leave_one_standing(machine):
    first, second = machine(), machine()
    for one, text in ((first, "The request timeout is 30 s"), (second, "The request timeout is 5 s")):
        one.decide(text)
        one.decide("Jobs go to SQS")
    settle(first, second)
    for one, text in ((first, "30 s"), (second, " 5 s")):
        one.core.reviewing.judge(one.holding(text).id, "keep")
    settle(first, second)
    assert first.state() == second.state()
    assert [
        sum(m.state == "current" and word in m.content for m in first.memories()) for word in ("timeout", "SQS")
    ] == [1, 1]


def test_a_hub_that_has_lost_a_project_gets_it_again(machine, url):
    first = machine()
    first.decide("Jobs go to SQS")
    first.sync()
    sql(url, "TRUNCATE totalrecall_projects, totalrecall_batches, totalrecall_entries")
    second = machine()
    settle(first, second)
    assert "SQS" in second.briefing()


def test_a_hub_whose_entries_were_emptied_is_sent_them_again(machine, url):
    first, second, third = machine(), machine(), machine()
    first.decide("Jobs go to SQS")
    settle(first, second, third)
    second.decide("Only the second has this")
    second.sync()
    sql(url, "TRUNCATE totalrecall_entries")
    settle(first, second, third)
    assert len(third.state()) == len(sql(url, "TABLE totalrecall_entries")) == 2


def test_what_is_merely_missing_is_fetched_again_when_a_share_is_narrowed(machine):
    first, second = machine(), machine()
    first.decide("Jobs go to SQS")
    first.decide("Money is cents")
    settle(first, second)
    first.core.store.db.run("DELETE FROM memories WHERE id = ?", first.holding("SQS").id)
    Hub(first.core).share(str(first.clone), knowledge_only=True)
    settle(first, second)
    assert len(first.state()) == len(second.state()) == 2
