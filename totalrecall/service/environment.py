"""The variables that a login lacks, as only the user's shell sets them. A proxy's may hold a password."""

import json
import os
from contextlib import suppress

from totalrecall.files import write_atomically
from totalrecall.home import Home

_KEPT = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HF_ENDPOINT", "HF_HUB_OFFLINE", "TOTALRECALL_MODEL_DIR", "TOTALRECALL_EMBEDDING_MODEL"),
    *("TOTALRECALL_WORKER_HOST", "TOTALRECALL_WORKER_PORT"),
)


def keep_environment(home: Home) -> None:
    kept = {name: value for name, value in os.environ.items() if name.upper() in _KEPT}
    if "TOTALRECALL_MODEL_DIR" in kept:
        kept["TOTALRECALL_MODEL_DIR"] = str(home.models)
    home.create()
    write_atomically(home.login_environment, json.dumps(kept).encode())


def restore_environment(home: Home) -> None:
    with suppress(FileNotFoundError):
        os.environ.update(json.loads(home.login_environment.read_bytes()) | os.environ)
