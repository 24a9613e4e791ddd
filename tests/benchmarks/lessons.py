"""The hook after a tool call, in a project with 2,000 lessons that have cues."""

import random
import string

from tests.benchmarks.hook import RUNS, compare, registered
from tests.support import make_repository
from totalrecall import create_total_recall
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl

LESSONS = 2000


def run(folder, options):
    shop, rng = make_repository(folder / "shop"), random.Random(1)

    def words(count, between=" "):
        return between.join("".join(rng.choices(string.ascii_lowercase[:6], k=4)) for _ in range(count))

    with create_total_recall(str(shop)) as memory:
        for number in range(LESSONS):
            cues = {
                "commands": [f"make {words(1)}"],
                "files": [f"src/{words(1)}/*"],
                "errors": [words(3)],
                "topics": [words(1)],
            }
            memory.save_lesson("pitfall", words(25), **cues, content_session_id=f"s{number // 10}")
    home, common = Home.locate(), {"session_id": "s", "cwd": str(shop)}
    hook, control = registered(home)["PostToolUse"], WorkerControl(home)
    control.start()
    try:
        reads = [
            {"tool_name": "Read", "tool_input": {"file_path": f"{shop}/src/{words(2, '/')}.py"}} for _ in range(RUNS)
        ]
        compare("Hook after a read", hook, [common | read for read in reads], 2.5)
        runs = [
            {
                "tool_name": "Bash",
                "tool_input": {"command": f"make {words(1)}"},
                "tool_response": {"stdout": words(300)},
            }
            for _ in range(RUNS)
        ]
        compare("Hook after a command", hook, [common | one for one in runs], 2.5)
    finally:
        control.stop()
