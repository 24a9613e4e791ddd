"""Leaving the processor to the editor."""

import os
import sys
from contextlib import suppress

_NICENESS = 5  # no more, as whoever stands back may hold a lock that others wait for
_BELOW_NORMAL = 0x4000


def stand_back() -> None:
    """Lower the priority of this process and of those that it starts. Call it before starting threads."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL)
    else:
        with suppress(OSError):
            os.nice(_NICENESS)


def stand_back_in_thread() -> None:
    """Lower this thread's priority. Only Linux has a niceness for each thread."""
    if sys.platform == "linux":
        stand_back()
