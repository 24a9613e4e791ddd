"""Parsing and redacting the next transcripts on the other cores, while this process writes."""

import gc
import multiprocessing
import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, pairwise
from multiprocessing.connection import Connection
from pathlib import Path

from totalrecall.capture.drafts import Sketch, sketches_of
from totalrecall.capture.keys import spoken
from totalrecall.capture.transcripts import Opened, open_transcript, past_checkout_at
from totalrecall.editors.events import Event, Prompted, Replied
from totalrecall.language.prose import Readings, read_prose
from totalrecall.story.turns import READ

WORTH_A_PROCESS = 8_000_000  # bytes; less is imported before a helper has started
_LARGEST = 16_000_000  # bytes; no larger file is held whole
_HANDED_OUT, _TAKEN_ON = 8_000_000, 5_000_000  # bytes ahead, with the helpers and with this process
_MOST_HANDED_OUT = 100  # files, whose names must fit into the pipe of a helper that is still starting
_PARSED_TOGETHER = 100  # lines
_SKETCHED_TOGETHER = 15  # events; their texts are still in the cache of redaction at the next step
_MOST_HELPERS = 2  # more would only wait for the one writer
OBJECTS_PER_COLLECTION = 50_000  # parsed JSON has no cycles, and looking for them is slow

_Helper = Callable[[Path], Future[bytes]]


def read_ahead(sizes: dict[Path, int]) -> Generator[Opened | None]:
    """Each file in turn. None leaves it to the caller, who then also meets whatever is wrong with it."""
    count = min((os.cpu_count() or 1) - 1, _MOST_HELPERS) if sum(sizes.values()) >= WORTH_A_PROCESS else 0
    with ExitStack() as helpers:
        started = []
        for _ in range(count):
            with suppress(OSError):
                started.append(_start_helper(helpers))
        yield from map(_Shares(sizes, started).take, sizes)


class _Shares:
    """Who reads which file. Rather than wait for a helper, this process reads a later one itself."""

    def __init__(self, sizes: dict[Path, int], helpers: list[_Helper]) -> None:
        self._sizes = sizes
        self._helpers = cycle(helpers)
        self._waiting = deque(path for path in sizes if helpers and sizes[path] <= _LARGEST)
        self._handed_out: dict[Path, Future[bytes]] = {}
        self._taken_on: dict[Path, Opened | None] = {}

    def take(self, path: Path) -> Opened | None:
        while self._has_room(self._handed_out, _HANDED_OUT) and len(self._handed_out) < _MOST_HANDED_OUT:
            later = self._waiting.popleft()
            self._handed_out[later] = next(self._helpers)(later)
        if not (answer := self._handed_out.pop(path, None)):
            return self._taken_on.pop(path, None)
        while not answer.done() and self._has_room(self._taken_on, _TAKEN_ON):
            later = self._waiting.popleft()
            self._taken_on[later] = _read_if_sound(later)
        opened: Opened | None = None if answer.exception() else pickle.loads(answer.result())  # its helper may die
        return opened

    def _has_room(self, begun: Iterable[Path], most_bytes: int) -> bool:
        return bool(self._waiting) and sum(map(self._sizes.__getitem__, begun)) < most_bytes


def _start_helper(helpers: ExitStack) -> _Helper:
    """A pool would hold its process up until this one, which is busy, had taken each result."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    helpers.enter_context(ours)
    receiver = helpers.enter_context(ThreadPoolExecutor(1))
    with theirs:
        (process := context.Process(target=_help, args=(theirs,), daemon=True)).start()
    helpers.callback(process.join)
    helpers.callback(process.kill)

    def read(path: Path) -> Future[bytes]:
        with suppress(OSError):  # it has died, which its answer will show
            ours.send(path)
        return receiver.submit(ours.recv_bytes)

    return read


def _help(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    with ThreadPoolExecutor(1) as sender, suppress(EOFError, OSError):  # the parent has gone
        while True:
            path, message = pipe.recv(), pickle.dumps(None)
            with suppress(Exception):
                message = pickle.dumps(_read_if_sound(path))
            sender.submit(pipe.send_bytes, message)


def _read_if_sound(path: Path) -> Opened | None:
    with suppress(Exception):
        return _read_whole(path)
    return None


def _read_whole(path: Path) -> Opened:
    opened, checkout_at = open_transcript(path, _PARSED_TOGETHER), cache(past_checkout_at)
    events, sketches = list(opened.events), list[tuple[Event, Sketch]]()

    def root_of(event: Event) -> str:
        """A guess at the one that the recorder will choose. It does the work again where that is another."""
        here = checkout_at(event.folder)
        return here.root if here.git_dir else checkout_at(events[0].folder).root

    by_kind = sorted(events, key=lambda event: type(event.action).__name__)
    for start in range(0, len(events), _SKETCHED_TOGETHER):
        some = by_kind[start : start + _SKETCHED_TOGETHER]
        with suppress(Exception):  # the recorder will meet it too, and report it
            sketches += zip(some, sketches_of([(event, root_of(event)) for event in some]), strict=True)
    return replace(opened, events=events, sketches=tuple(sketches), replies=_replies(events))


def _replies(events: list[Event]) -> Readings:
    """The last message of each turn, which a summary quotes from."""
    said = [event.action for event in events if isinstance(event.action, Prompted | Replied)]
    last = (
        one for one, after in pairwise([*said, None]) if isinstance(one, Replied) and not isinstance(after, Replied)
    )
    return {text: read_prose(text) for reply in last if len(text := spoken(reply.text)) <= READ}
