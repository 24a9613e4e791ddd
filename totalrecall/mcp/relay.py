"""The process that an editor starts for MCP. It passes each request to the worker, where the SDK's server answers it.

So it starts at once and stays small. With no worker, it runs that server itself, until there is one again.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator

from totalrecall import hook

_SECONDS = 10
_ERASING_SECONDS = 600  # forgetting rewrites the backups
_HANDED_OVER = "TOTALRECALL_MCP_HANDED_OVER"
_LONGEST_HANDOVER = 30_000  # bytes


class _Relay:
    def __init__(self, data: str, caller: dict[str, object]) -> None:
        self._data = data
        self._caller = caller
        self._handshake: list[str] = []  # which the server is given again before each request
        self._writing = threading.Lock()
        self._answering: list[threading.Thread] = []

    def run(self) -> None:
        self._handshake, first = json.loads(os.environ.pop(_HANDED_OVER, '[[], ""]'))
        for line, is_last in _lines(first):
            message = _parsed(line)
            self._answering = [thread for thread in self._answering if thread.is_alive()]
            if is_last and not self._answering:
                self._become_small_again(line)
            if message.get("method") == "notifications/initialized":
                self._handshake = [*self._handshake[:1], line]
            elif "id" in message or "method" not in message:
                is_opening = message.get("method") == "initialize"
                lines = [line] if is_opening else [*self._handshake, line]
                self._answering.append(thread := threading.Thread(target=self._answer, args=(lines, message)))
                thread.start()
                if is_opening:
                    self._handshake = [line]
                if is_opening or message.get("method") == "server/discover":
                    thread.join()  # a client takes it for an error if these are answered out of turn

    def _answer(self, lines: list[str], message: dict[str, object]) -> None:
        params = message.get("params")
        name = str(params.get("name")) if isinstance(params, dict) else ""
        request = json.dumps({"caller": self._caller, "lines": lines}).encode()
        seconds = _ERASING_SECONDS if "forget" in name or "delete" in name else _SECONDS
        asked_at = time.monotonic()
        if (answer := hook.ask_worker(self._data, "/api/mcp", request, seconds)) is None:
            from totalrecall.mcp.server import answer_alone

            answer = answer_alone(self._data, request, may_have_run=time.monotonic() - asked_at >= seconds)
        with self._writing:
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()

    def _become_small_again(self, line: str) -> None:
        """Start afresh if the server was loaded here and the worker is back. No memory is given back otherwise."""
        if (
            "totalrecall.mcp.server" in sys.modules
            and sys.platform != "win32"
            and hook.is_locked(f"{self._data}/worker.lock")
        ):
            state = json.dumps([self._handshake, line])
            if len(state) < _LONGEST_HANDOVER and hook.ask_worker(self._data, "/api/mcp", b"", 1) is not None:
                os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_HANDED_OVER: state})


def _lines(first: str) -> Iterator[tuple[str, bool]]:
    """Yield each line of input, and whether nothing has been read beyond it."""
    if first:
        yield first, False
    waiting = bytearray()
    while chunk := os.read(0, 1 << 16):
        waiting += chunk
        while b"\n" in chunk and (end := waiting.find(b"\n")) >= 0:
            line, waiting = waiting[:end].decode(errors="replace"), waiting[end + 1 :]
            if line.strip():
                yield line, not waiting
    if waiting.strip():
        yield waiting.decode(errors="replace"), False


def _parsed(line: str) -> dict[str, object]:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # as when its worktree has been removed
        return os.environ.get("PWD") or os.path.expanduser("~")


def serve(data: str, editor: str | None, folder: str | None) -> None:
    folder_exists = folder and os.path.isdir(folder)
    caller: dict[str, object] = {
        "folder": folder if folder_exists else os.environ.get("CLAUDE_PROJECT_DIR") or _working_folder(),
        "editor": None if folder_exists else editor,
        "project": os.environ.get("TOTALRECALL_PROJECT"),
        "session": os.environ.get("CLAUDE_CODE_SESSION_ID"),
        "is_off": os.environ.get("TOTALRECALL_MODE", "").strip().lower() == "off",
    }
    _Relay(data, caller).run()
