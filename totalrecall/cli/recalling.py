"""Commands that find and show memories."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from totalrecall.cli.common import (
    MEMORY_ID,
    confirm,
    json_option,
    open_core,
    print_json,
    print_table,
    project_option,
    project_reference,
    say,
    worker_control,
    yes_option,
)
from totalrecall.errors import MemoryNotFound, WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.recall.search import Mode


def _find(
    core: Core, query: str, project: str | None, type: str | None, limit: int, mode: Mode, history: bool
) -> list[dict[str, Any]]:
    """Through the worker if there is one, as it has the model loaded."""
    from totalrecall.records import Scope
    from totalrecall.sdk.results import SearchResult, jsonable

    request = {
        "query": query,
        "project": project,
        "type": type,
        "limit": limit,
        "mode": mode,
        "history": history,
    }
    with suppress(WorkerUnavailable):
        return list(worker_control().call("POST", "/api/memories/search", request, seconds=10))
    core.prepare_to_search()
    scope = Scope(project_id=core.projects.id_of(project), with_global=True, type=type, history=history)
    return [jsonable(SearchResult.of(hit)) for hit in core.search.find(query, scope, limit, mode)]


def _print_results(core: Core, results: list[dict[str, Any]], query: str, project: str | None) -> None:
    from totalrecall.recall.snippets import headline
    from totalrecall.times import describe_day

    for result in results:
        facts = [result["type"], describe_day(result["created_at_epoch"], core.clock())]
        facts += [result["project"]] * (project is None) + [result["state"]] * (result["state"] != "current")
        title, line = headline(result["kind"], result["title"], result["content"], query)
        say(f"#{result['id']} {title}", bold=True)
        say(f"    {', '.join(facts)}" + f": {line}" * bool(line))
    if not results:
        where = f" in {core.projects.name_of(project)}. Try --all-projects" if project else ""
        say(f"Nothing found{where}.")


@click.command()
@click.argument("query", nargs=-1, required=True)
@project_option
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--type", help="Only this type, such as decision or command.")
@click.option("--limit", type=click.IntRange(1, 100), help="Default: the search.limit setting.")
@click.option("--history", is_flag=True, help="Also what was superseded or marked wrong.")
@json_option
def search(
    query: tuple[str, ...],
    project: str | None,
    all_projects: bool,
    type: str | None,
    limit: int | None,
    history: bool,
    as_json: bool,
) -> None:
    """Search by keyword and meaning."""
    core = open_core()
    text, where = " ".join(query), None if all_projects else project_reference(core, project)
    results = _find(core, text, where, type, limit or core.config.settings.search_limit, "hybrid", history)
    if as_json:
        print_json(results)
    else:
        _print_results(core, results, text, where)


@click.command()
@project_option
@json_option
def context(project: str | None, as_json: bool) -> None:
    """Print what the next session here will be told."""
    from totalrecall.text import estimate_tokens

    core = open_core()
    reference = project_reference(core, project)
    briefing, name = core.next_briefing(reference), core.projects.name_of(reference)
    if as_json:
        print_json({"project": name, "briefing": briefing, "tokens": estimate_tokens(briefing)})
    elif briefing:
        say(briefing)
    else:
        click.echo(f"Nothing is remembered for {name} yet.", err=True)


@click.command()
@click.argument("id", type=MEMORY_ID)
@json_option
def show(id: int, as_json: bool) -> None:
    """Print one memory, whole."""
    from totalrecall.recall import pages
    from totalrecall.sdk.results import Entry

    opened = open_core().reading.open([id])
    if not opened:
        raise MemoryNotFound(id)
    if as_json:
        print_json(Entry.of(opened[0]))
    else:
        say(pages.heading(opened[0]), bold=True)
        say(pages.body(opened[0]))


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


COMMANDS = [search, context, show, projects]
