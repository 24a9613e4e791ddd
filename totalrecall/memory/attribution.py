"""An assistant may edit what the user said, but its words must not then pass as the user's."""

from dataclasses import replace
from typing import TypeVar

from totalrecall.memory.kinds import Attributed, Knowledge
from totalrecall.memory.records import Draft, Origin

D = TypeVar("D", bound=Draft)


def attributed(edited: D, before: Draft, by: Origin) -> D:
    """The mark goes once anyone else has reworded the statement itself."""
    if not isinstance(edited.details, Attributed) or edited.origin == "assistant":
        return edited
    is_assistant = by == "assistant"
    if edited.statement == before.statement and not (is_assistant and _grounds(edited) != _grounds(before)):
        return edited
    return replace(edited, details=replace(edited.details, reworded_by_assistant=is_assistant))


def _grounds(memory: Draft) -> tuple[str, str]:
    """What a briefing tells beside the statement."""
    return memory.type, memory.details_as(Knowledge).reason
