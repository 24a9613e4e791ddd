"""`python -m totalrecall.worker [DATA_DIR]`, as hooks and service managers run it."""

import sys
from contextlib import suppress

from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.worker.service import AlreadyRunning, serve

home = Home.locate(*sys.argv[1:2])
try:
    # Neither of these is a failure, for which a service manager would start it again.
    with suppress(AlreadyRunning):
        if not home.stopped.exists():
            serve(home)
except RecallError as error:
    sys.exit(str(error))
