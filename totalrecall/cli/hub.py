"""Commands that sync projects through a PostgreSQL hub."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    json_option,
    named_project,
    open_core,
    print_json,
    progress_bar,
    project_reference,
    say,
    text_argument,
    warn,
)
from totalrecall.language.text import count, some_of

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.hub import Hub


def retired_line(number: int) -> str:
    return (
        f"Someone else forgot {count(number, 'entry', 'entries')} that you wrote. They are retired here: find them with"
        " `totalrecall search --history`, and bring one back with `totalrecall review restore ID`."
    )


def _hub(core: Core | None = None) -> Hub:
    from totalrecall.operations.hub import Hub

    return Hub(core or open_core())


@click.group()
def hub() -> None:
    """Set up a PostgreSQL hub, and choose what it gets."""


@hub.command()
@click.argument("url")
def add(url: str) -> None:
    """Use this database, as postgresql://USER:PASSWORD@HOST/NAME. A URL of - is read from standard input."""
    chosen = _hub()
    before = chosen.shared
    projects = chosen.add(text_argument(url).strip())
    status = chosen.status()
    say(f"The hub is {status.hub}. " + (f"It holds {some_of(projects, 10)}." if projects else "It is empty."))
    if len(status.projects) < before:
        warn("It is another hub than before, so no project is shared with it yet.")
    if not status.projects:
        say("Nothing leaves this machine until: totalrecall sync hub share PROJECT")


@hub.command()
def remove() -> None:
    """Stop syncing. What is here and what is on the hub both stay."""
    _hub().remove()
    say("This machine has no hub now.")


@hub.command()
@click.argument("project", required=False)
@click.option("--knowledge-only", is_flag=True, help="No prompts, replies, observations, summaries or contexts.")
@click.option("--as", "name", metavar="NAME", help="Its name on the hub. Default: found by its remote, or its name.")
def share(project: str | None, knowledge_only: bool, name: str | None) -> None:
    """Sync a project, given by name or folder. Default: this repository."""
    core = open_core()
    is_here = project and not named_project(core, project).is_known and named_project(core, ".").name == project
    reference = project_reference(core, None if is_here else project)
    name, was_there = _hub(core).share(reference, knowledge_only=knowledge_only, name=name)
    what = "its knowledge" if knowledge_only else "everything in it"
    say(f"{'Joined' if was_there else 'Added'} {name} on the hub, for {what}.")
    say("The worker syncs it in the background. To do so now: totalrecall sync now")


@hub.command()
@click.argument("project", required=False)
def unshare(project: str | None) -> None:
    """Stop syncing a project. What is here and what is on the hub both stay."""
    core = open_core()
    _hub(core).unshare(project_reference(core, project))
    say("It is no longer synced.")


@click.command()
@json_option
def now(as_json: bool) -> None:
    """Sync with the hub."""
    with progress_bar("Syncing", None):
        outcomes = _hub().sync()
    if as_json:
        print_json(outcomes)
        return
    for outcome in outcomes:
        erased = f", erased {outcome.erased:,}" if outcome.erased else ""
        say(f"{outcome.project}: sent {outcome.sent:,}, received {outcome.received:,}{erased}.")
        if outcome.retired:
            say(retired_line(outcome.retired))
        if outcome.conflicts:
            say(f"{count(outcome.conflicts, 'edit')} lost to another machine's. The text is kept in history.")
        if outcome.unreadable:
            warn(f"{count(outcome.unreadable, 'entry', 'entries')} could not be read. Upgrade Total Recall.")
    if not outcomes:
        say("No project is shared. Choose one with: totalrecall sync hub share PROJECT")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is shared with the hub, and what waits. It works offline."""
    current = _hub().status()
    if as_json:
        print_json(current)
    elif current.hub is None:
        say("There is no hub. Add one with: totalrecall sync hub add URL\nFor git, see: totalrecall sync repo status")
    else:
        say(f"Hub:        {current.hub}")
        say(f"Last sync:  {f'{current.last_sync.astimezone():%Y-%m-%d %H:%M:%S}' if current.last_sync else 'never'}")
        for shared in current.projects:
            waiting = f"{shared.pending:,} to send" if shared.pending else "nothing to send"
            what = f"{shared.project} (knowledge only)" if shared.knowledge_only else shared.project
            say(f"Shared:     {what}, {waiting}")
        if current.error:
            say(f"Problem:    {current.error}", colour="yellow")


COMMANDS = [hub, now, status]
