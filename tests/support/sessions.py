"""Playing Claude Code's part: payloads as it sends them, through the spool."""

import json
import shutil
import subprocess
import uuid

from tests.support.shortcuts import answer_hook
from totalrecall import hook
from totalrecall.editors import editor_named

CLAUDE = editor_named("claude-code")


def context_of(output):
    return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def run_hook(home, event, payload):
    """The command as it is registered, through a shell."""
    if not CLAUDE.registered_hooks():
        for change in CLAUDE.plan(home):
            change.apply()
    data = payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode()
    shell = shutil.which("sh") or "powershell"  # on Windows, Git's if it is there
    done = subprocess.run([shell, "-c", CLAUDE.registered_hooks()[event]], input=data, capture_output=True, timeout=60)
    assert done.returncode == 0
    return done.stdout.decode()


def deliver(core, event, payload, editor="claude-code"):
    """What the hook and the worker do between them, in this process and on the core's clock."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    version, _, rest = hook.envelope(editor, event, data).split(b"\0", 2)
    record = b"\0".join([version, b"%d" % (core.clock() * 1_000_000), rest])
    hook.spool(str(core.home.root), record)
    return record


class Session:
    """Each step returns the text that the assistant would be given."""

    def __init__(self, send, folder):
        self._send = send
        self.folder = folder
        self.id = str(uuid.uuid4())
        self._turn = None

    @classmethod
    def in_process(cls, core, folder):
        return cls(lambda event, payload: answer_hook(core, deliver(core, event, payload)), folder)

    @classmethod
    def through_hooks(cls, home, folder):
        return cls(lambda event, payload: run_hook(home, event, payload), folder)

    def send(self, event, **fields):
        common = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event, "prompt_id": self._turn}
        return context_of(self._send(event, common | fields))

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        self._turn = str(uuid.uuid4())
        return self.send("UserPromptSubmit", prompt=text)

    def reply(self, text):
        return self.send("Stop", last_assistant_message=text)

    def end(self):
        return self.send("SessionEnd", reason="other")

    def tool(self, name, given, response=None, event="PostToolUse", **fields):
        fields = {"tool_use_id": f"toolu_{uuid.uuid4().hex}", "tool_response": response} | fields
        return self.send(event, tool_name=name, tool_input=given, **fields)

    def run(self, command, output=""):
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""})

    def fail(self, command, output):
        return self.tool("Bash", {"command": command}, event="PostToolUseFailure", error=f"Exit code 1\n{output}")

    def read(self, path, text=""):
        return self.tool("Read", {"file_path": str(self.folder / path)}, {"file": {"content": text}})

    def edit(self, path, old="old", new="new"):
        return self.tool("Edit", {"file_path": str(self.folder / path), "old_string": old, "new_string": new}, {})
