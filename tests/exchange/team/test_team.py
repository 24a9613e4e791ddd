"""Sharing through a git repository of its own."""

import json

import pytest

from tests.support import backups_holding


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


@pytest.fixture
def shared_rule(team):
    author, mate = team
    author.be("author")
    mate.be("mate")
    rule = author.memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    author.sync("share", rule)
    author.sync()
    mate.sync("enable")
    mate.sync()
    return rule


def test_a_teammates_clearing_is_local(team, shared_rule):
    author, mate = team
    assert "SQS (shared by author, " in mate.briefing()
    assert mate.memory.forget_many(project="shop", confirm=True).stays_on == {"the team's repository memory": 1}
    mate.sync()
    author.sync()
    mate.sync()
    assert ("SQS" in author.briefing(), mate.knowledge()) == (True, [])


def test_a_teammates_forgetting_only_retires_what_i_wrote(team, shared_rule):
    author, mate = team
    assert "1 entry also goes from the team's repository memory" in mate.memory.forget_many(matching="SQS").describe()
    mate.memory.forget_many(project="shop", everywhere=True, confirm=True)
    mate.sync()
    assert "Someone else forgot 1 entry that you wrote" in author.sync()
    assert "SQS" not in author.briefing()
    author.memory.review_memory(shared_rule, "restore")
    author.sync()
    assert "SQS" in author.briefing()


def test_the_authors_forgetting_reaches_a_teammate_and_their_backups(team, shared_rule):
    author, mate = team
    with mate.core() as core:
        core.back_up()
        author.memory.forget(shared_rule)
        author.sync()
        mate.sync()
        assert (mate.knowledge(), backups_holding(core.home, "go to SQS")) == ([], [])


@pytest.mark.posix
def test_our_clone_does_not_depend_on_the_users_git_settings(team, tmp_path):
    a, b = team
    (hooks := tmp_path / "hooks").mkdir()
    for name in ("commit-msg", "pre-push"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    settings = f"[core]\nhooksPath = {hooks}\n[clone]\ndefaultRemoteName = home\n[commit]\ngpgSign = true\n"
    (tmp_path / "a/.gitconfig").write_text(settings)
    a.memory.contexts.create("guide", "one")
    a.sync("share", "guide")
    a.sync()
    b.sync("enable")
    b.sync()
    assert b.guide() == ("one", "synced")
