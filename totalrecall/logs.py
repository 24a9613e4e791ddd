"""Rotating log files in the data folder. Memory text is never logged."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_BYTES = 1_000_000
OLD_FILES = 3


def log_to(path: Path, level: str) -> None:
    handler = RotatingFileHandler(path, maxBytes=MAX_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("totalrecall").setLevel(level)
    # Its request lines would carry search queries.
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
