"""Reading format 1 of exports and of the hub, which releases 0.1.0 and 0.2.0 wrote."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from totalrecall.editors.kit.payloads import mapping
from totalrecall.model.verdicts import ASSISTANT, Verdict

Json = dict[str, Any]

_DROPPED_DETAILS = (
    "reworded_by_assistant",
    "overrides",
    "edited",
    "passing",
    "failing",
    "delivered",
    "last_request",
    "signature",
)


def export_line(line: Json) -> Json | None:
    """Return a line of an export in today's format, or None for one that is now rendered and not stored."""
    if line.get("_type") == "checkpoint":
        return None if line.get("automatic") else line
    if line.get("_type") == "session":
        return _session(line) | {"is_incomplete": bool(line.get("losses"))}
    if "memory" not in line:
        return line
    memory = _memory(mapping(line["memory"]))
    if line.get("is_spent"):
        memory["verdicts"].append({"subject": memory.get("gid"), "kind": "exhausted"})
    if line.get("is_wrong_by_source") and (sources := memory.get("sources")):
        memory["verdicts"] = [
            old | {"other": sources[0]} if old["kind"] == "wrong" else old for old in memory["verdicts"]
        ]
    return line | {"memory": memory}


def has_expired(session_line: Json) -> bool:
    return "expired" in str(session_line.get("losses"))


def hub_body(body: Json, agreed: Iterable[Verdict] = ()) -> Json:
    """Return the body of a hub's entry in today's format.

    Format 1 only left out a verdict that was taken back, so those that were `agreed` and are now missing are that.
    """
    if "format" in body:
        return body
    if "session" in body and "checkpoints" in body:
        return body | {"session": _session(mapping(body["session"]))}
    memory = _memory(body)
    given = {verdict["kind"] for verdict in memory["verdicts"]}
    missing = (old for old in agreed if old.kind in ("wrong", "replaced", "pinned") and old.kind not in given)
    memory["verdicts"] += [vars(old) | {"holds": False, "revision": 2} for old in missing if old.revision == 1]
    return memory


def _session(session: Json) -> Json:
    since = session.get("summarised_since")
    cuts = (
        [{"subject": session.get("key"), "kind": "cut", "other": str(since - 1)}]
        if since and isinstance(since, int)
        else []
    )
    return session | {"verdicts": cuts}


def _memory(memory: Json) -> Json:
    gid, details, state = memory.get("gid"), dict(mapping(memory.get("details"))), memory.get("state")
    conflicts, overridden = mapping(memory.get("conflicts")), str(details.get("overrides") or "").split()
    said = {
        "wrong": state == "wrong",
        "hidden": state == "held",
        "pinned": details.get("pinned"),
        "confirmed": memory.get("kind") == "knowledge" and memory.get("confirmed", True) and memory.get("sources"),
        "reworded": details.get("edited"),
    }
    verdicts: list[Json] = [{"kind": kind} for kind, holds in said.items() if holds]
    if state == "superseded" or memory.get("replaced_by"):
        verdicts.append({"kind": "replaced", "other": memory.get("replaced_by") or ""})
    if details.get("reworded_by_assistant"):
        verdicts.append({"kind": "reworded", "who": ASSISTANT})
    verdicts += [
        {"kind": "compatible", "other": old}
        for old, both_hold in conflicts.items()
        if both_hold and old not in overridden
    ]
    verdicts += [{"kind": "overridden", "subject": rule, "other": gid} for rule in overridden]
    return memory | {
        "details": _details(details) if memory.get("kind") != "context" else details,
        "conflicts": list(conflicts),
        "verdicts": [{"subject": gid, "at": memory.get("updated_at", 0)} | verdict for verdict in verdicts],
    }


def _details(details: Json) -> Json:
    kept = {name: value for name, value in details.items() if name not in _DROPPED_DETAILS}
    for name in ("items", "originals"):  # these were JSON inside a text
        if isinstance(text := kept.get(name), str):
            with suppress(ValueError):
                kept[name] = json.loads(text or "[]")
    if "form" not in kept and "command" in kept:
        kept["form"] = "command"
    return kept
