"""The data folder, and where each thing lives in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from totalrecall.errors import StoreUnavailable


class _Entry:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, home: "Home", owner: type) -> Path:
        return home.root / self._name


@dataclass(frozen=True)
class Home:
    root: Path

    database = _Entry("totalrecall.db")
    config = _Entry("config.json")
    tombstones = _Entry("forgotten.txt")
    digest_key = _Entry("digest.key")
    backups = _Entry("backups")
    plugins = _Entry("plugins")
    plugin_records = _Entry("plugin-records")
    import_lock = _Entry("import.lock")
    import_queue_lock = _Entry("import-queue.lock")
    hub_lock = _Entry("hub.lock")
    logs = _Entry("logs")
    stopped = _Entry("stopped")
    pauses = _Entry("pauses.txt")
    login_environment = _Entry("login-environment.json")
    in_crontab = _Entry("in-crontab")
    tray_lock = _Entry("tray.lock")
    tray_quit = _Entry("tray.quit")
    set_aside = _Entry("set-aside")
    worker_failure = _Entry("worker.failure")
    worker_start_lock = _Entry("worker-start.lock")
    spool_lock = _Entry("spool.lock")
    # hook.py stands alone, so it spells out these names too.
    unrecorded = _Entry("unrecorded")
    lost_events = _Entry("lost-events")
    spool = _Entry("spool")
    paused = _Entry("paused")
    worker_lock = _Entry("worker.lock")
    worker_address = _Entry("worker.address")
    worker_token = _Entry("worker.token")

    @classmethod
    def locate(cls, data_dir: str | os.PathLike[str] | None = None) -> "Home":
        chosen = data_dir or os.environ.get("TOTALRECALL_DATA_DIR") or "~/.totalrecall"
        return cls(Path(chosen).expanduser().absolute())

    @property
    def models(self) -> Path:
        return Path(os.environ.get("TOTALRECALL_MODEL_DIR") or self.root / "models").expanduser().absolute()

    def create(self) -> None:
        try:
            for folder in (self.root, self.spool, self.logs):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreUnavailable(
                f"The data folder {self.root} cannot be created ({error.strerror}). "
                "Set TOTALRECALL_DATA_DIR to a folder that you can write to."
            ) from error
