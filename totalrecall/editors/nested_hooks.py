"""Hooks as Claude Code lays them out: per event, a list of groups that each hold a list of hooks."""

from totalrecall.editors.base import is_our_hook
from totalrecall.editors.config_files import section
from totalrecall.editors.payloads import Json, items, mapping, string


def our_hooks(settings: Json) -> dict[str, str]:
    return {
        event: entry["command"]
        for event, groups in mapping(settings.get("hooks")).items()
        for group in items(groups)
        for entry in items(mapping(group).get("hooks"))
        if _is_ours(entry)
    }


def set_our_hooks(settings: Json, wanted: dict[str, Json]) -> None:
    """Leave exactly one group of ours for each wanted event, and none elsewhere."""
    present = our_hooks(settings)
    if not wanted and not present:
        return
    hooks = section(settings, "hooks", {})
    for event in dict.fromkeys([*present, *wanted]):
        groups = section(hooks, event, [])
        ours = [group for group in groups if any(map(_is_ours, items(mapping(group).get("hooks"))))]
        if event in wanted and ours == [wanted[event]]:
            continue
        for group in ours:
            group["hooks"] = [entry for entry in group["hooks"] if not _is_ours(entry)]
            if not group["hooks"]:
                groups.remove(group)
        if event in wanted:
            groups.append(wanted[event])
        elif not groups:
            del hooks[event]
    if not hooks:
        del settings["hooks"]


def _is_ours(entry: object) -> bool:
    return is_our_hook(string(entry, "command"))
