"""A machine's part in a sync. It runs on each release's code as well as on today's, so it imports only what all have.

As a script it answers requests, a line of JSON each, until its input ends.
"""

import contextlib
import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

import totalrecall
from tests.support.sessions import Session
from totalrecall.cli.main import cli
from totalrecall.core import Core
from totalrecall.home import Home


def capture_sessions(core, folder, topic):
    fixing = Session.in_process(core, folder)
    fixing.start()
    fixing.prompt(f"Add {topic}. Never use floats for {topic}.")
    fixing.read("shop/cart.py")
    fixing.tool("Grep", {"pattern": "TAX"}, {"filenames": ["shop/cart.py"]})
    fixing.fail("pytest", f"AssertionError: {topic} 333 != 334")
    fixing.edit("shop/cart.py", "round(part)", "part // 1")
    fixing.run("pytest", "1 passed")
    fixing.run("git add -A")
    fixing.fail("test -f missing.txt", "")
    fixing.reply(f"The {topic} are written, and the tests pass.\n\nDecision: {topic} round down.")
    fixing.end()

    failing = Session.in_process(core, folder)
    failing.prompt(f"Document the {topic}")
    failing.edit("README.md")
    failing.run("ruff check", "All checks passed!")
    failing.fail("mypy", f"shop/{topic}.py:3: error: Missing return statement")
    failing.fail("make test", "")
    failing.prompt("Now add an example of them to the manual")
    failing.reply(f"The {topic} are documented.\n\nNext steps:\n- Mend the types")
    failing.send("PreCompact", trigger="auto")

    edited = Session.in_process(core, folder)
    edited.prompt(f"Speed up the {topic}")
    edited.edit("shop/speed.py")
    edited.reply(f"The {topic} are quicker.")
    edited.end()
    return edited.id


def save_on_purpose(memory, topic):
    prose = {"subtitle": "In short", "narrative": "At length, 挨拶 🧾", "facts": "One fact"}
    memory.store_observation("note", f"About {topic}", "Noted", concepts=["tax"], files=["shop/cart.py"], **prose)
    memory.store_observation("command", f"Ran the {topic} by hand", "")
    for number in range(3):
        memory.store_observation("file-write", f"Edit {number} of {topic}", f"change {number}", files=[f"{topic}.py"])
    memory.consolidate_observations()
    fields = ("request", "investigated", "learned", "completed", "next_steps", "notes")
    memory.store_summary(**{name: f"The {name} of {topic}" for name in fields})

    every_field = {"reason": "Cheap", "alternatives": ["Kafka", "Redis"], "severity": "hard", "confidence": "high"}
    every_field |= {"context": "At night", "concepts": ["jobs"], "files": ["shop/cart.py"]}
    for type in ("constraint", "decision", "heuristic", "rejected"):
        memory.store_knowledge(type, f"A bare {type}", f"Plain words of a {type} on {topic}")
        full = memory.store_knowledge(type, f"A full {type}", f"All about {topic} as a {type}", **every_field)
    memory.update_memory(full, pinned=True)
    old = memory.store_knowledge("decision", "Queue", f"The queue for {topic} is RabbitMQ")
    memory.store_knowledge("decision", "Queue", f"The queue for {topic} is SQS", supersedes=old)
    memory.review_memory(memory.store_knowledge("heuristic", "Mistake", f"Nobody wants {topic}"), "wrong")

    contexts = memory.contexts
    contexts.create(f"{topic}-bare", "Only text")
    contexts.create(f"{topic}-steps", "1. Tag\r\n", tags=["release"], category="ops", description="How", pinned=True)
    contexts.update(f"{topic}-steps", content="1. Test\r\n2. Tag\r\n", changes="Test first", author="Ann")
    contexts.get(f"{topic}-steps")
    talk = [{"role": "user", "content": f"Why round {topic}?"}, {"role": "assistant", "content": "See `cart.py`."}]
    contexts.create_from_conversation(f"{topic}-talk", talk)
    contexts.enhance_context(f"{topic}-both", f"{topic}-bare", talk)


def work(topic):
    """Leaves a memory of every kind and shape."""
    with Core(Home.locate()) as core:
        session = capture_sessions(core, Path.cwd(), topic)
    with totalrecall.create_total_recall() as memory:
        [summary] = (hit for hit in memory.hybrid_search("quicker") if (hit.kind, hit.session) == ("summary", session))
        memory.update_memory(summary.id, completed=f"The {topic} take half the time")
        save_on_purpose(memory, topic)


def judge():
    """Gives the verdicts that `work` does not."""
    with Core(Home.locate()) as core:
        for rule in (
            "Never sow leeks before March.",
            "Never net the kale.",
            "Never soak the peas.",
            "Never prune figs.",
        ):
            Session.in_process(core, Path.cwd()).prompt(rule)
    with totalrecall.create_total_recall() as memory:
        leeks, kale, peas, figs = (item.memory.id for item in memory.get_review_items()[-4:])
        memory.review_memory(leeks, "confirm")
        memory.review_memory(kale, "wrong")
        memory.update_memory(peas, content="Soak the peas for two hours.")
        memory.forget(figs)
        memory.store_knowledge("decision", "Timeout", "The timeout is 30 seconds")
        memory.review_memory(memory.store_knowledge("decision", "Timeout", "The timeout is 60 seconds"), "keep-both")


def command(*arguments):
    done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def answer(data_folder, folder, action, *arguments):
    with patch.dict(os.environ, TOTALRECALL_DATA_DIR=data_folder), contextlib.chdir(folder):
        return {"work": work, "judge": judge, "command": command}[action](*arguments)


if __name__ == "__main__":
    print(totalrecall.__file__, flush=True)
    for line in sys.stdin:
        try:
            said = answer(*json.loads(line))
        except AssertionError as error:
            said = {"refused": str(error)}
        print(json.dumps(said), flush=True)
