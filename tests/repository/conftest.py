import os
from unittest.mock import patch

import pytest

from tests.support import git


@pytest.fixture
def commit(shop, clock):
    """Writes files, or with None deletes them, and commits them by hand a minute on. Gives the short hash."""

    def make(subject, files=None, body=""):
        clock.advance(seconds=60)
        for path, text in (files or {}).items():
            (shop / path).parent.mkdir(parents=True, exist_ok=True)
            (shop / path).unlink() if text is None else (shop / path).write_text(text)
        git(shop, "add", "-A")
        with patch.dict(
            os.environ, dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{clock() // 1000} +0000")
        ):
            git(shop, "commit", "-qm", subject, "-m", body)
        clock.advance(seconds=60)
        return git(shop, "rev-parse", "HEAD")[:7]

    return make


@pytest.fixture
def write(shop):
    """Has a session add some lines to a file, as its editor's tool would."""

    def add(session, path, text):
        before = (shop / path).read_text() if (shop / path).exists() else ""
        (shop / path).write_text(before + text)
        session.edit(path, "", text)

    return add


@pytest.fixture
def brief(core, new_session):
    """Gives a new session's briefing, once the worker would have asked git."""

    def start():
        core.ask_git(None)
        return new_session().start()

    return start
