"""Writing a transcript as an editor would."""

import json
import uuid


class Transcript:
    """Claude Code's, one line a second on the core's clock."""

    def __init__(self, core, folder, **common):
        self.core, self.key, self.last, self.turn = core, str(uuid.uuid4()), None, None
        self.path = (folder.parent / f"{self.key}.jsonl").resolve()
        self._common = {"sessionId": self.key, "cwd": str(folder)} | common

    def add(self, kind, content=None, **fields):
        self.core.clock.advance(seconds=1)
        line = {"type": kind, "uuid": str(uuid.uuid4()), "parentUuid": self.last, "timestamp": self.core.clock()}
        line |= self._common | ({} if content is None else {"message": {"content": content}}) | fields
        self.last = line["uuid"]
        with self.path.open("a") as file:
            file.write(json.dumps(line) + "\n")

    def prompt(self, text, **fields):
        self.turn = fields.pop("promptId", None) or str(uuid.uuid4())
        self.add("user", text, promptId=self.turn, **fields)

    def say(self, text):
        self.add("assistant", [{"type": "thinking", "thinking": "Hidden musings"}, {"type": "text", "text": text}])

    def call(self, name, given, call=None):
        call = call or f"toolu_{uuid.uuid4().hex}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        return call

    def result(self, call, text="", *, is_error=False, **fields):
        self.add(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error}], **fields
        )

    def tool(self, name, given, text="", **fields):
        self.result(self.call(name, given), text, **fields)

    def read(self):
        return self.core.history.read([self.path])
