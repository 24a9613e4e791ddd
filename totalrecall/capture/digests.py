"""What a file held when a memory was tied to it, so that a later change shows and a mere touch does not."""

import hashlib
import os
import stat
from collections.abc import Iterable
from typing import Literal

from totalrecall.store import Store
from totalrecall.times import SECOND

Drift = Literal["changed", "missing"]

_LARGEST_READ = 20 * 1024 * 1024  # of a larger file, only the size is compared


def digest_of(root: str, path: str) -> str | None:
    """None unless it is a regular file that can be read."""
    full = os.path.join(root, path)
    try:
        status = os.stat(full)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > _LARGEST_READ:
            return f"size:{status.st_size}"
        with open(full, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except (OSError, ValueError):
        return None


def seal(store: Store, memory_id: int, paths: Iterable[str], root: str | None) -> None:
    """Note that a memory is true of these files as they are now."""
    if root:
        for path in paths:
            store.ties.seal(memory_id, path, digest_of(root, path))
        store.ties.mark_stale([memory_id], False)


def follow_own_edits(store: Store, session_id: int, root: str, paths: Iterable[str], since: int, until: int) -> None:
    """A session's memories stay true of the files that it wrote between these two times."""
    for path in paths:
        try:
            written = os.stat(os.path.join(root, path)).st_mtime * SECOND
        except (OSError, ValueError):
            continue
        # An event can be read late, when the file already holds someone else's change.
        if since - SECOND // 50 <= written <= until + SECOND and (digest := digest_of(root, path)):
            store.ties.seal_for_session(session_id, path, digest)


def drift(store: Store, memory_id: int, root: str | None) -> dict[str, Drift]:
    """The memory's files that are no longer what they were."""
    if not root or not os.path.isdir(root):
        return {}
    now = ((path, digest, digest_of(root, path)) for path, digest in store.ties.digests(memory_id).items())
    return {path: "changed" if current else "missing" for path, then, current in now if current != then}
