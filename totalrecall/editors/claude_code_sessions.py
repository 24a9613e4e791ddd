"""What Claude Code's tool calls, prompts and transcripts mean."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from totalrecall.editors import events
from totalrecall.editors.events import Action, CommandRan, Event, FileWritten, Planned, Prompted, TodosChanged, ToolUse
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.payloads import Json, items, mapping, string, text_of
from totalrecall.editors.kit.queue import PromptQueue
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import from_a_machine, human_text, prompted, replied
from totalrecall.language.text import well_formed
from totalrecall.model.kinds import PlanStatus
from totalrecall.times import SECOND

_EXIT_LINE = re.compile(r"\A(?:Error: )?Exit code \d+\n?")
_NEVER_RAN = re.compile(r"doesn't want to proceed|requested permissions|<tool_use_error>|requires? approval")
_REFUSED = re.compile(r"(?:Error: )?(?:The user doesn't want to|Permission for this \w+ \w* ?was denied)")
_REASON = re.compile(r"the user said:\s*(.*?)(?:\n\nNote: The user's next message.*)?\Z", re.DOTALL)
_ANSWERED_SO_FAR = re.compile(r'^\s*- "(.+)"\n\s*Answer: (.+)', re.MULTILINE)
_SETTING = ("cwd", "sessionId", "gitBranch", "isSidechain", "agentId", "entrypoint")

_KIND = re.compile(r"[\w-]+")
_A_PERSONS_PAUSE = 30 * SECOND  # between a reply and the next prompt
_SLASH_COMMAND = re.compile(r"<command-name>/?([^<]+)</command-name>.*?<command-args>(.*)</command-args>", re.DOTALL)


def _command(call: Call) -> list[ToolUse]:
    command, purpose, error = string(call.given, "command"), string(call.given, "description"), call.error
    if not command or (error and not _EXIT_LINE.match(error) and _NEVER_RAN.search(error[:300])):
        return []
    response = mapping(call.result)
    unfinished = response.get("interrupted") or response.get("backgroundTaskId") or call.given.get("run_in_background")
    if error is not None:
        return [CommandRan(command, _EXIT_LINE.sub("", error), None if unfinished else False, purpose)]
    output = "\n".join([string(response, "stdout"), string(response, "stderr")]).strip() or text_of(call.result)
    return [CommandRan(command, output, None if unfinished else True, purpose)]


def _write(call: Call) -> list[ToolUse]:
    response, path = mapping(call.result), string(call.given, "file_path")
    hunks = ["\n".join(map(str, items(mapping(h).get("lines")))) for h in items(response.get("structuredPatch"))]
    created = response.get("type") == "create"
    return [FileWritten(path, "\n@@\n".join(hunks), created)] if hunks and path else tools.edit(call, created=created)


def _plan(call: Call, status: PlanStatus = "approved") -> list[Action]:
    text = string(call.result, "plan") or string(call.given, "plan")  # the user can edit it before approving
    return [Planned(text, status)] if text.strip() else []


def _task(call: Call) -> list[Action]:
    created = re.match(r"Task #(\w+)", text_of(call.result))
    number = call.given.get("taskId") or mapping(mapping(call.result).get("task")).get("id") or (created and created[1])
    is_news = "status" in call.given or call.name == "TaskCreate"
    if not (number and is_news) or mapping(call.result).get("success") is False:
        return []
    todo = dialogue.todo({"id": number, "subject": call.given.get("subject"), "status": call.given.get("status")})
    return [TodosChanged((todo,), is_update=True)]


def _refusal(call: Call, error: str) -> list[Action]:
    reason = human_text(found[1]) if (found := _REASON.search(error)) else ""
    if reason.startswith("The user wants to clarify"):  # the editor's words, around the answers given so far
        return [Prompted(answer, "answer", question) for question, answer in _ANSWERED_SO_FAR.findall(reason)]
    subject = string(call.given, "command", "file_path", "url", "description", "plan").strip()
    plan = []
    if call.name == "ExitPlanMode":
        # It also reads as refused when the user takes the plan to a fresh session.
        plan, subject = _plan(call, "rejected" if reason else "proposed"), subject.partition("\n")[0].lstrip("# ")
    return [*plan, Prompted(reason, "refusal", f"{call.name} {subject}".strip())] if reason else plan


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("bash", "powershell"), _command),
    **dict.fromkeys(("read", "notebookread"), tools.read),
    **dict.fromkeys(("edit", "multiedit", "write", "notebookedit"), _write),
    **dict.fromkeys(("agent", "task"), tools.delegate),
    **dict.fromkeys(("taskcreate", "taskupdate"), _task),
    "todowrite": dialogue.todo_list,
    "exitplanmode": _plan,
    "grep": tools.search,
    "glob": tools.find_files,
    "webfetch": tools.fetch,
    "websearch": tools.search_web,
}


def tool_uses(call: Call) -> list[Action]:
    if call.error and _REFUSED.match(call.error):
        return _refusal(call, call.error)
    if call.name.endswith("AskUserQuestion") and call.error is None and (answers := dialogue.answers(call)):
        return answers
    return tools.uses_of(call, _TOOLS, _command)


def _prompt_actions(prompt: str) -> list[Action]:
    if prompt.startswith("<task-notification>"):  # a background agent reports as if it were the user
        task = re.search(r'<summary>(?:Agent ")?([^<"]*)', prompt)
        result = prompt.partition("<result>")[2].rpartition("</result>")[0]
        return [events.Delegated(task[1], "", result)] if task and result else []
    return prompted(prompt)


def _machine_behind(record: Json) -> str:
    """Return what sent a prompt, if its line says that no person did."""
    kind = string(record.get("origin"), "kind")
    if kind in ("task-notification", "channel") or said(mapping(record.get("message")).get("content")).startswith(
        "<channel "
    ):
        return ""  # their own frames tell more
    if record.get("promptSource") == "system" or record.get("scheduledTaskId"):
        return kind or "a schedule"
    return "" if kind in ("", "human", "cli") or not _KIND.fullmatch(kind) else kind


def disowning(record: Json) -> list[Action]:
    """Return the actions of a line whose prompt a machine sent, which its hook took for the user's."""
    if not (record.get("type") == "user" and (sender := _machine_behind(record))):
        return []
    relayed = from_a_machine(said(mapping(record.get("message")).get("content")), sender)
    return [*(events.Disowned(sender, one.text) for one in relayed if isinstance(one, events.Relayed)), *relayed]


def session_actions(event_name: str, payload: Json) -> list[Action]:
    """Return the actions of an event that is no tool's. Other editors have taken these events over, names and all."""
    match event_name:
        case "SessionStart":
            return [
                events.SessionStarted(
                    compacted=payload.get("source") == "compact", cleared=payload.get("source") == "clear"
                )
            ]
        case "SessionEnd":
            return [events.SessionEnded()]
        case "SubagentStart":
            return [events.SubagentStarted()]
        case "PreCompact":
            return [events.Compacting()]
        case "PostCompact":
            return dialogue.compacted(string(payload, "compact_summary"))
        case "UserPromptSubmit":
            return _prompt_actions(string(payload, "prompt"))
        case "Stop":
            return replied(string(payload, "last_assistant_message"))
    return []


def blocks(content: object, *kinds: str) -> list[Json]:
    if isinstance(content, str):
        return [{"text": content}] if "text" in kinds else []
    return [block for block in items(content) if isinstance(block, dict) and block.get("type") in kinds]


def said(content: object) -> str:
    return "\n".join(string(block, "text") for block in blocks(content, "text"))


class ClaudeTranscript(TranscriptReader):
    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._calls: dict[str, Json] = {}
        self._message_id = ""
        self._has_prompt = False
        self._queue = PromptQueue()
        self._slash_command: list[Event] = []  # a request only if the model answers it
        self._undecided_plans: list[Event] = []
        self._entrypoints: set[str] = set()
        self._lines: dict[str, tuple[str, int]] = {}  # the session and time of each
        self._titles: list[Json] = []
        self._links: list[Event] = []
        self._prompts_under: dict[str | None, int] = {}  # by parent line, the time of its latest prompt
        self._is_tree = False
        self._replied_at = 0
        self._was_waited_for = False  # a prompt came a while after a reply, as a script's does not
        self._setting: list[object] = []

    @staticmethod
    def recognises(record: Json) -> bool:
        if "systemPayload" in record or "parts" in mapping(record.get("message")):  # Qwen Code's, and otherwise alike
            return False
        is_message = record.get("type") in ("user", "assistant") and "message" in record
        return (
            is_message
            or record.get("type") in ("summary", "file-history-snapshot")
            or {"sessionId", "type"} <= record.keys()
        )

    def take(self, record: Json) -> Iterable[Event]:
        kind = string(record, "type", "role").lower()
        self._is_tree = self._is_tree or bool(record.get("parentUuid"))
        if kind in ("user", "assistant"):
            self._move_to_line(record)
        if "uuid" in record:
            self._lines[string(record, "uuid")] = self.session, self.at
        message = mapping(record.get("message")) or record
        match kind:
            case "assistant" if not record.get("isMeta"):
                return self._assistant(record, message)
            case "user":
                return self._user(record, message.get("content"))
            case "queue-operation":
                return self._queued(record, self._queue.delivered_by(record))
            case "attachment" if (attached := mapping(record.get("attachment"))).get("type") == "queued_command":
                is_typed = attached.get("commandMode", "prompt") == "prompt" and not attached.get("isMeta")
                return self._queued(record, [said(attached.get("prompt"))] if is_typed else [])
            case "summary" | "ai-title" | "custom-title":
                self._titles.append(record)
            case "pr-link" if record.get("prNumber") and self._is_ours(record):
                self.move_to(record.get("timestamp"))
                self._links.append(
                    self.event(events.PullRequestLinked(str(record["prNumber"]), string(record, "prUrl")))
                )
        return ()

    def finish(self) -> Iterator[Event]:
        yield from self.end_turn()
        if self.agent or not self._has_prompt:
            return
        for call_id, call in self._calls.items():
            if call.get("name") == "ExitPlanMode":
                yield from (
                    self.event(plan, call_id) for plan in _plan(Call("", mapping(call.get("input"))), "proposed")
                )
        yield from self._links  # last, as the command that made a pull request says more of it
        for record in filter(self._is_ours, self._titles):
            # A summary names its last line, which is often in another session's file.
            session, at = self._lines.get(
                string(record, "leafUuid"), ("", 0) if "leafUuid" in record else (self.session, self.at)
            )
            if session == self.session and (title := string(record, "customTitle", "aiTitle", "summary").strip()):
                yield replace(self.event(events.Titled(title, is_users="customTitle" in record)), at=at)
        if self._entrypoints and all(name.startswith("sdk") for name in self._entrypoints):
            # Other editors, such as Zed, run it through the SDK for a person.
            yield self.event(events.RanByScript(holds=not (self._was_waited_for and self._entrypoints - {"sdk-cli"})))

    def _is_ours(self, record: Json) -> bool:
        return well_formed(string(record, "sessionId")) in ("", self.session)

    def _move_to_line(self, record: Json) -> None:
        if (setting := list(map(record.get, _SETTING))) == self._setting:  # as nearly every line repeats it
            self.move_to(record.get("timestamp"))
            return
        self._setting = setting
        self.move_to(record.get("timestamp"), string(record, "cwd"))
        self.session = well_formed(string(record, "sessionId")) or self.session
        self.branch = well_formed(string(record, "gitBranch"))
        self.agent = (string(record, "agentId") or "subagent") if record.get("isSidechain") else ""
        if entrypoint := string(record, "entrypoint"):
            self._entrypoints.add(entrypoint)

    def _user(self, record: Json, content: object) -> Iterator[Event]:
        if not self.agent and not record.get("isCompactSummary") and (sent := disowning(record)):
            yield from self.end_turn()
            self.turn, self._has_prompt = string(record, "promptId", "uuid"), True
            yield from self._from_line(record, sent)
            return
        if record.get("isMeta") and (self.agent or not said(content).startswith("<channel ")):
            relayed = [] if self.agent else prompted(said(content))
            yield from self._from_line(record, [action for action in relayed if isinstance(action, events.Relayed)])
            return
        yield from self.end_turn()
        if results := blocks(content, "tool_result"):
            yield from self._tool_results(record, results)
        elif self.agent:
            return
        elif record.get("isCompactSummary"):
            yield from self._from_line(record, dialogue.compacted(said(content)))
        else:
            yield from self._prompt(record, said(content))

    def _prompt(self, record: Json, text: str) -> Iterator[Event]:
        self.turn, self._has_prompt, self._slash_command = string(record, "promptId", "uuid"), True, []
        self._queue.note_prompt(text)
        actions = _prompt_actions(text)
        if string(record.get("origin"), "kind") == "task-notification":
            actions = [action for action in actions if not isinstance(action, Prompted)]
        if any(isinstance(action, Prompted) for action in actions):
            self._was_waited_for |= 0 < self._replied_at < self.at - _A_PERSONS_PAUSE
            yield from self._rewind_before(record)
            plans, self._undecided_plans = self._undecided_plans, []
            if not text.startswith("Implement the following plan"):  # the user went on without it
                yield from plans
        elif not actions and (command := _SLASH_COMMAND.search(text)):
            typed = prompted(f"/{command[1]} {command[2]}")
            self._slash_command = [*self._rewind_before(record), *self._from_line(record, typed)]
        yield from self._from_line(record, actions)

    def _rewind_before(self, prompt: Json) -> list[Event]:
        """Return the rewind that comes before a prompt.

        A second prompt under one parent abandons the first one's branch.
        """
        parent = string(prompt, "parentUuid") or None
        since, self._prompts_under[parent] = self._prompts_under.get(parent), self.at
        is_rewind = since is not None and since < self.at and self._is_tree and "parentUuid" in prompt
        return [self.event(events.Rewound(since))] if since and is_rewind else []

    def _queued(self, record: Json, prompts: list[str]) -> Iterator[Event]:
        if record.get("isSidechain"):
            return
        for action in (action for prompt in prompts for action in prompted(prompt)):
            yield from self.end_turn()
            self.move_to(record.get("timestamp"))
            yield self.event(replace(action, occasion="queued") if isinstance(action, Prompted) else action, self.turn)

    def _from_line(self, record: Json, actions: list[Action]) -> list[Event]:
        line = string(record, "uuid")
        return [
            replace(self.event(action, self.turn), line=f"{line}:{place}" if line and place else line)
            for place, action in enumerate(actions)
        ]

    def _assistant(self, record: Json, message: Json) -> Iterator[Event]:
        calls = blocks(message.get("content"), "tool_use")
        for call in calls:
            self._calls[string(call, "id")] = call
        # A fork opens with its parent's last reply, outside any turn.
        if (
            self.agent
            or not self._has_prompt
            or record.get("isApiErrorMessage")
            or message.get("model") == "<synthetic>"
        ):
            return
        yield from self._slash_command
        self._slash_command, self._replied_at = [], self.at
        text, message_id = said(message.get("content")), string(message, "id")
        if text.strip():
            so_far = self.reply.action if self.reply and message_id and message_id == self._message_id else None
            if isinstance(so_far, events.Replied):  # one message can be spread over lines
                text = f"{so_far.text}\n{text}"
            else:
                yield from self.end_turn()
            self.say(text)
            self.reply = self.reply and replace(self.reply, line=string(record, "uuid"))
            self._message_id = message_id
        if calls:
            yield from self.end_turn()

    def _tool_results(self, record: Json, results: list[Json]) -> Iterator[Event]:
        for result in results:
            call_id = string(result, "tool_use_id")
            call = self._calls.pop(call_id, {})
            error = text_of(result.get("content")) if result.get("is_error") else None
            detailed = record.get("toolUseResult") if len(results) == 1 else None
            made = Call(string(call, "name"), mapping(call.get("input")), detailed or result.get("content"), error)
            for action in tool_uses(made):
                if isinstance(action, Planned) and action.status == "proposed":
                    self._undecided_plans.append(self.event(replace(action, status="rejected"), call_id))
                yield self.event(action, call_id)
