"""Keeping the worker's memory small. glibc holds on to what is freed, and to more with each thread."""

import ctypes
import sys

import apsw

_M_ARENA_MAX = -8
_SQLITE_BYTES = 5_000_000  # for the caches of all connections together


def limit_memory() -> None:
    """Limit what the allocator holds on to. Call it before any thread starts."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    apsw.soft_heap_limit(_SQLITE_BYTES)


def give_back_memory() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
