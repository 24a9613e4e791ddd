"""Hooks in a settings file: per event, a list of hooks, or of groups that each hold a list of hooks."""

import re
from collections.abc import Callable

from totalrecall.editors.kit.config_files import section
from totalrecall.editors.kit.payloads import Json, items, mapping, string

_ORIGINAL = re.compile(r"^\S*node\S* +(.*hooks)[/\\](agentSpawn|userPromptSubmit|postToolUse|stop)\.js['\"]?$")
_ORIGINALS_NAME = re.compile(r"(?i)total-?recall|kiro-memory|contextkit")


def is_our_hook(command: str) -> bool:
    return "totalrecall/hook.py" in command and " -I -S " in command


def _commands(entry: object) -> list[str]:
    return [string(hook, "command") for hook in items(mapping(entry).get("hooks")) or [entry]]


def our_hooks(settings: Json) -> dict[str, str]:
    return {
        event: command
        for event, entries in mapping(settings.get("hooks")).items()
        for entry in items(entries)
        for command in _commands(entry)
        if is_our_hook(command)
    }


def set_our_hooks(settings: Json, wanted: dict[str, Json]) -> None:
    """Leave exactly one entry of ours for each wanted event, and none elsewhere. The original program's go."""
    if wanted:
        _remove_originals(settings)  # it wrote Claude Code's at the top level
        _remove_originals(section(settings, "hooks", {}))
    elif not our_hooks(settings):
        return
    hooks = settings["hooks"]
    for event in dict.fromkeys([*our_hooks(settings), *wanted]):
        ours = [entry for entry in section(hooks, event, []) if any(map(is_our_hook, _commands(entry)))]
        if event in wanted and ours == [wanted[event]]:
            continue
        if event in wanted and len(ours) == 1 and not _without(ours, is_our_hook):
            hooks[event][hooks[event].index(ours[0])] = wanted[event]  # in its place among the user's
            continue
        hooks[event] = _without(hooks[event], is_our_hook) + ([wanted[event]] if event in wanted else [])
        if not hooks[event]:
            del hooks[event]
    if not hooks:
        del settings["hooks"]


def _remove_originals(hooks: Json) -> None:
    commands = [command for entries in hooks.values() for entry in items(entries) for command in _commands(entry)]
    scripts = list(filter(None, map(_ORIGINAL.match, commands)))
    # A stop.js on its own may be anyone's.
    folders = {found[1] for found in scripts if found[2] == "agentSpawn" or _ORIGINALS_NAME.search(found[1])}
    stale = {found.string for found in scripts if found[1] in folders}
    for event, entries in list(hooks.items()):
        if any(stale.intersection(_commands(entry)) for entry in items(entries)):
            hooks[event] = _without(entries, stale.__contains__)
            if not hooks[event]:
                del hooks[event]


def _without(entries: list[Json], unwanted: Callable[[str], bool]) -> list[Json]:
    kept = []
    for entry in entries:
        if not any(map(unwanted, _commands(entry))):
            kept.append(entry)
        elif others := [hook for hook in items(entry.get("hooks")) if not unwanted(string(hook, "command"))]:
            kept.append(entry | {"hooks": others})
    return kept
