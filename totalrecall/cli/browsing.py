"""Commands that list memories, sessions and projects."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    MEMORY_ID,
    confirm,
    json_option,
    open_core,
    print_json,
    print_table,
    project_id,
    project_option,
    say,
    yes_option,
)

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.memory.records import Memory

_COUNT = click.IntRange(1, 1000)


def _print_lines(core: Core, memories: list[Memory]) -> None:
    from totalrecall.recall.pages import listing_line

    say("\n".join(listing_line(memory, core.clock()) for memory in memories) or "Nothing is remembered here yet.")


@click.command()
@click.argument("limit", type=_COUNT, default=10)
@project_option
@json_option
def observations(limit: int, project: str | None, as_json: bool) -> None:
    """List the latest observations and knowledge."""
    from totalrecall.memory.records import OBSERVATIONS
    from totalrecall.sdk.results import Observation

    core = open_core()
    found = core.reading.recent(project_id(core, project), OBSERVATIONS, limit)
    if as_json:
        print_json(list(map(Observation.of, found)))
    else:
        _print_lines(core, found)


@click.command()
@click.argument("limit", type=_COUNT, default=5)
@project_option
@json_option
def summaries(limit: int, project: str | None, as_json: bool) -> None:
    """Print the latest session summaries."""
    from totalrecall.sdk.results import Summary
    from totalrecall.times import describe_day

    core = open_core()
    found = core.reading.recent(project_id(core, project), ("summary",), limit)
    if as_json:
        print_json(list(map(Summary.of, found)))
    else:
        pages = [f"#{m.id} {describe_day(m.as_of, core.clock())}\n{m.content}" for m in found]
        say("\n\n".join(pages) or "There are no summaries here yet.")


@click.command()
@click.argument("id", type=MEMORY_ID)
@click.option("--before", type=click.IntRange(0, 50), default=5, show_default=True)
@click.option("--after", type=click.IntRange(0, 50), default=5, show_default=True)
@json_option
def timeline(id: int, before: int, after: int, as_json: bool) -> None:
    """List what happened around a memory."""
    from totalrecall.sdk.results import Observation

    core = open_core()
    found = core.reading.timeline(id, before, after)
    if as_json:
        print_json(list(map(Observation.of, found)))
    else:
        _print_lines(core, found)


@click.command()
@click.argument("limit", type=_COUNT, default=20)
@project_option
@json_option
def sessions(limit: int, project: str | None, as_json: bool) -> None:
    """List the latest sessions."""
    from totalrecall.language.text import one_line
    from totalrecall.sdk.results import Session

    core = open_core()
    recent = core.store.sessions.recent(project_id(core, project), limit)
    found = [Session.of(session, core.reading.first_prompt(session)) for session in recent]
    if as_json:
        print_json(found)
    elif found:
        rows = [
            [s.id, f"{s.started_at.astimezone():%Y-%m-%d %H:%M}", s.status, one_line(s.user_prompt, 70)] for s in found
        ]
        print_table(["Id", "Started", "Status", "First prompt"], rows)
    else:
        say("There are no sessions here yet.")


@click.command()
@click.argument("session_id", type=MEMORY_ID, required=False)
@project_option
@json_option
def resume(session_id: int | None, project: str | None, as_json: bool) -> None:
    """Print where the last session, or a given one, stopped."""
    from totalrecall.recall.pages import checkpoint_page
    from totalrecall.sdk.results import Checkpoint

    core = open_core()
    if session_id is None:
        checkpoint = core.store.checkpoints.latest_of_project(project_id(core, project))
    else:
        checkpoint = core.store.checkpoints.latest_of_session(core.save.session_with_id(session_id).id)
    if as_json:
        print_json(Checkpoint.of(checkpoint) if checkpoint else None)
    else:
        say(checkpoint_page(checkpoint) if checkpoint else "There is no checkpoint here yet.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(ctx: click.Context, as_json: bool) -> None:
    """List projects, or merge two."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_projects, as_json=as_json)


@projects.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List projects."""
    known = open_core().store.projects.all()
    if as_json:
        print_json(
            [{"name": p.name, "display_name": p.display_name, "folder": p.root, "memories": p.size} for p in known]
        )
    elif known:
        print_table(["Project", "Memories", "Folder"], [[p.name, p.size, p.root or ""] for p in known])
    else:
        say("No projects yet. One appears with the first editor session in it.")


@projects.command()
@click.argument("source")
@click.argument("target")
@yes_option
def merge(source: str, target: str, yes: bool) -> None:
    """Move everything of SOURCE into TARGET."""
    directory = open_core().projects
    old, kept = directory.require(source), directory.require(target)
    confirm(f"Merge {old.name} into {kept.name}? This cannot be undone.", yes)
    merged = directory.merge(old.name, kept.name)
    say(f"{merged.name} now holds {merged.size:,} memories.")


COMMANDS = [observations, summaries, timeline, sessions, resume, projects]
