"""Copies of hook.py that differ from it only in their deadlines."""

import re
from pathlib import Path

from totalrecall import hook

REAL_HOOK = hook.__file__


def copy_of_hook(folder, **deadlines):
    """Returns its path, which ends as the real one does: that is how our hooks are known in an editor's settings."""
    source = Path(REAL_HOOK).read_text()
    for name, seconds in deadlines.items():
        source, found = re.subn(rf"(?m)^{name} = .*", f"{name} = {seconds}", source)
        assert found == 1, f"hook.py does not set {name}"
    copy = folder / "totalrecall" / "hook.py"
    copy.parent.mkdir(parents=True)
    copy.write_text(source)
    return str(copy)
