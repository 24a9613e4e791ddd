"""Commands that save and forget."""

from __future__ import annotations

import os

import click

from totalrecall.cli.common import (
    MEMORY_ID,
    confirm,
    has_terminal,
    json_option,
    open_core,
    print_json,
    project_option,
    project_reference,
    say,
    split_commas,
    text_argument,
    yes_option,
)
from totalrecall.errors import MemoryNotFound


def _paths(files: str | None) -> list[str]:
    """A path that exists from here means that file; any other is taken from the project's root."""
    return [os.path.abspath(path) if os.path.exists(path) else path for path in split_commas(files)]


@click.command("add-knowledge")
@click.argument("type")
@click.argument("title")
@click.argument("content")
@click.option("--reason", help="Why it was decided or rejected.")
@click.option("--alternatives", metavar="A,B", help="What else was considered.")
@click.option("--severity", metavar="hard|soft", help="Of a constraint.")
@click.option("--context", help="When a heuristic applies.")
@click.option("--confidence", metavar="high|medium|low", help="In a heuristic.")
@click.option("--concepts", metavar="A,B", help="Tags.")
@click.option("--files", metavar="A,B", help="The files that it is about.")
@project_option
@json_option
def add_knowledge(
    type: str,
    title: str,
    content: str,
    alternatives: str | None,
    concepts: str | None,
    files: str | None,
    project: str | None,
    as_json: bool,
    **metadata: str | None,
) -> None:
    """Save a constraint, decision, heuristic or rejected idea.

    TYPE is constraint, decision, heuristic or rejected. A CONTENT of - reads standard input.
    """
    core = open_core()
    saved = core.save.knowledge(
        project_reference(core, project),
        knowledge_type=type,
        title=title,
        content=text_argument(content),
        metadata={**metadata, "alternatives": split_commas(alternatives)},
        concepts=split_commas(concepts),
        files=_paths(files),
    )
    if as_json:
        print_json(saved)
    else:
        say(f"Saved as #{saved.id}." if saved.created else f"Already saved as #{saved.id}.")


@click.command()
@click.argument("id", type=MEMORY_ID)
@click.option("--with-sources", is_flag=True, help="Also forget the messages that it came from.")
@yes_option
@json_option
def forget(id: int, with_sources: bool, yes: bool, as_json: bool) -> None:
    """Erase a memory, and everything made from it."""
    from totalrecall.recall.pages import heading

    core = open_core()
    if (memory := core.store.memories.get(id)) is None:
        raise MemoryNotFound(id)
    confirm(f"Forget {heading(memory)}?", yes)
    if not yes and not with_sources and has_terminal() and (sources := core.forgetting.sources_of(memory)):
        say("\n".join(f"  {heading(source)}" for source in sources))
        with_sources = click.confirm("These hold it too. Forget them as well?", default=True)
    forgotten = core.forgetting.forget(id, with_sources=with_sources)
    if as_json:
        print_json(forgotten)
    else:
        say(forgotten.describe())
        for source in forgotten.sources:
            say(f"  totalrecall forget {source}")


COMMANDS = [add_knowledge, forget]
