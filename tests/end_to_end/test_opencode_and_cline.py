"""Two sessions in each real client: what the second is told, and what the first one's transcript gives."""

import os
import shlex

import pytest

from tests.end_to_end.conftest import TOTALRECALL
from tests.end_to_end.test_across_editors import TEST, first_with
from tests.end_to_end.test_claude_code import FILES
from tests.end_to_end.test_same_story import PROMPT, REPLY, tool
from tests.support import cli, make_repository, read_due_transcripts
from tests.support.lessons import ON_ERROR, teach_error
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.times import DAY

pytestmark = pytest.mark.slow

CART, OLD, NEW = "{project}/cart.py", "- discount", "* (100 - discount) // 100"
REMARK = {"text": "Running the tests."}
MENDING = [REMARK["text"], "Failed", "Edited cart.py", "Passed"]
DECISION = {"knowledge_type": "decision", "title": "Totals", "content": "Totals round down", "files": ["cart.py"]}
ASKED, CRON = "Why is the cron test flaky?", "The flaky cron test fails when the leap second lands"
# Saved after the briefing, so that only opening the file can bring it up.
TIE = shlex.join([*TOTALRECALL, "add-knowledge", "heuristic", "Rates", "Rates are in percent", "--files=test_cart.py"])
KNOWN_OF_FILE = "heuristic: Rates are in percent"


def story_in(core):
    records = core.store.memories.oldest(Scope(kinds=("prompt", "message", "observation")), -1)
    records.sort(key=lambda memory: memory.type == "title")  # whose time is that of its reading
    return [(m.session, m.type, m.title, m.content, m.files, m.prompt_number) for m in records if m.session]


def work_twice(editor, core, tmp_path, first, second, *between):
    """The first session's records, once it is sure that an import gives the same and doubles nothing."""
    shop = make_repository(tmp_path / "shop", FILES)
    core.save.observation(str(shop), type="note", title="Cron", content=CRON, created_at=core.clock() - 900 * DAY)
    for number in range(5):  # these, not the cron note, are the briefing's latest notes
        core.save.observation(str(shop), type="note", title=f"Errand {number}", content="Water the plants")
    teach_error(shop)
    break_again = {"run": ["git", "checkout", "-q", "cart.py"]}
    first, second = first | {"name": "first", "prompt": PROMPT}, second | {"name": "second", "prompt": ASKED}
    editor.drive(shop, editor.command("worker", "start"), first, *between, break_again, second)
    core.spool.drain(30)
    os.environ["HOME"] = str(editor.home)  # the `home` fixture puts it back
    read_due_transcripts(core)
    live = story_in(core)
    transcripts = find_transcripts(Home.locate())
    assert "totalrecall" in cli("uninstall")
    with Core(Home(tmp_path / "imported")) as other:
        other.history.read(transcripts)
        assert story_in(other) == live
    assert (len(transcripts), core.history.read(transcripts).events) == (2, 0)
    assert not any("<totalrecall" in content for _, _, _, content, *_ in live)
    return [title.partition(": /")[0] for session, type, title, *_ in live if session == live[0][0] and type != "title"]


def test_opencode(client, core, tmp_path):
    opencode, test = client("opencode"), tool("bash", command=TEST, description="Test")
    first = {
        "turns": [
            tool("todowrite", todos=[{"content": "Document it", "status": "pending", "priority": "low"}]),
            test | REMARK,
            tool("edit", filePath=CART, oldString=OLD, newString=NEW),
            test,
            tool("totalrecall_store_knowledge", **DECISION),
            tool("task", description="Survey", prompt="List the modules.", subagent_type="general"),
            {"text": REPLY},
        ],
        "routes": [{"when": "List the modules.", "turns": [tool("read", filePath=CART), {"text": "Only cart."}]}],
    }
    opening = [tool("bash", command=TIE, description="Note"), tool("read", filePath="{project}/test_cart.py")]
    titles = work_twice(opencode, core, tmp_path, first, {"turns": [test, *opening]})
    assert titles == [PROMPT, "To-do list of 1 item", *MENDING, "Read cart.py", "Delegated: Survey", REPLY]
    assert "Totals round down" in opencode.requests("first", "route")[0]
    known = ("The discount is now a percentage", "Document it", "Totals round down", ON_ERROR)
    assert first_with(opencode.requests("second"), *known, CRON, KNOWN_OF_FILE) == [0, 0, 0, 1, 0, 3]


def test_cline(client, core, tmp_path):
    cline, test = client("cline"), tool("run_commands", commands=[TEST])
    first = {
        "turns": [
            test | REMARK,
            tool("editor", path=CART, old_text="not there", new_text=NEW),
            tool("editor", path=CART, old_text=OLD, new_text=NEW),
            test,
            tool("totalrecall__store_knowledge", **DECISION),
            tool("submit_and_exit", summary=REPLY, verified=True),
        ]
    }
    last = tool("submit_and_exit", summary="It has broken again.", verified=False)
    opening = [tool("run_commands", commands=[TIE]), tool("read_files", files=[{"path": "{project}/test_cart.py"}])]
    second = {"turns": [tool("read_files", files=[{"path": CART}]), test, *opening, last]}
    # The request comes from the transcript, moments after the turn.
    context = shlex.join(cline.command("context")["run"])
    is_filled_in = {"run": ["sh", "-c", f"until sleep 2 && {context} | grep -q '{PROMPT}'; do :; done"]}
    titles = work_twice(cline, core, tmp_path, first, second, is_filled_in)
    assert titles == [PROMPT, *MENDING, REPLY]
    known = ("The discount is now a percentage", "Totals round down", ON_ERROR)
    assert first_with(cline.requests("second"), *known, KNOWN_OF_FILE) == [1, 1, 2, 4]
