"""Stores that the real code of 0.1.0 wrote sync with today's: nothing is doubled, sent again or called a conflict."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import CHECKOUT, peer, scratch_environment
from tests.support.faults import query
from tests.support.postgres import sql

NOTHING = {"sent": 0, "received": 0, "conflicts": 0, "problems": 0}


@pytest.fixture(scope="module")
def first_release(first_release_code):
    """Answers as `peer.answer` does, from a process that runs the release's code."""
    folder = first_release_code
    environment = scratch_environment(folder) | {"PYTHONPATH": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", peer.__file__], env=environment, **pipes) as process:
        assert Path(process.stdout.readline().strip()).is_relative_to(folder)

        def answer(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            line = process.stdout.readline()
            assert line, "the release's process has ended"
            return json.loads(line)

        yield answer


class Machine:
    def __init__(self, data_folder, project, code):
        self._data_folder, self._project, self._code = data_folder, project, code

    def upgrade(self):
        self._code = peer.answer

    def work(self, topic):
        self._code(str(self._data_folder), str(self._project), "work", topic)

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


def test_the_work_of_these_tests_leaves_every_shape_of_memory(first_release, shop, tmp_path):
    (old := Machine(tmp_path / "old", shop, first_release)).work("refunds")
    stored = old.stored().values()
    assert {kind for kind, *_ in stored} == Hub.kinds
    assert {"command", "fix", "file-read", "file-write", "static", "dynamic", "hybrid"} <= {row[1] for row in stored}
    assert {"failing", "passing", "edited", "folded", "pinned", "ml"} <= {name for row in stored for name in row[-1]}
    assert old.query("SELECT count(*) FROM memories WHERE kind = 'knowledge' AND NOT confirmed") != [(0,)]


def test_a_peer_that_still_runs_the_release(link, machine, first_release):
    old = machine("old", first_release, worked_on="refunds")
    old_reader, new = machine("reader", first_release), machine("new", peer.answer)
    sent = send_everything(link, old)
    assert link.sync(new) == link.sync(old_reader) == NOTHING | {"received": sent}
    assert new.stored() == old_reader.stored()
    assert {kind for kind, *_ in new.stored().values()} == link.kinds
    assert_at_rest(link, new, old)

    before = len(old.stored())
    new.work("coupons")
    sent = send_everything(link, new)
    assert link.sync(old) == NOTHING | {"received": sent}
    assert len(old.stored()) == before + sent > before
    assert_at_rest(link, old, new)


def test_stores_of_the_release_that_are_upgraded(link, machine, first_release):
    author, reader = machine("author", first_release, worked_on="refunds"), machine("reader", first_release)
    sent = send_everything(link, author)
    assert link.sync(reader) == NOTHING | {"received": sent}
    for one in (author, reader):
        one.upgrade()
        assert_at_rest(link, author, reader)

    # A rebuild sends the summaries that it improves, once, and only from the machine that made them.
    memories = author.stored().keys()
    for one in (reader, author):
        one.run("rebuild")
    assert link.sync(reader) == NOTHING
    sent = send_everything(link, author)
    assert sent <= sum(kind == "summary" for kind, *_ in author.stored().values())
    assert link.sync(reader) == NOTHING | {"received": sent}
    assert author.stored().keys() <= memories
    assert_at_rest(link, author, reader)


def gemini_command(number, line, output):
    response = {"functionResponse": {"response": {"output": f"Output: {output}\nExit Code: {number % 2}"}}}
    call = {"id": f"call{number}", "name": "run_shell_command", "args": {"command": line}, "result": [response]}
    return {"id": f"said{number}", "type": "gemini", "content": "", "toolCalls": [call]}


def test_commands_without_ids_are_not_doubled_when_their_transcript_is_read_again(first_release, tmp_path, shop):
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
    machine = Machine(tmp_path / "data", shop, first_release)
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
def test_a_file_written_by_hand_that_the_release_took_in(link, machine, first_release, shop):
    (folder := shop / ".totalrecall/knowledge").mkdir(parents=True)
    (folder / "queue.md").write_text("Jobs go to SQS")
    old, upgraded, new = machine("old", first_release), machine("upgraded", first_release), machine("new", peer.answer)
    assert [link.sync(one) for one in (old, upgraded, new)] == [NOTHING | {"received": 1}] * 3
    upgraded.upgrade()
    assert (link.sync(upgraded), upgraded.stored()) == (NOTHING, old.stored())
    new.run("forget", "1", "--yes")
    for one in (new, old, upgraded):
        link.sync(one)
        assert one.stored() == {}
