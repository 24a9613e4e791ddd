"""Commands that save and correct."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    json_option,
    print_json,
    project_option,
    say,
    text_argument,
)
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.model.records import Saved
    from totalrecall.operations.writing import Edit, SaveKnowledge, SaveObservation, SaveSummary


def _report(saved: Saved, as_json: bool) -> None:
    from totalrecall.sdk.results import Entry

    if as_json:
        print_json(vars(saved) | {"conflicts": list(map(Entry.of, saved.conflicts))})
    else:
        say(saved.describe(f"If it replaces that, run: totalrecall review keep {saved.id}"))


@operation_command(
    "writing:SaveKnowledge",
    "add-knowledge",
    positional=("knowledge_type", "title", "content"),
    spelled={"knowledge_type": "type"},
)
@click.option("--global", "scope", flag_value="global", default="project", help="For every project.")
@project_option
@json_option
def add_knowledge(core: Core, save: SaveKnowledge, as_json: bool) -> None:
    """Save a constraint, decision, heuristic or rejected idea.

    TYPE is constraint, decision, heuristic or rejected. A CONTENT of - reads standard input.
    """
    _report(save.run(core), as_json)


@operation_command(
    "writing:SaveObservation",
    "add-observation",
    only=("title", "content", "type", "concepts", "files"),
    positional=("title", "content"),
)
@project_option
@json_option
def add_observation(core: Core, save: SaveObservation, as_json: bool) -> None:
    """Save a note. A CONTENT of - reads standard input."""
    _report(save.run(core), as_json)


@operation_command("writing:SaveSummary", "add-summary", only=())
@click.argument("learned", metavar="CONTENT", type=text_argument)
@project_option
@json_option
def add_summary(core: Core, save: SaveSummary, as_json: bool) -> None:
    """Save a summary of what was learned."""
    _report(save.run(core), as_json)


@operation_command("writing:Edit", positional=("id",), spelled={"pinned": "pin/--unpin"})
@json_option
def update(core: Core, edit: Edit, as_json: bool) -> None:
    """Correct a memory.

    Only the fields given change, and an empty one is cleared. Each kind of memory takes those that it is saved with.
    """
    from totalrecall.model.records import CUT_KNOWLEDGE, SECRETS_REMOVED
    from totalrecall.sdk.results import Edited

    memory = edit.run(core)
    if as_json:
        print_json(Edited.after(memory, edit.removes_secrets))
    else:
        say(f"Updated #{memory.id}.")
        if edit.removes_secrets:
            say(SECRETS_REMOVED)
        if memory.is_cut_in_briefing:
            say(CUT_KNOWLEDGE)


COMMANDS = [add_knowledge, add_observation, add_summary, update]
