import sys

from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.worker.service import serve

try:
    serve(Home.locate())
except RecallError as error:
    sys.exit(str(error))
