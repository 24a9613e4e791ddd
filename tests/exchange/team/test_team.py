import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli, git, make_repository
from totalrecall import create_total_recall
from totalrecall.contexts.shared_form import SharedEntry
from totalrecall.core import Core
from totalrecall.home import Home


class Member:
    """Someone with a home and a checkout of their own."""

    def __init__(self, folder, monkeypatch):
        self.project, self._folder, self._monkeypatch = make_repository(folder / "shop"), folder, monkeypatch
        self.memory = create_total_recall(str(self.project), folder / "data")

    def sync(self, *arguments, status=0):
        self._monkeypatch.setenv("HOME", str(self._folder))
        self._monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(self._folder / "data"))
        return cli("sync", "repo", *arguments, cwd=self.project, status=status)

    def briefing(self):
        with Core(Home(self._folder / "data")) as core:
            return core.next_briefing(str(self.project))

    def guide(self):
        context = self.memory.contexts.get("guide")
        return context.content, context.sync_status


@pytest.fixture
def team(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q", "--bare", "-b", "trunk", "memory.git")
    members = [Member(tmp_path / name, monkeypatch) for name in "ab"]
    for member in members:
        member.sync("add", tmp_path / "memory.git")
    members[0].sync("enable")
    return members


def test_two_homes_share_edit_conflict_and_resolve(team):
    a, b = team
    a.memory.contexts.create("guide", "one")
    a.memory.contexts.create("private", "mine")
    a.sync("share", "guide")
    assert a.guide() == ("one", "pending")
    a.sync()
    b.sync("enable")
    b.sync()
    assert (a.guide(), b.guide(), [c.source for c in b.memory.contexts.list()]) == (("one", "synced"),) * 2 + (
        ["remote"],
    )
    for winner, side in (("from b", "ours"), ("from a again", "theirs")):
        a.memory.contexts.update("guide", content="from a" if side == "ours" else winner)
        b.memory.contexts.update("guide", content=winner if side == "ours" else "from b again")
        a.sync()
        b.sync()
        b.sync()
        [shared] = json.loads(b.sync("status", "--json"))
        assert (shared["status"], "from b" in shared["ours"], "from a" in shared["theirs"]) == ("conflict", True, True)
        b.sync("resolve", "guide", side)
        b.sync()
        a.sync()
        assert a.guide() == b.guide() == (winner, "synced")
    assert b.memory.contexts.history("guide")[-1].content == "from b again"
    assert "git history of memory" in a.memory.contexts.delete("guide").describe()
    a.sync()
    b.sync()
    assert b.memory.contexts.list() == []


def test_nothing_is_injected_until_it_is_turned_on_and_supersessions_travel(team):
    a, b = team
    old = a.memory.store_knowledge(
        "decision", "Queue", "The queue is RabbitMQ", reason="Known", alternatives=["Kafka, maybe"]
    )
    a.sync("share", old)
    a.sync()
    assert ("1 more wait" in b.sync(), b.briefing()) == (True, "")
    b.sync("enable")
    b.sync()
    assert "RabbitMQ. Why: Known" in b.briefing()
    a.memory.store_knowledge("decision", "Queue", "The queue is SQS", supersedes=old)
    a.sync()
    b.sync()
    assert ("SQS" in b.briefing(), "RabbitMQ" in b.briefing(), "sent 0, received 0" in b.sync()) == (True, False, True)
    b.sync("disable")
    assert b.briefing() == ""
    b.sync("enable")
    b.sync()
    assert ("SQS" in b.briefing(), "RabbitMQ" in b.briefing()) == (True, False)


def test_a_push_that_fails_leaves_it_pending(team, tmp_path):
    a, _ = team
    (hook := tmp_path / "memory.git/hooks/pre-receive").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    a.memory.contexts.create("guide", "one", repository="memory")
    assert "still pending" in a.sync(status=1)
    assert a.guide() == ("one", "pending")


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    member = Member(tmp_path / "a", monkeypatch)
    member.sync("add", ".totalrecall", "--folder", "--enable")
    member.memory.contexts.create("guide", "one\ntwo", tags=["x", "y"], repository=".totalrecall")
    member.sync()
    [file] = (member.project / ".totalrecall/contexts").iterdir()
    return member, file


def test_a_file_as_people_save_it_is_no_change_and_a_real_edit_is(in_folder):
    member, file = in_folder
    edited = file.read_text().replace("tags:\n- x\n- y", "Tags: x, y  \n# a comment").replace("static", "Static")
    file.write_bytes(b"\xef\xbb\xbf\r\n" + (edited + "\n\n").replace("\n", "\r\n").encode())
    assert "sent 0, received 0" in member.sync()
    file.write_text(edited.replace("two", "PAY_TOKEN=made-up-55aa66bb"))
    (file.parent / "By hand.md").write_text("No front matter")
    member.sync()
    assert member.guide() == ("one\nPAY_TOKEN=[REDACTED]", "synced")
    assert member.memory.contexts.get("By hand").content == "No front matter"


def test_a_broken_file_deletes_nothing_and_a_missing_one_only_hides(in_folder):
    member, file = in_folder
    (theirs := file.with_name("theirs.md")).write_text("By hand")
    member.sync()
    theirs.unlink()
    file.write_text("---\nname: [\n---\n")
    assert file.name in member.sync(status=1)
    file.unlink()
    assert len(member.memory.contexts.list()) == 2
    member.sync()
    assert [context.name for context in member.memory.contexts.list()] == ["guide"]  # one's own stays
    theirs.write_text("By hand")
    member.sync()
    assert len(member.memory.contexts.list()) == 2


def test_no_name_and_no_link_leads_outside(in_folder, tmp_path):
    member, file = in_folder
    (outside := tmp_path / "outside").mkdir()
    member.memory.contexts.create("../../../../outside/x", "text", repository=".totalrecall")
    member.sync()
    assert len(list(file.parent.iterdir())) == 2
    (member.project / ".totalrecall/knowledge").symlink_to(outside)
    member.sync("share", member.memory.store_knowledge("decision", "Queue", "SQS"))
    assert "link" in member.sync(status=1)
    assert list(outside.iterdir()) == []


WORDS = st.text(st.sampled_from("ab-:#'\"[],é語 \n"), min_size=1, max_size=20).filter(str.strip)


@given(WORDS, WORDS, st.lists(WORDS, max_size=3))
def test_an_entry_survives_its_file(memory, core, name, content, tags):
    stored = core.store.memories.require(memory.contexts.create(name, content, tags=tags).memory_id)
    entry = SharedEntry.of(core.store, stored)
    assert SharedEntry.parse(entry.render(), {"name": ""}).hash == entry.hash


def shared_decision(team):
    a, b = team
    saved = a.memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    a.sync("share", saved)
    a.sync()
    b.sync("enable")
    b.sync()
    return saved, b.memory.search("SQS").observations[0].id


def test_turning_a_repository_off_and_on_keeps_an_unsent_edit(team):
    a, b = team
    b.memory.update_memory(shared_decision(team)[1], content="Jobs go to Kafka")
    for command in (["disable"], ["enable"], []):
        b.sync(*command)
    a.sync()
    assert "Kafka" in a.briefing()


def test_entries_are_hidden_again_after_a_repository_is_added_anew(team, tmp_path):
    shared_decision(team)
    b = team[1]
    for command in (["remove"], ["add", tmp_path / "memory.git", "--enable"], [], ["disable"]):
        b.sync(*command)
    assert "SQS" not in b.briefing()


def test_an_author_keeps_what_a_teammate_unshares_and_can_share_it_again(team):
    (a, b), (ours, theirs) = team, shared_decision(team)
    b.sync("unshare", theirs)
    b.sync()
    a.sync()
    assert "SQS" in a.briefing()
    a.sync("share", ours)
    assert "sent 1" in a.sync()


def test_an_unshared_successor_stays_unshared(team):
    a = team[0]
    successor = a.memory.store_knowledge("decision", "Queue", "Jobs go to Kafka", supersedes=shared_decision(team)[0])
    for command in ([], ["unshare", successor], []):
        a.sync(*command)
    assert "sent 0" in a.sync()


def test_rewriting_an_entry_keeps_the_teams_own_front_matter():
    text = "---\nname: Queue\ntype: decision\nowner: ops  # ask first\n---\nOld"
    old = SharedEntry.parse(text, {"id": "x", "name": "n"})
    assert "owner: ops  # ask first\n---\n\nNew" in SharedEntry("New", old.fields).render_over(text, old)
    assert "owner: ops" in SharedEntry("New", old.fields | {"name": "Jobs"}).render_over(text, old)
