"""Parsing and redacting the next transcripts on the other cores, while this process writes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from totalrecall.capture.drafts import sketch_of
from totalrecall.capture.transcripts import Opened, open_transcript, past_checkout_at

WORTH_A_PROCESS = 8_000_000  # bytes; less is imported before a helper has started
_BYTES_AHEAD = 16_000_000  # and no larger file is held whole
_MOST_HELPERS = 3  # more would only wait for the one writer
OBJECTS_PER_COLLECTION = 50_000  # parsed JSON has no cycles, and looking for them is slow


def read_ahead(sizes: dict[Path, int]) -> Generator[Opened | None]:
    """Each file in turn. None leaves it to the caller, who then also meets whatever is wrong with it."""
    helpers = min((os.cpu_count() or 1) - 1, _MOST_HELPERS)
    if not helpers or sum(sizes.values()) < WORTH_A_PROCESS:
        yield from (None for _ in sizes)
        return
    pool = ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), _become_helper)
    ahead: deque[tuple[int, Future[Opened] | None]] = deque()
    try:
        for path, size in sizes.items():
            is_first = not ahead  # which the caller reads while the helpers start
            ahead.append((size, None if is_first or size > _BYTES_AHEAD else _submit(pool, path)))
            while len(ahead) > 1 and sum(size for size, _ in ahead) > _BYTES_AHEAD:
                yield _result(ahead.popleft()[1])
        while ahead:
            yield _result(ahead.popleft()[1])
    finally:
        pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, path: Path) -> Future[Opened] | None:
    try:
        return pool.submit(_read_whole, path)
    except (BrokenExecutor, OSError):
        return None


def _result(future: Future[Opened] | None) -> Opened | None:
    return None if future is None or future.exception() else future.result()


def _become_helper() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _read_whole(path: Path) -> Opened:
    opened, checkout_at = open_transcript(path), cache(past_checkout_at)
    events, sketches = list(opened.events), []
    for event in sorted(events, key=lambda event: type(event.action).__name__):
        # A guess at the root that the recorder will choose. It does the work again where that is another.
        here = checkout_at(event.folder)
        root = here.root if here.git_dir else checkout_at(events[0].folder).root
        with suppress(Exception):  # the recorder will meet it too, and report it
            sketches.append((event, sketch_of(event, root)))
    return replace(opened, events=events, sketches=tuple(sketches))
