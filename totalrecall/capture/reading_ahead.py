"""Parsing and redacting the next transcripts on the other cores, while this process writes."""

import gc
import multiprocessing
import os
import pickle
import signal
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from itertools import accumulate, compress
from multiprocessing.connection import Connection
from pathlib import Path

from totalrecall.capture.preparing import Prepared
from totalrecall.capture.transcripts import Opened, open_transcript, past_checkout_at
from totalrecall.editors.events import Event

WORTH_A_PROCESS = 8_000_000  # bytes; less is imported before a helper has started
_HEAD_START = 8_000_000  # bytes that the caller reads by itself, while the helpers start and get ahead
_BYTES_AHEAD = 16_000_000  # and no larger file is held whole
_PARSED_TOGETHER = 100  # lines
_MOST_HELPERS = 2  # more would only wait for the one writer
OBJECTS_PER_COLLECTION = 50_000  # parsed JSON has no cycles, and looking for them is slow


def read_ahead(sizes: dict[Path, int]) -> Generator[Opened | None]:
    """Yield each file, opened by a helper.

    None leaves it to the caller, who then also meets whatever is wrong with it.
    """
    count = min((os.cpu_count() or 1) - 1, _MOST_HELPERS) if sum(sizes.values()) >= WORTH_A_PROCESS else 0
    later = compress(sizes, (before > _HEAD_START for before in accumulate(sizes.values(), initial=0)))
    handed_out, pipes = [path for path in later if sizes[path] <= _BYTES_AHEAD], dict[Path, Connection]()
    with ExitStack() as helpers:
        for share in (handed_out[number::count] for number in range(count)):
            with suppress(OSError):
                pipes |= dict.fromkeys(share, _start_helper(share, helpers))
        for path in sizes:
            yield _received(pipes[path]) if path in pipes else None


def _start_helper(paths: list[Path], helpers: ExitStack) -> Connection:
    """Start a helper process, and return the pipe to it.

    A pool would hold its process up until this one, which is busy, had taken each result.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    helpers.enter_context(ours)
    with theirs:
        (process := context.Process(target=_help, args=(theirs,), daemon=True)).start()
    helpers.callback(process.join)
    helpers.callback(process.kill)
    ours.send(paths)  # as arguments, a long list would wait for ever on a helper that dies while it starts
    return ours


def _received(pipe: Connection) -> Opened | None:
    try:
        opened: Opened | None = pipe.recv()
    except (EOFError, OSError):  # its helper has died
        return None
    return opened


def _help(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    unsent: deque[tuple[int, Future[None]]] = deque()
    with ThreadPoolExecutor(1) as sender, suppress(EOFError, OSError):  # the parent has gone
        for path in pipe.recv():
            message = pickle.dumps(None)
            with suppress(Exception):
                message = pickle.dumps(_read_whole(path))
            unsent.append((len(message), sender.submit(pipe.send_bytes, message)))
            while unsent and (unsent[0][1].done() or sum(size for size, _ in unsent) > _BYTES_AHEAD):
                unsent.popleft()[1].result()


def _read_whole(path: Path) -> Opened:
    opened, checkout_at = open_transcript(path, _PARSED_TOGETHER), cache(past_checkout_at)
    events, prepared = list(opened.events), list[Prepared]()

    def root_of(event: Event) -> str:
        """Guess the root that the recorder will choose for an event.

        The recorder does the work again if it is another.
        """
        here = checkout_at(event.folder)
        return here.root if here.git_dir else checkout_at(events[0].folder).root

    for event in events:
        with suppress(Exception):  # the recorder will meet it too, and report it
            prepared.append(Prepared(event, root_of(event)).in_full())
    return replace(opened, events=events, prepared=tuple(prepared))
