"""A module or two for each editor: its payloads, transcripts and settings. `kit` holds what they share."""

import importlib
import pkgutil

from totalrecall.editors.kit.base import Editor

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

EDITORS: tuple[Editor, ...] = tuple(kind() for kind in Editor.__subclasses__())


def editor_named(name: str) -> Editor:
    return {editor.name: editor for editor in EDITORS}[name]
