"""`python -m tests.support.release_sample` records what this release stores and offers, for later ones to honour."""

import json
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.support import DATA, Clock, cli, move_to_scratch
from tests.support.sessions import Session, deliver
from tests.support.surface import surface
from totalrecall import create_total_recall
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.version import __version__
from totalrecall.worker.app import create_app
from totalrecall.worker.state import Worker

SHOP = Path("/home/dev/shop")


def fill(core):
    session = Session.in_process(core, SHOP)
    session.start()
    session.prompt("Add partial refunds. Never use floats for money.")
    session.tool("ExitPlanMode", {"plan": "# Partial refunds\n\n1. Split the amount over the instalments."})
    session.tool("TodoWrite", {"todos": [{"content": "Describe refunds in the guide", "status": "pending"}]})
    session.read("shop/cart.py")
    session.fail("pytest", "AssertionError: 333 != 334")
    session.edit("shop/refunds.py", "round(part)", "part // 1")
    session.run("pytest", "1 passed")
    session.run('git commit -am "Add partial refunds"', "[main 4be1c09] Add partial refunds")
    session.run('gh pr create --title "Partial refunds" --body "By instalment."', "https://example.com/a/shop/pull/2")
    session.reply("Partial refunds are written, and the tests pass.")
    session.end()
    with create_total_recall(str(SHOP)) as memory:
        old = memory.store_knowledge("decision", "Queue", "The queue is RabbitMQ", alternatives=["Kafka"])
        memory.store_knowledge("decision", "Queue", "The queue is SQS", supersedes=old, reason="Nothing to run")
        memory.store_knowledge("heuristic", "Greeting", "挨拶は短く 🧾", scope="global")
        for seconds in (30, 5):
            memory.store_knowledge("constraint", "Timeout", f"The request timeout is {seconds} s")
        memory.contexts.create("release-steps", "1. Tag\r\n", tags=["release"])
        memory.contexts.update("release-steps", content="1. Test\r\n2. Tag\r\n")
        memory.forget(memory.store_observation("note", "Codename", "bluefinch"))
        memory.save_lesson("pitfall", "Start the database before the tests.", commands=["pytest"], errors=["refused"])
        assert memory.backfill_embeddings()
    Session.in_process(core, SHOP).start()
    with create_total_recall("shop-web") as other:
        other.store_knowledge("heuristic", "Buttons", "Buttons are round")
    cli("projects", "link", SHOP, "shop-web")
    cli("config", "set", "context.tokens", 1500)


def record(target):
    home, clock = Home.locate(), Clock()
    clock.now = round(datetime.now(UTC).timestamp() - 3600) * 1000
    with Core(home, clock=clock) as core:
        fill(core)
        cli("export", "-o", target / "export.jsonl")
        shutil.copyfile(core.back_up()[0].path, target / "backup.db.gz")
        lines = surface(json.loads(json.dumps(create_app(Worker(core, "")).api_doc)))
        (target / "surface.txt").write_text("\n".join(lines) + "\n")
        deliver(core, "UserPromptSubmit", {"session_id": "late", "cwd": str(SHOP), "prompt": "Still in the spool"})
    shutil.copytree(home.spool, target / "data" / "spool")
    for file in (home.database, home.config, home.tombstones):
        shutil.copyfile(file, target / "data" / file.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        move_to_scratch(Path(scratch))
        (folder := DATA / "releases" / __version__).mkdir(parents=True)
        record(folder)
