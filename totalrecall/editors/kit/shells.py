"""A hook's command as each shell needs it, and the ways in which editors run one.

Every command ends in status 0: Python exits 2 when its script is gone, and status 2 blocks the user's prompt.
"""

import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from totalrecall.editors.kit.config_files import MARK

_PLAIN = re.compile(r"[\w:/.-]*", re.ASCII)

_SITE_PACKAGES = re.compile(r"/lib/python3\.\d+t?/site-packages/")
_SINGLE_QUOTES = re.compile("(['\u2018-\u201b]+)")  # PowerShell takes the curly ones for quotes too
_POWERSHELL_OPTIONS = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass")


@dataclass(frozen=True)
class Launch:
    """The process that an editor starts for a hook."""

    arguments: list[str]
    stdin: str = ""


def posix_command(arguments: list[str]) -> str:
    return f"TOTALRECALL_PARENT=$PPID {posix_words(arguments)} || exit 0"


def posix_words(arguments: list[str]) -> str:
    """Quote words for a shell, such that they hold in any home, with any version of Python there."""
    return " ".join(map(_posix_word, arguments))


def from_home(path: str) -> str:
    """Return a path with `~` for the user's home, if it is in there."""
    home = Path.home()
    return (
        f"~/{Path(path).relative_to(home).as_posix()}" if home != home.parent and home in Path(path).parents else path
    )


def _posix_word(word: str) -> str:
    if not (short := from_home(word)).startswith("~/"):
        return shlex.quote(word)
    # A virtual environment has one such folder. A user's own `~/.local/lib` may have several.
    parts = (
        _SITE_PACKAGES.split(short[2:])
        if word.startswith(f"{sys.prefix}/") and sys.prefix != sys.base_prefix
        else [short[2:]]
    )
    return "~/" + "/lib/python3*/site-packages/".join(map(shlex.quote, parts))


def windows_command(arguments: list[str]) -> str:
    """Return a hook's command for Windows.

    Means the same to PowerShell and to Git Bash, and may follow a pipe or an `&` that the editor supplies. The hook
    inherits standard input. Passed on through `$input`, Windows PowerShell would garble all but ASCII.
    """
    return f"{' '.join(map(_word_for_both_shells, arguments))}; exit 0"


def _word_for_both_shells(word: str) -> str:
    """Quote a word for both PowerShell and Git Bash.

    As in C:/Users/Ada' King/python.exe'. A word that opened with a quote would be no command to PowerShell.
    """
    rest = _PLAIN.sub("", word, count=1)
    pieces = filter(None, _SINGLE_QUOTES.split(rest))
    quoted = (f'"{piece}"' if _SINGLE_QUOTES.match(piece) else f"'{piece}'" for piece in pieces)
    return word.removesuffix(rest) + "".join(quoted)


def script_of(command: str) -> str:
    """Return a hook as a script file. Without a BOM, Windows PowerShell reads one in the local code page."""
    opening = "\ufeff" if sys.platform == "win32" else "#!/bin/sh\n"
    return f"{opening}# {MARK}\n{command}\n"


def through_shell(command: str, stdin: str = "") -> Launch:
    if sys.platform == "win32":
        return Launch([_powershell(), *_POWERSHELL_OPTIONS, "-Command", command], stdin)
    return Launch(["/bin/sh", "-c", command], stdin)


def with_payload_in_command(command: str, payload: str) -> Launch:
    if sys.platform == "win32":
        return through_shell(f"@'\n{payload}\n'@ | & {command}")
    return through_shell(f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF")


def as_script(script: Path, stdin: str) -> Launch:
    runner = [_powershell(), *_POWERSHELL_OPTIONS, "-File"] if sys.platform == "win32" else []
    return Launch([*runner, str(script)], stdin)


def _powershell() -> str:
    return "pwsh" if shutil.which("pwsh") else "powershell"
