import pytest

from tests.support import cli, cli_json, git
from totalrecall.errors import InvalidInput
from totalrecall.model.records import Scope

REASON = "`cart.py` now rounds once at the end, because rounding each item lost a cent."


def change(session, path, line, asked, reply="Done, and the totals match the invoices again."):
    session.prompt(asked)
    with (session.folder / path).open("a") as file:
        file.write(f"{line}\n")
    session.edit(path, "", line)
    session.reply(reply)


def commit(session, subject):
    git(session.folder, "add", "-A")
    session.run(f'git add -A && git commit -m "{subject}"', git(session.folder, "commit", "-m", subject))
    session.reply("Committed.")


@pytest.fixture
def rounding(session):
    change(session, "shop/cart.py", "ROUND = 'total'", "Fix the rounding of totals", f"The totals match now. {REASON}")
    commit(session, "Round totals once")
    return session


def asked(blame):
    return [change.task.request.text for change in blame.changes]


def test_the_tasks_come_newest_first_with_reason_and_commit(rounding, new_session, memory, shop):
    change(new_session(), "shop/cart.py", "FREE = 50", "Add free shipping over 50 euros")
    new_session().read("shop/cart.py")
    newer, older = memory.blame("shop/cart.py").changes
    assert (newer.reason, newer.commits) == (newer.task.outcome[0], [])
    assert older.reason.text == REASON
    assert REASON in memory.get_observations_by_ids([older.reason.source])[0].content
    assert git(shop, "rev-parse", "HEAD").startswith(older.commits[0].name)


def test_every_adapter_answers(rounding, shop, api, tool):
    routed = api.get("/api/blame", query_string={"project": "shop", "path": "shop/cart.py:2"}).json
    assert routed == cli_json("blame", "shop/cart.py:2", cwd=shop)
    assert routed["match"] == "hash"
    for page in (cli("blame", "shop/cart.py", cwd=shop), tool("blame", path="shop/cart.py:2")):
        assert REASON in page
        assert "Round totals once" in page


def test_a_path_can_be_spelled_in_any_way(rounding, shop, tmp_path):
    for path, folder in (
        ("cart.py", shop / "shop"),
        ("shop/cart.py", shop / "shop"),
        (".\\shop\\cart.py:2:7", shop),
        (shop / "shop/cart.py", tmp_path),
    ):
        found = cli_json("blame", path, cwd=folder)
        assert (found["path"], found["total"]) == ("shop/cart.py", 1)


@pytest.mark.parametrize("name", ["--output=x", ":(top)*.py", "größe [1].py"])
def test_a_path_is_never_an_option_or_a_pattern(session, memory, name):
    change(session, name, "SIZE = 1", "Add the table of sizes")
    commit(session, "Add sizes")
    assert memory.blame(f"{name}:1").match == "hash"


@pytest.mark.parametrize("path", ["", "shop", "shop/cart.py:0", "a\0b"])
def test_what_names_no_file_is_refused(memory, path):
    with pytest.raises(InvalidInput, match="path"):
        memory.blame(path)


def test_a_line_leads_to_the_one_task_of_its_commit_that_wrote_it(session, memory):
    change(session, "shop/cart.py", "ROUND = 'total'", "Fix the rounding of totals")
    change(session, "shop/cart.py", "FREE = 50", "Next, add free shipping for large orders over 50 euros")
    commit(session, "Rounding and shipping")
    assert [len(change.commits) for change in memory.blame("shop/cart.py").changes] == [1, 1]
    assert asked(memory.blame("shop/cart.py:2")) == ["Fix the rounding of totals"]


@pytest.mark.parametrize(
    ("subject", "match"),
    [("Round totals once", "subject"), ("Better totals (#12)", "pull request"), ("Better totals (#13)", "content")],
)
def test_a_rewritten_commit_says_how_it_matched(rounding, shop, memory, subject, match):
    rounding.run('gh pr create --title "Better totals" --body "Rounds"', "https://github.com/acme/shop/pull/12")
    git(shop, "commit", "--amend", "-m", subject, "-m", "Rewritten")
    found = memory.blame("shop/cart.py:2")
    assert (found.match, asked(found)) == (match, ["Fix the rounding of totals"])


def test_someone_elses_commit_with_the_same_subject_is_not_claimed(rounding, shop, memory):
    (shop / "shop/cart.py").write_text("TAX = 21\n")
    git(shop, "commit", "-am", "Round totals once")
    assert memory.blame("shop/cart.py:1").match == "no session"


def test_a_line_that_leads_nowhere_says_why(rounding, shop, tool, monkeypatch):
    change(rounding, "shop/cart.py", "FREE = 50", "Add free shipping over 50 euros")
    assert "which no recorded session made" in tool("blame", path="shop/cart.py:1")
    assert "not committed yet" in tool("blame", path="shop/cart.py:3")
    assert "cannot be traced" in tool("blame", path="shop/cart.py:99")
    assert tool("blame", path="other.py") == "No recorded task changed other.py."
    monkeypatch.setenv("PATH", "")
    page = tool("blame", path="shop/cart.py:2")
    assert "git is not installed" in page
    assert REASON in page


def test_gits_renames_are_followed_and_a_reused_name_is_another_file(rounding, new_session, shop, memory, clock):
    git(shop, "mv", "shop", "store")
    assert asked(memory.blame("store/cart.py")) == ["Fix the rounding of totals"]
    git(shop, "commit", "-m", "Rename the package")
    clock.advance(hours=1)
    (shop / "shop").mkdir()
    change(new_session(), "shop/cart.py", "OLD = True", "Add a shim for old imports")
    found = memory.blame("store/cart.py")
    assert (found.former_paths, asked(found)) == (["shop/cart.py"], ["Fix the rounding of totals"])
    assert memory.blame("store/cart.py:2").match == "hash"


def test_a_move_in_a_session_is_followed_without_git(rounding, new_session, memory):
    (later := new_session()).prompt("Call the cart a basket")
    later.run("cd shop && git mv cart.py basket.py")
    later.reply("Renamed.")
    assert asked(memory.blame("shop/basket.py")) == ["Call the cart a basket", "Fix the rounding of totals"]


def test_a_commit_of_other_files_is_not_given(session, memory):
    change(session, "shop/cart.py", "FREE = 50", "Add free shipping over 50 euros")
    session.run('git add docs && git commit -m "Document it"', "[main 1a2b3c4] Document it")
    session.reply("Committed the docs.")
    assert memory.blame("shop/cart.py").changes[0].commits == []


def test_a_files_name_will_do_if_only_one_changed_file_has_it(rounding, memory):
    rounding.edit("shop/minicart.py")
    found = memory.blame("cart.py:2")
    assert (found.path, asked(found)) == ("shop/cart.py", ["Fix the rounding of totals"])
    rounding.edit("admin/cart.py")
    with pytest.raises(InvalidInput, match=r"could be admin/cart\.py, shop/cart\.py"):
        memory.blame("cart.py")
    rounding.read("cart.py")
    assert memory.blame("cart.py").path == "cart.py"


def test_consolidation_takes_no_task_from_a_file(session, clock, core, memory):
    change(session, "shop/cart.py", "ROUND = 'total'", "Fix the rounding of totals", REASON)
    clock.advance(hours=1)
    change(session, "shop/cart.py", "FREE = 50", "Add free shipping for parcels over 50 euros, except to islands")
    session.end()
    before = memory.blame("shop/cart.py")
    assert len(before.changes) == 2
    assert core.consolidation.run(Scope()).removed
    assert memory.blame("shop/cart.py") == before
