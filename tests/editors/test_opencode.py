"""OpenCode's database, settings and plugin, without the client."""

import json
import shutil
import subprocess
from pathlib import Path

import apsw
import pytest

from tests.editors.test_their_stories import said, stored
from tests.support import cli, cli_json
from totalrecall.editors import editor_named

OPENCODE = editor_named("opencode")
START = 1_770_000_000_000
SCHEMA = """
CREATE TABLE session (id, parent_id, directory, title, permission, time_created, time_updated);
CREATE TABLE message (id, session_id, time_created, data);
CREATE TABLE part (id, message_id, session_id, time_updated, data);
"""


class Database:
    def __init__(self, folder):
        self.path = Path.home() / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        self._connection, self._folder, self.at = apsw.Connection(str(self.path)), str(folder), START
        self._connection.execute(SCHEMA)

    def _insert(self, table, *row):
        self._connection.execute(f"INSERT INTO {table} VALUES ({','.join('?' for _ in row)})", row)

    def session(self, key, title="New session - 2026-02-02"):
        self._insert("session", key, None, self._folder, title, None, self.at, self.at)

    def message(self, session, role, *parts, created=None, **info):
        self.at += 1000
        key, at = f"msg_{self.at}", created or self.at
        self._insert("message", key, session, at, json.dumps({"role": role, "time": {"created": at}, **info}))
        for number, part in enumerate(parts):
            whole = {"type": "text", "text": part, "time": {"start": at, "end": at}} if isinstance(part, str) else part
            self._insert("part", f"{key}_{number}", key, session, self.at, json.dumps(whole))


def call(name, given, **state):
    status = "error" if "error" in state else "completed"
    return {
        "type": "tool",
        "tool": name,
        "callID": f"functions.{name}:000",
        "state": {"status": status, "input": given, **state},
    }


@pytest.fixture
def database(shop):
    return Database(shop)


def test_a_session_gives_its_whole_story(core, database):
    database.session("ses_a", "Slow orders")
    database.message("ses_a", "user", "Why so slow?", {"type": "text", "text": "A file's text", "synthetic": True})
    refusal = "The user rejected permission to use this specific tool call with the following feedback: keep the table"
    patch = "*** Begin Patch\n*** Add File: index.sql\n+CREATE INDEX\n*** End Patch"
    for part in (
        {"type": "reasoning", "text": "Hidden.", "time": {"start": START, "end": START}},
        call("question", {"questions": [{"question": "Which table?"}]}, metadata={"answers": [["orders"]]}),
        call("bash", {"command": "dropdb shop"}, error=refusal),
        call("edit", {"filePath": "cart.py", "oldString": "a", "newString": "b"}, error="Could not find oldString"),
        call("apply_patch", {"patchText": patch}, output="Done"),
        call("notes_search", {"query": "index"}, output="None yet"),
        "Added.",
        {"type": "text", "text": "Half a sente", "time": {"start": START}},
    ):
        database.message("ses_a", "assistant", part)
    database.message("ses_a", "assistant", "Orders are indexed.", summary=True, finish="stop")
    cli("import-history")
    assert said(core) == ["Why so slow?", "orders", "keep the table", "Added."]
    notes = stored(core, "observation")
    assert [note.title for note in notes[:2]] == ["Created index.sql", "Asked notes (search) query: index"]
    assert (notes[2].content, notes[3].title, len(notes)) == ("Orders are indexed.", "Slow orders", 4)


def test_each_session_is_read_when_it_changes_and_a_fork_repeats_nothing(core, database):
    database.session("ses_a")
    database.message("ses_a", "user", "Run the tests")
    database.message("ses_a", "assistant", call("bash", {"command": "pytest"}, output="", metadata={"exit": 1}))
    database.session("ses_fork")
    database.message("ses_fork", "user", "Run the tests", created=START + 1000)
    assert cli_json("import-history")["files"] == 2
    database.message("ses_fork", "assistant", call("bash", {"command": "pytest"}, output="", metadata={"exit": 0}))
    report = cli_json("import-history", str(database.path))
    assert (report["files"], report["unchanged"], OPENCODE.last_used()) == (1, 1, database.at)
    assert [m.title for m in stored(core, "prompt", "observation")] == [
        "Run the tests",
        "Failed: pytest",
        "Passed: pytest",
    ]


def test_a_damaged_database_is_named(database):
    database.path.write_text("not a database")
    assert "cannot be read as OpenCode's database" in cli("import-history", status=1)
    assert OPENCODE.last_used() is None


def test_the_users_settings_survive(home):
    text = '{\n  // mine\n  "mcp": {"notes": {"type": "remote", "url": "https://notes.example"}},\n}\n'
    OPENCODE.folder.mkdir(parents=True)
    (file := OPENCODE.folder / "opencode.jsonc").write_text(text)
    cli("install", "--opencode")
    assert OPENCODE.registered_server()["env"] == {"TOTALRECALL_DATA_DIR": str(home.root)}
    cli("uninstall", "--opencode")
    assert (file.read_text(), OPENCODE.hooks_file.exists()) == (text, False)


DRIVER = """
import { TotalRecall } from "./plugin.mjs";
const plugin = await TotalRecall({ client: {}, directory: "/shop" });
const event = (type, properties) => plugin.event({ event: { type, properties } });
const prompt = { message: { id: "m" }, parts: [{ id: "p", type: "text", text: "Hi" }] };
await plugin["chat.message"]({ sessionID: "s" }, prompt);
await plugin["tool.execute.after"]({ sessionID: "s" }, undefined);
await event("session.compacted", { sessionID: "s" });
const result = { output: "ok" };
await plugin["tool.execute.after"]({ sessionID: "s", args: "x".repeat(1e6) }, result);
await event("unknown");
await event("session.idle", { sessionID: "s" });
console.log(JSON.stringify([prompt.parts.map((part) => part.text), result.output]));
"""


@pytest.mark.parametrize(
    ("briefing_hook", "expected"),
    [
        (["sh", "-c", "grep -o 'startup\\|compact' | tail -1"], [["Hi", "startup\n"], "ok\n\ncompact\n"]),
        (["sh", "-c", "echo half; exit 2"], [["Hi"], "ok"]),
        (["no-such-program"], [["Hi"], "ok"]),
    ],
)
def test_the_plugin_briefs_again_after_compacting_and_survives_a_broken_hook(require, briefing_hook, expected):
    node = require(shutil.which("node"), "Node.js is not installed")
    require(shutil.which("sh"), "there is no POSIX shell")
    cli("install", "--opencode")
    hooks = {event: ["sh", "-c", "exit"] for event in OPENCODE.roles} | {"session.start": briefing_hook}
    Path("plugin.mjs").write_text(f"{OPENCODE.hooks_file.read_text()}\nObject.assign(HOOKS, {json.dumps(hooks)});")
    Path("driver.mjs").write_text(DRIVER)
    assert json.loads(subprocess.check_output([node, "driver.mjs"], timeout=60)) == expected
