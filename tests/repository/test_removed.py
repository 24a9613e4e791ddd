import shutil

import pytest

from tests.support import git
from totalrecall.operations.upkeep import DetectStale
from totalrecall.repository.git import Git, GitTooSlow

SAID = "The pending_refund_id field works correctly, because it is set before the gateway is called."
FIELD = {"shop/refunds.py": "pending_refund_id = None\nrefund_total = 0\n", "NEWS.md": "Added pending_refund_id\n"}
WITHOUT = {"shop/refunds.py": "refund_total = 0\n"}


@pytest.fixture
def said(commit, session, tool):
    commit("Add refunds", FIELD)
    session.prompt("How are refunds tracked?")
    session.reply(SAID)
    tool("save_lesson", kind="fact", text="Reset pending_refund_id after a refund.", files=["shop/refunds.py"])
    session.end()


def test_what_names_a_removed_field_is_labelled_counted_and_not_volunteered(
    said, commit, tool, core, new_session, brief
):
    assert "removed" not in tool("search", query="pending_refund_id")
    assert SAID in new_session().prompt("Is the pending refund id field set before the gateway is called?")
    removal = commit("Settle refunds at once", WITHOUT)
    assert tool("search", query="pending_refund_id").count(f"pending_refund_id removed in {removal}") >= 2
    assert DetectStale(project="shop").run(core) == 3  # the reply, its summary and the lesson
    briefing = brief()
    assert ("Reset pending" in briefing, f"[pending_refund_id removed in {removal}]" in briefing) == (False, True)
    later = new_session()
    assert (
        later.prompt("Is the pending refund id field set before the gateway is called?") + later.read("shop/refunds.py")
        == ""
    )


@pytest.mark.parametrize(
    "files",
    [
        {"shop/refunds.py": None, "shop/payments.py": "pending_refund_id = None\n"},
        WITHOUT | {"shop/cart.py": "pending_refund_id = 1\n"},
        {"NEWS.md": ""},
    ],
    ids=["moved", "used elsewhere", "only in prose"],
)
def test_a_name_that_is_still_there_is_not_removed(said, commit, tool, files):
    commit("Tidy", files)
    assert "pending_refund_id removed" not in tool("search", query="gateway")


def test_only_what_git_shows_is_claimed(commit, session, tool):
    commit("Add refunds", FIELD)
    commit("Settle refunds at once", WITHOUT)
    session.prompt("What about refunds?")
    session.reply("We could have a pending_refund_id again, or a draft_refund_id, for the gateway.")
    commit("Tidy", {"shop/cart.py": "TAX = 21\n"})
    assert "removed" not in tool("search", query="gateway")


def test_a_file_goes_and_comes_back_with_the_checkout(commit, session, shop, tool):
    commit("Add a script", {"scripts/release.sh": "true\n"})
    session.prompt("How do we publish?")
    session.reply("Publishing is done by scripts/release.sh.")
    before, removal = git(shop, "rev-parse", "HEAD").strip(), commit("Drop it", {"scripts/release.sh": None})
    assert f"scripts/release.sh removed in {removal}" in tool("search", query="publishing")
    git(shop, "checkout", "-q", "--detach", before)
    assert "removed" not in tool("search", query="publishing")
    git(shop, "checkout", "-q", "-")
    assert "removed" in tool("search", query="publishing")


def test_a_shallow_clone_and_a_machine_without_git_claim_nothing(said, commit, shop, tool, tmp_path, monkeypatch):
    commit("Settle refunds at once", WITHOUT)
    git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), "shallow")
    shutil.copy(tmp_path / "shallow/.git/shallow", shop / ".git")
    assert (tool("search", query="gateway called").splitlines()[1], "removed" in tool("search", query="gateway")) == (
        "> " + SAID,
        False,
    )
    commit("Tidy", {"shop/cart.py": "TAX = 21\n"})
    monkeypatch.setenv("PATH", "")
    assert SAID in tool("search", query="gateway called")
    assert "could not be asked" in tool("history", term="pending_refund_id")


def test_no_hook_runs_git(said, commit, new_session, monkeypatch):
    commit("Settle refunds at once", WITHOUT)
    monkeypatch.setattr("subprocess.Popen", None)
    session = new_session()
    assert "Where you left off" in session.start() + session.prompt("Is the refund gateway called?") + session.read(
        "a.py"
    )


def test_git_is_stopped_when_its_time_is_up(shop):
    with pytest.raises(GitTooSlow):
        Git(str(shop), 0.05).text("-c", "alias.wait=!exec sleep 1 >&- 2>&-", "wait")


def test_history_says_when_and_why_a_name_came_and_went(said, commit, new_session, tool, api):
    commit("Name the gateway", {"shop/refunds.py": "pending_refund_id = ''\nrefund_total = 0\n"})
    session = new_session()
    session.prompt("Refunds are booked twice")
    session.reply("We drop pending_refund_id, because two refunds can overlap and then share it.")
    removal = commit("Settle refunds at once", WITHOUT, "Nothing waits any more.\n\nSigned-off-by: Dev")
    points = api.get("/api/history?project=shop&term=pending_refund_id").json
    assert [point["what"] for point in points] == ["came", "said", "said", "changed", "said", "went"]
    assert (points[-1]["why"], "overlap" in points[-2]["text"]) == ("Nothing waits any more.", True)
    assert f"in commit {removal}." in tool("history", term="pending_refund_id").splitlines()[0]
    assert "Neither" in tool("history", term="--all (.*")
    assert "came in commit" in tool("history", term="refunds.py")


def test_a_session_that_begins_before_git_was_asked_hears_at_its_first_prompt(said, commit, core, new_session):
    core.ask_git(None)
    removal = commit("Settle refunds at once", WITHOUT)
    session = new_session()
    assert "Reset pending_refund_id" in session.start()
    core.ask_git(None)
    told = session.prompt("go on")
    assert "## Since you were last here\n1 commit reached main" in told
    assert f"is out of date: pending_refund_id removed in {removal}." in told
    assert session.prompt("go on") == ""
