"""The `totalrecall` command. The worker has the product loaded already, so it is asked first to run what only reads.

Like the hook, this imports only what the interpreter has at hand. The whole command line takes over when the worker
is stopped, or declines.
"""

import os
import sys
import time

from totalrecall import hook
from totalrecall.terminal import READING, prepare_streams
from totalrecall.version import __version__

_SECONDS = 10


def data_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("TOTALRECALL_DATA_DIR") or "~/.totalrecall"))


def _variables() -> list[str]:
    """Return the variables that could change an answer."""
    telling = (name for name in os.environ if name.startswith("TOTALRECALL_") or name.endswith(("HOME", "_DIR", "TZ")))
    return [f"{name}={os.environ[name]}" for name in telling]


def _width_of(stream: int) -> int:
    """Return a terminal's width, or 0 for a file or a pipe."""
    try:
        columns, stated = os.get_terminal_size(stream).columns, os.environ.get("COLUMNS", "")
    except OSError:
        return 0
    return (int(stated) if stated.isdecimal() else columns) or 80


def _ran_in_worker(arguments: list[str]) -> bool:
    try:
        folder = os.getcwd()
    except OSError:
        return False
    width = _width_of(1)
    is_plain = sys.platform == "win32" or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    has_colour = width and _width_of(2) and not is_plain
    fields = [
        __version__,
        str(time.time()),
        folder,
        str(width),
        "1" if has_colour else "",
        *_variables(),
        "",
        *arguments,
    ]
    answer = hook.ask_worker(data_folder(), "/api/command", os.fsencode("\0".join(fields)), _SECONDS)
    if not answer:
        return False
    prepare_streams()
    for stream, text in zip((sys.stderr, sys.stdout), answer.decode().split("\0", 1), strict=True):
        try:
            stream.write(text)
            stream.flush()
        except BrokenPipeError:
            os._exit(1)
        except OSError:  # such as a full disk, which the whole command line explains
            return False
    return True


def main() -> None:
    command, *rest = sys.argv[1:] or [""]
    if command in READING and sys.stdout and sys.stderr and _ran_in_worker([command, *rest]):
        os._exit(0)  # this skips interpreter teardown
    options = dict(zip(rest[::2], rest[1::2], strict=False))
    if command == "mcp-server" and len(rest) == 2 * len(options) and options.keys() <= {"--editor", "--folder"}:
        from totalrecall.mcp.relay import serve

        return serve(data_folder(), options.get("--editor"), options.get("--folder"))
    from totalrecall.cli.main import main

    return main()
