"""Commands that list and save lessons."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from totalrecall.cli.common import (
    all_projects_option,
    json_option,
    open_core,
    print_json,
    project_option,
    project_to_read,
    project_to_write,
    say,
    worker_control,
)
from totalrecall.errors import InvalidInput, RecallError, WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.lessons import Lesson, SaveLesson

_LONGEST_INPUT = 1024 * 1024
_WHOSE = {"assistant": "the assistant's", "user": "your words", "tool": "observed", "import": "imported"}


@click.group(invoke_without_command=True)
@project_option
@all_projects_option
@json_option
@click.pass_context
def lessons(ctx: click.Context, project: str | None, all_projects: bool, as_json: bool) -> None:
    """List what has been learned, and how often each lesson was told."""
    from totalrecall.operations.lessons import HOW_TO_LEARN, ListLessons

    if ctx.invoked_subcommand:
        return
    core = open_core()
    found = ListLessons(project=project_to_read(core, project, all_projects)).run(core)
    if as_json:
        print_json(found)
        return
    for lesson in found:
        _show(lesson, all_projects)
    say("Settle one with: totalrecall review confirm|wrong ID" if found else f"No lessons yet. {HOW_TO_LEARN}")


def _show(lesson: Lesson, with_project: bool) -> None:
    from totalrecall.language.text import count, one_line

    notes = [lesson.project] if with_project else []
    notes += ["confirmed" if lesson.confirmed else _WHOSE[lesson.origin]]
    notes += [f"learned in {count(lesson.sessions, 'session')}", f"told in {lesson.told}"]
    cues = [
        f"{name} {', '.join(given)}"
        for name in ("commands", "files", "errors", "topics")
        if (given := getattr(lesson, name))
    ]
    say(f"#{lesson.id} {lesson.kind}: {one_line(lesson.text, 500)}")
    say(f"  {one_line('; '.join([', '.join(notes), *cues]), 500)}", dim=True)


@lessons.command()
@click.option("--session", metavar="ID", help="The session that learned them.")
@project_option
@json_option
def save(session: str | None, project: str | None, as_json: bool) -> None:
    """Save the lessons in a JSON list on standard input.

    Each has a kind (preference, pitfall or fact) and a text. It may have lists of commands, files, errors and topics
    as its cues, and the id of a lesson that it replaces.
    """
    core, given = open_core(), _read_list()
    owner = project_to_write(core, project)
    checked = [_operation(one, place, owner, session) for place, one in enumerate(given, 1)]
    saved = [_save(core, lesson) for lesson in checked]
    if as_json:
        print_json(saved)
    else:
        say("\n".join(one["message"] for one in saved) or "The list is empty.")


def _read_list() -> list[Any]:
    import json

    if len(data := sys.stdin.buffer.read(_LONGEST_INPUT + 1)) > _LONGEST_INPUT:
        raise InvalidInput("input", "is over the limit of 1 MB. Save fewer lessons at once.")
    try:
        given = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InvalidInput("input", f'is not JSON ({error}). Give [{{"kind": "fact", "text": "..."}}].') from None
    return given if isinstance(given, list) else [given]


def _operation(given: object, place: int, project: str, session: str | None) -> SaveLesson:
    """Check one lesson of the list, so that a fault in any is found before the first is saved."""
    from totalrecall.operations.lessons import SaveLesson

    try:
        return SaveLesson.from_json(given, project, session)
    except RecallError as error:
        raise RecallError(f"Lesson {place}: {error} Nothing was saved.") from None


def _save(core: Core, lesson: SaveLesson) -> Any:
    """Save a lesson, through the worker if there is one, as it has the model loaded that knows a rewording."""
    with suppress(WorkerUnavailable):
        return worker_control().call("POST", "/api/lessons", vars(lesson), seconds=30)
    core.prepare_to_search()
    return vars(lesson.run(core))


COMMANDS = [lessons]
