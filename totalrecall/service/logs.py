"""Rotating log files in the data folder. Memory text is never logged."""

import logging
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_BYTES = 1_000_000
OLD_FILES = 3


class _Formatter(logging.Formatter):
    def __init__(self, clean: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._clean = clean

    def format(self, record: logging.LogRecord) -> str:
        return self._clean(super().format(record))


def log_to(path: Path, level: str, clean: Callable[[str], str] = str) -> None:
    handler = RotatingFileHandler(path, maxBytes=MAX_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True)
    handler.setFormatter(_Formatter(clean))
    logging.getLogger().addHandler(handler)
    logging.getLogger("totalrecall").setLevel(level)
    # Its request lines would carry search queries.
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns of each tick that a long job outlasts
