"""Git as people really set it up."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import CHECKOUT, git, make_repository
from totalrecall.operations.projects import upstream_of
from totalrecall.projects.checkout import Checkout


def test_the_branch_of_a_reftable_repository(require, tmp_path, monkeypatch, new_session, core):
    newer = CHECKOUT / ".cache/git/bin"
    require((newer / "git").exists(), "a git that has reftable is not installed (.ci/run installs it, on Linux)")
    monkeypatch.setenv("PATH", f"{newer}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    ledger = make_repository(tmp_path / "ledger")
    git(ledger, "worktree", "add", "-b", "fees", "../ledger-fees")
    assert (ledger / ".git/reftable").is_dir()
    assert [Checkout.at(str(folder)).branch for folder in (ledger, tmp_path / "ledger-fees")] == ["main", "fees"]
    git(ledger, "switch", "-c", "refunds")
    (session := new_session(ledger)).start()
    assert core.store.sessions.with_key(session.id).branch == "refunds"


def test_worktrees_beside_a_hidden_bare_repository_are_named_for_their_folder(shop, tmp_path, core):
    git(tmp_path, "clone", "--bare", shop, "ledger/.bare")
    git(tmp_path / "ledger/.bare", "worktree", "add", "../main")
    assert core.projects.ensure(str(tmp_path / "ledger/main")).name == "ledger"


@pytest.mark.parametrize(
    "url", ["git@github-work:acme/ledger.git", "git@github.com-work:acme/ledger", "gh:acme/ledger"]
)
def test_a_short_name_for_a_host_is_spelled_out(require, tmp_path, url):
    require(shutil.which("ssh"), "ssh is not installed")
    (Path.home() / ".ssh").mkdir()
    (Path.home() / ".ssh/config").write_text("Host github-work github.com-work\n  HostName github.com\n")
    git(tmp_path, "config", "--global", "url.https://github.com/.insteadOf", "gh:")
    ledger = make_repository(tmp_path / "ledger", remote=url)
    assert Checkout.at(str(ledger)).remote() == "github.com/acme/ledger"


def test_a_remote_in_an_included_file_under_another_name(shop):
    (shop / ".git/remotes.inc").write_text('[remote "home"]\n\turl = https://example.com/acme/shop.git ; ours\n')
    git(shop, "config", "include.path", "remotes.inc")
    assert Checkout.at(str(shop)).remote() == "example.com/acme/shop"


def test_a_forks_issues_are_upstreams(tmp_path, core):
    fork = make_repository(tmp_path / "ledger", remote="https://github.com/me/ledger")
    git(fork, "remote", "add", "upstream", "https://github.com/acme/ledger")
    assert Checkout.at(str(fork)).remote() == "github.com/me/ledger"
    assert upstream_of(core, core.projects.ensure(str(fork)).id) == "github.com/acme/ledger"
