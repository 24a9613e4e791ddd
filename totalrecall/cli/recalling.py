"""Commands that find and show memories."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from totalrecall.cli import contexts
from totalrecall.cli.common import (
    MEMORY_ID,
    all_projects_option,
    dates_options,
    json_option,
    open_core,
    print_json,
    project_option,
    project_reference,
    say,
    worker_control,
)
from totalrecall.errors import WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core


def _find(core: Core, request: dict[str, Any]) -> list[dict[str, Any]]:
    """Through the worker if there is one, as it has the model loaded."""
    from totalrecall.memory.records import Scope
    from totalrecall.sdk.results import SearchResult, jsonable
    from totalrecall.times import parse_period

    since, until = parse_period(request["from"], request["to"], ("--from", "--to"))
    with suppress(WorkerUnavailable):
        return list(worker_control().call("POST", "/api/memories/search", request, seconds=10))
    core.prepare_to_search()
    filters = {"type": request["type"], "history": request["history"], "since": since, "until": until}
    scope = Scope(project_id=core.projects.id_of(request["project"]), with_global=True, **filters)
    return [jsonable(SearchResult.of(hit)) for hit in core.search.find(request["query"], scope, request["limit"])]


def _print_results(core: Core, results: list[dict[str, Any]], query: str, project: str | None) -> None:
    from totalrecall.search.snippets import headline
    from totalrecall.times import describe_day

    for result in results:
        facts = [result["type"], describe_day(result["created_at_epoch"], core.clock())]
        facts += [result["project"]] * (project is None) + [result["state"]] * (result["state"] != "current")
        facts += [f"{path} {how}" for path, how in result["drift"].items()][:2]
        title, line = headline(result["kind"], result["title"], result["content"], query)
        say(f"#{result['id']} {title}", bold=True)
        say(f"    {', '.join(facts)}" + f": {line}" * bool(line))
    if not results:
        where = f" in {core.projects.name_of(project)}. Try --all-projects" if project else ""
        say(f"Nothing found{where}.")


def _queries() -> Iterator[str]:
    """Typed one after another, until an empty line."""
    with suppress(click.Abort):
        while query := click.prompt("search", default="", show_default=False, prompt_suffix="> ", err=True).strip():
            yield query


@click.command()
@click.argument("query", nargs=-1)
@project_option
@all_projects_option
@click.option("--type", help="Only this type, such as decision or command.")
@dates_options
@click.option("--limit", type=click.IntRange(1, 100), help="Default: the search.limit setting.")
@click.option("--history", is_flag=True, help="Also what was superseded or marked wrong.")
@click.option("-i", "--interactive", is_flag=True, help="Ask for one query after another.")
@json_option
def search(query: tuple[str, ...], interactive: bool, as_json: bool, **filters: Any) -> None:
    """Search by keyword and meaning."""
    if not query and not interactive:
        raise click.UsageError("Give something to search for, or use --interactive.")
    core = open_core()
    project = None if filters["all_projects"] else project_reference(core, filters["project"])
    request = {"project": project, "type": filters["type"], "history": filters["history"]}
    request |= {"from": filters["start"], "to": filters["end"]}
    request["limit"] = filters["limit"] or core.config.settings.search_limit
    for text in chain([" ".join(query)] if query else [], _queries() if interactive else []):
        results = _find(core, request | {"query": text})
        if as_json:
            print_json(results)
        else:
            _print_results(core, results, text, project)


semantic_search = click.Command(
    "semantic-search", params=search.params, callback=search.callback, help="The same as search."
)


@click.group(invoke_without_command=True, commands=contexts.COMMANDS)
@project_option
@json_option
@click.pass_context
def context(ctx: click.Context, project: str | None, as_json: bool) -> None:
    """Print the next session's briefing, or work on named contexts."""
    from totalrecall.language.text import estimate_tokens

    if ctx.invoked_subcommand:
        return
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

    memory = open_core().reading.open_one(id)
    if as_json:
        print_json(Entry.of(memory))
    else:
        say(pages.heading(memory), bold=True)
        say(pages.body(memory))


COMMANDS = [search, semantic_search, context, show]
