"""What a file held when a memory was tied to it, so that a later change shows and a mere touch does not."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from functools import lru_cache

from totalrecall.store import Store
from totalrecall.times import SECOND

_LARGEST_READ = 20 * 1024 * 1024  # of a larger file, only the size is compared


def digest_of(root: str, path: str) -> str | None:
    """Return a file's digest, or None unless it is a regular file that can be read."""
    full = os.path.join(root, path)
    try:
        status = os.stat(full)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > _LARGEST_READ:
            return f"size:{status.st_size}"
        # Two writes in one tick of the clock leave the same times, so a fresh file is always read.
        settled = time.time() - status.st_ctime > 2 and time.time() - status.st_mtime > 2
        version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return _hash(full, version) if settled else _hash.__wrapped__(full, version)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=2048)
def _hash(path: str, _version: object) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def _written_between(root: str, path: str, since: int, until: int) -> bool:
    """Return whether a file was last written in this period.

    An event can be read late, when its file already holds someone else's change.
    """
    try:
        return since - SECOND // 50 <= os.stat(os.path.join(root, path)).st_mtime * SECOND <= until + SECOND
    except (OSError, ValueError):
        return False


def record_digests(store: Store, memory_id: int, paths: Iterable[str], root: str | None) -> None:
    """Note that a memory is true of these files as they are now."""
    if root:
        for path in paths:
            store.file_links.set_digest(memory_id, path, digest_of(root, path))
        store.file_links.mark_stale([memory_id], False)


def record_past_digests(store: Store, memory_id: int, paths: Iterable[str], root: str, written_by: int) -> None:
    """Record digests for a new memory of an earlier moment, of the files that have not been written since."""
    for path in paths if root else ():
        if _written_between(root, path, 0, written_by):
            store.file_links.set_digest(memory_id, path, digest_of(root, path))


def follow_own_edits(store: Store, session_id: int, root: str, paths: Iterable[str], since: int, until: int) -> None:
    """Keep a session's memories current for the files that it wrote between these two times."""
    for path in paths:
        if _written_between(root, path, since, until) and (digest := digest_of(root, path)):
            store.file_links.set_digest_in_session(session_id, path, digest)
