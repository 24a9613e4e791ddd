"""Stores that the real code of each release wrote sync with today's: nothing is lost, doubled or called a conflict."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.capture.test_whole_story import Transcript
from tests.support import CHECKOUT, RELEASES, peer, scratch_environment
from tests.support.faults import query
from tests.support.postgres import sql

NOTHING = {"sent": 0, "received": 0, "conflicts": 0, "problems": 0}


@pytest.fixture(scope="module", params=RELEASES)
def released(request, code_of):
    """Answers as `peer.answer` does, from a process that runs the release's code."""
    folder = code_of(request.param)
    environment = scratch_environment(folder) | {"PYTHONPATH": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", peer.__file__], env=environment, **pipes) as process:
        assert Path(process.stdout.readline().strip()).is_relative_to(folder)

        def answer(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            line = process.stdout.readline()
            assert line, "the release's process has ended"
            if (said := json.loads(line)) and isinstance(said, dict):
                raise Refused(said["refused"])
            return said

        yield answer


class Refused(Exception):
    pass


class Machine:
    def __init__(self, data_folder, project, code):
        self._data_folder, self._project, self._code = data_folder, project, code

    def upgrade(self):
        self._code = peer.answer

    def work(self, topic):
        self._code(str(self._data_folder), str(self._project), "work", topic)

    def judge(self):
        self._code(str(self._data_folder), str(self._project), "judge")

    def standing(self):
        rows = self.query("SELECT gid, state, confirmed, iif(kind = 'summary', '', content) FROM memories")
        return {gid: fields for gid, *fields in rows}

    def run(self, *arguments):
        return self._code(str(self._data_folder), str(self._project), "command", *map(str, arguments))

    def query(self, statement):
        return query(self._data_folder / "totalrecall.db", statement)

    def stored(self):
        """What digests are made from, as it lies in the database."""
        rows = self.query("SELECT gid, kind, type, title, content, content_hash, state, details FROM memories")
        return {gid: (*fields, json.loads(details or "{}")) for gid, *fields, details in rows}


class Hub:
    kinds = frozenset(("observation", "knowledge", "prompt", "message", "summary", "context"))

    def __init__(self, url):
        self._url = url

    def join(self, machine):
        machine.run("sync", "hub", "add", self._url)
        machine.run("sync", "hub", "share")

    def offer_everything(self, machine):
        """Having forgotten what was agreed, it must compare each memory with the hub's."""
        machine.run("sync", "hub", "unshare")
        machine.run("sync", "hub", "share")

    def sync(self, machine):
        [outcome] = json.loads(machine.run("sync", "now", "--json"))
        counts = {name: outcome[name] for name in ("sent", "received", "conflicts")}
        return counts | {"problems": outcome["unreadable"] + outcome["erased"]}

    def contents(self):
        return sql(self._url, "SELECT key, seq, body FROM totalrecall_entries ORDER BY key")


class TeamFolder:
    kinds = frozenset(("knowledge", "context"))

    def __init__(self, folder):
        self._folder = folder

    def join(self, machine):
        machine.run("sync", "repo", "add", self._folder.name, "--folder", "--enable")

    def offer_everything(self, machine):
        rows = machine.query("SELECT id FROM memories WHERE kind IN ('knowledge', 'context') AND confirmed")
        machine.run("sync", "repo", "share", *(number for (number,) in rows))

    def sync(self, machine):
        [report] = json.loads(machine.run("sync", "repo", "--json"))
        counts = {"sent": report["sent"], "received": report["received"], "conflicts": len(report["conflicts"])}
        return counts | {"problems": len(report["problems"]) + report["waiting"]}

    def contents(self):
        return {file: file.read_bytes() for file in self._folder.rglob("*.md")}


@pytest.fixture(params=["hub", "team folder"])
def link(request, shop):
    return Hub(request.getfixturevalue("url")) if request.param == "hub" else TeamFolder(shop / ".totalrecall")


@pytest.fixture
def machine(link, shop, tmp_path):
    def joined(name, code, worked_on=None):
        made = Machine(tmp_path / name, shop, code)
        if worked_on:
            made.work(worked_on)  # first, as nothing is consolidated in a project that is on a hub
        link.join(made)
        return made

    return joined


def send_everything(link, author):
    """Returns how many memories it sent."""
    link.offer_everything(author)
    outcome = link.sync(author)
    assert outcome == NOTHING | {"sent": outcome["sent"]}
    return outcome["sent"]


def assert_at_rest(link, *machines):
    before = link.contents(), [one.stored() for one in machines]
    for one in machines:
        assert link.sync(one) == NOTHING
        link.offer_everything(one)
        assert link.sync(one) == NOTHING
    assert (link.contents(), [one.stored() for one in machines]) == before


def test_the_work_of_these_tests_leaves_every_shape_of_memory(released, shop, tmp_path):
    (old := Machine(tmp_path / "old", shop, released)).work("refunds")
    stored = old.stored().values()
    assert {kind for kind, *_ in stored} == Hub.kinds
    assert {"command", "fix", "file-read", "file-write", "static", "dynamic", "hybrid"} <= {row[1] for row in stored}
    assert {"failing", "passing", "edited", "folded", "pinned", "ml"} <= {name for row in stored for name in row[-1]}
    assert old.query("SELECT count(*) FROM memories WHERE kind = 'knowledge' AND NOT confirmed") != [(0,)]


@pytest.mark.parametrize("link", ["team folder"], indirect=True)
def test_a_teammate_who_still_runs_the_release(link, machine, released):
    old, new = machine("old", released, worked_on="refunds"), machine("new", peer.answer)
    sent = send_everything(link, old)
    assert link.sync(new) == NOTHING | {"received": sent}
    assert {kind for kind, *_ in new.stored().values()} == link.kinds
    assert_at_rest(link, new, old)

    before = len(old.stored())
    new.work("coupons")
    sent = send_everything(link, new)
    assert link.sync(old) == NOTHING | {"received": sent}
    assert len(old.stored()) == before + sent > before
    assert_at_rest(link, old, new)


@pytest.mark.parametrize("link", ["hub"], indirect=True)
def test_a_machine_on_the_release_is_told_to_upgrade_and_then_catches_up(link, machine, released):
    old = machine("old", released, worked_on="refunds")
    old.judge()
    send_everything(link, old)
    new = machine("new", peer.answer, worked_on="coupons")
    assert link.sync(new)["problems"] == 0
    assert old.standing().items() <= new.standing().items()

    old.work("vouchers")
    with pytest.raises(Refused, match="Upgrade Total Recall"):
        link.sync(old)
    old.upgrade()
    for one in (old, new, old):
        assert link.sync(one)["conflicts"] == 0
    assert old.standing() == new.standing()
    link.offer_everything(old)  # what it sent in the old format goes once more, in the new one
    assert [link.sync(one)["conflicts"] for one in (old, new)] == [0, 0]
    assert old.standing() == new.standing()
    assert_at_rest(link, old, new)


def test_stores_of_the_release_that_are_upgraded(link, machine, released):
    author, reader = machine("author", released, worked_on="refunds"), machine("reader", released)
    author.judge()
    sent = send_everything(link, author)
    assert link.sync(reader) == NOTHING | {"received": sent}
    before = author.standing(), reader.standing()
    for one in (author, reader):
        one.upgrade()
    for one in (author, reader, author, reader):
        one.run("rebuild")
        link.offer_everything(one)
        assert [link.sync(one)[name] for name in ("conflicts", "problems")] == [0, 0]
    assert (author.standing(), reader.standing()) == before
    assert_at_rest(link, author, reader)


@pytest.mark.parametrize("way", ["in place", "by export", "by backup"])
def test_every_verdict_comes_through_an_upgrade(released, shop, tmp_path, way):
    (old := Machine(tmp_path / "old", shop, released)).work("refunds")
    old.judge()
    before, waiting = old.standing(), old.run("review", "--json")
    new = Machine(tmp_path / ("old" if way == "in place" else "new"), shop, peer.answer)
    if way == "by export":
        old.run("export", "-o", tmp_path / "old.jsonl")
        new.run("import", tmp_path / "old.jsonl")
    elif way == "by backup":
        new.run("backup", "restore", json.loads(old.run("backup", "create", "--json"))["path"], "--yes")
    new.run("rebuild")
    assert new.standing() == before
    assert [item["memory"]["id"] for item in json.loads(new.run("review", "--json"))] == [
        item["memory"]["id"] for item in json.loads(waiting)
    ]
    assert "The refunds take half the time" in new.run("summaries", "9")
    assert "Mend the types" in new.run("report")
    assert new.query("SELECT key FROM state WHERE key GLOB '*_in.*' OR key GLOB 'ticked*' OR key GLOB 'sealed*'") == []


def test_a_secret_that_the_release_stored_is_not_stored_again_from_its_transcript(released, shop, tmp_path, core):
    transcript = Transcript(core, shop)
    transcript.prompt("Log in with: mysql -u root -pTr0ub4dor-horse and show the orders")
    transcript.say("The orders are shown.")
    (old := Machine(tmp_path / "old", shop, released)).run("import-history", transcript.path)
    old.upgrade()
    core.clock.advance(hours=1)
    transcript.prompt("Now show the refunds")
    old.run("import-history", transcript.path)
    assert old.query("SELECT count(*) FROM memories WHERE kind = 'prompt'") == [(2,)]


def gemini_command(number, line, output):
    response = {"functionResponse": {"response": {"output": f"Output: {output}\nExit Code: {number % 2}"}}}
    call = {"id": f"call{number}", "name": "run_shell_command", "args": {"command": line}, "result": [response]}
    return {"id": f"said{number}", "type": "gemini", "content": "", "toolCalls": [call]}


def test_commands_without_ids_are_not_doubled_when_their_transcript_is_read_again(released, tmp_path, shop):
    filler = "".join(f"step {number} of the build\n" for number in range(30))
    outputs = [
        "(pass) adds\n(fail) rounds [2ms]\n 1 pass\n 1 fail",  # which that release took for a pass
        f"{filler}--- FAIL: TestCart (0.00s)\n{filler}\u2717 cart rounds\nlint/style/useConst\n{filler}",
        "@shop/cart:test: 3 passed\n\n\x1b[32m Tasks: 1 successful\x1b[0m",
    ]
    lines = [
        "bun run test | tail",
        "go test ./... | tail -80",
        "cd shop && cat cart.py",
        "sed -n 1,80p cart.py; git diff",
    ]
    runs = [(line, output) for line in lines for output in outputs for _ in ("passes", "fails")]
    transcript = tmp_path / "session-a63a41d8.jsonl"  # as Gemini CLI names it
    added = "".join(json.dumps(gemini_command(number, *run)) + "\n" for number, run in enumerate(runs))
    transcript.write_text((CHECKOUT / "tests/data/transcripts/gemini-cli-main.jsonl").read_text() + added)
    machine = Machine(tmp_path / "data", shop, released)
    machine.run("import-history", transcript, "--json")
    kinds = "('command', 'file-read', 'file-write', 'research', 'prompt')"
    recorded = f"SELECT gid FROM memories WHERE type IN {kinds} ORDER BY id"
    before = machine.query(recorded)
    assert len(before) > len(runs)

    machine.upgrade()
    for _ in ("after the upgrade", "when it has grown"):
        machine.run("import-history", transcript, "--json")
        assert machine.query(recorded) == before
        transcript.write_text(transcript.read_text() + "{}\n")


@pytest.mark.parametrize("link", ["team folder"], indirect=True)
def test_a_file_written_by_hand_that_the_release_took_in(link, machine, released, shop):
    (folder := shop / ".totalrecall/knowledge").mkdir(parents=True)
    (folder / "queue.md").write_text("Jobs go to SQS")
    old, upgraded, new = machine("old", released), machine("upgraded", released), machine("new", peer.answer)
    assert [link.sync(one) for one in (old, upgraded, new)] == [NOTHING | {"received": 1}] * 3
    upgraded.upgrade()
    assert (link.sync(upgraded), upgraded.stored()) == (NOTHING, old.stored())
    new.run("forget", "1", "--yes")
    for one in (new, old, upgraded):
        link.sync(one)
        assert one.stored() == {}
