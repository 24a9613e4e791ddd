"""Commands that list memories, sessions and projects."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    confirm,
    json_option,
    named_project,
    open_core,
    print_json,
    print_table,
    project_option,
    say,
    yes_option,
)
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.model.records import Memory
    from totalrecall.operations.reading import ListMemories, Timeline
    from totalrecall.operations.sessions import ListSessions, ListTasks, Resume


def _print_lines(core: Core, memories: list[Memory]) -> None:
    from totalrecall.operations.results import listing_line

    say("\n".join(listing_line(memory, core.clock()) for memory in memories) or "Nothing is remembered here yet.")


@operation_command(
    "reading:ListMemories",
    only=("limit",),
    positional=("limit",),
    defaults={"limit": 10},
    fixed={"kinds": ("observation", "knowledge")},
)
@project_option
@json_option
def observations(core: Core, listing: ListMemories, as_json: bool) -> None:
    """List the latest observations and knowledge."""
    from totalrecall.sdk.results import Observation

    found = listing.run(core).data
    if as_json:
        print_json(list(map(Observation.of, found)))
    else:
        _print_lines(core, found)


@operation_command(
    "reading:ListMemories", only=("limit",), positional=("limit",), defaults={"limit": 5}, fixed={"kinds": ("summary",)}
)
@project_option
@json_option
def summaries(core: Core, listing: ListMemories, as_json: bool) -> None:
    """Print the latest session summaries."""
    from totalrecall.sdk.results import Summary
    from totalrecall.times import describe_day

    found = listing.run(core).data
    if as_json:
        print_json(list(map(Summary.of, found)))
    else:
        pages = [f"#{m.id} {describe_day(m.as_of, core.clock())}\n{m.content}" for m in found]
        say("\n\n".join(pages) or "There are no summaries here yet.")


@operation_command(
    "reading:Timeline",
    positional=("anchor",),
    spelled={"anchor": "id", "depth_before": "before", "depth_after": "after"},
)
@json_option
def timeline(core: Core, around: Timeline, as_json: bool) -> None:
    """List what happened around a memory."""
    from totalrecall.operations.results import timeline_line
    from totalrecall.sdk.results import Observation

    found = around.run(core)
    if as_json:
        print_json(list(map(Observation.of, found)))
    else:
        say("\n".join(map(timeline_line, found)))


@operation_command("sessions:ListSessions", positional=("limit",), defaults={"limit": 20})
@project_option
@json_option
def sessions(core: Core, listing: ListSessions, as_json: bool) -> None:
    """List the latest sessions."""
    from totalrecall.language.text import one_line
    from totalrecall.sdk.results import Session

    found = list(map(Session.of, listing.run(core)))
    if as_json:
        print_json(found)
    elif found:
        rows = [
            [
                s.id,
                f"{s.started_at.astimezone():%Y-%m-%d %H:%M}",
                f"{s.status}, scripted" if s.is_scripted else s.status,
                one_line(s.title or s.user_prompt, 70),
            ]
            for s in found
        ]
        print_table(["Id", "Started", "Status", "Title"], rows)
    else:
        say("There are no sessions here yet.")


@operation_command("sessions:ListTasks", positional=("session",))
@project_option
@json_option
def tasks(core: Core, listing: ListTasks, as_json: bool) -> None:
    """List what the last session, or a given one, was asked and did."""
    from totalrecall.operations.results import task_page
    from totalrecall.sdk.results import Task

    found = listing.run(core)
    if as_json:
        print_json(list(map(Task.of, found)))
    else:
        say("\n\n".join(map(task_page, found)) or "There are no tasks here yet.")


@operation_command("sessions:Resume", positional=("session_id",))
@project_option
@json_option
def resume(core: Core, resuming: Resume, as_json: bool) -> None:
    """Print where the last session, or a given one, stopped."""
    from totalrecall.operations.results import checkpoint_page
    from totalrecall.sdk.results import Checkpoint

    checkpoint = resuming.run(core)
    if as_json:
        print_json(Checkpoint.of(checkpoint) if checkpoint else None)
    else:
        say(checkpoint_page(checkpoint) if checkpoint else "There is no checkpoint here yet.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(ctx: click.Context, as_json: bool) -> None:
    """List projects, or link or merge two."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_projects, as_json=as_json)


@projects.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List projects, and the merges that seem due."""
    from totalrecall.operations.projects import ListProjects

    core, listing = open_core(), ListProjects(with_folders=True)
    known, (suggestions, importing) = listing.run(core), listing.merges(core)
    links = listing.links(core)
    merges = {
        found.source.id: {
            "into": found.target.name,
            "reason": found.reason,
            "command": shlex.join(["totalrecall", "projects", "merge", found.source.name, found.target.name]),
        }
        for found in suggestions
    }
    if as_json:
        print_json(
            [
                {
                    "name": p.name,
                    "display_name": p.display_name,
                    "folder": p.root,
                    "memories": p.size,
                    "linked": links[p.name],
                    "suggested_merge": merges.get(p.id),
                }
                for p in known
            ]
        )
    elif known:
        print_table(["Project", "Memories", "Folder"], [[p.name, p.size, p.root or ""] for p in known])
        for name, others in links.items():
            if later := [other for other in others if other > name]:
                say(f"{name} is linked with {', '.join(later)}.")
        for name, merge in ((p.name, merges[p.id]) for p in known if p.id in merges):
            say(f"\n{name} may be part of {merge['into']} ({merge['reason']}). If so, run:\n  {merge['command']}")
        if importing:
            say(f"\n{importing.text}. Folders of one repository are joined as it goes on.")
    else:
        say("No projects yet. One appears with the first editor session in it.")


@projects.command()
@click.argument("source")
@click.argument("target")
@yes_option
def merge(source: str, target: str, yes: bool) -> None:
    """Move everything of SOURCE into TARGET."""
    from totalrecall.operations.projects import MergeProjects

    core, merging = open_core(), MergeProjects(source=source, target=target)
    old, kept = merging.preview(core)
    confirm(f"Merge {old.name} into {kept.name}? This cannot be undone.", yes)
    merged = merging.run(core)
    say(f"{merged.name} now holds {merged.size:,} memories.")


def _set_link(one: str, other: str, *, holds: bool) -> str:
    from totalrecall.operations.projects import LinkProjects

    core = open_core()
    first, second = (named_project(core, given).reference for given in (one, other))
    return " and ".join(project.name for project in LinkProjects(one=first, other=second, holds=holds).run(core))


@projects.command()
@click.argument("one")
@click.argument("other")
def link(one: str, other: str) -> None:
    """Let search, history and recall in each project reach the other."""
    say(f"{_set_link(one, other, holds=True)} are linked.")


@projects.command()
@click.argument("one")
@click.argument("other")
def unlink(one: str, other: str) -> None:
    """Wall two linked projects off from each other again."""
    say(f"{_set_link(one, other, holds=False)} are not linked.")


COMMANDS = [observations, summaries, timeline, sessions, tasks, resume, projects]
