import shutil
from pathlib import Path

import pytest

from tests.support import cli, cli_json, git, make_repository
from tests.support.sessions import deliver
from totalrecall import AmbiguousProject, create_total_recall


def save(folder, text="invoices round half-even"):
    with create_total_recall(str(folder)) as memory:
        memory.store_knowledge("decision", text, text)


def names(core):
    return [project.name for project in core.store.projects.all()]


def test_two_folders_of_one_name_share_nothing(tmp_path, new_session, core, monkeypatch):
    acme, hobby = make_repository(tmp_path / "acme/api"), make_repository(tmp_path / "hobby/api")
    save(acme)
    assert new_session(hobby).start() == ""
    assert cli_json("search", "invoices", cwd=hobby) == []
    with pytest.raises(AmbiguousProject, match="acme/api or hobby/api"):
        create_total_recall("api")
    monkeypatch.chdir(acme)
    with create_total_recall("api") as memory:
        assert memory.get_project() == "acme/api"


def test_a_worktree_and_a_subfolder_are_the_same_project(shop, tmp_path, new_session, core):
    worktree = tmp_path / "fix-cart"
    git(shop, "worktree", "add", "-q", worktree)
    prompt = {"session_id": "s", "cwd": str(worktree), "prompt": "Decision: carts expire after a week."}
    deliver(core, "UserPromptSubmit", prompt)
    git(shop, "worktree", "remove", worktree)  # before the event is read
    assert "carts expire" in new_session(shop / "shop").start()
    assert names(core) == ["shop"]


@pytest.mark.parametrize(
    "remote",
    ["git@code.example:Acme/Shop.git", "ssh://git@code.example:22/acme/shop", "https://u:p@code.example/acme/shop/"],
)
def test_clones_of_one_remote_are_one_project(tmp_path, new_session, remote):
    save(make_repository(tmp_path / "one", remote="https://code.example/acme/shop.git"))
    assert "half-even" in new_session(make_repository(tmp_path / "two", remote=remote)).start()


def test_moving_a_folder_or_adding_a_remote_does_not_split_it(shop, tmp_path, new_session, core):
    save(shop)
    moved = shop.rename(tmp_path / "store")
    assert "half-even" in new_session(moved).start()
    git(moved, "remote", "add", "origin", "https://code.example/acme/shop")
    assert "half-even" in new_session(moved).start()
    assert names(core) == ["shop"]


def test_another_repository_in_the_same_place_is_another_project(tmp_path, new_session):
    save(make_repository(tmp_path / "api", remote="https://code.example/acme/api"))
    shutil.rmtree(tmp_path / "api")
    assert new_session(make_repository(tmp_path / "api", remote="https://code.example/hobby/api")).start() == ""


def test_what_a_script_saved_by_name_reaches_that_repository(shop, new_session):
    save("shop")
    assert "half-even" in new_session(shop).start()


def test_a_session_keeps_its_project_when_the_assistant_changes_folder(session, tmp_path, core):
    session.start()
    session.folder = tmp_path
    session.run("ls")
    assert names(core) == ["shop"]


def test_merged_projects_are_searched_as_one_by_either_name(model):
    save("old", "invoices round half-even")
    save("new", "the queue is SQS")
    cli("search", "warm up", "--project", "old")
    cli("projects", "merge", "old", "new", "--yes")
    assert [(p["name"], p["memories"]) for p in cli_json("projects")] == [("new", 2)]
    [hit] = cli_json("search", "rounding of bills", "--project", "old")
    assert (hit["project"], hit["source"]) == ("new", "hybrid")


def test_two_clones_of_a_template_part_when_given_their_own_remotes(tmp_path, new_session):
    clones = [make_repository(tmp_path / name, remote="https://code.example/acme/starter") for name in ("one", "two")]
    for clone in clones:
        new_session(clone).start()
    for clone in clones:
        git(clone, "remote", "set-url", "origin", f"https://code.example/me/{clone.name}")
    save(clones[0])
    assert new_session(clones[1]).start() == ""


def test_outside_git_a_marker_file_makes_the_project_even_under_a_repository_at_home(new_session):
    git(Path.home(), "init", "-q")
    for folder in ("a/src", "b"):
        (Path.home() / folder).mkdir(parents=True)
    (Path.home() / "a/package.json").touch()
    save(Path.home() / "a")
    assert "half-even" in new_session(Path.home() / "a/src").start()
    assert new_session(Path.home() / "b").start() == ""
