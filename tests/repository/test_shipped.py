import pytest

from tests.support import git
from totalrecall.operations.asking import BlameFile
from totalrecall.operations.upkeep import MakeReport, MakeStandup
from totalrecall.upkeep.report_formats import as_text

REPLY = "Refunds are split over the instalments."


@pytest.fixture
def on_branch(shop, session, write, commit, core, clock, monkeypatch):
    """Leaves two commits of a session's work on the branch `refunds`, and the checkout on the main line."""
    main = git(shop, "branch", "--show-current").strip()
    git(shop, "checkout", "-qb", "refunds")
    session.prompt("Add partial refunds for instalment orders")
    for name in ("split", "round"):
        write(session, "shop/refunds.py", f"def {name}_instalments(amount): ...\n")
        commit(f"Refunds: {name}")
    session.reply(f"{REPLY}\n\nNext steps:\n- Document the refund endpoint")
    session.end()
    git(shop, "checkout", "-q", main)
    commit("Raise the tax", {"shop/cart.py": "TAX = 21\n"})
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{clock() // 1000} +0000")


def story(core):
    return MakeReport(project="shop").run(core).story


def commits_of_finished(core):
    return [[commit.name for commit in work.commits] for work in story(core).finished]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_work_is_not_merged_until_it_is(on_branch, shop, tool, core, commit, brief, how, is_deleted):
    assert "not merged" in tool("search", query="instalments")
    assert [(one.branch, one.state, one.tasks) for one in story(core).workstreams] == [("refunds", "open", 1)]
    assert ("not merged" in brief(), "Document the refund" in brief()) == (True, True)
    if how == "squash":
        git(shop, "merge", "-q", "--squash", "refunds")
        commit("Partial refunds (#212)")
    else:
        git(
            shop,
            *(
                ("merge", "-q", "--no-ff", "-m", "Take it in", "refunds")
                if how == "merge"
                else ("cherry-pick", "..refunds")
            ),
        )
    if is_deleted:
        git(shop, "branch", "-qD", "refunds")
    assert "not merged" not in tool("search", query="instalments")
    assert [(one.state, one.pull_request) for one in story(core).workstreams] == [
        ("merged", "212" if how == "squash" else None)
    ]
    assert ("`refunds` was merged" in brief(), "Document the refund" in brief()) == (True, False)


def test_a_deleted_branch_that_was_never_merged_is_dropped_and_not_finished(on_branch, shop, core):
    assert len(story(core).finished) == 1
    git(shop, "branch", "-qD", "refunds")
    assert ([one.state for one in story(core).workstreams], story(core).finished) == (["dropped"], [])


def test_a_new_branch_with_no_commit_is_not_merged(shop, session, write, core):
    git(shop, "checkout", "-qb", "coupons")
    session.prompt("Add coupons to the cart")
    write(session, "shop/cart.py", "coupon_codes = []\n")
    session.reply("I couldn't get this working.")
    told = story(core)
    assert ([one.state for one in told.workstreams], told.finished, len(told.worked_on)) == (["open"], [], 1)
    assert "Workstreams\n- Add coupons to the cart (open, branch coupons; 1 task)" in as_text(MakeReport().run(core))


def test_the_briefing_says_what_arrived_meanwhile_until_the_user_has_been_back(
    session, write, commit, brief, new_session
):
    session.prompt("Add coupons to the cart")
    write(session, "shop/cart.py", "coupon_codes = []\n")
    session.end()
    commit("Add coupons")
    assert "Since you were" not in brief()
    commit("Add a logo", {"logo.svg": "<svg/>"})
    theirs = commit("Raise the tax", {"shop/cart.py": "TAX = 21\n"})
    assert (
        f'2 commits reached main, 1 of them in files that you changed: {theirs} "Raise the tax" (shop/cart.py).'
        in brief()
    )
    new_session().prompt("Hello")
    assert "Since you were" not in brief()


def test_blame_traces_lines_that_were_committed_by_hand_to_the_task_that_wrote_them(
    new_session, write, commit, shop, core
):
    subjects = ("refunds for instalments", "coupon codes", "gift wrapping", "parcel labels")
    for subject in subjects:
        session = new_session()
        session.prompt(f"Add {subject} to the shop")
        width = 400 if subject == "coupon codes" else 1  # too long to be stored whole
        write(session, "shop/all.py", "".join(f"{subject.split()[0]}_{n} = '{'x' * width}'\n" for n in range(10)))
        session.reply(f"The shop has {subject}.")
    (shop / "shop/all.py").write_text((shop / "shop/all.py").read_text().replace("'", '"'))  # a formatter's work
    last = new_session()
    last.prompt("Commit whatever is there")
    last.run("git commit -am Features", f"[main {commit('Features')}] Features")
    found = [BlameFile(project=str(shop), path=f"shop/all.py:{line}").run(core) for line in range(1, 41)]
    assert [one.changes[0].task.title for one in found if one.match == "content"] == [
        f"Add {s} to the shop" for s in subjects for _ in range(10)
    ]
    assert len(story(core).finished) == 5


def test_a_line_that_the_user_wrote_beside_a_sessions_is_not_its(session, write, commit, shop, core):
    session.prompt("Add coupons to the cart")
    write(session, "shop/cart.py", "coupon_codes = []\n")
    commit("Coupons", {"shop/cart.py": "TAX = 20\ncoupon_codes = []\nby_hand_alone = 1\n"})
    assert [BlameFile(project=str(shop), path=f"shop/cart.py:{n}").run(core).match for n in (2, 3)] == [
        "content",
        "no session",
    ]


@pytest.mark.parametrize("is_committed_again", [False, True])
def test_a_commit_by_hand_that_was_reset_finishes_nothing(session, write, commit, shop, core, is_committed_again):
    commit("Begin", {"shop/tax.py": "TAX = 20\n"})
    session.prompt("Add coupons to the cart")
    write(session, "shop/cart.py", "coupon_codes = []\n")
    session.reply("The cart takes coupons.")
    first = commit("Coupons")
    assert commits_of_finished(core) == [[first]]
    git(shop, "reset", "--soft", "HEAD~")
    expected = [[commit("Take coupons in the cart")]] if is_committed_again else []
    assert commits_of_finished(core) == expected


def test_the_standup(on_branch, new_session, clock, core):
    clock.advance(days=1)
    session = new_session()
    session.prompt("Add coupons to the cart")
    session.edit("shop/cart.py")
    session.fail("pytest", "KeyError: 'code'")
    assert MakeStandup(project="shop").run(core).text.splitlines() == [
        "Yesterday: Add partial refunds for instalment orders (open, branch refunds)",
        "Today: Add coupons to the cart",
        "Next: Document the refund endpoint; merge refunds",
        "Blocked: `pytest`: KeyError: 'code'",
    ]


def test_work_on_a_branch_that_was_only_just_deleted_is_not_shipped(shop, session, write, commit, core, tool):
    git(shop, "checkout", "-qb", "experiment")
    session.prompt("Make the checkout asynchronous")
    write(session, "shop/checkout.py", "async def pay(): ...\n")
    commit("Pay asynchronously")
    session.reply("The checkout is asynchronous.")
    core.ask_git(None)
    git(shop, "checkout", "-q", "main")
    git(shop, "branch", "-D", "experiment")
    assert "not merged" in tool("search", query="asynchronous checkout")
    assert [stream.state for stream in story(core).workstreams] == ["dropped"]
