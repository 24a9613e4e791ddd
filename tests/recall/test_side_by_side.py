"""Sessions that work at the same time: what each hears of the others, and what it does not."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import cli, git, make_repository
from tests.support.sessions import Session
from totalrecall.recall.live_sessions import working_now

OLD, NEW = "def total(prices):", "def grand_total(prices):"


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"cart.py": f"{OLD}\n", "uv.lock": "1\n", "CHANGELOG.md": "1\n"})


@pytest.fixture
def worktree(shop):
    git(shop, "worktree", "add", "-b", "tax-rules", "../shop-tax")
    return shop.parent / "shop-tax"


def rename_total(session, path="cart.py"):
    session.start()
    session.prompt("Add reduced tax rates")
    (session.folder / path).write_text(f"{NEW}\n")
    session.edit(path, OLD, NEW)
    return session


def at_work(session):
    session.start()
    session.prompt("Round the discounts")
    return session


def test_a_change_in_another_worktree_is_told_once(new_session, worktree, clock):
    rename_total(new_session(worktree))
    clock.advance(seconds=180)
    briefing = (session := new_session()).start()
    assert (
        "## Working now\n- Claude Code, in ../shop-tax (branch tax-rules, 3 min ago): Add reduced tax rates" in briefing
    )
    assert "has changed cart.py" in briefing
    told = session.read("cart.py")
    assert "Claude Code is at work in ../shop-tax on branch tax-rules, and changed cart.py 3 min ago" in told
    assert f'for "Add reduced tax rates": `{OLD}` became `{NEW}`' in told
    assert session.edit("cart.py") == ""


def test_a_change_that_is_not_stored_yet_is_told_too(new_session, worktree):
    other, session = at_work(new_session(worktree)), at_work(new_session())
    other.edit("cart.py", OLD, NEW)
    assert NEW in session.read("cart.py")


def test_the_first_to_change_a_file_hears_of_the_second_at_its_next_prompt(new_session, worktree):
    (first := at_work(new_session())).edit("cart.py")
    rename_total(new_session(worktree))
    assert NEW in first.prompt("go on")


@pytest.mark.parametrize("path", ["uv.lock", "CHANGELOG.md"])
def test_files_that_everyone_touches_are_no_collision(new_session, worktree, path):
    rename_total(new_session(worktree), path)
    assert at_work(new_session()).edit(path) == ""


def test_a_subagent_is_not_another_session(session):
    at_work(session).tool("Edit", {"file_path": str(session.folder / "cart.py"), "new_string": NEW}, {}, agent_id="a1")
    session.reply("Done.")
    assert session.read("cart.py") == ""


def test_a_branch_counts_for_three_days_after_its_session_and_until_it_is_merged(new_session, shop, worktree, clock):
    rename_total(new_session(worktree)).end()
    git(worktree, "commit", "-am", "Rename the total")
    clock.advance(days=1)
    assert "Working now" not in new_session().start()
    assert "on branch tax-rules (not merged)" in at_work(new_session()).read("cart.py")
    git(shop, "merge", "--squash", "tax-rules")
    assert at_work(new_session()).read("cart.py") == ""
    git(shop, "reset", "--hard")
    clock.advance(days=3)
    assert at_work(new_session()).read("cart.py") == ""


def test_in_one_folder_only_what_is_not_committed_collides(new_session):
    other = rename_total(new_session())
    assert "is at work in this folder" in at_work(new_session()).read("cart.py")
    other.run("git commit -am Rename", "[main 4be1c09] Rename")
    other.reply("Committed.")
    assert at_work(new_session()).read("cart.py") == ""


def test_nobody_is_at_work_on_a_branch_that_the_folder_has_left(new_session, shop):
    rename_total(new_session())
    assert "Working now" in new_session().start()
    git(shop, "switch", "-c", "vouchers")
    assert "Working now" not in new_session().start()


def test_a_session_that_has_gone_idle_is_not_live(new_session, core, clock, tool):
    at_work(new_session())
    assert "Round the discounts" in tool("working_now")
    clock.advance(seconds=31 * 60)
    assert tool("working_now") == "No other session is at work."


@pytest.mark.posix
def test_a_session_whose_editor_was_killed_is_not_live(new_session, core, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        monkeypatch.setenv("TOTALRECALL_PARENT", str(editor.pid))
        at_work(new_session())
        assert len(working_now(core.store, core.clock())) == 1
        editor.kill()
    assert working_now(core.store, core.clock()) == []


@pytest.mark.posix
def test_status_names_the_sessions_and_the_registered_command_names_their_editor(home, shop, no_worker, core):
    at_work(Session.through_hooks(home, shop))
    assert "Working:   Claude Code, in" in cli("status")
    assert [one["task"] for one in json.loads(cli("status", "--json"))["working"]] == ["Round the discounts"]
    assert core.store.terminals.unended(0)[0][2] == os.getpid()


def finish(session, request, path, outcome):
    session.start()
    session.prompt(request)
    session.edit(path)
    session.reply(outcome)
    return session


@pytest.mark.parametrize("ends_first", [True, False])
def test_after_clearing_a_terminal_gets_its_own_work_back(new_session, clock, monkeypatch, ends_first):
    own_process = str(os.getpid())
    monkeypatch.setenv("TOTALRECALL_PARENT", own_process)
    own = finish(new_session(), "Add gift vouchers", "vouchers.py", "Vouchers can be redeemed.")
    monkeypatch.setenv("TOTALRECALL_PARENT", own_process if ends_first else str(os.getppid()))
    clock.advance(seconds=60)
    finish(new_session(), "Translate the checkout", "cy.po", "The checkout is in Welsh.")
    monkeypatch.setenv("TOTALRECALL_PARENT", own_process)
    if ends_first:
        own.send("SessionEnd", reason="clear")
    working, left_off = new_session().start("clear").split("## Where you left off")
    assert "Vouchers can be redeemed" in left_off
    assert "is in Welsh" not in left_off
    assert "Translate the checkout" in working
    assert "vouchers" not in working


def test_a_package_of_a_monorepo_hears_of_its_own_work_and_commands(new_session, tmp_path, clock):
    mono = make_repository(tmp_path / "mono", {"services/api/pyproject.toml": "", "apps/web/package.json": "{}"})
    api = finish(new_session(mono / "services/api"), "Page the orders", "orders.py", "Orders come in pages of fifty.")
    api.run("pytest -q", "3 passed")
    api.end()
    for number in range(35):
        clock.advance(seconds=600)
        web = finish(new_session(mono / "apps/web"), f"Restyle button {number}", "button.js", "The button is round.")
        web.run("npm test", "5 passing")
        web.end()
    briefing = new_session(mono / "services/api").start()
    assert "Outcome: Orders come in pages of fifty" in briefing
    assert "Test: `pytest -q` in services/api/" in briefing
    assert "npm test" not in briefing
    assert "Outcome: The button is round" in new_session(mono).start()


def test_a_new_line_that_this_checkout_has_elsewhere_still_collides(new_session, shop, worktree):
    (shop / "cart.py").write_text("return None\nreturn False\n")
    (worktree / "cart.py").write_text("return False\nreturn False\n")
    at_work(new_session(worktree)).edit("cart.py", "return None", "return False")
    assert "`return None` became `return False`" in at_work(new_session()).read("cart.py")


def test_a_change_at_the_end_of_a_long_line_is_shown(new_session, shop, worktree):
    opening = "total = price_of(cart, customer, region, currency, coupons, vouchers, gift_cards, shipping, "
    (shop / "cart.py").write_text(f"{opening}tax)\n")
    (worktree / "cart.py").write_text(f"{opening}reduced_tax)\n")
    at_work(new_session(worktree)).edit("cart.py", f"{opening}tax)", f"{opening}reduced_tax)")
    told = at_work(new_session()).read("cart.py")
    assert "shipping, tax)` became `..." in told
    assert "shipping, reduced_tax)`" in told


def test_a_change_that_was_discarded_is_no_collision(new_session, worktree, clock):
    clock.advance(seconds=-60)
    rename_total(new_session(worktree))
    clock.advance(seconds=60)
    assert NEW in at_work(new_session()).read("cart.py")
    git(worktree, "checkout", "cart.py")
    assert at_work(new_session()).read("cart.py") == ""
