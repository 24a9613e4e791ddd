"""Playing `story.toml` as Claude Code's hooks would report it, through the spool and the real pipeline."""

import json
import os
import random
import threading
import time
import tomllib
import uuid
from collections.abc import Iterator
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

from totalrecall import hook, times
from totalrecall.contexts.model import Fields
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.operations.briefing import AnswerHook
from totalrecall.operations.contexts import Library
from totalrecall.operations.lessons import SaveLesson
from totalrecall.operations.reading import ListMemories
from totalrecall.store.branches import Branch
from totalrecall.times import DAY, HOUR, MINUTE, SECOND

_LIVE_STEP_SECONDS = 4
_ROUTINE_DAYS = range(12, 130)

Step = dict[str, Any]


class Replay:
    def __init__(self, home: Home, folder: Path) -> None:
        self._home = home
        self._folder = folder
        self._story = tomllib.loads((files("totalrecall.demo") / "story.toml").read_text(encoding="utf-8"))
        self._chance = random.Random(1)
        self._now = times.now()

    def the_past(self) -> None:
        today = times.day_start(times.local_day(self._now))
        sessions = sorted([*self._routine(), *self._story["sessions"]], key=lambda session: -session["days_ago"])
        with Core(self._home, clock=lambda: self._now) as core:
            for session in sessions:
                self._now = today - session["days_ago"] * DAY + self._chance.randrange(9 * HOUR, 12 * HOUR)
                self._now += session.get("later_hours", 0) * HOUR
                for _ in self._play(core, session):
                    self._now += self._chance.randrange(20 * SECOND, 240 * SECOND)
            self._now = times.now() - 3 * MINUTE
            list(self._play(core, self._story["beside"]))
            project = core.projects.require("parcel-api")
            for name, state in self._story["branches"].items():  # as git would say, had the project any commits
                core.store.branches.put(project.id, Branch(name, state, merged_at=today if state == "merged" else 0))

    def today(self, over: threading.Event) -> None:
        """Play one more session, slowly, for the live feed."""
        self._now = times.now()
        with Core(self._home) as core:
            for _ in self._play(core, self._story["today"]):
                if over.wait(_LIVE_STEP_SECONDS):
                    return
                self._now = times.now()

    def _routine(self) -> Iterator[Step]:
        """Yield small everyday sessions, so that the charts have months to show."""
        routine, chance = self._story["routine"], self._chance
        places = [(project, path) for project, paths in routine["files"].items() for path in paths]
        work = list(product(places, routine["chores"]))
        chance.shuffle(work)
        weekdays = (days for days in _ROUTINE_DAYS if times.local_day(self._now - days * DAY).weekday() < 5)
        days_worked = (days for days in weekdays if chance.random() < 0.6)
        for days_ago, ((project, path), template) in zip(days_worked, work, strict=False):
            chore = {name: text.format(path=path) for name, text in template.items()}
            steps = [
                {"ask": chore["ask"]},
                *({"read": other} for other in chance.sample(routine["files"][project], chance.randint(1, 4))),
                {"edit": path, "old": chore["old"], "new": chore["new"]},
                {"run": "pytest -q", "output": f"{200 - days_ago} passed in 3.1s"},
                {"reply": chore["reply"]},
            ]
            yield {"project": project, "days_ago": days_ago, "steps": steps, "is_routine": True}

    def _play(self, core: Core, session: Step) -> Iterator[None]:
        """Play a session, and yield after each step."""
        root, key = self._folder / session.get("project", "parcel-api"), str(uuid.uuid4())
        git = root / ".git"
        if name := session.get("worktree"):
            root, git = root.with_name(name), git / "worktrees" / name
            self._write(root / ".git", f"gitdir: {git}\n")
            self._write(git / "commondir", "../..\n")
        self._write(git / "HEAD", f"ref: refs/heads/{session.get('branch', 'main')}\n")

        def send(event: str, fields: Step) -> None:
            payload = json.dumps({"cwd": str(root), "session_id": key, "prompt_id": str(uuid.uuid4())} | fields)
            version, _, rest = hook.envelope("claude-code", event, payload.encode()).split(b"\0", 2)
            hook.spool(str(self._home.root), record := b"\0".join([version, b"%d000000" % self._now, rest]))
            if not session.get("is_routine") or event in ("SessionStart", "SessionEnd"):
                AnswerHook(record=record, deadline=time.monotonic() + 30).run(core)

        send("SessionStart", {"source": "startup"})
        for step in session["steps"]:
            yield
            if "know" in step:
                know = step["know"]
                core.save.knowledge(
                    str(root), **know, session=key, origin="assistant", supersedes=self._replaced(core, step)
                )
            elif "lesson" in step:
                SaveLesson(project=str(root), session=key, **step["lesson"]).run(core)
            elif "context" in step:
                self._keep_context(core, str(root), step)
            else:
                send(*self._event(step, root))
        yield
        if not session.get("stays_open"):
            send("SessionEnd", {"reason": "other"})

    def _event(self, step: Step, root: Path) -> tuple[str, Step]:
        if "ask" in step:
            return "UserPromptSubmit", {"prompt": step["ask"]}
        if "reply" in step:
            return "Stop", {"last_assistant_message": step["reply"]}
        call = {"tool_use_id": uuid.uuid4().hex, "tool_response": {"stdout": step.get("output", "")}}
        if "plan" in step:
            return "PostToolUse", call | {"tool_name": "ExitPlanMode", "tool_input": {"plan": step["plan"]}}
        if "todos" in step:
            todos = [
                {"content": text, "status": "completed" if place < step["done"] else "pending"}
                for place, text in enumerate(step["todos"])
            ]
            return "PostToolUse", call | {"tool_name": "TodoWrite", "tool_input": {"todos": todos}}
        if "question" in step:
            return "PostToolUse", call | {
                "tool_name": "AskUserQuestion",
                "tool_input": {"questions": [{"question": step["question"]}]},
                "tool_response": {"answers": {step["question"]: step["answer"]}},
            }
        if "read" in step:
            return "PostToolUse", call | {"tool_name": "Read", "tool_input": {"file_path": str(root / step["read"])}}
        if "edit" in step:
            self._write(root / step["edit"], step["new"])
            change = {"file_path": str(root / step["edit"]), "old_string": step["old"], "new_string": step["new"]}
            return "PostToolUse", call | {"tool_name": "Edit", "tool_input": change}
        call |= {"tool_name": "Bash", "tool_input": {"command": step["run"]}}
        if "error" in step:
            return "PostToolUseFailure", call | {"error": f"Exit code 1\n{step['error']}"}
        return "PostToolUse", call

    @staticmethod
    def _replaced(core: Core, step: Step) -> int | None:
        known = ListMemories(kinds=("knowledge",), limit=100).run(core).data
        return next((entry.id for entry in known if entry.title == step.get("replaces")), None)

    @staticmethod
    def _keep_context(core: Core, project: str, step: Step) -> None:
        fields = Fields.model_validate(step["context"])
        if "changes" in step:
            context = Library(core).update(project, fields.name or "", fields, step["changes"], "demo")
        else:
            context = Library(core).create(project, fields)
        Library(core).use(project, context.id, "claude-code")

    def _write(self, path: Path, text: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (self._now / SECOND, self._now / SECOND))
