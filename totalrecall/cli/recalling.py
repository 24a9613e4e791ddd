"""Commands that find and show memories."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from totalrecall.cli import contexts
from totalrecall.cli.common import (
    MEMORY_ID,
    all_projects_option,
    json_option,
    open_core,
    print_json,
    project_option,
    project_reference,
    say,
    worker_control,
)
from totalrecall.cli.operations import operation_command
from totalrecall.errors import WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.searching import Search


def _find(core: Core, search: Search) -> list[dict[str, Any]]:
    """Through the worker if there is one, as it has the model loaded."""
    from totalrecall.operations.declaring import arguments_of
    from totalrecall.sdk.results import SearchResult, jsonable

    search.scope(core)  # so that an error about a date names the option, and not the worker's field
    request = {argument.spelled: getattr(search, argument.name) for argument in arguments_of(type(search))}
    with suppress(WorkerUnavailable):
        found = worker_control().call("POST", "/api/memories/search", request | {"project": search.project}, seconds=10)
        return list(found)
    core.prepare_to_search()
    return [jsonable(SearchResult.of(hit)) for hit in search.run(core)]


def _print_results(core: Core, results: list[dict[str, Any]], query: str, project: str | None) -> None:
    from totalrecall.search.snippets import headline
    from totalrecall.times import describe_day

    for result in results:
        facts = [result["type"], describe_day(result["created_at_epoch"], core.clock())]
        if project is None:
            facts.append(result["project"])
        if result["state"] != "current":
            facts.append(result["state"])
        facts += [f"{path} {how}" for path, how in result["drift"].items()][:2]
        title, line = headline(result["kind"], result["title"], result["content"], query)
        say(f"#{result['id']} {title}", bold=True)
        say(f"    {', '.join(facts)}" + (f": {line}" if line else ""))
    if not results:
        where = f" in {core.projects.name_of(project)}. Try --all-projects" if project else ""
        say(f"Nothing found{where}.")


def _queries() -> Iterator[str]:
    """Typed one after another, until an empty line."""
    with suppress(click.Abort):
        while query := click.prompt("search", default="", show_default=False, prompt_suffix="> ", err=True).strip():
            yield query


def _configured_limit() -> int:
    """the search.limit setting"""
    from totalrecall.home import Home
    from totalrecall.settings import Config

    return Config(Home.locate().config).settings.search_limit


@operation_command("searching:Search", without=("mode",), fixed={"query": ""}, defaults={"limit": _configured_limit})
@click.argument("words", metavar="[QUERY]...", nargs=-1)
@project_option
@all_projects_option
@click.option("-i", "--interactive", is_flag=True, help="Ask for one query after another.")
@json_option
def search(core: Core, filters: Search, words: tuple[str, ...], interactive: bool, as_json: bool) -> None:
    """Search by keyword and meaning."""
    from dataclasses import replace

    if not words and not interactive:
        raise click.UsageError("Give something to search for, or use --interactive.")
    for query in chain([" ".join(words)] if words else [], _queries() if interactive else []):
        results = _find(core, replace(filters, query=query))
        if as_json:
            print_json(results)
        else:
            _print_results(core, results, query, filters.project)


semantic_search = copy(search)
semantic_search.name, semantic_search.help = "semantic-search", "The same as search."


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
