import json
import time

import pytest

from tests.support import cli, eventually, files_holding
from tests.support.sessions import Session, context_of, deliver
from tests.support.shortcuts import answer_hook
from totalrecall.capture.spool import events_in
from totalrecall.errors import RecallError
from totalrecall.settings import Config
from totalrecall.worker.standby import stand_in


@pytest.fixture
def payroll(shop, core):
    core.config.set("capture.exclude", f"{shop}/hr/payroll,*/*.vault")
    return shop / "hr" / "payroll"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat hr/payroll/june.csv", "Quillfeather"),
        ("python sum.py --input={payroll}/june.csv", "Quillfeather"),
        ("cd hr && wc -l < payroll/june.csv", "Quillfeather"),
        ("echo $(head -1 'hr/payroll/june 2.csv')", "Quillfeather"),
        ("""python -c 'print(open("hr/payroll/june.csv").read())' """, "Quillfeather"),
        ("python - <<EOF\nload('keys.vault')\nEOF", "Quillfeather"),
        ("git show HEAD:hr/payroll/june.csv", "Quillfeather"),
        ("grep -rn 4200 .", "./hr/payroll/june.csv:3:Quillfeather,4200"),
        ("git diff", "--- a/hr/payroll/june.csv\n+++ b/hr/payroll/june.csv\n+Quillfeather"),
    ],
)
def test_a_command_that_names_an_excluded_file_is_left_out(payroll, session, core, command, output):
    session.fail(command.format(payroll=payroll), output)
    assert core.store.memories.total() == 0


def test_a_search_of_an_excluded_file_is_left_out_and_its_neighbours_are_not(payroll, session, home):
    session.tool("Grep", {"pattern": "Quillfeather", "path": str(payroll / "june.csv")}, {"content": "3:4200"})
    session.tool("Grep", {"pattern": "Quillfeather"}, {"filenames": ["hr/payroll/june.csv"]})
    session.tool("Glob", {"pattern": "hr/payroll/Quillfeather*"}, {})
    session.tool("mcp__files__read", {"path": str(payroll / "june.csv")}, [{"text": "Quillfeather"}])
    session.run("python hr/payroll_report.py")
    assert (files_holding(home.root, "Quillfeather"), bool(files_holding(home.root, "payroll_report"))) == ([], True)


@pytest.mark.parametrize(
    "broken",
    [
        '{"capture.exclude": ["/clients"],}',
        '{"capture.exclude": ["clients"]}',
        '{"capture.exclude": [], "capture": {"exclude": ["/clients"]}}',
    ],
)
def test_events_wait_while_the_exclusions_cannot_be_read(broken, core, shop, home, tmp_path):
    core.save.knowledge(str(shop), knowledge_type="decision", title="The queue is SQS", content="c", metadata={})
    (client := tmp_path / "client").mkdir()
    home.config.write_text(broken)
    Session.in_process(core, client).prompt("The buyer is Quillfeather")
    Session.in_process(core, shop).prompt("Add refunds")
    start = deliver(core, "SessionStart", {"session_id": "s", "cwd": str(shop), "hook_event_name": "SessionStart"})
    for answer in (answer_hook(core, start), stand_in(home, start, time.monotonic() + 60)):
        for said in ("The queue is SQS", "keeping new events", "config.json"):
            assert said in context_of(answer)
    assert (len(events_in(home.spool)), core.store.memories.total()) == (3, 1)

    home.config.write_text(json.dumps({"capture": {"exclude": [str(client)]}}))
    core.spool.drain(30)
    assert (files_holding(home.root, "Quillfeather"), bool(files_holding(home.root, "Add refunds"))) == ([], True)


def test_a_running_worker_holds_events_and_goes_on_once_the_file_is_mended(worker, core, shop, home):
    home.config.write_text("{,}")
    assert "keeping new events" in Session.through_hooks(home, shop).start()
    Session.through_hooks(home, shop).prompt("Add refunds")
    assert core.store.memories.total() == 0
    home.config.write_text("{}")
    eventually(core.store.memories.total)


def test_setting_a_key_replaces_its_nested_spelling_and_keeps_the_rest(home):
    home.create()
    home.config.write_text('{"capture": {"exclude": ["/a"]}, "retention": {"prompts": {"maxAgeDays": 5}}}')
    cli("config", "set", "capture.exclude", "/b")
    settings = Config(home.config).checked()
    assert (settings.excluded, settings.prompt_days) == (("/b",), 5)


def test_an_assistant_cannot_save_from_an_excluded_folder(core, shop, tool):
    tool("save_memory", title="Carts", content="Carts expire after a day")
    core.config.set("capture.exclude", str(shop))
    with pytest.raises(RecallError, match="excluded this folder"):
        tool("save_memory", title="Rates", content="The lead earns 91000")
    assert core.store.memories.total() == 1
