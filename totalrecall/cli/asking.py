"""Commands that answer a developer's questions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from totalrecall.cli.common import json_option, print_json, project_option, say
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.asking import BlameFile, ListRoutines, TraceTerm


@operation_command("asking:BlameFile", positional=("path",), spelled={"path": "path[:line]"})
@project_option
@json_option
def blame(core: Core, asking: BlameFile, as_json: bool) -> None:
    """Show the tasks that changed a file or a line, and why."""
    from totalrecall.operations.results import blame_heading, change_page
    from totalrecall.sdk.answers import Blame

    found = asking.run(core)
    if as_json:
        print_json(Blame.of(found))
    else:
        say("\n\n".join([blame_heading(found), *map(change_page, found.changes)]))


@operation_command("asking:ListRoutines", positional=("topic",))
@project_option
@json_option
def how(core: Core, asking: ListRoutines, as_json: bool) -> None:
    """List the commands that work in this project.

    TOPIC is test, lint, types, build, run, or any word of a command.
    """
    from totalrecall.operations.results import no_routines, routine_line
    from totalrecall.sdk.answers import Routine

    found = asking.run(core)
    if as_json:
        print_json(list(map(Routine.of, found)))
    else:
        say("\n".join(routine_line(one, core.clock()) for one in found) or no_routines(asking.topic or ""))


@operation_command("asking:TraceTerm", positional=("term",))
@project_option
@json_option
def history(core: Core, asking: TraceTerm, as_json: bool) -> None:
    """Show when a name or a decision came, changed and went, and why."""
    from totalrecall.operations.results import history_page
    from totalrecall.sdk.answers import Milestone

    found = asking.run(core)
    if as_json:
        print_json(list(map(Milestone.of, found.milestones)))
    else:
        say("\n".join(history_page(found)))


COMMANDS = [blame, history, how]
