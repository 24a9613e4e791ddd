"""What editors run: `python -I -S hook.py DATA_DIR EDITOR EVENT ROLE`, with the payload on stdin.

It spools the payload and, by role, asks for something to tell the assistant:

    record    nothing more
    ask       ask the worker
    ask-tool  ask the worker if the payload names a file or a command
    brief     ask the worker, or a short-lived child when none answers
    settle    with no worker, leave a child behind to empty the spool

With TOTALRECALL_MODE=quiet it never asks, and with TOTALRECALL_MODE=off it does not spool either.

This file is compiled at every run and the editor waits for it. So it is short, stands alone, and
imports only what the interpreter has built in; `json`, `re` or `socket` would double its cost.
"""

import os
import sys
import time

MAX_INPUT = 32 * 1024 * 1024
ASK_SECONDS = 0.9
BRIEF_SECONDS = 2.8
WORTH_ASKING = (b'"file_path"', b'"command"')
NOTED_VARIABLES = ("CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", "TOTALRECALL_MODE", "TOTALRECALL_PARENT")
NOTHING_TO_SAY = {"beforeSubmitPrompt": b'{"continue":true}'}  # Cursor expects a verdict on each prompt
NO_WINDOW = 0x08000000  # CREATE_NO_WINDOW, which `subprocess` defines on Windows alone


def read(path: str, most: int = 4096) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(most)).strip()
    except OSError:
        return ""


def find_repository(folder: str) -> tuple[str, str, str]:
    """Return the checkout's root, the git folder that its worktrees share, and HEAD. Empty outside git."""
    while True:
        git = os.path.join(folder, ".git")
        link = read(git)
        if link.startswith("gitdir:"):
            git = os.path.join(folder, link[7:].strip())
        if head := read(git + "/HEAD"):
            return folder, os.path.normpath(os.path.join(git, read(git + "/commondir"))), head
        if folder == os.path.dirname(folder):
            return "", "", ""
        folder = os.path.dirname(folder)


def envelope(editor: str, event: str, payload: bytes) -> bytes:
    """Return the payload behind what a late reader could not know, separated by NUL bytes."""
    # A guess is enough: the reader parses the payload, and looks again if the folders differ.
    named = payload[:4096].partition(b'"cwd"')[2].split(b'"', 2)
    folder = named[1].replace(b"\\\\", b"\\").decode("utf-8", "ignore") if len(named) > 2 else ""
    folder = os.path.abspath(folder)
    project = os.environ.get("TOTALRECALL_PROJECT", "")
    noted = "".join(f" {name}={os.environ[name]}" for name in NOTED_VARIABLES if name in os.environ)
    fields = ("1" + noted, str(time.time_ns()), editor, event, project, folder, *find_repository(folder))
    return os.fsencode("\0".join(fields)) + b"\0" + payload


def spool(data: str, record: bytes) -> None:
    folder = data + "/spool"
    if not os.path.isdir(folder):
        os.makedirs(data, 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
    path = f"{folder}/{time.time_ns():020}-{os.getpid()}"
    file = open(path + ".part", "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        with file:
            file.write(record)
    except OSError:
        os.remove(path + ".part")  # the disk is full, and half an event is of no use
        raise
    os.replace(path + ".part", path + ".event")


def note_loss(data: str) -> None:
    """Leave an empty file, for which even a full disk has room. Its time is that of the first loss."""
    try:  # noqa: SIM105 (contextlib is too slow to import)
        os.close(os.open(data + "/lost-events", os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        pass


def note_unrecorded(data: str, payload: bytes) -> None:
    """Leave an empty file that is named for the session, by which importers know to leave it out."""
    import json

    fields = json.loads(payload.decode("utf-8-sig", "replace"), strict=False)
    fields |= fields.get("sessionContext") or {}
    os.makedirs(data, 0o700, exist_ok=True)
    os.makedirs(data + "/unrecorded", 0o700, exist_ok=True)
    for name in ("session_id", "sessionId", "conversation_id", "trajectory_id", "rootSessionId"):
        if fields.get(name):
            os.close(os.open(f"{data}/unrecorded/{str(fields[name]).encode().hex()[:200]}", os.O_CREAT, 0o600))
    os.utime(data + "/unrecorded")


def is_locked(path: str) -> bool:
    """Return whether a live process holds this lock file. Unlike a pid or a port, a lock cannot go stale."""
    try:
        with open(path, "rb") as file:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def ask_worker(data: str, route: str, body: bytes, seconds: float) -> bytes | None:
    """Return the worker's answer, which may be empty; None if it gave none in time."""
    if not is_locked(data + "/worker.lock"):
        return None
    import _socket

    deadline = time.monotonic() + seconds
    link = None
    try:
        host, port, _ = read(data + "/worker.address").split()
        link = _socket.socket(_socket.AF_INET6 if ":" in host else _socket.AF_INET)
        link.settimeout(seconds / 2)
        link.connect((host.encode(), int(port)))  # bytes, or Python imports the IDNA codec
        head = (
            f"POST {route} HTTP/1.0\r\nHost: localhost:{port}\r\nContent-Length: {len(body)}\r\n"
            f"X-Worker-Token: {read(data + '/worker.token')}\r\nX-Deadline: {deadline}\r\n\r\n"
        )
        link.sendall(head.encode() + body)
        reply = b""
        while True:
            link.settimeout(deadline - time.monotonic())  # ValueError once it has passed
            chunk = link.recv(65536)
            reply += chunk
            headers, _, answer = reply.partition(b"\r\n\r\n")
            if reply[9:12] == b"200" and b"Content-Length: %d\r\n" % len(answer) in headers + b"\r\n":
                return answer
            if not chunk:
                return None
    except (OSError, ValueError):
        return None
    finally:
        if link:
            link.close()


def run_standby(data: str, record: bytes | None, deadline: float) -> bytes:
    """Run the full package, which `-S` hides from this process. Waits only if given a record."""
    import subprocess

    stream = subprocess.PIPE if record else subprocess.DEVNULL
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "totalrecall.worker.standby", data, str(deadline)],
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        cwd=data,
        start_new_session=True,
        creationflags=NO_WINDOW if sys.platform == "win32" else 0,
    )
    return child.communicate(record, deadline - time.monotonic())[0] if record else b""


def run(data: str, editor: str, event: str, role: str) -> bytes:
    deadline = time.monotonic() + BRIEF_SECONDS
    payload = sys.stdin.buffer.read(MAX_INPUT)
    while sys.stdin.buffer.read(1 << 16):  # the editor must not meet a closed pipe
        pass
    if not payload or payload.isspace():
        return b""
    mode = os.environ.get("TOTALRECALL_MODE", "").strip().lower()
    if mode == "off":
        note_unrecorded(data, payload)
        return NOTHING_TO_SAY.get(event, b"")
    if mode == "quiet" and role != "settle":
        role = "settle" if role == "brief" else "record"
    record = envelope(editor, event, payload)
    paused = os.path.exists(data + "/paused")
    if not paused:
        try:
            spool(data, record)
        except OSError as error:
            # At a session's start the answer carries the warning, so go on and ask.
            sys.stderr.write(f"totalrecall: this event was not recorded: {error}\n")
            note_loss(data)
    if role == "settle" and not paused and not is_locked(data + "/worker.lock"):
        return run_standby(data, None, 0)
    if role in ("ask", "brief") or (role == "ask-tool" and any(sign in payload for sign in WORTH_ASKING)):
        answer = ask_worker(data, "/api/hook", record, ASK_SECONDS)
        if answer is None and role == "brief":
            return run_standby(data, record, deadline)
        return answer or NOTHING_TO_SAY.get(event, b"")
    return NOTHING_TO_SAY.get(event, b"")


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(run(*sys.argv[1:]))
        sys.stdout.buffer.flush()
    except BaseException as error:
        sys.stderr.write(f"totalrecall: {error!r}\n")
    finally:
        os._exit(0)  # any other status can block the prompt; this also skips interpreter teardown
