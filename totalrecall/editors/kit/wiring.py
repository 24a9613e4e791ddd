"""Connecting editors, and remembering which the user has connected, so that a lost connection shows."""

import hashlib
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.editors.kit.config_files import FileChange
from totalrecall.editors.kit.payloads import decoded, mapping
from totalrecall.editors.kit.shells import from_home
from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.hook import read
from totalrecall.version import __version__

_WITHOUT_QUOTES = str.maketrans("", "", "'\"")

log = logging.getLogger(__name__)


def _marker(home: Home, editor: Editor) -> Path:
    """Return the file that marks one installation of an editor as connected.

    It names the release that wrote the editor's settings, and on its second line, the installation's variables.
    """
    digest = hashlib.blake2s(json.dumps(editor.place).encode(), digest_size=6).hexdigest()
    return home.root / "editors" / (f"{editor.name}@{digest}" if editor.place else editor.name)


def installations(home: Home, editors: Iterable[Editor] = EDITORS) -> list[Editor]:
    """Return the editors as this environment has them, and in each other folder that we have connected."""
    found: dict[Path, Editor] = {}
    for editor in editors:
        markers = [*home.root.glob(f"editors/{editor.name}"), *sorted(home.root.glob(f"editors/{editor.name}@*"))]
        places = (mapping(decoded(read(str(marker)).partition("\n")[2])) for marker in markers)
        for one in (editor, *map(type(editor), places)):
            found.setdefault(_marker(home, one), one)
    return list(found.values())


def chosen_editors(home: Home) -> list[Editor]:
    return [editor for editor in installations(home) if _marker(home, editor).exists()]


def connected_at(home: Home, editor: Editor) -> int:
    return _marker(home, editor).stat().st_mtime_ns // 1_000_000


def records_into(home: Home, editor: Editor) -> bool:
    """Return whether its hooks name this data folder, however a release has quoted it."""
    texts: list[str] = []
    with suppress(RecallError):  # rewiring it will say what is wrong
        texts += editor.registered_hooks().values()
        # What uninstalling would change also covers hooks in files that the editor no longer reads.
        texts += [change.before for change in editor.plan(None)]
    spellings = (home.root.as_posix(), from_home(str(home.root)))
    folders = [f" {folder} {editor.name} ".translate(_WITHOUT_QUOTES) for folder in spellings]
    return any(folder in text.translate(_WITHOUT_QUOTES) for text in texts for folder in folders)


def update_after_upgrade(home: Home) -> None:
    """Rewrite what another release wrote. Hooks that the user has removed, or pointed elsewhere, stay so."""
    for editor in installations(home):
        usual = type(editor)({})
        # An earlier release marked an editor wherever it was.
        marker = next(filter(Path.exists, (_marker(home, editor), _marker(home, usual))), None)
        if not marker or read(str(marker)).partition("\n")[0] == __version__ or not records_into(home, editor):
            continue
        try:
            if not records_into(home, usual):
                _marker(home, usual).unlink(missing_ok=True)
            for change, _ in rewire(home, editor, connect=True):
                log.info("Brought %s up to date", change.path)
        except (RecallError, OSError) as error:
            log.warning("%s's settings could not be brought up to date: %s", editor.label, error)


def plan(home: Home, editor: Editor, *, connect: bool, repository: Path | None = None) -> list[FileChange]:
    return editor.plan(home if connect else None) + (
        editor.plan_rules(repository, wanted=connect) if repository else []
    )


def rewire(
    home: Home, editor: Editor, *, connect: bool, repository: Path | None = None
) -> list[tuple[FileChange, Path | None]]:
    """Return each change made, with its backup. Nothing is changed unless all of the editor's files can be read."""
    applied = [(change, change.apply()) for change in plan(home, editor, connect=connect, repository=repository)]
    applied += [] if connect else allow_tools(editor, [])
    marker = _marker(home, editor)
    if connect:
        home.create()
        marker.parent.mkdir(mode=0o700, exist_ok=True)
        marker.write_text(f"{__version__}\n{json.dumps(editor.place)}" if editor.place else __version__)
    else:
        marker.unlink(missing_ok=True)
    return applied


def allow_tools(editor: Editor, tools: list[str]) -> list[tuple[FileChange, Path | None]]:
    """Let an editor call these tools unasked, or with none, take that back. Returns each change with its backup."""
    return [(change, change.apply()) for change in editor.plan_permissions(tools)]
