import argparse
import contextlib
import importlib
import os
import platform
import tempfile
from pathlib import Path

from tests.support import fetch_model, move_to_scratch

NAMES = (
    "hook",
    "lessons",
    "side_by_side",
    "redaction",
    "long_session",
    "ranking",
    "prompts",
    "real_sessions",
    "history",
    "long_history",
    "embedding",
    "scale",
    "doors",
    "feed",
    "hub",
)
NEED_DATA = NAMES[5:]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}; all by default")
    parser.add_argument("--data", type=lambda path: Path(path).absolute(), help="the folder of the public sets")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="of the large stores"
    )
    parser.add_argument(
        "--keep", type=lambda path: Path(path).absolute(), help="a folder that keeps them for later runs"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is called {min(unknown)}")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in options.names or NAMES:
        if name in NEED_DATA and not options.data:
            print(f"\n## {name}\nSkipped: it needs --data.")
            continue
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            if problem := fetch_model(Path(folder)):
                parser.exit(1, problem)
            move_to_scratch(Path(folder))
            print(f"\n## {name}")
            importlib.import_module(f"tests.benchmarks.{name}").run(Path(folder), options)


main()
