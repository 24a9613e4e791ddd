"""Folders that belong together are one project, and no others are."""

import json
import shlex
import subprocess
import uuid
from itertools import permutations
from pathlib import Path

import pytest

from tests.support import cli, cli_json, git, make_repository
from totalrecall.capture.survey import glance_at
from totalrecall.model.records import Scope
from totalrecall.store.sharing import Repository

SHOP = "git@code.example:acme/shop.git"
BLOG = "git@code.example:acme/blog.git"


def names(core):
    return [project.name for project in core.store.projects.all()]


def pushed(remote=SHOP, command="git push -u origin HEAD"):
    return "Bash", {"command": command}, f"To {remote}\n * [new branch]      HEAD -> topic"


def ran(command, output):
    return "Bash", {"command": command}, output


def edited(path):
    return "Edit", {"file_path": str(path), "old_string": "old", "new_string": "new"}, "Done"


def suggested():
    return {p["name"]: p["suggested_merge"]["into"] for p in cli_json("projects") if p["suggested_merge"]}


@pytest.fixture
def transcript(tmp_path):
    def write(folder, *uses, branch="main"):
        session = str(uuid.uuid4())
        turns = [("user", "Round the tax in the cart")]
        for name, given, output in uses:
            call = f"toolu_{uuid.uuid4().hex}"
            turns.append(("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]))
            turns.append(("user", [{"type": "tool_result", "tool_use_id": call, "content": output}]))
        turns.append(("assistant", "The tax is rounded half-even now."))
        common = {"sessionId": session, "cwd": str(folder), "gitBranch": branch, "timestamp": "2026-03-14T09:00:00Z"}
        lines = (common | {"type": who, "uuid": str(uuid.uuid4()), "message": {"content": it}} for who, it in turns)
        (path := tmp_path / f"{session}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    return write


@pytest.fixture
def known_shop(shop, new_session):
    git(shop, "remote", "add", "origin", "https://code.example/acme/shop")
    git(shop, "branch", "gift-wrap-option")
    git(shop, "branch", "feature/login")
    new_session(shop).start()
    return shop


def work_in(session, *paths):
    session.start()
    session.prompt("Round the tax in the cart")
    for path in paths:
        session.read(path)
        session.edit(path)
    session.reply("The tax is rounded half-even now.")


def files(core):
    return {path for memory in core.store.memories.oldest(Scope(), -1) for path in memory.files}


@pytest.mark.parametrize("live", [True, False])
def test_work_done_from_above_a_repository_is_told_in_it(tmp_path, core, new_session, transcript, live):
    shop = make_repository(tmp_path / "work/shop", {"src/cart.py": ""})
    if live:
        work_in(new_session(shop.parent), "shop/src/cart.py")
    else:
        core.history.read([transcript(shop.parent, edited(shop / "src/cart.py"))])
    briefing = new_session(shop).start()
    assert "half-even" in briefing
    assert "shop/src" not in briefing
    assert (names(core), files(core)) == (["shop"], {"src/cart.py"})
    assert "half-even" in new_session(shop.parent).start()


def test_a_session_that_edits_two_repositories_belongs_to_neither(tmp_path, core, new_session):
    shop, blog = (make_repository(tmp_path / "work" / name, {"a.py": ""}) for name in ("shop", "blog"))
    work_in(new_session(shop.parent), "shop/a.py", "blog/a.py")
    assert (names(core), files(core)) == (["work"], {"shop/a.py", "blog/a.py"})
    assert new_session(shop).start() == new_session(blog).start() == ""


def test_an_excluded_repository_stays_out_when_edited_from_above(tmp_path, core, transcript):
    shop = make_repository(tmp_path / "work/shop", {"a.py": ""})
    core.config.set("capture.exclude", [str(shop)])
    core.history.read([transcript(shop.parent, edited(shop / "a.py"))])
    assert (names(core), files(core)) == (["work"], set())


def test_packages_inside_a_repository_are_one_project(tmp_path, core, new_session):
    shop = make_repository(tmp_path / "work/shop", {"web/package.json": "{}", "api/go.mod": ""})
    work_in(new_session(shop.parent), "shop/web/a.js", "shop/api/a.go")
    work_in(new_session(shop / "web"), "b.js")
    assert (names(core), files(core)) == (["shop"], {"web/a.js", "api/a.go", "web/b.js"})


@pytest.mark.parametrize("order", list(permutations(["notes", "notes/drafts"])))
def test_a_subfolder_outside_git_is_the_same_project(core, new_session, order):
    (Path.home() / "notes/drafts").mkdir(parents=True)
    work_in(new_session(Path.home() / order[0]), "a.md")
    assert "half-even" in new_session(Path.home() / order[1]).start()
    work_in(new_session(Path.home() / order[1]), "a.md")
    assert (names(core), files(core)) == (["notes"], {"a.md", "drafts/a.md"})


@pytest.mark.parametrize("above", ["/", "/tmp", "~", "~/Documents", "~/shelf"])
def test_a_folder_of_unrelated_things_swallows_none(core, new_session, above):
    below = [Path.home() / name for name in ("Documents/taxes", "shelf/notes", "shelf/site")]
    for folder in below:
        folder.mkdir(parents=True)
    (below[2] / "package.json").touch()
    below.append(make_repository(Path.home() / "shelf/api"))
    new_session(below[0]).start()
    work_in(new_session(Path(above).expanduser()), "todo.md")
    assert [new_session(folder).start() for folder in below] == ["", "", "", ""]
    assert len(names(core)) == 5


@pytest.mark.parametrize("folder", ["/workspaces/shop", "/gone/trees/shop/1", "/gone/shop-tax", "C:\\src\\shop"])
@pytest.mark.parametrize("proof", ["push", "remote", "branch", "commit"])
def test_a_folder_that_is_gone_joins_its_repository(core, known_shop, transcript, folder, proof):
    log = subprocess.check_output(["git", "log", "--format=commit %H"], cwd=known_shop, text=True)
    uses = {
        "push": [pushed()],
        "remote": [ran("git remote -v", f"origin\t{SHOP} (fetch)\norigin\t{SHOP} (push)")],
        "commit": [ran("git log", log)],
    }
    branch = "gift-wrap-option" if proof == "branch" else "main"
    core.history.read([transcript(folder, *uses.get(proof, []), edited(f"{folder}/cart.py"), branch=branch)])
    assert (names(core), files(core)) == (["shop"], {"cart.py"})


def test_codex_notes_the_remote_itself(core, known_shop, transcript, tmp_path):
    header = {"id": "c", "cwd": "/gone/trees/a1", "git": {"repository_url": SHOP}}
    lines = [("session_meta", header), ("event_msg", {"type": "user_message", "message": "Round the tax"})]
    push = {"name": "exec_command", "arguments": json.dumps({"cmd": "git push", "workdir": "/gone/blog"})}
    lines.append(("response_item", {"type": "function_call", "call_id": "1", **push}))
    lines.append(("response_item", {"type": "function_call_output", "call_id": "1", "output": f"To {BLOG}"}))
    (path := tmp_path / "c.jsonl").write_text("\n".join(json.dumps({"type": t, "payload": p}) for t, p in lines))
    core.history.read([path, transcript("/gone/blog", pushed(BLOG))])
    assert names(core) == ["blog", "shop"]


def test_history_waits_for_the_repository_to_be_opened(core, shop, transcript, new_session):
    core.history.read([transcript("/workspaces/shop", pushed(), edited("/workspaces/shop/a.py"))])
    git(shop, "remote", "add", "origin", SHOP)
    assert "half-even" in new_session(shop).start()
    assert names(core) == ["shop"]


def test_without_proof_the_merge_is_suggested(core, known_shop, transcript):
    gone = ["/workspaces/shop", "/gone/trees/shop/1", "/gone/trees/shop/2", "/gone/shop-fix-cart", "/gone/blog"]
    core.history.read([transcript(folder) for folder in gone])
    assert set(suggested()) == {"workspaces/shop", "shop-1", "shop-2", "shop-fix-cart"}
    for command in [line for line in cli("projects").splitlines() if "projects merge" in line]:
        cli(*shlex.split(command)[1:], "--yes")
    assert names(core) == ["blog", "shop"]


def test_a_clone_reads_the_history_of_its_deleted_worktrees_before_any_session(core, shop, transcript, tmp_path):
    git(shop, "remote", "add", "origin", "https://code.example/acme/shop")
    core.history.read([transcript("/gone/trees/oslo", pushed())])
    assert cli_json("sessions", cwd=make_repository(tmp_path / "blog")) == []
    assert len(cli_json("sessions", cwd=shop)) == 1
    assert names(core) == ["shop"]


def test_no_merge_is_suggested_until_the_history_has_been_read(core, known_shop, transcript):
    core.history.read([transcript("/workspaces/shop")])
    core.backlog.replace([glance_at(transcript("/gone/blog"))])
    assert (suggested(), "Importing history" in cli("projects")) == ({}, True)
    core.backlog.read()
    assert set(suggested()) == {"workspaces/shop"}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_deleted_worktrees_are_one_project_in_any_order(core, transcript, order):
    found = [transcript("/gone/trees/shop/oslo", pushed()), transcript("/gone/trees/shop/2", pushed())]
    found.append(transcript("/gone/trees/shop/lima"))
    for number in order:
        core.history.read([found[number]])
    assert names(core) == ["shop"]


@pytest.mark.parametrize(
    ("uses", "branch"),
    [
        ([ran(f"git clone {SHOP} x && git fetch", f"From {SHOP}")], "main"),
        ([pushed(command="cd ../other && git push")], "main"),
        ([pushed(command="git -C vendor push")], "main"),
        ([ran("git fetch upstream", f"From {SHOP}")], "main"),
        ([ran("gh pr view 3", "https://code.example/acme/shop/pull/3"), ran("cat log", f"To {SHOP}")], "main"),
        (
            [pushed("git@code.example:me/shop.git"), ran("gh pr create", "https://code.example/acme/shop/pull/3")],
            "gift-wrap-option",
        ),
        ([], "feature/login"),
    ],
)
def test_a_mention_a_clone_a_fork_or_a_common_branch_joins_nothing(core, known_shop, transcript, uses, branch):
    core.history.read([transcript("/gone/hobby/shop", *uses, branch=branch)])
    assert len(names(core)) == 2


def test_neighbours_and_namesakes_that_are_gone_stay_apart(core, transcript):
    found = [transcript(f"/home/ann/code/{name}", pushed()) for name in ("shop", "shop-tax")]
    found += [transcript(f"/home/ann/code/{name}", branch="gift-wrap-option") for name in ("blog", "mail", "")]
    found += [transcript(f"/gone/{owner}/api") for owner in ("acme", "hobby")]
    core.history.read(found)
    assert names(core) == ["acme/api", "blog", "code", "hobby/api", "mail", "shop"]


@pytest.mark.parametrize("folder", ["/absent", "/gone/job/checkout"])
def test_a_folder_that_held_two_repositories_gives_up_only_the_right_session(core, known_shop, transcript, folder):
    core.history.read([transcript(folder, pushed()), transcript(folder, pushed(BLOG))])
    assert sorted(session.project for session in core.store.sessions.recent(None, 9)) == [
        Path(folder).name,
        "shop",
        "shop",
    ]


def test_a_shared_project_is_not_merged_unasked(core, known_shop, transcript):
    core.store.sharing.put_repository(Repository("team", core.projects.require("shop").id, "team", True, True))
    core.history.read([transcript("/gone/trees/oslo", pushed())])
    assert suggested() == {"oslo": "shop"}
