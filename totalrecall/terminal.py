"""What the quick door to the command line shares with the whole of it. It imports nothing that takes time."""

import sys

# Each is a command that only reads, with those of its subcommands that do too.
READING: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("search", "semantic-search", "sem", "show", "blame", "how", "history", "why"), ()),
    **dict.fromkeys(("observations", "obs", "summaries", "sum", "timeline", "sessions", "tasks", "resume"), ()),
    **dict.fromkeys(("status", "stats", "report", "standup", "lessons"), ()),
    **dict.fromkeys(("context", "ctx"), ("list", "search", "stats", "history")),
    "projects": ("list",),
}


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows would give a pipe or a file its code page, which lacks most letters.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="replace")
