"""People who share entries, through a repository or a folder."""

import shutil

import pytest

from tests.support import cli, git, make_repository
from tests.support.shortcuts import briefing_of
from totalrecall import create_total_recall
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope


class Member:
    """Someone with a home and a checkout of their own."""

    def __init__(self, folder, monkeypatch):
        self.project, self._folder, self._monkeypatch = make_repository(folder / "shop"), folder, monkeypatch
        self.memory = create_total_recall(str(self.project), folder / "data")

    def be(self, name):
        (self._folder / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.invalid\n")

    def sync(self, *arguments, status=0):
        self._monkeypatch.setenv("HOME", str(self._folder))
        self._monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(self._folder / "data"))
        return cli("sync", "repo", *arguments, cwd=self.project, status=status)

    def briefing(self):
        with Core(Home(self._folder / "data")) as core:
            return briefing_of(core, str(self.project))

    def core(self):
        return Core(Home(self._folder / "data"))

    def knowledge(self):
        with self.core() as core:
            return core.store.memories.oldest(Scope(kinds=("knowledge",), history=True), 100)

    def write(self, name, text):
        (file := self.project / ".totalrecall" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def pull_from(self, other):
        shutil.rmtree(self.project / ".totalrecall", ignore_errors=True)
        shutil.copytree(other.project / ".totalrecall", self.project / ".totalrecall")
        return self.sync()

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


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    member = Member(tmp_path / "a", monkeypatch)
    member.sync("add", ".totalrecall", "--folder", "--enable")
    member.memory.contexts.create("guide", "one\ntwo", tags=["x", "y"], repository=".totalrecall")
    member.sync()
    [file] = (member.project / ".totalrecall/contexts").iterdir()
    return member, file


@pytest.fixture
def pair(tmp_path, monkeypatch):
    """Each has a name of their own for the project's folder."""
    members = [Member(tmp_path / name, monkeypatch) for name in "ab"]
    for member, name in zip(members, ("ours", "team"), strict=True):
        member.sync("add", ".totalrecall", "--folder", "--enable", "--name", name)
    return members
