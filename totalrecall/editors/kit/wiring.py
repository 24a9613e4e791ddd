"""Connecting editors, and remembering which the user has connected, so that a lost connection shows."""

from pathlib import Path

from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.editors.kit.config_files import FileChange
from totalrecall.home import Home


def _marker(home: Home, editor: Editor) -> Path:
    return home.root / "editors" / editor.name


def chosen_editors(home: Home) -> list[Editor]:
    return [editor for editor in EDITORS if _marker(home, editor).exists()]


def connected_at(home: Home, editor: Editor) -> int:
    return _marker(home, editor).stat().st_mtime_ns // 1_000_000


def plan(home: Home, editor: Editor, *, connect: bool, repository: Path | None = None) -> list[FileChange]:
    return editor.plan(home if connect else None) + (
        editor.plan_rules(repository, wanted=connect) if repository else []
    )


def rewire(
    home: Home, editor: Editor, *, connect: bool, repository: Path | None = None
) -> list[tuple[FileChange, Path | None]]:
    """Each change made, with its backup. Nothing is changed unless all of the editor's files can be read."""
    applied = [(change, change.apply()) for change in plan(home, editor, connect=connect, repository=repository)]
    marker = _marker(home, editor)
    if connect:
        home.create()
        marker.parent.mkdir(mode=0o700, exist_ok=True)
        marker.touch()
    else:
        marker.unlink(missing_ok=True)
    return applied
