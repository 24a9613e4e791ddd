"""`totalrecall demo`: a worker on a throwaway data folder, which holds an invented project."""

import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from totalrecall.demo.replay import Replay
from totalrecall.home import Home
from totalrecall.search.embedder import Embedder
from totalrecall.service.control import Address, WorkerControl
from totalrecall.settings import DEFAULT_MODEL, Config
from totalrecall.worker.service import serve


def run(on_ready: Callable[[str], None]) -> None:
    """Serve the demo until it is interrupted. Of the user's own data folder, only the model is read."""
    models = Home.locate().models
    for name in [name for name in os.environ if name.startswith("TOTALRECALL_")]:
        del os.environ[name]
    os.environ |= {"TOTALRECALL_MODEL_DIR": str(models), "TOTALRECALL_WORKER_PORT": "0"}
    with tempfile.TemporaryDirectory(prefix="totalrecall-demo-", ignore_cleanup_errors=True) as folder:
        home, over = Home(Path(folder, "data")), threading.Event()
        home.create()
        Config(home.config).set("embeddings.enabled", Embedder(DEFAULT_MODEL, models).may_be_on_disk())
        replay = Replay(home, Path(folder).resolve())
        replay.the_past()
        today = threading.Thread(target=replay.today, args=(over,))

        def begin(address: Address) -> None:
            on_ready(WorkerControl(home).dashboard_link(address, "/home"))
            today.start()

        try:
            serve(home, begin)
        finally:
            over.set()
            if today.is_alive():
                today.join()
