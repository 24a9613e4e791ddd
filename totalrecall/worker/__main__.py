"""`python -m totalrecall.worker [DATA_DIR]`, as hooks and service managers run it."""

import sys
from contextlib import suppress

from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.service.environment import restore_environment
from totalrecall.worker.service import AlreadyRunning, serve

home = Home.locate(*sys.argv[1:2])
if sys.argv[1:]:  # as a service manager runs it
    restore_environment(home)
try:
    # Neither of these is a failure, for which a service manager would start it again.
    with suppress(AlreadyRunning):
        if home.root.is_dir() and not home.stopped.exists():  # whoever deleted the folder wants no worker
            serve(home)
except RecallError as error:
    sys.exit(str(error))
