"""What an editor's module provides."""

import json
import os
import shlex
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from totalrecall import hook
from totalrecall.editors.events import Event
from totalrecall.editors.kit import shells
from totalrecall.editors.kit.config_files import FileChange, read_settings
from totalrecall.editors.kit.hook_lists import our_hooks
from totalrecall.editors.kit.payloads import Json, mapping, string
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.errors import RecallError
from totalrecall.home import Home

SERVER = "totalrecall"
TIMEOUT_SECONDS = 5


class Editor(ABC):
    name: str  # as in `totalrecall install --NAME`
    label: str
    program: str  # its command, which shows that it is installed
    roles: ClassVar[dict[str, str]]  # the events that we hook, each with its role in hook.py
    borrowed_roles: ClassVar[dict[str, str]] = {}  # events that reach us only through another editor's hooks
    event_aliases: ClassVar[dict[str, str]] = {}  # its own name for an event of another editor's hooks
    optional_events: tuple[str, ...] = ()  # which older settings lack, and capture can do without
    servers_key = "mcpServers"
    hooks_run_in_other_editors = False
    puts_payload_in_command = False  # as a here-document, where others write it to standard input
    shows_messages = False  # a hook's `systemMessage` is shown to the person
    briefed_late = False  # it takes no text at a session's start, so its first answer is the briefing
    reader: type[TranscriptReader] | None = None
    instruction_files: tuple[str, ...] = ("CLAUDE.md", "AGENTS.md")  # what these say is not told to it again
    reopens_with: tuple[str, ...] = ()  # the command that reopens a session, given its id
    variables: tuple[str, ...] = ()  # those of the environment that move its folders

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._environment = environment

    def __str__(self) -> str:
        return f"{self.label} in {self.folder}" if self.place and self._environment is not os.environ else self.label

    def variable(self, name: str) -> str | None:
        return self._environment.get(name)

    @property
    def place(self) -> dict[str, str]:
        """Return the variables by which this installation of the editor differs from the usual one."""
        return {
            name: os.path.abspath(os.path.expanduser(value))
            for name in self.variables
            if (value := self.variable(name))
        }

    @property
    @abstractmethod
    def folder(self) -> Path: ...

    @property
    @abstractmethod
    def hooks_file(self) -> Path: ...

    @property
    @abstractmethod
    def mcp_file(self) -> Path: ...

    @abstractmethod
    def plan(self, home: Home | None) -> list[FileChange]:
        """Return the changes that wire the editor to this data folder, or with None, unwire it."""

    @abstractmethod
    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]: ...

    def plan_rules(self, repository: Path, *, wanted: bool) -> list[FileChange]:
        """Return the rules file in a repository, for an editor that may miss the briefing."""
        return []

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        """Return the changes that let the editor call these tools of ours unasked. With none, take that back."""
        return []

    def is_present(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.program) is not None

    def registered_hooks(self) -> dict[str, str]:
        """Return our command for each event, as the editor's settings have it now."""
        return our_hooks(read_settings(self.hooks_file))

    def registered_server(self) -> Json:
        """Return our MCP entry, as the editor's settings have it now; empty if there is none."""
        return mapping(mapping(read_settings(self.mcp_file).get(self.servers_key)).get(SERVER))

    def answer(self, event_name: str, text: str) -> str:
        """Return what the hook prints to put `text` before the model."""
        return json.dumps({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}})

    def is_sender_of(self, payload: Json) -> bool:
        """Return whether a payload is this editor's own, for one that also runs another editor's hooks."""
        return False

    def transcripts(self) -> Iterable[Path]:
        return ()

    def transcript_of(self, payload: Json) -> str:
        """Return the transcript of the session that sent this payload, or an empty string if it is not known."""
        return string(payload, "transcript_path")

    def notes_beside(self, transcripts: Path) -> Iterable[Path]:
        """Return the notes that it keeps for itself about the project whose transcripts are in this folder."""
        return ()

    def notes_about(self, root: str | None) -> Iterable[Path]:
        """Return the notes that it keeps about the project in a folder, or with None, those for all projects."""
        return ()

    def reopen_command(self, session: str) -> str | None:
        """Return the command that reopens a session.

        None for an id that we made up, or that could be taken for an option.
        """
        is_its_own = session[:1].isalnum() and session.isprintable() and not session.startswith(f"{self.name}:")
        # No quoting is safe in both of Windows's shells.
        if not (self.reopens_with and is_its_own) or (sys.platform == "win32" and shlex.quote(session) != session):
            return None
        return shlex.join([*self.reopens_with, session])

    def last_used(self) -> int | None:
        """Return when the editor was last used, by its own files."""
        return max(_times_of(self.transcripts()), default=None)

    def steps_for_user(self) -> list[str]:
        """Return what only the user can do, after `install`."""
        return []

    def obstacles(self) -> list[str]:
        """Return what is seen to keep our hooks from running, with its remedy."""
        return []

    def is_connected(self) -> bool:
        try:
            return bool(self.registered_hooks())
        except RecallError:  # the editor cannot read such settings either
            return False

    def hook_arguments(self, home: Home, event_name: str) -> list[str]:
        python, script, data = (Path(path).as_posix() for path in (sys.executable, hook.__file__, home.root))
        return [python, "-I", "-S", script, data, self.name, event_name, self.roles[event_name]]

    def hook_command(self, home: Home, event_name: str) -> str:
        arguments = self.hook_arguments(home, event_name)
        if sys.platform == "win32":
            return shells.windows_command(arguments)
        command = shells.posix_command(arguments)
        # A here-document reaches only the last command, unless they are one group.
        return f"{{ {command}; }}" if self.puts_payload_in_command or self.hooks_run_in_other_editors else command

    def launch(self, event_name: str, command: str, payload: str) -> shells.Launch:
        """Return how the editor runs a registered hook."""
        if self.puts_payload_in_command:
            return shells.with_payload_in_command(command, payload)
        return shells.through_shell(command, payload)

    def hook_entries(self, home: Home | None, **fields: object) -> dict[str, Json]:
        return {event: {"command": self.hook_command(home, event), **fields} for event in self.roles} if home else {}

    def hook_groups(self, home: Home | None, timeout: int = TIMEOUT_SECONDS) -> dict[str, Json]:
        """Return our hooks as Claude Code lays them out, each inside a group."""
        entries = self.hook_entries(home, timeout=timeout)
        return {event: {"hooks": [{"type": "command", **entry}]} for event, entry in entries.items()}


def _times_of(files: Iterable[Path]) -> Iterator[int]:
    for file in files:
        try:
            yield file.stat().st_mtime_ns // 1_000_000
        except FileNotFoundError:  # cleared away just now
            continue


def mcp_entry(home: Home | None, *options: str, **fields: object) -> Json | None:
    if home is None:
        return None
    # -P, or a folder called totalrecall in the user's project would be imported in our place.
    program, *arguments = [sys.executable, "-P", "-m", "totalrecall", "mcp-server", *options]
    data = str(home.root) if sys.platform == "win32" else shells.from_home(str(home.root))
    if sys.platform != "win32" and shells.from_home(program) != program:  # only a shell knows the home
        program, arguments = "/bin/sh", ["-c", f'exec {shells.posix_words([program])} "$@"', "sh", *arguments]
    return {**fields, "command": program, "args": arguments, "env": {"TOTALRECALL_DATA_DIR": data}}
