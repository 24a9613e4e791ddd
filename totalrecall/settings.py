"""Settings: `config.json` in the data folder, with dotted or nested keys. The environment wins."""

import ipaddress
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from totalrecall.errors import InvalidInput, RecallError, StoreUnavailable
from totalrecall.files import read_json_object, write_atomically

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

PLUGIN_NAME = r"[A-Za-z0-9][\w.-]{0,99}"
_HIDDEN = "(hidden)"

T = TypeVar("T")


def _on_or_off(text: str) -> bool:
    if text.lower() in ("true", "on", "yes", "1"):
        return True
    if text.lower() in ("false", "off", "no", "0"):
        return False
    raise ValueError("must be true or false")


def _between(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ValueError(f"must be a whole number from {low} to {high}")
        return int(text)

    return parse


def _loopback(text: str) -> str:
    host = "127.0.0.1" if text.lower() == "localhost" else text.strip("[]")
    try:
        if ipaddress.ip_address(host).is_loopback:
            return host
    except ValueError:
        pass
    raise ValueError("must be a loopback address such as 127.0.0.1, as the worker serves this machine only")


def _log_level(text: str) -> str:
    level = "WARNING" if text.upper() == "WARN" else text.upper()
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ValueError("must be DEBUG, INFO, WARNING or ERROR")
    return level


def _model_name(text: str) -> str:
    if not text:
        raise ValueError(f"must name a model, such as {DEFAULT_MODEL}")
    return DEFAULT_MODEL if text.lower() == "all-minilm-l6-v2" else text


def _names(text: str) -> tuple[str, ...]:
    """Parse a JSON list, or items with commas between them."""
    items = json.loads(text) if text.startswith("[") else text.split(",")
    return tuple(filter(None, (str(item).strip() for item in items)))


def _folders(text: str) -> tuple[str, ...]:
    if not all(folder.startswith(("~", "*")) or os.path.isabs(folder) for folder in _names(text)):
        raise ValueError("must list absolute folders or patterns, such as ~/clients,*/secret-*")
    return _names(text)


def _web_address(text: str) -> str:
    parts = urlsplit(text)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if text and not (parts.hostname and (parts.scheme == "https" or is_local) and re.fullmatch("[!-~]+", text)):
        raise ValueError("must be an https:// address")
    return text


def _server_address(text: str) -> str:
    parts = urlsplit(text)
    if text and not (parts.hostname and parts.scheme in ("http", "https") and re.fullmatch("[!-~]+", text)):
        raise ValueError("must be an address such as http://localhost:11434/v1")
    if "@" in parts.netloc:
        raise ValueError("must hold no password. Put that in lessons.key")
    return text


def _matching(pattern: str, expected: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text and not re.fullmatch(pattern, text):
            raise ValueError(f"must be {expected}")
        return text

    return parse


def _plugins(text: str) -> tuple[dict[str, Any], ...]:
    entries, kinds = json.loads(text or "[]"), {"name": str, "path": str, "enabled": bool, "config": dict}
    for entry in entries if isinstance(entries, list) else [{}]:
        is_sound = isinstance(entry, dict) and all(isinstance(entry[key], kinds.get(key, object)) for key in entry)
        if not (is_sound and re.fullmatch(PLUGIN_NAME, entry.get("name", ""))):
            raise ValueError('must be a list such as [{"name": "notes", "enabled": true, "config": {}}]')
    return tuple(entries)


def _setting(
    key: str, about: str, default: T, parse: Callable[[str], T], variable: str = "", *, secret: bool = False
) -> T:
    metadata = {"key": key, "about": about, "parse": parse, "variable": variable}
    return field(default=default, repr=not secret, metadata=metadata)


def shown(key: str, value: Any) -> Any:
    """Return a setting's value without what may be a secret."""
    if key == "plugins":
        return [entry | {"config": _HIDDEN} if entry.get("config") else entry for entry in value]
    return _HIDDEN if value and not _BY_KEY[key].repr else value


@dataclass(frozen=True)
class Settings:
    worker_host: str = _setting(
        "worker.host", "The worker's address, which must be loopback", "127.0.0.1", _loopback, "TOTALRECALL_WORKER_HOST"
    )
    worker_port: int = _setting(
        "worker.port",
        "The next free port is taken if this one is busy; 0 takes any",
        3001,
        _between(0, 65535),
        "TOTALRECALL_WORKER_PORT",
    )
    require_token: bool = _setting(
        "worker.requireToken", "With false, any program on this machine can read and write memories", True, _on_or_off
    )
    log_level: str = _setting(
        "log.level",
        "DEBUG, INFO, WARNING or ERROR. A log is capped at four files of 1 MB",
        "INFO",
        _log_level,
        "TOTALRECALL_LOG_LEVEL",
    )
    context_tokens: int = _setting(
        "context.tokens",
        "The briefing's size, at four bytes a token. Editors take 2,225 at most",
        2000,
        _between(1, 100_000),
        "TOTALRECALL_CONTEXT_TOKENS",
    )
    search_limit: int = _setting("search.limit", "How many results `totalrecall search` gives", 20, _between(1, 100))
    embeddings: bool = _setting(
        "embeddings.enabled", "With false, nothing is downloaded and search is by keyword", True, _on_or_off
    )
    model: str = _setting(
        "embeddings.model",
        "Or another of fastembed's models. A change embeds everything again",
        DEFAULT_MODEL,
        _model_name,
        "TOTALRECALL_EMBEDDING_MODEL",
    )
    excluded: tuple[str, ...] = _setting("capture.exclude", "Folders in which nothing is recorded", (), _folders)
    recall_at_start: bool = _setting("recall.briefing", "Brief each session at its start", True, _on_or_off)
    recall_at_prompt: bool = _setting("recall.prompts", "Recall at a prompt", True, _on_or_off)
    recall_at_file: bool = _setting("recall.files", "Recall when a file is read or edited", True, _on_or_off)
    recall_at_failure: bool = _setting(
        "recall.failures", "Recall after a command, or when a tool fails", True, _on_or_off
    )
    ask_for_lessons: bool = _setting("lessons.ask", "Ask the assistant to save lessons", True, _on_or_off)
    lessons_endpoint: str = _setting(
        "lessons.endpoint", "An OpenAI-compatible server that reads past sessions for lessons", "", _server_address
    )
    lessons_model: str = _setting("lessons.model", "The model to ask that server for", "", str)
    lessons_key: str = _setting(
        "lessons.key",
        "That server's API key, if it needs one",
        "",
        _matching("[!-~]+", "a key, with no spaces"),
        secret=True,
    )
    lessons_daily_limit: int = _setting(
        "lessons.dailyLimit", "The most pages that it is sent in a day", 50, _between(1, 10_000)
    )
    backups: bool = _setting("backup.enabled", "Make backups automatically", True, _on_or_off)
    backup_hours: int = _setting("backup.intervalHours", "Hours between backups", 24, _between(1, 8760))
    backups_kept: int = _setting("backup.maxKeep", "How many backups are kept", 7, _between(1, 1000))
    retention: bool = _setting("retention.autoCleanupEnabled", "Delete old memories automatically", False, _on_or_off)
    retention_hours: int = _setting(
        "retention.autoCleanupIntervalHours", "Hours between those deletions", 24, _between(1, 8760)
    )
    observation_days: int = _setting(
        "retention.observations.maxAgeDays",
        "The age at which tool calls and notes go; 0 keeps them",
        90,
        _between(0, 36_500),
    )
    summary_days: int = _setting("retention.summaries.maxAgeDays", "The same for summaries", 365, _between(0, 36_500))
    prompt_days: int = _setting(
        "retention.prompts.maxAgeDays", "The same for prompts and replies", 30, _between(0, 36_500)
    )
    plugins: tuple[dict[str, Any], ...] = _setting(
        "plugins", "Which plugins are on, with their paths and settings", (), _plugins, secret=True
    )
    slack_url: str = _setting(
        "slack.webhookUrl", "The incoming webhook that summaries are posted to", "", _web_address, secret=True
    )
    slack_projects: tuple[str, ...] = _setting("slack.projects", "The projects that are posted; * is all", (), _names)
    github_token: str = _setting(
        "github.token",
        "A token that may write issues and pull requests",
        "",
        _matching("[!-~]+", "a token, with no spaces"),
        secret=True,
    )
    github_repo: str = _setting(
        "github.repo",
        "owner/name, for a project of that name with no GitHub remote",
        "",
        _matching(r"[\w.-]+/[\w.-]+", "written as owner/name"),
    )
    github_url: str = _setting(
        "github.baseUrl", "The API's address, for GitHub Enterprise", "https://api.github.com", _web_address
    )
    github_comments: bool = _setting(
        "github.comments", "Comment on the issues that a session worked on", False, _on_or_off
    )
    hub_url: str = _setting(
        "hub.url", "The PostgreSQL hub, as `totalrecall sync hub add` sets it", "", str, secret=True
    )
    hub_seconds: int = _setting("hub.intervalSeconds", "Seconds between syncs with the hub", 30, _between(1, 86_400))

    def by_key(self) -> dict[str, Any]:
        return {key: getattr(self, setting.name) for key, setting in _BY_KEY.items()}


_BY_KEY = {setting.metadata["key"]: setting for setting in fields(Settings)}
VARIABLES = frozenset(filter(None, (setting.metadata["variable"] for setting in fields(Settings))))


def known_key(key: str) -> str:
    for known in _BY_KEY:
        if known.lower() == key.strip().lower():
            return str(known)
    raise InvalidInput(key, "is not a setting. `totalrecall config list` shows them all.")


def _meant_by(name: str) -> str | None:
    """Return the setting that a misspelt key is closest to, if any is close."""
    from difflib import get_close_matches

    if re.search("(?i)exclu|ignore", name):
        return "capture.exclude"
    return next(iter(get_close_matches(name, _BY_KEY, 1, cutoff=0.75)), None)


def _parse(key: str, value: object, source: str) -> Any:
    try:
        return _BY_KEY[key].metadata["parse"](json.dumps(value) if isinstance(value, list) else str(value).strip())
    except ValueError as error:
        raise InvalidInput(source, f"{error}.") from None


def _dotted(stored: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in stored.items():
        group = f"{prefix}{name}."
        if isinstance(value, dict) and any(key.lower().startswith(group.lower()) for key in _BY_KEY):
            yield from _dotted(value, group)
        else:
            yield prefix + name, value


@dataclass(frozen=True)
class _Loaded:
    version: object  # of the file
    settings: Settings
    problems: list[str]
    unknown_keys: list[str]  # a sentence for each
    knows_exclusions: bool


class Config:
    """The current settings. A bad value gives way to its default and is listed in `problems`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._loaded: _Loaded | None = None

    @property
    def settings(self) -> Settings:
        return self._current().settings

    @property
    def problems(self) -> list[str]:
        return self._current().problems + self._current().unknown_keys

    def checked(self) -> Settings:
        """Return the settings, or raise if one is not valid. An unknown key passes, unless it may mean an exclusion."""
        if (loaded := self._current()).problems or not loaded.knows_exclusions:
            raise RecallError(" ".join(self.problems))
        return self.settings

    def exclusions(self) -> tuple[str, ...]:
        """Return the excluded folders.

        This setting has no safe default: without it, what the user keeps out would be recorded.
        """
        if not (loaded := self._current()).knows_exclusions:
            raise StoreUnavailable(f"Which folders are excluded is not known until {self._path} is corrected.")
        return loaded.settings.excluded

    def set(self, key: str, value: object) -> Any:
        key = known_key(key)
        parsed = _parse(key, value, key)
        stored = {k: v for k, v in _dotted(read_json_object(self._path)) if k.lower() != key.lower()}
        write_atomically(self._path, json.dumps(stored | {key: parsed}, indent=2).encode() + b"\n")
        if not _BY_KEY[key].repr:
            self._path.chmod(0o600)
        return parsed

    def _current(self) -> _Loaded:
        try:
            status = self._path.stat()
            version: object = (status.st_ino, status.st_mtime_ns, status.st_size)
        except OSError:
            version = None
        if self._loaded is None or self._loaded.version != version:
            self._loaded = self._load(version)
        return self._loaded

    def _load(self, version: object) -> _Loaded:
        values, problems, stored, knows_exclusions = {}, [], [], True
        unknown: list[str] = []
        try:
            stored = list(_dotted(read_json_object(self._path)))
        except RecallError as error:
            problems.append(str(error))
            knows_exclusions = False
        for name in (name for name, _ in stored if name.lower() not in map(str.lower, _BY_KEY)):
            meant = _meant_by(name)
            remedy = f"Did you mean {meant}?" if meant else "`totalrecall config list` shows them all."
            unknown.append(f"{name} in {self._path} is not a setting. {remedy}")
            knows_exclusions &= meant != "capture.exclude"
        for key, setting in _BY_KEY.items():
            variable, source = setting.metadata["variable"], f"{key} in {self._path}"
            given = [value for name, value in stored if name.lower() == key.lower()]
            try:
                if variable and os.environ.get(variable):
                    values[setting.name] = _parse(key, os.environ[variable], variable)
                elif any(value != given[0] for value in given):
                    raise InvalidInput(source, "is given twice, with different values. Remove one.")
                elif given:
                    values[setting.name] = _parse(key, given[0], source)
            except InvalidInput as error:
                problems.append(str(error))
                knows_exclusions &= setting.name != "excluded"
        return _Loaded(version, Settings(**values), problems, unknown, knows_exclusions)
