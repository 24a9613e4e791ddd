"""Commands that find and show memories."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import chain
from typing import TYPE_CHECKING

import click

from totalrecall.cli import contexts
from totalrecall.cli.common import (
    MEMORY_ID,
    all_projects_option,
    json_option,
    named_project,
    open_core,
    print_json,
    project_option,
    project_to_read,
    say,
    warn,
    worker_control,
)
from totalrecall.cli.operations import operation_command
from totalrecall.cli.visitor import VISITOR, existing_path, needs_own_process
from totalrecall.errors import WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.searching import Answer


def _find(core: Core, search: Answer, *, as_json: bool) -> object:
    """Run a search, through the worker if this is not it and there is one, as it has the model loaded."""
    from totalrecall.operations.declaring import arguments_of
    from totalrecall.sdk.results import SearchResult

    if not VISITOR.get():
        search.scope(core)  # so that an error about a date names the option, and not the worker's field
        arguments = arguments_of(type(search), without=("characters",) if as_json else ())
        request = {argument.spelled: getattr(search, argument.name) for argument in arguments}
        with suppress(WorkerUnavailable):
            route = "/api/memories/search" if as_json else "/api/memories/answer"
            found = worker_control().call("POST", route, request | {"project": search.project}, seconds=10)
            return found if as_json else found["text"]
        core.prepare_to_search()
    return list(map(SearchResult.of, search.run(core))) if as_json else search.quoted(core)


def _print_answer(core: Core, text: str, search: Answer) -> None:
    for line in text.splitlines():
        say(line, bold=line.startswith("#"))
    if not text:
        where = f" in {named_project(core, search.project).name}" if search.project else ""
        advice = " ".join(filter(None, [search.advice(core), "Try --all-projects." if search.project else ""]))
        say(f"Nothing found{where}. {advice}".rstrip())


def _queries() -> Iterator[str]:
    """Yield the queries that the user types, until an empty line."""
    with suppress(click.Abort):
        while query := click.prompt("search", default="", show_default=False, prompt_suffix="> ", err=True).strip():
            yield query


def _configured_limit() -> int:
    """the search.limit setting"""
    from totalrecall.home import Home
    from totalrecall.settings import Config

    return Config(Home.locate().config).settings.search_limit


@operation_command("searching:Answer", without=("mode",), fixed={"query": ""}, defaults={"limit": _configured_limit})
@click.argument("words", metavar="[QUERY]...", nargs=-1)
@project_option
@all_projects_option
@click.option("-i", "--interactive", is_flag=True, help="Ask for one query after another.")
@json_option
def search(core: Core, filters: Answer, words: tuple[str, ...], interactive: bool, as_json: bool) -> None:
    """Search by keyword and meaning."""
    from dataclasses import replace

    if not (words or interactive or filters.file):
        raise click.UsageError("Give something to search for, or use --file or --interactive.")
    if interactive:
        needs_own_process()
    if filters.file:
        filters = replace(filters, file=existing_path(filters.file))
    for query in chain([" ".join(words)] if words or not interactive else [], _queries() if interactive else []):
        results = _find(core, replace(filters, query=query), as_json=as_json)
        if as_json:
            print_json(results)
        else:
            _print_answer(core, str(results), replace(filters, query=query))


semantic_search = copy(search)
semantic_search.name, semantic_search.help = "semantic-search", "The same as search."


@click.group(invoke_without_command=True, commands=contexts.COMMANDS)
@project_option
@json_option
@click.pass_context
def context(ctx: click.Context, project: str | None, as_json: bool) -> None:
    """Print the next session's briefing, or work on named contexts."""
    from totalrecall.language.text import estimate_tokens
    from totalrecall.operations.briefing import Brief

    if ctx.invoked_subcommand:
        return
    core = open_core()
    block = Brief(project=project_to_read(core, project) or "").run(core)
    briefing, name = block.render(), block.project
    if as_json:
        print_json({"project": name, "briefing": briefing, "tokens": estimate_tokens(briefing)})
    elif briefing:
        say(briefing)
    else:
        warn(f"Nothing is remembered for {name} yet.")


@click.command()
@click.argument("id", type=MEMORY_ID)
@json_option
def show(id: int, as_json: bool) -> None:
    """Print one memory, whole."""
    from totalrecall.operations.reading import Open
    from totalrecall.operations.results import pages
    from totalrecall.sdk.results import Entry

    memory = Open(ids=[id]).one(open_core())
    if as_json:
        print_json(Entry.of(memory))
    else:
        say(pages.heading(memory), bold=True)
        say(pages.body(memory))


COMMANDS = [search, semantic_search, context, show]
